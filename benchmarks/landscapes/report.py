"""The standings on the laboratory screens."""

from benchmarks.landscapes.problems import DEVELOPMENT, HELD_OUT, PROBLEMS
from benchmarks.scarce.standings import read, report

if __name__ == "__main__":
    runs = read("landscapes")
    groups = {"all": PROBLEMS, "development": DEVELOPMENT, "held out": HELD_OUT}
    report("landscapes", runs.assign(score=-runs.best), groups, "Score")
