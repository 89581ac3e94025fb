"""The first evaluations: a parabola along each axis, and the quadratic steps that build on them."""

import numpy as np

from evostructure.learning.real.pairs import resolve_pairs
from evostructure.learning.real.probe import Probe, union
from evostructure.learning.real.survey import Survey
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.curvature import Dense, bounded_step
from evostructure.search.auto.real.line_search import line_search, parabola

SHORTEST, LONGEST = 0.15, 0.35  # moves, as shares of the bounds
VISIBLE = 1e-3  # a parabola counts only if a cubic term this much smaller would have shown


class Opening:
    """Moves each variable both ways from the best point, as far as the budget allows, and then all
    together towards the vertices of their parabolas. Group testing reuses the `probe`."""

    def __init__(self, survey: Survey, whole: Block) -> None:
        leader, evaluator, rng = whole.leader, whole.evaluator, whole.rng
        box, base, cost = evaluator.space, leader.point, leader.cost
        step = (box.upper - box.lower) * rng.uniform(SHORTEST, LONGEST, box.n)
        step *= rng.choice([-1, 1], box.n)
        step *= np.where((box.lower <= base + step) & (base + step <= box.upper), 1, -1)
        ahead, behind = np.clip([base + step, base - step], box.lower, box.upper)
        behind = np.where(np.abs(behind - base) < np.abs(step) / 4, base + step / 2, behind)

        affordable = max(evaluator.remaining - 4, evaluator.remaining // 2) // 2
        chosen = np.sort(rng.permutation(survey.free)[:affordable])
        self.probe = survey.start(base, cost, ahead, chosen)
        opposite = Probe(leader, base, cost, behind)
        opposite.move_each(chosen)
        self._points = np.array([behind, base, ahead])
        self._effects = np.array([opposite.effects(), np.zeros(box.n), self.probe.effects()])
        moves = np.abs(self._effects[2])
        self.usual = np.median(moves[moves > 0]) if (moves > 0).any() else 0.0  # effect of a move

        start, (slope, curvature) = whole.inside(base), self._parabolas(whole)
        leap = whole.clip(start - np.nan_to_num(slope / np.maximum(curvature, 0))) - start
        if (gain := -np.nansum(slope * leap)) > 0:
            noise = max(whole.resolution(cost), gain / 100)
            line_search(whole, start, leap, cost, -gain, 1.0, noise)

    def is_quadratic(self, block: Block) -> bool:
        """Whether moving all of the block's variables traces a parabola, as far as values tell."""
        probe, moves = self.probe, [union(1 << i for i in block.variables.tolist())]
        line = probe.base + np.outer([1 / 3, 2 / 3], probe.points(moves)[0] - probe.base)
        costs = np.array([probe.cost, *block.leader(line), *probe.costs(moves)])
        tolerance = block.gauge.tolerance(np.abs(costs).max(), 20) + 1e-9 * np.ptp(costs)
        return bool(abs(np.diff(costs, 3)[0]) <= tolerance < VISIBLE * np.ptp(costs))

    def newton(self, block: Block) -> Dense | None:
        """Go to the minimum of the block's quadratic, and return its inverse Hessian.

        Group testing finds the entries, so a sparse Hessian costs a few evaluations for each.
        """
        probe, (slope, curvature) = self.probe, self._parabolas(block)
        start, links = block.inside(probe.base), np.zeros((block.size, block.size))
        resolve_pairs(probe, block.variables, links)
        step = block.inside(probe.moved) - start
        hessian = links / np.outer(step, step) + np.diag(curvature)
        if not np.isfinite(hessian).all() or not hessian.any():
            return None
        values, axes = np.linalg.eigh(hessian)
        inverse = axes / np.maximum(np.abs(values), 1e-14 * np.abs(values).max()) @ axes.T
        inverse = (inverse + inverse.T) / 2
        block.cost(start + bounded_step(inverse, slope, block.lower - start, block.upper - start))
        return Dense(inverse, scaled=True)

    def _parabolas(self, block: Block) -> tuple[np.ndarray, np.ndarray]:
        """The slope and curvature along each of the block's axes."""
        points = np.array([block.inside(point) for point in self._points])
        return parabola(points, self._effects[:, block.variables])
