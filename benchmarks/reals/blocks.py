"""Sums of base functions over shuffled blocks of variables: the peers' problems over reals."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.stats import ortho_group

from evostructure.objective.checks import Seed
from evostructure.objective.problem import Problem
from evostructure.objective.spaces import Box
from evostructure.problems.base_functions import rastrigin, sphere


def ellipsoid(z: np.ndarray) -> float:
    """A quadratic with condition number 1e6."""
    return _curvatures(len(z)) @ z**2


@cache
def _curvatures(n: int) -> np.ndarray:
    return np.logspace(0, 6, n)


class Part(NamedTuple):
    function: Callable[[np.ndarray], float]
    size: int
    rotated: bool = False
    weight: float = 1.0


class Blocks(Problem):
    """A sum of parts on [-5, 5]ⁿ, with its optimum in [-2, 2]ⁿ. `groups` is the true partition."""

    optimum = 0.0

    def __init__(self, parts: Sequence[Part], rng: Seed) -> None:
        rng = np.random.default_rng(rng)
        sizes = [part.size for part in parts]
        self.space = Box([(-5, 5)] * sum(sizes))
        self.solution = rng.uniform(-2, 2, sum(sizes))
        self._terms = []
        groups: list[list[int]] = []
        for part, block in zip(parts, np.split(rng.permutation(sum(sizes)), np.cumsum(sizes))):
            rotation = ortho_group.rvs(part.size, random_state=rng) if part.rotated else None
            self._terms.append((part, block, rotation))
            separable = part.function is sphere or (
                part.function in (rastrigin, ellipsoid) and not part.rotated
            )
            groups += block[:, None].tolist() if separable else [sorted(block.tolist())]
        self.groups = sorted(groups)

    def values(self, points: np.ndarray) -> np.ndarray:
        return np.array([self._value(z) for z in points - self.solution])

    def _value(self, z: np.ndarray) -> float:
        return sum(
            part.weight * part.function(z[block] if rotation is None else rotation @ z[block])
            for part, block, rotation in self._terms
        )
