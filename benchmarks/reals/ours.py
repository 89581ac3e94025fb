"""`minimize` with its defaults, from the peers' start, and its own time beside COBYQA's."""

import argparse
from time import process_time

import numpy as np
import pandas as pd
from scipy.optimize import NonlinearConstraint
from threadpoolctl import threadpool_limits

import evostructure as es
from benchmarks.reals import peers
from benchmarks.reals.problems import SUITES, Task, score, settings
from compendium.trials import run_trials

TIMED = [
    {"suite": "bbob", "function": function, "n": n, "instance": 1, "effort": 20}
    for n in (5, 10, 20)
    for function in (6, 12, 15)  # no solver ends these early
]


def auto(f: object, task: Task, budget: int, rng: np.random.Generator) -> None:
    limits = NonlinearConstraint(task.limits, -np.inf, 0) if task.limits else None
    options = {"x0": task.start, "constraints": limits, "progress": False}
    es.minimize(f, task.bounds, budget=budget, rng=rng, **options)


def trial(rng: np.random.Generator, **setting: int) -> dict:
    return {"method": "auto"} | score(auto, rng, **setting)


@threadpool_limits.wrap(1)
def times() -> pd.DataFrame:
    """CPU milliseconds an evaluation. The function takes about a hundredth of one."""
    rows = []
    score(auto, np.random.default_rng(0), **TIMED[0])  # imports
    for setting in TIMED:
        for method, solver in ("auto", auto), ("cobyqa", peers.PEERS["cobyqa"]):
            start = process_time()
            score(solver, np.random.default_rng(0), **setting)
            ms = 1e3 * (process_time() - start) / (setting["effort"] * setting["n"])
            rows.append(setting | {"method": method, "ms": ms})
    return pd.DataFrame(rows)


def save(table: pd.DataFrame, name: str) -> None:
    table.to_csv(peers.RESULTS / f"{name}.csv", index=False, float_format="%.4g")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", default=[*SUITES, "time"])
    for suite in parser.parse_args().suites:
        save(times() if suite == "time" else run_trials(trial, settings(suite)), f"ours_{suite}")
