"""A trust region's descent on a block, in the shape of the quasi-Newton one."""

import numpy as np

from evostructure.search.auto.local.proposals import known
from evostructure.search.auto.local.region import Region
from evostructure.search.auto.real.block import Block

TURN = 8  # steps, unless the block has fewer variables
SINGLY = 24  # variables, beyond which a model is too slow to fit after every evaluation
STALE = 12  # turns without a gain that could be seen


class Modelled:
    """It knows every recorded point that differs from the best only in the block's variables.

    The first region is an ellipsoid with the given `axes`, as columns in the block's coordinates.
    """

    def __init__(self, block: Block, start: np.ndarray, axes: np.ndarray | None = None) -> None:
        self.block, part = block, block.slice()
        cost = block.best if np.array_equal(start, block.point) else block.cost(start)
        axes = None if axes is None else axes * block.unit[:, None]
        self.region = Region(part, block.gauge, block.rng, start * block.unit, cost, axes)
        self.region.remember(*known(block.evaluator.archive, part))
        self.region.remember(self.region.centre[None], np.array([cost]))
        self.gains: list[float] = []
        self.led = False
        self._context, self._seen = block.best, block.point

    @property
    def point(self) -> np.ndarray:
        return self.region.centre / self.block.unit

    @property
    def gap(self) -> float:
        """How far the descent is behind the best point."""
        return self.region.cost - self._context

    @property
    def promise(self) -> float:
        """The size of the gains that may still come."""
        return self.region.variation + sum(self.gains[-3:])

    def step(self) -> bool:
        """Take a turn, and tell whether more are worth taking."""
        block, region, leader = self.block, self.region, self.block.leader
        if not block.is_whole:
            if not np.array_equal(self._seen, block.point):
                return False  # the other variables' share of the change is not known
            region.shift(self._context, block.best)
        start, before = region.cost, block.best
        least = block.size**2 // SINGLY**2
        if not leader.may_model and region.noisy:  # averaging goes on, with fewer fits
            least = max(block.size, TURN)
        count = min(max(block.evaluator.batch, least), region.useful)
        for _ in range(min(block.size + 1, -(-TURN // count))):
            if region.done or region.cost == np.inf:
                break
            leading = block.gauge.noise and np.array_equal(self.point, block.point)
            points = region.propose(count)
            region.learn(points, block.costs(points / block.unit))
            leader.modelled += 1
            if leading:
                leader.point, leader.cost = block.whole(self.point[None])[0], region.cost
        self.gains.append(start - region.cost)
        self.led |= block.best < before
        self._context, self._seen = block.best, block.point
        span = STALE * (1 + block.size // max(TURN, count))
        stale = len(self.gains) > span and sum(self.gains[-span:]) <= region.error
        return not (region.done or stale or region.cost == np.inf)

    def resume(self) -> Modelled:
        """Go on: values have become finer, or there is budget to average more noise away."""
        if not np.array_equal(self.point, self.block.point):
            near = self.region.is_near(self.block.point * self.block.unit)
            axes = self.region.axes / self.block.unit[:, None] if near else None
            return Modelled(self.block, self.block.point, axes)
        self.region.idle, self.gains = 0, []
        if not np.array_equal(self._seen, self.block.point):
            self._context, self._seen = self.region.cost, self.block.point
        return self
