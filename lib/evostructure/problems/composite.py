"""The small test functions of Oliwa (2013, chapter 6): sums of base functions on disjoint genes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag

from evostructure.objective.checks import lookup, whole
from evostructure.objective.problem import Problem
from evostructure.objective.spaces import Box


class Base(NamedTuple):
    values: Callable[[np.ndarray], np.ndarray]  # one point a row
    linked: Callable[[np.ndarray, np.ndarray], np.ndarray]  # whether genes i < j interact
    solution: float = 0.0  # of every gene


def _sphere(x: np.ndarray) -> np.ndarray:
    return np.vecdot(x, x)


def _ackley(x: np.ndarray) -> np.ndarray:
    """As Table 6.5 prints it, with the square inside the cosine."""
    radius, ripple = np.sqrt((x**2).mean(axis=1)), np.cos(2 * np.pi * x**2).mean(axis=1)
    return -20 * np.expm1(-0.2 * radius) - np.e * np.expm1(ripple - 1)


def _valley(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return 100 * _sphere(a**2 - b) + _sphere(a - 1)


def _printed_star(x: np.ndarray) -> np.ndarray:
    """Rosenbrock as Table 6.2 prints it. With no inner square it is a quadratic."""
    return 100 * _sphere(x[:, 1:] - x[:, :1]) + _sphere(x[:, 1:] - 1)


def _none(i: np.ndarray, j: np.ndarray) -> np.ndarray:
    return i > j


BASES = {
    "sphere": Base(_sphere, _none),
    "sphere_at_4": Base(lambda x: _sphere(x - 4), _none, 4),
    "sphere_at_minus_4": Base(lambda x: _sphere(x + 4), _none, -4),
    "increasing_sphere": Base(lambda x: x**2 @ 1.5 ** np.arange(x.shape[1]), _none),
    "rastrigin": Base(lambda x: _sphere(x) + 20 * _sphere(np.sin(np.pi * x)), _none),
    "schwefel_1_2": Base(lambda x: _sphere(x.cumsum(axis=1)), np.less),
    "ackley": Base(_ackley, np.less),
    "rosenbrock": Base(lambda x: _valley(x[:, :-1], x[:, 1:]), lambda i, j: j == i + 1, 1),
    "star_rosenbrock": Base(lambda x: _valley(x[:, 1:], x[:, :1]), lambda i, j: i == 0, 1),
    "printed_rosenbrock": Base(_printed_star, lambda i, j: i == 0, 1),
}


class Composite(Problem):
    """A sum of `parts`, each a name in `BASES` and a number of consecutive genes. Its minimum is 0.

    >>> f = Composite([("schwefel_1_2", 2), ("sphere", 1)], (-5, 5))
    >>> f([1, 2, 3]), f.interactions[0].tolist()
    (19.0, [False, True, False])
    """

    def __init__(self, parts: Sequence[tuple[str, int]], limits: tuple[float, float]) -> None:
        self.parts = [(name, whole("a part's size", size)) for name, size in parts]
        self._bases = [lookup("base function", name, BASES) for name, _ in self.parts]
        sizes = [size for _, size in self.parts]
        self._cuts = np.cumsum(sizes)[:-1]
        self.space: Box = Box([limits] * sum(sizes))
        self.solution = np.repeat([float(base.solution) for base in self._bases], sizes)
        if not limits[0] <= self.solution.min() <= self.solution.max() <= limits[1]:
            raise ValueError(f"the limits {limits} exclude the minimum")
        blocks = (np.fromfunction(b.linked, (size, size)) for b, size in zip(self._bases, sizes))
        upper = np.triu(block_diag(*blocks), 1)
        self.interactions = upper | upper.T

    @property
    def optimum(self) -> float:
        return 0.0

    def values(self, points: np.ndarray) -> np.ndarray:
        blocks = np.split(points, self._cuts, axis=1)
        return np.sum([base.values(x) for base, x in zip(self._bases, blocks)], axis=0)

    def __repr__(self) -> str:
        return f"Composite({self.parts}, {self.space[0]})"


def linkage_configuration(number: int) -> Composite:
    """Configurations 1 to 9 of Table 6.6."""
    layout, base = divmod(whole("number", number, most=9) - 1, 3)
    name = ("schwefel_1_2", "rosenbrock", "ackley")[base]
    layouts = [[(name, 3), ("sphere", 3)], [(name, 3)] * 2, [(name, 2)] * 3]
    return Composite(layouts[layout], (0, 1))


def sensitivity_configuration(
    function: str, dimension: int, upper_bound: float
) -> tuple[Composite, int, np.ndarray]:
    """A row of Table 6.8: the function, its sample size, and each gene's true rank, from 1."""
    step = lookup("function", function, {"increasing_sphere": -1, "schwefel_1_2": 1})
    size = lookup("dimension", str(dimension), {"4": 50, "16": 500, "32": 1000})
    ranks = np.arange(1, dimension + 1)[::step]
    return Composite([(function, dimension)], (0, upper_bound)), size, ranks
