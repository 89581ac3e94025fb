"""The default method for discrete spaces: an exact model where one exists, and ranks elsewhere."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from evostructure.learning.discrete.describe import structure_of
from evostructure.learning.discrete.learner import Learner
from evostructure.learning.discrete.warp import additive_scale
from evostructure.learning.structure import Structure
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.search.auto.discrete.annealing import best_point
from evostructure.search.auto.discrete.growth import grow
from evostructure.search.auto.discrete.marginals import marginal_runs
from evostructure.search.auto.discrete.pyramid import climb_pyramid
from evostructure.search.auto.discrete.walk import walk
from evostructure.search.moves.climbing import CLIMBERS, climbed, random_optima

CHECKPOINT = 1.25  # the model is searched each time the evaluations have grown by this factor,
LAST_CALL = 64  # and once more with this many left
SWEEPS = 64  # of model search, for each test point that the model has predicted
REWARD = 40  # evaluations a variable, at most, by which an improvement puts a search ahead


def suits(evaluator: Evaluator) -> bool:
    """Whether the budget is large enough for this search to beat the surrogate alone."""
    space = evaluator.space
    if not space.is_discrete or evaluator.constraints:
        return False
    return evaluator.remaining > max(400, 10 * int((space.sizes - 1).sum()))


class DiscreteSearch:
    """Climb, learn a model around the top, and search by ranks while in doubt and once done."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self._plain = Learner(evaluator, evaluator.space.sample(1, evaluator.rng)[0])

    def turns(self) -> Iterator[None]:
        evaluator = self.evaluator
        evaluator.remember()
        base = _local_optimum(evaluator)
        self._plain = plain = learner = Learner(evaluator, base)
        modelled = _search_by_model(plain)
        while evaluator.remaining and not plain.confirmed and plain.doubt() <= 0:
            yield next(modelled)
        if plain.doubt() > 0 and (rescaled := additive_scale(evaluator, base)):
            learner = Learner(evaluator, *rescaled)
            modelled = _search_by_model(learner)

        ranked, spent_on_ranks = _search_by_ranks(evaluator, base), 0
        while evaluator.remaining:
            if learner.confirmed or learner.doubt() > spent_on_ranks:
                before = evaluator.nfev
                next(ranked)
                spent_on_ranks += evaluator.nfev - before
            if learner.confirmed or learner.doubt() <= spent_on_ranks:
                next(modelled)
            yield
        plain.finish()  # free, if every point has been tried
        raise Stop

    def structure(self) -> Structure:
        return structure_of(self._plain)

    def answer(self) -> np.ndarray | None:
        return self.evaluator.best


def auto(evaluator: Evaluator) -> dict:
    search = DiscreteSearch(evaluator)
    with suppress(Stop):
        for _ in search.turns():
            pass
    return {"structure": search.structure()}


def _local_optimum(evaluator: Evaluator) -> np.ndarray:
    """Its last pass tries every single change, which are the first points that the model needs."""
    before, point = -np.inf, random_optima(evaluator, 1, CLIMBERS["one_pass"])
    while point.fitness[0] > before:
        before, point = point.fitness[0], climbed(evaluator, point.genes, CLIMBERS["one_pass"])
    return point.genes[0] if evaluator.best is None else evaluator.best


def _search_by_model(learner: Learner) -> Iterator[None]:
    """Learn step by step. Now and then, search the model for free and evaluate what comes out."""
    evaluator = learner.evaluator
    checkpoint, last_call = CHECKPOINT * evaluator.nfev, LAST_CALL
    while True:
        sweeps = 0
        if not learner.confirmed:
            learner.step()
            if learner.agreed >= 4 and learner.agreed.bit_count() == 1:
                # An unmet target shows that there is more to find.
                sweeps = learner.agreed * (SWEEPS + learner.agreed * evaluator.has_target)
        if evaluator.nfev >= checkpoint or evaluator.remaining <= last_call:
            checkpoint = CHECKPOINT * evaluator.nfev
            last_call *= evaluator.remaining > last_call
            sweeps = max(sweeps, SWEEPS * (learner.agreed + 1))
        if sweeps and evaluator.remaining and learner.doubt() < np.inf:
            start = learner.model.base if evaluator.best is None else evaluator.best
            learner.check(best_point(learner.model, start, sweeps, evaluator.rng))
        yield


def _search_by_ranks(evaluator: Evaluator, base: np.ndarray) -> Iterator[None]:
    """Grow schemata from the best point. Then three searches take turns, by share and by merit."""
    grow(evaluator, base.copy() if evaluator.best is None else evaluator.best)
    searches = climb_pyramid(evaluator), walk(evaluator, base), marginal_runs(evaluator)
    shares = dict(zip(searches, (0.8, 0.1, 0.1)))
    debts = dict.fromkeys(shares, 0.0)
    while True:
        yield
        search = min(debts, key=debts.__getitem__)
        before, record = evaluator.nfev, evaluator.tally["best"]
        next(search)
        debt = max(evaluator.nfev - before, evaluator.space.n) / shares[search]
        improved = evaluator.tally["best"] > record
        debts[search] += -min(debt, REWARD * evaluator.space.n) if improved else debt
