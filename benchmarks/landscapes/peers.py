"""The peers on the laboratory screens."""

import argparse

import numpy as np

from benchmarks.landscapes.problems import PROBLEMS, task
from benchmarks.scarce.rivals import RIVALS, entries
from benchmarks.scarce.task import save
from compendium.trials import run_trials

# Runs a screen, and evaluations a run.
SIZES = {"random": (30, 200), "evolution": (30, 200), "tpe": (4, 200), "optuna_gp": (4, 50)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds the screens, each as NAME.csv.gz")
    folder = parser.parse_args().folder

    def trial(rng: np.random.Generator, method: str, problem: str, seed: int, budget: int) -> list:
        RIVALS[method](run := task(folder, problem, seed), budget, rng)
        return run.rows(budget)

    save(run_trials(trial, entries(PROBLEMS, SIZES)), "landscapes", "peers")
