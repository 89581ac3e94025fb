"""Points as vectors, so that one weighted distance serves every kind of variable."""

import numpy as np

from evostructure.objective.spaces import Domain


def widths(space: Domain) -> np.ndarray:
    """How many features each variable has."""
    return np.where(space.ordered | (space.sizes <= 2), 1, space.sizes)


class Features:
    """A number or a pair of options is one feature. A longer list has one for each option.

    Attributes
    ----------
    owner : the variable of each feature.
    is_option : whether a feature stands for one option of a longer list.
    base : weights under which each variable adds 1 to the mean squared distance of random points.
    """

    def __init__(self, space: Domain) -> None:
        self.space, width = space, widths(space)
        self.owner = np.repeat(np.arange(space.n), width)
        self.is_option = (width > 1)[self.owner]
        self._option = np.arange(len(self.owner)) - (np.cumsum(width) - width)[self.owner]
        span = np.where(space.upper > space.lower, space.upper - space.lower, 1)
        self._lower, self._span = space.lower[self.owner], span[self.owner]
        steps = np.maximum(space.sizes[self.owner], 2)
        variance = np.where(space.sizes[self.owner], (steps + 1) / (steps - 1), 1) / 12
        self.base = 1 / (2 * np.where(self.is_option, 1 - 1 / steps, variance))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        columns = points[:, self.owner]
        if self.is_option.all():
            return (columns == self._option).astype(float)
        numbers = (columns - self._lower) / self._span - 0.5
        return np.where(self.is_option, columns == self._option, numbers)
