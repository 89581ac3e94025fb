"""The problems over bits against their definitions, brute force and a transfer matrix."""

import pickle
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evostructure.problems import HIFF, NK, MaxSat, ModularTwoMax, OneMax, SpinGlass, Trap, TwoMax


def all_strings(n):
    return (np.arange(2**n)[:, None] >> np.arange(n)) & 1


def hiff(bits):
    if len(bits) == 1:
        return 0
    return len(bits) * (bits.min() == bits.max()) + sum(map(hiff, np.split(bits, 2)))


def transfer_matrix(couplings):
    """The best fitness of a torus, adding one row of spins at a time for each first row."""
    right, down = couplings
    rows = 2 * all_strings(right.shape[1]) - 1
    best = np.where(np.eye(len(rows)), 0, -999).astype(np.int16)
    for along, between in zip(right, down):
        gain = ((rows * np.roll(rows, -1, 1)) @ along)[:, None] + (rows * between) @ rows.T
        best = (best[:, :, None] + gain.astype(np.int16)).max(axis=1)
    return best.diagonal().max()


SMALL = {
    "trap": lambda seed: Trap(12, 4, seed),
    "hiff": lambda seed: HIFF(8, seed),
    "spin glass": lambda seed: SpinGlass((3, 4), seed),
    "nk": lambda seed: NK(11, seed % 11, seed),
    "maxsat": lambda seed: MaxSat(10, rng=seed),
    "onemax": lambda seed: OneMax(5, seed, masked=True),
    "twomax": lambda seed: TwoMax(7, seed, masked=True),
    "modular twomax": lambda seed: ModularTwoMax(10, 5, seed),
}


@pytest.mark.parametrize("family", SMALL)
def test_the_optimum_is_that_of_brute_force(family):
    for seed in range(22):
        problem = SMALL[family](seed)
        assert problem.optimum == problem(all_strings(problem.space.n)).max()


@pytest.mark.parametrize("shape", [(3, 3), (5, 5), (6, 6), (7, 7), (20, 6), (13, 5)])
def test_ground_states_agree_with_a_transfer_matrix(shape):
    for seed in range(12):
        glass = SpinGlass(shape, seed)
        assert glass.optimum == transfer_matrix(glass.couplings)


@given(st.integers(0, 2**32), st.booleans())
def test_values_follow_the_definitions(seed, shuffle):
    x = np.random.default_rng(seed).integers(2, size=(5, 16))

    trap = Trap(16, 4, seed, shuffle=shuffle)
    ones = x[:, trap.layout].reshape(5, 4, 4).sum(axis=2)
    assert trap(x) == pytest.approx(np.where(ones == 4, 1, 0.9 * (1 - ones / 3)).sum(axis=1))

    tree = HIFF(16, seed, shuffle=shuffle)
    assert tree(x).tolist() == [hiff(row[tree.layout]) for row in x]

    glass = SpinGlass(4, seed, shuffle=shuffle)
    spins = (2 * x[:, glass.layout] - 1).reshape(5, 4, 4)
    right, down = glass.couplings
    bonds = spins * (right * np.roll(spins, -1, 2) + down * np.roll(spins, -1, 1))
    assert np.array_equal(glass(x), bonds.sum(axis=(1, 2)))

    nk = NK(16, 2, seed, shuffle=shuffle)
    bits = x[:, nk.layout]
    states = bits + 2 * np.roll(bits, -1, 1) + 4 * np.roll(bits, -2, 1)
    assert nk(x) == pytest.approx(nk.tables[np.arange(16), states].mean(axis=1))

    assert np.array_equal(OneMax(16)(x), x.sum(axis=1))
    assert np.array_equal(TwoMax(16)(x), np.maximum(x.sum(axis=1), 16 - x.sum(axis=1)))


def test_a_value_does_not_depend_on_earlier_points():
    problem = NK(70, 5)
    points = np.random.default_rng(0).integers(2, size=(200, 70))
    assert problem(points).tolist() == [problem(point) for point in points]


@pytest.mark.parametrize("family", ["trap", "spin glass", "nk", "modular twomax"])
def test_interactions_are_the_pairs_with_a_second_difference(family):
    problem = SMALL[family](3)
    n = problem.space.n
    cube = problem(all_strings(n)).reshape([2] * n).T
    for i, j in zip(*np.triu_indices(n, 1)):
        bends = np.abs(np.diff(np.diff(cube, axis=i), axis=j)).max() > 1e-12
        assert problem.interactions[i, j] == bends


def test_points_in_any_form_give_the_same_value():
    problem = pickle.loads(pickle.dumps(Trap(6)))
    x = np.array([1, 0, 1, 1, 0, 0])
    forms = [x.tolist(), x.astype(bool), x.astype(float), np.repeat(x, 2)[::2]]
    assert {problem(form) for form in forms} == {Trap(6)(x)}


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: Trap(10, 3), "divisible"),
        (lambda: HIFF(12), "power of two"),
        (lambda: NK(5, 5), "k must be at most 4"),
        (lambda: NK(100, 40), "table entries"),
        (lambda: NK(30, 14).optimum, "known for k"),
        (lambda: SpinGlass(2), "side must be at least 3"),
        (lambda: Trap(6)([0, 1]), "length 6"),
        (lambda: Trap(3)([0, 1, 2]), "0 and 1"),
    ],
)
def test_bad_input_is_refused_by_name(build, cause):
    with pytest.raises(ValueError, match=cause):
        build()


@pytest.mark.parametrize("n", [63, 64, 65, 128, 200])
def test_a_value_does_not_depend_on_the_point_before_it(n):
    points = np.random.default_rng(n).integers(2, size=(20, n))
    assert OneMax(n)(points).tolist() == points.sum(axis=1).tolist()


def test_without_pymatching_a_spin_glass_evaluates_and_says_why_it_has_no_optimum(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatching", None)
    glass = SpinGlass((3, 11))  # no other test has cached this lattice
    assert glass(np.zeros(33, int)) == glass.couplings.sum()
    with pytest.raises(ImportError, match=r"needs PyMatching.*3\.14"):
        _ = glass.optimum
