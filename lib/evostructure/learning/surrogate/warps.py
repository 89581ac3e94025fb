"""Increasing maps of the costs, which give the surrogate something that it can fit."""

import numpy as np

from evostructure.learning.surrogate.process import regress

# Of a logarithm, below the lowest cost, in units of that cost's distance from the median.
OFFSETS = np.array([2, 0.5, 0.1])
PLAIN, RANKED = 0, len(OFFSETS) + 1  # the logarithms lie between them
SMOOTHER = 0.7  # a smooth warp must leave at most this share of the variance that ranks leave


def warps(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Standardised targets with a column for each warp, and the smooth warps' log Jacobians.

    The last is half the cost and half the logarithm of its rank. It tells the best points apart
    however close they are, and no outlier can flatten it.
    """
    heights = costs / np.abs(costs).max()
    heights = (heights - heights.min()) / np.ptp(heights)
    shifted = heights[:, None] + OFFSETS * max(np.median(np.unique(heights)), 1e-100)
    ranks = np.log1p(np.searchsorted(np.sort(heights), heights)) / np.log(len(heights))
    targets = np.column_stack([heights, np.log(shifted), heights + ranks])
    spread = targets.std(axis=0)
    slopes = np.append(0, -np.log(shifted).sum(axis=0)) - len(costs) * np.log(spread[:RANKED])
    return (targets - targets.mean(axis=0)) / spread, slopes


def choose(white: np.ndarray, targets: np.ndarray, slopes: np.ndarray) -> int:
    """The likeliest smooth warp if it is clearly easier to predict, and otherwise ranks."""
    variances = np.mean(regress(white, targets)[1] ** 2, axis=0)
    smooth = int(np.argmin(len(targets) / 2 * np.log(variances[:RANKED]) - slopes))
    return smooth if variances[smooth] < SMOOTHER * variances[RANKED] else RANKED
