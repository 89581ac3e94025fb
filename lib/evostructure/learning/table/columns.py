"""A column's values, and the distribution to which its Sobol indices refer."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander
from scipy.special import chdtrc

from evostructure.objective.variables import Options, Variable

PANELS, POINTS = 64, 6  # of a Gauss rule that is exact for broken lines with knots at 64ths
MOST_MARKS = 200
MOST_LEVELS = 20  # a numeric column with more may be a rounded sample of a range
MOMENTS = 4  # in Neyman's smooth test of uniformity


class Column(NamedTuple):
    x: np.ndarray  # a coordinate for each row
    show: Callable  # from coordinates to the user's values
    nodes: np.ndarray  # the distribution, in ascending order
    weights: np.ndarray
    doubt: Literal["none", "ends", "weights"]  # what only a sample says of the distribution
    kind: Literal["categories", "levels", "range", "log range"]

    def at(self, rows: np.ndarray | slice) -> Column:
        return self._replace(x=self.x[rows])

    def marks(self) -> tuple[np.ndarray, np.ndarray]:
        """A few nodes that stand for all, with both ends among them, and their weights."""
        if len(self.nodes) <= MOST_MARKS or self.kind == "categories":
            return self.nodes, self.weights
        shares = (np.arange(MOST_MARKS) + 0.5) / MOST_MARKS
        places = np.searchsorted(self.weights.cumsum(), shares)
        places, counts = np.unique([0, *places, len(self.nodes) - 1], return_counts=True)
        counts[[0, -1]] -= 1
        return self.nodes[places], counts / MOST_MARKS


def observed(x: np.ndarray, show: Callable, categorical: bool) -> Column:
    """Uniform, or uniform in its logarithm, if the sample passes for that. Otherwise the sample."""
    levels, counts = np.unique(x, return_counts=True)
    if not categorical and (len(levels) > MOST_LEVELS or 4 * len(levels) > 3 * len(x) > 6):
        if _is_uniform(x, ends := _ends(levels, len(x))):
            return Column(x, show, *_uniform(*ends), "ends", "range")
        if levels[0] > 0 and _is_uniform(logs := np.log(x), ends := _ends(np.log(levels), len(x))):
            return Column(logs, lambda t: show(np.exp(t)), *_uniform(*ends), "ends", "log range")
    kind: Literal["categories", "levels"] = "categories" if categorical else "levels"
    misfit = counts.var() * len(counts) / counts.mean()  # Pearson's statistic
    if (misfit == 0 and counts[0] > 1) or _may_be_equal(counts, misfit):
        return Column(x, show, levels, np.full(len(levels), 1 / len(levels)), "none", kind)
    return Column(x, show, levels, counts / len(x), "weights", kind)


def declared(x: np.ndarray, variable: Variable) -> Column:
    """Uniform over a space's variable. Options that are all numbers are taken as numbers."""

    def show(coordinates: np.ndarray) -> np.ndarray:
        return np.fromiter(map(variable.decode, coordinates.tolist()), object)

    low, high = variable.span
    if not variable.size and low < high:
        kind: Literal["range", "log range"] = "log range" if variable.log else "range"
        return Column(x, show, *_uniform(low, high), "none", kind)
    if variable.size > PANELS * POINTS:
        return Column(x, np.asarray, *_uniform(low - 0.5, high + 0.5), "none", "range")
    nodes = low + np.arange(max(variable.size, 1.0))
    weights = np.full(len(nodes), 1 / len(nodes))
    if not isinstance(variable, Options):
        return Column(x, show, nodes, weights, "none", "levels")
    if set(map(type, variable.values)) <= {int, float}:
        values = np.array(variable.values, float)
        if (np.abs(values) < 1e300).all() and len(np.unique(values)) == len(values):
            return Column(
                values[x.astype(int)], np.asarray, np.sort(values), weights, "none", "levels"
            )
    return Column(x, show, nodes, weights, "none", "categories")


def _may_be_equal(counts: np.ndarray, misfit: float) -> bool:
    """Whether a few levels may be equally likely, by Pearson's test."""
    return len(counts) <= MOST_LEVELS and _is_chance(misfit, len(counts) - 1, counts.sum())


def _ends(levels: np.ndarray, rows: int) -> tuple[float, float]:
    """A uniform sample stops short of each end by a mean gap, or by half a step of rounding."""
    margin = max(np.ptp(levels) / (rows - 1), np.diff(levels).min() / 2)
    return levels[0] - margin, levels[-1] + margin


def _is_uniform(x: np.ndarray, ends: tuple[float, float]) -> bool:
    means = legvander(2 * (x - ends[0]) / (ends[1] - ends[0]) - 1, MOMENTS).mean(axis=0)[1:]
    misfit = len(x) * means**2 @ (2 * np.arange(1, MOMENTS + 1) + 1)
    return _is_chance(float(misfit), MOMENTS, len(x))


def _is_chance(misfit: float, freedom: int, rows: int) -> bool:
    """A χ² test whose level falls as rows grow, so that both kinds of mistake become rare."""
    return chdtrc(freedom, misfit) > rows**-1.5


def _uniform(low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    shares = (np.arange(PANELS)[:, None] + (_GAUSS[0] + 1) / 2).ravel() / PANELS
    return low + (high - low) * shares, np.tile(_GAUSS[1], PANELS) / (2 * PANELS)


_GAUSS = leggauss(POINTS)
