"""A user's samples as numbers, or a message that names the column or row at fault."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype
from scipy.sparse import issparse

MOST_COLUMNS = 500
MOST_CATEGORIES = 100  # in a column
MOST_CONTRASTS = 2000  # columns and categories together


class Table(NamedTuple):
    X: np.ndarray  # categories are numbered in order of appearance
    y: np.ndarray
    categorical: np.ndarray
    names: list | None
    rounding: float  # differences in y up to this may be rounding errors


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
    labelled = isinstance(X, pd.DataFrame) and isinstance(y, pd.Series | pd.DataFrame)
    if labelled and not X.index.equals(y.index) and set(X.index) <= set(y.index):
        raise ValueError(
            "X and y have their rows in different orders: "
            "pass y.loc[X.index] to match them by label, or y.to_numpy() by position"
        )

    columns, coded = zip(*(_column(f"column {name!r}", values) for name, values in frame.items()))
    if sum(x.max() if flag else 1 for x, flag in zip(columns, coded)) > MOST_CONTRASTS:
        raise ValueError(f"X may have at most {MOST_CONTRASTS} columns and categories together")
    values = target.iloc[:, 0]
    _check_complete("y", values)
    names = list(X.columns) if isinstance(X, pd.DataFrame) else None
    numbers = _numbers("y", values)
    # A few dozen roundings in computing y, or one in storing it in single precision.
    precision = 2.0**-23 if values.dtype in ("float32", "Float32") else 2.0**-46
    rounding = precision * np.abs(numbers).max()
    return Table(np.column_stack(columns), numbers, np.array(coded), names, rounding)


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


def _column(name: str, values: pd.Series) -> tuple[np.ndarray, bool]:
    """The column as numbers, and whether they are codes of categories."""
    _check_complete(name, values)
    values = values.infer_objects()
    if (kind := infer_dtype(values)) in ("date", "datetime", "period"):
        values = pd.to_datetime(values.dt.start_time if kind == "period" else values, utc=True)
    if values.dtype.kind in "mM":
        return (values - values.min()).dt.total_seconds().to_numpy(), False
    if not isinstance(values.dtype, pd.CategoricalDtype) and not _is_labels(values):
        return _numbers(name, values), False
    codes, levels = pd.factorize(values)
    if len(levels) > MOST_CATEGORIES:
        raise ValueError(f"{name} has {len(levels)} categories; the most is {MOST_CATEGORIES}")
    return codes.astype(float), True


def _is_labels(values: pd.Series) -> bool:
    """Whether a column is all text, most of which does not spell a number."""
    if infer_dtype(values) not in ("string", "bytes"):
        return False
    return pd.to_numeric(values.astype(object), errors="coerce").isna().mean() >= 0.5


def _numbers(name: str, values: pd.Series) -> np.ndarray:
    if values.dtype.kind in "biuf":
        numbers = values.to_numpy(float)
    else:
        numbers = np.array([_number(value) for value in values])
    if not (usable := np.abs(numbers) < 1e300).all():
        row = int(usable.argmin())
        value = values.iloc[[row]].tolist()[0]
        hint = ": if it holds labels, give it pandas' category dtype"
        raise ValueError(
            f"{name} holds {value!r:.60} in row {_label(values, row)}, not a finite number"
            + hint * (isinstance(value, str) and name != "y")
        )
    return numbers


def _number(value: Any) -> float:
    try:
        return np.nan if np.iscomplexobj(value) else float(value)
    except TypeError, ValueError, OverflowError:
        return np.nan


def _check_complete(name: str, values: pd.Series) -> None:
    if (missing := values.isna().to_numpy()).any():
        raise ValueError(f"{name} has a missing value in row {_label(values, missing.argmax())}")


def _label(values: pd.Series, row: Any) -> str:
    return repr(values.index[[row]].tolist()[0])
