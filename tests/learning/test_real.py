"""`analyze` over real variables."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evostructure as es
from benchmarks.blocks.problems import Blocks, Part, ellipsoid
from evostructure.learning.structure import components
from evostructure.problems.base_functions import rastrigin

BOX = [(-2, 3)] * 8
GROUPS = [[0, 2, 4], [1, 5], [3], [6], [7]]
PAIRS = [[0, 2], [1, 5], [2, 4]]


def chain(x):
    """x2 links x0 to x4, and x7 does nothing."""
    return x[0] * x[2] + np.sin(x[2] + x[4]) + (x[1] - x[5]) ** 2 + 30 * x[3] ** 2 + np.cos(x[6])


def pairs(structure):
    return np.argwhere(np.triu(structure.interactions > 0)).tolist()


def test_it_finds_groups_direct_pairs_and_sensitivities():
    found = es.analyze(chain, BOX, budget=300, rng=0)
    assert (found.groups, pairs(found)) == (GROUPS, PAIRS)
    assert not np.isnan(found.interactions).any()
    assert found.sensitivity.argmax() == 3
    assert found.sensitivity[7] == 0


@given(st.integers(1, 25), st.floats(0, 0.4), st.integers(0, 10**6))
def test_it_recovers_any_graph(n, density, seed):
    rng = np.random.default_rng(seed)
    weights = np.triu(rng.random((n, n)) < density, 1) * rng.choice([-1, 1e-3, 1], (n, n))
    f = lambda x: x @ weights @ x + np.exp(x).sum()  # noqa: E731
    found = es.analyze(f, [(-1, 1)] * n, budget=n * n + 10, rng=seed)
    assert np.array_equal(found.interactions > 0, (weights + weights.T) != 0)
    assert found.groups == components(weights != 0)


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-200, 0), (1e200, 0), (-1, 0), (1, 1e9), (1e-6, -1e3)]
)
def test_scaling_or_shifting_the_function_changes_nothing(scale, shift):
    found = es.analyze(lambda x: scale * chain(x) + shift, BOX, budget=300, rng=0)
    assert (found.groups, pairs(found)) == (GROUPS, PAIRS)


def test_the_units_of_the_variables_change_nothing():
    units, origin = np.logspace(-12, 12, 8), 1000
    bounds = (np.array(BOX) + origin) * units[:, None]
    found = es.analyze(lambda x: chain(x / units - origin), bounds, budget=300, rng=0)
    assert (found.groups, pairs(found)) == (GROUPS, PAIRS)


@pytest.mark.parametrize(
    "blur",
    [np.float32, lambda y: float(f"{y:.7g}"), lambda y: round(y, 4), lambda y: y + 1e9 - 1e9],
)
@pytest.mark.parametrize("seed", range(3))
def test_values_with_few_digits_make_no_false_links(blur, seed):
    found = es.analyze(lambda x: blur(chain(x)), BOX, budget=300, rng=seed)
    assert (found.groups, pairs(found)) == (GROUPS, PAIRS)


@pytest.mark.parametrize("seed", range(5))
def test_noise_is_measured_and_not_taken_for_interaction(seed):
    noise = np.random.default_rng(seed).normal
    found = es.analyze(lambda x: chain(x) + noise(0, 0.01), BOX, budget=1000, rng=seed)
    assert (found.groups, pairs(found)) == (GROUPS, PAIRS)
    assert 0.005 < found.noise < 0.02
    assert "noisy" in found.message
    assert not pairs(es.analyze(lambda x: noise(), BOX, budget=1000, rng=seed))
    assert not pairs(es.analyze(lambda x: x @ x * noise(1, 0.05), BOX, budget=1000, rng=seed))


@pytest.mark.parametrize("budget", [1, 5, 12, 20, 30, 42, 45])
def test_a_short_budget_is_kept_and_leaves_untested_pairs_open(budget):
    calls = []
    found = es.analyze(lambda x: calls.append(x) or chain(x), BOX, budget=budget, rng=0)
    assert found.nfev == len(calls) == budget
    assert all(pair in PAIRS for pair in pairs(found))
    assert all(found.interactions[i, j] != 0 for i, j in PAIRS)
    assert sorted(i for group in found.groups for i in group) == list(range(8))


def test_a_thousand_variables_are_grouped_in_under_four_evaluations_each():
    parts = [Part(ellipsoid, size, True) for size in (25, 25, 25, 25, 50, 50, 100)]
    f = Blocks([*parts, Part(rastrigin, 700)], rng=1)
    assert es.analyze(f, budget=3650, rng=0).groups == f.groups


def test_it_shows_the_overlaps_of_ovlb():
    f = es.problems.OVLB(23, groups=5)
    assert np.array_equal(es.analyze(f, budget=500, rng=0).interactions > 0, f.interactions)


@pytest.mark.parametrize("missing", [np.nan, np.inf, -np.inf])
def test_a_region_without_values_is_avoided(missing):
    found = es.analyze(lambda x: missing if x[0] + x[1] > 2 else chain(x), BOX, budget=600, rng=0)
    assert (found.groups, pairs(found)) == (GROUPS, PAIRS)


def test_a_function_without_values_says_so():
    found = es.analyze(lambda x: np.nan, BOX, budget=50, rng=0)
    assert "no finite value" in found.message
    assert np.isnan(found.interactions).sum() == 8 * 7


def test_a_fixed_variable_is_alone_and_no_point_leaves_the_bounds():
    bounds, calls = np.array(BOX), []
    bounds[2] = 1
    found = es.analyze(lambda x: calls.append(x) or chain(x), bounds, budget=300, rng=0)
    assert pairs(found) == [[1, 5]]
    assert ((bounds[:, 0] <= calls) & (calls <= bounds[:, 1])).all()
    assert es.analyze(chain, [(1, 1)] * 8, budget=9).groups == [[i] for i in range(8)]


def test_every_way_of_calling_gives_the_same_answer(tmp_path):
    def run(f=chain, **options):
        found = es.analyze(f, BOX, budget=150, rng=0, **options)
        return found.nfev, found.interactions.tolist(), found.sensitivity.tolist()

    serial, journal = run(), tmp_path / "run.sqlite"
    assert run(lambda rows: list(map(chain, rows)), vectorized=True) == serial
    assert run(workers=map) == serial
    assert run(lambda x: chain(x), journal=journal) == serial
    assert run(lambda x: chain(x), journal=journal) == serial
    assert len(es.read_journal(journal)) == 150


def test_a_journal_is_usable_as_samples(tmp_path):
    f = lambda x: x[0] * x[2] + x[1] ** 2  # noqa: E731
    es.analyze(f, [(-1, 1)] * 3, budget=200, rng=0, journal=tmp_path / "run.sqlite")
    table = es.read_journal(tmp_path / "run.sqlite")
    assert es.analyze_samples(table.drop(columns="fun"), table.fun, rng=0).groups == [[0, 2], [1]]


@pytest.mark.parametrize(
    "blur",
    [
        np.float16,
        lambda y: round(y, 1),
        lambda y: int(10 * y),
        lambda y: float(f"{y:.4g}"),
        lambda y: round(20 * y) / 797,
        lambda y: round(y, 3) * 0.7 + 1.1,
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_coarsely_rounded_values_make_no_false_links(blur, seed):
    f = lambda x: blur(x @ x + x[0] * x[3])  # noqa: E731
    found = es.analyze(f, [(-5, 5)] * 6, budget=300, rng=seed)
    assert pairs(found) == [[0, 3]]
    assert len(found.groups) == 5


def test_a_function_of_a_few_levels_keeps_its_smallest_links():
    f = lambda x: (x[0] > 0) * (x[1] > 0) + np.floor(x[2:]).sum()  # noqa: E731
    assert pairs(es.analyze(f, BOX, budget=600, rng=0)) == [[0, 1]]


@pytest.mark.parametrize("option", ["seed", "target", "sign"])
def test_an_unknown_option_is_refused(option):
    with pytest.raises(TypeError, match=f"unknown option '{option}' for analyze"):
        es.analyze(chain, BOX, budget=9, **{option: 1})


@pytest.mark.parametrize("budget", [60, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_rounding_to_a_few_dozen_levels_makes_no_false_links(budget, seed):
    f = lambda x: round(6 * x[0] * x[1] + 3 * np.sin(3 * x[2]) + 5 * x[3] ** 2 + 2 * x[4])  # noqa: E731
    assert pairs(es.analyze(f, [(0, 2)] * 6, budget=budget, rng=seed)) == [[0, 1]]


@pytest.mark.parametrize("budget", [40, 500])
@pytest.mark.parametrize("seed", range(3))
def test_loud_noise_gives_no_false_zero(budget, seed):
    noise = np.random.default_rng(seed).normal
    f = lambda x: 4 * x[0] * x[1] + 5 * x[2] ** 2 + 2 * x[3] + noise(0, 1.5)  # noqa: E731
    found = es.analyze(f, [(0, 2)] * 5, budget=budget, rng=seed)
    assert found.interactions[0, 1] != 0
    assert pairs(found) == [[0, 1]] or budget < 100
