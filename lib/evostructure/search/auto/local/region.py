"""A trust region: a quadratic model of the nearest points, in an ellipsoid that learns its shape.

The axes turn and stretch until the Hessian is round. That is the memory of curvature, since every
model is fitted afresh, and it makes ill-conditioning cost little. The constants come from
factorial experiments on development instances of BBOB and of Moré and Wild's problems.
"""

import numpy as np
from scipy.linalg.lapack import dsyevd

from evostructure.learning.gauge import Gauge
from evostructure.learning.real.quadratic import Quadratic, fit
from evostructure.learning.threads import one_thread
from evostructure.objective.feasibility import project
from evostructure.objective.programs import Slice
from evostructure.search.auto.local.steps import Steps, wall_between

RADIUS = 0.2  # of a first region, as a share of the bounds
MEMORY, MOST_POINTS = 8, 160  # in a model: for each variable, and in all. Noise doubles both.
PRIOR = 0.3  # the Hessian's prior deviation, over the model's last variation in the region
OUTLIER = 1e3  # a rise that is so much steeper than the median is as good as unknown
GOOD, BAD = 0.7, 0.0  # shares of the predicted gain, above and below which the radius changes
GROW, SHRINK = 2.5, 0.6
NEAR, EASE = 10.0, 0.7  # the radius eases down to so many lengths of a step
TURNING, WIDEST = 1.0, 3.0  # in n steps the axes take up a ratio of curvatures, up to this large
DOUBT = 0.3  # the slope's variance, above which a failed step is blamed on the points
UNSPANNED = 1e7  # and above which there are too few points for any step
REACH, SCATTER = 0.8, 0.2  # the length of an exploring step, and its random part
AUDIBLE = 20.0  # errors that the model must vary by, or else the region grows
QUIET = 300.0  # and above which noise is as harmless as rounding
LUCK = 3.0  # errors by which a noisy point that the model did not choose must beat the centre
FINEST = 1e-13  # the shortest step, as a share of the bounds


class Region:
    """Minimises over the variables of `part`, from a feasible `centre` whose `cost` is known.

    It `learn`s any points, and `propose`s more. Unless `feasible`, those that only explore may
    pass a nonlinear limit. Under noise, `cost` is the model's estimate.
    """

    def __init__(
        self,
        part: Slice,
        gauge: Gauge,
        rng: np.random.Generator,
        centre: np.ndarray,
        cost: float,
        axes: np.ndarray | None = None,
        feasible: bool = False,
    ) -> None:
        self.part, self.gauge, self.rng = part, gauge, rng
        self._feasible = feasible or part.constraints.strict
        self.centre, self.cost = centre, cost
        self.axes = RADIUS * part.axes() if axes is None else axes
        self._inverse = np.linalg.pinv(self.axes / part.width[:, None], 1e-15) / part.width
        self.size = self.axes.shape[1]
        self._points, self._costs = centre[None][:0], np.empty(0)
        self._sizes = self._costs  # the costs before any shift, on which their errors depend
        self.variation = 0.0  # of the model over the region
        self.idle = 0  # evaluations since the model last promised a gain that could be seen
        self._loudness, self._factor, self._failed = 1.0, 1.0, False
        self._gain = self._length = 0.0
        self._trial: np.ndarray | None = None

    @property
    def done(self) -> bool:
        return self.idle > (self.size + 2) * (1 if self.gauge.exact else 3) or not self.size

    @property
    def error(self) -> float:
        return float(self.gauge.error(self.cost)) * self._loudness**0.5

    @property
    def noisy(self) -> bool:
        """Whether noise is large enough beside the model's variation to be worth averaging."""
        return bool(self.gauge.noise) and self.variation < QUIET * self.error

    @property
    def useful(self) -> int:
        """The largest batch that one model can use: the points that settle a quadratic, and one."""
        return (self.size + 1) * (self.size + 2) // 2 + 1

    def is_near(self, point: np.ndarray) -> bool:
        return bool(np.linalg.norm(self._inverse @ (point - self.centre)) < GROW)

    def shift(self, before: float, after: float) -> None:
        """Variables that are not linked to these have taken the cost from `before` to `after`."""
        self._costs, self.cost = (self._costs - before) + after, (self.cost - before) + after

    def remember(self, points: np.ndarray, costs: np.ndarray) -> None:
        """Add points for the model. A cost that is not finite marks a failure."""
        costs = np.where(np.isfinite(costs), costs, np.nan)
        self._points, self._costs = np.vstack([self._points, points]), np.append(self._costs, costs)
        self._sizes = np.append(self._sizes, costs)

    def learn(self, points: np.ndarray, costs: np.ndarray) -> None:
        """Remember points, judge the last step if it is among them, and move to the best."""
        self.remember(points, costs)
        error, rises = self.error, np.where(np.isfinite(costs), costs - self.cost, np.nan)
        handicaps = np.full(len(costs), LUCK * error if self.gauge.noise else 0.0)
        if self._trial is not None and len(points):
            misses = np.abs((points - self._trial) @ self._inverse.T).max(axis=1)
            if misses[row := misses.argmin()] <= self._length / 2:
                self._judge(rises[row], error)
                self._trial, handicaps[row] = None, -error  # in a tie, the model knows better
        better = np.flatnonzero(rises + handicaps < 0)
        if len(better) and self.part.constraints:
            better = better[self.part.constraints.accepted(self.part.whole(points[better]))]
        if len(better):
            row = better[(rises + handicaps)[better].argmin()]
            self.centre, self.cost = points[row], costs[row]

    @one_thread()
    def propose(self, count: int) -> np.ndarray:
        """The model's best step, unless its points need mending first, and steps that explore."""
        z, failed, model = self._model()
        doubts, directions, _ = dsyevd(model.doubt)
        mending = doubts[-1] > (DOUBT if self._failed else UNSPANNED)
        if self._failed and (not mending or count > self.size):
            self._factor = min(self._factor, SHRINK)
        self._failed = False
        curvatures, turn, _ = dsyevd(model.hessian)
        stretch = self._reshape(curvatures, turn)
        slope, curvatures = model.slope @ turn * stretch, curvatures * stretch**2
        self.variation = np.abs(curvatures).mean() + PRIOR * np.linalg.norm(slope)
        wall = wall_between(z @ turn / stretch, failed) if failed.any() else None
        steps, chosen = Steps(self.part, self.centre, self.axes, self._inverse, wall), []

        self._trial, self._length = None, 0.0
        if (not mending or count > 1) and self.variation:
            step = steps.best(slope, curvatures)
            self._gain, move = -step @ (slope + curvatures * step / 2), self.axes @ step
            moves = self._gain > 0 and (np.abs(move) > self._finest()).any()
            self.idle = 0 if moves and self._gain > self.error else self.idle + count
            if moves and (not self.idle or (not self.gauge.exact and (self.idle % 2 or count > 1))):
                chosen, self._trial = [step], self.centre + move
                self._length = float(np.linalg.norm(step))
            elif self.variation > AUDIBLE * self.error and not self.gauge.noise:
                self._factor = SHRINK
        elif not self.variation and doubts[-1] < UNSPANNED:
            self.idle += count
        for k in range(count - len(chosen)):
            goal = self.rng.standard_normal(self.size)
            if k < self.size:
                goal = goal * (SCATTER / self.size**0.5) + directions[:, -1 - k] @ turn
            goal *= np.copysign(REACH / np.linalg.norm(goal), -goal @ slope)
            chosen.append(steps.along(goal, self._feasible))
        points = self.part.clip(self.centre + np.array(chosen) @ self.axes.T)
        if len(self.part.constraints.A):
            return project(self.part.constraints, self.part.whole(points))[:, self.part.variables]
        return points

    def _model(self) -> tuple[np.ndarray, np.ndarray, Quadratic]:
        """The nearest points in the axes' coordinates, which of them failed, and their model."""
        noisy = self.noisy
        most = min(MEMORY * self.size + 6, (self.size + 1) * (self.size + 2), MOST_POINTS)
        most = max(2 * most + 20 if noisy else most, 3 * self.size)
        z = (self._points - self.centre) @ self._inverse.T
        squares = np.vecdot(z, z)
        order = squares.argsort(kind="stable")[: 2 * most]
        self._points, self._costs = self._points[order], self._costs[order]
        self._sizes, z, squares = self._sizes[order], z[order], squares[order]
        failed = np.isnan(self._costs)
        near = np.flatnonzero(~failed)[:most]
        rises = self._costs[near] - self.cost
        errors = self.gauge.error(self._sizes[near]) * self._loudness**0.5
        steepness = np.abs(rises) / (squares[near] + squares[near] ** 0.5 + 1e-3)
        usual = np.sort(steepness[steepness > 0]) if (steepness > 0).any() else np.ones(1)
        usual = usual[(len(usual) - 1) // 2]
        errors = errors + np.abs(rises) / (1 + (OUTLIER * usual / steepness) ** 4)
        unit = PRIOR * max(self.variation or usual, self.error)
        model = fit(z[near], rises / unit, errors / unit, noisy) if len(near) else None
        if model is None:
            self.idle, flat = self.idle + self.size, np.eye(self.size)
            return z, failed, Quadratic(0, 0 * flat[0], 0 * flat, flat, 1)
        if noisy:
            self.cost += model.level * unit
            self._loudness = min(self._loudness * model.loudness**0.5, 4)
        return z, failed, model._replace(slope=model.slope * unit, hessian=model.hessian * unit)

    def _judge(self, rise: float, error: float) -> None:
        """Set the next radius by how much of the predicted gain came true."""
        ratio = (error - rise) / (self._gain + error)
        self._failed = ratio < BAD
        if np.isnan(rise):
            self._factor = EASE ** (1 / self.size) * min(1, max(NEAR * self._length, EASE))
        elif not self.idle:
            factor = max(1, GROW * min(self._length, 1)) if ratio > GOOD else 1
            self._factor = min(factor, max(NEAR * self._length, EASE))

    def _reshape(self, curvatures: np.ndarray, turn: np.ndarray) -> np.ndarray:
        """Turn the axes to the Hessian's, and return the factors by which they are stretched."""
        if self.variation < AUDIBLE * self.error and len(self._costs) > self.size + 1:
            self._factor = max(self._factor, 1 / EASE**0.5)
        logs = np.log(np.abs(curvatures) + max(self._gain, 0) * self._length**2 / 2 + 1e-300)
        logs = np.clip(logs - logs.mean(), -np.log(WIDEST), np.log(WIDEST))
        axes = self.axes @ turn
        stretch = self._factor * np.exp((logs.mean() - logs) * TURNING / (2 * max(self.size, 3)))
        stretch = np.minimum(stretch, 1 / np.linalg.norm(axes.T / self.part.width, axis=1))
        self.axes, self._inverse = axes * stretch, turn.T @ self._inverse / stretch[:, None]
        self._factor = 1.0
        return stretch

    def _finest(self) -> np.ndarray:
        return FINEST * self.part.width + np.spacing(np.abs(self.centre))
