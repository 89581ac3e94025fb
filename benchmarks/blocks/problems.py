"""Sums of base functions over shuffled blocks of variables, and their counter."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.stats import ortho_group

from compendium import ROOT
from evostructure.objective.checks import Seed
from evostructure.objective.problem import Problem
from evostructure.objective.spaces import Box
from evostructure.problems.base_functions import rastrigin, rosenbrock, schwefel, sphere

RESULTS = ROOT / "benchmarks" / "results" / "blocks"
INSTANCES = 5
BUDGET = 70_000
SOLVED = {0.0: 1e-8, 1e-4: 1e-3}  # the true value to reach, for each s.d. of the noise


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


def _doubling(*valleys: int) -> list[Part]:
    sizes = [1, 2, 4, 8, 16, 32]
    parts = [Part(rosenbrock if size in valleys else ellipsoid, size, True) for size in sizes]
    return [*parts, Part(sphere, 7)]


PROBLEMS = {
    "Mixed": [Part(schwefel, 4), Part(rastrigin, 4), Part(sphere, 6)],
    "Ellipsoids": _doubling(),
    "Ellipsoids and Rosenbrock": _doubling(2, 8, 32),
}


class Finished(Exception):
    pass


def settings() -> list[dict]:
    cases = product(PROBLEMS, SOLVED, range(INSTANCES))
    return [{"problem": p, "noise": noise, "instance": i} for p, noise, i in cases]


def score(
    solver: Callable, rng: np.random.Generator, problem: str, noise: float, instance: int
) -> dict:
    """Run `solver(f, bounds, budget)` until it tries a point whose true value is low enough."""
    f, draws, values = Blocks(PROBLEMS[problem], instance), rng.spawn(1)[0], []

    def counted(x: np.ndarray) -> float:
        values.append(f.values(np.array([x]))[0])
        if values[-1] <= SOLVED[noise] or len(values) == BUDGET:
            raise Finished
        return values[-1] + noise * draws.normal()

    with suppress(Finished):
        solver(counted, np.array(list(f.space)), BUDGET)
    return {"evaluations": len(values) if values[-1] <= SOLVED[noise] else np.inf}
