"""Noise: finding out whether there is any, and giving an answer that luck has not flattered.

Only a repeated point proves noise. The last evaluations then go to a race between the best
points, and to fresh draws at the winner, which had no part in choosing it.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Protocol

import numpy as np
from scipy.special import stdtrit

from evostructure.learning.gauge import Gauge
from evostructure.learning.structure import Structure
from evostructure.learning.surrogate.describe import estimate
from evostructure.objective.archive import Archive
from evostructure.objective.evaluator import Evaluator, Stop

LATEST, LATEST_SHARE = 150, 0.7  # a point is repeated by this evaluation, or share of the budget
RACE, DRAWS = 0.1, 0.08  # the largest shares of the budget for the race and for the fresh draws
FEWEST_DRAWS, MOST_DRAWS = 3, 128
LONGEST_RACE = 2000  # evaluations kept back from the search,
LONGEST_FINISH = 10**5  # and spent at the end if the search has no use for them
CLOSE = 4  # standard deviations, within which a point may truly be the best
REVIEWS = 50  # in a run, of how many evaluations to keep back
LUCK = 1e-3  # the chance that a point just short of the target passes its test
TWO_SIGMA = 0.97725  # the normal quantile at two standard errors


class Search(Protocol):
    """`turns` yields after each short turn. `answer` is the point believed best under noise."""

    def turns(self) -> Iterator[None]: ...
    def answer(self) -> np.ndarray | None: ...
    def structure(self) -> Structure: ...


def repeats_owed(archive: Archive, budget: int) -> int:
    """How many more times a point must agree with itself before the values count as exact.

    Coarse values, such as counts, can agree by chance. The worst value may be a floor that hides
    the noise, so repeats there are no evidence.
    """
    distinct = archive.distinct()
    if not len(costs := distinct.costs):
        return 0
    coarse = len(np.unique(costs)) < len(costs) or round(float(costs.min()), 3) == costs.min()
    floor = (costs == costs.max()) & (costs > costs.min())
    needed = 1 + coarse * min(budget // 100, 7)
    return max(0, needed - int((distinct.counts[~floor] - 1).sum()))


def first_repeat(budget: float) -> float:
    """Late, since an exact function gains nothing by it, but in time for the race."""
    return min(LATEST, LATEST_SHARE * budget)


class Referee:
    """Runs a search to its end, and makes the repeats that it needs."""

    def __init__(self, evaluator: Evaluator, search: Search) -> None:
        self._evaluator, self._search = evaluator, search
        self._gauge = Gauge(evaluator.archive)
        self._noisy = self._concluded = False
        self._due = 0.0 if evaluator.has_target else first_repeat(evaluator.budget)
        self._test_due, self._draws = 0.0, FEWEST_DRAWS

    def run(self) -> None:
        evaluator = self._evaluator
        try:
            self._take_turns()
            if not self._noisy and self._due < np.inf:  # what ended the search may have been luck
                with suppress(Stop):
                    evaluator.allow(evaluator.budget)
                    self._listen()
                if self._noisy and not evaluator.tried_all:
                    self._take_turns()
            if self._noisy and not self._concluded:
                with suppress(Stop):
                    self._finish()
        finally:
            if self._noisy and not self._concluded and evaluator.best is not None:
                point, cost, error = estimate(evaluator.archive)
                evaluator.conclude(point, -evaluator.sign * cost, error, reached=False)

    def _take_turns(self) -> None:
        evaluator, turns = self._evaluator, self._search.turns()
        with suppress(Stop):
            while evaluator.remaining and next(turns, True) is None:
                if evaluator.nfev >= self._due and evaluator.remaining:
                    self._keep_back() if self._noisy else self._listen()
                if self._noisy and evaluator.nfev >= self._test_due:
                    self._test_target()

    def _listen(self) -> None:
        evaluator, gauge = self._evaluator, self._gauge
        if (best := evaluator.witness()) is None:
            return
        gauge.read()
        if not gauge.noise and (owed := repeats_owed(evaluator.archive, evaluator.budget)):
            with suppress(Stop):
                self._repeat(best, owed)
            gauge.read()
        late, self._noisy = first_repeat(evaluator.budget), bool(gauge.noise)
        self._due = late if evaluator.nfev < late else np.inf
        if self._noisy:
            self._keep_back()

    def _keep_back(self) -> None:
        """The more points that noise leaves in doubt, the longer the race and the more draws."""
        evaluator, costs = self._evaluator, self._evaluator.archive.distinct().costs
        least = costs.min(initial=np.inf)
        rivals = max(0, int((costs <= least + CLOSE * self._gauge.error(least)).sum()) - 1)
        draws = min(FEWEST_DRAWS + 2 * rivals, DRAWS * evaluator.budget, MOST_DRAWS)
        self._draws = max(FEWEST_DRAWS, int(draws))
        race = min(rivals * (rivals + 2), RACE * evaluator.budget, LONGEST_RACE)
        evaluator.allow(evaluator.budget - self._draws - int(race))
        self._due = evaluator.nfev + evaluator.budget / REVIEWS

    def _test_target(self) -> None:
        """If some value has reached the target, draw at the answer until that is settled."""
        evaluator, start = self._evaluator, self._evaluator.nfev
        if evaluator.target is None or evaluator.tally["best"] < evaluator.sign * evaluator.target:
            return
        point, costs = self._answer(), np.empty(0)
        while len(costs) < np.clip(DRAWS * evaluator.budget, FEWEST_DRAWS, MOST_DRAWS):
            costs = np.append(costs, self._repeat(point, max(len(costs), FEWEST_DRAWS)))
            if self._margin(costs) > 0:
                self._conclude(point, costs)
                raise Stop
            if not costs.mean() < -evaluator.sign * evaluator.target:
                break
        # Tests that fail take at most a fifth of the evaluations.
        self._test_due = evaluator.nfev + 4 * (evaluator.nfev - start) + start / 10

    def _finish(self) -> None:
        evaluator = self._evaluator
        self._keep_back()
        evaluator.allow(evaluator.nfev + LONGEST_FINISH)
        draws = max(self._draws, evaluator.remaining // 4)
        point = self._race(max(0, evaluator.remaining - draws))
        costs = self._repeat(point, evaluator.remaining)
        if len(costs := costs[np.isfinite(costs)]) > 1:
            self._conclude(point, costs)

    def _race(self, evaluations: int) -> np.ndarray:
        """Successive halving. The search's answer stays unless it is beaten by a standard error."""
        archive, favourite = self._evaluator.archive, self._answer()
        rivals = archive.points[archive.leaders()[: int(evaluations**0.5)]]
        field = np.vstack([favourite, rivals[(rivals != favourite).any(axis=1)]])
        draws, left = [np.empty(0)] * len(field), list(range(len(field)))
        for rounds in range((len(field) - 1).bit_length(), 0, -1):
            if not (each := evaluations // (rounds * len(left))):
                break
            costs = self._evaluator.costs(field[left].repeat(each, axis=0))
            evaluations -= len(costs)
            for row, more in zip(left, costs.reshape(len(left), each)):
                draws[row] = np.append(draws[row], more)
            means = {row: draws[row].mean() for row in left}
            if np.isfinite(means.get(0, np.inf)):
                means[0] -= self._gauge.error(means[0]) / np.sqrt(len(draws[0]))
            left = sorted(left, key=means.__getitem__)[: (len(left) + 1) // 2]
        return field[left[0]]

    def _answer(self) -> np.ndarray:
        point = self._search.answer()
        return np.asarray(self._evaluator.best if point is None else point)

    def _repeat(self, point: np.ndarray, times: int) -> np.ndarray:
        return self._evaluator.costs(np.tile(point, (times, 1)))

    def _margin(self, costs: np.ndarray) -> float:
        """By how much the mean is surely better than the target, or NaN."""
        evaluator = self._evaluator
        if evaluator.target is None or not np.isfinite(costs).all():
            return np.nan
        return -evaluator.sign * evaluator.target - costs.mean() - _spread(costs, 1 - LUCK)

    def _conclude(self, point: np.ndarray, costs: np.ndarray) -> None:
        fun, error = -self._evaluator.sign * costs.mean(), _spread(costs, TWO_SIGMA) / 2
        self._evaluator.conclude(point, float(fun), error, reached=self._margin(costs) > 0)
        self._concluded = True


def _spread(costs: np.ndarray, quantile: float) -> float:
    """Student's bound on the error of the mean, so that few draws give a wider one."""
    return float(stdtrit(len(costs) - 1, quantile) * costs.std(ddof=1) / np.sqrt(len(costs)))
