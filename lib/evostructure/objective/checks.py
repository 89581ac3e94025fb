"""Checks of arguments, with messages that name the cause."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

Seed = int | np.random.Generator | None


def whole(name: str, value: Any, least: int = 1, most: int = 2**62) -> int:
    """`value` as an int between `least` and `most`. Whole floats, such as 1e6, count."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if not (isinstance(value, int) or float(value).is_integer()):
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    number = int(value)  # type: ignore[call-overload]
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}")
    if number > most:
        raise ValueError(f"{name} must be at most {most}, not {value!r}")
    return number


def floats(cells: Iterable) -> np.ndarray:
    """A column of numbers, with NaN for each that is missing."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return cells.astype(float)
    numbers = []
    for row, cell in enumerate(cells):
        try:
            numbers.append(np.nan if cell is None or repr(cell) == "<NA>" else float(cell))
        except TypeError, ValueError, OverflowError:
            raise ValueError(f"row {row} holds {cell!r:.80}, not a number") from None
    return np.array(numbers)


def check_options(owner: str, options: Iterable[str], known: Sequence[str]) -> None:
    if unknown := [name for name in options if name not in known]:
        raise TypeError(
            f"unknown option {unknown[0]!r} for {owner}: choose from {', '.join(known)}"
        )


def lookup[T](kind: str, name: Any, table: Mapping[str, T]) -> T:
    """The entry of `table` called `name`."""
    if not isinstance(name, str) or name not in table:
        raise ValueError(f"unknown {kind} {name!r}: choose from {', '.join(map(repr, table))}")
    return table[name]
