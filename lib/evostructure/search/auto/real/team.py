"""The searches of all the groups, and their claims on the scheduler."""

from collections.abc import Iterator

import numpy as np

from evostructure.learning.real.probe import Variables, members
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.lone import search_lone
from evostructure.search.auto.real.opening import Opening
from evostructure.search.auto.real.portfolio import BLURRED, restarts, search_group
from evostructure.search.auto.scheduler import Scheduler

GUARD = 0.1  # the share of a search of all variables, if the groups kept every pair apart
HURRY = 0.85  # the scheduler's greed, until every group has reached a first optimum
WEAR = 300  # evaluations, times a group's size squared, after which its share has halved


class Team:
    """A search of all variables at once has a small share, in case the groups are wrong."""

    def __init__(self, whole: Block, origin: np.ndarray, opening: Opening) -> None:
        self._whole, self._opening = whole, opening
        self._effects = np.nan_to_num(np.abs(opening.probe.effects()))
        self._origin = whole.whole(origin[None])[0]
        self._members: dict[Variables, tuple[Block, Iterator[None]]] = {}
        self._guard = self._guarding(origin)

    def run(self, groups: list[Variables], until: float) -> Iterator[None]:
        if self._members.keys() != set(groups):
            self._regroup(groups)
        whole, scheduler, blocks = self._whole, self._scheduler, self._blocks
        while whole.evaluator.nfev < until:
            best, resolution = whole.best, whole.resolution(whole.best)
            hidden = self._polished * (self._polished > BLURRED * resolution) / self._sizes
            np.maximum(scheduler.rates, hidden + 1e-300 * self._descending, out=scheduler.rates)
            scheduler.greed = HURRY if self._descending.any() else 0.5
            block = blocks[k := scheduler.turn()]
            if not block.descending and (self._descending[k] or best - whole.best <= resolution):
                scheduler.rates[k] = 0
            if block is whole and best - whole.best > BLURRED * resolution:
                whole.doubt = min(1, 2 * whole.doubt)
                for other in blocks[:-1]:
                    other.polished = max(other.polished, best - whole.best)
                self._polished[:-1] = [other.polished for other in blocks[:-1]]
            self._descending[k], self._polished[k] = block.descending, block.polished
            wear = 1 + scheduler.spent[k] / (WEAR * block.size**2)
            scheduler.shares[k] = block.size * block.doubt / wear
            yield

    def _regroup(self, groups: list[Variables]) -> None:
        whole = self._whole
        self._members = {group: self._members.get(group) or self._start(group) for group in groups}
        apart = 1 - sum(group.bit_count() ** 2 for group in groups) / whole.size**2
        whole.descending, whole.doubt = False, GUARD * apart
        self._blocks, searches = zip(*self._members.values(), (whole, self._guard))
        self._sizes = np.array([block.size for block in self._blocks])
        self._descending = np.array([block.descending for block in self._blocks])
        self._polished = np.array([block.polished for block in self._blocks])
        shares = self._sizes * [block.doubt for block in self._blocks]
        self._scheduler = Scheduler(whole.leader.progress, searches, shares)
        effects = [self._effects[block.variables].mean() for block in self._blocks]
        self._scheduler.rates[:] = self._descending * effects

    def _start(self, group: Variables) -> tuple[Block, Iterator[None]]:
        block = Block(self._whole.leader, members(group))
        if block.size == 1:
            return block, search_lone(block)
        return block, search_group(block, block.inside(self._origin), self._opening)

    def _guarding(self, origin: np.ndarray) -> Iterator[None]:
        """At the edge of the function's domain, no group can move alone."""
        for _ in restarts(self._whole, origin):
            yield
            if self._whole.leader.failed:
                self._whole.doubt = 1
                yield from search_group(self._whole, origin)
