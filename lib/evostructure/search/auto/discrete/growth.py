"""Growing schemata by perturbation, from ranks alone.

A move that does harm now may do good in company. If it does good once a crowd of others has
moved too, bisection finds the least company that it needs, and the two become one larger move. This
is Oliwa's non-monotonicity check (LIMD) on whole schemata, which it composes level by level. The
first crowd is every other move, and the later ones are random.
"""

import heapq
from collections.abc import Iterator
from functools import partial

import numpy as np

from evostructure.learning.discrete.batches import abreast, collaborators
from evostructure.learning.discrete.bisection import minimal_subset
from evostructure.objective.evaluator import Evaluator

type State = tuple[np.ndarray, np.ndarray, np.ndarray]  # the genes, the others, each locus's move

CROWD = 0.7  # the share of the moves in a random crowd
PATIENCE = 3  # crowds without gain, and one more for each crowd up to the last gain


class Growth:
    """Each locus belongs to one move, which takes it from `genes` to `other`."""

    def __init__(self, evaluator: Evaluator, genes: np.ndarray) -> None:
        self.evaluator, self._genes = evaluator, genes
        self._other = evaluator.space.unlike(genes, evaluator.rng)
        self._move_of = evaluator.rng.permutation(len(genes))
        self._sizes = np.ones(len(genes), int)  # 0 once a move is part of a larger one
        self._crowd = np.ones(len(genes), bool)
        self._queue: list[tuple[int, int]] = []

    def turns(self) -> Iterator[None]:
        evaluator, record, useful, tried = self.evaluator, -np.inf, 0, 0
        while tried < PATIENCE + 2 * useful:
            yield from self._pass()
            tried += 1
            if (fitness := evaluator.fitness(self._genes)) > record:
                record, useful = fitness, tried
            self._crowd = evaluator.rng.random(len(self._crowd)) < CROWD
            self._other = np.where(
                self._sizes[self._move_of] == 1,
                evaluator.space.unlike(self._genes, evaluator.rng),
                self._other,
            )

    def _pass(self) -> Iterator[None]:
        """Improve the point in O(n log n) evaluations, by moves of about one size at a time."""
        self._queue = sorted((size, move) for move, size in enumerate(self._sizes.tolist()) if size)
        while self._queue:
            work = partial(self._grow_below, 2 * self._queue[0][0])
            yield from abreast(self.evaluator, work, collaborators(self.evaluator))

    def _grow_below(self, limit: int) -> Iterator[None]:
        while self._queue and self._queue[0][0] < limit:
            size, move = heapq.heappop(self._queue)
            if self._sizes[move] == size:
                self._make_if_better(move)
                self._join_company(move)
                yield

    def _join_company(self, move: int) -> None:
        sizes, state = self._sizes.copy(), self._state()
        others = np.flatnonzero(sizes * self._crowd)
        others = others[others != move]
        if not (sizes[move] and len(others) and self._helps(state, move, others)):
            return
        joined = np.append(minimal_subset(others, partial(self._helps, state, move)), move)
        loci = np.isin(state[2], joined)
        if (self._sizes == sizes)[joined].all() and (self._genes == state[0])[loci].all():
            self._move_of[loci], self._sizes[joined] = move, 0
            self._sizes[move] = sizes[move] = loci.sum()
            self._make_if_better(move)
        heapq.heappush(self._queue, (sizes[move], move))

    def _make_if_better(self, move: int) -> None:
        while self._helps(state := self._state(), move, self._sizes[:0]):
            if (self._genes == state[0]).all():
                loci = state[2] == move
                self._genes[loci], self._other[loci] = state[1][loci], state[0][loci]
                return

    def _state(self) -> State:
        """A snapshot, since copies that run abreast may change the moves while one waits."""
        return self._genes.copy(), self._other.copy(), self._move_of.copy()

    def _helps(self, state: State, move: int, company: np.ndarray) -> bool:
        genes, other, move_of = state
        made = np.zeros(len(genes), bool)
        made[company] = True
        without, fitness = np.where(made[move_of], other, genes), self.evaluator.fitness
        return fitness(np.where(move_of == move, other, without)) > fitness(without)
