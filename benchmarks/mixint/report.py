"""The standings on bbob-mixint, by the share of targets that a run reached."""

from functools import cache

import numpy as np

from benchmarks.mixint.problems import DIMENSIONS, PROBLEMS, optimum
from benchmarks.scarce.standings import read, report

TARGETS = np.logspace(2, -3, 26)  # above the optimum: COCO's, as far as the stored digits reach

if __name__ == "__main__":
    runs = read("mixint")
    gaps = runs.best - list(map(cache(optimum), runs.problem, runs.seed, strict=True))
    runs["score"] = (gaps.to_numpy()[:, None] <= TARGETS).mean(axis=1)
    groups = {f"{n} variables": [p for p in PROBLEMS if p.endswith(f"d{n}")] for n in DIMENSIONS}
    report("mixint", runs, groups, "Share of targets")
