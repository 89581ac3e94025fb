"""Orthonormal functions of each column of a table, from which an expansion builds its terms."""

from collections.abc import Callable
from itertools import count, islice
from typing import NamedTuple

import numpy as np
from scipy.special import kolmogorov

from evostructure.surrogates.scaling import unit_range

MOST_DEGREE = 48
MOST_VALUES = 4 * 10**7  # in a basis, which then takes 320 MB

# A family takes a column and returns a step. That takes the number of functions so far and the last
# of them, and returns the next, which need not be orthogonal to them.
Step = Callable[[int, np.ndarray], np.ndarray]
Family = Callable[[np.ndarray], Step]


class Basis(NamedTuple):
    """Functions with mean 0 and variance 1, uncorrelated with the others of their column."""

    values: np.ndarray  # one function a row, one sample a column
    column: np.ndarray  # the column that each function depends on
    degree: np.ndarray  # 1, 2, … within a numeric column; 1 for every contrast of categories
    rarity: np.ndarray  # the degree, or the number of the column's contrasts
    width: int  # the number of columns

    def at(self, rows: np.ndarray) -> Basis:
        return self._replace(values=np.ascontiguousarray(self.values[:, rows]))


def polynomials(x: np.ndarray) -> Step:
    """For smooth effects."""
    return lambda k, last: x * last


def broken_lines(x: np.ndarray) -> Step:
    """A line, then kinks at the quantiles ½, ¼, ¾, ⅛, …, for effects with corners or jumps."""
    shares = (odd / 2**level for level in count(1) for odd in range(1, 2**level, 2))
    knots = np.quantile(np.unique(x), [0, *islice(shares, MOST_DEGREE)])
    return lambda k, last: np.abs(x - knots[k])


def basis(X: np.ndarray, categorical: np.ndarray, family: Family) -> Basis:
    """The functions of `family` for numeric columns, and contrasts for codes of categories."""
    most = int(min(MOST_DEGREE, 2 * np.sqrt(len(X)), MOST_VALUES / X.size))
    blocks, degrees, rarities = [], [], []
    for x, coded in zip(X.T, categorical):
        levels = np.unique(x)
        if coded:
            block = _orthonormal(_contrasts(x, levels), len(levels) - 1, len(x), len(x))
        elif len(levels) > 1:
            x = 2 * unit_range(x) - 1
            if _is_uniform(x):  # variances over an even grid are free of the luck of the draw
                x = np.concatenate([x, np.linspace(-1, 1, len(x))])
            block = _orthonormal(family(x), min(len(levels) - 1, most), len(x), len(X))
        else:
            block = np.empty((0, len(x)))
        blocks.append(block)
        degrees.append(np.ones(len(block), int) if coded else np.arange(1, len(block) + 1))
        rarities.append(degrees[-1] * (len(block) if coded else 1))
    column = np.repeat(np.arange(X.shape[1]), list(map(len, blocks)))
    return Basis(np.vstack(blocks), column, np.hstack(degrees), np.hstack(rarities), X.shape[1])


def compressed(X: np.ndarray, categorical: np.ndarray) -> np.ndarray:
    """The table with each uneven numeric column on a log scale, or arcsinh if not all positive."""
    X = X.copy()
    for x, coded in zip(X.T, categorical):
        if not coded and len(levels := np.unique(x)) > 2 and not _is_uniform(x):
            offsets = x - np.median(x)
            spread = np.median(np.abs(offsets[offsets != 0]))
            x[:] = np.log(x) if levels[0] > 0 else np.arcsinh(offsets / spread)
    return X


def _contrasts(codes: np.ndarray, levels: np.ndarray) -> Step:
    return lambda k, last: (codes == levels[k]).astype(float)


def _is_uniform(x: np.ndarray) -> bool:
    """Whether a column passes for a uniform sample of its range, by Kolmogorov's test."""
    distance = np.abs(np.sort(unit_range(x)) - np.linspace(0, 1, len(x))).max()
    return 2 * len(np.unique(x)) > len(x) and kolmogorov(np.sqrt(len(x)) * distance) > 1e-4


def _orthonormal(step: Step, size: int, points: int, rows: int) -> np.ndarray:
    """Gram–Schmidt over the last `rows` points. Returns the values at the first `rows`."""
    functions = np.ones((size + 1, points))
    for k in range(size):
        known, new = functions[: k + 1], step(k, functions[k])
        for _ in range(2):  # the second pass removes the first one's rounding errors
            new = new - known[:, -rows:] @ new[-rows:] / rows @ known
        spread = np.sqrt(new[-rows:] @ new[-rows:] / rows)
        if spread < 1e-9:
            return functions[1 : k + 1, :rows]
        functions[k + 1] = new / spread
    return functions[1:, :rows]
