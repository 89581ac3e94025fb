"""The search of a group: a descent first, then restarted descents against restarted CMA-ES.

Each search here is a generator that yields after a turn, so that others can have theirs.
"""

from collections.abc import Generator, Iterator
from itertools import count

import numpy as np

from evostructure.search.auto.real.block import SMOOTH, Block
from evostructure.search.auto.real.cma_es import Evolution
from evostructure.search.auto.real.opening import Opening
from evostructure.search.auto.real.quasi_newton import Descent

WIDE = 0.2  # the standard deviation of a global search, as a share of the bounds
MINOR = 0.1  # the share of the search that is behind


def search_group(block: Block, opening: Opening) -> Iterator[None]:
    descent = yield from _first_descent(block, opening)
    smooth = block.is_smooth(block.point)
    block.descending, block.polished = False, block.resolution(block.best)
    yield
    # CMA-ES starts where the descent did, not in its basin, and has one run almost to itself.
    hops, evolutions = _hops(block, smooth), restarts(block, block.inside(opening.probe.base))
    debt, run, hopeful = 100.0 * block.size, 0, smooth
    while True:
        if block.polished > 1e4 * block.resolution(block.best):
            descent = Descent(block, block.point, descent.inverse, scaled=True)
            block.descending = True
            while descent.step():
                yield
            block.descending, block.polished = False, block.resolution(block.best)
            yield
        best, nfev, hop = block.best, block.evaluator.nfev, debt < 0
        if hop:
            next(hops)
            debt += (block.evaluator.nfev - nfev) / (1 if run and hopeful else MINOR)
        else:
            run = next(evolutions)
            debt -= block.evaluator.nfev - nfev
        if block.best < best - 100 * block.resolution(best):
            hopeful = hop if run else smooth
            block.polished = block.resolution(block.best)
        yield


def _first_descent(block: Block, opening: Opening) -> Generator[None, None, Descent]:
    """Descend from the best point. A quadratic is solved outright once that is the cheaper way."""
    base, size = block.inside(opening.probe.base), block.size
    quadratic = block.misfit(base, block.inside(opening.probe.moved) - base) < 1e-9
    if quadratic:
        block.doubt /= 10
    descent = Descent(block, block.point)
    while True:
        affordable = size**2 < 1.5 * block.evaluator.remaining
        if quadratic and affordable and (size <= 12 or _steps_left(descent.gains) > size / 2):
            quadratic, inverse = False, opening.newton(block)
            descent = Descent(block, block.point, inverse, scaled=inverse is not None)
        elif not descent.step():
            return descent
        yield


def _steps_left(gains: list[float]) -> float:
    """The steps until the gains have fallen by 1e12, at their present rate."""
    if len(gains) < 4:
        return 0
    return 3 * np.log(1e12 * gains[-1] / max(gains)) / max(np.log(gains[-4] / gains[-1]), 1e-9)


def _hops(block: Block, smooth: bool) -> Iterator[None]:
    """Local searches from new starts: anywhere, and near the best point, by turns."""
    while True:
        for spread in (WIDE, 10 ** block.rng.uniform(-3, -1)):
            if not smooth:
                yield from _evolve(Evolution(block, block.point, spread / 20))
                continue
            start = block.clip(block.rng.normal(block.point, spread * block.width))
            if spread == WIDE:
                start = block.rng.uniform(block.lower, block.upper)
            yield from _descend(Descent(block, start))


def _descend(descent: Descent) -> Iterator[None]:
    """Stop early at the best point's own optimum, or when settling at a worse one."""
    block = descent.block
    while descent.step():
        if descent.gap > 1e5 * sum(descent.gains[-3:]):
            break
        if not descent.led and (np.abs(descent.point - block.point) < 1e-5 * block.width).all():
            break
        yield
    yield


def restarts(block: Block, start: np.ndarray) -> Iterator[int]:
    """CMA-ES with a population that doubles at each restart (Auger and Hansen 2005).

    Every other run starts from the best point, and spreads as far as the optima found lie apart.
    Each turn yields the number of runs that have ended.
    """
    spread = WIDE
    for run in count():
        evolution = Evolution(block, start, spread, 2 ** min(run, 9))
        before = block.point
        for _ in _evolve(evolution):
            yield run
        apart = np.sqrt(np.mean(((evolution.centre - before) / block.width) ** 2))
        if run % 2 or apart < 1e-4:
            start, spread = block.rng.uniform(block.lower, block.upper), WIDE
        else:
            start, spread = block.point, min(WIDE, 2 * apart)


def _evolve(evolution: Evolution) -> Iterator[None]:
    """Run CMA-ES. Once it is inside a smooth basin, a descent finishes sooner."""
    block, look = evolution.block, evolution.spread / 10
    for generation in count(1):
        if not evolution.step():
            break
        if evolution.spread < look and not block.gauge.noise and block.size > 1:
            look /= 3
            step = 2 * evolution.deviation()
            if block.misfit(evolution.centre, step) < SMOOTH:
                look, descent = 0, Descent(block, evolution.centre, evolution.covariance())
                yield from _descend(descent)
                if block.is_smooth(descent.point):
                    break
        if generation % 4 == 0:
            yield
    yield
