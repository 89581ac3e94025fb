"""pycma and SciPy's BFGS on the sums of blocks, from random starts."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from benchmarks.blocks.problems import RESULTS, score, settings
from benchmarks.reals.peers import PEERS
from benchmarks.reals.problems import Task
from compendium.trials import run_trials


def bfgs(f: Callable, task: Task, budget: int, rng: np.random.Generator) -> None:
    """It may leave the bounds. Forward differences stall above 1e-8, so central ones finish."""
    while True:
        x = rng.uniform(*task.bounds.T)
        for jac in (None, "3-point"):
            x = minimize(f, x, method="BFGS", jac=jac).x


def trial(method: str, rng: np.random.Generator, **setting: float) -> dict:
    def solver(f: Callable, bounds: np.ndarray, budget: int) -> None:
        task = Task(f, bounds, rng.uniform(*bounds.T), 0)
        (PEERS | {"bfgs": bfgs})[method](f, task, budget, rng)

    with warnings.catch_warnings(action="ignore"):
        return score(solver, rng, **setting)


if __name__ == "__main__":
    # At 70 variables pycma would spend the whole budget, and under noise so would BFGS.
    few = [s for s in settings() if s["instance"] < 3]
    runs = [s | {"method": "pycma"} for s in few if s["problem"] == "Mixed"]
    runs += [s | {"method": "bfgs"} for s in few if not s["noise"]]
    RESULTS.mkdir(parents=True, exist_ok=True)
    run_trials(trial, runs).to_csv(RESULTS / "peers.csv", index=False, float_format="%.6g")
