"""Median evaluations beside the peers', and the cost of doing without each part."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from compendium import ROOT, style

RESULTS = ROOT / "benchmarks" / "results" / "bits"
FORMS = {
    "Exact": "exact",
    "Five digits": "digits",
    "Single precision": "single",
    "Logistic": "logistic",
    "Ranks alone": "ranks",
}


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(RESULTS / f"{name}.csv")


def medians() -> pd.DataFrame:
    ours, batches = read("ours"), read("ours_batches").groupby("problem")
    table = ours.pivot_table("evaluations", "problem", "form", "median", sort=False)
    table = table.rename(columns=FORMS)
    table["worst_ranks"] = ours[ours.form == "Ranks alone"].groupby("problem").evaluations.max()
    table["batched"], table["mean_batch"] = batches.evaluations.median(), batches.mean_batch.mean()
    table["gomea"] = read("peers").groupby("problem").evaluations.median()
    quoted = pd.read_csv(Path(__file__).with_name("quoted.csv"), index_col="problem")
    table["quoted"] = quoted.min(axis=1)
    table["quoted_search"] = quoted.drop(columns="ELL").min(axis=1)  # ELL only learns linkage
    table["exact_share"] = table.exact / table[["gomea", "quoted"]].min(axis=1)
    table["ranks_share"] = table.ranks / table[["gomea", "quoted_search"]].min(axis=1)
    return table


def pbo() -> pd.DataFrame:
    sides = {"auto": read("ours_pbo"), "gomea": read("peers_pbo")}
    return pd.DataFrame(
        {name: runs.groupby("number").best.median() for name, runs in sides.items()}
    )


def ablation() -> pd.DataFrame:
    """Evaluations are averaged geometrically, and shortfalls under noise arithmetically."""
    cells = ["task", "part"]
    counts = (
        read("ablation").groupby(cells, sort=False).cost.agg(lambda c: np.exp(np.log(c).mean()))
    )
    shortfalls = read("ablation_noise").groupby(cells, sort=False).cost.mean()
    table = pd.concat([counts, shortfalls]).reset_index()
    table["whole"] = table.task.map(table[table.part == "Nothing"].set_index("task").cost)
    return table[table.part != "Nothing"]


def draw(table: pd.DataFrame) -> None:
    style.apply()
    figure, ax = plt.subplots(figsize=(8, 4.8))
    for column, label, colour, look in (
        ("exact", "auto, exact values", style.RED, {"marker": "o"}),
        ("ranks", "auto, ranks alone", style.RED, {"marker": "x"}),
        ("gomea", "gomea", style.PALETTE["gomea"], {"marker": "s"}),
        ("quoted", "Best C++ program (quoted)", style.BLUE, style.PUBLISHED),
    ):
        ax.plot(table[column], table.index, color=colour, label=label, **look | {"linestyle": ""})
    ax.set(xscale="log", xlabel="Median evaluations to the optimum")
    ax.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=4)
    figure.savefig(RESULTS / "evaluations.png", metadata={"Software": None})


if __name__ == "__main__":
    summary = medians()
    summary.round(3).to_csv(RESULTS / "summary.csv")
    pbo().to_csv(RESULTS / "summary_pbo.csv")
    ablation().round(3).to_csv(RESULTS / "summary_ablation.csv", index=False)
    draw(summary)
