"""Points that fill the space evenly, for the opening and for plateaus."""

import numpy as np

from evostructure.learning.surrogate.model import evenly
from evostructure.objective.archive import Archive
from evostructure.objective.feasibility import sample
from evostructure.objective.spaces import Domain

SPARE = 64  # random candidates, beyond two for each point that is wanted
MOST_REPAIRED = 2**16  # spare candidates times squared variables, under nonlinear constraints
MOST_LISTED = 2**16  # points
MOST_PAIRS = 2**24  # of coordinates that are compared; past it, random points are even enough


def spread(archive: Archive, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` new points, each the least like all before it among some random ones."""
    space = archive.space
    spare = min(SPARE, MOST_REPAIRED // space.n**2) if archive.constraints.nonlinear else SPARE
    candidates = sample(archive.constraints, 2 * count + spare, rng)
    candidates = candidates[archive.is_new(candidates)]
    recorded = archive.points[evenly(np.arange(len(archive)), 4 * SPARE)]
    known = np.vstack([recorded, archive.pending])
    if len(candidates) <= count or candidates.size * (len(known) + count) > MOST_PAIRS:
        return candidates[:count]
    unit, crowding = space.to_unit(candidates), np.full(len(candidates), -np.inf)
    for place in space.to_unit(known):
        crowding = np.logaddexp(crowding, _likeness(space, unit, place))
    chosen = []
    for _ in range(count):
        chosen.append(row := crowding.argmin())
        crowding = np.logaddexp(crowding, _likeness(space, unit, unit[row]))
        crowding[row] = np.inf
    return candidates[chosen]


def leftovers(archive: Archive, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` new points, where random ones are seldom new. A small space is listed whole."""
    space = archive.space
    if space.count <= max(MOST_LISTED, 8 * len(archive)):
        steps = np.unravel_index(rng.permutation(int(space.count)), np.maximum(space.sizes, 1))
        points = (space.lower + np.transpose(steps)).astype(space.dtype)
        points = points[archive.is_new(points)]
        return points[archive.constraints.feasible(points)][:count]
    points = sample(archive.constraints, 8 * (count + SPARE), rng)
    return points[archive.is_new(points)][:count]


def _likeness(space: Domain, unit: np.ndarray, place: np.ndarray) -> np.ndarray:
    """The log kernel of Hickernell's (1998) wrap-around discrepancy, which favours no edge."""
    gaps = np.abs(unit - place)
    gaps = np.where(space.ordered, gaps, (gaps > 0) / 2)
    return np.log(1.5 - gaps * (1 - gaps)).sum(axis=1)
