import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import differential_evolution

from benchmarks.plain_ovlb import BASES, plain_ovlb
from compendium import ROOT
from evostructure.problems import OVLB
from evostructure.problems.base_functions import BASE_FUNCTIONS

FUNCTIONS = range(1, 34)
PINNED = [
    (1, 10, 0, 6463128699868.0),
    (2, 4, 1, 32199.13854093),
    (6, 10, 0, 1481.608235258),
    (7, 5, 2, 169.848521216),
    (9, 10, 3, 998.1117906419),
    (11, 7, 0, 143403.767009),
    (19, 3, 4, 98978096819.37),
    (33, 10, 0, 873329524873.1),
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_the_solution_scores_zero_at_the_published_dimensions(function):
    table = pd.read_csv(ROOT / "data/published/oliwa_table_7_3.csv")
    for groups, dimension in zip(table.groups, table.dimension):
        f = OVLB(function, groups, rng=function)
        assert f.space.n == dimension
        assert f(f.solution) == f.optimum == 0
        assert np.abs(f.solution).max() <= 100


@pytest.mark.parametrize(("ours", "plain"), list(zip(BASE_FUNCTIONS, BASES)))
def test_base_functions_match_their_formulas(ours, plain):
    rng = np.random.default_rng(0)
    for n in (1, 2, 7, 512):
        for scale in (0.01, 1, 200):
            z = rng.uniform(-scale, scale, n)
            assert ours(z) == pytest.approx(plain(z), rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_composite_functions_match_plain_numpy(function):
    rng = np.random.default_rng(function)
    for f in (OVLB(function, 3), OVLB(function, 8), OVLB(function, 5, rotate=False)):
        for x in (rng.uniform(-100, 100, f.space.n), rng.normal(f.solution, 0.3)):
            assert f(x) == pytest.approx(plain_ovlb(f, x), rel=1e-7)


@pytest.mark.parametrize(("function", "groups", "seed", "value"), PINNED)
def test_a_seed_gives_the_same_function_everywhere(function, groups, seed, value):
    f = OVLB(function, groups, seed)
    assert f(np.linspace(-90, 90, f.space.n)) == pytest.approx(value, rel=1e-9)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(1, 33), st.integers(1, 10), st.integers(0, 140))
def test_a_point_has_exactly_the_same_value_in_any_batch(function, groups, count):
    f = OVLB(function, groups)
    points = np.random.default_rng(count).uniform(-100, 100, (count, f.space.n))
    assert f(points).tolist() == [f(x) for x in points]
    assert f(points[::-2]).tolist() == f(points)[::-2].tolist()


@pytest.mark.parametrize("rotate", [True, False])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_interactions_are_the_pairs_that_are_not_additive(function, rotate):
    f = OVLB(function, 5, rotate=rotate)
    base, other = np.random.default_rng(1).normal(f.solution, 0.3, (2, f.space.n))
    steps = np.diag(other - base)
    i, j = np.array(list(combinations(range(f.space.n), 2))).T
    mixed = f(base + steps[i] + steps[j]) - f(base + steps[i]) - f(base + steps[j]) + f(base)
    assert np.array_equal(np.abs(mixed) > 1e-10, f.interactions[i, j])
    assert np.array_equal(f.interactions, f.interactions.T)


def test_each_transformation_can_be_turned_off_alone():
    full = OVLB(2, 4)
    assert all(np.allclose(r @ r.T, np.eye(len(r))) for r in full.rotations)
    assert not OVLB(2, 4, shift=False).solution.any()
    assert OVLB(2, 4, permute=False).permutation.tolist() == list(range(16))
    x = np.linspace(-3, 3, 16)
    assert OVLB(2, 4, shift=False)(x) == pytest.approx(full(x + full.solution))
    assert OVLB(2, 4, rotate=False)(full.solution + x) != pytest.approx(full(full.solution + x))
    assert repr(OVLB(2, 4, rotate=False)) == "OVLB(2, groups=4, rng=0, rotate=False)"


def test_it_pickles_and_scipy_takes_it_as_it_is():
    f = pickle.loads(pickle.dumps(OVLB(1, 2)))
    assert differential_evolution(f, f.space, maxiter=5, polish=False, rng=0).fun < f([0, 0, 0])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: OVLB(0), "function"),
        (lambda: OVLB(34), "function"),
        (lambda: OVLB("C1"), "function"),
        (lambda: OVLB(1, 0), "groups"),
        (lambda: OVLB(1, 11), "groups"),
        (lambda: OVLB(1, 3)(np.zeros(8)), "length 7"),
    ],
)
def test_bad_arguments_are_refused_by_name(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()
