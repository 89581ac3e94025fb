"""Cheap proposals for large budgets: evolution of a population that follows the archive."""

import numpy as np

from evostructure.objective.archive import Archive
from evostructure.objective.feasibility import repair

FIRST_SIZE, MOST_CELLS = 24, 2**20  # of a population, in points and in coordinates
PATIENCE = 40  # generations without gain, and one for each variable, before a fresh start
GUIDES = 0.25  # the best share of the population, toward which numbers move


class Evolution:
    """Differential evolution, current-to-pbest (Zhang and Sanderson 2009), for any variables.

    Where numbers add a difference between two members, options are copied where those differ. The
    best recent points survive, whoever proposed them. A population that stalls or has nothing new
    to offer gives way to a random one of twice the size.
    """

    def __init__(self, archive: Archive, rng: np.random.Generator) -> None:
        self.archive, self.rng, self._size = archive, rng, FIRST_SIZE
        self._points, self._costs = archive.points[:0], np.empty(0)
        self._read = self._stalled = 0

    def propose(self, count: int) -> np.ndarray:
        """Up to `count` new points."""
        archive = self.archive
        self._select()
        if len(self._points) < self._size:
            children = archive.space.sample(count, self.rng)
        else:
            children = self._breed(2 * count + 4)
            children = children[archive.is_new(children)][:count]
        children = repair(archive.constraints, children, self.rng)
        children = children[archive.is_new(children)]
        self._stalled += count - len(children)
        return children

    def _select(self) -> None:
        archive = self.archive
        start = max(len(archive) - (archive.added - self._read), 0)
        costs, self._read = -archive.sign * archive.values[start:], archive.added
        rows = np.flatnonzero(archive.feasible[start:] & np.isfinite(costs))
        rows = rows[np.argsort(costs[rows])[: self._size]]
        gains = costs[rows].min(initial=np.inf) < self._costs.min(initial=np.inf)
        self._stalled = 0 if gains else self._stalled + len(costs)
        costs = np.append(costs[rows], self._costs)  # the new win ties, and so cross plateaus
        kept = np.argsort(costs, kind="stable")[: self._size]
        self._points = np.vstack([archive.points[start + rows], self._points])[kept]
        self._costs = costs[kept]
        if self._stalled > self._size * (PATIENCE + archive.space.n):
            self._size = max(FIRST_SIZE, min(2 * self._size, MOST_CELLS // archive.space.n))
            self._points, self._costs, self._stalled = self._points[:0], self._costs[:0], 0

    def _breed(self, count: int) -> np.ndarray:
        space, rng, shape = self.archive.space, self.rng, (count, self.archive.space.n)
        parent, first, second = self._points[rng.integers(self._size, size=(3, count))]
        guide = self._points[rng.integers(int(GUIDES * self._size), size=count)]
        pull, crossing, reach = rng.random((3, count, 1))
        donor = np.where(first != second, first, guide)
        fresh = space.sample(count, rng)
        if not space.is_discrete:
            moved = parent + (0.4 + 0.6 * pull) * (guide - parent + first - second)
            donor = np.where(space.ordered, moved, donor)
            # A number mutates part of the way to a random value: an integer by 1 at least.
            step = (fresh - parent) * reach**3
            step = np.where(space.sizes, np.sign(step) * np.ceil(np.abs(step)), step)
            fresh = np.where(space.ordered, parent + step, fresh)
        children = np.where(rng.random(shape) < np.sqrt(crossing), donor, parent)
        rate = np.where(space.sizes, 1.0, 0.2) / max(space.n, 2)
        children = np.where(rng.random(shape) < rate, fresh, children)
        if space.is_discrete:
            return children
        children = np.where(space.sizes, np.floor(children + rng.random(shape)), children)
        return np.clip(children, space.lower, space.upper)
