"""Rows of the scorecard, and the one rule that judges them.

A thesis's *conclusions* are what the headline counts. Its published *figures* are evidence, each
under one conclusion. Every row is also judged for a control, to show whether it could have failed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

type Kind = Literal["count", "share", "percent", "exact"]
Reading = Literal["as printed", "filled in", "deviation"]
READINGS = get_args(Reading)  # from the firmest footing to the weakest
OUTCOMES = (*READINGS, "differs")

STANDARD_ERRORS = 3
RELATIVE_FLOOR = 0.1
# The floor is a tenth of the published value, up to this.
LARGEST_FLOOR = {"count": np.inf, "share": 0.02, "percent": 2.0, "exact": 0.0}


@dataclass(frozen=True)
class Basis:
    """What a group of claims rests on.

    `reading` is their weakest footing. They are `held_out` if no reading was chosen by looking at
    them. `null` says in words what gives their controls. `variant` names a reading other than the
    working one, under which the same claims are scored again.
    """

    reading: Reading
    held_out: bool
    null: str
    variant: str = ""

    def __post_init__(self) -> None:
        if self.reading not in READINGS:
            raise ValueError(f"reading must be one of {READINGS}, not {self.reading!r}")


def combined_error(sd: Any, runs: Any, published_runs: Any, published_sd: Any = None) -> Any:
    """The standard error of the difference between a published mean and ours.

    Ours is taken at no fewer than the published runs, so that a small run earns no wider tolerance.
    Our `sd` stands in for the published one if the thesis gives none.
    """
    theirs = sd if published_sd is None else published_sd
    return np.sqrt(theirs**2 / published_runs + sd**2 / np.maximum(runs, published_runs))


def tolerance(published: Any, kind: Kind, error: Any = 0.0) -> Any:
    """The larger of three standard errors and the floor for this kind of figure."""
    floor = np.minimum(RELATIVE_FLOOR * np.abs(published), LARGEST_FLOOR[kind])
    return np.fmax(STANDARD_ERRORS * error, floor)


def compare(
    source: Any,
    claim: Any,
    published: Any,
    reproduced: Any,
    *,
    control: Any,
    basis: Basis,
    under: Any,
    kind: Kind,
    error: Any = 0.0,
) -> pd.DataFrame:
    """Judge published figures against ours, as evidence `under` the conclusion of that name.

    `control` is what the null gives for each figure, and `error` comes from `combined_error`. The
    arguments are scalars, or columns that are matched by position.
    """
    source, claim, under, published, reproduced, control, error = np.broadcast_arrays(
        *map(np.atleast_1d, (source, claim, under, published, reproduced, control, error))
    )
    rows = {"source": source, "claim": claim, "published": published, "reproduced": reproduced}
    rows |= {"tolerance": tolerance(published.astype(float), kind, error), "control": control}
    return _judged(pd.DataFrame(rows), basis).assign(kind="figure", conclusion=under, note="")


def conclude(
    source: str, claim: str, holds: Any, *, control: Any, basis: Basis, note: str = ""
) -> pd.DataFrame:
    """Judge a conclusion: it is published as 1, and reproduced as 1 if it holds or 0 if not.

    `control` is whether the same test holds under the null. `note` explains a failure.
    """
    row = {"source": source, "claim": claim, "published": 1, "reproduced": bool(holds)}
    row |= {"tolerance": 0.0, "control": bool(control)}
    judged = _judged(pd.DataFrame([row]), basis)
    return judged.assign(kind="conclusion", conclusion=claim, note="" if holds else note)


def judge(
    source: str, claim: str, test: Callable, ours: Any, null: Any, basis: Basis, note: str = ""
) -> pd.DataFrame:
    """Conclude by putting one `test` to our results and to the null's."""
    return conclude(source, claim, test(ours), control=test(null), basis=basis, note=note)


def positive(differences: pd.Series) -> bool:
    """Whether the mean is above 0 by more than three standard errors."""
    return bool(differences.mean() > STANDARD_ERRORS * differences.sem())


def agreeing(rows: pd.DataFrame, ending: str = "", variant: str = "") -> str:
    """How many figures are reproduced, as "7 of 8", among those whose claim has this ending."""
    own = rows[
        (rows.kind == "figure") & rows.claim.str.endswith(ending) & (rows.variant == variant)
    ]
    return f"{(own.verdict == 'reproduced').sum()} of {len(own)}"


def outcomes(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each conclusion, with its `outcome`: the firmest reading on which it holds.

    A conclusion that holds on none is represented by its working reading.
    """
    stated = rows[rows.kind == "conclusion"].reset_index(drop=True)
    stated["outcome"] = stated.reading.where(stated.verdict == "reproduced", "differs")
    rank = 2 * stated.outcome.map(OUTCOMES.index) + (stated.variant != "")
    return stated.loc[rank.groupby([stated.thesis, stated.claim], sort=False).idxmin()]


def check(rows: pd.DataFrame) -> None:
    """Refuse claims that are scored twice, and evidence for a conclusion that is not scored."""
    repeated = rows.claim[rows.duplicated(["source", "claim", "variant"])]
    if len(repeated):
        raise ValueError(f"scored twice under one reading: {repeated.iloc[0]!r}")
    if orphans := set(rows.conclusion) - set(rows.claim[rows.kind == "conclusion"]):
        raise ValueError(f"evidence under a conclusion that is not scored: {min(orphans)!r}")


def _judged(rows: pd.DataFrame, basis: Basis) -> pd.DataFrame:
    rows = rows.astype({"published": float, "reproduced": float, "control": float})
    if rows.control.isna().any():
        raise ValueError(f"no control for {rows.claim[rows.control.isna()].iloc[0]!r}")

    def passes(values: pd.Series) -> pd.Series:
        # Rounded, so that a difference of exactly the tolerance passes whatever its last bit.
        return ((values - rows.published).abs() - rows.tolerance).round(12) <= 0

    return rows.drop(columns="control").assign(
        verdict=np.where(passes(rows.reproduced), "reproduced", "differs"),
        reading=basis.reading,
        held_out=basis.held_out,
        control=rows.control,
        discriminates=~passes(rows.control),
        null=basis.null,
        variant=basis.variant,
    )
