import matplotlib.pyplot as plt
import pandas as pd
import pytest

from compendium import ROOT, claims, scorecard
from compendium.experiment import Experiment


@pytest.fixture
def rows(tmp_path):
    means = pd.read_csv(ROOT / "data" / "published" / "cox_table_6_1.csv").mean_pmic
    null = {"control": 0, "basis": claims.Basis("filled in", False, "no structure")}
    Experiment("pmic_dtp", str(tmp_path)).save_claims(
        "cox",
        claims.compare(
            "Table 6.1",
            means.index.map(str),
            means,
            means.where(means < 0.7, 0),
            kind="share",
            under="a conclusion",
            **null,
        ),
        claims.conclude("Table 6.1", "a conclusion", True, **null),
    )
    return scorecard.gather(tmp_path / "data" / "claims")


def test_figures_and_conclusions_are_counted_apart(rows):
    assert (
        "| Cox | [PMIC and DTP](reports/pmic_dtp.ipynb) | 16 of 18 | 1 of 1 |"
        in scorecard.summary(rows)
    )
    assert scorecard.metrics(rows)["cox"] == {"claims": 19, "reproduced": 17, "differs": 2}


def test_a_published_mean_without_a_row_is_noticed(rows):
    assert "cox_table_6_1" not in scorecard.unjudged(rows)
    assert scorecard.unjudged(rows)["cox_table_5_2"] == 112
    assert scorecard.unjudged(rows.drop(index=1))["cox_table_6_1"] == 1


def test_the_picture_shows_each_figure_once(rows):
    axes = scorecard.plot(rows).axes
    assert sum(len(dots.get_offsets()) for ax in axes for dots in ax.collections) == 18
    plt.close("all")
