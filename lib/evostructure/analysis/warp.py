"""Undoing a warp: a product, power, exponential or logarithm of a sum is a sum on the right scale.

Most pairs of variables in a sparse sum do not interact. Each such pair gives one equation for the
exponent of a Box–Cox transform, and if the function is such a warp, the equations agree.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

import numpy as np
from scipy.special import exprel

from evostructure.objective.evaluator import Evaluator

SQUARES = 32
Scale = Callable[[float], float]


def additive_scale(evaluator: Evaluator, base: np.ndarray) -> Scale | None:
    """An increasing transform that makes most pairs additive, if they are not so already."""
    if (evaluator.space.sizes > 1).sum() < 2:
        return None
    corners = np.array([_square(evaluator, base) for _ in range(SQUARES)])
    with np.errstate(all="ignore"):
        logs = np.log(np.abs(corners))
        logs[np.ptp(np.sign(corners), axis=1) > 0] = np.nan
        if (power := _exponent(logs)) is not None:
            simple = float(Fraction(power).limit_denominator(12))
            power = simple if abs(power - simple) < 1e-7 else power
            return None if power == 1 else partial(_power, power)
        if rate := _exponent(corners):
            return partial(_exponential, rate, corners[0, 0])
    return None


def _square(evaluator: Evaluator, base: np.ndarray) -> list[float]:
    """The values at a random point near the base, and with either or both of two loci changed."""
    rng, sizes = evaluator.rng, evaluator.space.sizes
    origin = np.where(rng.random(len(base)) < 0.2, evaluator.space.unlike(base, rng), base)
    i, j = rng.choice(np.flatnonzero(sizes > 1), 2, replace=False)
    points, other = np.tile(origin, (4, 1)), evaluator.space.unlike(origin, rng)
    points[[1, 3], i], points[[2, 3], j] = other[i], other[j]
    return [evaluator.fitness(point) for point in points]


def _exponent(corners: np.ndarray) -> float | None:
    """The λ at which (exp(λu) − 1) / λ is additive on most squares of values u."""
    steps = corners[:, 1:] - corners[:, :1]
    steps = steps[np.abs(steps[:, :2]).min(axis=1) > 1e-9 * np.abs(corners[:, 0])]
    if len(steps) < SQUARES // 4:
        return None
    a, b, c = steps.T

    def bend(rate: np.ndarray) -> np.ndarray:
        """The second difference over the product of the first: near the root, about λ − root."""
        first, second, both = steps.T * exprel(rate * steps.T)
        return (both - first - second) / (first * second)

    rates = (a + b - c) / (a * b)
    for _ in range(20):  # Newton's method, on every square at once
        nudge = 1e-6 / np.abs(steps).max(axis=1)
        rates -= bend(rates) * nudge / (bend(rates + nudge) - bend(rates))
    rate = np.nanmedian(np.append(rates, 0.0))
    additive = np.abs(bend(rate)) * np.abs(steps).max(axis=1) < 1e-9
    return float(rate) if 2 * additive.sum() > len(steps) else None


@np.errstate(all="ignore")
def _power(power: float, value: float) -> float:
    size = np.log(abs(value)) if power == 0 else np.abs(value) ** power / power
    return float(np.sign(value) * size)


@np.errstate(all="ignore")
def _exponential(rate: float, origin: float, value: float) -> float:
    return float((value - origin) * exprel(rate * (value - origin)))
