"""Schema Search (Cox 2015, Algorithm 3)."""

import numpy as np

from evostructure.grammar.inference import infer_schemata
from evostructure.objective.evaluator import Evaluator
from evostructure.search.discrete.climbing import Population
from evostructure.search.discrete.framework import choose_climber, evolve
from evostructure.search.discrete.mixing import Moves, mixed, observed


def schema_search(
    evaluator: Evaluator,
    *,
    population: int | None = None,
    climber: str = "restart",
    finish_climb: bool = False,
) -> None:
    """Each parent tries symbols of the grammar that compresses the population."""

    def vary(parents: Population) -> Population:
        return mixed(
            evaluator, parents, symbols(parents.genes, evaluator.space.sizes, evaluator.rng)
        )

    evolve(evaluator, vary, population, choose_climber(climber, finish_climb), distinct=True)


def symbols(genes: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> Moves:
    """Λ: the schemata of the population's grammar, and the terminals that occur in it."""
    starts, loci, alleles = infer_schemata(genes, sizes, rng)
    terminal_loci, terminal_alleles = observed(genes)
    starts = np.append(starts, starts[-1] + 1 + np.arange(len(terminal_loci)))
    loci, alleles = np.append(loci, terminal_loci), np.append(alleles, terminal_alleles)
    return Moves(starts[:-1], np.diff(starts), loci, alleles)
