"""Schema Search (Cox 2015, Algorithm 3)."""

from typing import Any

import numpy as np

from evostructure.grammar.inference import infer_schemata
from evostructure.grammar.reading import LONGEST_ROW
from evostructure.objective.checks import whole
from evostructure.objective.evaluator import Evaluator
from evostructure.search.cox.framework import choose_climber, evolve
from evostructure.search.cox.repair import Repair
from evostructure.search.moves.climbing import Population, random_optima
from evostructure.search.moves.mixing import Moves, mixed, observed


def schema_search(
    evaluator: Evaluator,
    *,
    population: int | None = None,
    climber: str = "restart",
    finish_climb: bool = False,
    repair: Any = None,
) -> dict[str, int]:
    """Each parent tries symbols of the grammar that compresses the population.

    With `repair`, the function sees only valid points (section 7.2.1):

    - "permutation": the n variables take the same n options, each once.
    - "tour": likewise, but only neighbours matter. The value must not depend on where the round
      trip starts, or on its direction. The grammar's terminals are then edges.
    - lists of variables: those in a list have the same options, and must take different ones.
    """
    whole("the number of variables in Schema Search", evaluator.space.n, most=LONGEST_ROW)
    start, rng = choose_climber(climber, finish_climb), evaluator.rng
    repairs = None if repair is None else Repair(evaluator.space, repair)
    if repairs and finish_climb:
        raise ValueError("finish_climb is not available with repair")

    def vary(parents: Population) -> Population:
        if repairs:
            return repairs.mixed(evaluator, parents, repairs.symbols(parents.genes, rng))
        return mixed(evaluator, parents, symbols(parents.genes, evaluator.space.sizes, rng))

    optima = repairs.optima if repairs else random_optima
    return evolve(evaluator, vary, population, start, distinct=True, optima=optima)


def symbols(genes: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> Moves:
    """Λ: the schemata of the population's grammar, and the terminals that occur in it."""
    starts, loci, alleles = infer_schemata(genes, sizes, rng)
    terminal_loci, terminal_alleles = observed(genes)
    starts = np.append(starts, starts[-1] + 1 + np.arange(len(terminal_loci)))
    loci, alleles = np.append(loci, terminal_loci), np.append(alleles, terminal_alleles)
    return Moves(starts[:-1], np.diff(starts), loci, alleles)
