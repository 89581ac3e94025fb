"""Cox's three searches and their parts."""

from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.stats import entropy

import evostructure as es
from evostructure.objective.evaluator import Evaluator
from evostructure.problems import HIFF, NK, OneMax, SpinGlass, Trap
from evostructure.search.moves.climbing import CLIMBERS, distinct_optima, random_optima
from evostructure.search.moves.linkage_tree import linkage_tree

METHODS = ["schema_search", "ltga", "hybrid_ga"]


def subsets(genes, prune=True):
    tree = linkage_tree(genes, np.random.default_rng(0), prune)
    return {frozenset(tree.loci[i : i + size]) for i, size in zip(tree.starts, tree.sizes)}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("problem", [Trap(18), HIFF(16), SpinGlass(5), NK(16, 3)], ids=repr)
def test_each_method_finds_the_optimum_with_no_population_given(method, problem):
    result = es.maximize(problem, budget=1e6, target=problem.optimum, method=method, rng=0)
    assert result.success
    assert result.fun == problem(result.x) == problem.optimum
    assert result.history.nfev.iloc[-1] == result.nfev


def test_one_pass_costs_one_evaluation_a_locus():
    with Evaluator(NK(30, 3), budget=1000, rng=0) as evaluator:
        random_optima(evaluator, 4, CLIMBERS["one_pass"])
    assert evaluator.nfev == 4 * 31


def test_restarting_ends_at_distinct_local_optima():
    problem = NK(20, 4)
    with Evaluator(problem, budget=1e5, rng=0) as evaluator:
        genes, fitness = distinct_optima(evaluator, 12, CLIMBERS["restart"])
    assert len(np.unique(genes, axis=0)) == 12
    assert np.array_equal(problem(genes), fitness)
    assert all(problem(row ^ np.eye(20, dtype=int)).max() <= problem(row) for row in genes)


def test_finishing_the_climb_pays_for_the_rest_of_the_pass():
    options = {"budget": 99, "target": 30, "method": "ltga", "climber": "one_pass", "rng": 0}
    assert es.maximize(OneMax(30), finish_climb=True, **options).nfev == 31


@pytest.mark.parametrize("method", METHODS)
def test_too_few_distinct_optima_do_not_hang_a_run(method):
    result = es.maximize(Trap(9), budget=1e12, method=method, population=50, rng=0)
    assert result.nfev < 20_000
    assert result.message == "The search converged."


@pytest.mark.parametrize("alleles", [2, 4])
def test_the_linkage_tree_agrees_with_a_direct_computation(alleles):
    genes = np.random.default_rng(1).integers(alleles, size=(150, 9), dtype=np.uint8)

    def h(*loci):
        return entropy(np.unique(genes[:, loci], axis=0, return_counts=True)[1])

    distances = [2 - (h(a) + h(b)) / h(a, b) for a, b in combinations(range(9), 2)]
    _, nodes = to_tree(linkage(distances, "average"), rd=True)
    assert subsets(genes) == {frozenset(node.pre_order()) for node in nodes[:-1]}


def test_loci_that_always_agree_move_only_together():
    genes = np.array([[0, 0, 1, 0], [1, 1, 1, 0], [0, 0, 0, 1], [1, 1, 0, 1]], np.uint8)
    assert subsets(genes) == {frozenset({0, 1}), frozenset({2, 3})}
    assert len(subsets(genes, prune=False)) == 2 * 4 - 2


@pytest.mark.parametrize("method", METHODS)
def test_generations_are_counted_from_the_first_variation(method):
    options = {"method": method, "climber": "one_pass", "population": 4, "rng": 0}
    first_population = 4 * 61
    assert es.maximize(Trap(60), budget=first_population, **options).nit == 0
    assert es.maximize(Trap(60), budget=first_population + 1, **options).nit == 1


def test_bisection_finds_a_population_that_is_enough_and_not_wasteful():
    problems = [Trap(30, rng=seed) for seed in range(20)]
    size = es.bisect_population(problems, "ltga", climber="one_pass", rng=0)

    def solved(population):
        options = {"method": "ltga", "climber": "one_pass", "population": population, "rng": 1}
        return sum(es.maximize(p, budget=1e6, target=10, **options).success for p in problems)

    assert solved(size) >= 15 > solved(size // 2)


def test_bisection_reports_a_budget_that_no_population_meets():
    assert es.bisect_population([Trap(60)] * 3, "ltga", budget=100, rng=0) is None


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"method": "annealing"}, ValueError, "unknown discrete method 'annealing'"),
        ({"method": "ltga", "popsize": 5}, TypeError, "unknown option 'popsize'"),
        ({"method": "ltga", "climber": "steepest"}, ValueError, "unknown climber"),
        ({"method": "ltga", "population": 1}, ValueError, "population must be at least 2"),
    ],
)
def test_bad_options_are_refused_by_name(options, error, cause):
    with pytest.raises(error, match=cause):
        es.maximize(Trap(9), budget=10, **options)
