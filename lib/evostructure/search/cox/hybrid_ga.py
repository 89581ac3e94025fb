"""A genetic algorithm that repairs each offspring by hill climbing (Cox 2015, section 5.2.2)."""

import numpy as np

from evostructure.objective.evaluator import Evaluator
from evostructure.search.cox.framework import choose_climber, evolve
from evostructure.search.moves.climbing import Population, climbed


def hybrid_ga(
    evaluator: Evaluator,
    *,
    population: int | None = None,
    climber: str = "restart",
    finish_climb: bool = False,
) -> dict[str, int]:
    """Uniform crossover of random parents, then a climb of at most 2n − 2 steps."""
    start = choose_climber(climber, finish_climb)
    repair = start._replace(steps=2 * int((evaluator.space.sizes - 1).sum()) - 2)

    def vary(parents: Population) -> Population:
        offspring = uniform_crossover(parents.genes, len(parents.genes), evaluator.rng)
        return climbed(evaluator, offspring, repair)

    return evolve(evaluator, vary, population, start, distinct=False)


def uniform_crossover(genes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` offspring, each with every allele from either of two random rows."""
    first, second = (genes[rng.integers(len(genes), size=count)] for _ in range(2))
    return np.where(rng.integers(2, size=first.shape, dtype=bool), first, second)
