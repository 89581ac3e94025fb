"""The search of a group: a descent first, then restarted descents against restarted CMA-ES.

Each search here is a generator that yields after a turn, so that others can have theirs.
"""

from collections.abc import Generator, Iterator
from itertools import count

import numpy as np

from evostructure.objective.feasibility import repair
from evostructure.search.auto.real.block import SMOOTH, Block
from evostructure.search.auto.real.cma_es import Evolution
from evostructure.search.auto.real.curvature import LARGEST, guess
from evostructure.search.auto.real.modelled import Modelled
from evostructure.search.auto.real.opening import Opening
from evostructure.search.auto.real.quasi_newton import Descent
from evostructure.search.auto.scheduler import Scheduler

WIDE = 0.2  # the standard deviation of a global search, as a share of the bounds
MINOR = 0.2  # the share of the search that is behind
MODELLED = {True: 12, False: 40}  # the largest group for a trust region, if exact and if not
SMALL = 16  # variables, whose whole Hessian costs no more than a short descent
BLURRED = 1e4  # how much finer values must have become, for an optimum to be polished again
HOPELESS = 1e3  # a descent ends so many times its latest gains behind the best point
SAME = 1e-3  # or so near to it, as a share of the bounds


def descent_from(
    block: Block, start: np.ndarray, covariance: np.ndarray | None = None
) -> Modelled | Descent:
    """A trust region, if it is affordable or if only it can keep the constraints."""
    leader = block.leader
    small = block.size <= MODELLED[block.gauge.exact and not leader.failed]
    if not (block.evaluator.constraints or (small and leader.may_model)):
        return Descent(block, start, None if covariance is None else guess(covariance))
    if covariance is None or block.evaluator.constraints:
        return Modelled(block, start)
    variances, axes = np.linalg.eigh(np.diag(covariance) if covariance.ndim == 1 else covariance)
    return Modelled(
        block, start, axes * np.sqrt(block.size * np.fmax(variances, 1e-15 * variances[-1]))
    )


def search_group(
    block: Block, origin: np.ndarray, opening: Opening | None = None
) -> Iterator[None]:
    """CMA-ES starts from `origin`, where the first descent may have taken a wrong turn."""
    descent = yield from _first_descent(block, opening)
    yield from _polish(descent)
    smooth = block.is_smooth(block.point)
    constraints = block.evaluator.constraints
    searches = [restarts(block, origin), _hops(block, smooth), _average(descent)]
    # CMA-ES would never meet a nonlinear equality.
    evolving = not (constraints.nonlinear and constraints.equalities().any())
    averaging = 1 if smooth and isinstance(descent, Modelled) else MINOR
    shares = [evolving, 1 if smooth else MINOR, averaging * bool(block.gauge.noise)]
    scheduler = Scheduler(block.leader.progress, searches, shares, greed=0)
    while True:
        if block.polished > BLURRED * block.resolution(block.best):
            yield from _polish(descent := descent.resume())
        best, turn = block.best, scheduler.turn()
        if block.best < best - 100 * block.resolution(best):
            if turn < 2 and evolving:
                scheduler.shares[[turn, 1 - turn]] = 1, MINOR
            block.polished = block.resolution(block.best)
        yield


def _first_descent(
    block: Block, opening: Opening | None
) -> Generator[None, None, Modelled | Descent]:
    """A quadratic is solved outright, unless it is large and a descent converges sooner."""
    affordable = block.size <= LARGEST and block.size**2 < 1.5 * block.evaluator.remaining
    if not (opening and affordable and opening.is_quadratic(block)):
        return descent_from(block, block.point)
    block.doubt /= 10
    descent = Descent(block, block.point)
    while block.size > SMALL and _steps_left(descent.gains) < block.size / 2:
        if not descent.step():
            return descent
        yield
    curvature = opening.newton(block)
    return Descent(block, block.point, curvature)


def _steps_left(gains: list[float]) -> float:
    """The steps until the gains have fallen by 1e12, at their present rate."""
    if len(gains) < 4:
        return 0
    return 3 * np.log(1e12 * gains[-1] / max(gains)) / max(np.log(gains[-4] / gains[-1]), 1e-9)


def _polish(descent: Modelled | Descent) -> Iterator[None]:
    block = descent.block
    block.descending = True
    while descent.step():
        yield
    block.descending, block.polished = False, block.resolution(block.best)
    yield


def _average(descent: Modelled | Descent) -> Iterator[None]:
    """Under noise, more points around the best one place it more exactly."""
    while True:
        descent = descent.resume()
        while descent.step():
            yield
        yield


def _hops(block: Block, smooth: bool) -> Iterator[None]:
    """Local searches from new starts: anywhere, and near the best point, by turns."""
    constraints = block.evaluator.constraints
    while True:
        for spread in (WIDE, 10 ** block.rng.uniform(-3, -1)):
            if not smooth:
                yield from _evolve(Evolution(block, block.point, spread / 20))
                continue
            start = block.clip(block.rng.normal(block.point, spread * block.width))
            if spread == WIDE:
                start = block.rng.uniform(block.lower, block.upper)
            for point in repair(constraints, block.whole(start[None]), block.rng):
                shape = None if spread == WIDE else (spread * block.width) ** 2
                yield from _descend(descent_from(block, block.inside(point), shape))
            yield


def _descend(descent: Modelled | Descent) -> Iterator[None]:
    """Stop early at the best point's own optimum, or when settling at a worse one."""
    block = descent.block
    while descent.step():
        if len(descent.gains) > 3 and descent.gap > HOPELESS * descent.promise:
            break
        if not descent.led and (np.abs(descent.point - block.point) < SAME * block.width).all():
            break
        yield
    yield


def restarts(block: Block, start: np.ndarray) -> Iterator[None]:
    """CMA-ES with a population that doubles at each restart (Auger and Hansen 2005).

    Every other run starts from the best point, and spreads as far as the optima found lie apart.
    """
    spread = WIDE
    for run in count():
        evolution = Evolution(block, start, spread, 2 ** min(run, 9))
        before = block.point
        yield from _evolve(evolution)
        apart = np.sqrt(np.mean(((evolution.centre - before) / block.width) ** 2))
        if run % 2 or apart < 1e-4:
            start, spread = block.rng.uniform(block.lower, block.upper), WIDE
        else:
            start, spread = block.point, min(WIDE, 2 * apart)


def _evolve(evolution: Evolution) -> Iterator[None]:
    """Run CMA-ES. Once it is inside a smooth basin, a descent finishes sooner.

    Under noise its centre is better than its samples, and contests the lead now and then.
    """
    block, look = evolution.block, evolution.spread / 10
    evaluator, contest = block.evaluator, 1.2 * block.evaluator.nfev
    while evolution.step():
        if block.gauge.noise:
            if evaluator.nfev > contest:
                contest = 1.2 * evaluator.nfev
                for point in repair(
                    evaluator.constraints, block.whole(evolution.centre[None]), block.rng
                ):
                    block.leader.contest(point)
        elif evolution.spread < look and block.size > 1:
            look /= 3
            if block.misfit(evolution.centre, 2 * evolution.deviation()) < SMOOTH:
                look, centre = 0, block.whole(evolution.centre[None])
                for point in repair(evaluator.constraints, centre, block.rng):
                    descent = descent_from(block, block.inside(point), evolution.covariance())
                    yield from _descend(descent)
                    if block.is_smooth(descent.point):
                        return
        yield
    yield
