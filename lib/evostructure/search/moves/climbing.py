"""Hill climbing one locus at a time (Cox 2015, section 5.2.2)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evostructure._jit import helper, kernel
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.tally import Tally, evaluate, settle

ATTEMPTS = 20  # climbs for each place in a population, as there may be too few distinct optima


class Climber(NamedTuple):
    restart: bool  # begin a fresh permutation of the loci after each improvement
    steps: int = 2**62  # the most evaluations after the start's own
    finish: bool = False  # go on to the end of a climb that reaches the target


CLIMBERS = {"restart": Climber(restart=True), "one_pass": Climber(restart=False)}


class Population(NamedTuple):
    genes: np.ndarray
    fitness: np.ndarray

    def take(self, rows: np.ndarray | list[int]) -> Population:
        return Population(self.genes[rows], self.fitness[rows])

    def join(self, other: Population) -> Population:
        return Population(*map(np.concatenate, zip(self, other)))

    def distinct(self) -> list[int]:
        """The first row of each genotype."""
        first: dict[bytes, int] = {}
        for row, genes in enumerate(self.genes):
            first.setdefault(genes.tobytes(), row)
        return list(first.values())


def climbed(evaluator: Evaluator, genes: np.ndarray, climber: Climber) -> Population:
    """Climb from each row, in place."""
    fitness = np.empty(len(genes))
    _climb_all(evaluator.tally, genes, fitness, evaluator.space.sizes, *climber, evaluator.rng)
    return Population(genes, fitness)


def random_optima(evaluator: Evaluator, count: int, climber: Climber) -> Population:
    """The ends of `count` climbs from random points."""
    shape = (min(count, evaluator.remaining), evaluator.space.n)
    starts = (evaluator.rng.random(shape, np.float32) * evaluator.space.sizes).astype(np.uint8)
    return climbed(evaluator, starts, climber)


def distinct_optima(
    evaluator: Evaluator, count: int, climber: Climber, optima: Callable = random_optima
) -> Population:
    """`count` different ends of climbs, or as many as a bounded number of attempts finds."""
    population, attempts = optima(evaluator, count, climber), count
    while True:
        population = population.take(population.distinct())
        missing = count - len(population.fitness)
        if not missing or not evaluator.remaining or attempts >= ATTEMPTS * count:
            return population
        population = population.join(optima(evaluator, missing, climber))
        attempts += missing


@helper(_nrt=False, forceinline=True)
def below(bound: int, rng: np.random.Generator) -> int:
    """A uniform integer in [0, bound). Several times quicker than `rng.integers`."""
    return int(rng.random() * bound)


@helper(_nrt=False, forceinline=True)
def draw_next(order: np.ndarray, drawn: int, rng: np.random.Generator) -> int:
    """One step of a Fisher–Yates shuffle: a random item of `order[drawn:]`, moved to the front."""
    other = drawn + below(len(order) - drawn, rng)
    order[drawn], order[other] = order[other], order[drawn]
    return order[drawn]


@helper(_nrt=False)
def _climb(
    tally: Tally,
    genes: np.ndarray,
    sizes: np.ndarray,
    order: np.ndarray,
    restart: bool,
    steps: int,
    rng: np.random.Generator,
) -> float:
    fitness = evaluate(tally, genes)
    tried = 0
    while tried < len(genes) and steps > 0 and not tally.stopped:
        locus = draw_next(order, tried, rng)
        start = kept = genes[locus]
        for other in range(sizes[locus] - 1):
            genes[locus] = other + (other >= start)
            steps -= 1
            changed = evaluate(tally, genes)
            if changed > fitness:
                fitness, kept = changed, genes[locus]
        genes[locus] = kept
        tried = 0 if restart and kept != start else tried + 1
    return fitness


@kernel
def _climb_all(
    tally: Tally,
    genes: np.ndarray,
    fitness: np.ndarray,
    sizes: np.ndarray,
    restart: bool,
    steps: int,
    finish: bool,
    rng: np.random.Generator,
) -> None:
    order, target = np.arange(len(sizes)), tally.target
    for row in range(len(genes)):
        if finish:
            tally.target = np.nan
        fitness[row] = _climb(tally, genes[row], sizes, order, restart, steps, rng)
        tally.target = target
        settle(tally)
