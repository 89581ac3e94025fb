"""Increasing maps of the costs, among which the likelihood chooses."""

from typing import NamedTuple

import numpy as np

# A logarithm's offset from the lowest (+) or highest (-) cost, in units of that cost's distance
# from the median. Infinity is no warp at all.
OFFSETS = np.array([np.inf, 2, 0.5, 0.1, -2, -0.5])
NO_WARP = OFFSETS[:1]


class Warps(NamedTuple):
    targets: np.ndarray  # a column for each warp, with mean 0 and variance 1
    log_slopes: np.ndarray  # the log of each warp's Jacobian


def warps(costs: np.ndarray, offsets: np.ndarray) -> Warps:
    """For finite costs that are not all equal."""
    levels = np.unique(costs / 2)  # halved, so that no difference overflows
    middle = np.median(levels)
    ends = np.where(offsets > 0, levels[0], levels[-1])
    unit = np.maximum(np.abs(middle - ends), (levels[-1] - levels[0]) * 1e-100)
    heights = np.abs(costs[:, None] / 2 - ends) / unit
    is_log = np.isfinite(offsets)
    shifted = heights + np.where(is_log, np.abs(offsets), 1)
    targets = np.where(is_log, np.sign(offsets) * np.log(shifted), heights)
    spread = targets.std(axis=0)
    slopes = -np.log(shifted).sum(axis=0) * is_log - len(costs) * np.log(unit * spread)
    return Warps((targets - targets.mean(axis=0)) / spread, slopes)
