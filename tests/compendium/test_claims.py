from dataclasses import replace

import pandas as pd
import pytest

from compendium import experiment, quotes
from compendium.claims import Basis, combined_error, compare, conclude, outcomes, tolerance

BASIS = Basis("filled in", held_out=True, null="a constant")


@pytest.mark.parametrize(
    ("published", "kind", "error", "expected"),
    [
        (500, "count", 1, 50),
        (500, "count", 20, 60),
        (0.9, "share", 0, 0.02),
        (0.05, "share", 0, 0.005),
        (80, "percent", 0, 2),
        (0.89, "percent", 0, 0.089),
        (7, "exact", 0, 0),
    ],
)
def test_the_tolerance_is_three_errors_or_the_floor(published, kind, error, expected):
    assert tolerance(published, kind, error) == pytest.approx(expected)


def test_running_less_than_the_thesis_earns_no_wider_tolerance():
    assert combined_error(3, 2, 100, 4) == combined_error(3, 100, 100, 4) == pytest.approx(0.5)
    assert combined_error(3, 400, 100, 4) < 0.5


def test_a_figure_discriminates_if_its_control_would_fail():
    options = {"control": 1.0, "basis": BASIS, "under": "c", "kind": "share"}
    rows = compare("T", ["a", "b", "c"], [0.98, 0.5, 0.5], [0.9, 0.51, None], **options)
    assert rows.verdict.tolist() == ["differs", "reproduced", "differs"]
    assert rows.discriminates.tolist() == [False, True, True]
    with pytest.raises(ValueError, match="no control for 'a'"):
        compare("T", "a", 1, 1, **options | {"control": float("nan")})


def test_a_conclusion_counts_once_on_the_firmest_reading_that_holds():
    printed = replace(BASIS, reading="as printed", variant="the text")
    changed = replace(BASIS, reading="deviation")
    results = {"both": (True, True), "changed": (False, True), "neither": (False, False)}
    rows = pd.concat(
        conclude("S", claim, holds, control=False, basis=basis)
        for claim, pair in results.items()
        for holds, basis in zip(pair, (printed, changed))
    )
    found = outcomes(rows.assign(thesis="cox"))
    assert found.outcome.tolist() == ["as printed", "deviation", "differs"]
    assert found.variant.tolist() == ["the text", "", ""]


def test_evidence_needs_its_conclusion(tmp_path):
    cell = compare("T", "a", 1, 1, control=0, basis=BASIS, under="lost", kind="count")
    with pytest.raises(ValueError, match="not scored: 'lost'"):
        experiment.Experiment("x", str(tmp_path)).save_claims("cox", cell)


@pytest.mark.parametrize(("runs", "small"), [(5, True), (50, False)])
def test_the_finding_names_what_differs_and_a_small_scale(runs, small, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(experiment, "display", lambda text, **_: shown.append(text.data))
    run = experiment.Experiment("x", str(tmp_path))
    run.reserve_finding(runs=(runs, 50))
    failed = conclude("Table 1", "It wins", False, control=False, basis=BASIS, note="It ties.")
    rows = run.save_claims("cox", failed)
    run.state_finding("A tie.", rows)
    assert ("not the replication's" in shown[-1]) == small
    assert "- It wins (Table 1). It ties." in shown[-1]
    assert experiment.verdicts(rows).Verdict.tolist() == ["differs"]


def test_a_quoted_number_follows_its_file(tmp_path):
    (tmp_path / "t.csv").write_text("name,value\na,-1.554\nb,12345.6\n")
    page = (
        "{}<!-- t[name in ['a']] value --> and {}<!-- t value.max() -->, in Table 5.1, "
        "{}<!-- t 100 * (value > 0).mean() -->% at `0.8`, but 0.3"
    )
    stale = page.format("1.64", "7", "1")
    assert quotes.refreshed(stale, tmp_path) == page.format("−1.55", "12,346", "50")
    assert quotes.unsourced(stale) == ["0.3"]
