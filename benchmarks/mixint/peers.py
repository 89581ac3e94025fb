"""The peers on bbob-mixint."""

import numpy as np

from benchmarks.mixint.problems import PROBLEMS, task
from benchmarks.scarce.rivals import RIVALS, entries
from benchmarks.scarce.task import save
from compendium.trials import run_trials

# Runs a problem, and evaluations a run.
SIZES = {"random": (2, 200), "evolution": (2, 200), "tpe": (2, 100)}
SLOW = {"optuna_gp": (1, 50)}  # in five variables only


def trial(rng: np.random.Generator, method: str, problem: str, seed: int, budget: int) -> list:
    RIVALS[method](run := task(problem, seed), budget, rng)
    return run.rows(budget)


if __name__ == "__main__":
    runs = entries(PROBLEMS, SIZES) + entries(PROBLEMS[:24], SLOW)
    save(run_trials(trial, runs), "mixint", "peers")
