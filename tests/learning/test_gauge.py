"""The gauge, on values whose rounding and noise are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evostructure.learning.gauge import Gauge
from evostructure.objective.archive import Archive
from evostructure.objective.spaces import Bits

ROUNDINGS = {
    "four digits": lambda y: float(f"{y:.4g}"),
    "six digits": lambda y: float(f"{y:.6g}"),
    "three decimals": lambda y: round(y, 3),
    "single": lambda y: float(np.float32(y)),
}


def gauge_of(values, labels=None):
    """Values with one label are repeats of one point."""
    labels = np.arange(len(values)) if labels is None else np.asarray(labels)
    archive = Archive(Bits(16))
    archive.add((labels[:, None] >> np.arange(16) & 1).astype(np.uint8), np.asarray(values, float))
    return Gauge(archive)


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1 / 3, 0), (-1e-9, 0), (1.7, -5.1)])
@pytest.mark.parametrize("seed", range(3))
def test_the_step_is_found_whatever_the_scale_or_offset(rounding, scale, offset, seed):
    true = np.random.default_rng(seed).uniform(2, 8, 40)
    values = scale * np.array([ROUNDINGS[rounding](y) for y in true]) + offset
    worst = np.abs(values - (scale * true + offset)).max()
    gauge = gauge_of(values)
    assert not gauge.exact
    assert worst <= gauge.step(np.abs(values).max()) / 2 * 1.001 < 5 * worst


@pytest.mark.parametrize("step", [3, 5, 25])
def test_a_step_of_several_units_is_found(step):
    values = step * np.random.default_rng(0).integers(200, size=60)
    assert gauge_of(values).step(100) == step


def test_the_step_of_significant_digits_shrinks_with_the_value():
    true = 10 ** np.random.default_rng(0).uniform(-9, 3, 100)
    gauge = gauge_of([float(f"{y:.4g}") for y in true])
    assert gauge.step(np.array([2e-7, -300])) == pytest.approx([1e-10, 0.1])


@given(st.integers(0, 999), st.integers(0, 300), st.sampled_from([1e-200, 1, 1e200]))
def test_full_precision_is_exact(seed, count, unit):
    gauge = gauge_of(unit * np.random.default_rng(seed).normal(size=count + 8))
    assert gauge.exact
    assert gauge.tolerance(unit) < 1e-14 * unit


@pytest.mark.parametrize("values", [[], [1], [np.nan, np.inf], range(20), np.arange(30) / 7])
def test_a_few_levels_are_exact(values):
    assert gauge_of(list(values)).exact


def test_constant_noise_is_pooled_over_the_repeats():
    labels = np.arange(400) % 20
    gauge = gauge_of(labels + np.random.default_rng(0).normal(0, 0.3, 400), labels)
    assert [gauge.noise, gauge.error(0), gauge.error(19)] == pytest.approx([0.3] * 3, rel=0.1)


def test_relative_noise_follows_the_value():
    labels = np.arange(400) % 8
    gauge = gauge_of(10.0**-labels * np.random.default_rng(0).normal(1, 0.01, 400), labels)
    assert gauge.error(np.array([1, 1e-5])) == pytest.approx([1e-2, 1e-7], rel=0.15)


def test_it_follows_a_growing_archive():
    gauge = gauge_of([1.0, 1.0], [0, 0])
    assert gauge.noise == 0
    gauge.archive.add(gauge.archive.points[:1], np.array([4.0]))
    assert gauge.noise == pytest.approx(np.std([1, 1, 4], ddof=1))


def test_printed_values_may_be_stored_in_single_precision():
    values = np.random.default_rng(0).uniform(2, 8, 40).round(3).astype(np.float32)
    assert gauge_of(values).step(5) == pytest.approx(1e-3)
