"""`minimize` with its defaults on the sums of blocks."""

import numpy as np

import evostructure as es
from benchmarks.blocks.problems import RESULTS, score, settings
from compendium.trials import run_trials


def trial(rng: np.random.Generator, **setting: float) -> dict:
    def solver(f: object, bounds: np.ndarray, budget: int) -> None:
        es.minimize(f, bounds, budget=budget, rng=rng, progress=False)

    return {"method": "auto"} | score(solver, rng, **setting)


if __name__ == "__main__":
    run_trials(trial, settings()).to_csv(RESULTS / "ours.csv", index=False, float_format="%.6g")
