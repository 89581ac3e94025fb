"""The default method for discrete spaces: an exact model where one exists, and ranks elsewhere."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np

from evostructure.learning.discrete.batches import abreast
from evostructure.learning.discrete.describe import ENOUGH, fitted_structure, structure_of
from evostructure.learning.discrete.learner import TERMS_PER_CHANGE, Learner
from evostructure.learning.discrete.survey import Survey
from evostructure.learning.discrete.warp import power_scale, smooth_scale
from evostructure.learning.structure import Structure
from evostructure.learning.surrogate.describe import describe
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.search.auto.discrete.champion import Champion
from evostructure.search.auto.discrete.growth import Growth
from evostructure.search.auto.discrete.marginals import marginal_runs
from evostructure.search.auto.discrete.modelling import search_by_model
from evostructure.search.auto.discrete.opening import climb, leave_plateau
from evostructure.search.auto.discrete.pyramid import Pyramid
from evostructure.search.auto.discrete.sampling import Sampler
from evostructure.search.auto.discrete.walk import walk
from evostructure.search.auto.proposer import Proposer, ProposerSearch
from evostructure.search.auto.scheduler import Scheduler

SCARCE = 500  # evaluations, up to which the surrogate does better alone,
FEW, WIDE = 32, 150  # unless there are more variables and single changes, and it can try them all
LEAD, COSTLY = 200, 10_000  # with few variables and at most this budget, it makes the first points
MODEST = 2000  # evaluations, up to which the surrogate searches a function with no sparse model
LISTENING = 1000  # evaluations, within which noise that shows late restarts the search
AUDIBLE = 2  # times the noise, that one change must make for a climb to be worth its cost
# The shares of the evaluations, once no exact model is being learned.
SHARES = {"sampler": 1.5, "pyramid": 0.8, "walk": 0.1, "marginals": 0.1, "surrogate": 8}
NOISY_SHARES = SHARES | {"pyramid": 0.4, "marginals": 1, "surrogate": 1}


def suits(evaluator: Evaluator) -> bool:
    """Whether the budget is large enough for this search to beat the surrogate alone."""
    space, budget = evaluator.space, evaluator.remaining
    return budget > SCARCE or (space.n > FEW and WIDE < (space.sizes - 1).sum() < budget)


class DiscreteSearch:
    """Survey, climb, learn a model around the top, and search by ranks in doubt and once done."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self._survey = evaluator, Survey(evaluator)
        self._modest = evaluator.remaining <= MODEST
        self._noisy = self._dense = self._by_surrogate = False
        self._champion = Champion(evaluator)
        self._plain: Learner | None = None
        self._sampler: Sampler | None = None

    def turns(self) -> Iterator[None]:
        evaluator, gauge = self.evaluator, self._survey.gauge
        try:
            if evaluator.space.n <= FEW and evaluator.remaining <= COSTLY:
                yield from self._lead()
            self._noisy = self._survey.listen()
            evaluator.remember()
            while True:
                for _ in self._search():
                    yield
                    if not evaluator.remaining:
                        raise Stop
                    if not self._noisy and evaluator.nfev < LISTENING and gauge.noise:
                        self._noisy = True
                        break
        except Stop:
            if evaluator.tried_all and not self._noisy and not evaluator.remaining:
                self._plain = Learner(self._survey, self._best())
                with suppress(Stop):
                    self._plain.finish()  # for free
            raise

    def structure(self) -> Structure:
        plain, sampler = self._plain or Learner(self._survey, self._best()), self._sampler
        if plain.agreed < ENOUGH and self._noisy and sampler and sampler.fitted:
            return fitted_structure(self.evaluator, sampler.caught_up(), self._survey.gauge)
        if plain.agreed < ENOUGH and self._by_surrogate:
            return describe(self.evaluator.archive)
        return structure_of(plain, self._dense)

    def answer(self) -> np.ndarray | None:
        return self.evaluator.best if self._champion.point is None else self._champion.point

    def _lead(self) -> Iterator[None]:
        """Begin as a run with a small budget would, since this one may be stopped early."""
        evaluator, archive = self.evaluator, self.evaluator.archive
        proposer, self._by_surrogate = Proposer(archive, archive.added + LEAD, evaluator.rng), True
        while evaluator.nfev < LEAD and len(points := proposer.propose(evaluator.batch)):
            evaluator.values(points)
            yield

    def _search(self) -> Iterator[None]:
        evaluator, survey = self.evaluator, self._survey
        yield
        survey.take()
        yield
        yield from leave_plateau(evaluator)
        scale = power_scale(survey.squares) if survey.bent else None
        terms = survey.size if scale else survey.least_terms()
        self._dense = survey.bent and terms > survey.size**2
        hopeless = not survey.resolved or terms > evaluator.remaining
        base = self._best()
        audible = survey.effect >= AUDIBLE * survey.gauge.noise
        if audible and not (hopeless and self._modest and survey.size <= WIDE):
            yield from climb(evaluator, base)
        learner = self._plain = Learner(survey, base)
        if scale:
            learner = Learner(survey, base, scale)
        elif survey.bent and not self._modest and (smooth := smooth_scale(survey, base)):
            learner, hopeless = Learner(survey, *smooth), False
        elif self._dense:
            hopeless |= terms > TERMS_PER_CHANGE * survey.size
        if survey.resolved and not self._modest:
            self._plain.fit_single_changes()

        modelled, ranked, spent = search_by_model(learner), self._search_by_ranks(learner), 0
        while True:
            if hopeless or learner.confirmed or learner.doubt() > spent:
                before = evaluator.nfev
                next(ranked)
                spent += evaluator.nfev - before
            if not hopeless and (learner.confirmed or learner.doubt() <= spent):
                next(modelled)
            yield

    def _search_by_ranks(self, learner: Learner) -> Iterator[None]:
        """Grow schemata from the best point. Then the searches take turns by share and by gain."""
        evaluator, noisy, offer = self.evaluator, self._noisy, self._offer
        searches = {
            "pyramid": abreast(evaluator, Pyramid(evaluator).climb),
            "walk": abreast(evaluator, partial(walk, evaluator, self._best())),
            "marginals": marginal_runs(evaluator, offer),
        }
        if not learner.confirmed:
            self._sampler = Sampler(evaluator, noisy, offer)
            searches["sampler"] = self._sampler.turns()
        if not learner.confirmed and self._modest:
            searches["surrogate"], self._by_surrogate = ProposerSearch(evaluator).turns(), True
        growing = Growth(evaluator, self._best()).turns()
        if self._modest or noisy:
            searches["pyramid"] = chain(growing, searches["pyramid"])
        else:
            yield from growing
        shares = [(NOISY_SHARES if noisy else SHARES)[name] for name in searches]
        scheduler = Scheduler(self._progress, searches.values(), shares, 0 if noisy else 0.5)
        offered = b""
        while True:
            scheduler.turn()
            if noisy and offered != (best := self._best()).tobytes():
                offered = best.tobytes()
                offer(best)
            yield

    def _offer(self, point: np.ndarray) -> None:
        """Evaluate a point that a search believes in: under noise, until that can be judged."""
        self._champion.challenge(point) if self._noisy else self.evaluator.fitness(point)

    def _progress(self) -> tuple[int, float]:
        return self.evaluator.nfev, -self.evaluator.tally["best"]

    def _best(self) -> np.ndarray:
        best = self.evaluator.best
        return np.zeros(self.evaluator.space.n, np.uint8) if best is None else best
