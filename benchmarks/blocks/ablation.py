"""`auto` without its quadratic step, on the blocks that are quadratic."""

import numpy as np

from benchmarks.blocks import ours
from benchmarks.blocks.problems import RESULTS, settings
from benchmarks.reals.ablation import WITHOUT
from compendium.trials import run_trials


def trial(without: str, rng: np.random.Generator, **setting: float) -> dict:
    """Both variants get the same seed."""
    with WITHOUT[without]():
        return ours.trial(np.random.default_rng(0), **setting)


if __name__ == "__main__":
    runs = [
        setting | {"without": part}
        for setting in settings()
        if setting["problem"] == "Ellipsoids" and not setting["noise"]
        for part in ("nothing", "quadratic step")
    ]
    run_trials(trial, runs).to_csv(RESULTS / "ablation.csv", index=False, float_format="%.6g")
