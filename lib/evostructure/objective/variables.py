"""The kinds of variable, and how each turns a user's values into coordinates and back.

A coordinate is a real's value or its logarithm, an integer's value, or an option's number.
"""

import math
import numbers
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np

from evostructure.objective.checks import floats, whole

MOST_OPTIONS = 256
LARGEST_INTEGER = 2**52  # coordinates are doubles
DIGITS = 12  # that a number keeps through any spreadsheet
SINGLE = 1e-6  # the relative error of a number that was held in single precision
OF_RANGE, OF_SIZE = 0.005, 0.05  # the largest shares of each that pass for rounding
BLANKS = {"", "none", "nan", "na", "n/a", "null", "<na>"}  # what pandas reads as missing


class Real:
    """A real number from `low` to `high`. With `log`, each factor of ten gets equal attention."""

    size, ordered = 0, True

    def __init__(self, low: float, high: float, log: bool = False) -> None:
        if not all(isinstance(end, numbers.Real) for end in (low, high)):
            raise TypeError(f"Real takes two numbers, not ({low!r}, {high!r})")
        self.low, self.high, self.log = float(low), float(high), bool(log)
        if not 0 <= self.high - self.low < math.inf:
            raise ValueError(f"Real needs finite ends with low <= high, not ({low}, {high})")
        if log and low <= 0:
            raise ValueError(f"a Real with log=True needs low > 0, not {low}")
        # exp(log(x)) need not be x, so the values that a user gave are remembered.
        self._given: dict[float, float] = {}
        self.span = tuple(self.encode([self.low, self.high]))

    def encode(self, values: Iterable) -> np.ndarray:
        given = floats(values)
        for row in np.flatnonzero(np.isfinite(given) & ((given < self.low) | (given > self.high))):
            end = min(max(value := float(given[row]), self.low), self.high)
            if abs(value - end) <= min(self.rounding(value), OF_SIZE * abs(end)):
                given[row] = end
        inside = _inside(given, self.low, self.high)
        if not self.log:
            return inside
        logs = [math.log(value) for value in inside.tolist()]
        self._given.update(zip(logs, inside.tolist()))
        return np.array(logs)

    def decode(self, coordinate: float) -> float:
        if not self.log:
            return coordinate
        return self._given.get(coordinate) or min(max(math.exp(coordinate), self.low), self.high)

    def rounding(self, value: float) -> float:
        """How far a value may have been rounded, by its digits."""
        return min(reach(value), OF_RANGE * (self.high - self.low))

    def __repr__(self) -> str:
        return f"Real({self.low}, {self.high}{', log=True' * self.log})"


class Integer:
    """A whole number from `low` to `high`, both included. Near numbers are expected to be alike."""

    ordered, log = True, False

    def __init__(self, low: int, high: int) -> None:
        self.low = whole("an Integer's low", low, -LARGEST_INTEGER, LARGEST_INTEGER)
        self.high = whole("an Integer's high", high, self.low, LARGEST_INTEGER)
        self.size, self.span = self.high - self.low + 1, (self.low, self.high)

    def encode(self, values: Iterable) -> np.ndarray:
        given = floats(values)
        inside = _inside(given, self.low, self.high)
        if len(broken := np.flatnonzero(inside % 1)):
            raise ValueError(f"row {broken[0]} holds {given[broken[0]]}, not a whole number")
        return inside

    def decode(self, coordinate: float) -> int:
        return int(coordinate)

    def __repr__(self) -> str:
        return f"Integer({self.low}, {self.high})"


class Options:
    """One of a list of values, in no order."""

    ordered = log = False

    def __init__(self, name: Any, values: Any) -> None:
        if isinstance(values, str | bytes | set | frozenset) or not isinstance(values, Iterable):
            raise TypeError(f"the options of variable {name!r} must be a list, not {values!r}")
        self.values = list(islice(values, MOST_OPTIONS + 1))
        if not 1 <= len(self.values) <= MOST_OPTIONS:
            raise ValueError(f"variable {name!r} must have between 1 and {MOST_OPTIONS} options")
        self.size, self.span = len(self.values), (0, len(self.values) - 1)

    def encode(self, values: Iterable) -> np.ndarray:
        """Each value is an option, or what a spreadsheet makes of exactly one."""
        found = {repr(plain(option)): number for number, option in enumerate(self.values)}
        spellings = [_spelling(option) for option in self.values]
        coordinates = []
        for row, value in enumerate(map(plain, values)):
            if (key := repr(value)) not in found:
                if spellings.count(_spelling(value)) != 1:
                    raise ValueError(f"row {row} holds {key:.80}, not one of {self!r:.200}")
                found[key] = spellings.index(_spelling(value))
            coordinates.append(found[key])
        return np.array(coordinates)

    def decode(self, coordinate: float) -> Any:
        return self.values[int(coordinate)]

    def __repr__(self) -> str:
        return repr(self.values)


Variable = Real | Integer | Options


def plain(value: Any) -> Any:
    """A NumPy scalar as Python's own."""
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def reach(value: float) -> float:
    """Half of the coarsest step that gives this number: 1, 2, 5 or 25 times a power of ten."""
    _, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
    step = math.gcd(int("".join(map(str, digits))) or 1, 50) * 10.0 ** int(exponent)
    return step / 2 + SINGLE * abs(value)


def _inside(values: np.ndarray, low: float, high: float) -> np.ndarray:
    inside = np.fmin(np.fmax(values, low), high)
    if len(stray := np.flatnonzero(~(abs(values - inside) <= 10.0**-DIGITS * abs(inside)))):
        raise ValueError(
            f"row {stray[0]} holds {values[stray[0]]}, not a number from {low} to {high}"
        )
    return inside


def _spelling(value: Any) -> str:
    """The same text for a value and for what comes back from a spreadsheet in its place."""
    text = str(value).strip().casefold()
    with suppress(ValueError):
        text = f"{float({'true': '1', 'false': '0'}.get(text, text)):.{DIGITS}g}"
    return "" if text in BLANKS else text
