"""Our error beside that of each peer with twice the rows, our coverage, and our false links."""

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns

from benchmarks.tables.problems import RESULTS
from compendium import style

CASE = ["name", "noise", "rows"]
METHODS = {
    "ours": ("Ours", style.RED, "o"),
    "ours_told": ("Ours, told the bounds", style.PINK, "s"),
    "salib": ("SALib's best, twice the rows", style.BLUE, "^"),
    "chaos": ("Polynomial chaos, twice the rows", style.GREEN, "D"),
}


def read(name: str) -> pd.DataFrame:
    """The runs, with means over both kinds of index."""
    runs = pd.read_csv(RESULTS / f"{name}.csv")
    return runs.assign(
        error=(runs.first_error + runs.total_error) / 2,
        covered=(runs.first_covered + runs.total_covered) / 2,
    )


def summary() -> pd.DataFrame:
    """A row for each case, by our number of rows."""
    ours, peers = read("ours"), read("peers").fillna({"m": 0})
    peers["rows"] //= 2
    errors = peers.pivot_table("error", CASE, ["method", "m"])
    untold, told = (ours[ours.told == told].groupby(CASE) for told in (False, True))
    return pd.DataFrame(
        {
            "ours": untold.error.mean(),
            "ours_told": told.error.mean(),
            "salib": errors.drop(columns="chaos", level=0).min(axis=1),
            "chaos": errors["chaos", 0],
            "covered_ours": untold.covered.mean(),
            "covered_ours_told": told.covered.mean(),
            "covered_salib": peers.groupby(CASE).covered.mean(),
        }
    ).reset_index()


def unlinked() -> pd.DataFrame:
    runs = pd.read_csv(RESULTS / "ours_unlinked.csv")
    runs = runs.assign(tables=1, falsely_linked=runs.linked > 0)
    return runs.groupby("kind")[["tables", "falsely_linked", "pairs", "absent"]].sum()


def draw(cases: pd.DataFrame) -> None:
    style.apply()
    figure, (errors, coverage) = plt.subplots(
        1, 2, figsize=(10, 6), sharey=True, width_ratios=(2, 1)
    )
    labels = [
        f"{case.name}, {'noisy' if case.noise else 'exact'}, {case.rows} rows"
        for case in cases.itertuples()
    ]
    for method, (label, colour, marker) in METHODS.items():
        errors.plot(cases[method], labels, marker, color=colour, label=label)
        if (column := f"covered_{method}") in cases:
            coverage.plot(100 * cases[column], labels, marker, color=colour)
    errors.set(xscale="log", xlabel="Mean absolute error of an index")
    errors.invert_yaxis()
    coverage.axvspan(90, 99, color="0.93", zorder=0)
    coverage.set_xlabel("95% intervals that cover (%)")
    sns.despine(figure, left=True)
    figure.legend(loc="outside upper center", ncols=4)
    figure.savefig(RESULTS / "indices.png")


if __name__ == "__main__":
    cases = summary()
    cases.to_csv(RESULTS / "summary.csv", index=False, float_format="%.4g")
    unlinked().to_csv(RESULTS / "summary_unlinked.csv")
    draw(cases)
