"""The default method for real variables: learn the groups, then spend the budget where it pays."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from evostructure.learning.real.probe import Probe, Variables, members, union
from evostructure.learning.real.survey import Survey
from evostructure.learning.structure import Structure
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.lone import search_lone
from evostructure.search.auto.real.opening import Opening
from evostructure.search.auto.real.portfolio import restarts, search_group


def suits(evaluator: Evaluator) -> bool:
    """Whether this search beats the Proposer alone."""
    return evaluator.space.is_real and not evaluator.constraints


class RealSearch:
    """Minimises each group of interacting variables by itself, with the method that suits it."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._survey = Survey(evaluator)

    def turns(self) -> Iterator[None]:
        with np.errstate(all="ignore"):
            if len(self._survey.free):
                _search(self._survey)
            self._survey.gauge(self._survey.gauge.evaluator.space.lower[None])
        raise Stop
        yield

    def structure(self) -> Structure:
        return self._survey.structure()

    def answer(self) -> np.ndarray | None:
        return None


def auto(evaluator: Evaluator) -> dict:
    search = RealSearch(evaluator)
    with suppress(Stop):
        next(search.turns())
    return {"structure": search.structure()}


def _search(survey: Survey) -> None:
    gauge, grouping, opening = survey.gauge, survey.grouping, Opening(survey)
    evaluator, whole = gauge.evaluator, Block(gauge, survey.free)
    if gauge.noise > 1e-6 * np.fmax.reduce(np.abs(opening.probe.effects())):
        for _ in restarts(
            whole, whole.point
        ):  # differences mislead in noise, where ranks still work
            pass

    limit = evaluator.nfev + evaluator.remaining / 3
    if evaluator.remaining > 3 * whole.size:
        grouping.refine(opening.probe, limit)
    for reach in (0.1, 0.03, 0.01):  # missing values hid some links
        if grouping.unsure and evaluator.nfev + 2 * whole.size < limit:
            grouping.refine(_probe(whole, reach), limit)
    if grouping.unsure.bit_count() > whole.size / 4:
        Schedule(whole, opening, [union(grouping.groups)]).run(np.inf)

    # Rounding and plateaus hide links, so the groups are tested again as the search moves on.
    schedule = Schedule(whole, opening, grouping.groups)
    while True:
        schedule.run(2 * evaluator.nfev + 200)
        if any(grouping.challenge(_probe(whole, reach)) for reach in (0.3, 0.03, 0.003)):
            schedule.regroup(grouping.groups)


def _probe(whole: Block, reach: float) -> Probe:
    """A probe from the best point, with moves of about `reach` times the bounds."""
    point = whole.point
    step = whole.width * reach * whole.rng.uniform(0.5, 1.5, whole.size)
    step *= whole.rng.choice([-1, 1], whole.size)
    base, moved = np.array([whole.evaluator.best] * 2)
    inward = np.where(whole.clip(point + step) == point + step, step, -step)
    moved[whole.variables] = (point + inward) * whole.unit
    return Probe(whole.gauge, base, whole.best, moved, slack=1e-6)


class Schedule:
    """Gives turns to the block that gains fastest, and in between to the one that has had least.

    A search of all variables at once has a small share, in case the groups are wrong. It is in
    proportion to the pairs that they keep apart.
    """

    def __init__(self, whole: Block, opening: Opening, groups: list[Variables]) -> None:
        self._whole, self._opening = whole, opening
        self._searches: dict[Variables, tuple[Block, Iterator]] = {}
        self._guard = restarts(whole, whole.point)
        apart = 1 - sum(group.bit_count() ** 2 for group in groups) / whole.size**2
        whole.descending, whole.doubt = False, 0.1 * apart
        self.regroup(groups)

    def regroup(self, groups: list[Variables]) -> None:
        self._searches = {
            group: self._searches.get(group) or self._start(group) for group in groups
        }
        self._turns = [*self._searches.values(), *[(self._whole, self._guard)] * (len(groups) > 1)]
        blocks = [block for block, _ in self._turns]
        self._sizes = np.array([block.size for block in blocks])
        self._descending = np.array([block.descending for block in blocks])
        self._polished = np.array([block.polished for block in blocks])
        effects = np.nan_to_num(np.abs(self._opening.probe.effects()))
        self._rates = self._descending * [effects[block.variables].mean() for block in blocks]
        self._spent, self._debts = np.zeros((2, len(blocks)))
        self._credit = 0.0

    def _start(self, group: Variables) -> tuple[Block, Iterator[None]]:
        block = Block(self._whole.gauge, members(group))
        return block, search_lone(block) if block.size == 1 else search_group(block, self._opening)

    def run(self, until: float) -> None:
        evaluator = self._whole.evaluator
        while evaluator.nfev < until:
            if not evaluator.remaining or self._whole.best < -1e300:
                raise Stop
            blurred = self._polished > 1e4 * self._whole.resolution(self._whole.best)
            rates = np.maximum(self._rates, blurred * self._polished / self._sizes)
            rates = np.maximum(rates, self._descending * 1e-300)
            if self._credit <= 0 and rates.any():
                self._credit += self._turn(rates.argmax()) * (0.2 if self._descending.any() else 1)
            else:
                k = self._debts.argmin()
                spent, size = self._turn(k), self._sizes[k]
                self._credit = max(self._credit - spent, -spent)
                # More evaluations stop helping a small block sooner than a large one.
                self._spent[k] += spent
                wear = 1 + self._spent[k] / (300 * size**2)
                self._debts[k] += max(spent, 1) * wear / (size * self._turns[k][0].doubt)

    def _turn(self, k: np.intp) -> int:
        block, search = self._turns[k]
        best, nfev = block.best, block.evaluator.nfev
        next(search)
        spent, gain = block.evaluator.nfev - nfev, best - block.best
        rate = gain / spent if gain > block.resolution(best) else 0.0
        arrived = self._descending[k] and not block.descending
        self._rates[k] = (
            0 if arrived else max(rate, 0.3 * self._rates[k] * (rate > 0 or block.descending))
        )
        self._descending[k], self._polished[k] = block.descending, block.polished
        if block is self._whole and gain > 1e4 * block.resolution(best):
            block.doubt = min(1, 2 * block.doubt)
            for other, _ in self._searches.values():
                other.polished = max(other.polished, gain)
            self._polished[:-1] = np.maximum(self._polished[:-1], gain)
        return spent
