"""The default method for real variables: learn the groups, then spend the budget where it pays."""

from collections.abc import Iterator

import numpy as np

from evostructure.learning.gauge import HUGE, Gauge
from evostructure.learning.real.probe import Probe, Variables, union
from evostructure.learning.real.survey import Survey, is_loud
from evostructure.learning.structure import Structure
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.feasibility import repair, sample
from evostructure.search.auto.real.block import Block, Leader
from evostructure.search.auto.real.modelled import Modelled
from evostructure.search.auto.real.opening import Opening
from evostructure.search.auto.real.portfolio import MODELLED, search_group
from evostructure.search.auto.real.team import Team

MOST_CONSTRAINED = 200  # variables: a step within the constraints takes cubic time
OFF_CENTRE = 0.01  # of the bounds. At the very centre, products vanish and hide their links.
LISTENING = 0.003  # the share of the budget for measuring the noise at one point
GROUPING = 1 / 3  # and the most for finding the groups
CLEAR = 0.02  # groups are trusted if links this much weaker than a usual effect would show
NUDGE = 0.004  # of the bounds: the longest move in the test for a plateau
LOUD = 0.05  # of a usual effect: noise that calls for the global surrogate
SPREAD, PLENTY = 100, 1000  # it makes up to so many points, if the budget is at most so large
REACHES = (0.3, 0.03, 0.003)  # of the later tests of the groups, as shares of the bounds


def suits(evaluator: Evaluator) -> bool:
    """Whether this search beats the Proposer alone."""
    space = evaluator.space
    return space.is_real and not (evaluator.constraints and space.n > MOST_CONSTRAINED)


class RealSearch:
    """Minimises each group of interacting variables by itself, with the method that suits it."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._leader = evaluator, Leader(evaluator)
        self._survey = Survey(self._leader, LISTENING)
        self._whole = Block(self._leader, self._survey.free)

    def turns(self) -> Iterator[None]:
        search = self._search()
        while not self._evaluator.tally["best"] > HUGE:  # nothing beats a cost of minus infinity
            with np.errstate(all="ignore"):
                if next(search, True):
                    return
            yield

    def structure(self) -> Structure:
        """The tests' findings, unless there were none or rounding may have misled them."""
        archive, survey = self._evaluator.archive, self._survey
        gauge = Gauge(archive, levels=0)  # the tests took a few levels for exact counts
        blurred = not gauge.noise and is_loud(survey, gauge, CLEAR)
        if not self._whole.size or (survey.probes and not blurred):
            return survey.structure()
        from evostructure.learning.surrogate.describe import describe

        return describe(archive)

    def answer(self) -> np.ndarray | None:
        return self._leader.point if self._leader.cost < np.inf else None

    def _search(self) -> Iterator[None]:
        evaluator, leader, whole = self._evaluator, self._leader, self._whole
        yield from self._start()
        if leader.cost == np.inf or not whole.size:
            return
        origin, modelled = whole.point, whole.size <= MODELLED[False]
        if evaluator.constraints and not whole.slice().axes().size:
            return  # the equalities leave one point
        if evaluator.constraints or (modelled and evaluator.remaining < 4 * whole.size):
            leader.listen(leader.point, LISTENING)
            yield from search_group(whole, origin)
        if modelled and len(evaluator.archive) > 2 * whole.size + 1:
            descent, limit = Modelled(whole, origin), self._limit()  # earlier points make a model
            while evaluator.nfev < limit and descent.step():
                yield
        if flat := self._may_spread() and self._is_flat():
            yield from self._spread()
        opening = Opening(self._survey, whole)
        yield
        loud = whole.gauge.noise and whole.gauge.error(opening.probe.cost) > LOUD * opening.usual
        if loud and not flat and self._may_spread():
            yield from self._spread()
        yield from self._divide(opening, origin)

    def _start(self) -> Iterator[None]:
        """Find a feasible point that has a value: near `x0` or the centre, or else anywhere."""
        evaluator, leader = self._evaluator, self._leader
        space, constraints, rng = evaluator.space, evaluator.constraints, evaluator.rng
        if leader.cost < np.inf:
            return
        centre = space.from_unit(0.5 + OFF_CENTRE * rng.uniform(-1, 1, (1, space.n)))
        given = evaluator.archive.points[~evaluator.archive.feasible][:1]
        points = repair(constraints, np.vstack([given, centre])[:1], rng)
        while len(points) or len(points := sample(constraints, evaluator.batch, rng)):
            leader(points)
            yield
            if leader.cost < np.inf or not self._whole.size:
                return
            points = points[:0]

    def _may_spread(self) -> bool:
        evaluator = self._evaluator
        return (
            evaluator.budget <= PLENTY and evaluator.archive.added < SPREAD > 4 * self._whole.size
        )

    def _is_flat(self) -> bool:
        """Whether a short move leaves the value as it is, so that slopes say nothing."""
        whole, before = self._whole, self._whole.best
        inward = np.copysign(whole.width, whole.lower + whole.width / 2 - whole.point)
        return whole.cost(whole.point + inward * NUDGE * whole.rng.random(whole.size)) == before

    def _spread(self) -> Iterator[None]:
        """Where values are coarse or noisy, the global surrogate makes more of a few."""
        from evostructure.learning.surrogate.describe import estimate
        from evostructure.search.auto.proposer import Proposer

        evaluator, leader, archive = self._evaluator, self._leader, self._evaluator.archive
        proposer = Proposer(archive, archive.added + evaluator.remaining, evaluator.rng)
        while archive.added < SPREAD and len(points := proposer.propose(evaluator.batch)):
            leader(points)
            if leader.gauge.noise:
                leader.point, leader.cost, _ = estimate(archive)
            yield

    def _divide(self, opening: Opening, origin: np.ndarray) -> Iterator[None]:
        """Search the groups apart if they can be trusted, and test them again as it goes."""
        evaluator, whole, grouping = self._evaluator, self._whole, self._survey.grouping
        probe = opening.probe
        size = np.nanmax(np.abs(np.append(probe.singles(), probe.cost)))
        clear, limit = whole.gauge.tolerance(size) < CLEAR * opening.usual, self._limit()
        if evaluator.remaining > (3 if clear else 100) * whole.size:
            grouping.refine(probe, limit)
            for reach in (0.1, 0.03, 0.01):  # missing values hid some links
                if grouping.unsure and evaluator.nfev + 2 * whole.size < limit:
                    grouping.refine(self._probe(reach), limit)
        if not clear or grouping.unsure.bit_count() > whole.size / 4:
            yield from search_group(whole, origin, opening)

        team = Team(whole, origin, opening)
        while True:  # rounding and plateaus hide links
            yield from team.run(self._groups(), 2 * evaluator.nfev + 10 * len(grouping.groups))
            if len(grouping.groups) > 1:
                any(grouping.challenge(self._probe(reach)) for reach in REACHES)

    def _groups(self) -> list[Variables]:
        """The edge of the function's domain ties all the variables of a small problem together."""
        groups = self._survey.grouping.groups
        tied = self._leader.failed and self._whole.size <= MODELLED[True]
        return [union(groups)] if tied else groups

    def _limit(self) -> float:
        return self._evaluator.nfev + GROUPING * self._evaluator.remaining

    def _probe(self, reach: float) -> Probe:
        """A probe from the best point, with moves of about `reach` times the bounds."""
        whole, point, leader = self._whole, self._whole.point, self._leader
        if leader.gauge.noise and np.isfinite(fresh := whole.cost(point)):
            leader.cost = fresh  # the one on record was chosen for being low
        step = whole.width * reach * whole.rng.uniform(0.5, 1.5, whole.size)
        step *= whole.rng.choice([-1, 1], whole.size)
        inward = np.where(whole.clip(point + step) == point + step, step, -step)
        moved = whole.whole((point + inward)[None])[0]
        return Probe(leader, leader.point, leader.cost, moved, slack=1e-6)
