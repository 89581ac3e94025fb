"""A search along a descent direction, by values alone."""

from typing import Any

import numpy as np

from evostructure.search.auto.real.block import Block

MOST_STEPS = 8  # in a batch


def parabola(x: Any, y: Any) -> tuple[Any, Any]:
    """The slope at x[1] and the curvature of the parabola through three points (rows)."""
    left, right = (y[1] - y[0]) / (x[1] - x[0]), (y[2] - y[1]) / (x[2] - x[1])
    curvature = 2 * (right - left) / (x[2] - x[0])
    return left + curvature * (x[1] - x[0]) / 2, curvature


def line_search(
    block: Block,
    point: np.ndarray,
    direction: np.ndarray,
    start: float,
    slope: float,
    step: float,
    noise: float,
) -> tuple[float, float]:
    """A step near the least cost and that cost, or step 0 if none gains more than noise.

    A gradient costs one evaluation for each variable, so a few more for a good step are well spent.
    The rest of a batch goes to steps around the first.
    """
    count = min(block.evaluator.batch, MOST_STEPS)
    first = step * 2.0 ** (np.arange(count) - count // 2)
    tried = {0.0: start} | dict(
        zip(first.tolist(), block.costs(point + np.outer(first, direction)))
    )
    for _ in range(16):
        if step not in tried:
            tried[step] = block.cost(point + step * direction)
        steps = sorted(tried)
        costs = [tried[t] for t in steps]
        k = costs.index(min(costs))
        best, edge = steps[k], steps[max(k, 1)]
        if k == 0 or len(steps) == 2:
            here, bend = slope, 2 * (tried[edge] - start - slope * edge) / edge**2
            here += bend * best
        else:
            near = slice(min(k, len(steps) - 2) - 1, min(k, len(steps) - 2) + 2)
            here, bend = parabola(steps[near], costs[near])
            here += bend * (best - steps[near][1])
        step = best - here / bend if bend > 0 else np.inf
        if k == 0:
            step = max(step, edge / 100) if step < edge else edge / 5
            if -slope * step < noise:
                break
        elif np.inf in costs[k:]:  # approach the edge of the function's domain
            step = (best + steps[k + 1]) / 2
            if step < 1.1 * best:
                break
        else:
            step = min(step, 10 * best)
            if not abs(step - best) > 0.1 * best or step in tried or step <= 0:
                break
            if len(steps) > 4 and k < len(steps) - 1:
                break
    return (best, costs[k]) if start - costs[k] > noise else (0.0, start)
