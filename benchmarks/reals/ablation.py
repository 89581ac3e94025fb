"""`auto` with one part switched off, on the first instance of the small suites."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np

from benchmarks.reals.ours import auto, save
from benchmarks.reals.problems import score, settings
from compendium.trials import run_trials
from evostructure.search.auto.real import auto as search
from evostructure.search.auto.real import block, opening, portfolio

EFFORT = 50
WITHOUT = {
    "nothing": nullcontext,
    "trust region": lambda: patch.dict(portfolio.MODELLED, {True: 0, False: 0}),
    "groups": lambda: patch.object(search, "CLEAR", 0),
    "quadratic step": lambda: patch.object(opening, "VISIBLE", 0),
    "global surrogate": lambda: patch.object(search, "PLENTY", 0),
    "later repeats": lambda: patch.object(block, "QUIETER", np.inf),
}


def trial(without: str, rng: np.random.Generator, **setting: int) -> dict:
    """Every variant gets the same seed."""
    with WITHOUT[without]():
        return score(auto, np.random.default_rng(0), **setting)


if __name__ == "__main__":
    runs = [
        setting | {"effort": EFFORT, "without": part}
        for suite in ("bbob", "noisy", "bbob-noisy")
        for setting in settings(suite)[:: 4 if suite == "bbob-noisy" else 1]
        if setting["instance"] == 1 and setting["n"] <= 5
        for part in WITHOUT
    ]
    save(run_trials(trial, runs), "ablation")
