"""Schema Search over permutations, tours and groups of different values."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evostructure as es
from evostructure.objective.evaluator import Evaluator
from evostructure.problems import Sudoku, Tour
from evostructure.search.cox.repair import Repair
from evostructure.search.moves.climbing import CLIMBERS, Population
from evostructure.search.moves.mixing import Moves

SEARCH = {"method": "schema_search", "rng": 0}


def edges(tour):
    return set(map(frozenset, zip(tour, np.roll(tour, 1))))


def imposed(kind, parent, loci, alleles, seed):
    """The offspring of one move, on a flat landscape."""
    space = es.Choices([range(len(parent))] * len(parent))
    move = Moves(np.array([0]), np.array([len(loci)]), np.array(loci), np.uint8(alleles))
    with Evaluator(lambda x: 0, space, budget=9, rng=seed) as evaluator:
        parents = Population(np.uint8([parent]), np.zeros(1))
        return Repair(space, kind).mixed(evaluator, parents, move).genes[0].tolist()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(3, 12), st.integers(0, 2**32))
def test_a_repaired_point_is_valid_and_holds_the_whole_schema(n, seed):
    rng = np.random.default_rng(seed)
    parent, donor = rng.permutation(n), rng.permutation(n)
    part = rng.permutation(n)[: rng.integers(n) + 1]
    child = imposed("permutation", parent, part, donor[part], seed)
    assert sorted(child) == list(range(n))
    assert np.array_equal(np.take(child, part), donor[part])
    assert (child != parent).sum() <= 2 * len(part)

    child = imposed("tour", parent, donor[part], donor[part - 1], seed)
    assert sorted(child) == list(range(n))
    assert edges(child) >= set(map(frozenset, zip(donor[part], donor[part - 1])))
    assert len(edges(child) - edges(parent)) <= 3 * len(part) - 1


def test_climbing_a_tour_ends_where_no_two_opt_move_helps():
    tour = Tour(15)
    with Evaluator(tour, budget=1e6, sign=-1, rng=0) as evaluator:
        genes, fitness = Repair(tour.space, "tour").optima(evaluator, 5, CLIMBERS["restart"])
    assert np.array_equal(tour(genes), -fitness)
    for x in genes.tolist():
        turned = [x[:i] + x[i:j][::-1] + x[j:] for i, j in combinations(range(16), 2)]
        assert tour(turned).min() == tour(x)


def test_a_tours_schemata_ignore_its_start_and_direction():
    tours = np.uint8([[0, 1, 2, 3, 4], [2, 1, 0, 3, 4]])
    moves = Repair(Tour(5).space, "tour").symbols(tours, np.random.default_rng(0))
    (start,) = moves.starts[moves.sizes > 1]
    assert sorted(zip(moves.loci[start:], moves.alleles[start:])) == [(0, 1), (1, 2), (3, 4)]


def test_schema_search_solves_a_tour_and_a_sudoku():
    tour, sudoku = Tour(25), Sudoku(3, clues=40)
    for problem, repair in [(tour, "tour"), (sudoku, sudoku.boxes)]:
        result = es.minimize(problem, budget=2e6, target=problem.optimum, repair=repair, **SEARCH)
        assert result.fun == problem(result.x) == problem.optimum


def test_a_users_function_sees_only_valid_points_of_its_own_values():
    seen = []

    def score(x):
        seen.append(x.tolist())
        return sum(ours == wanted for ours, wanted in zip(x, "dabyx"))

    space = es.Choices([list("abcd")] * 3 + [list("xy")] * 2)
    result = es.maximize(score, space, budget=500, repair=[[0, 1, 2]], **SEARCH)
    assert "".join(result.x) == "dabyx"
    assert len(seen) == result.nfev == 500
    assert all(len(set(x[:3])) == 3 for x in seen)


@pytest.mark.parametrize(
    ("repair", "cause"),
    [
        ("cycle", "unknown repair"),
        ("tour", "needs the space"),
        ([0, 1], "lists of variables"),
        ([[0, 4]], "at most 3"),
        ([[0, 1], [1, 2]], "only one"),
        ([[0, 1, 2]], "one option for each"),
        ([[2, 3]], "one list of options"),
    ],
)
def test_a_repair_that_does_not_fit_the_space_is_refused(repair, cause):
    space = es.Choices([[1, 2]] * 3 + [[2, 3]])
    with pytest.raises((TypeError, ValueError), match=cause):
        es.maximize(sum, space, budget=9, repair=repair, **SEARCH)


def test_too_many_variables_are_refused_before_any_evaluation():
    with pytest.raises(ValueError, match="at most 5000") as caught:
        es.maximize(sum, es.Bits(5001), budget=9, **SEARCH)
    assert caught.value.result.nfev == 0
