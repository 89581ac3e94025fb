"""`analyze_samples` on tables of growing size: CPU seconds, memory, and gradient boosting's fit."""

import resource
import sys
from time import process_time

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from evostructure import analyze_samples

SIZES = (100, 6), (1000, 6), (10_000, 6), (1000, 60), (10_000, 100), (1000, 500), (100_000, 20)
MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the units of ru_maxrss

rng = np.random.default_rng(0)
with threadpool_limits(1):
    for rows, n in SIZES:
        X = rng.uniform(-1, 1, (rows, n))
        y = np.maximum(X[:, 0], X[:, 1]) + np.sin(3 * X[:, 2]) + rng.normal(0, 0.05, rows)
        start, cut = process_time(), rows * 4 // 5
        found = analyze_samples(X, y, rng=0)
        seconds = process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE
        boosting = HistGradientBoostingRegressor(random_state=0).fit(X[:cut], y[:cut])
        print(
            f"{rows:7,} × {n:3}  {seconds:5.2f} s, {peak:3.0f} MB at most so far"
            f"  R² {found.r2:.3f} against boosting's {boosting.score(X[cut:], y[cut:]):.3f}"
            f"  links found: {len(found.pairs())} of 1"
        )
