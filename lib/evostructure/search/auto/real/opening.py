"""The first evaluations: a parabola along each axis, and the quadratic steps that build on them."""

import numpy as np

from evostructure.learning.real.probe import Probe
from evostructure.learning.real.survey import Survey
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.line_search import line_search, parabola
from evostructure.search.auto.real.quasi_newton import bounded_step


class Opening:
    """Moves each variable both ways from near the centre, as far as the budget allows, and then
    all together towards the vertices of their parabolas. Group testing reuses the moves."""

    def __init__(self, survey: Survey) -> None:
        gauge, evaluator = survey.gauge, survey.gauge.evaluator
        box, rng = evaluator.space, evaluator.rng
        width = box.upper - box.lower
        base = box.lower + width * rng.uniform(0.4, 0.6, box.n)
        while np.isnan(cost := gauge(base[None])[0]):
            base = box.lower + width * rng.random(box.n)
        step = width * rng.uniform(0.15, 0.35, box.n) * rng.choice([-1, 1], box.n)
        ahead, behind = np.clip([base + step, base - step], box.lower, box.upper)

        affordable = max(evaluator.remaining - 4, evaluator.remaining // 2) // 2
        chosen = np.sort(rng.permutation(survey.free)[:affordable])
        self.probe = survey.start(base, cost, ahead, chosen)
        opposite = Probe(gauge, base, cost, behind)
        opposite.move_each(chosen)
        self._points = np.array([behind, base, ahead])
        self._effects = np.array([opposite.effects(), np.zeros(box.n), self.probe.effects()])
        self._leap(Block(gauge, survey.free))

    def parabolas(self, block: Block) -> tuple[np.ndarray, np.ndarray]:
        """The slope and curvature along each of the block's axes."""
        points = np.array([block.inside(point) for point in self._points])
        return parabola(points, self._effects[:, block.variables])

    def _leap(self, block: Block) -> None:
        start, (slope, curvature) = block.inside(self.probe.base), self.parabolas(block)
        step = block.clip(start - np.nan_to_num(slope / np.maximum(curvature, 0))) - start
        if (gain := -np.nansum(slope * step)) > 0:
            noise = block.resolution(self.probe.cost)
            along = lambda t: block.cost(block.clip(start + t * step))  # noqa: E731
            line_search(along, self.probe.cost, -gain, 1.0, max(noise, gain / 1000))

    def newton(self, block: Block) -> np.ndarray | None:
        """Fit a full quadratic to a block, go to its minimum, and return its inverse Hessian."""
        probe, (slope, curvature) = self.probe, self.parabolas(block)
        start, singles = block.inside(probe.base), [1 << i for i in block.variables.tolist()]
        step, hessian = block.inside(probe.moved) - start, np.diag(curvature)
        for i in range(1, block.size):
            hessian[i, :i] = probe.interactions(singles[i], singles[:i])[0] / (step[i] * step[:i])
        if not np.isfinite(hessian).all() or not hessian.any():
            return None
        values, axes = np.linalg.eigh(hessian, "L")
        inverse = axes / np.maximum(np.abs(values), 1e-14 * np.abs(values).max()) @ axes.T
        inverse = (inverse + inverse.T) / 2
        block.cost(start + bounded_step(inverse, slope, block.lower - start, block.upper - start))
        return inverse
