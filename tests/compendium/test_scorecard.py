import re
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from compendium import ROOT, charts, quotes, scorecard
from compendium.claims import Basis, compare, conclude
from compendium.experiment import Experiment

DATA = ROOT / "data"


@pytest.fixture
def rows(tmp_path):
    means = pd.read_csv(DATA / "published" / "cox_table_6_1.csv").mean_pmic
    basis = Basis("deviation", held_out=True, null="no structure")
    written = replace(basis, reading="filled in", variant="As written")
    cells = {"control": 0, "under": "first", "kind": "share"}
    names, ours = means.index.map(str), means.where(means < 0.7, 0)
    Experiment("pmic_dtp", str(tmp_path)).save_claims(
        "cox",
        compare("Table 6.1", names, means, ours, basis=basis, **cells),
        compare("Table 6.1", names, means, 9, basis=written, **cells),
        conclude("Table 6.1", "first", True, control=False, basis=basis),
        conclude("Table 6.1", "first", False, control=False, basis=written),
        conclude("Table 6.1", "second", True, control=True, basis=written),
        conclude("Table 6.1", "third", False, control=False, basis=basis),
    )
    return scorecard.gather(tmp_path / "data" / "claims")


def test_the_headline_counts_conclusions_and_not_figures(rows):
    summary = scorecard.summary(rows)
    assert summary.startswith("Of 3 conclusions, 0 hold as printed, 1 with gaps filled in and 1 ")
    assert "[PMIC and DTP](reports/pmic_dtp.ipynb) | 0 | 1 | 1 | 1 | 16 of 18 | 2 |" in summary
    assert scorecard.conclusions(rows).figures_agreeing.tolist() == [16, 0, 0]


def test_a_claim_that_its_control_passes_is_not_counted_as_able_to_fail(rows):
    found = scorecard.metrics(rows)["cox"]
    assert found["conclusions"]["held_out_able_to_fail"] == 2
    assert found["figures"]["held_out_able_to_fail"] == 16  # two published means are 0
    assert found["figures"]["held_out_reproduced"] == 14


def test_a_published_result_without_a_row_is_noticed(rows):
    assert "cox_table_6_1" not in scorecard.unjudged(rows)
    assert scorecard.unjudged(rows)["cox_table_5_2"] == 112
    assert scorecard.unjudged(rows.drop(index=1))["cox_table_6_1"] == 1
    assert {"cox, Table 5.2", "cox, Table 6.1"} & {*scorecard.uncompared(rows)} == {
        "cox, Table 5.2"
    }


def test_the_pictures_show_each_claim_once(rows):
    assert sum(bar.get_width() for bar in scorecard.plot(rows).axes[0].patches) == 3
    axes = scorecard.plot_figures(rows).axes
    assert sum(len(dots.get_offsets()) for ax in axes for dots in ax.collections) == 18
    plt.close("all")


def test_the_committed_scorecard_is_that_of_the_committed_claims():
    summary = scorecard.summary(scorecard.gather(DATA / "claims"))
    assert summary == (DATA / "scorecard.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("path", sorted(DATA.glob("published/*.csv")), ids=lambda path: path.stem)
def test_each_published_table_has_a_reproduced_twin(path):
    theirs, ours = pd.read_csv(path), pd.read_csv(DATA / "reproduced" / path.name)
    assert set(theirs) <= set(ours)
    assert theirs.iloc[:, 0].equals(ours.iloc[:, 0])


def test_the_inventory_says_where_or_why_not():
    for row in scorecard.inventory().itertuples():
        if row.status == "not reproduced":
            assert row.note, row
        else:
            assert row.status in ("compared", "redrawn", "implemented"), row
            assert row.where and (ROOT / row.where).exists(), row


@pytest.mark.parametrize("path", quotes.pages(), ids=lambda path: path.stem)
def test_each_quoted_number_is_its_files_and_the_findings_have_no_other(path):
    """After a rerun, `python -m compendium.quotes` brings the pages up to date."""
    page = path.read_text(encoding="utf-8")
    assert quotes.refreshed(page) == page
    if "findings" in (path.stem, path.parent.name):
        assert quotes.unsourced(page) == []


def test_the_findings_have_the_section_to_which_each_report_links():
    rows = scorecard.gather(DATA / "claims")
    for thesis, name in set(zip(rows.thesis, rows.experiment)):
        page = (ROOT / "docs" / "findings" / f"{thesis}.md").read_text(encoding="utf-8")
        headings = re.findall("^## (.*)", page.lower(), re.MULTILINE)
        assert name in [re.sub(r"\W+", "_", heading) for heading in headings]


def test_both_theses_have_held_out_claims_that_could_fail():
    rows = pd.read_csv(DATA / "scorecard.csv").query("variant.isna() & held_out & discriminates")
    assert rows.thesis.value_counts()[["cox", "oliwa"]].min() >= 40


@pytest.mark.parametrize("name", charts.CHARTS)
def test_a_chart_draws_columns_of_its_table(name):
    table, chart = charts.CHARTS[name]
    drawn = {channel["field"] for channel in chart["encoding"].values()}
    assert drawn - set(pd.read_csv(DATA / f"{table}.csv")) == {"rev"}  # DVC adds the commit
