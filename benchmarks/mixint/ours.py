"""`auto` on bbob-mixint."""

import numpy as np

from benchmarks.mixint.problems import PROBLEMS, task
from benchmarks.scarce.entry import auto, entries
from benchmarks.scarce.task import save
from compendium.trials import run_trials

RUNS, BUDGET = 2, 100


def trial(rng: np.random.Generator, method: str, problem: str, seed: int, budget: int) -> list:
    return auto(task(problem, seed), budget, rng, method)


if __name__ == "__main__":
    save(run_trials(trial, entries(PROBLEMS, range(RUNS), BUDGET)), "mixint", "ours")
