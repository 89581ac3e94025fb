"""`auto` over bits and choices."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evostructure as es
from evostructure.problems import HIFF, NK, MaxSat, SpinGlass, Trap

SPARSE = [Trap(60, 5, 7), SpinGlass(7, 7), NK(30, 4, 7), MaxSat(40, rng=7)]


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
@pytest.mark.parametrize("warp", [np.exp, np.cbrt, np.arcsinh])
def test_a_monotone_warp_does_not_hide_the_optimum(problem, warp):
    assert solved(problem, lambda value: warp(value / 5), budget=40000).success


def test_it_needs_far_fewer_evaluations_than_a_linkage_tree():
    assert 5 * solved(SPARSE[0]).nfev < solved(SPARSE[0], method="ltga", budget=10**6).nfev


def test_noise_does_not_derail_it():
    noise = np.random.default_rng(0)
    result = es.maximize(lambda x: x.sum() + noise.normal(0, 0.1), es.Bits(50), budget=2000, rng=0)
    assert result.x.all()


def test_no_point_is_paid_for_twice():
    points = []
    es.maximize(lambda x: points.append(x) or HIFF(32)(x), es.Bits(32), budget=3000, rng=0)
    assert len(np.unique(points, axis=0)) == 3000


@given(st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(0, 99))
def test_a_small_space_is_exhausted_and_the_run_then_ends(sizes, seed):
    table = np.random.default_rng(seed).random(sizes)
    space = es.Choices([range(size) for size in sizes])
    result = es.maximize(lambda x: table[tuple(x)], space, budget=10**9, rng=seed)
    assert (result.fun, result.nfev) == (table.max(), table.size)


def test_a_chain_of_choices_is_solved_as_by_dynamic_programming():
    tables = np.random.default_rng(3).random((19, 5, 5))
    best = np.zeros(5)
    for table in tables:
        best = (best[:, None] + table).max(axis=0)

    def chain(x):
        return tables[np.arange(19), x[:-1], x[1:]].sum()

    result = es.maximize(chain, es.Choices([range(5)] * 20), budget=3000, rng=0)
    assert result.fun == pytest.approx(best.max())
    assert len(result.structure.pairs()) == 19


def test_a_constraint_that_returns_infinity_is_respected():
    weights, values = np.random.default_rng(1).integers(1, 30, (2, 14))

    def packed(x):
        return values @ x if weights @ x <= weights.sum() / 2 else -np.inf

    best = max(packed(np.array(x)) for x in product((0, 1), repeat=14))
    assert es.maximize(packed, es.Bits(14), budget=4000, rng=0).fun == best
