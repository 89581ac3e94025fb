"""What the terminal symbols stand for, and the way back to the form that the user gave."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from evostructure.grammar.rules import Sets
from evostructure.plots.labels import abridge

LONGEST_PATTERN = 100


def objects(values: Sequence) -> np.ndarray:
    """A 1-D array of the values themselves, even if they are tuples."""
    return np.fromiter(values, object, len(values))


@dataclass(frozen=True)
class Form:
    """How a population was held."""

    container: type  # list, tuple, ndarray, Series or DataFrame
    row: type = np.ndarray  # or list, tuple, str, set or frozenset
    index: Any = None  # a Series' or DataFrame's
    dtypes: list | None = None  # a DataFrame's


@dataclass(frozen=True)
class Alphabet:
    """Terminal t is `values[t]` in the column `names[loci[t]]`. Sets have no loci and no names."""

    values: np.ndarray
    loci: Any
    names: Any
    form: Form

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_table(self) -> bool:
        return self.loci is not None

    @property
    def is_frame(self) -> bool:
        return self.form.dtypes is not None

    @cached_property
    def labels(self) -> list:
        """Each terminal as the user knows it: a (column, value) pair, or a member of a set."""
        if not self.is_table:
            return self.values.tolist()
        names = objects(self.names)[self.loci]
        return list(zip(names, self.values.tolist()))

    @cached_property
    def _numbers(self) -> dict:
        return {label: number for number, label in enumerate(self.labels)}

    @cached_property
    def _texts(self) -> set[bool]:
        return {isinstance(value, str) for value in self.values.tolist()}

    def merge(self, other: Alphabet) -> tuple[Alphabet, np.ndarray]:
        """This alphabet with the other's new terminals appended, and the other's numbers in it."""
        other = self._aligned(other)
        numbers = np.array([self._numbers.get(label, -1) for label in other.labels], np.int32)
        new = numbers < 0
        if not new.any():
            return self, numbers
        numbers[new] = len(self) + np.arange(new.sum())
        loci = np.append(self.loci, other.loci[new]) if self.is_table else None
        return replace(self, values=_join(self.values, other.values[new]), loci=loci), numbers

    def _aligned(self, other: Alphabet) -> Alphabet:
        """The other alphabet over our columns: by name between DataFrames, otherwise in order."""
        if self.is_table != other.is_table:
            raise TypeError("rows of a table and sets of symbols cannot be mixed")
        if not self.is_table:
            return other
        if len(other.names) != len(self.names):
            raise ValueError(
                f"a row has length {len(other.names)}, but the population's rows have length "
                f"{len(self.names)}"
            )
        if self._texts.isdisjoint(other._texts):
            raise TypeError("text never matches numbers: give the same kind of values throughout")
        if not (self.is_frame and other.is_frame):
            return replace(other, names=self.names)
        places = self.names.get_indexer(other.names)
        if places.min() < 0:
            raise ValueError(f"the population has no column {other.names[places.argmin()]!r}")
        return replace(other, loci=places[other.loci], names=self.names)

    def schema(self, terminals: Sequence[int]) -> dict | frozenset:
        if not self.is_table:
            return frozenset(self.labels[terminal] for terminal in terminals)
        return dict(self.labels[t] for t in sorted(terminals, key=self.loci.__getitem__))

    @cached_property
    def has_patterns(self) -> bool:
        """Whether a schema can be written with one character a locus, like 11**0."""
        if not self.is_table or self.is_frame or len(self.names) > LONGEST_PATTERN:
            return False
        return all(len(text) == 1 and text != "*" for text in map(str, self.values.tolist()))

    def abridged(self, width: int) -> Alphabet:
        """For display, with long names and values made shorter but kept distinct."""
        names = abridge(self.names, width) if self.is_frame else self.names
        return replace(self, names=names, values=objects(abridge(self.values.tolist(), width)))

    def text(self, terminals: Sequence[int], patterns: bool = True) -> str:
        if not self.is_table:
            return ", ".join(str(self.labels[terminal]) for terminal in sorted(terminals))
        schema = dict(self.schema(terminals))
        if patterns and self.has_patterns:
            return "".join(str(schema.get(locus, "*")) for locus in self.names)
        prefix = "" if self.is_frame else "x"
        return ", ".join(f"{prefix}{name}={value}" for name, value in schema.items())

    def decode(self, individuals: Sets, index: Any = None) -> Any:
        """The individuals in the user's form. `index` labels the rows of a pandas object."""
        form, rows = self.form, self.values[individuals.symbols]
        if self.is_table:
            table = np.empty((len(individuals), len(self.names)), rows.dtype)
            table[individuals.owners, self.loci[individuals.symbols]] = rows
            if self.is_frame:
                return self._frame(table, index)
            if form.row is np.ndarray:
                return table if form.container is np.ndarray else self._collect(list(table), index)
            build = "".join if form.row is str else form.row
            return self._collect([build(row) for row in table.tolist()], index)
        parts = np.split(rows, individuals.starts[1:-1])
        return self._collect([form.row(part) for part in parts], index)

    def _collect(self, rows: list, index: Any) -> Any:
        if self.form.index is not None:
            return self.form.container(rows, index)
        if self.form.container is np.ndarray:
            return np.array(rows) if self.form.row is str else objects(rows)
        return self.form.container(rows)

    def _frame(self, table: np.ndarray, index: Any) -> Any:
        import pandas as pd

        columns = zip(table.T.tolist(), self.form.dtypes or ())
        frame = pd.DataFrame({i: _column(c, kind) for i, (c, kind) in enumerate(columns)})
        frame.columns = self.names
        return frame if index is None else frame.set_axis(index)


def _join(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """Both arrays of values, in the old dtype or a wider one if that changes none of them."""
    values = old.tolist() + new.tolist()
    for dtype in (old.dtype, None):
        try:
            with np.errstate(invalid="ignore"):
                joined = objects(values) if old.dtype == object else np.array(values, dtype)
        except TypeError, ValueError, OverflowError:
            continue
        if joined.tolist() == values:
            return joined
    return objects(values)


def _column(values: list, dtype: Any) -> Any:
    """A Series of the given dtype, unless values that were added later do not fit it."""
    import pandas as pd

    if isinstance(dtype, pd.CategoricalDtype):
        categories = list(dict.fromkeys([*dtype.categories, *values]))
        if len(categories) > len(dtype.categories):
            dtype = pd.CategoricalDtype(categories, dtype.ordered)
    with suppress(TypeError, ValueError, OverflowError):
        if (column := pd.Series(values, dtype=dtype)).tolist() == values:
            return column
    return pd.Series(values)
