"""The linkage tree genetic algorithm with global mixing (Cox 2015, section 5.2.2)."""

from evostructure.objective.evaluator import Evaluator
from evostructure.search.discrete.climbing import Population
from evostructure.search.discrete.framework import choose_climber, evolve
from evostructure.search.discrete.linkage_tree import check_size, linkage_tree
from evostructure.search.discrete.mixing import mixed


def ltga(
    evaluator: Evaluator,
    *,
    population: int | None = None,
    climber: str = "restart",
    finish_climb: bool = False,
) -> None:
    """Each parent takes each subset of the population's linkage tree from a random donor."""
    check_size(evaluator.space.n)

    def vary(parents: Population) -> Population:
        return mixed(evaluator, parents, linkage_tree(parents.genes, evaluator.rng))

    evolve(evaluator, vary, population, choose_climber(climber, finish_climb), distinct=True)
