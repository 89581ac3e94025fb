"""Linkage checks by perturbation: LINC, LINC-R and LIMD (Oliwa 2013, sections 4.4 and 6.3).

A check compares the effect of changing two genes together with the effects of changing each alone.
`f` takes one point a row, so it is either the true function or a surrogate's `predict`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evostructure.objective.checks import Seed
from evostructure.objective.spaces import Box

Batch = Callable[[np.ndarray], np.ndarray]
Check = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def nonlinearity(
    first: np.ndarray, second: np.ndarray, both: np.ndarray, rounding: np.ndarray
) -> np.ndarray:
    """LINC's criterion (eq. 4.7): how far the joint effect is from the sum of the two effects."""
    excess = np.abs(both - first - second)
    return np.where(excess > rounding, excess, 0.0)


def nonmonotonicity(
    first: np.ndarray, second: np.ndarray, both: np.ndarray, rounding: np.ndarray
) -> np.ndarray:
    """LIMD's criterion (eqs. 4.8, 4.9): two effects of one sign, and a joint one no larger."""
    sizes = np.abs(first), np.abs(second)
    agree = (np.sign(first) == np.sign(second)) & (np.minimum(*sizes) > 2 * rounding)
    return agree & (np.sign(first) * both <= np.maximum(*sizes) + rounding)


def mean_linkage(f: Batch, population: Any, alleles: Any, check: Check) -> np.ndarray:
    """The mean linkage matrix: `check` for each pair of genes, averaged over the population.

    To perturb a gene of an individual is to give it the value at the same place in `alleles`.
    Each individual costs `checking_cost(n)` values of `f`. Checks that meet NaN or an infinity are
    left out, and a pair with no other is NaN.
    """
    population, alleles = _rows(population), _rows(alleles)
    count, n = population.shape

    def perturbed(masks: np.ndarray) -> np.ndarray:
        points = np.where(masks, alleles[:, None], population[:, None]).reshape(-1, n)
        values = np.asarray(f(points), float)
        if values.size != len(points):
            raise ValueError(f"f must return one value a row: {len(points)} gave {values.shape}")
        return np.where(np.isfinite(values), values, np.nan).reshape(count, -1)

    genes, matrix = np.eye(n, dtype=bool), np.zeros((n, n))
    base, single = perturbed(np.zeros((1, n), bool)), perturbed(genes)
    for i in range(n - 1):
        corners = single[:, [i]], single[:, i + 1 :], perturbed(genes[i] | genes[i + 1 :])
        with np.errstate(over="ignore", invalid="ignore"):
            # A sum of n terms is wrong by up to n roundings; 16 more allow for the terms' own.
            rounding = (n + 16) * np.finfo(float).eps * sum(map(np.abs, (base, *corners)))
            valid = np.isfinite(rounding)
            scores = check(corners[0] - base, corners[1] - base, corners[2] - base, rounding)
            matrix[i, i + 1 :] = scores.sum(axis=0, where=valid) / valid.sum(axis=0)
    return matrix + matrix.T


def checking_cost(n: int) -> int:
    """The evaluations that check every pair of `n` genes of one individual."""
    return 1 + n * (n + 1) // 2


def linc(f: Batch, population: Any, check: Check = nonlinearity) -> np.ndarray:
    """LINC: the mean linkage matrix of bit strings under flips. `nonmonotonicity` makes it LIMD.

    >>> linc(lambda x: x[:, 0] * x[:, 1] + x[:, 2], [[0, 0, 0]])[0]
    array([0., 1., 0.])
    """
    bits = _rows(population)
    if not np.isin(bits, (0, 1)).all():
        raise ValueError("linc takes a population of zeros and ones: use linc_r for real genes")
    return mean_linkage(f, bits.astype(int), 1 - bits.astype(int), check)


def linc_r(
    f: Batch, population: Any, bounds: Any, check: Check = nonlinearity, *, rng: Seed = None
) -> np.ndarray:
    """LINC-R: the mean linkage matrix of real genes, each redrawn uniformly within its bounds."""
    population, box = _rows(population), Box(bounds)
    if population.shape[1] != box.n:
        raise ValueError(f"the population has {population.shape[1]} genes, the bounds {box.n}")
    draw = partial(np.random.default_rng(rng).uniform, box.lower, box.upper, population.shape)
    if np.allclose(alleles := draw(), population):  # it was drawn with the same seed
        alleles = draw()
    return mean_linkage(f, population, alleles, check)


def tightness(linked: Any) -> np.ndarray:
    """Eq. 4.12: of the genes' linkage sets that hold either of two genes, the share with both."""
    sets = (np.asarray(linked) > 0) | np.eye(len(linked), dtype=bool)
    both = sets.T.astype(float) @ sets
    return both / (np.add.outer(both.diagonal(), both.diagonal()) - both)


class Retrieval(NamedTuple):
    precision: float
    recall: float
    f_measure: float


def retrieval(found: Any, true: Any) -> Retrieval:
    """Eqs. 8.1 to 8.3, over the pairs that are positive in each matrix.

    To find nothing where there is nothing scores 1, and anywhere else 0.
    """
    found, true = (np.triu(np.asarray(matrix) > 0, 1) for matrix in (found, true))
    hits, claimed, existing = (int(pairs.sum()) for pairs in (found & true, found, true))
    if not claimed + existing:
        return Retrieval(1.0, 1.0, 1.0)
    return Retrieval(
        hits / max(claimed, 1), hits / max(existing, 1), 2 * hits / (claimed + existing)
    )


def _rows(population: Any) -> np.ndarray:
    rows = np.asarray(population)
    if rows.ndim != 2 or not rows.size or rows.dtype.kind not in "biuf":
        raise ValueError(
            f"a population is a 2-D array of numbers, not {rows.dtype} of shape {rows.shape}"
        )
    return rows
