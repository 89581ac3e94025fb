"""Search spaces.

Algorithms work on *points*: uint8 allele numbers in a discrete space, float64 in a box. A space
decodes a point into a fresh array of the values that the user's function expects.
"""

import reprlib
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
from scipy.optimize import Bounds

from evostructure.objective.checks import whole

MOST_OPTIONS = 256


class Discrete:
    """Variables with `sizes[i]` alleles each."""

    dtype = np.dtype(np.uint8)
    names: list | None = None

    def __init__(self, sizes: np.ndarray) -> None:
        self.sizes = sizes
        self.n = len(sizes)

    def decode(self, points: np.ndarray) -> np.ndarray:
        return points.astype(np.int64)

    def unlike(self, genes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random point with another allele at every locus that has one."""
        shifts = 1 + rng.integers(np.maximum(self.sizes - 1, 1))
        return ((genes + shifts) % self.sizes).astype(np.uint8)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and repr(self) == repr(other)


class Bits(Discrete):
    """Strings of `n` bits. The function receives an int64 array of zeros and ones."""

    def __init__(self, n: int) -> None:
        super().__init__(np.full(whole("the number of bits", n, most=10**7), 2))

    def __repr__(self) -> str:
        return f"Bits({self.n})"


class Choices(Discrete):
    """One list of unordered options for each variable, or a dict from names to such lists.

    The function receives an array of the chosen options. It is numeric if the options are all
    ints, all floats or all bools, and holds the objects themselves otherwise. A variable has at
    most 256 options.

    >>> Choices({"solvent": ["water", "ethanol"], "minutes": [5, 10, 20]}).sizes
    array([2, 3])
    """

    def __init__(self, options: Iterable[Iterable] | Mapping[Any, Iterable]) -> None:
        if not isinstance(options, Iterable):
            raise TypeError(f"Choices takes a list of options for each variable, not {options!r}")
        named = dict(options if isinstance(options, Mapping) else enumerate(options))
        if not named:
            raise ValueError("Choices needs at least one variable")
        self.names = list(named) if isinstance(options, Mapping) else None
        self.options = [_options(name, values) for name, values in named.items()]
        super().__init__(np.array([len(values) for values in self.options]))

        flat = [value for values in self.options for value in values]
        self._values = np.fromiter(flat, object, len(flat))
        if len(set(map(type, flat))) == 1 and isinstance(flat[0], int | float | np.number):
            self._values = np.array(flat)
        self._starts = np.cumsum(self.sizes) - self.sizes

    def decode(self, points: np.ndarray) -> np.ndarray:
        return self._values[self._starts + points]

    def __repr__(self) -> str:
        return f"Choices({dict(zip(self.names, self.options)) if self.names else self.options})"


def _options(name: Any, values: Any) -> list:
    if isinstance(values, str | bytes | set | frozenset) or not isinstance(values, Iterable):
        raise TypeError(f"the options of variable {name!r} must be a list, not {values!r}")
    options = list(islice(values, MOST_OPTIONS + 1))
    if not 1 <= len(options) <= MOST_OPTIONS:
        raise ValueError(f"variable {name!r} must have between 1 and {MOST_OPTIONS} options")
    return options


class Box:
    """Real variables between finite bounds. As a sequence it is SciPy's (low, high) pairs."""

    dtype = np.dtype(np.float64)
    names: list | None = None

    def __init__(self, bounds: Any) -> None:
        if isinstance(bounds, Bounds):
            bounds = np.column_stack([bounds.lb, bounds.ub])
        elif isinstance(bounds, Mapping):
            self.names, bounds = list(bounds), list(bounds.values())
        try:
            pairs = np.array(bounds, float)
        except TypeError, ValueError:
            pairs = np.empty(0)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
            raise ValueError(
                "space must be Bits(n), Choices(options) or bounds with one (low, high) pair of "
                f"numbers for each variable, not {reprlib.repr(bounds)}"
            )
        for index, (low, high) in enumerate(pairs.tolist()):
            if not 0 <= high - low < np.inf:
                raise ValueError(
                    f"the bounds of variable {self.names[index] if self.names else index!r} must "
                    f"be finite with low <= high, not ({low}, {high})"
                )
        self.lower, self.upper = pairs.T.copy()
        self.n = len(pairs)

    def decode(self, points: np.ndarray) -> np.ndarray:
        return points.copy()

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, index: int) -> tuple[float, float]:
        return float(self.lower[index]), float(self.upper[index])

    def __repr__(self) -> str:
        return f"Box({[self[index] for index in range(self.n)]})"


Space = Discrete | Box


def as_space(space: Any) -> Space:
    return space if isinstance(space, Space) else Box(space)
