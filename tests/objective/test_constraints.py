"""Constraints, over every kind of space."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, NonlinearConstraint, linprog

import evostructure as es
from benchmarks.reals.designs import DESIGNS
from evostructure.objective.constraints import Constraints
from evostructure.objective.feasibility import sample
from evostructure.objective.spaces import Box

SHARES = LinearConstraint(np.ones(4), 1, 1)
RECIPE = np.array([0.5, 0.4, 0.3, -0.2])  # the nearest mixture takes 1/15 from each of three
NEAREST = np.maximum(RECIPE - 1 / 15, 0)


def run(f, space, optimize=es.minimize, **options):
    calls = []
    result = optimize(lambda x: calls.append(x) or f(x), space, rng=0, **options)
    assert result.nfev == len(calls)
    return result, calls


@pytest.mark.parametrize(("noise", "error"), [(0, 1e-5), (1e-3, 0.03)])
def test_a_mixtures_shares_sum_to_one_at_every_call(noise, error):
    draw = np.random.default_rng(0).normal
    f = lambda x: ((x - RECIPE) ** 2).sum() + draw(0, noise)  # noqa: E731
    result, calls = run(f, [(0, 1)] * 4, budget=120, constraints=SHARES)
    assert np.sum(calls, axis=1) == pytest.approx(1, abs=1e-11)
    assert np.min(calls) >= 0
    assert result.x == pytest.approx(NEAREST, abs=error)


@pytest.mark.parametrize("seed", range(3))
def test_a_linear_program_ends_at_its_vertex(seed):
    rng = np.random.default_rng(seed)
    a, cost = rng.normal(size=(6, 4)), rng.normal(size=4)
    limits = a @ rng.uniform(-1, 1, 4) + 0.1
    rule = LinearConstraint(a, ub=limits)
    result, calls = run(cost.dot, [(-1, 1)] * 4, budget=40, constraints=rule)
    assert (calls @ a.T <= limits + 1e-11).all()
    assert result.fun == pytest.approx(linprog(cost, a, limits, bounds=(-1, 1)).fun, abs=1e-6)


@given(st.integers(2, 8), st.integers(0, 10**6))
def test_a_thin_feasible_set_is_sampled(n, seed):
    rng = np.random.default_rng(seed)
    a = rng.normal(size=(n - 1, n))
    sums, slack = a @ rng.uniform(0.1, 0.9, n), rng.choice([0, 1e-3], n - 1)
    rule = Constraints(Box([(0, 1)] * n), LinearConstraint(a, sums - slack, sums + slack))
    points = sample(rule, 5, rng)
    assert len(points) == 5
    assert (np.abs(points @ a.T - sums) <= slack + 1e-10).all()


def test_a_subset_stays_under_its_weight():
    weights, worths = np.random.default_rng(1).integers(1, 30, (2, 12))
    rule = LinearConstraint(weights, ub=60)
    result, calls = run(worths.dot, es.Bits(12), es.maximize, budget=80, constraints=rule)
    assert (calls @ weights <= 60).all()
    subsets = np.array(list(product([0, 1], repeat=12)))
    assert result.fun == (subsets @ worths)[subsets @ weights <= 60].max()


def test_constraints_see_the_users_values_in_a_mixed_space():
    space = es.Space({"a": es.Real(0.01, 10, log=True), "k": es.Integer(1, 8), "s": ["x", "y"]})
    rules = [
        LinearConstraint([1, 1, 0], ub=6),
        NonlinearConstraint(lambda p: p["k"] * (p["s"] == "y"), 0, 2),
    ]
    f = lambda p: p["a"] * p["k"] * (1.5 if p["s"] == "y" else 1)  # noqa: E731
    result, calls = run(f, space, es.maximize, budget=50, constraints=rules)
    assert max(p["a"] + p["k"] for p in calls) <= 6 + 1e-11
    assert result.x == {"a": pytest.approx(4, abs=0.05), "k": 2, "s": "y"}


def test_a_nonlinear_equality_holds_at_the_answer():
    sphere = NonlinearConstraint(lambda x: x @ x, 1, 1)
    result, _ = run(np.sum, [(-2, 2)] * 3, budget=60, constraints=sphere)
    assert result.x @ result.x == pytest.approx(1, abs=1e-9)
    assert result.fun == pytest.approx(-(3**0.5), abs=1e-6)


@pytest.mark.parametrize("name", DESIGNS)
def test_an_engineering_design_reaches_its_best_known_cost(name):
    cost, limits, bounds, best = DESIGNS[name]
    rule = NonlinearConstraint(limits, -np.inf, 0)
    result, _ = run(cost, bounds, budget=50, target=1.001 * best, constraints=rule)
    assert result.success
    assert limits(result.x).max() <= 1e-12


@pytest.mark.parametrize("space", [[(0, 1)] * 2, es.Bits(2)])
@pytest.mark.parametrize(
    "rule", [LinearConstraint([1, 1], 3), NonlinearConstraint(lambda x: x @ x, 3, 4)]
)
def test_with_no_feasible_point_no_budget_is_spent(space, rule):
    result, calls = run(np.sum, space, budget=50, constraints=rule)
    assert (result.success, result.x, calls) == (False, None, [])
    assert "constraints" in result.message


def test_a_campaign_asks_only_for_feasible_plates():
    optimizer = es.Optimizer([(0, 1)] * 4, rng=0, constraints=SHARES)
    for _ in range(5):
        plate = optimizer.ask(8)
        assert plate.sum(axis=1).to_numpy() == pytest.approx(np.ones(8), abs=1e-11)
        optimizer.tell(plate, ((plate - RECIPE) ** 2).sum(axis=1))
    assert optimizer.result().x == pytest.approx(NEAREST, abs=0.05)


@pytest.mark.parametrize(
    ("rule", "error", "words"),
    [
        ({"type": "ineq", "fun": sum}, TypeError, "LinearConstraint or NonlinearConstraint"),
        (LinearConstraint([1, 1, 1], 0, 1), ValueError, "3 columns, for 2 variables"),
        (LinearConstraint([1, 1], 2, 1), ValueError, "lb <= ub"),
        (NonlinearConstraint(lambda x: None, 0, 1), TypeError, "real numbers"),
        (NonlinearConstraint(lambda x: x, 0, [1, 1, 1]), ValueError, "3 limits"),
    ],
)
def test_a_bad_constraint_is_refused_before_any_call(rule, error, words):
    with pytest.raises(error, match=words):
        es.minimize(lambda x: 1 / 0, [(0, 1)] * 2, budget=9, constraints=rule)


@pytest.mark.parametrize("digits", [2, 6])
@pytest.mark.parametrize(
    "rule", [LinearConstraint([1.1, 1.37, 1.93], 1, 1), NonlinearConstraint(np.linalg.norm, 1, 1)]
)
def test_a_plate_that_was_rounded_off_an_equality_has_an_answer(rule, digits, tmp_path):
    options = {"journal": tmp_path / "plates", "constraints": rule}
    optimizer = es.Optimizer([(0, 1)] * 3, rng=0, **options)
    plate = optimizer.ask(6).round(digits)
    optimizer.tell(plate, plate.x0)
    optimizer.tell([[1, 1, 0], [0.5, 0.5, 0.5]], [-1, -1])
    assert es.Optimizer([(0, 1)] * 3, **options).result().fun == plate.x0.min()


@pytest.mark.parametrize("size", [1e-6, 1e6])
@pytest.mark.parametrize("low", [0, -np.inf])
def test_a_nonlinear_constraint_holds_in_any_units(size, low):
    circle = NonlinearConstraint(lambda x: x @ x - size**2, low, 0)
    result, _ = run(lambda x: -x.sum() / size, [(0, 3 * size)] * 2, budget=60, constraints=circle)
    assert result.fun == pytest.approx(-(2**0.5), abs=1e-6)


def test_two_inequalities_can_make_an_equality():
    rule = LinearConstraint([[1, 1, 1, 1], [-2, -2, -2, -2]], ub=[1, -2])
    result, _ = run(lambda x: ((x - RECIPE) ** 2).sum(), [(0, 1)] * 4, budget=60, constraints=rule)
    assert result.x == pytest.approx(NEAREST, abs=1e-5)


def test_an_equality_may_follow_from_the_others():
    rule = NonlinearConstraint(lambda x: [x @ x, 2 * x @ x], [1, 2], [1, 2])
    result, _ = run(np.sum, [(-2, 2)] * 4, budget=80, constraints=rule)
    assert result.fun == pytest.approx(-2, abs=1e-6)


def test_keep_feasible_holds_at_every_call():
    ball = NonlinearConstraint(lambda x: x @ x, 0, 1, keep_feasible=True)
    result, calls = run(np.sum, [(-2, 2)] * 4, budget=300, constraints=ball)
    assert np.square(calls).sum(axis=1).max() <= 1 + 1e-12
    assert result.fun == pytest.approx(-2, abs=1e-6)


def test_a_journal_is_checked_within_tighter_constraints(tmp_path):
    run(np.sum, [(0, 1)] * 4, budget=30, journal=tmp_path / "run")
    calls, rule = [], LinearConstraint(np.ones(4), ub=1)
    f = lambda x: calls.append(x) or x.sum()  # noqa: E731
    es.minimize(f, [(0, 1)] * 4, budget=40, journal=tmp_path / "run", constraints=rule)
    assert np.sum(calls, axis=1).max() <= 1 + 1e-11


def test_a_start_off_the_constraints_is_refused_with_one_that_is_on_them():
    with pytest.raises(ValueError, match=r"misses by 0.5.*\[0.25, 0.25, 0.25, 0.25\]"):
        run(np.sum, [(0, 1)] * 4, budget=9, constraints=SHARES, x0=[0.125] * 4)


def test_a_time_limit_is_not_blamed_on_the_constraints():
    result, _ = run(np.sum, [(0, 1)] * 4, budget=9, constraints=SHARES, time_limit=1e-9)
    assert result.message == "Reached the time limit."


def test_wide_integers_can_share_a_total():
    space = es.Space({name: es.Integer(0, 10**6) for name in "abcd"})
    f = lambda p: ((np.array([*p.values()]) / 10**6 - RECIPE) ** 2).sum()  # noqa: E731
    result, calls = run(f, space, budget=40, constraints=LinearConstraint([1] * 4, 10**6, 10**6))
    assert [sum(p.values()) for p in calls] == [10**6] * 40
    assert np.array([*result.x.values()]) / 10**6 == pytest.approx(NEAREST, abs=0.05)


def test_assignments_are_sampled():
    a = np.vstack([np.kron(np.eye(8), np.ones(8)), np.kron(np.ones(8), np.eye(8))])
    rule = Constraints(es.Bits(64), LinearConstraint(a, 1, 1))
    points = sample(rule, 20, np.random.default_rng(0))
    assert len(np.unique(points, axis=0)) == 20
    assert (points @ a.T == 1).all()
