import numpy as np
import pytest

import evostructure as es
from evostructure.problems.composite import Composite
from evostructure.search.oliwa import crossovers
from evostructure.search.oliwa.genetic import Generation, one_point

GROUPS = np.array([0, 0, 2, 2, 2, 5, 6])
PAIRS = np.random.default_rng(0).uniform(0.45, 0.55, (50, 2, 7))
F = Composite([("schwefel_1_2", 3), ("sphere_at_4", 2)], (-5, 5))


def sailega(f=F, space=None, budget=1500, **options):
    return es.minimize(f, space, method="sailega", budget=budget, **{"rng": 0} | options)


@pytest.mark.parametrize(
    ("cross", "extra", "limits"),
    [
        (crossovers.line, (), (-2, 3)),
        (crossovers.guided, (0.0,), (0.8, 2)),
        (crossovers.guided, (1.0,), (0.95, 1.25)),
    ],
)
def test_line_crossovers_draw_one_ratio_for_each_group(cross, extra, limits):
    offspring = cross(PAIRS, GROUPS, 20, np.random.default_rng(0), *extra)
    ratios = (offspring - PAIRS[:, 1:]) / (PAIRS[:, :1] - PAIRS[:, 1:])
    np.testing.assert_allclose(ratios, ratios[..., [0, 0, 2, 2, 2, 5, 5]], atol=1e-9)
    assert not np.allclose(ratios[..., 0], ratios[..., 2])
    assert (ratios.min(), ratios.max()) == pytest.approx(limits, abs=0.02)


def test_ilig_moves_whole_groups_to_complementary_twins():
    offspring = crossovers.inter_group(PAIRS, GROUPS, 2, np.random.default_rng(0))
    np.testing.assert_array_equal(np.sort(offspring, axis=1), np.sort(PAIRS, axis=1))
    first = offspring == PAIRS[:, :1]
    assert np.array_equal(first, first[..., GROUPS])
    assert (first[..., 5] != first[..., 6]).any()


def test_iliig_shuffles_within_groups_only():
    plain = crossovers.inter_group(PAIRS, GROUPS, 2, np.random.default_rng(0))
    shuffled = crossovers.inter_intra_group(PAIRS, GROUPS, 2, np.random.default_rng(0))
    assert not np.array_equal(plain, shuffled)
    for group in set(GROUPS):
        own = group == GROUPS
        np.testing.assert_array_equal(np.sort(plain[..., own]), np.sort(shuffled[..., own]))


def test_the_guide_is_the_steepest_and_at_the_end_the_best():
    generation = Generation(np.array([[0.5], [0.5], [0.6], [0.0]]), np.array([5.0, 5, 7, 0]))
    firsts = np.array([0, 3])
    assert crossovers.guided_pairs(generation, firsts, 0.5).tolist() == [[0, 2], [3, 2]]
    assert crossovers.guided_pairs(generation, firsts, 0.99).tolist() == [[3, 0], [3, 0]]


@pytest.mark.parametrize(("elapsed", "shares"), [(0, [2, 1, 1, 0]), (1, [6, 3, 3, 4])])
def test_the_selector_follows_section_6_2_3(elapsed, shares, monkeypatch):
    for kind, name in enumerate(["line", "inter_group", "inter_intra_group", "guided"]):
        monkeypatch.setattr(crossovers, name, lambda *_, kind=kind: kind)
    generation, parents = Generation(PAIRS[0], np.arange(2.0)), np.tile([0, 1], (5000, 1))
    kinds = crossovers.recombine(generation, parents, GROUPS, 2, np.random.default_rng(0), elapsed)
    found = np.bincount(kinds[:, 0, 0].astype(int), minlength=4) / 5000
    np.testing.assert_allclose(found, np.divide(shares, sum(shares)), atol=0.03)


def test_informed_keeps_the_best_two_of_each_pool():
    pools = np.array([[[3.0], [1], [2]], [[5], [6], [4]]])
    assert crossovers.informed(pools, np.ravel)[..., 0].tolist() == [[1, 2], [4, 5]]


def test_one_point_swaps_tails():
    generation = Generation(np.array([[0] * 4, [1] * 4]), np.zeros(2))
    children = one_point(generation, np.tile([0, 1], (50, 1)), np.random.default_rng(0))
    assert np.unique(children[:, 0], axis=0).tolist() == [[0, 0, 0, 1], [0, 0, 1, 1], [0, 1, 1, 1]]
    assert (children.sum(axis=1) == 1).all()


@pytest.mark.parametrize("screening", ["recent", "clustered", "uncapped", "exact", "none"])
@pytest.mark.parametrize("budget", [1, 5, 700])
def test_every_call_counts_and_lies_within_the_bounds(screening, budget):
    seen = []
    result = sailega(lambda x: seen.append(x) or F(x), [(-5, 5)] * 5, budget, screening=screening)
    assert result.nfev == len(seen) == budget
    assert np.abs(seen).max() <= 5
    assert result.fun == F(result.x) == F(np.array(seen)).min()


def test_it_detects_the_groups_and_beats_one_point_crossover():
    result = sailega()
    assert result.groups == [[0, 1, 2], [3], [4]]
    assert result.fun < min(0.01, sailega(crossover="one_point").fun)
    assert (np.diff(result.best_by_generation) <= 0).all()
    assert np.array_equal(sailega().x, result.x)


def test_the_published_protocol_costs_what_the_thesis_says_plus_the_linkage_check():
    result = sailega(budget=10**6, population=196, generations=3)
    assert (result.nfev, result.message) == (196 + 2 * 195 + 16, "Ran 3 generations.")


def test_units_and_direction_do_not_matter():
    units = 2.0 ** np.array([-20, 0, 3, 10, 20])
    bounds = np.outer(units, [-5, 5])
    result = es.maximize(lambda x: -F(x / units), bounds, method="sailega", budget=1500, rng=0)
    assert -result.fun == sailega().fun


@pytest.mark.parametrize("screening", ["recent", "clustered", "uncapped"])
@pytest.mark.parametrize(
    ("f", "bounds", "best"),
    [
        (lambda x: 1.0, [(0, 1)] * 3, 1),
        (lambda x: x[0] ** 2, [(-1, 2)], 0),
        (lambda x: x @ x, [(2, 2), (-1, 1)], 4),
        (lambda x: x @ x, [(2, 2)], 4),
        (lambda x: x @ x if x[0] < 0.5 else np.nan, [(-1, 1)] * 2, 0),
        (lambda x: x @ x if x[0] < 0.5 else np.inf, [(-1, 1)] * 2, 0),
        (lambda x: np.nan, [(-1, 1)] * 2, np.nan),
    ],
)
@pytest.mark.filterwarnings("error")
def test_degenerate_functions(f, bounds, best, screening):
    result = sailega(f, bounds, 400, screening=screening)
    assert result.fun == pytest.approx(best, abs=1e-3, nan_ok=True)
    assert result.groups == [[i] for i in range(len(bounds))]


def test_duplicates_without_mutation():
    result = sailega(np.sum, [(0, 1)] * 2, 500, mutation=0, population=4)
    assert result.nfev == 500 and result.fun == result.best_by_generation[-20]


def test_a_journal_resumes_to_the_same_result(tmp_path):
    path = tmp_path / "run.sqlite"
    sailega(journal=path, callback=lambda state: state.nfev == 200, budget=500)
    assert np.array_equal(sailega(journal=path, budget=500).x, sailega(budget=500).x)


@pytest.mark.parametrize(
    "option",
    [{"population": 1}, {"population": 10**9}, {"generations": 0}, {"mutation": -1}]
    + [{name: "other"} for name in ("mutation", "crossover", "screening")],
)
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        sailega(**option)
