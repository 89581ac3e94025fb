"""`auto` on bbob-mixint in five variables, without each of its parts in turn."""

from benchmarks.mixint.ours import trial
from benchmarks.mixint.problems import PROBLEMS
from benchmarks.scarce.entry import PARTS, entries
from benchmarks.scarce.task import save
from compendium.trials import run_trials

if __name__ == "__main__":
    problems = [name for name in PROBLEMS if name.endswith("d5")]
    save(run_trials(trial, entries(problems, range(2), 50, *PARTS)), "mixint", "ablation")
