"""The Gaussian process against scikit-learn's, and what it says of functions that are known."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import evostructure as es
from evostructure.learning.surrogate.features import Features
from evostructure.learning.surrogate.likelihood import surprise
from evostructure.learning.surrogate.process import Process, distances
from evostructure.learning.surrogate.warps import warps

MIXED = es.Space(
    {
        "a": es.Real(0, 1),
        "b": es.Real(0, 1),
        "count": es.Integer(0, 9),
        "kind": ["x", "y", "z"],
        "idle": es.Real(0, 1),
        "unused": [False, True],
    }
)


@pytest.fixture
def known():
    sites = np.random.default_rng(0).normal(size=(25, 3))
    return sites[:20], np.sin(sites[:20]).sum(axis=1), sites[20:]


def test_the_posterior_is_scikit_learns(known):
    sites, targets, new = known
    process = Process.given(sites, targets, 0.01)
    peer = GaussianProcessRegressor(RBF(), alpha=0.01, optimizer=None)
    mean, covariance = peer.fit(sites, targets - process.level).predict(new, return_cov=True)
    assert process.predict(new)[0] == pytest.approx(mean + process.level)
    assert process.predict(new)[1] == pytest.approx(process.variance * covariance.diagonal())
    assert process.covariance(new) == pytest.approx(process.variance * covariance)
    signs = np.array([1, -1, -1, 1, 0])
    assert np.ravel(process.contrast(new[None], signs)) == pytest.approx(
        [mean @ signs, process.variance * signs @ covariance @ signs]
    )


def test_believing_a_prediction_is_as_if_it_had_been_seen(known):
    sites, targets, new = known
    process = Process.given(sites, targets, 0.01)
    believed = process.believing(new[:2], -np.inf, 0.01)
    seen = Process.given(believed.sites, np.append(targets, process.predict(new[:2])[0]), 0.01)
    assert believed.predict(new)[0] == pytest.approx(process.predict(new)[0])
    assert believed.covariance(new) / believed.variance == pytest.approx(
        seen.covariance(new) / seen.variance
    )


def test_the_gradient_matches_finite_differences():
    rng, features = np.random.default_rng(0), Features(MIXED)
    evidence = features, features(MIXED.sample(30, rng)), rng.normal(size=30)
    parameters = rng.normal(size=2 + MIXED.n)
    slopes = approx_fprime(parameters, lambda p: surprise(p, *evidence)[0], 1e-6)
    assert surprise(parameters, *evidence)[1] == pytest.approx(slopes, rel=1e-3, abs=1e-3)


def test_every_kind_of_variable_starts_with_the_same_weight():
    features = Features(MIXED)
    sites = features(MIXED.sample(1000, np.random.default_rng(0))) * features.base**0.5
    for variable in range(MIXED.n):
        own = sites[:, features.owner == variable]
        assert distances(own, own).mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e290])
def test_warps_keep_the_order_at_any_scale(unit):
    costs = np.array([-3, 0, 0, 1e-3, 2, 1e6])
    targets = warps(unit * costs)[0]
    assert (np.sign(np.diff(costs)) == np.sign(np.diff(targets, axis=0)).T).all()
    assert targets == pytest.approx(warps(costs)[0])


def test_fifty_evaluations_show_what_matters_and_what_acts_together():
    def f(p):
        return 4 * (p["a"] - 0.3) * (p["b"] - 0.6) + (p["count"] - 4) ** 2 / 50 + (p["kind"] == "x")

    structure = es.minimize(f, MIXED, budget=50, rng=0).structure
    assert set(structure.to_frame().total.nsmallest(2).index) == {"idle", "unused"}
    assert structure.pairs()[["first", "second"]].to_numpy().tolist() == [["a", "b"]]


def test_intervals_cover_the_total_indices_of_the_ishigami_function():
    optimizer = es.Optimizer([(-np.pi, np.pi)] * 3, rng=0)
    x, y, z = (plate := optimizer.ask(200)).to_numpy().T
    optimizer.tell(plate, np.sin(x) * (1 + z**4 / 10) + 7 * np.sin(y) ** 2)
    structure, exact = optimizer.result().structure, [0.558, 0.442, 0.244]
    frame = structure.to_frame()
    assert ((frame.total_low < exact) & (exact < frame.total_high)).all()
    assert (frame.total_high - frame.total_low < 0.5).all()
    assert sorted(structure.groups) == [[0, 2], [1]]


def test_noise_alone_shows_no_links():
    noise = np.random.default_rng(0)
    assert es.minimize(lambda _: noise.normal(), MIXED, budget=50, rng=0).structure.pairs().empty
