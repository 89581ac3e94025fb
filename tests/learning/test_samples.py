import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evostructure as es
from evostructure.learning.table import explain
from evostructure.problems.composite import linkage_configuration

pytestmark = pytest.mark.filterwarnings("error")
X = np.random.default_rng(0).uniform(-1, 1, (400, 5))
x, NOISE = X.T, np.random.default_rng(1).normal(size=400)


def analyze(X, y):
    return es.analyze_samples(X, y, rng=0)


def links(structure):
    return {f"{i}{j}" for i, j in np.argwhere(np.triu(structure.interactions > 0))}


@pytest.mark.parametrize("number", [2, 4])
def test_oliwas_configurations(number):
    f, X = linkage_configuration(number), np.random.default_rng(number).random((1000, 6))
    found = analyze(X, f(X))
    assert np.array_equal(found.interactions > 0, f.interactions)
    assert found.nfev == 0 and found.r2 > 0.99 and found.r2 == found.scores[found.surrogate]


@settings(max_examples=6)
@given(st.integers(0, 1000))
def test_random_sparse_polynomials_with_weights_far_apart(seed):
    rng = np.random.default_rng(seed)
    pairs = [sorted(rng.choice(5, 2, replace=False)) for _ in range(3)]
    y = sum(10.0 ** rng.integers(7) * x[i] ** rng.integers(1, 3) * x[j] for i, j in pairs)
    assert links(analyze(X, y)) == {f"{i}{j}" for i, j in pairs}


@pytest.mark.parametrize(
    ("y", "expected"),
    [
        (np.abs(x[0]) + (x[1] > 0.3) + np.sin(9 * x[2]) + np.exp(3 * x[3]), ""),
        (x.sum(axis=0) + NOISE * x[0] * x[1], ""),
        (1e9 + x.sum(axis=0), ""),
        (x[0] * x[1] * x[2], "01 02 12"),
        (100 * np.exp(x[0] * x[1]) + x[2] * x[3] + NOISE / 10, "01 23"),
        (np.maximum(x[0], x[1]) + x[2], "01"),
        (np.sin(6 * x[0]) * np.sin(6 * x[1]) + NOISE / 10, "01"),
    ],
)
def test_links(y, expected):
    found = analyze(X, y)
    assert links(found) == set(expected.split())
    assert found.r2 < 0.95 or not np.isnan(found.interactions).any()


def test_ishigamis_function_has_its_analytic_total_variances():
    X = np.random.default_rng(0).uniform(-np.pi, np.pi, (1000, 3))
    found = analyze(X, np.sin(X[:, 0]) * (1 + 0.1 * X[:, 2] ** 4) + 7 * np.sin(X[:, 1]) ** 2)
    joint = 0.08 * np.pi**8 / 225
    expected = [(1 + 0.02 * np.pi**4) ** 2 / 2 + joint, 49 / 8, joint]
    np.testing.assert_allclose(found.sensitivity**2, expected, rtol=0.05)
    assert found.interactions[0, 2] ** 2 == pytest.approx(joint, rel=0.05)


def test_correlated_and_skewed_columns():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(500, 4)) + 2 * rng.normal(size=(500, 1))
    assert not links(analyze(z, np.abs(z[:, 0]) + z[:, 1] ** 2 + np.sin(z[:, 2])))
    found = analyze(np.exp(z), z[:, 0] * z[:, 1] + z[:, 2])
    assert (links(found), found.surrogate) == ({"01"}, "log polynomial")


@pytest.mark.parametrize("rows", [2, 9, 30, 400])
def test_noise_or_too_few_rows_cannot_tell(rows):
    found = analyze(X[:rows], NOISE[:rows])
    assert found.message.startswith("Cannot tell") and "other" not in found.message
    assert np.array_equal(np.isnan(found.interactions), ~np.eye(5, dtype=bool))
    assert len(found.groups) == 5 and (found.sensitivity > 0).all()
    assert not found.to_frame().total_low.any()


def test_a_clear_link_shows_through_a_poor_fit():
    found = analyze(X, 2 * x[0] * x[1] + NOISE)
    assert links(found) == {"01"} and np.isnan(found.interactions[2, 3]) and found.r2 < 0.5


def test_repeated_rows_are_not_more_evidence():
    assert not links(analyze(np.repeat(X[:40], 25, axis=0), np.repeat(NOISE[:40], 25)))


def test_pairs_that_never_vary_together_are_untested():
    design = np.kron(np.eye(3), np.linspace(0.1, 1, 10)[:, None])
    assert np.isnan(analyze(design, design.sum(axis=1)).interactions).sum() == 6


def test_constants_and_one_column():
    assert not analyze(X, np.ones(400)).interactions.any()
    found = analyze(np.c_[x[0], np.ones(400)], x[0] ** 2)
    assert found.sensitivity[0] > found.sensitivity[1] == 0
    assert analyze(X[:, :1], x[0]).groups == [[0]]


def test_a_long_table_is_sampled(monkeypatch):
    monkeypatch.setattr(explain, "MOST_ROWS", 100)
    found = analyze(X, x[0] * x[1])
    assert links(found) == {"01"} and "on 100 samples" in found.message


def test_a_frame_of_mixed_columns():
    metal = np.array(["tin", "zinc", "iron"])[np.digitize(x[1], [-0.3, 0.3])]
    frame = pd.DataFrame({"heat": x[0], "metal": metal, "<b>": x[2] > 0, "lid": x[3] > 0})
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(x[4], "D")
    y = x[0] * (metal == "zinc") + (frame["<b>"] ^ frame.lid) + x[4]
    for table in (frame, frame.astype({"metal": "category", "lid": "boolean", "heat": object})):
        found = analyze(table, y)
        assert found.groups == [[0, 1], [2, 3], [4]]
        assert found.pairs().values[:, :2].tolist() == [["<b>", "lid"], ["heat", "metal"]]
    assert "<b>" not in found._repr_html_()


def test_an_interaction_spread_over_many_categories():
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(15, size=(1200, 3)), rng.normal(size=(15, 15))
    frame, (a, b, c) = pd.DataFrame(codes).astype("category"), codes.T
    assert links(analyze(frame, effects[a, b] + effects[0, c])) == {"01"}
    assert not links(analyze(frame, effects[1, b] + effects[0, c] + rng.normal(size=1200) / 3))


def test_booleans_alone():
    bits = X[:, :4] > 0
    assert links(analyze(bits, bits[:, 0] ^ bits[:, 1] ^ bits[:, 2])) == {"01", "02", "12"}
    assert not links(analyze(bits, np.float32(bits @ [0.1, 0.7, 1.3, 2.9])))


def test_form_units_and_scale_do_not_matter():
    whole = np.round(100 * X)
    y = whole[:, 0] * whole[:, 1] + 50 * whole[:, 2]
    expected = analyze(whole, y)
    forms = whole.tolist(), whole.astype("i1"), whole.astype("f4"), np.repeat(whole, 2, 1)[:, ::2]
    for form in (*forms, whole * [1e-9, 1, 1e9, 1, 1] + [0, 1e3, 0, 0, 0]):
        found = analyze(form, list(1e200 * y))
        np.testing.assert_allclose(found.interactions / 1e200, expected.interactions)
        np.testing.assert_allclose(found.sensitivity / 1e200, expected.sensitivity, atol=0.1)


def frame(values):
    return pd.DataFrame({"a": [1, 2, 3], "b": values}, index=["p", "q", "r"])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (frame([1, np.nan, 3]), [1, 2, 3], "column 'b' has a missing value in row 'q'"),
        (frame(["u", "v", None]), [1, 2, 3], "column 'b' has a missing value in row 'r'"),
        (frame([1, "n/a", 3]), [1, 2, 3], "column 'b' holds 'n/a' in row 'q'"),
        (frame(["1", "2", "3,5"]), [1, 2, 3], "column 'b' holds '3,5' in row 'r'"),
        (frame([1, 2, np.inf]), [1, 2, 3], "column 'b' holds inf in row 'r'"),
        (frame([1j, 2, 3]), [1, 2, 3], "column 'b' holds 1j in row 'p'"),
        ([[1, 2], [3, "x"]], [1, 2], "column 1 holds 'x' in row 1"),
        ([[1, 2], [3]], [1, 2], "row 1 of X differs in length"),
        (frame(0), [1, None, 3], "y has a missing value in row 1"),
        (frame(0), ["a", "b", "c"], "y holds 'a' in row 0"),
        (frame(0), [1, 2], "X has 3 rows, but y has 2"),
        (frame(0), frame(0), "one number for each row"),
        (frame(0), frame(0).a[::-1], "different orders"),
        ([1, 2, 3], [1, 2, 3], "one column for each variable"),
        (np.empty((0, 2)), [], "shape"),
        (np.ones((2, 501)), [1, 2], "at most 500 columns"),
        (
            pd.DataFrame({"id": [f"r{i}" for i in range(400)]}),
            NOISE,
            "'id' has 400 different texts",
        ),
    ],
)
def test_bad_tables_name_the_cause(X, y, message):
    with pytest.raises(ValueError, match=message):
        analyze(X, y)


DAYS = pd.date_range("2020", periods=400)


@pytest.mark.parametrize("days", [DAYS.date, DAYS.to_period("D"), DAYS.tz_localize("CET")])
def test_every_kind_of_date_is_a_number(days):
    found = analyze({"day": days, "a": x[0], "b": x[1]}, np.arange(400) * x[0] + x[1])
    assert (found.names, found.groups) == (["day", "a", "b"], [[0, 1], [2]])


def test_unrelated_row_labels_are_matched_by_position():
    frame = pd.DataFrame(X, pd.MultiIndex.from_product([range(40), range(10)]))
    assert analyze(frame, pd.Series(x[0] * x[1])).groups[0] == [0, 1]


@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda a: f"{a:.2f}".replace(".", ","), "numbers as text.*decimal="),
        (lambda a: f"{a:.0%}", "numbers as text"),
        (lambda a: f"{5 * round(3 * a)} mg/L", "numbers as text"),
        (lambda a: f"${9000 * a:,.0f}", "numbers as text"),
        (lambda a: f"{12 * a:02.0f}:30", "times as text.*to_datetime"),
        (lambda a: f"{1 + 9 * a:.0f} Jan 2024", "times as text"),
        (lambda a: f"batch {hash(a):x}", "different texts.*drop it"),
    ],
)
def test_numbers_times_and_names_held_as_text_are_refused(form, message):
    a = np.abs(x[0])
    with pytest.raises(ValueError, match=f"column 'dose' .*{message}.*astype\\('category'\\)"):
        analyze({"dose": list(map(form, a)), "b": x[1]}, a * x[1])


def test_labels_that_look_alike_are_named():
    metal = np.array(["tin", "Tin", "zinc"])[np.digitize(x[1], [-0.3, 0.3])]
    assert "both 'Tin' and 'tin'" in analyze({"metal": metal, "a": x[0]}, x[0]).message


@pytest.mark.parametrize("step", [1, -1])
def test_the_shares_of_a_mixture_are_refused_by_name(step):
    shares = np.random.default_rng(0).dirichlet([1, 1, 1], 400)
    soil = pd.DataFrame(shares, columns=["sand", "silt", "clay"]).assign(rain=x[0])
    named = ", ".join(map(repr, ["sand", "silt", "clay"][::step]))
    with pytest.raises(ValueError, match=f"columns {named} depend on each other"):
        analyze(soil.iloc[:, ::step], 2 * soil.sand + soil.silt)


def test_a_column_name_in_place_of_y_is_refused():
    with pytest.raises(TypeError, match="y must be a table or array, not str"):
        analyze(X, "yield")


@pytest.mark.parametrize("scale", [1, 1e-40])
def test_the_plot_leaves_unlinked_pairs_white_and_has_room_for_long_names(scale):
    frame = pd.DataFrame(X).add_prefix("a very long name " * 20)
    figure = analyze(frame, scale * x[0] * x[1]).plot()
    figure.canvas.draw()
    image = figure.axes[0].images[0]
    assert (image.to_rgba(image.get_array()) == 1).all(axis=2).sum() == 25 - 2


@pytest.mark.parametrize("case", ["mixture", "copy", "reciprocal", "square", "space"])
def test_columns_that_others_determine_have_no_sure_share(case):
    rng = np.random.default_rng(0)
    u, wide = rng.random((300, 2)), rng.random((15, 20))
    X = {
        "mixture": rng.dirichlet([2, 2, 2], 11),
        "copy": np.c_[wide[:, 0], wide],
        "reciprocal": np.c_[u[:, 0], 1 / u[:, 0], u[:, 1]],
        "square": np.c_[u[:, 0], (u[:, 0] - 0.5) ** 2, u[:, 1]],
        "space": rng.dirichlet([2, 2, 2], 200),
    }[case]
    space = [(0, 1)] * 3 if case == "space" else None
    found = es.analyze_samples(X, 2 * X[:, 0] + X[:, 2], space=space)
    assert found.to_frame()[["total_low", "total_high"]].values[:2].tolist() == [[0, 1]] * 2
    assert "columns 0, 1" in found.message


def test_dates_may_span_centuries():
    years = np.random.default_rng(0).integers(1200, 2000, 60)
    found = es.analyze_samples({"built": (years - 1970).astype("M8[Y]").astype("M8[s]")}, years)
    curve = found.effect("built")
    assert curve["mean"].to_numpy() == pytest.approx(curve.index.year, abs=1.1)


@pytest.mark.parametrize("form", ["pH {}", "kr {},50", "{} miles per hour"])
def test_numbers_among_words_are_not_silently_labels(form):
    amounts = np.arange(100) % 20
    try:
        said = es.analyze_samples({"a": list(map(form.format, amounts))}, amounts).message
    except ValueError as error:
        said = str(error)
    assert "olumn 'a'" in said and ("numbers" in said)


def test_a_fixed_variable_is_named_and_leaves_no_pair_in_doubt():
    space = es.Space({"a": es.Real(0, 1), "k": es.Integer(1, 5), "z": ["only"]})
    found = es.analyze(lambda x: x["a"] * x["k"], space, budget=100, rng=0)
    assert not found.interactions[2].any() and "'z'" in found.message


def test_a_record_without_its_space_says_what_the_indices_refer_to():
    frame = pd.DataFrame(np.random.default_rng(0).random((40, 2)), columns=["a", "b"])
    frame["fun"] = frame.a + frame.b
    assert "space=" in es.analyze_samples(frame).message
    space = es.Space({"a": es.Real(0, 1), "b": es.Real(0, 1)})
    assert "space=" not in es.analyze_samples(frame, space=space).message
