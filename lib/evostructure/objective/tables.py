"""Reading the points and values that a user brings: `x0`, `data` and what is told."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evostructure.objective.alignment import check_row_order
from evostructure.objective.checks import floats
from evostructure.objective.spaces import Domain


def read_points(space: Domain, X: Any, what: str) -> np.ndarray:
    """The points in a DataFrame, a dict of columns, an array or a list of rows, or one point."""
    frame = _frame(space, X, what)
    headers = [str(header).strip() for header in frame.columns]
    wanted = [str(name).strip() for name in space.labels]
    numbered = headers == [str(i) for i in range(len(headers))] and set(headers) != set(wanted)
    if numbered or (space.names is None and set(headers).isdisjoint(wanted)):
        if len(headers) != space.n:
            raise ValueError(f"{what} has {len(headers)} columns, for {space.n} variables")
        headers = wanted
    places: dict[str, list[int]] = {}
    for place, header in enumerate(headers):
        places.setdefault(header, []).append(place)
    numeric = all(kind in (np.float64, np.int64) for kind in frame.dtypes)
    cells = frame.to_numpy(None if numeric else object)
    points = np.empty((len(frame), space.n), space.dtype)
    for index, (name, variable) in enumerate(zip(wanted, space.variables)):
        if len(found := places.get(name, [])) != 1:
            raise ValueError(f"{what} needs one column named {name!r}, and has {headers!r:.200}")
        try:
            points[:, index] = variable.encode(cells[:, found[0]])
        except ValueError as error:
            raise ValueError(f"in {what}, column {name!r}, {error}") from None
    return points


def read_results(space: Domain, X: Any, y: Any, what: str) -> tuple[np.ndarray, np.ndarray]:
    """Points and their values, with NaN for a value that is missing."""
    points = read_points(space, X, what)
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(X, pd.DataFrame):
        check_row_order(X, y)
    column = np.ma.atleast_1d(np.ma.array(y, dtype=object)).filled(np.nan)
    if column.shape not in ((len(points),), (len(points), 1)):
        raise ValueError(f"{what} has {len(points)} points, but values of shape {column.shape}")
    try:
        return points, floats(column.ravel())
    except ValueError as error:
        raise ValueError(f"in the values of {what}, {error}: write NaN for a failure") from None


def _frame(space: Domain, X: Any, what: str) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame().T
    try:
        if isinstance(X, Mapping):
            columns = all(isinstance(cell, list | np.ndarray | pd.Series) for cell in X.values())
            return pd.DataFrame(X if columns else [X], dtype=object)
        rows = X if isinstance(X, np.ndarray) else list(X)
        if not len(rows):
            return pd.DataFrame(columns=range(space.n))
        if not all(isinstance(row, Mapping | list | tuple | np.ndarray) for row in rows[:99]):
            rows = np.fromiter(rows, object).reshape((-1, 1) if space.n == 1 else (1, -1))
        elif len(set(map(len, rows))) > 1:
            raise ValueError("its rows differ in length")
        return pd.DataFrame(rows, dtype=None if isinstance(X, np.ndarray) else object)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must be a point or a table of points: {error}") from None
