"""A trust region that follows an archive's best point, and moves only its real variables."""

import numpy as np

from evostructure.learning.gauge import HUGE, Gauge
from evostructure.objective.archive import Archive
from evostructure.objective.programs import Slice
from evostructure.search.auto.local.region import Region

MOST_VARIABLES = 100  # a proposal takes cubic time
LATEST, LATEST_BYTES = 4096, 2**23  # the rows from which a new region takes its points


def known(archive: Archive, part: Slice, rows: int = LATEST) -> tuple[np.ndarray, np.ndarray]:
    """Those of the latest `rows` that lie in `part`, with NaN for a cost that is of no use."""
    start = max(len(archive) - min(rows, 1 + LATEST_BYTES // (8 * archive.space.n)), 0)
    points, costs = archive.points[start:], -archive.sign * archive.values[start:]
    inside = part.holds(points)
    return points[inside][:, part.variables], np.where(np.abs(costs) < HUGE, costs, np.nan)[inside]


class Local:
    """It starts afresh whenever a better point turns up far away, or with other discrete values."""

    def __init__(self, archive: Archive, rng: np.random.Generator) -> None:
        self.archive, self.rng, space = archive, rng, archive.space
        self._variables = np.flatnonzero((space.sizes == 0) & (space.lower < space.upper))
        self._gauge, self._read = Gauge(archive), 0
        self._region: Region | None = None

    def propose(self, count: int) -> np.ndarray:
        """Up to `count` new feasible points. There are none once the region has converged."""
        archive = self.archive
        with np.errstate(all="ignore"):
            if 0 < len(self._variables) <= MOST_VARIABLES:
                self._follow()
            if not (region := self._region) or region.done:
                return archive.points[:0]
            points = region.part.whole(region.propose(min(count, region.useful)))
        points = points[np.isfinite(points).all(axis=1)]  # a model of vast costs may overflow
        return points[archive.is_new(points) & archive.constraints.feasible(points)]

    def _follow(self) -> None:
        archive, region = self.archive, self._region
        fresh, self._read = archive.added - self._read, archive.added
        leaders = archive.ranking()
        if not len(leaders) or not abs(cost := archive.costs[leaders[0]]) < HUGE:
            return
        best = archive.points[leaders[0]].copy()
        if region:
            margin = self._gauge.tolerance(cost, 2)
            near = region.part.holds(best[None])[0] and region.is_near(best[self._variables])
            if near or cost > region.cost - margin:
                region.learn(*known(archive, region.part, fresh))
                return
        part = Slice(archive.constraints, best, self._variables)
        self._region = Region(part, self._gauge, self.rng, best[self._variables], cost, None, True)
        self._region.remember(*known(archive, part))
        self._region.remember(best[None, self._variables], np.array([cost]))
