import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evostructure as es
from evostructure.plots import meter
from evostructure.plots.labels import abridge

pytestmark = pytest.mark.filterwarnings("error")
LONG = "concentration of the second reagent in vessel "
NAMES = [LONG + "A", LONG + "B", "price $ per $unit", "温度"]
TABLE = pd.DataFrame(np.tile([[0, 0, 1, 1], [1, 1, 0, 0], [0, 0, 0, 0]], (2, 1)), columns=NAMES)


@given(st.lists(st.text("ab ", max_size=30), unique=True), st.integers(9, 20))
def test_abridged_names_stay_distinct(names, width):
    short = abridge(names, width)
    assert len(set(short)) == len(names)
    assert all(a == b if len(a) < width - 6 else len(b) <= width + 5 for a, b in zip(names, short))


def test_a_grammar_is_drawn_with_distinct_literal_names():
    figure = es.infer_grammar(TABLE, rng=0).plot()
    figure.canvas.draw()
    labels = [label.get_text() for label in figure.axes[1].get_yticklabels()]
    assert len(set(labels)) == 4 and "price $ per $unit" in labels
    assert labels[3] in ("温度", r"\u6e29\u5ea6")
    nodes = "".join(text.get_text() for text in figure.axes[0].texts)
    assert "A=" in nodes and "B=" in nodes
    plt.close(figure)


def test_a_structure_is_drawn_with_distinct_literal_names():
    X = pd.DataFrame(np.random.default_rng(0).random((40, 4)), columns=NAMES)
    found = es.analyze_samples(X, X[NAMES[0]] * X[NAMES[1]] + X[NAMES[2]] * X[NAMES[3]])
    figures = found.plot(), found.plot_effects(), found.plot_pairs()
    for figure in figures:
        figure.draw_without_rendering()
        assert figure.get_facecolor()[3] == 1  # or a dark page would show through
        plt.close(figure)
    ticks = {label.get_text() for label in figures[0].axes[0].get_yticklabels()}
    for labels in ticks, {ax.get_xlabel() for ax in figures[1].axes}:
        assert len(labels) == 4 and "price $ per $unit" in labels
    assert "mathjax_ignore" in found._repr_html_()
    assert "mathjax_ignore" in found.pairs()._repr_html_()


def test_tables_with_dollar_signs_are_not_typeset():
    frame = es.infer_grammar(TABLE, rng=0).to_frame()
    assert "mathjax_ignore" in frame.sort_values("order")._repr_html_()
    assert type(es.infer_grammar(["110", "111"]).to_frame()) is pd.DataFrame


def test_a_notebook_forgets_a_figure_that_it_has_shown(monkeypatch):
    figure = es.infer_grammar(["110", "111"]).plot()
    figure._repr_html_()
    assert plt.fignum_exists(figure.number)
    monkeypatch.setattr(plt, "get_backend", lambda: "inline")
    figure._repr_html_()
    assert not plt.fignum_exists(figure.number)


@pytest.mark.parametrize("method", ["offline", "online"])
def test_only_long_inference_shows_progress(method, monkeypatch, capsys):
    monkeypatch.setattr(meter, "is_watched", lambda: True)
    for quiet in (np.inf, -1):
        monkeypatch.setattr(meter, "QUIET", quiet)
        es.infer_grammar(TABLE, method=method)
        assert ("Inferring a grammar" in capsys.readouterr().err) == (quiet < 0)


def test_the_classifier_refuses_labels_in_another_order():
    with pytest.raises(ValueError, match="different orders"):
        es.GrammarClassifier().fit(TABLE, pd.Series(list("abcabc"))[::-1])


def test_a_power_of_ten_does_not_cover_a_long_name():
    x = np.random.default_rng(0).random(40)
    figure = es.analyze_samples({LONG: 1e-7 * x}, x).plot_effects()
    figure.draw_without_rendering()
    axis = figure.axes[0].xaxis
    assert not axis.label.get_window_extent().overlaps(axis.offsetText.get_window_extent())
    plt.close(figure)


def test_what_cannot_be_drawn_says_why():
    X = pd.DataFrame(np.random.default_rng(0).random((40, 2)), columns=["heat", "time"])
    with pytest.raises(ValueError, match="list of pairs"):
        es.analyze_samples(X, X.heat * X.time).plot_pairs(("heat", "time"))
    with pytest.raises(ValueError, match="under 10 distinct samples"):
        es.analyze_samples(X[:5], X.heat[:5]).plot_effects()
