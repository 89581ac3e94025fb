"""The generational loop that Cox's three methods share (Cox 2015, Figure 5.6)."""

from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np

from evostructure.objective.checks import lookup, whole
from evostructure.objective.evaluator import Evaluator
from evostructure.search.moves.climbing import (
    CLIMBERS,
    Climber,
    Population,
    distinct_optima,
    random_optima,
)

FIRST_SIZE = 16

Variation = Callable[[Population], Population]


def choose_climber(name: str, finish: bool) -> Climber:
    return lookup("climber", name, CLIMBERS)._replace(finish=bool(finish))


def evolve(
    evaluator: Evaluator,
    vary: Variation,
    size: int | None,
    climber: Climber,
    *,
    distinct: bool,
    optima: Callable = random_optima,
) -> dict[str, int]:
    """Run until no offspring survives. With no `size`, start again with twice the population.

    Returns the result's field `nit`: the number of generations begun.
    """
    sizes = (
        (FIRST_SIZE << run for run in count()) if size is None else [whole("population", size, 2)]
    )
    start = partial(distinct_optima, optima=optima) if distinct else optima
    generations = 0
    for size in sizes:
        parents = start(evaluator, size, climber)
        while evaluator.remaining:
            generations += 1
            pool = parents.join(vary(parents))
            rows = np.array(pool.distinct()) if distinct else np.arange(len(pool.fitness))
            # Truncation. The sort is stable, so parents win ties.
            survivors = rows[np.argsort(-pool.fitness[rows], kind="stable")[:size]]
            if survivors.max() < len(parents.fitness):
                break
            parents = pool.take(survivors)
        if not evaluator.remaining:
            break
    return {"nit": generations}
