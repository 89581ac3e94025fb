"""Sudoku and tours, against brute force."""

import pickle
from itertools import permutations, product

import numpy as np
import pytest

import evostructure as es
from evostructure.problems import Sudoku, Tour


def lacking(grid):
    order = round(len(grid) ** 0.5)
    boxes = grid.reshape((order,) * 4).swapaxes(1, 2).reshape(grid.shape)
    return sum(len(grid) - len(set(unit)) for unit in [*grid, *grid.T, *boxes])


def length(cities, order):
    return np.linalg.norm(cities[order] - cities[np.roll(order, 1, -1)], axis=-1).sum(-1)


@pytest.mark.parametrize("order", [2, 3])
def test_sudoku_counts_the_digits_that_units_lack(order):
    sudoku, rng = Sudoku(order, rng=1), np.random.default_rng(0)
    points = np.column_stack([rng.choice(digits, 30) for digits in sudoku.space.options])
    assert sudoku(points).tolist() == [lacking(sudoku.grid(x)) for x in points]
    assert sudoku.optimum == lacking(sudoku.grid(sudoku.solution)) == 0


@pytest.mark.parametrize("seed", range(5))
def test_a_generated_puzzle_has_one_solution(seed):
    sudoku = Sudoku(2, rng=seed)
    fillings = product(*(permutations(sudoku.space.options[box[0]]) for box in sudoku.boxes))
    points = np.array([sum(filling, ()) for filling in fillings])
    assert (sudoku(points[:, np.argsort(np.concatenate(sudoku.boxes))]) == 0).sum() == 1


def test_a_puzzle_keeps_the_clues_asked_for():
    assert np.count_nonzero(Sudoku(3, clues=40).puzzle) == 40


@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 1e-9), (2, 1e9)])
def test_the_shortest_tour_agrees_with_brute_force(seed, scale):
    cities = scale * (np.random.default_rng(seed).random((8, 2)) + 3 * (np.arange(8) % 2)[:, None])
    tour, orders = Tour(cities), np.array([(0, *rest) for rest in permutations(range(1, 8))])
    np.testing.assert_allclose(tour(orders), length(cities, orders))
    assert tour.optimum == tour(orders).min()


def test_a_tour_has_exactly_one_length_however_it_is_written():
    tour, order = Tour(256), np.random.default_rng(0).permutation(256)
    assert len({tour(np.roll(order, shift)[::step]) for shift in range(9) for step in (1, -1)}) == 1


def test_repeated_cities_are_skipped_and_missing_ones_come_last():
    assert Tour(5)([3, 3, 1, 3, 4]) == Tour(5)([3, 1, 4, 0, 2])


@pytest.mark.parametrize("problem", [Sudoku(2), Tour(6)], ids=repr)
def test_searches_without_repair_see_the_same_function(problem):
    options = {"budget": 300, "method": "ltga", "rng": 0}
    compiled = es.minimize(pickle.loads(pickle.dumps(problem)), **options)
    plain = es.minimize(lambda x: problem(x), problem.space, **options)
    assert compiled.history.equals(plain.history)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Sudoku(4), "order must be at most 3"),
        (lambda: Sudoku(np.zeros((5, 5))), "4 × 4 or 9 × 9"),
        (lambda: Sudoku(np.full((4, 4), np.nan)), "0 for a blank"),
        (lambda: Sudoku([[1, 1, 0, 0]] + [[0] * 4] * 3), "no solution"),
        (lambda: Sudoku([[1, 2, 0, 0], [0, 0, 3, 0]] + [[0] * 4] * 2), "no solution"),
        (lambda: Sudoku(Sudoku(2).grid(Sudoku(2).solution)), "no blanks"),
        (lambda: Tour(257), "at most 256"),
        (lambda: Tour([(0, 0), (1, 1), (np.nan, 2)]), "finite"),
        (lambda: Tour(101).optimum, "up to 100"),
        (lambda: Tour(4)([0, 1, 2]), "length 4"),
        (lambda: Tour(4)([0, 1, 2, 4]), "variable 3"),
        (lambda: es.minimize(Tour(4), es.Choices([range(9)] * 4), budget=9), "does not fit"),
    ],
)
def test_bad_input_is_refused_by_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
