"""`analyze_samples`: interactions and sensitivities from a table, with no further evaluation."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from evostructure.learning.structure import Structure
from evostructure.learning.table import dependence
from evostructure.learning.table.explain import MOST_ROWS, explain, named
from evostructure.learning.table.reading import Table, read_table
from evostructure.learning.table.records import read_record, space_behind
from evostructure.learning.threads import one_thread
from evostructure.objective.checks import Seed
from evostructure.objective.journal import read_journal
from evostructure.objective.result import Result
from evostructure.objective.spaces import as_space
from evostructure.objective.tables import read_results
from evostructure.plots.meter import metered

INFERRED = "The indices refer to the ranges that the points span: give space= for the whole space."


@metered("Analysing the table")
@one_thread()
def analyze_samples(X: Any, y: Any = None, *, space: Any = None, rng: Seed = None) -> Structure:
    """Learn which columns of `X` interact in their effect on `y`, and how much each matters.

    Parameters
    ----------
    X : an array, DataFrame or dict of columns, with one sample a row. At most 500 columns of
        numbers, booleans, dates, text or categories. Without `y`, an optimiser's result, a
        journal's path, or the frame that `read_journal` gives.
    y : one number for each row.
    space : where the samples come from, as for `minimize`. The indices then refer to the whole
        space, and rows whose `y` is NaN are left out as failures. By default they refer to each
        column's own distribution.
    rng : a seed, a `numpy.random.Generator`, or None. It draws 20,000 rows of a longer table, and
        changes nothing else.

    Returns
    -------
    A `Structure`, whose `to_frame()` has Sobol's indices with 95% intervals. A sensitivity is the
    standard deviation of all that a column adds to `y`, and a strength that of the part which
    needs both columns, were the columns to vary independently. A pair is 0 if a link with 1% of
    the variance would have shown, and NaN if the data cannot tell. `surrogate` names the model,
    and `r2` is its cross-validated R².

    >>> X = np.random.default_rng(0).random((200, 4))
    >>> analyze_samples(X, 1000 * X[:, 0] * X[:, 1] + X[:, 2] * X[:, 3]).groups
    [[0, 1], [2, 3]]
    """
    if y is None:
        table = _record(X, space)
    elif space is not None:
        space = as_space(space)
        table = read_record(space, *read_results(space, X, y, "the table"))
        table = table._replace(
            response=name if isinstance(name := getattr(y, "name", 0), str) else "y"
        )
    else:
        table = read_table(X, y)
        _check_independent(table)
    return explain(table, np.random.default_rng(rng))


def _record(X: Any, space: Any) -> Table:
    if isinstance(X, str | PathLike):
        X = read_journal(X)
    if isinstance(X, Result) and space is None:
        return read_record(*X._record)
    if isinstance(X, Result):
        points, values = X.data
    elif isinstance(X, pd.DataFrame) and list(X.columns[-1:]) == ["fun"] and X.size > len(X) > 0:
        points, values = X.iloc[:, :-1], X.iloc[:, -1]
    else:
        raise TypeError(
            "y is missing. Only an optimiser's result, a journal's path, or a frame with `fun` as "
            "its last column can be analysed without it"
        )
    inferred = [INFERRED] * (space is None)
    space = space_behind(points) if space is None else as_space(space)
    table = read_record(space, *read_results(space, points, values, "the record"))
    return table._replace(remarks=table.remarks + inferred)


def _check_independent(table: Table) -> None:
    rows = slice(None, None, 1 + len(table.y) // MOST_ROWS)
    factors = dependence.inflation([column.at(rows) for column in table.columns])
    if factors.max() > dependence.EXACT:
        involved = factors > max(dependence.STRONG, np.sqrt(factors.max()) / dependence.STRONG)
        raise ValueError(
            f"the columns {named(table, involved)} depend on each other, as copies or the shares "
            "of a mixture do, so their effects cannot be told apart: drop one that the others "
            "imply, or replace them by ratios"
        )
