"""`analyze_samples` on tables of growing size: CPU seconds, and its ratio to gradient boosting."""

from time import process_time

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

from evostructure import analyze_samples

rng = np.random.default_rng(0)
with threadpool_limits(1):
    for rows, n in [(100, 6), (1000, 6), (1000, 60), (1000, 500), (10_000, 6), (100_000, 20)]:
        X = rng.uniform(-1, 1, (rows, n))
        y = np.maximum(X[:, 0], X[:, 1]) + np.sin(3 * X[:, 2]) + rng.normal(0, 0.05, rows)
        start = process_time()
        found = analyze_samples(X, y, rng=0)
        middle = process_time()
        boosted = cross_val_score(HistGradientBoostingRegressor(random_state=0), X, y).mean()
        ours, theirs = middle - start, process_time() - middle
        print(
            f"{rows:7,} × {n:3}  {ours:5.2f} s, {ours / theirs:4.1f} times cross-validated boosting"
            f"  R² {found.r2:.3f} against {boosted:.3f}  links found: {len(found.pairs())} of 1"
        )
