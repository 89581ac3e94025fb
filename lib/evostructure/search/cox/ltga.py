"""The linkage tree genetic algorithm with global mixing (Cox 2015, section 5.2.2)."""

from evostructure.objective.checks import whole
from evostructure.objective.evaluator import Evaluator
from evostructure.search.cox.framework import choose_climber, evolve
from evostructure.search.moves.climbing import Population
from evostructure.search.moves.linkage_tree import linkage_tree
from evostructure.search.moves.mixing import mixed

MOST_LOCI = 20_000  # the distances between them then take 1.6 GB


def ltga(
    evaluator: Evaluator,
    *,
    population: int | None = None,
    climber: str = "restart",
    finish_climb: bool = False,
    prune: bool = True,
) -> dict[str, int]:
    """Each parent takes each subset of the population's linkage tree from a random donor.

    The thesis tries all 2n − 2 subsets. `prune` leaves out the parts of those that always agree.
    """
    whole("the number of variables", evaluator.space.n, most=MOST_LOCI)

    def vary(parents: Population) -> Population:
        return mixed(evaluator, parents, linkage_tree(parents.genes, evaluator.rng, prune))

    return evolve(evaluator, vary, population, choose_climber(climber, finish_climb), distinct=True)
