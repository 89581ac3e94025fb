"""Whether the reported value is honest, and how good the answer truly is."""

import pandas as pd
import seaborn as sns

from benchmarks.noise.problems import RESULTS, save
from compendium import style

ours, peers = (pd.read_csv(RESULTS / f"{name}.csv") for name in ("ours", "peers"))
runs = pd.concat([ours.assign(method="auto"), peers.assign(method="tpe")], ignore_index=True)
runs["regret"], runs["bias"] = runs.truth - 0.1, runs.fun - runs.truth
runs["covered"] = (runs.bias.abs() <= 2 * runs.fun_se).where(runs.fun_se.notna()).astype(float)
runs["unnoticed"] = runs.fun_se == 0
# Regrets are compared on the instances that both have run.
shared = runs.groupby(["space", "noise", "budget", "seed"]).method.transform("size") == 2
runs["regret"] = runs.regret.where(shared)

measures = {name: (name, "mean") for name in ("covered", "unnoticed", "bias", "regret")}
measures |= {"regret_se": ("regret", "sem"), "runs": ("fun", "size")}
parts = [
    runs.assign(group=group).groupby(["group", "method"]).agg(**measures)
    for group in ("all", runs.space, runs.noise, "budget " + runs.budget.astype(str))
]
save(pd.concat(parts).reset_index(), "summary")

style.apply()
shown = runs.assign(method=runs.method.map({"auto": "evostructure auto", "tpe": "Optuna TPE"}))
colours = [style.RED, style.PURPLE]
grid = sns.relplot(
    shown, x="truth", y="fun", col="method", hue="method", palette=colours, s=14, legend=False
)
grid.set_titles("{col_name}").set_axis_labels("True cost of the answer", "Reported cost")
for ax in grid.axes.flat:
    ax.axline((0.1, 0.1), slope=1, color=style.GREY)
grid.figure.set_size_inches(7.5, 3.5)
grid.savefig(RESULTS / "reported.png", metadata={"Software": None})
