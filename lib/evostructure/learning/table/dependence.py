"""Columns that can be told from the others, whose separate effects are then in doubt."""

import numpy as np

from evostructure.learning.table.columns import Column

# Variance inflation factors: 1 / (1 - R²) for a column on the others.
STRONG = 10  # the usual rule of thumb
EXACT = 2000  # the others give the column to about 2%, as with shares rounded to whole percents
SPARE_ROWS = 10  # with fewer beyond the unknowns, columns depend on each other by chance
RIDGE = 1e-10


def inflation(columns: list[Column]) -> np.ndarray:
    """Each column's variance inflation factor, adjusted for chance. For categories, the worst."""
    blocks = []
    for column in columns:
        levels = np.unique(column.x)
        if column.kind == "categories" or len(levels) == 1:
            blocks.append(column.x == levels[1:, None])
        else:
            blocks.append((column.x[None] - levels[0]) / np.ptp(levels))
    values, factors = np.vstack(blocks, dtype=float), np.ones(len(columns))
    unknowns, rows = values.shape
    if unknowns < 2 or rows < unknowns + SPARE_ROWS:
        return factors
    correlations = np.corrcoef(values) + RIDGE * np.eye(unknowns)
    inverse, ends = np.linalg.inv(correlations), np.cumsum(list(map(len, blocks)))
    for number, (end, block) in enumerate(zip(ends, blocks)):
        if len(block):  # a column's own contrasts are correlated, which is no fault
            own = (slice(end - len(block), end),) * 2
            factors[number] = np.linalg.eigvals(inverse[own] @ correlations[own]).real.max()
    return factors * (rows - unknowns) / rows
