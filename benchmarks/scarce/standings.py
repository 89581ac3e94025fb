"""The comparison that the races with scarce evaluations share. A higher `score` is better."""

import matplotlib.pyplot as plt
import pandas as pd

from benchmarks.scarce.task import RESULTS
from compendium import style

METHODS = {
    "auto": style.METHODS["auto"],
    "optuna_gp": ("Optuna, GP sampler", style.BLUE),
    "tpe": ("Optuna, TPE", style.GREEN),
    "evolution": ("Regularised evolution", style.PURPLE),
    "random": ("Random search", style.GREY),
}
PEERS = list(METHODS)[1:]
RUN = ["problem", "seed"]


def read(race: str) -> pd.DataFrame:
    """Every run. An ablation's `method` is the part that it does without."""
    folder = RESULTS / race
    files = [folder / "peers.csv", folder / "ours.csv", *folder.glob("ablation.csv")]
    return pd.concat(map(pd.read_csv, files), ignore_index=True)


def report(race: str, runs: pd.DataFrame, groups: dict[str, list[str]], measure: str) -> None:
    racing = runs[runs.method.isin(METHODS)]
    grouped = pd.concat(
        runs[runs.problem.isin(problems)].assign(group=group) for group, problems in groups.items()
    )
    means = grouped.groupby(["group", "method", "evaluations"]).apply(_mean).reset_index()
    tables = {
        "summary": means[means.method.isin(METHODS)],
        "summary_problems": racing.groupby(["problem", "method", "evaluations"])[["best", "score"]]
        .mean()
        .reset_index(),
        "summary_duels": _duels(grouped),
    }
    for name, table in tables.items():
        table.to_csv(RESULTS / race / f"{name}.csv", index=False, float_format="%.5g")
    _draw(tables["summary"], list(groups), measure).savefig(RESULTS / race / "scores.png")


def _mean(runs: pd.DataFrame) -> pd.Series:
    """The mean over problems, and its error: from run to run, or else from problem to problem."""
    each = runs.groupby("problem").score
    error = (
        each.mean().sem() if each.size().min() == 1 else (each.sem() ** 2).sum() ** 0.5 / len(each)
    )
    return pd.Series({"score": each.mean().mean(), "se": error, "runs": len(runs)})


def _duels(runs: pd.DataFrame) -> pd.DataFrame:
    """Our score less a rival's on the same instances, after as many evaluations or half as many."""
    is_ours, columns = runs.method == "auto", ["group", *RUN]
    pairs = runs[is_ours].merge(runs[~is_ours], on=columns, suffixes=("", "_rival"))
    pairs = pairs[(pairs.evaluations_rival / pairs.evaluations).isin([1, 2])]
    pairs = pairs.assign(score=pairs.score - pairs.score_rival, rival=pairs.method_rival)

    def duel(rows: pd.DataFrame) -> pd.Series:
        counts = {"won": (rows.score > 1e-6).sum(), "lost": (rows.score < -1e-6).sum()}
        return pd.concat([_mean(rows).rename({"score": "lead"}), pd.Series(counts)])

    keys = ["group", "rival", "evaluations", "evaluations_rival"]
    return pairs.groupby(keys).apply(duel).reset_index()


def _draw(means: pd.DataFrame, groups: list[str], measure: str) -> plt.Figure:
    style.apply()
    figure, axes = plt.subplots(
        1, len(groups), figsize=(3.5 + 3 * len(groups), 3.8), sharey=True, squeeze=False
    )
    for ax, group in zip(axes[0], groups):
        for shift, (method, (label, colour)) in enumerate(METHODS.items(), -2):
            rows = means[(means.group == group) & (means.method == method)]
            x = rows.evaluations * 1.015**shift
            ax.errorbar(x, rows.score, rows.se, marker="o", ms=4, color=colour, label=label)
        ax.set(xscale="log", xlabel="Evaluations", title=group.capitalize())
        ax.set_xticks(ticks := sorted(set(means.evaluations)), ticks)
        ax.minorticks_off()
    axes[0, 0].set_ylabel(f"{measure} ± standard error")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure
