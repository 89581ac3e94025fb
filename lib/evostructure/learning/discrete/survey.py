"""A first look at a discrete function: how exact its values are, and how many variables interact.

A *square* is the four values at a point with neither, either or both of two loci changed. Its
*bend* is their second difference, which is 0 if the two are additive. A *cube* has three loci.
"""

from functools import partial
from itertools import compress, product
from math import comb
from typing import Any

import numpy as np

from evostructure.learning.discrete.batches import each
from evostructure.learning.gauge import EPSILON, HUGE, Gauge
from evostructure.objective.evaluator import Evaluator

BEND = np.array([1, -1, -1, 1])
SQUARES, CUBES = 14, 5  # enough for a majority to mean something
BUDGET_A_SQUARE = 50  # so that a survey takes about a tenth of a small budget
REPEATS = 8  # of one point, to measure noise once it has shown
NEGLIGIBLE = 1e-9  # of a typical effect: what a long sum in double precision may be off by
RESOLVED = 10  # errors of a sum over all changes, that an effect must span for an exact model
CLOSE = 5  # rounding steps
# Rounding bends an additive square by one step a third of the time. Exact counts are taken to do
# so 3% of the time. These are the log odds of either outcome, and where Wald's test stops.
FAINT, FLAT, SURE, MOST_SQUARES = 2.4, -0.37, 6, 40


class Survey:
    """`take` fills in `squares`, and their first points, `origins`.

    Attributes
    ----------
    effect : the typical size of one change.
    blurred : whether the gauge's error is real, and not the step of exact counts.
    resolved : whether that error is small enough for an exact model.
    bent : whether most pairs interact.
    """

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, self.gauge = evaluator, Gauge(evaluator.archive)
        self.size = int((evaluator.space.sizes - 1).sum())  # the single changes to a point
        self.origins, self.squares = list[np.ndarray](), np.empty((0, 4))
        self.effect, self.blurred, self.resolved, self.bent = 0.0, False, True, False
        self._effects: list[float] = []

    def listen(self) -> bool:
        """Whether the function is noisy, from repeats of the best point, or of a random one."""
        evaluator = self.evaluator
        if evaluator.witness() is None:
            evaluator.values(evaluator.space.sample(evaluator.batch, evaluator.rng))
        if (best := evaluator.witness()) is not None and not self._read().noise:
            evaluator.values(np.tile(best, (min(1 + evaluator.budget // 1000, 4), 1)))
        if best is not None and self._read().noise:
            evaluator.values(np.tile(best, (min(REPEATS, evaluator.budget // 20), 1)))
        return bool(self._read().noise)

    def take(self) -> None:
        count = min(SQUARES, 1 + self.evaluator.remaining // BUDGET_A_SQUARE)
        self.add_squares(count)
        gauge, values = self._read(), self.evaluator.archive.values
        if len(values := values[np.abs(values) < HUGE]):
            self.effect = float(np.median(self._effects or np.ptp(values) / max(self.size, 1)))
            error = gauge.error(np.median(np.abs(values)))
            self.resolved = gauge.exact or self.effect > RESOLVED * self.size**0.5 * error
        self.blurred = bool(gauge.noise) or (
            self.resolved and not gauge.exact and self._rounded(values)
        )
        self.resolved |= not self.blurred
        self.bent = 2 * sum(map(self._bends, self.squares)) > len(self.squares)

    def tolerance(self, size: Any, terms: int) -> Any:
        """The largest error to expect in a signed sum of so many values of this size."""
        arithmetic = terms * EPSILON * self.evaluator.space.n * size
        return arithmetic + (self.gauge.tolerance(size, terms) if self.blurred else 0)

    def least_terms(self) -> float:
        """A guess at the terms of an exact model. If most triples interact, all sets may."""
        if not self.bent:
            return self.size
        cubes = self._sample(3, CUBES, None)
        if 2 * sum(self._bends(cube) for _, cube in cubes) > len(cubes):
            return self.evaluator.space.count
        return self.size + comb(self.size, 2)

    def add_squares(self, count: int, centre: np.ndarray | None = None) -> None:
        """Up to `count` more in which both changes matter: anywhere, or often near `centre`."""
        for origin, square in self._sample(2, count, centre):
            self.origins.append(origin)
            self.squares = np.vstack([self.squares, square])

    def _sample(self, order: int, count: int, centre: np.ndarray | None) -> list[tuple]:
        found: list[tuple] = []
        for _ in range(2):  # the second time makes up for those that failed
            task = partial(self._corners, order, centre)
            found += filter(None, each(self.evaluator, task, range(count - len(found))))
        return found

    def _corners(self, order: int, centre: np.ndarray | None, _: int) -> tuple | None:
        """A random point, and the values with each subset of `order` changes that matter there."""
        evaluator, space, rng = self.evaluator, self.evaluator.space, self.evaluator.rng
        origin = space.sample(1, rng)[0]
        if centre is not None:
            far = rng.random(space.n) < rng.random() ** 2
            origin = np.where(far, space.unlike(centre, rng), centre)
        other, known = space.unlike(origin, rng), dict[tuple, float]()

        def value(*loci: int) -> float:
            if loci not in known:
                point = origin.copy()
                point[list(loci)] = other[list(loci)]
                known[loci] = evaluator.fitness(point)
            return known[loci]

        chosen: list[int] = []
        for locus in rng.permutation(np.flatnonzero(space.sizes > 1))[: 2 * order].tolist():
            if NEGLIGIBLE * abs(value()) < (effect := abs(value(locus) - value())) < HUGE:
                chosen.append(locus)
                self._effects.append(effect)
            if len(chosen) == order:
                subsets = (compress(chosen, bits) for bits in product((0, 1), repeat=order))
                corners = np.array([value(*subset) for subset in subsets])
                return (origin, corners) if np.abs(corners).max() < HUGE else None
        return None

    def _bends(self, corners: np.ndarray) -> bool:
        limit = NEGLIGIBLE * np.ptp(corners) + self.tolerance(np.abs(corners).max(), len(corners))
        return bool(abs((-1.0) ** np.bitwise_count(np.arange(len(corners))) @ corners) > limit)

    def _rounded(self, values: np.ndarray) -> bool:
        """Values on a grid may be exact counts. If they are rounded, many squares bend faintly.

        Unless some values are within a few steps of each other, nothing is lost by assuming so.
        """
        levels = np.unique(values)
        steps = np.diff(levels) / self.gauge.step(levels[1:])
        if not ((steps > 0.01) & (steps < CLOSE)).any():
            return True
        odds, most = 0.0, min(MOST_SQUARES, 2 * self.evaluator.remaining // BUDGET_A_SQUARE)
        for number in range(max(most, len(self.squares))):
            if number == len(self.squares):
                self.add_squares(min(self.evaluator.batch, most - number))
            if number == len(self.squares) or abs(odds) > SURE:
                break
            square = self.squares[number]
            bend = abs(BEND @ square) / self.gauge.tolerance(np.abs(square).max())
            # A large bend says nothing, but one just past the tolerance speaks for exact counts.
            odds += np.select([bend < 1e-3, bend < 0.9, bend < CLOSE], [FLAT, FAINT, -FAINT])
        return bool(odds > -SURE / 2)

    def _read(self) -> Gauge:
        self.gauge.archive = self.evaluator.archive  # which takes in the kernels' latest rows
        self.gauge.read()
        return self.gauge
