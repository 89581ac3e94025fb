"""Every experiment's claims in one table, with its headline and its pictures."""

from collections import Counter
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from compendium import ROOT, claims, style

PUBLISHED_MEANS = "^(mean_.*|viable_percent|exponent|precision|recall|f_measure)$"
TITLES = {  # in reading order
    "schema_grammar": "Schema Grammar",
    "css_inference": "CSS inference",
    "mutant_spectra": "Mutant spectra",
    "global_optimisation": "Global optimisation",
    "pmic_dtp": "PMIC and DTP",
    "limd": "LIMD",
    "neighbourhoods": "Neighbourhoods",
    "ovlb": "OVLB",
    "sa_linc_r": "SA-LINC-R",
    "sensitivity": "Sensitivity",
    "sailega": "SAILEGA",
}
OUTCOMES = {
    "as printed": ("As printed", style.BLUE),
    "filled in": ("With gaps filled in", style.SKY),
    "deviation": ("Only with a deviation", style.YELLOW),
    "differs": ("Differ", style.RED),
}
AGREEMENTS = {
    "telling": ("Agree, and the control fails", style.BLUE),
    "idle": ("Agree, but so does the control", "0.75"),
    "differs": ("Differ", style.RED),
}


def gather(folder: Path) -> pd.DataFrame:
    """The claims in a folder, each with its `experiment`, in reading order."""
    tables = {path.stem: pd.read_csv(path) for path in folder.glob("*.csv")}
    if not tables:
        raise FileNotFoundError(f"no claims in {folder}: run an experiment into that output first")
    names = sorted(tables, key=list(TITLES).index)
    rows = pd.concat([tables[name].assign(experiment=name) for name in names], ignore_index=True)
    return rows.assign(**rows[["variant", "note"]].astype(object).fillna(""))


def figures(rows: pd.DataFrame) -> pd.DataFrame:
    """The published figures under the working reading, each with its `agreement`."""
    own = rows[(rows.kind == "figure") & (rows.variant == "")]
    passes = np.where(own.discriminates, "telling", "idle")
    return own.assign(agreement=np.where(own.verdict == "differs", "differs", passes))


def conclusions(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each conclusion: its outcome, and how many of the figures under it agree."""
    evidence = figures(rows)
    agree = (evidence.verdict == "reproduced").groupby([evidence.thesis, evidence.conclusion])
    counts = agree.agg(figures="size", figures_agreeing="sum")
    columns = ["thesis", "experiment", "source", "claim", "outcome", "variant", "held_out"]
    stated = claims.outcomes(rows)[[*columns, "null", "discriminates", "note"]]
    stated = stated.join(counts, on=["thesis", "claim"])
    return stated.assign(**stated[list(counts)].fillna(0).astype(int))


def unjudged(rows: pd.DataFrame) -> dict[str, int]:
    """How many means of each published file have no row. A row answers for one equal mean."""
    own, missing = figures(rows), {}
    judged = Counter(zip(own.thesis, map("{:.6g}".format, own.published)))
    for path in sorted((ROOT / "data" / "published").glob("*.csv")):
        means = pd.read_csv(path).filter(regex=PUBLISHED_MEANS).melt().value.dropna()
        needed = Counter((path.stem.split("_")[0], f"{mean:.6g}") for mean in means)
        if count := (needed - judged).total():
            missing[path.stem] = count
        judged -= needed
    return missing


def inventory() -> pd.DataFrame:
    """Every table and figure of the theses, with where it is reproduced or why it is not."""
    paths = sorted((ROOT / "data" / "inventory").glob("*.csv"))
    return pd.concat(pd.read_csv(p, keep_default_na=False).assign(thesis=p.stem) for p in paths)


def uncompared(rows: pd.DataFrame) -> list[str]:
    """The items that the inventory calls compared, and no claim names as its source."""
    listed, sources = inventory().query("status == 'compared'"), set(zip(rows.thesis, rows.source))
    return [", ".join(key) for key in zip(listed.thesis, listed["item"]) if key not in sources]


def counts(rows: pd.DataFrame) -> dict[str, dict[str, int]]:
    stated, evidence = claims.outcomes(rows), figures(rows)

    def tally(own: pd.DataFrame, agrees: pd.Series) -> dict[str, int]:
        tested = own.held_out & own.discriminates
        sums = {
            "reproduced": agrees,
            "reproduced_by_control_too": agrees & ~own.discriminates,
            "held_out_able_to_fail": tested,
            "held_out_reproduced": tested & agrees,
        }
        return {"all": len(own)} | {name: int(flags.sum()) for name, flags in sums.items()}

    outcomes = {key.replace(" ", "_"): int((stated.outcome == key).sum()) for key in OUTCOMES}
    return {
        "conclusions": tally(stated, stated.outcome != "differs") | outcomes,
        "figures": tally(evidence, evidence.verdict == "reproduced"),
    }


def metrics(rows: pd.DataFrame) -> dict:
    """The counts in all, and for each thesis."""
    return counts(rows) | {thesis: counts(own) for thesis, own in rows.groupby("thesis")}


def headline(rows: pd.DataFrame) -> str:
    return (
        "Of {all} conclusions, {as_printed} hold as printed, {filled_in} with gaps filled in and "
        "{deviation} only with a deviation; {differs} differ."
    ).format(**counts(rows)["conclusions"])


def summary(rows: pd.DataFrame) -> str:
    """The headline and a Markdown table of the experiments, with links from the project's root."""

    def line(thesis: str, name: str, own: pd.DataFrame) -> list:
        stated, evidence = counts(own).values()
        agreeing = "{reproduced:,} of {all:,}".format(**evidence) if evidence["all"] else "–"
        idle = f"{evidence['reproduced_by_control_too']:,}" if evidence["all"] else "–"
        return [thesis, name, *(stated[key.replace(" ", "_")] for key in OUTCOMES), agreeing, idle]

    numbers = [label for label, _ in OUTCOMES.values()]
    numbers += ["Figures that agree", "Of those, a control agrees too"]
    table = [
        ["Thesis", "Experiment", *numbers],
        ["---"] * 2 + ["--:"] * len(numbers),
        *(
            line(thesis.title(), f"[{TITLES[name]}](reports/{name}.ipynb)", own)
            for (thesis, name), own in rows.groupby(["thesis", "experiment"], sort=False)
        ),
        line("**All**", "", rows),
    ]
    lines = [f"| {' | '.join(map(str, cells))} |" for cells in table]
    return "\n".join([headline(rows), "", *lines, ""])


def plot(rows: pd.DataFrame) -> Figure:
    """Each experiment's conclusions by outcome, beside the share of its figures that agree."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 5), sharey=True)
    stated, evidence, names = claims.outcomes(rows), figures(rows), rows.experiment.unique()
    _stack(left, pd.crosstab(stated.experiment, stated.outcome).reindex(names), OUTCOMES)
    agreements = pd.crosstab(evidence.experiment, evidence.agreement).reindex(names)
    totals = agreements.sum(axis=1)
    _stack(right, 100 * agreements.div(totals, axis=0), AGREEMENTS, numbered=False)
    for place, total in enumerate(totals):
        right.text(102, place, f"of {total:,.0f}", va="center", size=9)
    theses = rows.groupby("experiment").thesis.first().str.title()
    left.set_yticks(range(len(names)), [f"{theses[name]}: {TITLES[name]}" for name in names])
    left.set(title="Conclusions that hold", xlabel="Conclusions")
    right.set(title="The figures under them", xlabel="Published figures (%)", xlim=(0, 100))
    left.locator_params("x", integer=True)
    left.invert_yaxis()
    return figure


def plot_figures(rows: pd.DataFrame) -> Figure:
    """Published figures against ours: for each thesis, those that chose a reading and the rest."""
    evidence = figures(rows)
    theses = evidence.thesis.unique()
    figure, axes = plt.subplots(len(theses), 2, figsize=(9, 3.9 * len(theses)), squeeze=False)
    for pair, thesis in zip(axes, theses):
        for ax, held_out in zip(pair, [False, True]):
            own = evidence[(evidence.thesis == thesis) & (evidence.held_out == held_out)]
            for key, (label, colour) in AGREEMENTS.items():
                dots = own[own.agreement == key]
                look = {"marker": "X" if key == "differs" else "o", "alpha": 0.7, "lw": 0}
                ax.scatter(dots.published, dots.reproduced, 18, colour, label=label, **look)
            for scale in (ax.set_xscale, ax.set_yscale):
                scale("symlog", linthresh=1, linscale=3)
            ax.autoscale_view()
            ax.axline((0, 0), (1, 1), color="0.4", linewidth=0.6, zorder=0)
            kind = "held out" if held_out else "not held out"
            ax.set(title=f"{thesis.title()}: {len(own):,} figures {kind}", ylabel="Ours")
            ax.set_xlabel("Published (linear up to 1, then logarithmic)")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _stack(ax: Axes, table: pd.DataFrame, kinds: dict, numbered: bool = True) -> None:
    table = table.reindex(columns=list(kinds)).fillna(0)
    starts = table.cumsum(axis=1) - table
    for key, (label, colour) in kinds.items():
        bars = ax.barh(range(len(table)), table[key], left=starts[key], color=colour, label=label)
        if numbered:
            labels = [n or "" for n in table[key].astype(int)]
            ink = "w" if colour in (style.BLUE, style.RED) else "k"
            ax.bar_label(bars, labels, label_type="center", size=9, color=ink)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2 if numbered else 1)
    ax.grid(False, axis="y")
