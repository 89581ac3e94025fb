"""The peers on scikit-learn's tasks."""

import numpy as np

from benchmarks.scarce.rivals import RIVALS, entries
from benchmarks.scarce.task import save
from benchmarks.tuning.problems import PROBLEMS, task
from compendium.trials import run_trials

# Runs a problem, and evaluations a run.
SIZES = {"random": (8, 100), "evolution": (8, 100), "tpe": (8, 100), "optuna_gp": (8, 50)}


def trial(rng: np.random.Generator, method: str, problem: str, seed: int, budget: int) -> list:
    RIVALS[method](run := task(problem, seed), budget, rng)
    return run.rows(budget)


if __name__ == "__main__":
    save(run_trials(trial, entries(PROBLEMS, SIZES)), "tuning", "peers")
