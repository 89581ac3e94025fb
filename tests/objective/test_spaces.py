import io
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evostructure as es
from evostructure.objective import archive
from evostructure.objective.tables import read_points

B = [(-5, 5)] * 2
SPACE = es.Space(
    {
        "rate": es.Real(1e-5, 1e-1, log=True),
        "layers": es.Integer(1, 8),
        "solvent": ["water", "ethanol", None],
    }
)
START = {"rate": 0.003, "layers": 2, "solvent": None}


def loss(x):
    return (np.log10(x["rate"]) + 3) ** 2 + abs(x["layers"] - 5) + (x["solvent"] != "water")


def test_the_function_gets_plain_values_inside_the_space():
    calls = []
    result = es.minimize(lambda x: calls.append(x) or loss(x), SPACE, budget=30, rng=0, x0=START)
    assert calls[0] == START
    assert result.x in calls
    assert {(type(x["rate"]), type(x["layers"])) for x in calls} == {(float, int)}
    assert all(1e-5 <= x["rate"] <= 0.1 and 1 <= x["layers"] <= 8 for x in calls)
    assert result.data[0].to_dict("records") == calls
    assert pickle.loads(pickle.dumps(result)).data[0].equals(result.data[0])


def test_a_log_scale_gives_each_factor_of_ten_its_share():
    rates = SPACE.frame(SPACE.sample(4000, np.random.default_rng(0))).rate
    assert np.histogram(np.log10(rates), range(-5, 0))[0] == pytest.approx([1000] * 4, abs=90)


@pytest.mark.parametrize(
    ("space", "method"),
    [
        ({"a": [0, 1, 2], "b": [0, 1]}, "ltga"),
        ({"a": es.Real(0.1, 9, log=True), "b": es.Real(0, 1)}, "sailega"),
    ],
)
def test_thesis_methods_take_a_space_of_their_kind(space, method):
    result = es.maximize(
        lambda x: x["a"] + x["b"], es.Space(space), budget=99, method=method, rng=0
    )
    assert result.fun == sum(result.x.values()) >= 3


@given(
    st.integers(0, 999),
    st.sampled_from([["007", "1.5", "NA"], [None, 1, "a"], [True, False], [(1, 2), 0.1 + 0.2]]),
)
def test_points_come_back_from_a_spreadsheet(seed, options):
    space = es.Space({"a, b": options, 7: es.Integer(-4, 4), "c": es.Real(-1, 1e9)})
    points = space.sample(6, np.random.default_rng(seed))
    sheet = pd.read_csv(io.StringIO(space.frame(points).to_csv()))
    assert read_points(space, sheet.iloc[:, ::-1], "a sheet") == pytest.approx(points, rel=1e-12)


@pytest.mark.parametrize(
    "form", [list, np.array, pd.DataFrame, np.float32, lambda X: np.array(X).repeat(2, 1)[:, ::2]]
)
def test_data_is_free_and_may_be_the_answer(form):
    calls = []
    data = form([[1, 2], [3, 4]]), [-5, np.nan]
    result = es.minimize(lambda x: calls.append(x) or x @ x, B, budget=5, data=data, rng=0)
    assert (result.x.tolist(), result.fun, result.nfev, len(calls)) == ([1, 2], -5, 5, 5)


def test_args_follow_the_point():
    assert es.maximize(lambda x, a, b: a * x.sum() + b, es.Bits(2), budget=9, args=(2, 1)).fun == 5


@pytest.mark.parametrize("space", [B, es.Bits(40), SPACE], ids=repr)
def test_no_call_starts_after_the_time_limit(space, monkeypatch):
    calls = []
    monkeypatch.setattr("evostructure.objective.evaluator.monotonic", lambda: len(calls))
    result = es.minimize(lambda x: calls.append(x) or 1, space, budget=10**6, time_limit=6.5)
    assert (result.nfev, len(calls), result.message) == (7, 7, "Reached the time limit.")


def test_a_masked_value_is_missing():
    for vectorized in (False, True):
        f = lambda x: np.ma.sqrt(x[..., 0]) + 1  # noqa: E731
        assert es.minimize(f, [(-1, 1)], budget=30, rng=0, vectorized=vectorized).fun >= 1


def test_the_hint_beneath_an_exception_works_as_typed_after_later_errors():
    with pytest.raises(IndexError) as caught:
        es.maximize(lambda x, left=[3, 9, 4]: left.pop(), SPACE, budget=9, rng=0)
    note = caught.value.__notes__[0]
    statement, expression = note.split("`")[1].split("; ")
    exec(statement, scope := {})
    assert eval(expression, scope).fun == 9
    assert str(caught.value.result.x) in note


def test_a_displayed_result_leads_with_the_answer_by_name():
    result = es.maximize(lambda x: x["<b>"], es.Space({"<b>": es.Integer(0, 1)}), budget=2)
    assert repr(result).splitlines()[:2] == [
        "fun = 1 after 2 evaluations. Spent the budget.",
        "  <b> = 1",
    ]
    assert "&lt;b&gt; = 1" in result._repr_html_()


def test_the_end_of_a_log_range_is_the_number_given():
    space = es.Space({"C": es.Real(0.01, 1000, log=True)})
    assert space.decode(space.from_unit(np.ones(1))) == {"C": 1000}


def test_a_full_archive_keeps_the_best_and_the_latest(monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 0)
    record, values = archive.Archive(es.Bits(9)), np.random.default_rng(0).random(500)
    for value in values:
        record.add(np.zeros((1, 9)), value[None])
    assert record.added == 500 > archive.FEWEST_ROWS > len(record)
    assert {*np.sort(values)[:10], *values[-10:]} <= set(record.values)


@given(st.lists(st.tuples(st.integers(0, 3), st.floats(-9, 9)), min_size=1))
def test_the_archive_knows_repeats_as_pandas_does(rows):
    record, table = archive.Archive(es.Choices([range(4)])), pd.DataFrame(rows)
    record.add(table[[0]].to_numpy(), table[1].to_numpy())
    groups, distinct = table.groupby(0, sort=False)[1], record.distinct()
    assert distinct.counts.tolist() == groups.size().tolist()
    assert distinct.costs == pytest.approx(groups.mean().to_numpy())
    assert distinct.scatter == pytest.approx((groups.var(ddof=0) * groups.size()).to_numpy())


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: es.Space({"rate": (0.0, 1.0)}), "ambiguous"),
        (lambda: es.Space([es.Real(0, 1)]), "dict"),
        (lambda: es.Space({"a": "abc"}), "list"),
        (lambda: es.Real(0, 1, log=True), "low > 0"),
        (lambda: es.Real(1, 0), "low <= high"),
        (lambda: es.Integer(0.5, 3), "whole"),
        (lambda: es.minimize(loss, SPACE, budget=9, method="ltga"), "mixed method"),
        (lambda: es.minimize(loss, SPACE, budget=9, x0=START | {"layers": 9}), "'layers'"),
        (lambda: es.minimize(loss, SPACE, budget=9, x0={"rate": 0.01}), "'layers'"),
        (lambda: es.minimize(sum, B, budget=9, x0=[1, 2, 3]), "3 columns"),
        (lambda: es.minimize(sum, B, budget=9, data=([[1, 2]], [1, 2])), "shape"),
        (lambda: es.minimize(sum, B, budget=9, time_limit=-1), "time_limit"),
        (lambda: es.minimize(lambda x: 10**400, B, budget=9), "too large"),
    ],
)
def test_bad_input_is_refused_by_name(attempt, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        attempt()
