"""The peers over real variables. Each starts where we do, and restarts at random until stopped."""

import argparse
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import cma
import nlopt
import numpy as np
from scipy.optimize import NonlinearConstraint, minimize

from benchmarks.reals.problems import SUITES, Task, score, settings
from compendium import ROOT
from compendium.trials import run_trials

RESULTS = ROOT / "benchmarks" / "results" / "reals"
REACH = 0.2  # of the first steps, as a share of the bounds
HUGE = 1e100  # stands for a value that is not finite
SLOW = {("cobyqa", 20): 20, ("lq_cma", 20): 50}  # shorter runs, in evaluations a variable
TOLERANCES = {
    "COBYQA": {"initial_tr_radius": 2 * REACH, "final_tr_radius": 1e-9},
    "SLSQP": {"ftol": 1e-13},
    "L-BFGS-B": {"ftol": 1e-15, "gtol": 1e-10},
}


def starts(task: Task, rng: np.random.Generator) -> Iterator[np.ndarray]:
    yield task.start
    while True:
        yield rng.uniform(*task.bounds.T)


def relative(f: Callable) -> Callable:
    unit = 0.0

    def divided(x: np.ndarray) -> float:
        nonlocal unit
        value = f(x)
        unit = unit or abs(value) or 1.0
        return value / unit

    return divided


def scipys(method: str, f: Callable, task: Task, budget: int, rng: np.random.Generator) -> None:
    """COBYQA sees the box as [-1, 1]ⁿ. With its own `scale` it fails on both designs.

    Under constraints SLSQP does far better with that box, and values divided by the first.
    """
    if method == "SLSQP" and task.limits:
        f = relative(f)
    middle, half = task.bounds.mean(axis=1), np.ptp(task.bounds, axis=1) / 2
    if method != "COBYQA" and not task.limits:
        middle, half = 0 * middle, 0 * half + 1

    def scaled(function: Callable) -> Callable:
        return lambda u: function(middle + half * u)

    problem = {
        "bounds": ((task.bounds.T - middle) / half).T,
        "constraints": NonlinearConstraint(scaled(task.limits), -np.inf, 0) if task.limits else (),
        "options": TOLERANCES[method] | {"maxiter": budget},
    }
    for x in starts(task, rng):
        with suppress(np.linalg.LinAlgError):
            minimize(scaled(f), (x - middle) / half, method=method, **problem)


def bobyqa(f: Callable, task: Task, budget: int, rng: np.random.Generator) -> None:
    for x in starts(task, rng):
        solver = nlopt.opt(nlopt.LN_BOBYQA, len(x))
        solver.set_min_objective(lambda x, _: f(x))
        solver.set_lower_bounds(task.bounds[:, 0])
        solver.set_upper_bounds(task.bounds[:, 1])
        solver.set_initial_step(REACH * np.ptp(task.bounds, axis=1))
        solver.set_xtol_abs(1e-9)
        try:
            with suppress(nlopt.RoundoffLimited):
                solver.optimize(x)
        except SystemError:  # NLopt's wrapper can garble the exception that ends the run
            return


def pycma(lq: bool, f: Callable, task: Task, budget: int, rng: np.random.Generator) -> None:
    """IPOP-CMA-ES with the options that `auto` uses, and an augmented Lagrangian if need be."""
    n = len(task.start)
    diagonal = n > 30 and budget < 10 * n**2
    np.random.seed(rng.integers(2**32))  # noqa: NPY002 (parts of pycma draw from it)
    for run, x in enumerate(starts(task, rng)):
        options = {
            "bounds": list(task.bounds.T),
            "CMA_stds": np.ptp(task.bounds, axis=1),
            "popsize_factor": 2**run,
            "CMA_diagonal": diagonal,
            "CMA_diagonal_decoding": not diagonal,
            "CMA_mirrors": run == 0,
            "seed": np.nan,
            "verbose": -9,
        }
        if lq:
            cma.fmin_lq_surr2(f, x, REACH, options)
        elif task.limits:
            lagrangian = cma.ConstrainedFitnessAL(f, task.limits, logging=0)
            strategy = cma.CMAEvolutionStrategy(x, REACH, options | {"tolstagnation": 0})
            strategy.optimize(lagrangian, callback=lagrangian.update)
        else:
            cma.CMAEvolutionStrategy(x, REACH, options).optimize(f)


PEERS: dict[str, Callable] = {
    "cobyqa": partial(scipys, "COBYQA"),
    "bobyqa": bobyqa,
    "slsqp": partial(scipys, "SLSQP"),
    "lbfgsb": partial(scipys, "L-BFGS-B"),
    "pycma": partial(pycma, False),
    "lq_cma": partial(pycma, True),
}


def entrants(suite: str, n: int) -> list[str]:
    """Those that take the constraints, or that need under a few milliseconds an evaluation."""
    if suite in ("bbob-constrained", "designs"):
        return ["cobyqa", "slsqp", "pycma"]
    return list(PEERS) if n <= 20 else ["slsqp", "lbfgsb", "pycma", *["bobyqa"] * (n <= 80)]


def trial(method: str, rng: np.random.Generator, **setting: int) -> dict:
    def solver(f: Callable, *rest: object) -> None:
        PEERS[method](lambda x: float(np.fmin(f(x), HUGE)), *rest)

    with warnings.catch_warnings(action="ignore"):
        return score(solver, rng, **setting)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", default=list(SUITES), choices=SUITES)
    RESULTS.mkdir(parents=True, exist_ok=True)
    for suite in parser.parse_args().suites:
        runs = [s | {"method": m} for s in settings(suite) for m in entrants(suite, s["n"])]
        for run in runs:
            run["effort"] = SLOW.get((run["method"], run["n"]), run["effort"])
        table = run_trials(trial, runs)
        table.to_csv(RESULTS / f"peers_{suite}.csv", index=False, float_format="%.4g")
