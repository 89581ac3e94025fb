"""A user's samples as numbers, or a message that names the column or row at fault."""

from collections.abc import Mapping
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy.sparse import issparse

from evostructure.learning.table.columns import Column, observed
from evostructure.learning.table.text import doubts, refusal
from evostructure.objective.alignment import check_row_order

MOST_COLUMNS = 500
MOST_CATEGORIES = 100  # in a column
MOST_CONTRASTS = 2000  # columns and categories together
LARGEST = 1e300
MISSING = "drop such rows or fill them in. If None is an option, pass the space as space="
FAILURES = "drop such rows, or pass space= to have them left out as failures"


class Table(NamedTuple):
    columns: list[Column]
    y: np.ndarray
    names: list | None
    response: str  # what y is called
    remarks: list[str]  # on how it was read


def read_table(X: Any, y: Any) -> Table:
    X = pd.DataFrame(X) if isinstance(X, Mapping) else X
    frame, target = _frame("X", X), _frame("y", y)
    if not isinstance(X, pd.DataFrame) and np.ndim(X) != 2 and frame.shape[1] == 1:
        raise ValueError("X must have one row for each sample and one column for each variable")
    if target.shape[1] != 1:
        raise ValueError(f"y must hold one number for each row, not {target.shape[1]}")
    if len(frame) != len(target):
        raise ValueError(f"X has {len(frame)} rows, but y has {len(target)}")
    if frame.shape[1] > MOST_COLUMNS:
        raise ValueError(f"X may have at most {MOST_COLUMNS} columns, not {frame.shape[1]}")
    check_row_order(X, y)

    columns = [_column(name, values) for name, values in frame.items()]
    if sum(len(c.nodes) - 1 if c.kind == "categories" else 1 for c in columns) > MOST_CONTRASTS:
        raise ValueError(f"X may have at most {MOST_CONTRASTS} columns and categories together")
    values = target.iloc[:, 0]
    _check_complete("y", values, FAILURES)
    names = list(X.columns) if isinstance(X, pd.DataFrame) else None
    response = values.name if isinstance(values.name, str) else "y"
    coded = [(name, c) for name, c in zip(frame.columns, columns) if c.kind == "categories"]
    remarks = [remark for name, c in coded for remark in doubts(name, c.show(c.nodes))]
    return Table(columns, _numbers("y", values), names, response, remarks)


def _frame(name: str, data: Any) -> pd.DataFrame:
    if issparse(data):
        raise TypeError(f"{name} is sparse: pass {name}.toarray()")
    if isinstance(data, list | tuple):
        data = np.array(data, dtype=object)  # keeps numbers beside text as numbers
        if data.ndim == 1 and any(map(np.ndim, data)):
            row = np.argmax([np.size(each) != np.size(data[0]) for each in data])
            raise ValueError(f"row {row} of {name} differs in length from row 0")
    if not np.ndim(data):
        raise TypeError(f"{name} must be a table or array, not {type(data).__name__}")
    if np.ndim(data) > 2 or 0 in np.shape(data):
        raise ValueError(
            f"{name} must be a table or array with values, not of shape {np.shape(data)}"
        )
    return pd.DataFrame(data if hasattr(data, "dtype") or hasattr(data, "iloc") else np.array(data))


def _column(label: Any, values: pd.Series) -> Column:
    name, values = f"column {label!r}", values.infer_objects()
    if (kind := infer_dtype(values)) in ("string", "bytes"):
        values = (values.str.decode("utf-8", "replace") if kind == "bytes" else values).str.strip()
        values = values.mask(values == "")
    _check_complete(name, values, MISSING)
    if kind in ("date", "datetime", "period"):
        values = pd.to_datetime(values.dt.start_time if kind == "period" else values, utc=True)
    elif kind == "time":
        values = pd.to_timedelta(values.map(lambda time: f"{time:%H:%M:%S.%f}"))
    if values.dtype.kind in "mM":
        start = values.min()
        seconds = (values - start).dt.total_seconds().to_numpy()
        return observed(seconds, lambda x: start + _durations(x), False)
    if kind in ("string", "bytes") and _spelled(values).mean() <= 0.5:
        if reason := refusal(label, values):
            raise ValueError(f"{name} {reason}")
    elif kind not in ("categorical", "boolean"):
        return observed(_numbers(name, values), np.asarray, False)
    codes, levels = pd.factorize(values, sort=True)
    if len(levels) > MOST_CATEGORIES:
        raise ValueError(f"{name} has {len(levels)} categories; the most is {MOST_CATEGORIES}")
    return observed(codes.astype(float), lambda x: levels.astype(object)[x.astype(int)], True)


def _durations(seconds: np.ndarray) -> pd.TimedeltaIndex:
    """In microseconds, since nanoseconds reach only 292 years."""
    return pd.TimedeltaIndex((1e6 * seconds).round().astype("m8[us]"))


def _spelled(texts: pd.Series) -> pd.Series:
    """Whether each text is a plain number."""
    return pd.to_numeric(texts.astype(object), errors="coerce").notna()


def _numbers(name: str, values: pd.Series) -> np.ndarray:
    if values.dtype.kind in "biuf":
        numbers = values.to_numpy(float)
    else:
        numbers = np.array([_number(value) for value in values])
    if not (usable := np.abs(numbers) < LARGEST).all():
        row = int(usable.argmin())
        value = values.iloc[[row]].tolist()[0]
        hint = ": convert it, or if it holds labels, give it pandas' category dtype"
        if name == "y":
            hint = ": convert it to numbers, as with y == label or y.dt.total_seconds()"
        raise ValueError(
            f"{name} holds {value!r:.60} in row {_label(values, row)}, not a finite number"
            + hint * (not isinstance(value, Number))
        )
    return numbers


def _number(value: Any) -> float:
    try:
        return np.nan if np.iscomplexobj(value) else float(value)
    except TypeError, ValueError, OverflowError:
        return np.nan


def _check_complete(name: str, values: pd.Series, remedy: str) -> None:
    if (missing := values.isna().to_numpy()).any():
        row = _label(values, missing.argmax())
        raise ValueError(f"{name} has a missing value in row {row}: {remedy}")


def _label(values: pd.Series, row: Any) -> str:
    return repr(values.index[[row]].tolist()[0])
