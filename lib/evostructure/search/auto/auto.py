"""The default method: it gives the evaluations to the search that suits the space and budget."""

from evostructure.learning.structure import check_size
from evostructure.objective.evaluator import Evaluator
from evostructure.search.auto.noise import Referee, Search
from evostructure.search.auto.proposer import ProposerSearch

TUNING = 200  # evaluations, up to which a range of decades calls for a model of the whole space


def auto(evaluator: Evaluator) -> dict:
    check_size(evaluator.space.n)
    search = _search_for(evaluator)
    Referee(evaluator, search).run()
    return {"structure": search.structure()}


def _search_for(evaluator: Evaluator) -> Search:
    """Each search is imported only if the space is of its kind."""
    if evaluator.remaining and evaluator.space.is_discrete and not evaluator.constraints:
        from evostructure.search.auto.discrete import auto as discrete

        if discrete.suits(evaluator):
            return discrete.DiscreteSearch(evaluator)
    if evaluator.remaining and evaluator.space.is_real and not _is_tuning(evaluator):
        from evostructure.search.auto.real import auto as real

        if real.suits(evaluator):
            return real.RealSearch(evaluator)
    return ProposerSearch(evaluator)


def _is_tuning(evaluator: Evaluator) -> bool:
    """Most of a logarithmic range is often flat, so that a descent from its centre has no guide."""
    few = evaluator.remaining <= TUNING and not evaluator.constraints
    return few and any(variable.log for variable in evaluator.space.variables)
