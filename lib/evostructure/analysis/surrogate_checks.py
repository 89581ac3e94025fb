"""SA-LINC-R as published: LINC-R on a surrogate, split by 2-means (Oliwa 2013, section 6.3)."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from evostructure.analysis.linkage import Check, linc_r, nonlinearity
from evostructure.objective.checks import Seed
from evostructure.surrogates.perceptron import Perceptron


class Linkage(NamedTuple):
    strengths: np.ndarray  # the mean linkage matrix over all generations so far
    linked: np.ndarray  # the dependency structure matrix


def check_generations(
    generations: Iterable[tuple[Any, Any]],
    bounds: Any,
    surrogate: Any = None,
    check: Check = nonlinearity,
    *,
    allowed: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = None,
    rng: Seed = None,
) -> Iterator[Linkage]:
    """Yield the linkage after each generation, a pair of a population and its fitness values.

    Each generation retrains `surrogate` on every distinct individual so far, and checks the
    population against it. The default is a `Perceptron` with one more hidden unit than genes.

    `allowed` takes those individuals and their values, and returns the pairs that may be linked.
    """
    rng = np.random.default_rng(rng)
    store: dict[tuple, float] = {}
    total = np.zeros(())
    for generation, (population, fitness) in enumerate(generations, 1):
        population = np.asarray(population, float)
        if np.shape(fitness) != population.shape[:1] or population.ndim != 2:
            raise ValueError("a generation is a 2-D population and one fitness value for each row")
        store |= zip(map(tuple, population.tolist()), fitness)
        X, y = np.array(list(store)), np.array(list(store.values()))
        model = Perceptron(X.shape[1] + 1, rng=rng) if surrogate is None else clone(surrogate)
        if "rng" in model.get_params():
            model.set_params(rng=rng)
        total = total + linc_r(model.fit(X, y).predict, population, bounds, check, rng=rng)
        linked = split(total)
        if allowed:
            linked &= allowed(X, y)
        yield Linkage(total / generation, linked)


def split(strengths: np.ndarray) -> np.ndarray:
    """Eq. 6.6: the pairs in the higher of two clusters of a mean linkage matrix.

    Pairs of strength 0 or NaN are never linked. Positive strengths that are all equal are.
    """
    values = np.sort(strengths[np.triu(~np.isnan(strengths), 1)])
    if not len(values) or values[0] == values[-1]:
        return strengths > 0
    # On a line, 2-means is solved exactly by the cut with the most variance between its sides.
    below = np.arange(1, len(values))
    deficit = -np.cumsum(values - values.mean())[:-1]
    cut = (deficit / np.sqrt(below * (len(values) - below))).argmax()
    return strengths > values[cut]
