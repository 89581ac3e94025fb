"""Which pending points a table of results answers, when its numbers may have been rounded."""

from decimal import Decimal
from math import gcd

import numpy as np
from scipy.optimize import linear_sum_assignment

from evostructure.objective.spaces import Domain
from evostructure.objective.variables import Real

SINGLE = 1e-6  # the relative error of a number that was held in single precision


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
            possible &= gaps <= np.array([*map(_reach, given.tolist())])
            distance += (gaps / (variable.high - variable.low or 1)) ** 2
        else:
            possible &= asked[:, None] == given
    rows, columns = linear_sum_assignment(np.where(possible, distance, space.n * len(pending) + 1))
    return np.delete(pending, rows[possible[rows, columns]], axis=0)


def _reach(value: float) -> float:
    """Half of the coarsest step that gives this number: 1, 2, 5 or 25 times a power of ten."""
    _, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
    step = gcd(int("".join(map(str, digits))) or 1, 50) * 10.0 ** int(exponent)
    return step / 2 + SINGLE * abs(value)
