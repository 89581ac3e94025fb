"""The first evaluations: a parabola along each axis, and a step towards their vertices."""

import numpy as np

from evostructure.learning.real.probe import Probe
from evostructure.learning.real.survey import Survey
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.line_search import line_search, parabola

SHORTEST, LONGEST = 0.15, 0.35  # moves, as shares of the bounds


def open_search(survey: Survey, whole: Block) -> Probe:
    """Move each variable both ways from the best point, as far as the budget allows, and then all
    together. Group testing reuses the moves, which are returned."""
    leader, evaluator, rng = whole.leader, whole.evaluator, whole.rng
    box, base, cost = evaluator.space, leader.point, leader.cost
    step = (box.upper - box.lower) * rng.uniform(SHORTEST, LONGEST, box.n)
    step *= rng.choice([-1, 1], box.n)
    step *= np.where((box.lower <= base + step) & (base + step <= box.upper), 1, -1)
    ahead, behind = np.clip([base + step, base - step], box.lower, box.upper)
    behind = np.where(np.abs(behind - base) < np.abs(step) / 4, base + step / 2, behind)

    affordable = max(evaluator.remaining - 4, evaluator.remaining // 2) // 2
    chosen = np.sort(rng.permutation(survey.free)[:affordable])
    probe, opposite = survey.start(base, cost, ahead, chosen), Probe(leader, base, cost, behind)
    opposite.move_each(chosen)

    points = np.array([whole.inside(point) for point in (behind, base, ahead)])
    effects = np.array([opposite.effects(), np.zeros(box.n), probe.effects()])
    slope, curvature = parabola(points, effects[:, whole.variables])
    leap = whole.clip(points[1] - np.nan_to_num(slope / np.maximum(curvature, 0))) - points[1]
    if (gain := -np.nansum(slope * leap)) > 0:
        noise = max(whole.resolution(cost), gain / 100)
        line_search(whole, points[1], leap, cost, -gain, 1.0, noise)
    return probe
