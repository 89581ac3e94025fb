"""A group of variables as a problem of its own, with all others held at the best point."""

import numpy as np

from evostructure.learning.real.gauge import Gauge
from evostructure.learning.real.probe import BATCH

SMOOTH = 0.05  # the most misfit of a parabola in a smooth basin


class Block:
    """Coordinates are divided by a power of two near their range, which rounds nothing.

    Another block's progress shifts all costs here, so a search compares only costs from one turn,
    or differences from `best`.
    """

    def __init__(self, gauge: Gauge, variables: np.ndarray) -> None:
        self.gauge, self.evaluator, self.variables = gauge, gauge.evaluator, variables
        self.rng, self.size = self.evaluator.rng, len(variables)
        box = self.evaluator.space
        self.unit = np.ldexp(0.5, np.frexp((box.upper - box.lower)[variables])[1])
        self.lower, self.upper = self.inside(box.lower), self.inside(box.upper)
        self.width = self.upper - self.lower

        self.descending = True  # it has not yet reached its first local optimum
        self.polished = 0.0  # how much may still be hidden at its optimum by rounding error
        self.doubt = 1.0  # its claim on evaluations for finding a better optimum

    def inside(self, point: np.ndarray) -> np.ndarray:
        """This block's coordinates of a whole point."""
        return point[self.variables] / self.unit

    @property
    def point(self) -> np.ndarray:
        """This block's part of the best point."""
        return self.inside(self.evaluator.best)  # type: ignore[arg-type]

    @property
    def best(self) -> float:
        return -float(self.evaluator.tally["best"])

    def resolution(self, cost: float) -> float:
        """The least difference from `cost` that means anything."""
        return 4 * (self.gauge.precision * abs(cost) + self.gauge.noise)

    def clip(self, points: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(points, self.lower), self.upper)

    def costs(self, points: np.ndarray) -> np.ndarray:
        """The cost of each row, and infinity where there is none."""
        context, costs = np.asarray(self.evaluator.best), np.empty(len(points))
        step = 1 + BATCH // len(context)
        for start in range(0, len(points), step):
            batch = context[None].repeat(len(costs[start : start + step]), axis=0)
            batch[:, self.variables] = points[start : start + step] * self.unit
            costs[start : start + step] = self.gauge(batch)
        return np.fmin(costs, np.inf)

    def cost(self, point: np.ndarray) -> float:
        return self.costs(point[None])[0]

    def is_smooth(self, point: np.ndarray, reach: float = 1e-4) -> bool:
        """Whether a random line through `point`, `reach` times the bounds long, is a parabola."""
        return self.misfit(point, reach * self.width * self.rng.standard_normal(self.size)) < SMOOTH

    def misfit(self, centre: np.ndarray, step: np.ndarray) -> float:
        """How far from a parabola the cost is on `centre` ± `step`, as a share of its range."""
        step = np.where(np.abs(step) <= np.fmin(centre - self.lower, self.upper - centre), step, 0)
        costs = self.costs(centre + np.outer(np.linspace(-1, 1, 5), step))
        excess = np.abs(np.diff(costs, 3)).max() - 4 * self.resolution(np.abs(costs).max())
        return 0.0 if excess <= 0 else excess / np.ptp(costs)
