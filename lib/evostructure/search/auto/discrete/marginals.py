"""Sampling each locus from the better part of a population (UMDA; Mühlenbein and Paaß 1996).

It sees no linkage, but it averages over many points, so noise and plateaus do not stop it.
"""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from evostructure.learning.discrete.batches import rated
from evostructure.objective.evaluator import Evaluator

SELECTED = 4  # one point in so many is a parent
PATIENCE = 5  # generations without a better median
MOST_GENES = 2**22  # in a population


def marginal_runs(evaluator: Evaluator, offer: Callable[[np.ndarray], None]) -> Iterator[None]:
    """Runs to convergence, each with twice the population of the last. `offer` takes their ends."""
    sizes, n, rng = evaluator.space.sizes, evaluator.space.n, evaluator.rng
    for run in count():
        size = min(int(16 + 4 * n**0.5) << run, MOST_GENES // n)
        genes, medians = rng.integers(sizes, size=(size, n), dtype=np.uint8), [-np.inf]
        while len(medians) - np.argmax(medians) <= PATIENCE:
            fitness = rated(evaluator, genes)
            order = np.argsort(-fitness, kind="stable")
            medians.append(fitness[order[size // 2]])
            genes = genes[order[rng.integers(size // SELECTED, size=genes.shape)], np.arange(n)]
            rows, loci = rng.integers(size, size=size), rng.integers(n, size=size)
            genes[rows, loci] = rng.integers(sizes[loci])  # no allele is lost for good
            yield
        offer(np.array([np.bincount(column).argmax() for column in genes.T], np.uint8))
