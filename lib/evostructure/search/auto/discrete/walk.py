"""A walk from the best point by small random moves, which crosses plateaus and makes swaps."""

from collections.abc import Iterator

import numpy as np

from evostructure.objective.evaluator import Evaluator
from evostructure.search.moves.climbing import Population
from evostructure.search.moves.mixing import Moves, mixed


def walk(evaluator: Evaluator, start: np.ndarray) -> Iterator[None]:
    """Each step tries every locus alone and n larger sets, and keeps the moves that do no harm."""
    n, rng = evaluator.space.n, evaluator.rng
    point = Population(start[None], np.array([evaluator.fitness(start)]))
    while True:
        best = evaluator.best
        if best is not None and (record := evaluator.fitness(best)) > point.fitness[0]:
            point = Population(best[None], np.array([record]))
        sizes = np.append(np.ones(n, int), np.minimum(1 + rng.geometric(0.7, n), n))
        starts = np.append(np.arange(n), rng.integers(n - sizes[n:] + 1))
        moves = Moves(starts, sizes, rng.permutation(n), np.empty(0, np.uint8))
        point = mixed(evaluator, point, moves, evaluator.space.unlike(point.genes[0], rng)[None])
        yield
