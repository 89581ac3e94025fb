"""Crossovers that keep linkage groups together, and their selector (Oliwa 2013, 6.1 and 6.2.3).

Each works in the unit cube, on many matings at once: `pairs` has the shape (matings, 2, genes), and
the offspring (matings, size, genes). A plain crossover has a `size` of 2. An informed one makes a
larger pool, from which `informed` keeps two. `groups` gives each gene's group a number from 0 to
n − 1; a gene that shares its number with no other is unlinked.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from evostructure.search.oliwa.genetic import Generation

GUIDED = 0.25  # the guided crossover's share of matings at the end of a run
ENDGAME = 0.95  # after this share of a run, the guide is the best individual


def line(pairs: np.ndarray, groups: np.ndarray, size: int, rng: Generator) -> np.ndarray:
    """ILGL: each group lies on the parents' line, up to twice their distance beyond either."""
    return _along(pairs, groups, size, rng, -2, 3)


def guided(
    pairs: np.ndarray, groups: np.ndarray, size: int, rng: Generator, elapsed: float
) -> np.ndarray:
    """IGLG: each group steps past the first parent, by less as the `elapsed` share nears 1."""
    step = 0.75 * (1 - elapsed) + 0.25  # eq. 6.2
    return _along(pairs, groups, size, rng, 1 - 0.2 * step, 1 + step)


def inter_group(pairs: np.ndarray, groups: np.ndarray, size: int, rng: Generator) -> np.ndarray:
    """ILIG: each group goes whole from one parent to a child, and from the other to its twin."""
    matings, _, n = pairs.shape
    kept = (rng.random((matings, size // 2, 1, n)) < 0.5)[..., groups]
    return np.where(kept, pairs[:, None], pairs[:, None, ::-1]).reshape(matings, size, n)


def inter_intra_group(
    pairs: np.ndarray, groups: np.ndarray, size: int, rng: Generator
) -> np.ndarray:
    """ILIIG: ILIG, after which the values within each group are shuffled."""
    offspring = inter_group(pairs, groups, size, rng)
    for group in np.flatnonzero(np.bincount(groups) > 1):
        offspring[..., groups == group] = rng.permuted(offspring[..., groups == group], axis=-1)
    return offspring


def guided_pairs(generation: Generation, firsts: np.ndarray, elapsed: float) -> np.ndarray:
    """The rows of each of `firsts` and of its guide, the better of the two first.

    The guide has the highest mutual fitness (eq. 6.1), which is the steepest slope. Costs must be
    small enough to subtract.
    """
    population, costs = generation
    if elapsed > ENDGAME:
        best, second = np.argsort(costs, kind="stable")[:2]
        guides = np.where(firsts == best, second, best)
    else:
        distances = cdist(population[firsts], population)
        distances[distances == 0] = -np.inf  # a duplicate shows no slope
        guides = (np.abs(costs[firsts, None] - costs) / distances).argmax(axis=1)
    rows = np.column_stack([firsts, guides])
    return np.where((costs[firsts] <= costs[guides])[:, None], rows, rows[:, ::-1])


def recombine(
    generation: Generation,
    parents: np.ndarray,
    groups: np.ndarray,
    size: int,
    rng: Generator,
    elapsed: float,
) -> np.ndarray:
    """The selector: `size` offspring for each mating, by a crossover drawn for that mating."""
    population, greed = generation.population, GUIDED * elapsed
    shares = [(1 - greed) / 2, (1 - greed) / 4, (1 - greed) / 4, greed]
    kinds = rng.choice(4, len(parents), p=shares)
    offspring = np.empty((len(parents), size, len(groups)))
    for kind, cross in enumerate([line, inter_group, inter_intra_group]):
        offspring[kinds == kind] = cross(population[parents[kinds == kind]], groups, size, rng)
    pairs = population[guided_pairs(generation, parents[kinds == 3, 0], elapsed)]
    offspring[kinds == 3] = guided(pairs, groups, size, rng, elapsed)
    return offspring


def informed(pools: np.ndarray, estimate: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """The two members of each pool with the lowest estimated cost."""
    costs = estimate(pools.reshape(-1, pools.shape[-1])).reshape(pools.shape[:2])
    return np.take_along_axis(pools, np.argsort(costs, kind="stable")[:, :2, None], axis=1)


def _along(
    pairs: np.ndarray, groups: np.ndarray, size: int, rng: Generator, low: float, high: float
) -> np.ndarray:
    """r · first + (1 − r) · second, with one r for each group, and one for all unlinked genes."""
    matings, _, n = pairs.shape
    shared = np.where(np.bincount(groups)[groups] > 1, groups, n)
    ratios = rng.uniform(low, high, (matings, size, n + 1))[..., shared]
    return np.clip(pairs[:, 1:] + ratios * (pairs[:, :1] - pairs[:, 1:]), 0, 1)
