"""The standings on scikit-learn's tasks.

A score of 0 is random search's mean error after 25 evaluations, and 1 the least that a peer found.
"""

from benchmarks.scarce.standings import PEERS, RUN, read, report
from benchmarks.tuning.problems import PROBLEMS

if __name__ == "__main__":
    runs = read("tuning")
    floors = runs.best.where(runs.method.isin(PEERS)).groupby([runs[key] for key in RUN])
    runs["gap"] = runs.best - floors.transform("min")
    units = runs.query("method == 'random' and evaluations == 25").groupby("problem").gap.mean()
    runs["score"] = 1 - runs.gap / runs.problem.map(units)
    selection = [name for name in PROBLEMS if name.startswith("features")]
    tuning = [name for name in PROBLEMS if name not in selection]
    report("tuning", runs, {"all": PROBLEMS, "tuning": tuning, "selection": selection}, "Score")
