"""Random points, a sparse regression on them, and the best point of that model.

Without noise the regression sees only ranks, as normal scores: a sum of many terms is about normal
over random points, so the scores undo any increasing function of it, however rough.
"""

from collections.abc import Callable, Iterator
from math import ceil

import numpy as np
from scipy.special import ndtri

from evostructure.learning.discrete.batches import rated
from evostructure.learning.discrete.regression import MOST_POINTS, MOST_SIGNS, Regression
from evostructure.learning.gauge import HUGE
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.tally import fitness_of
from evostructure.search.auto.discrete.annealing import best_point

TURN = 64  # points
REFIT = 1.25  # the model is fitted each time the points have grown by this factor
# Ranks are sampled until there are so many points for each sign, and for each interaction found,
# and the last three fits have added few of those.
POINTS_A_SIGN, POINTS_A_TERM = 60, 20
FEWEST_SWEEPS, MOST_SWEEPS = 200, 30_000  # of annealing, for a poor model and for a perfect one
SPARSE = 32  # without noise, one point of the space in so many is sampled at most
MOST_WORK = 2**35  # signs² · points, which keeps a fit to about a second


class Sampler:
    """`offer` takes the best point of each model."""

    def __init__(self, evaluator: Evaluator, noisy: bool, offer: Callable) -> None:
        self.evaluator, self._noisy, self._offer = evaluator, noisy, offer
        self.regression, self.fitted = Regression(evaluator.space.sizes), 0
        self._fitness: list[float] = []

    def turns(self) -> Iterator[None]:
        evaluator, regression, size = self.evaluator, self.regression, self.regression.size
        most = min(MOST_POINTS, MOST_WORK // max(size, 1) ** 2) * (size <= MOST_SIGNS)
        most = most if self._noisy else min(most, evaluator.space.count // SPARSE)
        best, due = evaluator.space.sample(1, evaluator.rng)[0], max(size, TURN)
        terms = [0, 0, 0]  # the interactions after each fit
        while regression.count < most:
            points = evaluator.space.sample(max(TURN, evaluator.batch), evaluator.rng)
            if self._noisy:  # a remembered value would count its noise twice
                fitness = fitness_of(evaluator.values(points), evaluator.sign)
            else:
                fitness = rated(evaluator, points)
            regression.add(points)
            self._fitness += fitness.tolist()
            if regression.count >= due:
                due = ceil(REFIT * self.caught_up().count)
                explained = max(1 - (regression.scatter / regression.unit) ** 2, 0)
                sweeps = FEWEST_SWEEPS + int(min(MOST_SWEEPS, regression.count) * explained**4)
                best = best_point(regression.polynomial(evaluator.rng), best, sweeps, evaluator.rng)
                self._offer(best)
                terms.append(int((regression.orders() > 1).sum()))
                enough = max(POINTS_A_SIGN * size, POINTS_A_TERM * terms[-1])
                if regression.count > enough and terms[-1] <= REFIT * terms[-4] and not self._noisy:
                    return
            yield

    def caught_up(self) -> Regression:
        if self.fitted < self.regression.count:
            self.fitted = self.regression.count
            self.regression.fit(self._targets())
        return self.regression

    def _targets(self) -> np.ndarray:
        fitness = np.array(self._fitness)
        if self._noisy and len(valid := fitness[np.abs(fitness) < HUGE]):
            return np.clip(fitness, valid.min(), valid.max())
        _, level, counts = np.unique(fitness, return_inverse=True, return_counts=True)
        return ndtri((np.cumsum(counts) - counts / 2) / len(fitness))[level]
