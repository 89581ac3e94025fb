"""gomea, the strongest installable optimiser for bits. It uses only ranks, so one form will do."""

from collections.abc import Callable
from itertools import product
from typing import Any

import gomea
import numpy as np

from benchmarks.bits import problems
from benchmarks.bits.problems import Counter
from compendium import ROOT
from compendium.trials import run_trials

RUNS = 5
RESULTS = ROOT / "benchmarks" / "results" / "bits"


def run_gomea(f: Callable[[np.ndarray], float], n: int, seed: int, **limits: Any) -> None:
    """GOMEA with a linkage tree and its own population sizing, until `f` raises or a limit."""

    class Objective(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, _: int, x: np.ndarray) -> float:
            return f(x)

    tree = gomea.linkage.LinkageTree()  # gomea keeps no reference to it
    gomea.DiscreteGOMEA(fitness=Objective(n), linkage_model=tree, random_seed=seed, **limits).run()


def counted(case: problems.Instance, budget: int, rng: np.random.Generator) -> dict:
    return Counter(case, budget).run(lambda f: run_gomea(f, case.n, int(rng.integers(1, 2**31))))


def to_the_optimum(problem: str, run: int, rng: np.random.Generator) -> dict:
    return counted(problems.instance(problem, run), problems.BUDGET, rng)


def on_pbo(number: int, run: int, rng: np.random.Generator) -> dict:
    return {"best": counted(problems.pbo(number), problems.PBO_BUDGET, rng)["best"]}


if __name__ == "__main__":
    cases = [{"problem": p, "run": r} for p, r in product(problems.PROBLEMS, range(RUNS))]
    run_trials(to_the_optimum, cases).to_csv(RESULTS / "peers.csv", index=False)
    pairs = product(problems.PBO_PROBLEMS, range(problems.PBO_RUNS))
    cases = [{"number": number, "run": run} for number, run in pairs]
    run_trials(on_pbo, cases).to_csv(RESULTS / "peers_pbo.csv", index=False)
