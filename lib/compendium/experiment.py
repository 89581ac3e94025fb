"""A notebook's connection to the compendium: its trials, and the files that it reads and writes."""

from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from compendium import ROOT, style
from compendium.trials import run_trials


class Experiment:
    """One notebook's run.

    `output` is a folder, absolute or relative to the project. `scheduler` is the address of a Dask
    scheduler for the trials, or empty to run them on this machine.
    """

    def __init__(self, name: str, output: str, scheduler: str = "") -> None:
        self.name, self.output, self.scheduler = name, ROOT / output, scheduler
        style.apply()

    def trials(self, trial: Callable, settings: Iterable[dict]) -> pd.DataFrame:
        """The rows of `trial(rng=..., **setting)` for each setting, computed in parallel."""
        return run_trials(trial, settings, scheduler=self.scheduler)

    def published(self, name: str) -> pd.DataFrame:
        return pd.read_csv(ROOT / "data" / "published" / f"{name}.csv")

    def save_table(self, name: str, table: pd.DataFrame, folder: str = "reproduced") -> None:
        path = self._path("data", folder, f"{name}.csv")
        table.to_csv(path, index=False, float_format="%.7g", lineterminator="\n")

    def save_figure(self, name: str, figure: Figure) -> None:
        path = self._path("figures", self.name, f"{name}.png")
        figure.savefig(path, bbox_inches="tight", metadata={"Software": None})

    def save_claims(self, thesis: str, *claims: pd.DataFrame) -> pd.DataFrame:
        """Hand rows from `compare` and `conclude` to the scorecard, and return them."""
        rows = pd.concat(claims, ignore_index=True)
        rows.insert(0, "thesis", thesis)
        self.save_table(self.name, rows, "claims")
        return rows

    def _path(self, *parts: str) -> Path:
        path = self.output.joinpath(*parts)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
