"""`auto` over bits and choices."""

from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import LinearConstraint, NonlinearConstraint

import evostructure as es
from evostructure.problems import HIFF, NK, MaxSat, OneMax, SpinGlass, Trap

SPARSE = [Trap(60, 5, 7), SpinGlass(7, 7), NK(40, 4, 7), MaxSat(40, rng=7)]


def solved(problem, warp=float, **options):
    options = {"budget": 10**5, "target": warp(problem.optimum), "rng": 0} | options
    return es.maximize(lambda x: warp(problem(x)), problem.space, **options)


@pytest.mark.parametrize("problem", SPARSE, ids=repr)
def test_a_sparse_sum_is_solved_and_described_without_a_target(problem):
    result = es.maximize(problem, budget=6000, rng=0)
    assert result.fun == problem.optimum
    assert "confirmed" in result.structure.message
    assert problem.interactions[result.structure.interactions > 0].all()


@pytest.mark.parametrize("problem", [*SPARSE[:3], HIFF(64, 7)], ids=repr)
@pytest.mark.parametrize("warp", [np.exp, np.arcsinh])
def test_a_monotone_warp_does_not_hide_the_optimum(problem, warp):
    assert solved(problem, lambda value: warp(value / 5), budget=40000).success


def test_it_needs_far_fewer_evaluations_than_a_linkage_tree():
    assert 5 * solved(SPARSE[0]).nfev < solved(SPARSE[0], method="ltga", budget=10**6).nfev


@pytest.mark.parametrize("problem", SPARSE[:3], ids=repr)
@pytest.mark.parametrize(
    "rounding", [lambda y: float(f"{y / 7:.5g}"), lambda y: float(np.float32(y / 7)) / 3]
)
def test_rounding_costs_little(problem, rounding):
    rounded = solved(problem, rounding)
    assert problem(rounded.x) == problem.optimum
    assert rounded.nfev < 1.5 * solved(problem).nfev + 100


def test_ranks_alone_reveal_a_sparse_sum():
    problem, heights = NK(40, 4, 1), np.random.default_rng(0).exponential(size=1000).cumsum()
    rough = partial(np.interp, xp=np.linspace(0, 1, 1000), fp=heights)
    assert solved(problem, rough, budget=15000).success


def test_a_trap_is_escaped_by_ranks_though_its_optimum_is_not_the_complement():
    table = 4.0 - np.bitwise_count(np.arange(32)).clip(0, 4)
    table[0b11110] = 5
    heights = np.random.default_rng(0).exponential(size=101).cumsum()

    def f(x):
        return heights[int(table[x.reshape(-1, 5) @ 2 ** np.arange(5)].sum())]

    assert es.maximize(f, es.Bits(100), budget=10**5, target=heights[-1], rng=0).nfev < 6000


@pytest.mark.parametrize(("problem", "sd"), [(OneMax(50), 1), (Trap(36, 3, 1), 0.3)], ids=repr)
def test_under_noise_the_answer_is_the_true_optimum(problem, sd):
    noise = np.random.default_rng(0)
    result = es.maximize(
        lambda x: problem(x) + noise.normal(0, sd), problem.space, budget=8000, rng=0
    )
    assert problem(result.x) == problem.optimum
    assert ((result.structure.interactions > 0) == problem.interactions).all()


def test_on_a_plateau_it_does_as_well_as_random_search():
    """A point in 64 is off the plateau, so random search fails in 500 once in 2,600 runs."""
    for seed in range(10):
        options = {"budget": 10**4, "target": 1, "rng": seed}
        assert es.maximize(lambda x: float(x[:6].all()), es.Bits(100), **options).nfev < 1000


@pytest.mark.parametrize("problem", [*SPARSE[:3], HIFF(64, 7)], ids=repr)
def test_a_vectorized_function_gets_real_batches(problem):
    sizes = []

    def f(points):
        sizes.append(len(points))
        return problem.values(points.astype(np.uint8))

    options = {"budget": 10**5, "target": problem.optimum, "rng": 0, "vectorized": True}
    result = es.maximize(f, problem.space, **options)
    assert result.success
    assert np.mean(sizes) > 10
    assert es.maximize(f, problem.space, **options).nfev == result.nfev


def test_with_few_variables_a_larger_budget_begins_as_a_small_one_does():
    problem = NK(14, 3, 0)

    def first_points(budget):
        points, options = [], {"budget": budget, "rng": 0, "callback": lambda run: run.nfev == 25}
        es.maximize(lambda x: points.append(x) or problem(x), problem.space, **options)
        return points

    assert np.array_equal(first_points(200), first_points(10_000))


def test_constraints_hold_at_every_call_of_a_long_run():
    weights, values = np.random.default_rng(1).integers(1, 30, (2, 12))
    limits = [
        LinearConstraint(weights, ub=weights.sum() / 2),
        NonlinearConstraint(lambda x: x[0] * x[1], 0, 0),
    ]
    points = [x for x in product((0, 1), repeat=12) if weights @ x <= weights.sum() / 2]
    allowed = {x: values @ x for x in points if not x[0] * x[1]}
    options = {"budget": 5000, "target": max(allowed.values()), "constraints": limits, "rng": 0}
    assert es.maximize(lambda x: allowed[tuple(x)], es.Bits(12), **options).success


def test_it_climbs_from_x0():
    problem, x0 = Trap(200, 8, 0), np.ones(200, int)
    x0[0] = 0  # one block in 25 is a step from its optimum, and the others are there
    calls = es.maximize(problem, x0=x0, budget=10**4, target=problem.optimum - 0.11, rng=0).nfev
    assert calls < 300


def test_only_the_test_for_noise_pays_for_a_point_twice():
    points, problem = [], HIFF(64)
    es.maximize(lambda x: points.append(x) or problem(x), es.Bits(64), budget=3000, rng=0)
    assert len(np.unique(points, axis=0)) > 2985


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 99))
def test_a_small_space_is_exhausted_and_the_run_then_ends(sizes, seed):
    table = np.random.default_rng(seed).random(sizes)
    space = es.Choices([range(size) for size in sizes])
    result = es.maximize(lambda x: table[tuple(x)], space, budget=10**9, rng=seed)
    assert result.fun == table.max()
    assert table.size <= result.nfev <= table.size + 12


def test_a_chain_of_choices_is_solved_as_by_dynamic_programming():
    tables = np.random.default_rng(3).random((19, 5, 5))
    best = np.zeros(5)
    for table in tables:
        best = (best[:, None] + table).max(axis=0)

    def chain(x):
        return tables[np.arange(19), x[:-1], x[1:]].sum()

    result = es.maximize(chain, es.Choices([range(5)] * 20), budget=12000, rng=0)
    assert result.fun == pytest.approx(best.max())
    assert len(result.structure.pairs()) == 19


def test_a_constraint_that_returns_infinity_is_respected():
    weights, values = np.random.default_rng(1).integers(1, 30, (2, 14))

    def packed(x):
        return values @ x if weights @ x <= weights.sum() / 2 else -np.inf

    best = max(packed(np.array(x)) for x in product((0, 1), repeat=14))
    assert es.maximize(packed, es.Bits(14), budget=12000, rng=0).fun == best
