"""Costs to take differences of, and the repeats from which the gauge learns their noise."""

import numpy as np

from evostructure.learning.gauge import FEW_LEVELS, HUGE, Gauge
from evostructure.objective.evaluator import Evaluator

MOST_REPEATS = 12  # of one point, which give its noise to about a fifth


class Meter:
    """Gives NaN for any cost that is of no use in a difference. `failed` says if one has been."""

    def __init__(self, evaluator: Evaluator, levels: int = FEW_LEVELS) -> None:
        self.evaluator, self.gauge = evaluator, Gauge(evaluator.archive, levels)
        self.failed = False
        self.heard = np.inf  # the smallest size of a value that has been repeated
        self._user_errors = np.geterr()

    def __call__(self, points: np.ndarray) -> np.ndarray:
        box = self.evaluator.space
        with np.errstate(**self._user_errors):  # callers may have silenced NumPy for themselves
            costs = self.evaluator.costs(np.fmin(np.fmax(points, box.lower), box.upper))
        if not (usable := np.abs(costs) < HUGE).all():
            self.failed, costs = True, np.where(usable, costs, np.nan)
        return costs

    def listen(self, point: np.ndarray, share: float) -> None:
        """Repeat a recorded point. If there is noise, go on for about `share` of the budget."""
        if (witness := self.evaluator.witness(point)) is None:
            return
        most = int(np.clip(share * self.evaluator.budget, 1, MOST_REPEATS))
        self.repeat(witness, 1 + most // MOST_REPEATS)
        if self.gauge.noise:
            self.repeat(witness, most)

    def repeat(self, point: np.ndarray, times: int) -> None:
        costs = Meter.__call__(self, np.tile(point, (times, 1)))
        self.heard = np.fmin.reduce(np.abs(costs), initial=self.heard)
        self.gauge.read()
