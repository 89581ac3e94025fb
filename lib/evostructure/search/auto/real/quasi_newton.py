"""A quasi-Newton descent inside the bounds, on finite differences, one step at a time.

It serves large groups and long runs, for which a trust region's models take too long. SciPy's
drivers would do, but cannot pause for another block's turn.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg import solve_triangular

from evostructure.learning.gauge import EPSILON
from evostructure.learning.real.probe import BATCH
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.curvature import Dense, Limited, guess
from evostructure.search.auto.real.line_search import line_search

# Each failed step moves on from forward differences to central ones, and then to wider ones.
STENCILS = (1, 30, 3000)
LONGEST = {True: 1e-3, False: 3e-2}  # difference as a share of the bounds, if exact and if not


class Descent:
    def __init__(
        self, block: Block, start: np.ndarray, curvature: Dense | Limited | None = None
    ) -> None:
        self.block, self.point = block, start
        self.curvature = curvature or guess(block.width**2)
        self.gains: list[float] = []
        self.moves: list[float] = []
        self._failures = 0
        self._cost = self._context = np.nan
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self._bends = np.full(block.size, np.nan)
        self._bend = self._jitter = 0.0
        self.led = False

    @property
    def gap(self) -> float:
        """How far the descent is behind the best point."""
        return self._cost - self._context

    @property
    def promise(self) -> float:
        """The size of the gains that may still come."""
        return 100 * sum(self.gains[-3:])

    def step(self) -> bool:
        """Take one step, and tell whether more are worth taking."""
        block, point, before = self.block, self.point, self.block.best
        if self._context != block.best:
            self._cost = block.best if np.array_equal(point, block.point) else block.cost(point)
        if self._cost == np.inf:
            return False
        noise = block.resolution(self._cost) + self._jitter
        gradient = self._conjugate_gradient(noise)
        gradient = self._axis_gradient(noise) if gradient is None else gradient
        self._jitter = EPSILON * np.abs(gradient * point).sum()  # from rounding the point itself
        if self._last:
            self._learn(point - self._last[0], gradient - self._last[1])
        direction = self.curvature.step(gradient, block.lower - point, block.upper - point)
        slope, length, cost = gradient @ direction, 0.0, self._cost
        if slope < 0:
            length, cost = line_search(
                block,
                point,
                direction,
                cost,
                slope,
                self._first_length(direction, slope, noise),
                noise,
            )
        self._last = (point, gradient) if length else None
        if length:
            self.point = block.clip(point + length * direction)
            self.gains.append(self._cost - cost)
            self.moves.append(np.abs((self.point - point) / block.width).max())
        else:
            self._failures += 1
        self.led |= cost < before - noise
        self._cost, self._context = cost, block.best
        return self._failures < len(STENCILS) and not self._crawling()

    def resume(self) -> Descent:
        return Descent(self.block, self.block.point, self.curvature)

    def _first_length(self, direction: np.ndarray, slope: float, noise: float) -> float:
        longest = 1 / np.abs(direction / self.block.width).max()
        usual = (
            min(1, 4 * self.gains[-1] / -slope)
            if self.gains
            else 1
            if self.curvature.scaled
            else longest / 5
        )
        return min(max(usual, 30 * noise / -slope), longest)

    def _conjugate_gradient(self, noise: float) -> np.ndarray | None:
        """Differences along directions of unit curvature, whose error does not grow with the
        condition number. None where the bounds or missing values are in the way."""
        block, point = self.block, self.point
        if not (isinstance(self.curvature, Dense) and self.curvature.scaled):
            return None
        with suppress(np.linalg.LinAlgError):
            steps = np.linalg.cholesky(self.curvature.inverse).T * np.sqrt(noise)
            steps *= np.fmax(1, _least_step(point) / np.diag(steps))[:, None]
            steps *= np.fmin(1, LONGEST[block.gauge.exact] / np.abs(steps).max(axis=1))[:, None]
            steps = (point + steps * STENCILS[self._failures]) - point
            if (np.abs(steps) <= np.fmin(point - block.lower, block.upper - point)).all():
                rises = block.costs(point + steps) - self._cost
                if self._failures:
                    rises = (rises - (block.costs(point - steps) - self._cost)) / 2
                gradient = solve_triangular(steps, rises, check_finite=False)
                return gradient if np.isfinite(gradient).all() else None
        return None

    def _axis_gradient(self, noise: float) -> np.ndarray:
        block, point = self.block, self.point
        # This step balances the error from rounding against the error from curvature.
        curvature = np.fmax(self._bends, 0)
        usual = self._bend or abs(self._cost)
        step = np.sqrt(noise / np.where(curvature > 0, curvature, usual))
        step = np.fmax(np.fmin(step, LONGEST[block.gauge.exact]), _least_step(point))
        step = np.fmin(step * STENCILS[self._failures], block.width / 8)
        step = np.where(point + step > block.upper, -step, step)
        ahead, first = self._slopes(step)
        if not self._failures and np.isfinite(first).all():
            return first
        behind, second = self._slopes(
            np.where(block.clip(point - step) == point - step, -step, 2 * step)
        )
        self._bends = np.nan_to_num(np.abs(2 * (first - second) / (ahead - behind)), posinf=0)
        central = (first * behind - second * ahead) / (behind - ahead)
        one_sided = np.where(np.isfinite(first), first, np.where(np.isfinite(second), second, 0))
        return np.where(np.isfinite(central), central, one_sided)

    def _slopes(self, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        step = (self.point + step) - self.point
        size, rows = len(step), 1 + BATCH // len(step)
        moves = (np.eye(min(rows, size - k), size, k) * step for k in range(0, size, rows))
        costs = np.concatenate([self.block.costs(self.point + move) for move in moves])
        return step, (costs - self._cost) / step

    def _learn(self, move: np.ndarray, change: np.ndarray) -> None:
        if not 0 < move @ change < np.inf:
            return
        self._bend = max(self._bend / 2, change @ change / (move @ change) / self.block.size)
        self.curvature.learn(move, change)

    def _crawling(self) -> bool:
        """Whether the steps have become short without converging, on rough ground or in noise."""
        span = max(5, self.block.size)
        block, moves, gains = self.block, self.moves[-2 * span :], self.gains[-2 * span :]
        if len(moves) < 2 * span or sum(gains[span:]) < 0.5 * sum(gains[:span]):
            return False
        if max(moves[span:]) > 1e-2 or len(self.moves) % 3:
            return False
        return max(moves) < 1e-6 or not block.is_smooth(self.point, max(moves[span:]) / 30)


def _least_step(point: np.ndarray) -> np.ndarray:
    return 1e-13 + 16 * EPSILON * np.abs(point)
