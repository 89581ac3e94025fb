"""Which pending points a table of results answers, when its numbers may have been rounded."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from evostructure.objective.spaces import Domain
from evostructure.objective.variables import OF_RANGE, Real, reach


def still_pending(space: Domain, pending: np.ndarray, told: np.ndarray) -> np.ndarray:
    """The pending points that no row of `told` answers. A row answers the nearest that it can."""
    if not len(pending):
        return pending
    possible = np.ones((len(pending), len(told)), bool)
    distance = np.zeros(possible.shape)
    for variable, asked, given in zip(space.variables, pending.T, told.T):
        if isinstance(variable, Real):
            asked, given = (np.array([*map(variable.decode, x.tolist())]) for x in (asked, given))
            gaps = np.abs(asked[:, None] - given)
            # A number that was rounded past its bound is read as that bound, and loses its digits.
            ends = np.isin(given, [variable.low, variable.high]) * (variable.high - variable.low)
            possible &= gaps <= np.maximum([*map(reach, given.tolist())], OF_RANGE * ends)
            distance += (gaps / (variable.high - variable.low or 1)) ** 2
        else:
            possible &= asked[:, None] == given
    rows, columns = linear_sum_assignment(np.where(possible, distance, space.n * len(pending) + 1))
    return np.delete(pending, rows[possible[rows, columns]], axis=0)
