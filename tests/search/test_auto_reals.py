"""`minimize` and `maximize` over real variables, with the default method."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear, rosen

import evostructure as es
from benchmarks.blocks.problems import Blocks, Part, ellipsoid
from compendium.peers_real import minimize
from evostructure.problems.base_functions import (
    ackley,
    rastrigin,
    rosenbrock,
    schwefel,
    sharp_ridge,
    sphere,
)

BOX = [(-5, 5)] * 6
MIXED = Blocks([Part(rosenbrock, 2), Part(rastrigin, 2, True), Part(rastrigin, 2)], rng=0)


def mixed(x):
    return MIXED(x)


class Recorded:
    def __init__(self, f):
        self.f, self.points, self.values = f, [], []

    def __call__(self, x):
        self.points.append(x.copy())
        self.values.append(self.f(x))
        return self.values[-1]


def outcome(f=mixed, budget=800, **options):
    result = es.minimize(f, BOX, budget=budget, rng=0, **options)
    return result.x.tolist(), result.nfev, result.history.to_numpy().tolist()


@pytest.mark.parametrize(
    ("parts", "budget"),
    [
        ([Part(rastrigin, 1)], 300),
        ([Part(rosenbrock, 2)], 600),
        ([Part(rastrigin, 30)], 6000),
        ([Part(ellipsoid, 20, True)], 600),
        ([Part(rosenbrock, 10, True)], 5000),
        ([Part(sharp_ridge, 10, True)], 2000),
        ([Part(ackley, 5, True)], 8000),
        ([Part(schwefel, 4), Part(rastrigin, 4), Part(sphere, 6)], 2000),
        ([Part(ellipsoid, 5, True, weight=1e6), Part(rosenbrock, 3, weight=1e-3)], 3000),
    ],
)
def test_it_solves_each_kind_of_group_and_reports_the_groups(parts, budget):
    f = Blocks(parts, rng=1)
    result = es.minimize(f, budget=budget, target=1e-8, rng=0)
    assert result.success
    assert f(result.x) == result.fun <= 1e-8
    assert result.structure.groups == f.groups


@given(st.integers(1, 8), st.integers(0, 10**6))
def test_an_optimum_on_the_bounds_matches_bounded_least_squares(n, seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(n + 2, n)), rng.normal(0, 3, n + 2)
    target = 2 * lsq_linear(a, b, (-1, 1), "bvls").cost + 1e-8
    f = Recorded(lambda x: ((a @ x - b) ** 2).sum())
    assert es.minimize(f, [(-1, 1)] * n, budget=1000, target=target, rng=seed).success
    assert np.abs(f.points).max() <= 1


@given(
    st.lists(st.tuples(st.floats(-1e9, 1e9), st.floats(0, 1e9)), min_size=1, max_size=5),
    st.sampled_from([np.sum, np.prod, np.max, rastrigin, lambda x: 0, lambda x: x.sum() // 1]),
    st.integers(1, 600),
)
def test_any_run_keeps_its_bounds_and_budget_and_returns_the_best_seen(ranges, function, budget):
    lower, width = np.transpose(ranges)
    f = Recorded(function)
    result = es.minimize(f, np.c_[lower, lower + width], budget=budget, rng=0)
    assert result.nfev == len(f.points) <= budget
    assert ((lower <= f.points) & (f.points <= lower + width)).all()
    assert function(result.x) == result.fun == min(f.values)


def test_values_near_overflow_do_not_break_the_curvature_model():
    result = es.minimize(
        lambda x: np.floor(x).sum() ** 2, [(-1e150, 1e150)] * 3, budget=200, rng=957
    )
    assert result.fun < 1e280


@pytest.mark.parametrize("seed", range(3))
def test_a_descent_follows_a_curved_valley_to_its_end(seed):
    """Its slow middle part must not be taken for rough ground. A second minimum is near 3.99."""
    found = es.minimize(Blocks([Part(rosenbrock, 20, True)], seed), budget=3200, rng=seed).fun
    assert found < 1e-8 or found == pytest.approx(3.9866, abs=1e-4)


def test_a_fixed_variable_keeps_its_value():
    result = es.minimize(rosen, [(-2, 2), (1, 1), (-2, 2)], budget=500, rng=0)
    assert result.x == pytest.approx([1, 1, 1], abs=1e-6)
    assert es.minimize(rosen, [(1, 1)] * 2, budget=500).message == "Tried every point."


def test_a_seed_repeats_and_leaves_no_trace(capsys, tmp_path, monkeypatch, recwarn):
    monkeypatch.chdir(tmp_path)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    assert outcome(progress=False) == outcome(progress=False)
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002
    assert not [*tmp_path.iterdir(), *recwarn, *"".join(capsys.readouterr())]


def test_maximize_mirrors_minimize():
    assert es.maximize(lambda x: -mixed(x), BOX, budget=800, rng=0).x.tolist() == outcome()[0]


@pytest.mark.parametrize(("scale", "shift"), [(1e-100, 0), (1e100, 0), (1, 1e4)])
@pytest.mark.parametrize("units", [np.ones(4), np.logspace(-9, 9, 4)])
def test_units_do_not_matter(scale, shift, units):
    bounds = np.outer(units, [-0.5, 3])
    f = lambda x: scale * rosen(x / units) + shift  # noqa: E731
    result = es.minimize(f, bounds, budget=2000, target=scale * 1e-9 + shift, rng=0)
    assert rosen(result.x / units) < 1e-8


def test_a_small_budget_is_not_spent_on_probing_alone():
    f = Blocks([Part(sphere, 100)], rng=0)
    found = es.minimize(f, budget=120, rng=0).fun
    assert found < min(f(np.zeros(100)), minimize(f, method="pycma", budget=120, rng=0).fun / 2)


def test_it_converges_through_noise():
    noise = np.random.default_rng(0).normal
    result = es.minimize(lambda x: sphere(x - 3) + noise(0, 0.1), BOX, budget=2000, rng=0)
    assert sphere(result.x - 3) < 0.2
    assert "noisy" in result.structure.message
    assert not (result.structure.interactions > 0).any()


def test_a_link_that_only_shows_near_the_optimum_is_found():
    def f(x):
        return sphere(x - 4) + 50 * (x[0] - x[1] - 0.5) ** 2 * np.clip(x[2] - 3.5, 0, 0.1)

    result = es.minimize(f, BOX, budget=3000, rng=0)
    assert result.fun == pytest.approx(1.25 / 11, abs=1e-8)


@pytest.mark.parametrize("missing", [np.nan, np.inf, 1e308])
def test_a_region_without_values_is_left(missing):
    f = Recorded(lambda x: missing if x[0] + x[1] < 1 else rosen(x))
    result = es.minimize(f, [(-5, 5)] * 3, budget=3000, target=1e-8, rng=0)
    assert result.success
    assert result.nfev == len(f.values)


def test_values_missing_at_random_are_survived():
    coin = np.random.default_rng(0).random
    f = lambda x: np.nan if coin() < 0.1 else schwefel(x - 1)  # noqa: E731
    assert es.minimize(f, BOX, budget=3000, target=1e-8, rng=0).success


def test_nan_everywhere_ends_and_says_so():
    result = es.minimize(lambda x: np.nan, BOX, budget=50, rng=0)
    assert (result.x, result.nfev, result.success) == (None, 50, False)
    assert "NaN" in result.message


def test_infinities_are_ordinary_values():
    assert es.minimize(lambda x: np.inf, BOX, budget=50, rng=0).fun == np.inf
    result = es.minimize(lambda x: -np.inf if x[0] > 4 else -x[0], BOX, budget=500, rng=0)
    assert result.fun == -np.inf
    assert result.x[0] > 4


def test_the_objective_may_edit_and_keep_its_argument():
    kept = []

    def vandal(x):
        value = mixed(x)
        x[:] = len(kept)
        kept.append(x)
        return value

    assert outcome(vandal) == outcome()
    assert [x[0] for x in kept] == list(range(800))


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, ValueError])
@pytest.mark.parametrize("after", [3, 70, 700])
def test_the_users_exception_comes_through_with_the_work_so_far(error, after):
    def failing(x):
        if len(f.values) == after:
            raise error("mine")
        return mixed(x)

    f = Recorded(failing)
    with pytest.raises(error, match="mine") as caught:
        outcome(f)
    assert caught.value.result.fun == min(f.values)


def test_a_callback_stops_the_run():
    assert outcome(callback=lambda result: result.nfev >= 77)[1] == 77


def test_batches_are_large_and_still_converge():
    f, sizes = Blocks([Part(lambda z: np.cosh(z) @ [1, 3, 10, 30] - 44, 4, True)], rng=1), []
    batched = lambda rows: sizes.append(len(rows)) or f.values(rows)  # noqa: E731
    assert es.minimize(batched, f.space, budget=1000, rng=0, vectorized=True).fun < 1e-6
    assert len(sizes) < 100


def test_a_journal_replays_and_never_pays_twice(tmp_path):
    """Each resumption spends up to three calls to check that the function is the same."""
    journal, f, unbroken = tmp_path / "run.sqlite", Recorded(mixed), outcome(budget=300)
    assert outcome(f, 300, journal=journal) == unbroken
    assert outcome(f, 300, journal=journal) == unbroken
    assert len(f.points) <= 303
    assert len(es.read_journal(journal)) == 300
    assert outcome(f, 500, journal=journal)[1] == 500
    assert len(f.points) <= 506


def test_a_killed_run_resumes_to_the_unbroken_result(tmp_path):
    script = """
import itertools, os, scipy.optimize, evostructure as es
calls = itertools.count()
def rosen(x):
    return os.kill(os.getpid(), 9) if next(calls) == 300 else scipy.optimize.rosen(x)
es.minimize(rosen, [(-5, 5)] * 6, budget=800, rng=0, journal="run.sqlite")
"""
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    )
    assert len(es.read_journal(tmp_path / "run.sqlite")) >= 300
    assert outcome(rosen, journal=tmp_path / "run.sqlite") == outcome(rosen)


def test_too_many_variables_are_refused():
    with pytest.raises(ValueError, match="at most 10000 variables"):
        es.minimize(sum, [(0, 1)] * 10_001, budget=10)
