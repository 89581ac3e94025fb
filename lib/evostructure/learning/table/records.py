"""An optimiser's record as a table. Its points cluster and repeat, and some have failed."""

import numpy as np
import pandas as pd

from evostructure.learning.table.columns import MOST_LEVELS, declared
from evostructure.learning.table.reading import LARGEST, MOST_COLUMNS, MOST_CONTRASTS, Table
from evostructure.objective.spaces import Domain, Space
from evostructure.objective.variables import Integer, Real
from evostructure.plots.labels import counted

CELLS, CELLS_A_ROW = 15, 10  # the fewest along a real variable, and in all for each row
CROWD = 2  # the most distinct points that count in one cell
OPENING = 1 / 3  # the share of a run that is taken to have explored, and not to have converged


def fits(space: Domain) -> bool:
    """Whether a table can hold the space's variables."""
    contrasts = np.where(space.ordered, 1, space.sizes - 1).sum()
    return space.n <= MOST_COLUMNS and contrasts <= MOST_CONTRASTS


def check_fits(space: Domain) -> None:
    if not fits(space):
        raise ValueError(
            f"a table may have at most {MOST_COLUMNS} variables, and {MOST_CONTRASTS} variables "
            "and options together"
        )


def read_record(space: Domain, points: np.ndarray, values: np.ndarray) -> Table:
    """The table whose indices refer to the whole space, wherever the points have gathered."""
    check_fits(space)
    failed = ~(np.abs(values) < LARGEST)
    points, values = points[~failed], values[~failed]
    kept = _uncrowded(space, points)
    counts = {"failed point": int(failed.sum()), "crowded point": int((~kept).sum())}
    left_out = " and ".join(counted(count, what) for what, count in counts.items() if count)
    remarks = [f"Left out: {left_out}."] if left_out else []
    columns = [declared(x.astype(float), v) for x, v in zip(points[kept].T, space.variables)]
    return Table(columns, values[kept], space.names, "fun", remarks)


def space_behind(frame: pd.DataFrame) -> Space:
    """The smallest space that holds a journal's points, with a log scale where that is likelier."""
    return Space({name: _variable(values) for name, values in frame.items()})


def _variable(values: pd.Series) -> Real | Integer | list:
    options = list({repr(value): value for value in values.tolist()}.values())
    if values.dtype.kind not in "iuf" or len(options) <= MOST_LEVELS:
        return options
    low, high = values.min(), values.max()
    if values.dtype.kind != "f":
        return Integer(low, high)
    opening = values.iloc[: int(OPENING * len(values))]
    is_log = high > 10 * low > 0 and np.log(opening * np.log(high / low) / (high - low)).mean() < 0
    return Real(low, high, log=bool(is_log))


def _uncrowded(space: Domain, points: np.ndarray) -> np.ndarray:
    """The first few points of each cell of a grid, with their repeats.

    Many points near an optimum are easy to predict from each other, and would flatter the model.
    """
    real = (space.sizes == 0) & (space.lower < space.upper)
    if not real.any() or not len(points):
        return np.ones(len(points), bool)
    # An odd number, or an optimum at the centre would lie in every cell that touches it.
    side = int(max(CELLS, (CELLS_A_ROW * len(points)) ** (1 / real.sum()))) | 1
    cells = np.where(real, np.minimum(np.floor(space.to_unit(points) * side), side - 1), points)
    cell, point = (np.unique(rows, axis=0, return_inverse=True)[1] for rows in (cells, points))
    arrival = pd.Series(pd.factorize(point)[0])
    return (arrival.groupby(cell).rank("dense") <= CROWD).to_numpy()
