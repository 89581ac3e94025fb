"""The share of targets that each solver has reached, by evaluations for each variable."""

from pathlib import Path

import numpy as np
import pandas as pd
import seaborn as sns

from compendium import ROOT, style

RESULTS = ROOT / "benchmarks" / "results" / "reals"
COCO, CLASSIC = np.logspace(2, -8, 51), np.logspace(-1, -5, 9)  # targets
METHODS = {
    "auto": style.METHODS["auto"],
    "cobyqa": ("COBYQA", style.BLUE),
    "bobyqa": ("BOBYQA", style.SKY),
    "slsqp": ("SLSQP", style.GREY),
    "lbfgsb": ("L-BFGS-B", style.GREEN),
    "pycma": style.METHODS["pycma"],
    "lq_cma": ("lq-CMA-ES", "black"),
}


def read(files: list[Path]) -> pd.DataFrame:
    return pd.concat(map(pd.read_csv, files), ignore_index=True)


def scores(runs: pd.DataFrame, by: str) -> pd.DataFrame:
    """A row for each suite, size and effort, and a column for each value of `by`."""
    gaps = runs.melt(["suite", "n", by], list(runs.filter(like="gap_")), "mark", "gap").dropna()
    gaps["effort"] = gaps.mark.str.removeprefix("gap_").astype(int)
    coco, classic = ((gaps[["gap"]].to_numpy() <= t).mean(axis=1) for t in (COCO, CLASSIC))
    gaps["score"] = np.where(gaps.suite.str.startswith("bbob"), coco, classic)
    return gaps.pivot_table("score", ["suite", "n", "effort"], by)


def save(table: pd.DataFrame, name: str) -> None:
    table.to_csv(RESULTS / f"{name}.csv", float_format="%.4g")


def draw(table: pd.DataFrame) -> None:
    style.apply()
    shown = table.rename(columns=lambda m: METHODS[m][0]).stack().rename("score").reset_index()
    coco = shown.suite + ", n = " + shown.n.astype(str)
    shown["panel"] = coco.where(shown.n > 0, "Moré–Wild, " + shown.suite)
    colours = dict(METHODS.values())
    looks = {"hue": "method", "palette": colours, "hue_order": list(colours), "height": 2.6}
    layout = {"col": "panel", "col_wrap": 4, "facet_kws": {"sharey": False}}
    grid = sns.relplot(shown, x="effort", y="score", kind="line", **looks, **layout)
    grid.set(xscale="log").set_titles("{col_name}")
    grid.set_axis_labels("Evaluations a variable", "Share of targets")
    sns.move_legend(grid, "center", bbox_to_anchor=(0.6, 0.17), title=None, ncol=2)
    grid.savefig(RESULTS / "profiles.png", metadata={"Software": None})


if __name__ == "__main__":
    timed = RESULTS / "ours_time.csv"
    runs = read(sorted({*RESULTS.glob("peers_*.csv"), *RESULTS.glob("ours_*.csv")} - {timed}))
    designs = runs.suite == "designs"
    table = scores(runs[~designs], "method")
    save(table.assign(best_peer=table.drop(columns="auto").max(axis=1)), "summary")
    counts = runs[designs].pivot_table("evaluations", "function", "method", "median")
    save(counts, "summary_designs")
    save(read([timed]).pivot_table("ms", "n", "method"), "summary_time")
    save(scores(read([RESULTS / "ablation.csv"]), "without"), "summary_ablation")
    draw(table)
