"""Populations as users hold them, checked and turned into sets of terminal numbers."""

import reprlib
import sys
from collections.abc import Iterable, Mapping, Set
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from evostructure.grammar.alphabet import Alphabet, Form, objects
from evostructure.grammar.rules import Sets

MOST_SYMBOLS = 10_000_000  # in a population
LONGEST_ROW = 5_000
MOST_FRACTIONS = 20  # more distinct fractions than this make a column continuous
FORMS = "a 2-D array, a DataFrame, or a list of rows, of strings or of sets"


def read(population: Any, learning: bool = True) -> tuple[Sets, Alphabet]:
    """The individuals, each in ascending order, and their alphabet.

    Limits on size and on continuous columns hold only for rows that a grammar is `learning`.
    """
    if isinstance(population, np.ma.MaskedArray) and np.ma.is_masked(population):
        raise ValueError("the population has masked values: fill them first")
    if isinstance(population, np.ndarray) and population.ndim == 2:
        _check_size(len(population), population.shape[1], population.size, learning)
        return _table(np.asarray(population), None, Form(np.ndarray), learning)
    if is_pandas(population, "DataFrame"):
        return _frame(population, learning)
    if (
        isinstance(population, str | bytes | Mapping)
        or not np.iterable(population)
        or hasattr(population, "toarray")
    ):
        raise TypeError(f"the population must be {FORMS}, not {type(population).__name__}")

    rows = list(population)
    form = _form(population, rows)
    sizes = np.fromiter(map(len, rows), np.int64, len(rows))
    if form.row in (set, frozenset):
        _check_size(len(rows), int(sizes.max()), int(sizes.sum()), learning)
        return _sets(rows, sizes, form)
    if (odd := (sizes != sizes[0]).argmax()) > 0:
        raise ValueError(
            f"the rows are ragged: row 0 has length {sizes[0]} and row {odd} has length "
            f"{sizes[odd]}. Individuals of varying size must be sets."
        )
    _check_size(len(rows), sizes[0], int(sizes.sum()), learning)
    if form.row is str:
        codes = np.frombuffer("".join(rows).encode("utf-32-le", "surrogatepass"), "<u4")
        individuals, alphabet = _table(codes.reshape(len(rows), -1), None, form, False)
        letters = objects([chr(code) for code in alphabet.values])
        return individuals, Alphabet(letters, alphabet.loci, alphabet.names, form)
    if form.row is np.ndarray and len({getattr(row, "dtype", None) for row in rows}) == 1:
        return _table(np.array(rows), None, form, learning)
    cells = np.fromiter(chain.from_iterable(rows), object, sizes.sum())
    return _table(cells.reshape(len(rows), -1), None, form, learning)


def is_pandas(value: Any, kind: str) -> bool:
    """Whether the value is a pandas `kind`, without importing pandas to find out."""
    return isinstance(value, getattr(sys.modules.get("pandas"), kind, ()))


def row_type(row: Any) -> type | None:
    """The type in which such a row is given back, or None if it is no row."""
    for kind in (str, frozenset, list, tuple):
        if isinstance(row, kind):
            return kind
    if isinstance(row, Set):
        return set
    return np.ndarray if getattr(row, "ndim", None) == 1 else None


def _form(population: Any, rows: list) -> Form:
    if not rows:
        raise ValueError("the population is empty")
    kinds = [row_type(row) for row in rows]
    if None in kinds:
        odd = kinds.index(None)
        raise ValueError(
            f"the population must be {FORMS}, but row {odd} is {reprlib.repr(rows[odd])}"
        )
    if len({(kind is str, kind in (set, frozenset)) for kind in kinds}) > 1:
        raise TypeError("the population must not mix strings, sets and rows of values")
    row: Any = kinds[0]
    if is_pandas(population, "Series"):
        return Form(type(population), row, population.index)
    container = next((kind for kind in (tuple, np.ndarray) if isinstance(population, kind)), list)
    return Form(container, row)


def _check_size(rows: int, longest: int, total: int, learning: bool) -> None:
    if not rows or (learning and not total):
        raise ValueError("the population is empty")
    if learning and longest > LONGEST_ROW:
        raise ValueError(f"a row has {longest:,} symbols, and the limit is {LONGEST_ROW:,}")
    if learning and total > MOST_SYMBOLS:
        raise ValueError(
            f"the population has {total:,} symbols, and the limit is {MOST_SYMBOLS:,}: "
            "use a sample of its rows"
        )


def _frame(frame: Any, learning: bool) -> tuple[Sets, Alphabet]:
    _check_size(len(frame), frame.shape[1], frame.size, learning)
    if not frame.columns.is_unique:
        raise ValueError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]!r}")
    dtypes = frame.dtypes.tolist()
    plain = len(set(dtypes)) == 1 and isinstance(dtypes[0], np.dtype) and dtypes[0].kind in "biuf"
    table = (frame if plain else frame.astype(object)).to_numpy()
    return _table(
        table, frame.columns, Form(type(frame), np.ndarray, frame.index, dtypes), learning
    )


def _table(table: np.ndarray, names: Any, form: Form, learning: bool) -> tuple[Sets, Alphabet]:
    n = table.shape[1]
    if not n:
        raise ValueError("a row has length 0")
    names = range(n) if names is None else names
    if table.dtype.kind in "biuf":
        low, high = float(table.min()), float(table.max())
        small = abs(low) < 2**31 and high - low < 256
        if small and (table.dtype.kind != "f" or (table == table.round()).all()):
            span = int(high - low) + 1
            keys = table.astype(np.int64, copy=False) + np.arange(
                -int(low), n * span - int(low), span
            )
            seen = np.bincount(keys.ravel()) > 0
            loci, values = np.divmod(seen.nonzero()[0], span)
            numbers = seen.cumsum(dtype=np.int32) - 1
            alphabet = Alphabet((values + int(low)).astype(table.dtype), loci, names, form)
            return Sets.of_table(numbers.take(keys)), alphabet

    labels: list = []
    terminals, counts = np.empty(table.shape, np.int32), []
    for locus, name in enumerate(names):
        column = table[:, locus].tolist()
        distinct, terminals[:, locus] = _factorize(column, f"column {name!r}", len(labels))
        if learning and not (form.dtypes and form.dtypes[locus] == "category"):
            _check_discrete(name, distinct, len(column))
        labels += distinct
        counts.append(len(distinct))
    values = objects(labels) if table.dtype == object else np.array(labels, table.dtype)
    return Sets.of_table(terminals), Alphabet(values, np.arange(n).repeat(counts), names, form)


def _sets(rows: list, sizes: np.ndarray, form: Form) -> tuple[Sets, Alphabet]:
    distinct, numbers = _factorize(list(chain.from_iterable(rows)), "a set", 0)
    return Sets.of_sizes(sizes, numbers).sorted(), Alphabet(objects(distinct), None, None, form)


def _factorize(values: list, where: str, first: int) -> tuple[list, np.ndarray]:
    """The distinct values in order, and each value's place among them, counted from `first`."""
    try:
        distinct = list(dict.fromkeys(values))
    except TypeError as error:
        raise TypeError(f"{where} holds a value that cannot be a category ({error})") from None
    for value in distinct:
        same = value == value  # pandas' NA is neither true nor false
        if value is None or (same is not True and same is not np.True_):
            raise ValueError(
                f"{where} holds NaN or another missing value ({value}): drop it, or make it a "
                "category of its own"
            )
    distinct.sort(key=_rank)
    numbers = {value: number for number, value in enumerate(distinct, first)}
    return distinct, np.fromiter(map(numbers.__getitem__, values), np.int32, len(values))


def _rank(value: Any) -> tuple:
    """An order on any hashable values, so that a seed's grammar does not depend on hashing."""
    if isinstance(value, str | int | Real):
        return isinstance(value, str), value
    if isinstance(value, tuple | frozenset):
        ranks = map(_rank, value)
        return 2, tuple(ranks if isinstance(value, tuple) else sorted(ranks))
    return 3, repr(value)


def _check_discrete(name: Any, distinct: Iterable, rows: int) -> None:
    fractions = [float(v) for v in distinct if isinstance(v, float | np.floating) and v % 1 > 0]
    measured = len(fractions) == rows > 2 and any(abs(v - round(v, 3)) > 1e-6 for v in fractions)
    if measured or len(fractions) > MOST_FRACTIONS:
        raise ValueError(
            f"column {name!r} holds continuous numbers, and a grammar needs categories: bin it "
            "first, with pandas.qcut or scikit-learn's KBinsDiscretizer. If each number is a "
            "category, give it pandas' category dtype."
        )
