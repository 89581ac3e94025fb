"""`analyze` over bits and choices, against brute force and the problems' known structure."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evostructure as es
from evostructure.learning.discrete.bisection import minimal_subset
from evostructure.learning.discrete.regression import Regression
from evostructure.problems import HIFF, NK, SpinGlass, Trap


@st.composite
def polynomials(draw):
    """A sum of a few products, as a function and its whole table."""
    n = draw(st.integers(2, 7))
    members = st.frozensets(st.integers(0, n - 1), min_size=1, max_size=4)
    terms = draw(st.dictionaries(members, st.integers(-9, 9), max_size=8))

    def f(x):
        return sum(weight * x[list(term)].prod() for term, weight in terms.items()) / 7

    return f, np.reshape([f(np.array(x)) for x in product((0, 1), repeat=n)], (2,) * n)


@given(polynomials(), st.integers(0, 99))
def test_strengths_are_the_root_mean_square_differences(polynomial, seed):
    f, table = polynomial
    found = es.analyze(f, es.Bits(table.ndim), budget=200, rng=seed)
    for i in range(table.ndim):
        assert found.sensitivity[i] == pytest.approx(np.sqrt(np.mean(np.diff(table, axis=i) ** 2)))
    for i, j in combinations(range(table.ndim), 2):
        expected = np.sqrt(np.mean(np.diff(np.diff(table, axis=i), axis=j) ** 2))
        assert found.interactions[i, j] == found.interactions[j, i] == pytest.approx(expected)
        assert (found.interactions[i, j] > 0) == (expected > 1e-9)


@given(st.frozensets(st.integers(0, 99), min_size=1, max_size=5))
def test_bisection_finds_exactly_the_needed_items(needed):
    assert minimal_subset(np.arange(100), lambda s: needed <= set(s)).tolist() == sorted(needed)


@pytest.mark.parametrize("problem", [Trap(60, 5, 1), SpinGlass(8, 1), NK(40, 3, 1)], ids=repr)
@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_a_sparse_sum_is_recovered_exactly_on_any_scale(problem, unit):
    found = es.analyze(lambda x: unit * (problem(x) + 1000), problem.space, budget=10**5, rng=0)
    assert ((found.interactions > 0) == problem.interactions).all()
    assert not np.isnan(found.interactions).any()
    assert "confirmed" in found.message
    assert found.nfev < 3000


def test_single_precision_invents_no_links():
    problem = NK(30, 2, 4)
    found = es.analyze(lambda x: np.float32(problem(x)), problem.space, budget=5000, rng=0)
    assert ((found.interactions > 0) == problem.interactions).all()


@pytest.mark.parametrize(
    "rounding",
    [
        lambda y: float(np.float32(y)) / 3,
        lambda y: float(f"{y:.5g}"),
        lambda y: 1.7 * round(y, 3) - 40,
        lambda y: round(y, 1),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_rounding_is_not_structure(rounding, seed):
    weights = np.random.default_rng(seed).random(20)
    found = es.analyze(
        lambda x: rounding(weights @ x + x[3] * x[7]), es.Bits(20), budget=5000, rng=seed
    )
    assert np.argwhere(np.triu(found.interactions != 0)).tolist() == [[3, 7]]


@pytest.mark.parametrize("budget", [300, 2000])
@pytest.mark.parametrize("seed", range(3))
def test_a_sum_in_single_precision_has_no_links(budget, seed):
    weights = np.random.default_rng(seed).normal(size=20).astype("f4")
    found = es.analyze(
        lambda x: float(weights @ x.astype("f4")) / 3, es.Bits(20), budget=budget, rng=seed
    )
    assert not found.interactions.any()


def test_a_link_of_one_between_large_counts_is_not_rounding():
    weights = np.random.default_rng(0).integers(50, 150, 20)
    found = es.analyze(lambda x: weights @ x + x[3] * x[7], es.Bits(20), budget=2000, rng=0)
    assert [group for group in found.groups if len(group) > 1] == [[3, 7]]


def test_batches_give_the_same_structure():
    problem, sizes = NK(40, 3, 1), []

    def f(points):
        sizes.append(len(points))
        return problem.values(points.astype(np.uint8))

    found = es.analyze(f, problem.space, budget=10**4, rng=0, vectorized=True)
    assert ((found.interactions > 0) == problem.interactions).all()
    assert np.mean(sizes) > 10


@given(st.lists(st.integers(1, 5), min_size=2, max_size=5), st.integers(0, 99))
def test_a_regression_recovers_a_table_of_two_variables(sizes, seed):
    rng, sizes = np.random.default_rng(seed), np.array(sizes)
    table = rng.normal(size=sizes[:2])
    points = rng.integers(sizes, size=(1500, len(sizes)), dtype=np.uint8)
    values, regression = table[points[:, 0], points[:, 1]], Regression(sizes)
    regression.add(points[:100]), regression.add(points[100:])
    for _ in range(3):
        regression.fit(values)
    model = regression.polynomial(rng)
    residuals = [model.residual(model.point(x), np.array([y])) for x, y in zip(points[:50], values)]
    assert np.ptp(residuals) < 0.01


def test_noise_links_no_choices():
    rng = np.random.default_rng(0)
    effects, table = rng.normal(size=(8, 5)), rng.normal(size=(5, 5))

    def f(x):
        return effects[range(8), x].sum() + table[x[2], x[5]] + rng.normal(0, 0.5)

    found = es.analyze(f, es.Choices([range(5)] * 8), budget=3000, rng=0)
    assert np.argwhere(np.triu(found.interactions != 0)).tolist() == [[2, 5]]


@pytest.mark.parametrize("budget", [1, 5, 61, 70, 200, 400])
def test_what_the_budget_left_untested_is_nan_and_never_wrong(budget):
    problem = Trap(60, 4, 2)
    found = es.analyze(problem, budget=budget, rng=0)
    assert found.nfev <= budget
    assert np.isnan(found.interactions).any()
    assert problem.interactions[found.interactions > 0].all()
    assert not problem.interactions[found.interactions == 0].any()
    assert sorted(i for group in found.groups for i in group) == list(range(60))
    assert (found.sensitivity >= 0).all()


def test_noise_is_recognised_and_is_not_taken_for_interaction():
    noise = np.random.default_rng(0)
    found = es.analyze(
        lambda x: x.sum() + 2 * x[1] * x[4] + noise.normal(0, 0.1), es.Bits(12), budget=3000, rng=0
    )
    assert "noisy" in found.message
    assert [group for group in found.groups if len(group) > 1] == [[1, 4]]


def test_a_function_with_no_sparse_model_says_so():
    found = es.analyze(HIFF(64, 1), budget=30000, rng=0)
    assert "no sparse model" in found.message
    assert found.confirmations == 0


@pytest.mark.parametrize("value", [np.nan, np.inf, 3.0])
def test_a_function_that_never_varies_has_no_links(value):
    found = es.analyze(lambda x: value, es.Bits(9), budget=500, rng=0)
    assert len(found.groups) == 9
    assert not found.sensitivity.any()


def test_failed_evaluations_leave_the_other_links():
    def f(x):
        return np.nan if x[0] and x[1] and x[2] else x[3] * x[4] + x[5]

    assert [3, 4] in es.analyze(f, es.Bits(10), budget=2000, rng=0).groups


def test_choices_keep_their_names_and_stay_text():
    space = es.Choices({"<b>": ["red", "green", "blue"], "$_$": [1, 2, 3, 4], "c": [0, 1, 2]})
    found = es.analyze(lambda x: (x[0] == "blue") * (x[1] == 3) + x[2], space, budget=100, rng=0)
    assert found.groups == [[0, 1], [2]]
    assert found.pairs()[["first", "second"]].to_numpy().tolist() == [["<b>", "$_$"]]
    assert found.to_frame().group.to_dict() == {"<b>": 0, "$_$": 0, "c": 1}
    assert "<b>" not in found._repr_html_()
    found.plot().canvas.draw()


def test_too_many_variables_are_refused_before_any_call():
    with pytest.raises(ValueError, match="at most 10000 variables"):
        es.analyze(lambda x: 1 / 0, es.Bits(10**5), budget=10)


@pytest.mark.parametrize(("n", "budget"), [(9, 160), (9, 1000), (20, 170), (20, 500), (120, 400)])
@pytest.mark.parametrize("seed", range(3))
def test_coarse_rounding_is_not_structure_at_any_budget(n, budget, seed):
    weights = 3 * np.random.default_rng(seed).normal(size=n)
    f = lambda x: round(weights @ x + 6 * x[0] * x[1])  # noqa: E731
    found = es.analyze(f, es.Bits(n), budget=budget, rng=seed)
    assert found.interactions[0, 1] != 0
    assert np.argwhere(np.triu(found.interactions > 0)).tolist() in ([], [[0, 1]])


def test_pairs_of_one_step_in_exact_counts_are_kept_when_the_budget_ends():
    assert len(es.analyze(SpinGlass(4, 1), budget=180, rng=0).pairs()) > 20


@pytest.mark.parametrize("seed", range(5))
def test_noise_that_grows_with_the_value_links_nothing(seed):
    rng = np.random.default_rng(seed)
    effects = 3 * rng.normal(size=(4, 4))
    f = lambda x: (effects - effects.max(axis=1)[:, None])[range(4), x].sum() * rng.normal(1, 0.02)  # noqa: E731
    assert es.analyze(f, es.Choices([range(4)] * 4), budget=600, rng=seed).pairs().empty


def test_a_link_seen_at_one_rounded_point_is_not_called_absent():
    weights = 3 * np.random.default_rng(3).normal(size=12)
    f = lambda x: float(f"{weights @ x + 4 * x[0] * x[1]:.3g}")  # noqa: E731
    assert es.analyze(f, es.Bits(12), budget=170, rng=0).interactions[0, 1] != 0


def test_noise_zeroes_no_sensitivity():
    noise = np.random.default_rng(0).normal
    f = lambda x: 0.2 * x[:10].sum() + noise()  # noqa: E731
    found = es.analyze(f, es.Bits(20), budget=1000, rng=0)
    assert found.sensitivity.all()
    assert found.sensitivity[:10].mean() == pytest.approx(0.2, abs=0.06)
    assert found.sensitivity[10:].mean() < 0.1
