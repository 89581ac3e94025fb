"""A notebook's connection to the compendium: its trials, and the files that it reads and writes."""

from collections.abc import Callable, Iterable
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib.figure import Figure

from compendium import ROOT, claims, style
from compendium.trials import run_trials

FOOTINGS = {
    "as printed": "as printed",
    "filled in": "with gaps filled in",
    "deviation": "only with a deviation",
}


class Experiment:
    """One notebook's run.

    `output` is a folder, absolute or relative to the project. `scheduler` is the address of a Dask
    scheduler for the trials, or empty to run them on this machine.
    """

    def __init__(self, name: str, output: str, scheduler: str = "") -> None:
        self.name, self.output, self.scheduler = name, ROOT / output, scheduler
        self._caveat = ""
        style.apply()
        pd.set_option("display.max_colwidth", None)

    def reserve_finding(self, **scale: tuple[float, float]) -> None:
        """Keep this place, at the top of the notebook, for what `state_finding` will say.

        Each keyword is a parameter, with its value here and its value in the replication.
        """
        short = [
            f"`{name}` is {ours:,}, not {full:,}"
            for name, (ours, full) in scale.items()
            if ours < full
        ]
        if short:
            self._caveat = (
                f"> **A small run:** {'; '.join(short)}. Its verdicts are not the replication's, "
                f"which are in `reports/{self.name}.ipynb`.\n\n"
            )
        waiting = Markdown(self._caveat + "*The finding appears here when the last cell has run.*")
        display(waiting, display_id=self.name)

    def state_finding(self, text: str, rows: pd.DataFrame | None = None) -> None:
        """Put the finding in its place, with the tally of the `rows` from `save_claims`."""
        tally = "" if rows is None else f"\n\n{_tally(rows, self.name)}"
        finding = Markdown(f"{self._caveat}**Finding.** {text}{tally}")
        display(finding, display_id=self.name, update=True)

    def trials(self, trial: Callable, settings: Iterable[dict]) -> pd.DataFrame:
        """The rows of `trial(rng=..., **setting)` for each setting, computed in parallel."""
        return run_trials(trial, settings, scheduler=self.scheduler)

    def published(self, name: str) -> pd.DataFrame:
        return pd.read_csv(ROOT / "data" / "published" / f"{name}.csv")

    def save_table(self, name: str, table: pd.DataFrame, folder: str = "reproduced") -> None:
        path = self._path("data", folder, f"{name}.csv")
        table.to_csv(path, index=False, float_format="%.7g", lineterminator="\n")

    def save_figure(self, name: str, figure: Figure) -> None:
        """Save a figure, and show that file: drawing it again would take as long."""
        path = self._path("figures", self.name, f"{name}.png")
        figure.savefig(path, bbox_inches="tight", metadata={"Software": None})
        plt.close(figure)
        display(Image(path))

    def save_claims(self, thesis: str, *judged: pd.DataFrame) -> pd.DataFrame:
        """Hand rows from `compare` and `conclude` to the scorecard, and return them."""
        rows = pd.concat(judged, ignore_index=True)
        claims.check(rows)
        rows.insert(0, "thesis", thesis)
        self.save_table(self.name, rows, "claims")
        return rows

    def _path(self, *parts: str) -> Path:
        path = self.output.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def verdicts(rows: pd.DataFrame) -> pd.DataFrame:
    """The conclusions among the rows, in words, each with its evidence: a table to show."""
    figures = rows[(rows.kind == "figure") & (rows.variant == "")]
    agree = (figures.verdict == "reproduced").groupby(figures.conclusion)
    evidence = agree.sum().astype(str) + " of " + agree.size().astype(str)
    stated = claims.outcomes(rows)
    table = {
        "Source": stated.source,
        "Conclusion": stated.claim,
        "Verdict": ("holds " + stated.outcome.map(FOOTINGS)).fillna("differs"),
        "Figures that agree": [evidence.get(claim, "–") for claim in stated.claim],
        "Held out": stated.held_out.map({True: "yes", False: "no"}),
        "Control": stated.null + stated.discriminates.map({True: ": fails", False: ": passes"}),
    }
    return pd.DataFrame(table).set_index(["Source", "Conclusion"])


def _tally(rows: pd.DataFrame, name: str) -> str:
    stated = claims.outcomes(rows)
    counts = stated.outcome.value_counts()
    held = [f"{counts[key]} {words}" for key, words in FOOTINGS.items() if key in counts]
    failed = stated[stated.outcome == "differs"]
    text = f"Conclusions that hold: {len(stated) - len(failed)} of {len(stated)}"
    text += f" ({', '.join(held)})." if held else "."
    if len(failed):
        section = f"../docs/findings/{rows.thesis[0]}.md#{name.replace('_', '-')}"
        text += f" These differ, as [the findings]({section}) explain:\n"
    lines = [f"- {row.claim} ({row.source}). {row.note}".strip() for row in failed.itertuples()]
    return "\n".join([text, *lines])
