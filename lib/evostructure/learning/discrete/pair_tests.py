"""Testing the pairs of a discrete function one by one, which needs no model."""

from contextlib import suppress

import numpy as np
from scipy.sparse import coo_array

from evostructure.learning.discrete.batches import rated
from evostructure.learning.discrete.survey import Survey
from evostructure.learning.gauge import HUGE, Gauge
from evostructure.learning.structure import Structure
from evostructure.objective.evaluator import Stop

CONTEXTS = 16  # random points at which a pair is tested, unless it interacts sooner
CHUNK = 256  # points that are built at a time


class _MeanSquares:
    def __init__(self, count: int) -> None:
        self.norms, self.counts = np.zeros(count), np.zeros(count, np.int8)

    def add(self, where: np.ndarray, differences: np.ndarray) -> None:
        valid = np.isfinite(differences)
        self.norms[where] = np.hypot(self.norms[where], np.where(valid, differences, 0))
        self.counts[where] += valid

    def roots(self) -> np.ndarray:
        return self.norms / np.sqrt(np.where(self.counts, self.counts, np.nan))


def pair_by_pair(survey: Survey, cause: str, coarse: Gauge | None = None) -> Structure:
    """Second differences at random points. One that the gauge cannot explain settles its pair.

    `coarse` has a step that may be rounding or real, so a difference of one step settles nothing.
    """
    evaluator, space, n = survey.evaluator, survey.evaluator.space, survey.evaluator.space.n
    # Only the pairs that the budget can reach are held.
    later, earlier = np.tril_indices(min(n, 2 + int((2 * evaluator.remaining) ** 0.5)), -1)
    singles, pairs = _MeanSquares(n), _MeanSquares(len(later))
    linked = np.zeros(len(later), bool)

    def values(*loci: np.ndarray) -> np.ndarray:
        points = np.tile(base, (len(loci[0]), 1))
        for column in loci:
            points[np.arange(len(points)), column] = other[column]
        fitness = rated(evaluator, points)
        return np.where(np.abs(fitness) < HUGE, fitness, np.nan)

    def chunks(items: np.ndarray) -> list[np.ndarray]:
        items = items[: max(evaluator.remaining, 1)]
        return np.split(items, range(CHUNK, len(items), CHUNK))

    with suppress(Stop):
        for context in range(CONTEXTS):
            base = space.sample(1, evaluator.rng)[0]
            other, alone = space.unlike(base, evaluator.rng), np.full(n, np.nan)
            neither = rated(evaluator, base[None])[0]
            neither = neither if abs(neither) < HUGE else np.nan
            for loci in chunks(np.arange(n)):
                alone[loci] = values(loci)
                singles.add(loci, _real(survey, alone[loci], -neither))
            for rows in chunks(np.flatnonzero(~linked)):
                i, j = later[rows], earlier[rows]
                terms = np.broadcast_arrays(values(i, j), -alone[i], -alone[j], neither)
                pairs.add(rows, bends := _real(survey, *terms))
                step = coarse.step(np.nan_to_num(np.abs(terms)).max(axis=0)) if coarse else 0
                linked[rows] = np.abs(bends) > 1.5 * step
            if context and linked.all():
                break
    faint = (pairs.norms > 0) & ~linked
    return Structure(
        coo_array((np.where(faint, np.nan, pairs.roots()), (earlier, later)), shape=(n, n)),
        np.nan_to_num(singles.roots()),
        untested=[(slice(None), slice(None))],
        nfev=evaluator.nfev,
        names=space.names,
        message=f"{cause}, so pairs were tested one by one, at up to "
        f"{pairs.counts.max(initial=0)} points each. A weak or rare interaction may be missed."
        + " Pairs that differ by one step, which may be rounding, are untested."
        * bool(faint.any()),
        confirmations=0,
    )


def _real(survey: Survey, *terms: np.ndarray | float) -> np.ndarray:
    """The sum of the terms, or 0 where rounding and noise could explain it."""
    table = np.array(np.broadcast_arrays(*terms))
    total, size = table.sum(axis=0), np.nan_to_num(np.abs(table).max(axis=0, initial=0))
    return np.where(np.abs(total) <= survey.tolerance(size, len(terms)), 0, total)
