"""Scarce evaluations, through `minimize` and `Optimizer`."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.optimize import LinearConstraint, NonlinearConstraint
from scipy.stats import norm

import evostructure as es
from benchmarks.scarce.entry import space_of
from benchmarks.tuning.problems import task
from evostructure.search.auto.proposals.improvement import Improvement, log_improvement

MIXED = es.Space(
    {"a": es.Real(0, 1), "b": es.Real(0, 1), "count": es.Integer(0, 9), "kind": ["x", "y", "z"]}
)
VARIABLES = [
    es.Real(-1, 1),
    es.Real(1e-6, 1, log=True),
    es.Integer(-2, 2),
    es.Integer(0, 10**9),
    [None],
    [False, True],
    list("abcde"),
]


def bowl(p):
    return (
        (p["a"] - 0.3) ** 2 + (p["b"] - 0.6) ** 2 + (p["count"] - 4) ** 2 / 50 + (p["kind"] != "y")
    )


@pytest.mark.parametrize("gain", [-30, -5, 0, 0.5, 10])
def test_expected_improvement_is_the_integral(gain):
    scale = norm.logpdf(0, min(gain, 0), 2)
    area = quad(lambda x: x * np.exp(norm.logpdf(x, gain, 2) - scale), 0, 40)[0]
    assert log_improvement(np.array(gain), np.array(4)) == pytest.approx(np.log(area) + scale)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(VARIABLES), max_size=4),
    st.lists(st.sampled_from([0, 1, 2.5, -1e-300, 1e299, -1e308, np.inf, np.nan]), min_size=1),
    st.integers(1, 20),
)
def test_any_values_lead_to_a_full_plate_of_distinct_points(variables, values, count):
    space = es.Space(dict(zip("abcde", [es.Integer(1, 60), *variables])))
    optimizer = es.Optimizer(space, rng=0)
    for size in 16, count, count:
        plate = optimizer.ask(size)
        assert len(plate.drop_duplicates()) == size
        optimizer.tell(plate, np.resize(values, size))
    assert optimizer.result().nfev == 16 + 2 * count


def test_a_smooth_function_of_mixed_variables_is_solved_closely():
    assert es.minimize(bowl, MIXED, budget=70, rng=0).fun < 1e-8


def test_it_spreads_out_on_a_plateau():
    space = es.Choices([range(13), range(13), range(30)])
    for seed in range(40):
        assert es.minimize(
            lambda x: float(x[0] < 8 or x[1] < 8), space, budget=50, target=0, rng=seed
        ).success


def test_an_opening_tries_the_options_evenly():
    plate = es.Optimizer(es.Choices([range(6)] * 3), rng=0).ask(12)
    assert all(plate[name].value_counts().between(1, 3).sum() == 6 for name in plate)


@pytest.mark.parametrize("name, budget", [("svc_digits", 40), ("features_cancer", 100)])
def test_tuning_beats_an_even_design(name, budget):
    tuned, guessed = task(name, 100), task(name, 100)
    es.minimize(tuned, space_of(tuned), budget=budget, rng=0)
    es.Optimizer(space_of(guessed), rng=0).ask(budget).apply(lambda p: guessed(dict(p)), axis=1)
    assert min(tuned.costs) <= min(guessed.costs)
    assert np.median(tuned.costs) < np.median(guessed.costs)


def test_it_learns_to_avoid_failures():
    values = []

    def f(p):
        values.append(np.nan if p["a"] > 0.5 or p["kind"] == "z" else bowl(p))
        return values[-1]

    assert es.minimize(f, MIXED, budget=70, rng=0).fun < 1e-3
    assert np.isnan(values[20:]).mean() < 1 / 3  # two thirds of the space fails


def test_the_pressure_vessel_with_whole_sixteenths_of_an_inch():
    def cost(p):
        shell, head, radius, length = p["shell"] / 16, p["head"] / 16, p["radius"], p["length"]
        assert shell >= 0.0193 * radius - 1e-6 and volume(p) >= 1_296_000 * (1 - 1e-6)
        welds = 3.1661 * shell**2 * length + 19.84 * shell**2 * radius
        return 0.6224 * shell * radius * length + 1.7781 * head * radius**2 + welds

    def volume(p):
        return np.pi * p["radius"] ** 2 * (p["length"] + 4 / 3 * p["radius"])

    plate, size = es.Integer(1, 99), es.Real(10, 200)
    space = es.Space({"shell": plate, "head": plate, "radius": size, "length": size})
    constraints = [
        LinearConstraint([[1 / 16, 0, -0.0193, 0], [0, 1 / 16, -0.00954, 0]], 0, np.inf),
        NonlinearConstraint(volume, 1_296_000, np.inf),
    ]
    result = es.minimize(cost, space, budget=50, constraints=constraints, rng=0)
    assert result.fun == pytest.approx(6059.714, rel=0.01)  # Yang et al. (2013)


def test_two_plates_of_384_find_one_point_in_160_000():
    effects = np.random.default_rng(0).normal(size=(4, 20))
    optimizer = es.Optimizer(es.Choices([range(20)] * 4), rng=0)
    for _ in range(2):
        plate = optimizer.ask(384)
        optimizer.tell(plate, effects[range(4), plate.to_numpy(int)].sum(axis=1))
    assert list(optimizer.result().x) == list(effects.argmin(axis=1))


def test_noisy_plates_are_not_filled_with_near_copies():
    noise, optimizer, plates = np.random.default_rng(0), es.Optimizer(MIXED, budget=96, rng=0), []
    for _ in range(4):
        plates.append(plate := optimizer.ask(24))
        optimizer.tell(plate, plate.apply(bowl, axis=1) + noise.normal(0, 0.05, 24))
    assert pd.concat(plates).round(2).duplicated().sum() < 16
    assert bowl(optimizer.result().x) < 0.05


def test_a_long_run_seldom_consults_the_surrogate():
    with patch.object(
        Improvement, "propose", autospec=True, side_effect=Improvement.propose
    ) as spy:
        result = es.minimize(bowl, MIXED, budget=6_000, rng=0)
    assert result.fun < 1e-10
    assert sum(call.args[1] for call in spy.call_args_list) < 400
