"""`auto` on scikit-learn's tasks."""

import numpy as np

from benchmarks.scarce.entry import auto, entries
from benchmarks.scarce.task import save
from benchmarks.tuning.problems import PROBLEMS, task
from compendium.trials import run_trials

RUNS, BUDGET = 8, 100


def trial(rng: np.random.Generator, method: str, problem: str, seed: int, budget: int) -> list:
    return auto(task(problem, seed), budget, rng)


if __name__ == "__main__":
    save(run_trials(trial, entries(PROBLEMS, range(RUNS), BUDGET)), "tuning", "ours")
