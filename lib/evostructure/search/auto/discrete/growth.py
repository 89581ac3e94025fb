"""Growing schemata by perturbation, from ranks alone.

A move that does harm now may do good in company. If it does good once everything else has moved
too, bisection finds the least company that it needs, and the two become one larger move. This is
Oliwa's non-monotonicity check (LIMD) applied to whole schemata, which it composes level by level.
"""

import heapq
from functools import partial

import numpy as np

from evostructure.learning.discrete.bisection import minimal_subset
from evostructure.objective.evaluator import Evaluator


def grow(evaluator: Evaluator, genes: np.ndarray) -> None:
    """Improve a point in place, in O(n log n) evaluations."""
    n, other = len(genes), evaluator.space.unlike(genes, evaluator.rng)
    # Each locus belongs to one move, which sets it to `other`.
    move_of = evaluator.rng.permutation(n)
    queue = [(1, move) for move in range(n)]
    size_of = np.ones(n, int)  # 0 once a move is part of a larger one

    def fitness(moves: np.ndarray, extra: int | None = None) -> float:
        made = np.zeros(n, bool)
        made[moves] = True
        if extra is not None:
            made[extra] = True
        return evaluator.fitness(np.where(made[move_of], other, genes))

    def helps(move: int, company: np.ndarray) -> bool:
        return fitness(company, move) > fitness(company)

    def make_if_better(move: int) -> None:
        if helps(move, move_of[:0]):
            loci = move_of == move
            genes[loci], other[loci] = other[loci], genes[loci]

    while queue:
        size, move = heapq.heappop(queue)
        if size_of[move] != size:
            continue
        make_if_better(move)
        others = np.flatnonzero(size_of)
        others = others[others != move]
        if len(others) and helps(move, others):
            company = minimal_subset(others, partial(helps, move))
            move_of[np.isin(move_of, company)] = move
            size_of[move] += size_of[company].sum()
            size_of[company] = 0
            make_if_better(move)
            heapq.heappush(queue, (size_of[move], move))
