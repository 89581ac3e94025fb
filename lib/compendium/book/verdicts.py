"""The parts of the book that are computed from data/scorecard.csv, as Markdown."""

from html import escape
from typing import Any

import pandas as pd

from compendium import ROOT, scorecard

EVIDENCE = {
    "claim": "Figure",
    "verdict": "Verdict",
    "published": "Published",
    "reproduced": "Ours",
    "tolerance": "Tolerance",
    "control": "Control",
}


def substitutions() -> dict[str, str]:
    """The text for each `{{ name }}` in the docs."""
    rows = pd.read_csv(ROOT / "data" / "scorecard.csv").fillna({"variant": "", "note": ""})
    parts = {"verdict": verdict, "experiments": experiments, "claims": claims}
    return {
        f"{thesis}_{name}": write(own)
        for thesis, own in rows.groupby("thesis")
        for name, write in parts.items()
    }


def verdict(rows: pd.DataFrame) -> str:
    stated, figures = scorecard.counts(rows).values()
    return (
        "**{reproduced} of {all} conclusions hold:** {as_printed} as printed, {filled_in} with "
        "gaps filled in and {deviation} only with a deviation. Of those that were held out and "
        "able to fail, {held_out_reproduced} of {held_out_able_to_fail} hold. "
    ).format(**stated) + (
        "{reproduced:,} of {all:,} published figures agree, though a control agrees too with "
        "{reproduced_by_control_too:,}."
    ).format(**figures)


def experiments(rows: pd.DataFrame) -> str:
    """A table of one thesis's experiments, with links to each report and to its claims."""
    lines = ["| Report | Conclusions that hold | Figures that agree |", "|---|--:|--:|"]
    for name, own in rows.groupby("experiment", sort=False):
        stated, figures = (
            "{reproduced:,} of {all:,}".format(**found) if found["all"] else "–"
            for found in scorecard.counts(own).values()
        )
        report = f"[{scorecard.TITLES[name]}](/reports/{name}.ipynb)"
        lines.append(f"| {report} | [{stated}](#claims-{name}) | {figures} |")
    return "\n".join(lines)


def claims(rows: pd.DataFrame) -> str:
    """Each experiment's conclusions, folded over their evidence, with those that differ first."""
    parts = []
    for name, own in rows.groupby("experiment", sort=False):
        stated = scorecard.conclusions(own)
        stated = stated.sort_values("outcome", key=lambda o: o != "differs", kind="stable")
        parts += [
            f"(claims-{name})=\n### {scorecard.TITLES[name]}",
            f"The method and the plots are in the report, [](/reports/{name}.ipynb)",
            *(_conclusion(row, scorecard.figures(own)) for row in stated.itertuples()),
        ]
    return "\n\n".join(parts)


def _conclusion(row: Any, figures: pd.DataFrame) -> str:
    label, colour = scorecard.OUTCOMES[row.outcome]
    label = "Differs" if row.outcome == "differs" else f"Holds {label.lower()}"
    facts = [
        row.note,
        f"Reading: {row.variant}." if row.variant else "",
        f"The control ({row.null}) {'fails' if row.discriminates else 'passes too'}.",
        f"The claim is {'held out' if row.held_out else 'not held out'}.",
    ]
    evidence = figures[figures.conclusion == row.claim].sort_values("verdict", kind="stable")
    evidence = evidence[list(EVIDENCE)].rename(columns=EVIDENCE)
    table = evidence.to_html(index=False, border=0, float_format="{:,.6g}".format, na_rep="–")
    return (
        f'<details class="claim" style="border-color: {colour}">'
        f"<summary>{escape(row.claim)} <small>{escape(row.source)} · <b>{label}</b></small>"
        f"</summary><p>{escape(' '.join(facts).strip())}</p>{table if len(evidence) else ''}"
        "</details>"
    )
