"""A quasi-Newton descent inside the bounds, on finite differences, one step at a time.

The curvature model is SciPy's BFGS. SciPy's drivers cannot pause for another block's turn.
It serves large groups and long runs, for which a trust region's models take too long.
"""

from contextlib import suppress

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import BFGS

from evostructure.learning.gauge import EPSILON
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.line_search import line_search

# Each failed step moves on from forward differences to central ones, and then to wider ones.
STENCILS = (1, 30, 3000)
LONGEST = {True: 1e-3, False: 3e-2}  # difference as a share of the bounds, if exact and if not
OPTIMISM = 4.0  # how much flatter unexplored directions are taken to be than the first one


class Descent:
    """`inverse` is a guess of the inverse Hessian; unless `scaled`, only of its shape."""

    def __init__(
        self,
        block: Block,
        start: np.ndarray,
        inverse: np.ndarray | None = None,
        scaled: bool = False,
    ) -> None:
        self.block, self.point = block, start
        self.inverse = np.diag(block.width**2) if inverse is None else inverse
        self.gains: list[float] = []
        self.moves: list[float] = []
        self._scaled, self._failures = scaled, 0
        self._cost = self._context = np.nan
        self._last: tuple[np.ndarray, np.ndarray] | None = None
        self._curvature = np.full(block.size, np.nan)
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
        gradient = self._conjugate_gradient(noise) if self._scaled else None
        gradient = self._axis_gradient(noise) if gradient is None else gradient
        self._jitter = EPSILON * np.abs(gradient * point).sum()  # from rounding the point itself
        if self._last:
            self._learn(point - self._last[0], gradient - self._last[1])
        direction = bounded_step(self.inverse, gradient, block.lower - point, block.upper - point)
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
        return Descent(self.block, self.block.point, self.inverse, scaled=True)

    def _first_length(self, direction: np.ndarray, slope: float, noise: float) -> float:
        longest = 1 / np.abs(direction / self.block.width).max()
        guess = (
            min(1, 4 * self.gains[-1] / -slope)
            if self.gains
            else 1
            if self._scaled
            else longest / 5
        )
        return min(max(guess, 30 * noise / -slope), longest)

    def _conjugate_gradient(self, noise: float) -> np.ndarray | None:
        """Differences along directions of unit curvature, whose error does not grow with the
        condition number. None where the bounds or missing values are in the way."""
        block, point = self.block, self.point
        with suppress(np.linalg.LinAlgError):
            steps = np.linalg.cholesky(self.inverse).T * np.sqrt(noise)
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
        curvature = np.fmax(self._curvature, 0)
        guess = self._bend or abs(self._cost)
        step = np.sqrt(noise / np.where(curvature > 0, curvature, guess))
        step = np.fmax(np.fmin(step, LONGEST[block.gauge.exact]), _least_step(point))
        step = np.fmin(step * STENCILS[self._failures], block.width / 8)
        step = np.where(point + step > block.upper, -step, step)
        ahead, first = self._slopes(step)
        if not self._failures and np.isfinite(first).all():
            return first
        behind, second = self._slopes(
            np.where(block.clip(point - step) == point - step, -step, 2 * step)
        )
        self._curvature = np.nan_to_num(np.abs(2 * (first - second) / (ahead - behind)), posinf=0)
        central = (first * behind - second * ahead) / (behind - ahead)
        one_sided = np.where(np.isfinite(first), first, np.where(np.isfinite(second), second, 0))
        return np.where(np.isfinite(central), central, one_sided)

    def _slopes(self, step: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        step = (self.point + step) - self.point
        return step, (self.block.costs(self.point + np.diag(step)) - self._cost) / step

    def _learn(self, move: np.ndarray, change: np.ndarray) -> None:
        if not 0 < move @ change < np.inf:
            return
        self._bend = max(self._bend / 2, change @ change / (move @ change) / self.block.size)
        # BFGS soon mends steps that are too long, but is slow to lengthen short ones.
        ratio = move @ change / (change @ self.inverse @ change)
        scale = max(1, ratio) if self._scaled else OPTIMISM * ratio
        if not np.isfinite(scale * self.inverse).all():
            return
        model = BFGS(min_curvature=0, init_scale=scale * self.inverse)
        model.initialize(len(move), "inv_hess")
        model.update(move, change)
        if np.isfinite(inverse := model.get_matrix()).all():
            self.inverse, self._scaled = inverse, True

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


def bounded_step(
    inverse: np.ndarray, gradient: np.ndarray, low: np.ndarray, high: np.ndarray
) -> np.ndarray:
    """Newton's step, bent along each bound that it meets, so that low ≤ step ≤ high."""
    step, rest = np.zeros(len(gradient)), -inverse @ gradient
    pressed = list(np.flatnonzero(np.where(gradient > 0, low, high) == 0))
    # With k variables held, the inverse loses factor[:k]ᵀ factor[:k].
    factor = np.empty_like(inverse)
    held = np.zeros(len(gradient), bool)
    for k in range(len(gradient)):
        if pressed:
            i = pressed.pop()
        else:
            room = np.fmin(np.abs((np.where(rest > 0, high, low) - step) / rest), np.inf)
            i = room.argmin()
            if room[i] >= 1:
                return step + rest
            step += room[i] * rest
            step[i] = high[i] if rest[i] > 0 else low[i]
            rest *= 1 - room[i]
        column = inverse[i] - factor[:k, i] @ factor[:k]
        if not column[i] > 0:
            break
        factor[k], held[i] = column / np.sqrt(column[i]), True
        rest = np.where(held, 0, rest - column * (rest[i] / column[i]))
    return step
