"""What a quasi-Newton descent knows of the inverse Hessian, by SciPy's BFGS and L-BFGS."""

from collections import deque

import numpy as np
from scipy.optimize import BFGS, LbfgsInvHessProduct

LARGEST = 1000  # variables, beyond which no n × n matrix is held
MEMORY = 20  # steps, in its place
OPTIMISM = 4.0  # how much flatter unexplored directions are taken to be than the first one


class Dense:
    """`inverse` is a guess of the inverse Hessian; unless `scaled`, only of its shape."""

    def __init__(self, inverse: np.ndarray, scaled: bool = False) -> None:
        self.inverse, self.scaled = inverse, scaled

    def learn(self, move: np.ndarray, change: np.ndarray) -> None:
        # BFGS soon mends steps that are too long, but is slow to lengthen short ones.
        ratio = move @ change / (change @ self.inverse @ change)
        scale = max(1, ratio) if self.scaled else OPTIMISM * ratio
        if not np.isfinite(scale * self.inverse).all():
            return
        model = BFGS(min_curvature=0, init_scale=scale * self.inverse)
        model.initialize(len(move), "inv_hess")
        model.update(move, change)
        if np.isfinite(inverse := model.get_matrix()).all():
            self.inverse, self.scaled = inverse, True

    def step(self, gradient: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        return bounded_step(self.inverse, gradient, low, high)


class Limited:
    """The latest moves, and the changes of the gradient along them."""

    def __init__(self) -> None:
        self.scaled, self._pairs = False, deque[tuple[np.ndarray, np.ndarray]](maxlen=MEMORY)

    def learn(self, move: np.ndarray, change: np.ndarray) -> None:
        self._pairs.append((move, change))
        self.scaled = True

    def step(self, gradient: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        free = np.where(gradient > 0, low, high) != 0
        if not self._pairs:
            return -gradient * free
        moves, changes = np.swapaxes(self._pairs, 0, 1)
        scale = moves[-1] @ changes[-1] / (changes[-1] @ changes[-1])
        return -LbfgsInvHessProduct(moves, scale * changes).matvec(scale * gradient * free) * free


def guess(covariance: np.ndarray) -> Dense | Limited:
    """From the shape of good steps: a matrix, or its diagonal."""
    if len(covariance) > LARGEST:
        return Limited()
    return Dense(np.diag(covariance) if covariance.ndim == 1 else covariance)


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
