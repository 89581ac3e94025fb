"""How finely a function's values can be told apart: their rounding error and their noise."""

from decimal import Decimal
from fractions import Fraction
from math import lcm

import numpy as np

from evostructure.objective.evaluator import Evaluator

HUGE = 1e300  # differences of larger values could overflow
REPEATS = 12
EPSILON = float(np.finfo(float).eps)


class Gauge:
    """Measures costs, with NaN for any that is of no use in a difference.

    `precision` is the relative spacing of the values, and `noise` their standard deviation at one
    point. If they were rounded coarsely, `step` is their absolute spacing.
    """

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.precision, self.noise = EPSILON, 0.0
        self.step, self._loudest = 0.0, 0.0
        self._binary, self._digits = self.precision, 17
        self._user_errors = np.geterr()

    def __call__(self, points: np.ndarray) -> np.ndarray:
        box = self.evaluator.space
        with np.errstate(**self._user_errors):  # callers may have silenced NumPy for themselves
            costs = self.evaluator.costs(np.fmin(np.fmax(points, box.lower), box.upper))
        return np.where(np.abs(costs) < HUGE, costs, np.nan)

    def listen(self, point: np.ndarray, cost: float) -> None:
        """Measure the noise at the point that was evaluated last, or at any if there is noise."""
        budget = self.evaluator.budget
        costs = np.append(cost, self(np.tile(point, (1 + (budget >= 10), 1))))
        if self.noise or np.nanmin(costs) < np.nanmax(costs):
            costs = np.append(costs, self(np.tile(point, (min(REPEATS, budget // 20), 1))))
            if spread := np.nanmax(costs) - np.nanmin(costs):
                self.noise = max(self.noise, spread * np.nanstd(costs / spread, ddof=1))
            self._loudest = max(self._loudest, np.nanmax(np.abs(costs)))

    def calibrate(self, costs: np.ndarray) -> None:
        """Notice values with few digits: single precision, printed output, a cancelled offset."""
        costs = np.unique(costs[np.isfinite(costs) & (costs != 0)])[:: 1 + len(costs) // 100]
        if len(costs) < 3:
            return
        self.step = _lattice(costs)
        mantissas = (np.frexp(costs)[0] * 2**53).astype(np.int64)
        decimals = [Decimal(repr(x)).normalize().as_tuple() for x in costs.tolist()]
        self._binary = (mantissas & -mantissas).min() / 2**52
        self._digits = max(len(decimal.digits) for decimal in decimals)
        spacing, largest = max(self._binary, 10.0 ** (1 - self._digits)), np.abs(costs).max()
        # A function with only a few levels is exact, and its steps are real.
        if spacing < min(1e-4, 1e-2 * np.ptp(costs) / largest):
            self.precision = spacing
        elif (step := self._step_at(largest)) < 1e-2 * np.ptp(costs):
            self.step = max(self.step, float(step))

    def _step_at(self, size: np.ndarray) -> np.ndarray:
        """The spacing of values of this size that have the bits and digits seen."""
        bit, digit = 2 ** np.floor(np.log2(size)), 10 ** np.floor(np.log10(size))
        return np.maximum(bit * self._binary, digit * 10.0 ** (1 - self._digits))

    def tolerance(self, size: np.ndarray) -> np.ndarray:
        """The largest error to expect in a sum of four values of this size.

        The rounding errors in a sum of n terms add up like a random walk.
        """
        rounding = (8 + 2 * np.sqrt(self.evaluator.space.n)) * self.precision * size
        if self.step:  # each of the four is off by up to half a step
            rounding = rounding + 2 * np.maximum(self.step, self._step_at(size))
        if not self.noise:
            return rounding
        return rounding + 10 * self.noise * np.maximum(1, size / self._loudest)


def _lattice(costs: np.ndarray) -> float:
    """The step of ascending values that were rounded and then scaled or shifted, or 0.

    A share of test cases passed is like that. Over 100 steps must fit, and not by chance.
    """
    span = costs[-1] - costs[0]
    shares, error = (costs[1:-1] - costs[0]) / span, 8 * EPSILON * (np.abs(costs).max() / span)
    most = 1 + int(error**-0.5 / 2)
    steps = lcm(*(Fraction(share).limit_denominator(most).denominator for share in shares.tolist()))
    if not 100 < steps <= most or steps * (steps * error) ** len(shares) > 1e-4:
        return 0.0
    fits = np.abs(shares - np.round(shares * steps) / steps).max() <= error
    return float(span / steps) if fits else 0.0
