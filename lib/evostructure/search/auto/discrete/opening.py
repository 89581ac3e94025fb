"""The first moves: spreading out over a plateau, and then climbing to a local optimum."""

from collections.abc import Iterator

import numpy as np

from evostructure.learning.discrete.batches import rated
from evostructure.objective.evaluator import Evaluator

SPREAD = 128  # random points a turn


def leave_plateau(evaluator: Evaluator) -> Iterator[None]:
    """Draw random points for as long as all values are equal, since no move can then do better."""
    seen = set(np.nan_to_num(evaluator.sign * evaluator.archive.values, nan=-np.inf).tolist())
    while len(seen) < 2:
        points = evaluator.space.sample(max(SPREAD, evaluator.batch), evaluator.rng)
        for start in range(0, len(points), evaluator.batch):
            seen.update(rated(evaluator, points[start : start + evaluator.batch]).tolist())
            if len(seen) > 1:
                return
        yield


def climb(evaluator: Evaluator, genes: np.ndarray) -> Iterator[None]:
    """Improve a point in place. The last pass tries every single change, as the learner must too.

    Where several changes of one batch help, they are also tried together, the best first.
    """
    sizes, size = evaluator.space.sizes, evaluator.batch
    before, fitness = -np.inf, evaluator.fitness(genes)
    while fitness > before:
        before, order = fitness, evaluator.rng.permutation(len(genes))
        loci, start = np.repeat(order, sizes[order] - 1), genes.copy()
        shifts = np.concatenate([np.arange(1, sizes[locus]) for locus in order])
        alleles = (start[loci] + shifts) % sizes[loci]
        for first in range(0, len(loci), size):
            where, what = loci[first : first + size], alleles[first : first + size]
            points = genes[None].repeat(len(where), axis=0)
            points[np.arange(len(where)), where] = what
            values = rated(evaluator, points)
            if len(better := np.flatnonzero(values > fitness)) > 1:
                better = better[np.argsort(-values[better], kind="stable")]
                points = points[better]
                for row, change in list(enumerate(better))[::-1]:
                    points[row:, where[change]] = what[change]
                values = rated(evaluator, points)
            if len(better):
                genes[:], fitness = points[values.argmax()], values.max()
            yield
