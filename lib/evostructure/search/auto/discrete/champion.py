"""The answer under noise: a point that has beaten its challengers on repeated draws."""

import numpy as np

from evostructure.objective.evaluator import Evaluator

FEWEST_DRAWS, SHARE = 3, 0.005  # draws at a challenger: a share of the evaluations so far


class Champion:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.point: np.ndarray | None = None
        self._costs: dict[bytes, list[float]] = {}

    def challenge(self, point: np.ndarray) -> None:
        """The draws grow with the run, so that ever smaller differences tell."""
        if self.point is None or self._mean(point) < self._mean(self.point):
            self.point = point.copy()

    def _mean(self, point: np.ndarray) -> float:
        costs = self._costs.setdefault(point.tobytes(), [])
        missing = FEWEST_DRAWS + int(SHARE * self.evaluator.nfev) - len(costs)
        costs += self.evaluator.costs(np.tile(point, (max(missing, 0), 1))).tolist()
        return sum(cost / len(costs) for cost in costs)
