"""Columns that can be told from the others, whose separate effects are then in doubt."""

import numpy as np
from scipy.special import betainc
from scipy.stats import rankdata

from evostructure.learning.table.columns import Column

# Variance inflation factors: 1 / (1 - R²) for a column on the others.
STRONG = 10  # the usual rule of thumb
EXACT = 2000  # the others give the column to about 2%, as with shares rounded to whole percents
SPARE_ROWS = 10  # with fewer beyond the unknowns, columns depend on each other by chance
CHANCE = 1e-5  # with so few rows, a dependence counts only if it is less likely than this
RIDGE = 1e-10
SORTED_ROWS = 500  # on which each column is sorted by every other


def inflation(columns: list[Column], spare: int = SPARE_ROWS) -> np.ndarray:
    """Each column's variance inflation factor, adjusted for chance. For categories, the worst.

    All are 1 unless the rows outnumber the unknowns by `spare`.
    """
    blocks = []
    for column in columns:
        levels = np.unique(column.x)
        if column.kind == "categories" or len(levels) == 1:
            blocks.append(column.x == levels[1:, None])
        else:
            blocks.append((column.x[None] - levels[0]) / np.ptp(levels))
    values, factors = np.vstack(blocks, dtype=float), np.ones(len(columns))
    unknowns, rows = values.shape
    if unknowns < 2 or rows < unknowns + spare:
        return factors
    correlations = np.corrcoef(values) + RIDGE * np.eye(unknowns)
    inverse, ends = np.linalg.inv(correlations), np.cumsum(list(map(len, blocks)))
    for number, (end, block) in enumerate(zip(ends, blocks)):
        if len(block):  # a column's own contrasts are correlated, which is no fault
            own = (slice(end - len(block), end),) * 2
            factors[number] = np.linalg.eigvals(inverse[own] @ correlations[own]).real.max()
    if rows < unknowns + SPARE_ROWS:
        chances = betainc((rows - unknowns) / 2, (unknowns - 1) / 2, np.minimum(1 / factors, 1))
        factors[chances > CHANCE] = 1
    return factors * (rows - unknowns) / rows


def pairwise(columns: list[Column]) -> np.ndarray:
    """The same for a column that follows one other by any curve, however few the rows.

    Sorted by that other, its ranks change little from row to row (von Neumann's ratio). The rows
    must come in a random order.
    """
    ranks = rankdata([column.x[:SORTED_ROWS] for column in columns], axis=1)
    factors, variances = np.ones((len(ranks),) * 2), ranks.var(axis=1)
    for i in np.flatnonzero(variances):
        steps = np.diff(ranks[:, np.argsort(ranks[i], kind="stable")])
        factors[i] = 2 * variances / np.maximum(np.mean(steps**2, axis=1), RIDGE)
        if ranks.shape[1] == len(columns[i].x):  # rare values may agree in a part by chance
            for same in ranks[i], ranks.shape[1] + 1 - ranks[i]:
                factors[i, (ranks == same).all(axis=1)] = np.inf
    np.fill_diagonal(factors, 1)
    return np.maximum(factors, factors.T).max(axis=1)
