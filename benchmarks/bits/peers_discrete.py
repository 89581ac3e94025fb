"""The best installable optimiser for bits, held to the budget by our evaluator, and its tests."""

from collections.abc import Callable
from typing import Any

import gomea
import numpy as np

import evostructure as es
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.result import Result

# The problems on which the peers were measured, each a function of the instance's generator.
SUITE: dict[str, Callable] = {
    "Trap k=3, n=243": lambda rng: es.problems.Trap(243, 3, rng),
    "Trap k=5, n=200": lambda rng: es.problems.Trap(200, 5, rng),
    "HIFF n=256": lambda rng: es.problems.HIFF(256, rng),
    "Spin glass n=100": lambda rng: es.problems.SpinGlass(10, rng),
    "Spin glass n=400": lambda rng: es.problems.SpinGlass(20, rng),
    "NK k=5, n=70": lambda rng: es.problems.NK(70, 5, rng),
    "MAX-3SAT n=100": lambda rng: es.problems.MaxSat(100, rng=rng),
}


def run_gomea(f: Callable[[np.ndarray], float], n: int, seed: int, **limits: Any) -> None:
    """GOMEA with a linkage tree and its own population sizing, until `f` raises or a limit."""

    class Objective(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, _: int, x: np.ndarray) -> float:
            return f(x)

    tree = gomea.linkage.LinkageTree()  # gomea keeps no reference to it
    gomea.DiscreteGOMEA(fitness=Objective(n), linkage_model=tree, random_seed=seed, **limits).run()


def maximize(f: Callable, space: Any = None, *, method: str, **run: Any) -> Result:
    """`evostructure.maximize`, where `method` may also be "gomea"."""
    if method != "gomea":
        return es.maximize(f, space, method=method, **run)
    with Evaluator(f, space, **run) as evaluator:
        seed = int(evaluator.rng.integers(1, 2**31))
        run_gomea(lambda x: evaluator.fitness(x.view(np.uint8)), evaluator.space.n, seed)
    return evaluator.result()
