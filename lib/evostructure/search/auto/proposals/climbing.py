"""Local search on a cheap score of points, within the constraints."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize

from evostructure.objective.constraints import Constraints
from evostructure.objective.feasibility import project, repair

type Score = Callable[[np.ndarray], np.ndarray]

ROUNDS = 4  # of moves from one start
MOST_MOVES = 96  # that are tried from a point in one round
REAL_STEPS = 0.25 ** np.arange(1, 4)  # as shares of the range
MOST_SLIDING, SLIDING_STEPS = 48, 12  # variables and steps of L-BFGS
DIFFERENCE = 1e-6  # of the range, for a slope


class Climber:
    """A move changes an option to any other, or a number by a long or short step."""

    def __init__(self, constraints: Constraints, rng: np.random.Generator) -> None:
        self.constraints, self.rng, self.space = constraints, rng, constraints.space
        space, steps = self.space, []
        for size, ordered, span in zip(space.sizes, space.ordered, space.upper - space.lower):
            if ordered:
                lengths = 3.0 ** np.arange(np.log(size) / np.log(3)) if size else REAL_STEPS * span
                steps.append(np.append(lengths, -lengths))
            else:
                steps.append(np.arange(1, size))
        self._variables = np.repeat(np.arange(space.n), list(map(len, steps)))
        self._steps = np.concatenate(steps)

    def climb(self, score: Score, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """All the points that were scored on the way up from each start, and their scores."""
        points, heights = starts, np.full(len(starts), -np.inf)
        found, scores = [starts], [score(starts)]
        for _ in range(ROUNDS):
            near = self._neighbours(points)
            rated = np.full(len(near), -np.inf)
            if (feasible := self.constraints.feasible(near)).any():
                rated[feasible] = score(near[feasible])
            found, scores = [*found, near], [*scores, rated]
            best = rated.reshape(len(points), -1).argmax(axis=1)
            best += np.arange(len(points)) * (len(near) // len(points))
            best = best[rated[best] > heights]
            points, heights = near[best], rated[best]
            if not len(points):
                break
        pool, rated = np.vstack(found), np.concatenate(scores)
        if self.space.ordered.any() and np.isfinite(rated.max()):
            slid = repair(self.constraints, self._slide(score, pool[rated.argmax()]), self.rng)
            pool, rated = np.vstack([pool, slid]), np.append(rated, score(slid))
        return pool, rated

    def _neighbours(self, points: np.ndarray) -> np.ndarray:
        """The same number for each point. A move that breaks a linear limit gets a second."""
        moves = self.rng.permutation(len(self._steps))[:MOST_MOVES]
        near = self._moved(points.repeat(len(moves), axis=0), np.tile(moves, len(points)))
        if self.constraints:
            near = project(self.constraints, near)
            broken = self.constraints.excess(near).any(axis=1)
            seconds = self.rng.integers(len(self._steps), size=broken.sum())
            near[broken] = project(self.constraints, self._moved(near[broken], seconds))
        return near

    def _moved(self, points: np.ndarray, moves: np.ndarray) -> np.ndarray:
        space, rows, variables = self.space, np.arange(len(points)), self._variables[moves]
        sizes, steps = space.sizes[variables], self._steps[moves]
        if not space.sizes.all():
            steps = np.where(sizes, steps, steps * 4 ** self.rng.uniform(-0.5, 0.5, len(moves)))
        values = points[rows, variables] + steps
        inside = np.clip(values, space.lower[variables], space.upper[variables])
        wrapped = values % np.maximum(sizes, 1)
        points[rows, variables] = np.where(space.ordered[variables], inside, wrapped)
        return points

    def _slide(self, score: Score, point: np.ndarray) -> np.ndarray:
        """Follow the slope over the reals and integers, round the integers, and follow it again."""
        space, found = self.space, []
        free = space.ordered & (space.lower < space.upper)
        for movable in (free & (space.sizes > 0)).any() * free, free & (space.sizes == 0):
            if len(chosen := self.rng.permutation(np.flatnonzero(movable))[:MOST_SLIDING]):
                point = self._ascend(score, point, chosen)
                found.append(point := np.where(space.sizes, point.round(), point))
        return np.reshape(found, (-1, space.n))

    def _ascend(self, score: Score, point: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        lower, upper = self.space.lower[chosen], self.space.upper[chosen]
        probes = np.tile(point, (len(chosen) + 1, 1))
        offsets = DIFFERENCE * np.eye(len(probes), len(chosen), -1)

        def depth(unit: np.ndarray) -> tuple[float, np.ndarray]:
            probes[:, chosen] = lower + (unit + offsets) * (upper - lower)
            depths = -np.maximum(score(probes), -1e6)
            return depths[0], (depths[1:] - depths[0]) / DIFFERENCE

        unit = minimize(
            depth,
            (point[chosen] - lower) / (upper - lower),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(0, 1),
            options={"maxfun": SLIDING_STEPS, "maxls": 8, "ftol": 1e-4},
        ).x
        probes[0, chosen] = np.clip(lower + unit * (upper - lower), lower, upper)
        return probes[0]
