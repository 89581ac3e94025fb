"""Where a trust region may step: within its ball, the constraints, and the function's domain."""

from dataclasses import dataclass

import numpy as np

from evostructure.objective.feasibility import project
from evostructure.objective.programs import Slice, least_distance

SLACK = 1e-9  # a miss of a linear constraint that is left to the final projection
OFFSET = 30.0  # the constant coordinate that gives a plane its offset at almost no cost
WALL = 0.0  # where steps stop, from the last points with values (-1) to the first without (+1)


@dataclass
class Steps:
    """Steps z from `centre` to `centre + axes @ z`, on the near side of the `wall` if there is one.

    The wall is a plane: its last entry, plus its product with z, must not be positive.
    """

    part: Slice
    centre: np.ndarray
    axes: np.ndarray
    inverse: np.ndarray
    wall: np.ndarray | None

    def best(self, slope: np.ndarray, curvatures: np.ndarray) -> np.ndarray:
        """The least of a quadratic with a diagonal Hessian, in the unit ball. It is feasible."""
        step = -slope / (curvatures + _damping(slope, curvatures))
        point = self.centre + self.axes @ step
        if (self.part.clip(point) == point).all() and self._is_open(step, True):
            return step
        unit = np.abs(curvatures).mean() + np.abs(slope).max()
        slope, curvatures = slope / unit, curvatures / unit
        step = self.part.minimize(
            lambda z: (z @ (slope + curvatures * z / 2), slope + curvatures * z),
            *(self.centre, self.axes, self._inside),
        )
        if not self.part.constraints.nonlinear:
            return step
        tried = (step * share for share in (1, 0.999, 0.5, 0.1))  # SLSQP may have ended outside
        return next((z for z in tried if self._meets(z, True)), 0 * step)

    def along(self, goal: np.ndarray, feasible: bool) -> np.ndarray:
        """A step near `goal`, or near its opposite if that gets over twice as far."""
        ahead = self._nearest(goal, feasible)
        if 2 * ahead @ goal > goal @ goal:
            return ahead
        behind = self._nearest(-goal, feasible)
        return ahead if 2 * ahead @ goal > -behind @ goal else behind

    def _nearest(self, goal: np.ndarray, feasible: bool) -> np.ndarray:
        point = self.centre + self.axes @ goal
        clipped = goal + self.inverse @ (self.part.clip(point) - point)
        spans = self.axes.shape[1] == len(point) or (clipped == goal).all()
        if spans and clipped @ clipped <= 1 and self._is_open(clipped, feasible):
            return clipped
        distance = lambda z: (z @ (z / 2 - goal), z - goal)  # noqa: E731
        return self.part.minimize(distance, self.centre, self.axes, self._inside, feasible)

    def _inside(self, z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.wall is None:
            return np.array([1 - z @ z]), -2 * z[None]
        margins = [1 - z @ z, -self.wall[:-1] @ z - self.wall[-1]]
        return np.array(margins), np.array([-2 * z, -self.wall[:-1]])

    def _is_open(self, z: np.ndarray, feasible: bool) -> bool:
        walled = self.wall is not None and self.wall[:-1] @ z + self.wall[-1] > 0
        return not walled and self._meets(z, feasible)

    def _meets(self, z: np.ndarray, feasible: bool) -> bool:
        if not (constraints := self.part.constraints):
            return True
        points = self.part.whole((self.centre + self.axes @ z)[None])
        if constraints.excess(points, slack=SLACK).any():
            return False
        return not feasible or constraints.feasible(project(constraints, points))[0]


def _damping(slope: np.ndarray, curvatures: np.ndarray) -> float:
    """The multiplier that brings Newton's step inside the ball (Moré and Sorensen 1983)."""
    least = max(0, -curvatures.min()) * (1 + 1e-9) + 1e-14 * np.abs(slope).max() + 1e-300
    damping = max(least, (np.abs(slope) - curvatures).max())
    for _ in range(20):
        step = slope / (curvatures + damping)
        if not (square := step @ step) > 1.1:
            break
        damping += (square**0.5 - 1) * square / ((step / (curvatures + damping)) @ step)
    return damping


def wall_between(z: np.ndarray, failed: np.ndarray) -> np.ndarray | None:
    """The plane with the widest margin between failed points and the others, nearest first.

    A curved edge is flat over a short distance, so far points are dropped until a plane fits.
    """
    rows = np.column_stack([z, np.full(len(z), OFFSET)]) * np.where(failed, 1, -1)[:, None]
    count = len(z)
    while failed[:count].any():
        if (plane := least_distance(rows[:count], np.ones(count))) is not None:
            plane[-1] = plane[-1] * OFFSET - WALL
            return plane / np.linalg.norm(plane[:-1])
        count = 2 * count // 3
    return None
