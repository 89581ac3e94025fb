"""Undoing a warp: an increasing function of a sparse sum is a sparse sum on the right scale.

Most pairs of a sparse sum do not interact, so most of a survey's squares are additive there.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.special import exprel

from evostructure.learning.discrete.survey import BEND, NEGLIGIBLE, Survey

FEWEST, MANY = 6, 100  # squares, for a Box–Cox exponent and for a series
DEGREE = 20
PINNED = 1e-5  # the error of the series, in units of a square's range, up to which it is known


class Scale(NamedTuple):
    """A transform of fitness, which is NaN where it is not known, and a bound on its error."""

    transform: Callable[[float], float] = float
    error: float = 0.0


@np.errstate(all="ignore")
def power_scale(squares: np.ndarray) -> Scale | None:
    """The exact inverse of a product, power, exponential or logarithm."""
    one_sign = np.ptp(np.sign(squares), axis=1) == 0
    if (power := _exponent(np.log(np.abs(squares[one_sign])))) is not None:
        simple = float(Fraction(power).limit_denominator(12))
        return Scale(partial(_power, simple if abs(power - simple) < 1e-7 else power))
    rate = _exponent(squares)
    return Scale(partial(_exponential, rate, squares[0, 0])) if rate else None


def smooth_scale(survey: Survey, top: np.ndarray) -> tuple[np.ndarray, Scale] | None:
    """A base and a fitted curve, for any smooth warp of the values up to the point `top`."""
    survey.add_squares(MANY - len(survey.squares), top)
    if len(survey.squares) < 2 * DEGREE:
        return None
    with np.errstate(all="ignore"):
        curve = cache(_Series(survey.squares))
        scaled = np.array(list(map(curve, survey.squares[:, 0])))
    if np.isnan(scaled).mean() > 0.25:
        return None
    # Around the middle of the values seen, the learner's points stay where the curve is known.
    middle = np.nanargmin(np.abs(scaled - (np.nanmin(scaled) + np.nanmax(scaled)) / 2))
    return survey.origins[middle], Scale(curve, 100 * PINNED)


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
            if usual < NEGLIGIBLE:
                break
        self._series, self._errors = series, usual * solver[:, :-1]
        self._origin = self._basis(np.quantile(squares, 0.5, method="lower"))[0]

    @np.errstate(all="ignore")
    def __call__(self, value: float) -> float:
        """NaN where the squares do not pin the curve down."""
        terms = self._basis(value)[0] - self._origin
        return terms @ self._series if np.linalg.norm(terms @ self._errors) < PINNED else np.nan

    def _basis(self, values: np.ndarray | float) -> np.ndarray:
        low, high = self._domain
        return chebvander(2 * (values - low) / (high - low) - 1, DEGREE)[..., 1:]


def _exponent(squares: np.ndarray) -> float | None:
    """The λ at which (exp(λu) − 1) / λ is additive on most squares of values u."""
    if len(squares) < FEWEST:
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
    additive = (np.abs(bend(rate)) * widths < NEGLIGIBLE) & (abs(rate) * widths < 10)
    return float(rate) if 2 * additive.sum() > len(steps) else None


@np.errstate(all="ignore")
def _power(power: float, value: float) -> float:
    size = np.log(abs(value)) if power == 0 else np.abs(value) ** power / power
    return float(np.sign(value) * size)


@np.errstate(all="ignore")
def _exponential(rate: float, origin: float, value: float) -> float:
    return float((value - origin) * exprel(rate * (value - origin)))
