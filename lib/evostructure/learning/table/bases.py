"""Orthonormal functions of each column of a table, from which an expansion builds its terms."""

from collections.abc import Callable
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from evostructure.learning.table.columns import Column
from evostructure.plots.meter import report

MOST_DEGREE, LEAST_DEGREE = 48, 4
MOST_VALUES = 6 * 10**6  # in a basis, 48 MB, and as many again for the columns that matter most
BINS = 24  # of a column, in a first look at whether it matters

# A family takes a column's nodes, and the points to evaluate at, and returns a step. That takes the
# number of functions so far and the last of them, and returns the next, not yet orthogonal to them.
Step = Callable[[int, np.ndarray], np.ndarray]
Family = Callable[[np.ndarray, np.ndarray], Step]


class Basis(NamedTuple):
    """Functions with mean 0 and variance 1, uncorrelated with the others of their column."""

    values: np.ndarray  # one function a row, one sample a column
    column: np.ndarray  # the column that each function depends on
    degree: np.ndarray  # 1, 2, … within a numeric column; 1 for every contrast of categories
    rarity: np.ndarray  # the degree, or the number of the column's contrasts
    marks: list[np.ndarray]  # each column's functions at its marks

    @property
    def width(self) -> int:
        return len(self.marks)

    def at(self, rows: np.ndarray | slice) -> Basis:
        return self._replace(values=self.values[:, rows])


def polynomials(nodes: np.ndarray, x: np.ndarray) -> Step:
    """For smooth effects."""
    return lambda k, last: x * last


def broken_lines(nodes: np.ndarray, x: np.ndarray) -> Step:
    """A line, then kinks at the quantiles ½, ¼, ¾, ⅛, …, for effects with corners or jumps."""
    shares = (odd / 2**level for level in count(1) for odd in range(1, 2**level, 2))
    knots = np.quantile(nodes, list(islice(shares, MOST_DEGREE)), method="hazen")
    return lambda k, last: np.abs(x - knots[k - 1]) if k else x


def contrasts(nodes: np.ndarray, x: np.ndarray) -> Step:
    return lambda k, last: (x == nodes[k]).astype(float)


def degrees(columns: list[Column], y: np.ndarray) -> list[int]:
    """How many functions each column gets. In a large table, only those that matter get many."""
    most = int(min(MOST_DEGREE, 2 * np.sqrt(len(y))))
    sizes = np.full(len(columns), max(MOST_VALUES // (len(y) * len(columns)), LEAST_DEGREE))
    if sizes[0] < most:
        bins = np.arange(len(y)) * BINS // len(y)
        spreads = [np.bincount(bins, (y - y.mean())[np.argsort(c.x)]).var() for c in columns]
        sizes[np.argsort(spreads)[::-1][: MOST_VALUES // (len(y) * most)]] = most
    return [
        len(c.nodes) - 1 if c.kind == "categories" else min(len(c.nodes) - 1, size, most)
        for c, size in zip(columns, sizes.tolist())
    ]


def basis(columns: list[Column], sizes: list[int], family: Family, logs: bool = False) -> Basis:
    """The functions of `family` for numbers, on a log scale if skewed and asked, and contrasts."""
    values, marks, done = np.empty((sum(sizes), len(columns[0].x))), [], 0
    degree, rarity = [], []
    for column, size in zip(columns, sizes):
        report()
        coded, nodes = column.kind == "categories", len(column.nodes)
        x = np.concatenate([column.nodes, column.x, column.marks()[0]])
        x = _compressed(x, column) if logs and is_skewed(column) else x
        x = 2 * (x - x[0]) / (x[nodes - 1] - x[0] or 1) - 1
        step = (contrasts if coded else family)(x[:nodes], x)
        block = _orthonormal(step, size, len(x), column.weights)
        values[done : done + len(block)] = block[:, nodes : nodes + len(column.x)]
        marks.append(block[:, nodes + len(column.x) :].copy())
        degree.append(np.ones(len(block), int) if coded else np.arange(1, len(block) + 1))
        rarity.append(degree[-1] * (len(block) if coded else 1))
        done += len(block)
    owners = np.repeat(np.arange(len(columns)), list(map(len, marks)))
    return Basis(values[:done], owners, np.hstack(degree), np.hstack(rarity), marks)


def is_skewed(column: Column) -> bool:
    """Whether another scale might suit a column: it is not spread evenly."""
    if column.kind != "levels" or len(column.nodes) < 3:
        return False
    return not np.allclose(gaps := np.diff(column.nodes), gaps[0], atol=0) or column.doubt != "none"


def _compressed(x: np.ndarray, column: Column) -> np.ndarray:
    """On a log scale, or by arcsinh if not all positive."""
    if column.nodes[0] > 0:
        return np.log(x)
    centre = column.nodes[np.searchsorted(column.weights.cumsum(), 0.5)]
    return np.arcsinh((x - centre) / np.median(np.abs(column.nodes - centre)))


def _orthonormal(step: Step, size: int, points: int, weights: np.ndarray) -> np.ndarray:
    """Gram–Schmidt, with an inner product over the first of the points, which have `weights`."""
    functions, nodes = np.ones((size + 1, points)), len(weights)
    for k in range(size):
        known, new = functions[: k + 1], step(k, functions[k])
        for _ in range(2):  # the second pass removes the first one's rounding errors
            new = new - known[:, :nodes] @ (weights * new[:nodes]) @ known
        spread = np.sqrt(weights @ new[:nodes] ** 2)
        if spread < 1e-9:
            return functions[1 : k + 1]
        functions[k + 1] = new / spread
    return functions[1:]
