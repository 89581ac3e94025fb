"""The fit populations that Cox's experiments model."""

import sys

import numpy as np

from evostructure.objective.evaluator import Evaluator
from evostructure.objective.problem import Problem
from evostructure.search.moves.climbing import CLIMBERS, Population, distinct_optima


def fit_population(
    problem: Problem, size: int, rng: np.random.Generator, evaluations: int | None = None
) -> Population:
    """Distinct results of one pass of hill climbing, cut short after `evaluations` if given."""
    climber = CLIMBERS["one_pass"]
    if evaluations:
        climber = climber._replace(steps=evaluations - 1)
    with Evaluator(problem, budget=sys.maxsize // 2, rng=rng, progress=False) as evaluator:
        population = distinct_optima(evaluator, size, climber)
    return population
