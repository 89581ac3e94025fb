"""Undoing a warp: an increasing function of a sparse sum is a sparse sum on the right scale.

A *square* is the four values at a point with neither, either or both of two loci changed. Most
pairs of a sparse sum do not interact, so most squares are additive on that scale.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import exprel

from evostructure.objective.evaluator import Evaluator

FEW, MANY = 16, 100  # squares, for a Box–Cox exponent and for a series
DEGREE = 20
BEND = np.array([1, -1, -1, 1])


class Scale(NamedTuple):
    """A transform of fitness, which is NaN where it is not known, and a bound on its error."""

    transform: Callable[[float], float] = float
    error: float = 0.0


@np.errstate(all="ignore")
def additive_scale(evaluator: Evaluator, base: np.ndarray) -> tuple[np.ndarray, Scale] | None:
    """A base and a scale on which most pairs are additive, if they are not so already."""
    origins, squares = _sample(evaluator, base, FEW)
    if len(squares) < FEW or np.median(np.abs(squares @ BEND) / np.ptp(squares, axis=1)) < 1e-9:
        return None
    if transform := _box_cox(squares):
        return base, Scale(transform)
    more_origins, more = _sample(evaluator, base, MANY - FEW)
    origins, squares = origins + more_origins, np.vstack([squares, more])
    curve = cache(_Series(squares))
    scaled = np.array(list(map(curve, squares[:, 0])))
    if np.isnan(scaled).mean() > 0.25:
        return None
    # Around the middle of the values seen, the learner's points stay where the curve is known.
    middle = np.nanargmin(np.abs(scaled - (np.nanmin(scaled) + np.nanmax(scaled)) / 2))
    return origins[middle], Scale(curve, 1e-3)


def _sample(evaluator: Evaluator, base: np.ndarray, count: int) -> tuple[list, np.ndarray]:
    """Up to `count` squares in which both changes matter, near the base and far from it."""
    space, rng = evaluator.space, evaluator.rng
    origins, squares = [], []
    for _ in range(3 * count):
        changed = rng.random(space.n) < rng.random() ** 2
        origin = np.where(changed, space.unlike(base, rng), base)
        other, values = space.unlike(origin, rng), {(): evaluator.fitness(origin)}
        for locus in rng.permutation(np.flatnonzero(space.sizes > 1))[:4]:
            value = evaluator.fitness(np.where(np.arange(space.n) == locus, other, origin))
            if abs(value - values[()]) > 1e-9 * abs(value):
                values[locus] = value
            if len(values) == 3:
                both = np.isin(np.arange(space.n), list(values)[1:])
                square = [*values.values(), evaluator.fitness(np.where(both, other, origin))]
                if np.abs(square).max() < 1e300:
                    origins.append(origin)
                    squares.append(square)
                break
        if len(squares) == count:
            break
    return origins, np.reshape(squares, (-1, 4))


class _Series:
    """The Chebyshev series that makes most squares additive, in units of a square's range."""

    def __init__(self, squares: np.ndarray) -> None:
        self._domain = squares.min(), squares.max()
        basis = self._basis(np.sort(squares))
        bends, spans = BEND @ self._basis(squares), basis[:, -1] - basis[:, 0]
        series, weights = np.eye(DEGREE)[0], np.ones(len(squares))
        # As the degree grows and the fit sharpens, the weights shut out the pairs that interact.
        for degree in np.repeat(np.arange(2, DEGREE + 1), 3):
            widths = np.abs(spans @ series)[:, None] + 1e-300
            rows = np.vstack([weights[:, None] * bends / widths, weights @ (spans / widths)])
            solver = np.zeros((DEGREE, len(rows)))
            solver[:degree] = np.linalg.pinv(rows[:, :degree])
            series = solver[:, -1] / np.median(spans @ solver[:, -1])
            misses = np.abs(bends @ series) / np.abs(spans @ series)
            usual = np.median(misses) + 1e-14
            weights = 1 / (1 + (misses / (5 * usual)) ** 2)
            if usual < 1e-9:
                break
        self._series, self._errors = series, usual * solver[:, :-1]
        self._origin = self._basis(np.quantile(squares, 0.5, method="lower"))[0]

    def __call__(self, value: float) -> float:
        """NaN where the squares do not pin the curve down."""
        terms = self._basis(value)[0] - self._origin
        return terms @ self._series if np.linalg.norm(terms @ self._errors) < 1e-5 else np.nan

    def _basis(self, values: np.ndarray | float) -> np.ndarray:
        low, high = self._domain
        return chebvander(2 * (values - low) / (high - low) - 1, DEGREE)[..., 1:]


def _box_cox(squares: np.ndarray) -> Callable[[float], float] | None:
    """The exact inverse of a product, power, exponential or logarithm."""
    one_sign = np.ptp(np.sign(squares), axis=1) == 0
    if (power := _exponent(np.log(np.abs(squares[one_sign])))) is not None:
        simple = float(Fraction(power).limit_denominator(12))
        return partial(_power, simple if abs(power - simple) < 1e-7 else power)
    rate = _exponent(squares)
    return partial(_exponential, rate, squares[0, 0]) if rate else None


def _exponent(squares: np.ndarray) -> float | None:
    """The λ at which (exp(λu) − 1) / λ is additive on most squares of values u."""
    if len(squares) < FEW // 2:
        return None
    steps = squares[:, 1:] - squares[:, :1]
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
    widths = np.abs(steps).max(axis=1)
    # Any square on a staircase looks additive if λ is large enough.
    additive = (np.abs(bend(rate)) * widths < 1e-9) & (abs(rate) * widths < 10)
    return float(rate) if 2 * additive.sum() > len(steps) else None


@np.errstate(all="ignore")
def _power(power: float, value: float) -> float:
    size = np.log(abs(value)) if power == 0 else np.abs(value) ** power / power
    return float(np.sign(value) * size)


@np.errstate(all="ignore")
def _exponential(rate: float, origin: float, value: float) -> float:
    return float((value - origin) * exprel(rate * (value - origin)))
