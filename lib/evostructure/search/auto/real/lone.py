"""A global search along one variable: Brent's method in a basin, and STEP between basins.

STEP (Swarzberg, Seront and Bersini 1994) halves the intervals in which the least curvature would
hide a better point.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from scipy.optimize import minimize_scalar

from evostructure.learning.gauge import EPSILON
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.line_search import parabola
from evostructure.search.auto.real.modelled import Modelled

MOST_SAMPLES = 4096


class _Converged(Exception):
    pass


def search_lone(block: Block) -> Iterator[None]:
    """Search for ever, and yield after each turn."""
    while True:
        line = _Line(block)
        if line.is_parabola() and not block.gauge.noise:
            block.doubt /= 10
        else:
            yield
            line.polish()
        block.descending = False
        yield
        while line.holds_best() and len(line.x) < MOST_SAMPLES:
            if block.polished > 1e4 * block.resolution(block.best) or line.explore():
                line.polish()
            yield


class _Line:
    """The samples in order, with their costs `y` above the best."""

    def __init__(self, block: Block) -> None:
        self.block, self.x, self.y = block, block.point, np.zeros(1)
        self._error = 0.0  # the largest in `y`
        self._sample(np.array([block.lower[0], block.upper[0]]))

    def _sample(self, xs: np.ndarray) -> np.ndarray:
        """Evaluate the points that are new, and return their costs."""
        xs, before = np.setdiff1d(xs, self.x), self.block.best
        costs = self.block.costs(xs[:, None])
        self._error = max(self._error, self.block.resolution(before))
        x, y = np.append(self.x, xs), np.append(self.y, costs - before)
        order = x.argsort()
        self.x, self.y = x[order], y[order] + (before - self.block.best)
        return costs

    def holds_best(self) -> bool:
        """False once a search of more variables has moved this one."""
        at = self.y[self.x == self.block.point]
        return len(at) > 0 and at[0] <= self._error

    def is_parabola(self) -> bool:
        """Go to the vertex of the first three samples, and tell whether its cost was foreseen."""
        if len(self.x) < 3:
            self._sample(self.x[:1] + 0.382 * self.block.width)
        if len(self.x) < 3:
            return True  # there are no other floats between the bounds
        (slope, bend), (low, middle, high) = parabola(self.x, self.y), self.x
        vertex = middle - slope / bend
        move = (vertex if bend > 0 and low < vertex < high else (middle + high) / 2) - middle
        foreseen = self.block.best + self.y[1] + move * (slope + bend * move / 2)
        tolerance = 4 * self.block.resolution(self.block.best + self.y.max())
        misses = np.abs(self._sample(np.array([middle + move])) - foreseen)
        return bool((misses <= tolerance).all() and tolerance < 1e-6 * self.y.max())

    def polish(self) -> None:
        """Converge on the minimum beside the best point."""
        block, start = self.block, self.block.best
        block.polished = block.resolution(start)
        if block.gauge.noise or block.evaluator.batch > 1:  # Brent's method suits neither
            reach = np.sort(np.abs(self.x - block.point))[1:2]
            descent = Modelled(block, block.point, reach[None] / 2)
            while descent.step():
                pass
            block.polished = block.resolution(block.best)
        else:
            self._bracket()
        # Only the result is kept: a cluster of nearly equal samples would mislead the parabolas.
        self.y += start - block.best
        if (best := block.point[0]) in self.x:
            self.y[self.x == best] = 0
        else:
            at = np.searchsorted(self.x, best)
            self.x, self.y = np.insert(self.x, at, best), np.insert(self.y, at, 0)

    def _bracket(self) -> None:
        block, centre, start = self.block, self.block.point[0], self.block.best
        higher = self.x[(self.y > self._error) & (self.y < np.inf)]
        if not len(higher):
            return
        below, above = higher[higher < centre], higher[higher > centre]
        known = {0.0: start}

        def cost(offset: float) -> float:
            if offset not in known:
                known[offset] = block.cost(np.array([centre + offset]))
                least = sorted(known.values())[:3]
                if len(least) == 3 and least[2] - least[0] <= max(
                    block.resolution(least[0]), enough
                ):
                    raise _Converged
            return min(known[offset], 1e300)

        ends = [side - centre for side in (*below[-1:], *above[:1])]
        sides = self.y[np.searchsorted(self.x, [*below[-1:], *above[:1]])]
        enough = EPSILON * sides.min()
        with suppress(_Converged):
            if len(ends) == 2 and (start + sides > start).all():
                known.update(zip(ends, start + sides))
                options = {"xtol": 1e-9, "maxiter": 60}
                minimize_scalar(cost, (ends[0], 0.0, ends[1]), method="brent", options=options)
            elif cost(ends[0] * 1e-6) < start:
                minimize_scalar(cost, bounds=sorted([0.0, ends[0]]), options={"xatol": 1e-12})
            elif block.lower < centre < block.upper:
                far = (block.lower if ends[0] > 0 else block.upper)[0] - centre
                minimize_scalar(cost, bounds=sorted([ends[0], far]), options={"xatol": 1e-12})
        block.polished = max(block.resolution(block.best), enough)

    def explore(self) -> bool:
        """Sample the most promising places, and tell whether one beat the best."""
        x, before = self.x, self.block.best
        finite = self.y[self.y < np.inf]
        y = np.clip(self.y, 0, finite.max())
        widths, depth = np.diff(x), 1e-3 * np.median(finite) + self._error
        heights = np.sqrt(y + (depth if depth > 0 else 1))
        easiest = ((heights[1:] + heights[:-1]) / widths).argsort()[
            : max(4, len(x) // 6, self.block.evaluator.batch)
        ]
        halves = x[easiest] + widths[easiest] * self.block.rng.uniform(0.4, 0.6, len(easiest))

        slope, bend = parabola(
            np.array([x[:-2], x[1:-1], x[2:]]), np.array([y[:-2], y[1:-1], y[2:]])
        )
        dips = (y[1:-1] > self._error) & (y[1:-1] < np.minimum(y[:-2], y[2:]))
        dips &= slope**2 / (2 * bend) > y[1:-1] / 2  # the vertex is at least half-way down
        if not len(self._sample(np.append(halves, (x[1:-1] - slope / bend)[dips]))):
            self.block.cost(self.block.rng.uniform(self.block.lower, self.block.upper))
        return self.block.best < before - self.block.resolution(before)
