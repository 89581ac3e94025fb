"""`auto` on the laboratory screens."""

import argparse

import numpy as np

from benchmarks.landscapes.problems import PROBLEMS, task
from benchmarks.scarce.entry import auto, entries
from benchmarks.scarce.task import save
from compendium.trials import run_trials

RUNS, BUDGET = 20, 200

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds the screens, each as NAME.csv.gz")
    folder = parser.parse_args().folder

    def trial(rng: np.random.Generator, method: str, problem: str, seed: int, budget: int) -> list:
        return auto(task(folder, problem, seed), budget, rng)

    save(run_trials(trial, entries(PROBLEMS, RUNS, BUDGET)), "landscapes", "ours")
