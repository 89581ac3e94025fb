"""`auto` on the laboratory screens."""

import argparse

import numpy as np

from benchmarks.landscapes.problems import PROBLEMS, task
from benchmarks.scarce.entry import auto, entries
from benchmarks.scarce.task import save
from compendium.trials import run_trials

SEEDS = {50: range(12, 30), 100: range(4, 12), 200: range(4)}  # for each budget

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds the screens, each as NAME.csv.gz")
    folder = parser.parse_args().folder

    def trial(rng: np.random.Generator, method: str, problem: str, seed: int, budget: int) -> list:
        return auto(task(folder, problem, seed), budget, rng)

    runs = [run for budget, seeds in SEEDS.items() for run in entries(PROBLEMS, seeds, budget)]
    save(run_trials(trial, runs), "landscapes", "ours")
