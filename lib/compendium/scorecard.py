"""Every experiment's claims in one table, with its summary and its picture."""

from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium import ROOT, style

COLUMNS = ["thesis", "source", "claim", "published", "reproduced", "tolerance", "verdict"]
MEANS = "^(mean_.*|viable_percent|exponent|precision|recall|f_measure)$"  # in data/published
TITLES = {
    "css_inference": "CSS inference",
    "pmic_dtp": "PMIC and DTP",
    "sa_linc_r": "SA-LINC-R",
    "sailega": "SAILEGA",
    "ovlb": "OVLB",
}
VERDICTS = {"reproduced": (style.BLUE, "o"), "differs": (style.RED, "X")}


def gather(folder: Path) -> pd.DataFrame:
    """The claims in a folder, each with its `experiment` and its `kind`: figure or conclusion."""
    tables = [
        pd.read_csv(path).assign(experiment=path.stem) for path in sorted(folder.glob("*.csv"))
    ]
    rows = pd.concat(tables) if tables else pd.DataFrame(columns=[*COLUMNS, "experiment"])
    is_conclusion = (rows.published == 1) & (rows.tolerance == 0)
    rows = rows.assign(kind=np.where(is_conclusion, "conclusion", "figure"))
    return rows.sort_values("thesis", kind="stable", ignore_index=True)


def published_means() -> dict[str, list[float]]:
    """The means in each file of data/published."""
    paths = sorted((ROOT / "data" / "published").glob("*.csv"))
    return {
        p.stem: pd.read_csv(p).filter(regex=MEANS).melt().value.dropna().tolist() for p in paths
    }


def unjudged(rows: pd.DataFrame) -> dict[str, int]:
    """How many means of each published file have no row. A row answers for one equal mean."""
    figures = rows[rows.kind == "figure"]
    judged, missing = Counter(zip(figures.thesis, map("{:.6g}".format, figures.published))), {}
    for name, means in published_means().items():
        needed = Counter((name.split("_")[0], f"{mean:.6g}") for mean in means)
        if count := (needed - judged).total():
            missing[name] = count
        judged -= needed
    return missing


def counts(rows: pd.DataFrame) -> dict[str, int]:
    agrees = rows.verdict == "reproduced"
    return {"claims": len(rows), "reproduced": int(agrees.sum()), "differs": int((~agrees).sum())}


def metrics(rows: pd.DataFrame) -> dict:
    """The counts in all, and for each thesis."""
    return counts(rows) | {thesis: counts(own) for thesis, own in rows.groupby("thesis")}


def summary(rows: pd.DataFrame) -> str:
    """A Markdown table of the experiments, with links from the project's root."""

    def score(own: pd.DataFrame, kind: str) -> str:
        found = counts(own[own.kind == kind])
        return "{reproduced} of {claims}".format(**found) if found["claims"] else "–"

    parts = [
        (thesis.title(), f"[{_title(name)}](reports/{name}.ipynb)", own)
        for (thesis, name), own in rows.groupby(["thesis", "experiment"], sort=False)
    ]
    lines = [
        "| Thesis | Experiment | Figures reproduced | Conclusions that hold |",
        "|---|---|--:|--:|",
    ]
    lines += [
        f"| {thesis} | {link} | {score(own, 'figure')} | {score(own, 'conclusion')} |"
        for thesis, link, own in [*parts, ("**All**", "", rows)]
    ]
    return "\n".join(lines) + "\n"


def _title(experiment: str) -> str:
    return TITLES.get(experiment, experiment.replace("_", " ").capitalize())


def plot(rows: pd.DataFrame) -> Figure:
    """Published against reproduced figures, beside each experiment's verdicts."""
    figure, (wide, unit, bars) = plt.subplots(1, 3, figsize=(13, 4.3))
    figures = rows[rows.kind == "figure"]
    values = figures[["published", "reproduced"]].astype(float)
    is_share = (values.abs().max(axis=1) <= 1) & figures.tolerance.between(0.02, 1)
    _scatter(unit, figures[is_share], "Scores and shares")
    _scatter(wide, figures[~is_share], "Counts, percentages and other values")
    # Linear below the smallest published value, so that an exact 0 of ours has a place.
    smallest = values.published[~is_share & (values.published > 0)].to_numpy().min(initial=1)
    for scale in (wide.set_xscale, wide.set_yscale):
        scale("symlog", linthresh=10 ** np.floor(np.log10(smallest)))
    wide.tick_params("x", labelsize=8)
    wide.autoscale_view()

    for name, own in rows.groupby("experiment", sort=False):
        found, left = counts(own), 0
        for verdict, (colour, _) in VERDICTS.items():
            bar = bars.barh(_title(name), found[verdict], left=left, color=colour)
            left += found[verdict]
        bars.bar_label(bar, ["{reproduced}/{claims}".format(**found)], padding=3, size=9)
    bars.use_sticky_edges = False
    bars.margins(x=0.2)
    bars.set(title="Figures and conclusions", xlabel="Claims", xlim=(0, None))
    bars.invert_yaxis()
    bars.grid(False, axis="y")
    return figure


def _scatter(ax: Axes, figures: pd.DataFrame, title: str) -> None:
    ends = [figures.published.min(), figures.published.max()]
    ax.plot(ends, ends, color="0.6", linewidth=0.8, zorder=1)
    for verdict, (colour, marker) in VERDICTS.items():
        own = figures[figures.verdict == verdict]
        label = f"{verdict.title()} ({len(own)})"
        ax.scatter(
            own.published, own.reproduced, 24, colour, marker=marker, alpha=0.7, lw=0, label=label
        )
    ax.set(title=title, xlabel="Published", ylabel="Ours")
    ax.legend(loc="upper left")
