"""Schema Search taken apart: watched as it runs, with less of a model, or with another's model."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from evostructure.grammar.rules import Sets
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.problem import Problem
from evostructure.problems import Tour
from evostructure.search.cox.framework import choose_climber, evolve
from evostructure.search.cox.repair import Repair
from evostructure.search.cox.schema_search import schema_search, symbols
from evostructure.search.moves.climbing import CLIMBERS, Population, random_optima
from evostructure.search.moves.mixing import Moves, mixed

CLIMBER = CLIMBERS["restart"]
CLIMBS = 16  # made at each call of the kernel


def generations(
    problem: Problem, size: int, rng: np.random.Generator
) -> tuple[list[np.ndarray], Any]:
    """The populations of one run of Schema Search until it finds an optimum, and its result."""
    populations = []
    with Evaluator(problem, budget=10**8, target=problem.optimum, rng=rng, progress=False) as run:

        def vary(parents: Population) -> Population:
            populations.append(parents.genes)
            return mixed(run, parents, symbols(parents.genes, run.space.sizes, run.rng))

        evolve(run, vary, size, CLIMBER, distinct=True)
    return populations, run.result()


def restarts(problem: Problem, climber: str, budget: int, rng: np.random.Generator) -> Any:
    """The result of a search with no model or population: one climb after another."""
    with Evaluator(problem, budget=budget, target=problem.optimum, rng=rng, progress=False) as run:
        while run.remaining:
            random_optima(run, CLIMBS, choose_climber(climber, finish=True))
    return run.result()


def local_search(evaluator: Evaluator, repair: Any) -> None:
    """Schema Search's climber alone, from one random point after another."""
    repairs = Repair(evaluator.space, repair)
    while evaluator.remaining:
        repairs.optima(evaluator, CLIMBS, CLIMBER)


def terminals_only(evaluator: Evaluator, repair: Any) -> None:
    """Schema Search with no schemata: its moves are the terminals that the population holds."""
    repairs = Repair(evaluator.space, repair)

    def vary(parents: Population) -> Population:
        moves = repairs.symbols(parents.genes, evaluator.rng)
        single = moves.sizes == 1
        moves = moves._replace(starts=moves.starts[single], sizes=moves.sizes[single])
        return repairs.mixed(evaluator, parents, moves)

    evolve(evaluator, vary, None, CLIMBER, distinct=True, optima=repairs.optima)


SEARCHES = {search.__name__: search for search in (local_search, terminals_only, schema_search)}


def minimise(method: str, problem: Problem, repair: Any, budget: int, rng: Any) -> Any:
    """The result of one of `SEARCHES`."""
    options: dict = {"budget": budget, "sign": -1, "target": problem.optimum, "progress": False}
    with Evaluator(problem, rng=rng, **options) as evaluator:
        SEARCHES[method](evaluator, repair=repair)
    return evaluator.result()


def edges(route: np.ndarray) -> set[tuple[int, int]]:
    return set(map(tuple, np.sort([route, np.roll(route, 1)], axis=0).T.tolist()))


def courier(
    tour: Tour, cities: np.ndarray, known: Iterable[Iterable], budget: int, rng: Any
) -> Any:
    """Local search over the map's `cities`, which begins each climb with the `known` sets of edges.

    Each set is cut down to its edges between those cities. They are tried for as long as they help.
    """
    number = {city: place for place, city in enumerate(cities.tolist())}
    cut = ([(number[a], number[b]) for a, b in s if a in number and b in number] for s in known)
    usable = sorted({tuple(sorted(links)) for links in cut if links})
    ends = np.array([*chain(*usable)], np.int64).reshape(-1, 2)
    sets = Sets.of_sizes(np.array([*map(len, usable)], np.int64), ends[:, 0].copy())
    moves = Moves(sets.starts[:-1], sets.sizes, sets.symbols, ends[:, 1].astype(np.uint8))
    repairs = Repair(tour.space, "tour")
    with Evaluator(tour, budget=budget, sign=-1, rng=rng, progress=False) as evaluator:
        while evaluator.remaining:
            start = repairs.random(1, evaluator.rng)
            best = Population(start, np.array([evaluator.fitness(start[0])]))
            while (child := repairs.mixed(evaluator, best, moves)).fitness > best.fitness:
                best = child
            repairs.climbed(evaluator, best.genes, CLIMBER)
    return evaluator.result()
