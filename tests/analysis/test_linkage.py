from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen
from sklearn.metrics import precision_recall_fscore_support

from evostructure.analysis.linkage import (
    checking_cost,
    linc,
    linc_r,
    nonmonotonicity,
    retrieval,
    tightness,
)
from evostructure.analysis.sensitivity import linear_svr, relieff, weight_paths
from evostructure.analysis.surrogate_linkage import sa_linc_r, split
from evostructure.problems.composite import BASES, Composite, linkage_configuration
from evostructure.surrogates.svr import PukSVR

UNIT = [(0, 1)] * 6
seeds = st.integers(0, 1000)


def symmetric(upper, n):
    matrix = np.zeros((n, n))
    matrix[np.triu_indices(n, 1)] = upper
    return matrix + matrix.T


def generations(f, n=6, count=3):
    return [(X, f(X)) for X in np.random.default_rng(0).random((count, 100, n))]


@given(seeds)
def test_linc_is_equations_4_4_to_4_7(seed):
    rng = np.random.default_rng(seed)
    table, population = rng.random((2,) * 4), rng.integers(2, size=(5, 4))
    flip = np.eye(4, dtype=int)

    def f(X):
        return table[tuple(X.T)]

    expected = [
        np.abs(f(population ^ i ^ j) - f(population ^ i) - f(population ^ j) + f(population)).mean()
        for i, j in combinations(flip, 2)
    ]
    np.testing.assert_allclose(linc(f, population), symmetric(expected, 4))


def test_limd_sees_through_the_square_that_misleads_linc():
    def squared_traps(X):  # eqs. 4.10 and 4.11, with two blocks
        ones = X.reshape(-1, 2, 5).sum(axis=2)
        return np.where(ones == 5, 5, 4 - ones).sum(axis=1) ** 2

    population = list(product([0, 1], repeat=10))
    others = ~np.eye(10, dtype=bool)
    blocks = np.kron(np.eye(2), np.ones((5, 5))) * others > 0
    assert np.array_equal(linc(squared_traps, population) > 0, others)
    assert np.array_equal(linc(squared_traps, population, nonmonotonicity) > 0, blocks)


@pytest.mark.parametrize("name", BASES)
def test_linc_r_finds_the_links_that_each_base_function_declares(name):
    f, calls = Composite([(name, 4), ("sphere", 2)], (-5, 5)), []
    population = np.random.default_rng(0).uniform(-5, 5, (3, 6))
    found = linc_r(lambda X: calls.append(len(X)) or 1e6 + f(X), population, f.space, rng=1)
    assert np.array_equal(found > 0, f.interactions)
    assert sum(calls) == 3 * checking_cost(6)
    assert f(f.solution) == 0


def test_base_functions_against_scipy_and_by_hand():
    x = np.array([0.5, -1.0, 2.0])
    ackley = -20 * np.exp(-0.2 * np.sqrt(1.75)) - np.exp(2 / 3) + 20 + np.e
    expected = {"rosenbrock": rosen(x), "star_rosenbrock": 1255, "schwefel_1_2": 2.75}
    expected |= {"rastrigin": 25.25, "increasing_sphere": 10.75, "ackley": ackley}
    assert {name: Composite([(name, 3)], (-5, 5))(x) for name in expected} == pytest.approx(
        expected
    )


def test_checks_that_meet_nan_are_left_out():
    def f(X):
        return np.where(X[:, 0] + X[:, 1] == 2, np.nan, X[:, 1] * X[:, 2])

    np.testing.assert_array_equal(linc(f, [[0, 0, 0]]), symmetric([np.nan, 0, 1], 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: linc(np.sum, [[0, 2]]), "zeros and ones"),
        (lambda: linc(np.sum, [[0, 1]]), "one value a row"),
        (lambda: linc_r(np.sum, [0.5] * 6, UNIT), "2-D"),
        (lambda: linc_r(np.sum, [[0.5]], UNIT), "1 genes"),
        (lambda: next(sa_linc_r([(np.ones((3, 6)), [1, 2])], UNIT)), "one fitness value"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_tightness_of_a_chain():
    # The linkage sets are {0, 1}, {0, 1, 2} and {1, 2}.
    np.testing.assert_allclose(tightness(symmetric([1, 0, 1], 3))[0], [1, 2 / 3, 1 / 3])


@given(seeds)
def test_retrieval_agrees_with_scikit_learn(seed):
    found, true = np.random.default_rng(seed).random((2, 28)) < 0.5
    expected = precision_recall_fscore_support(true, found, average="binary")[:3]
    assert retrieval(symmetric(found, 8), symmetric(true, 8)) == pytest.approx(expected)


def test_split_turns_table_8_1_into_table_8_2():
    table = [41, 26, 5, 6, 5, 22, 4, 5, 4, 4, 4, 4, 6, 5, 3]
    assert np.array_equal(split(symmetric(table, 6) / 100), linkage_configuration(1).interactions)


@given(seeds)
def test_split_is_the_best_of_all_cuts(seed):
    values = np.random.default_rng(seed).exponential(size=10)

    def scatter(cut):
        return sum(side.var() * len(side) for side in (values[values > cut], values[values <= cut]))

    best = min(np.sort(values)[:-1], key=scatter)
    assert np.array_equal(split(symmetric(values, 5)), symmetric(values > best, 5))


def test_linc_r_perturbs_a_population_that_has_its_seed():
    f, population = linkage_configuration(1), np.random.default_rng(0).random((20, 6))
    assert np.array_equal(linc_r(f, population, UNIT, rng=0) > 0, f.interactions)


@pytest.mark.parametrize("surrogate", [None, PukSVR()])
@pytest.mark.parametrize("number", [1, 2, 7])
def test_sa_linc_r_finds_the_published_links(number, surrogate):
    f = linkage_configuration(number)
    *_, last = sa_linc_r(generations(f, count=5), UNIT, surrogate, rng=0)
    assert np.array_equal(last.linked, f.interactions)


@pytest.mark.parametrize(
    "f",
    [
        lambda X: X.sum(axis=1),
        lambda X: (X**2).sum(axis=1),
        lambda X: np.sin(6 * X).sum(axis=1),
        lambda X: np.exp(4 * X) @ np.arange(6),
        lambda X: np.sin(1e6 * X.sum(axis=1)),
    ],
)
def test_sa_linc_r_invents_no_links_where_the_published_split_does(f):
    assert not any(each.linked.any() for each in sa_linc_r(generations(f), UNIT, rng=0))
    assert all(each.linked.any() for each in sa_linc_r(generations(f), UNIT, confirm=False, rng=0))


def test_sa_linc_r_on_constant_fitness_duplicates_and_one_gene():
    flat, clones = generations(lambda X: np.ones(len(X))), [(np.full((9, 6), 0.5), np.ones(9))]
    for history in (flat, clones, generations(np.ravel, n=1)):
        *_, last = sa_linc_r(history, UNIT[: history[0][0].shape[1]], rng=0)
        assert not last.strengths.any() and not last.linked.any()


@pytest.mark.parametrize(
    "method", [lambda *a: weight_paths(*a, rng=0), lambda *a: linear_svr(*a, rng=0), relieff]
)
def test_sensitivities(method):
    X = np.random.default_rng(0).random((200, 4))
    y = X @ [2, 8, 1, 4]
    assert method(X * [1, 1e-3, 1e6, 1], y).argsort().tolist() == [2, 0, 3, 1]
    assert not method(X, np.ones(200)).any()
    assert not method(np.ones((200, 4)), y).any()
    assert method(np.repeat(X, 2, axis=0), np.repeat(y, 2)).argmax() == 1
    assert method(X[:, [1]], X[:, 1])[0] > 0
