"""Real variables whose values are rounded, noisy, flat or missing, and the local models."""

from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale
from sklearn.svm import SVC

import evostructure as es
from benchmarks.blocks.problems import PROBLEMS, Blocks
from evostructure.learning.real.quadratic import fit

# Thousands of pelts traded by the Hudson's Bay Company, 1900 to 1920.
HARES = "30 47.2 70.2 77.4 36.3 20.6 18.1 21.4 22 25.4 27.1 40.3 57 76.6 52.3 19.5 11.2 7.6 14.6"
LYNXES = "4 6.1 9.8 35.2 59.4 41.7 19 13 8.3 9.1 7.4 8 12.3 19.5 45.7 51.1 29.7 15.8 9.7"
PELTS = np.log(np.array([f"{HARES} 16.2 24.7".split(), f"{LYNXES} 10.1 8.6".split()], float).T)


@given(st.integers(1, 5), st.integers(0, 10**6))
def test_a_model_of_enough_points_recovers_a_quadratic(n, seed):
    rng = np.random.default_rng(seed)
    z, slope, half = rng.normal(0, 0.3, (80, n)), rng.normal(size=n), rng.normal(size=(n, n))
    model = fit(z, z @ slope + np.vecdot(z @ half, z), np.full(80, 1e-6), noisy=False)
    assert model.slope == pytest.approx(slope, abs=0.01)
    assert model.hessian == pytest.approx(half + half.T, abs=0.05)


@pytest.mark.parametrize("blur", [lambda y, _: float(f"{y:.4g}"), lambda y, z: y * (1 + 1e-3 * z)])
def test_a_curved_valley_is_followed_through_rounding_and_noise(blur):
    draw = np.random.default_rng(0).normal
    result = es.minimize(lambda x: blur(rosen(x), draw()), [(-3, 3)] * 3, budget=300, rng=0)
    assert rosen(result.x) < 1e-4


@pytest.mark.parametrize(("name", "budget"), [("Mixed", 1000), ("Ellipsoids", 2500)])
def test_groups_are_kept_under_slight_noise(name, budget):
    f, draw = Blocks(PROBLEMS[name], rng=9), np.random.default_rng(0).normal
    result = es.minimize(lambda x: f(x) + draw(0, 1e-4), f.space, budget=budget, rng=0)
    assert f(result.x) < 1e-3
    assert result.structure.groups == f.groups


def test_a_sparse_hessian_takes_fewer_points_than_a_full_one():
    order = np.random.default_rng(0).permutation(80)

    def chain(x):
        z = x[order] - 1
        return z[0] ** 2 + np.logspace(0, 5, 79) @ np.diff(z) ** 2

    result = es.minimize(chain, [(-5, 5)] * 80, budget=10_000, target=1e-8, rng=0)
    assert result.success
    assert result.nfev < 80 * 81 / 2


def test_a_group_too_large_for_a_matrix_descends_without_one(monkeypatch):
    monkeypatch.setattr("evostructure.search.auto.real.curvature.LARGEST", 10)
    monkeypatch.setattr("evostructure.search.auto.real.curvature.Dense", None)
    f = lambda x: np.sqrt(1 + np.cumsum(x - 1) @ np.cumsum(x - 1))  # noqa: E731
    assert es.minimize(f, [(-5, 5)] * 20, budget=3000, target=1 + 1e-6, rng=0).success


@pytest.mark.parametrize("missing", [np.inf, np.nan])
def test_an_optimum_on_the_edge_of_the_domain_is_found(missing):
    f = lambda x: missing if x[0] + x[1] < 1 else x @ x  # noqa: E731
    assert es.minimize(f, [(-5, 5)] * 3, budget=1000, target=0.501, rng=0).success


def test_a_classifier_is_tuned_without_crowding_points():
    X, y = load_breast_cancer(return_X_y=True)
    X, calls = scale(X), []

    def error(p):
        calls.append(p)
        model = SVC(C=10 ** p[0], gamma=10 ** p[1]).fit(X[::3], y[::3])
        return 1 - model.score(X[1::3], y[1::3])

    found = es.minimize(error, [(-5, 5)] * 2, budget=50, rng=0).fun
    assert len(np.unique(np.round(calls, 2), axis=0)) > 40
    assert found <= min(map(error, np.random.default_rng(0).uniform(-5, 5, (50, 2))))


def test_lotka_volterra_reaches_its_best_basin():
    def misfit(p):
        a, b, c, d, hares, lynxes = p.tolist()
        u, v, path = log(hares), log(lynxes), []
        for _ in range(21 * 10):  # leapfrog steps of a tenth of a year
            path.append((u, v))
            u += (a - b * exp(v)) / 20
            v += (d * exp(u) - c) / 10
            u += (a - b * exp(v)) / 20
        return ((path[::10] - PELTS) ** 2).sum()

    bounds = [(0.1, 2), (0.005, 0.1)] * 2 + [(10, 60), (1, 20)]
    textbook = misfit(np.array([0.55, 0.028, 0.8, 0.024, 33.9, 5.9]))
    assert es.minimize(misfit, bounds, budget=3000, target=textbook, rng=0).success


@pytest.mark.parametrize("decimals", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_coarse_rounding_joins_no_groups(decimals, seed):
    def f(x):
        return round(4 * x[0] * x[1] + 5 * (x[2] - 1) ** 2 + 3 * x[3], decimals)

    structure = es.minimize(f, [(0, 2)] * 5, budget=1200, rng=seed).structure
    assert structure.groups[-3:] == [[2], [3], [4]]
    assert structure.interactions[0, 1] != 0


def test_noise_is_still_averaged_once_fits_are_rationed(monkeypatch):
    monkeypatch.setattr("evostructure.search.auto.real.block.STEPS", 100)
    draw = np.random.default_rng(0).normal
    result = es.minimize(lambda x: rosen(x) + draw(0, 0.01), [(-3, 3)] * 6, budget=3000, rng=0)
    assert rosen(result.x) < 0.05
