"""The default method: it gives the evaluations to the search that suits the space and budget."""

from contextlib import suppress

from evostructure.learning.structure import check_size
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.search.auto.proposer import Proposer


def auto(evaluator: Evaluator) -> dict:
    space = evaluator.space
    check_size(space.n)
    if evaluator.remaining and not evaluator.constraints:
        if space.is_discrete:
            from evostructure.search.auto.discrete.auto import auto as search

            return search(evaluator)
        if space.is_real:
            from evostructure.search.auto.real.auto import auto as search

            return search(evaluator)
    archive = evaluator.archive
    proposer = Proposer(archive, archive.added + evaluator.remaining, evaluator.rng)
    with suppress(Stop):
        while evaluator.remaining:
            points = proposer.propose(min(evaluator.batch, evaluator.remaining))
            if not len(points):
                evaluator.stop("Tried every point.")
            evaluator.values(points)
    return {"structure": proposer.structure()}
