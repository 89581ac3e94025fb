"""A group of variables as a problem of its own, with all others held at the best point."""

import numpy as np

from evostructure.learning.gauge import HUGE
from evostructure.learning.real.meter import Meter
from evostructure.learning.real.probe import BATCH
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.programs import Slice

SMOOTH = 0.05  # the most misfit of a parabola in a smooth basin
CONTEST, MOST_DRAWS = 0.01, 32  # draws at each of two points: a share of the evaluations so far
QUIETER = 10  # noise is measured again at values this much smaller
STEPS, STEPS_SHARE = 3000, 0.005  # a trust region's steps in a run, and in a long one


class Leader(Meter):
    """A meter that keeps the best feasible point. Under noise, a lucky value is not enough."""

    def __init__(self, evaluator: Evaluator) -> None:
        super().__init__(evaluator)
        self.point, self.cost, self.modelled = evaluator.space.lower, np.inf, 0
        self.free = np.count_nonzero(evaluator.space.lower < evaluator.space.upper)
        self.failed = not (np.abs(evaluator.archive.values) < HUGE).all()
        if (best := evaluator.best) is not None and -evaluator.tally["best"] < HUGE:
            self.point, self.cost = best, -float(evaluator.tally["best"])

    def __call__(self, points: np.ndarray) -> np.ndarray:
        costs = super().__call__(points)
        better = np.flatnonzero(costs < self.cost)
        if len(better) and self.gauge.noise and self.cost < np.inf:
            better = better[costs[better] < self.cost - self.resolution(self.cost)]
        if len(better) and self.evaluator.constraints:
            better = better[self.evaluator.constraints.feasible(points[better])]
        if len(better):
            row = better[costs[better].argmin()]
            self.point, self.cost = points[row].copy(), float(costs[row])
            if abs(self.cost) < self.heard / QUIETER and self.gauge.noise:
                self.repeat(self.point, 1)  # the noise may have fallen with the value
        return costs

    @property
    def may_model(self) -> bool:
        """A model's step takes ten times as long as others, which a cheap function would feel."""
        return self.modelled < STEPS + STEPS_SHARE * self.evaluator.nfev

    def progress(self) -> tuple[int, float]:
        return self.evaluator.nfev, self.cost

    def resolution(self, cost: float) -> float:
        """The least difference from `cost` that means anything."""
        gauge = self.gauge
        step = float(gauge.step(cost))
        return 4 * step if gauge.exact else max(step, 4 * float(gauge.error(cost)))

    def contest(self, point: np.ndarray) -> None:
        """Under noise, draw at both points. The leader must lose by a standard error."""
        draws = int(np.clip(CONTEST * self.evaluator.nfev, 2, MOST_DRAWS))
        costs = super().__call__(np.repeat([self.point, point], draws, axis=0)).reshape(2, -1)
        own, other = np.median(costs, axis=1)
        if other < own - np.abs(costs - [[own], [other]]).mean() * (2 / draws) ** 0.5:
            self.point, self.cost = point, other
        elif np.isfinite(own):
            self.cost = own


class Block:
    """Coordinates are divided by a power of two near their range, which rounds nothing.

    Another block's progress shifts all costs here, so a search compares only costs from one turn,
    or differences from `best`.
    """

    def __init__(self, leader: Leader, variables: np.ndarray) -> None:
        self.leader, self.variables, self.resolution = leader, variables, leader.resolution
        self.gauge, self.evaluator = leader.gauge, leader.evaluator
        self.rng, self.size = self.evaluator.rng, len(variables)
        box, self.is_whole = self.evaluator.space, self.size == leader.free
        self.unit = np.ldexp(0.5, np.frexp(box.upper[variables] - box.lower[variables])[1])
        self.lower, self.upper = self.inside(box.lower), self.inside(box.upper)
        self.width = self.upper - self.lower

        self.descending = True  # it has not yet reached its first local optimum
        self.polished = 0.0  # how much may still be hidden at its optimum by rounding error
        self.doubt = 1.0  # its claim on evaluations for finding a better optimum

    def inside(self, point: np.ndarray) -> np.ndarray:
        """This block's coordinates of a whole point."""
        return point[self.variables] / self.unit

    def slice(self) -> Slice:
        return Slice(self.evaluator.constraints, self.leader.point, self.variables)

    @property
    def point(self) -> np.ndarray:
        """This block's part of the best point."""
        return self.inside(self.leader.point)

    @property
    def best(self) -> float:
        return self.leader.cost

    def clip(self, points: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(points, self.lower), self.upper)

    def whole(self, points: np.ndarray) -> np.ndarray:
        batch = self.leader.point[None].repeat(len(points), axis=0)
        batch[:, self.variables] = self.clip(points) * self.unit
        return batch

    def costs(self, points: np.ndarray) -> np.ndarray:
        """The cost of each row, and infinity where there is none."""
        costs, step = np.empty(len(points)), 1 + BATCH // len(self.leader.point)
        for start in range(0, len(points), step):
            batch = self.whole(points[start : start + step])
            costs[start : start + step] = self.leader(batch)
        return np.fmin(costs, np.inf)

    def cost(self, point: np.ndarray) -> float:
        return self.costs(point[None])[0]

    def is_smooth(self, point: np.ndarray, reach: float = 1e-4) -> bool:
        """Whether a random line through `point`, `reach` times the bounds long, is a parabola."""
        return self.misfit(point, reach * self.width * self.rng.standard_normal(self.size)) < SMOOTH

    def misfit(self, centre: np.ndarray, step: np.ndarray) -> float:
        """How far from a parabola the cost is on `centre` ± `step`, as a share of its range."""
        if self.evaluator.constraints:
            return 0.0
        step = np.where(np.abs(step) <= np.fmin(centre - self.lower, self.upper - centre), step, 0)
        costs = self.costs(centre + np.outer(np.linspace(-1, 1, 5), step))
        excess = np.abs(np.diff(costs, 3)).max() - 4 * self.resolution(np.abs(costs).max())
        return 0.0 if excess <= 0 else excess / np.ptp(costs)
