import numpy as np
import pytest

import evostructure as es
from compendium import controls
from evostructure.problems import HIFF, Tour


def test_watching_a_run_does_not_change_it():
    problem = HIFF(64)
    populations, watched = controls.generations(problem, 30, np.random.default_rng(0))
    options = {"method": "schema_search", "population": 30, "rng": 0}
    plain = es.maximize(problem, budget=1e8, target=problem.optimum, **options)
    assert watched.history.equals(plain.history)
    assert problem(populations[-1]).mean() > problem(populations[0]).mean()


@pytest.mark.parametrize("method", controls.SEARCHES)
def test_each_search_spends_the_same_budget(method):
    assert controls.minimise(method, Tour(30), "tour", 500, 0).nfev == 500


def test_a_courier_who_knows_the_best_round_drives_it_at_once():
    tour, cities = Tour(20), 3 * np.arange(20)
    known = [controls.edges(cities[tour.solution]) | {(0, 1)}]  # city 1 is not on this round
    assert controls.courier(tour, cities, known, 2, 0).fun == tour.optimum
    assert controls.courier(tour, cities, [], 2, 0).fun > tour.optimum
