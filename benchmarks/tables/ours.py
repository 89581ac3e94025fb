"""`analyze_samples` on the peers' problems with half their rows, and on tables with no links."""

import numpy as np

from benchmarks.tables.problems import PROBLEMS, RESULTS, ROWS, score, settings, table, unlinked
from compendium.trials import run_trials
from evostructure import analyze_samples

TOLD_RUNS = 5  # in which it is told the bounds, as the peers always are
UNLINKED = 200  # tables of each kind


def indices(
    name: str, noise: float, rows: int, run: int, told: bool, rng: np.random.Generator
) -> dict:
    space = PROBLEMS[name].bounds if told else None
    frame = analyze_samples(*table(name, noise, rows, run), space=space).to_frame()
    return score(name, {column: values.to_numpy() for column, values in frame.items()})


def false_links(kind: str, run: int, rng: np.random.Generator) -> dict:
    X, y = unlinked(kind, rng)
    pairs = analyze_samples(X, y).interactions[np.triu_indices(X.shape[1], 1)]
    counts = {"linked": (pairs > 0).sum(), "absent": (pairs == 0).sum()}
    return {"rows": len(X), "pairs": len(pairs)} | counts


if __name__ == "__main__":
    runs = [
        each | {"told": told}
        for each in settings(list(ROWS))
        for told in (False, True)
        if not told or each["run"] < TOLD_RUNS
    ]
    found = run_trials(indices, runs)
    found.to_csv(RESULTS / "ours.csv", index=False, float_format="%.4g")
    kinds = "Pure noise", "Additive"
    tables = [{"kind": kind, "run": run} for kind in kinds for run in range(UNLINKED)]
    run_trials(false_links, tables).to_csv(RESULTS / "ours_unlinked.csv", index=False)
