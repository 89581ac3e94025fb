"""The archive: the one record of points and values, which every search reads."""

from typing import NamedTuple

import numpy as np

from evostructure.objective.constraints import Constraints
from evostructure.objective.spaces import Domain

MOST_BYTES = 2**26  # of points and values in memory; a journal has no limit
FEWEST_ROWS = 64


class Distinct(NamedTuple):
    """Each point that has a finite cost once, in order of first appearance."""

    rows: np.ndarray  # its first row in the archive
    costs: np.ndarray  # the mean of its costs
    counts: np.ndarray
    scatter: np.ndarray  # the sum of their squared deviations from that mean


class Archive:
    """Every point and value, however it came, and the points that are still `pending`.

    Past `MOST_BYTES` it keeps the best and the latest rows, and their numbers change. `added`
    counts every row that it was ever given.
    """

    def __init__(
        self, space: Domain, sign: int = -1, constraints: Constraints | None = None
    ) -> None:
        self.space, self.sign = space, sign
        self.constraints = Constraints(space) if constraints is None else constraints
        self.pending = np.empty((0, space.n), space.dtype)
        self.added = self._size = 0
        self._most = max(FEWEST_ROWS, MOST_BYTES // (space.n * space.dtype.itemsize + 8))
        self._points, self._values = self.pending, np.empty(0)
        self._feasible = np.empty(0, bool)
        self._first: dict[bytes, int] = {}  # each point's first row
        self._firsts: list[int] = []  # that row, for each row so far

    def __len__(self) -> int:
        return self._size

    @property
    def points(self) -> np.ndarray:
        return self._points[: self._size]

    @property
    def values(self) -> np.ndarray:
        """As the function returned them, with NaN for a failure."""
        return self._values[: self._size]

    @property
    def costs(self) -> np.ndarray:
        """The values, turned so that lower is better."""
        return -self.sign * self.values

    @property
    def feasible(self) -> np.ndarray:
        """Whether each point meets the constraints."""
        if len(unchecked := self.points[len(self._feasible) :]):
            self._feasible = np.append(self._feasible, self.constraints.accepted(unchecked))
        return self._feasible

    def ranking(self) -> np.ndarray:
        """The rows that could be the answer, best first."""
        order = np.argsort(self.costs, kind="stable")
        return order[(self.feasible & ~np.isnan(self.values))[order]]

    def improving(self, points: np.ndarray, values: np.ndarray, best: float) -> np.ndarray:
        """The feasible rows of a table that beat the value `best` and all the rows before them."""
        fitness = np.where(self.constraints.accepted(points), self.sign * values, np.nan)
        records = np.fmax.accumulate(np.append(self.sign * best, fitness))[:-1]
        return np.flatnonzero(~(fitness <= records) & ~np.isnan(fitness))

    def add(self, points: np.ndarray, values: np.ndarray) -> None:
        end = self._size + len(values)
        if end > len(self._values):
            room = max(end, min(max(4 * end, FEWEST_ROWS), self._most))
            self._move(np.arange(self._size), room)
        self._points[self._size : end], self._values[self._size : end] = points, values
        self._size, self.added = end, self.added + len(values)
        if end >= self._most:
            share = self._most // 4
            kept = np.union1d(self.ranking()[:share], np.arange(end - share, end))
            self._feasible, self._first, self._firsts = self.feasible[kept], {}, []
            self._move(kept, self._most)

    def distinct(self) -> Distinct:
        finite = np.isfinite(self.values)
        costs = self.costs[finite]
        rows, start, group, counts = np.unique(
            np.array(self._index(), int)[finite], True, True, True
        )
        with np.errstate(over="ignore", invalid="ignore"):
            offsets = costs - costs[start][group]  # exactly 0 where repeats agree
            shifts = np.bincount(group, offsets) / counts
            scatter = np.bincount(group, (offsets - shifts[group]) ** 2)
        return Distinct(rows, costs[start] + shifts, counts, scatter)

    def leaders(self) -> np.ndarray:
        """A row for each feasible point with a finite cost, by the mean of its costs."""
        distinct = self.distinct()
        rows = distinct.rows[np.argsort(distinct.costs, kind="stable")]
        return rows[self.feasible[rows]]

    def is_new(self, points: np.ndarray) -> np.ndarray:
        """Whether each point differs from all that are recorded, pending or in an earlier row."""
        self._index()
        seen, new = set(keys(self.pending)), np.zeros(len(points), bool)
        for row, key in enumerate(keys(points.astype(self.space.dtype, copy=False))):
            new[row] = key not in seen and key not in self._first
            seen.add(key)
        return new

    def _index(self) -> list[int]:
        start = len(self._firsts)
        for row, key in enumerate(keys(self.points[start:]), start):
            self._firsts.append(self._first.setdefault(key, row))
        return self._firsts

    def _move(self, rows: np.ndarray, room: int) -> None:
        points, values = np.empty((room, self.space.n), self.space.dtype), np.empty(room)
        self._size = len(rows)
        points[: self._size], values[: self._size] = self._points[rows], self._values[rows]
        self._points, self._values = points, values


def keys(points: np.ndarray) -> list[bytes]:
    """Each row's bytes, with -0.0 as 0.0."""
    rows = np.ascontiguousarray(points + points.dtype.type(0))
    return rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist()
