"""One run of CMA-ES on a block, by pycma, a generation at a time."""

import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType

import numpy as np

from evostructure.objective.feasibility import project
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.curvature import LARGEST

ROUNDED = 0.05  # the share of the bounds over which a fold at one of them is a parabola
IGNORE = ("ignore", None, Warning, None, 0)


@contextmanager
def _quietly() -> Iterator[None]:
    """`catch_warnings` would make Python forget which of the user's warnings it has shown."""
    filters: list = warnings.filters  # type: ignore[assignment]
    filters.insert(0, IGNORE)
    try:
        yield
    finally:
        filters.remove(IGNORE)


@cache
def _pycma() -> ModuleType:
    with warnings.catch_warnings(action="ignore"):  # it adds filters of its own
        import cma
    return cma


def _fold(genotypes: np.ndarray) -> np.ndarray:
    """pycma's smooth reflection into [0, 1], for all rows at once."""
    period = 1 + 2 * ROUNDED
    x = np.abs((genotypes + ROUNDED + period) % (2 * period) - period) - ROUNDED
    low, high = np.maximum(ROUNDED - x, 0), np.maximum(x - 1 + ROUNDED, 0)
    return x + (low**2 - high**2) / (4 * ROUNDED)


def _unfold(x: np.ndarray) -> np.ndarray:
    x = np.clip(x, 0, 1)
    low, high = 2 * np.sqrt(ROUNDED * x) - ROUNDED, 1 + ROUNDED - 2 * np.sqrt(ROUNDED * (1 - x))
    return np.where(x < ROUNDED, low, np.where(x > 1 - ROUNDED, high, x))


class Evolution:
    """`spread` is the first standard deviation as a share of the bounds. The population is
    `growth` times pycma's default, in whole batches."""

    def __init__(self, block: Block, start: np.ndarray, spread: float, growth: int = 1) -> None:
        self.block, size, batch = block, block.size, block.evaluator.batch
        population = growth * int(4 + 3 * np.log(size))
        # A full covariance matrix takes some 10 n² evaluations to learn.
        self._diagonal = size > LARGEST or (size > 30 and block.evaluator.remaining < 10 * size**2)
        options: dict = {
            "popsize": -(-population // batch) * batch,
            "CMA_diagonal": self._diagonal,
            "CMA_diagonal_decoding": not self._diagonal,
            "CMA_mirrors": growth == 1,  # faster in one basin; larger populations are for many
            "maxstd": 1 / 3 if size > 1 else None,  # pycma's limit fails on one variable
            "randn": lambda *shape: block.rng.standard_normal(shape),
            "seed": np.nan,
            "verbose": -9,
            "signals_filename": "",
            # Tolerances in the function's units are replaced by the block's resolution.
            "tolfun": 0,
            "tolfunhist": 0,
            "tolflatfitness": 10,
            "tolx": 1e-15,
            "tolxstagnation": False,
            "tolfacupx": np.inf,
        }
        mean, cma = _unfold((start - block.lower) / block.width), _pycma()
        with _quietly():
            self._strategy = cma.CMAEvolutionStrategy(mean, spread, options)
        self._history: deque = deque(maxlen=10 + 30 * size // self._strategy.popsize)

    @property
    def centre(self) -> np.ndarray:
        return self._points(self._strategy.mean)

    @property
    def spread(self) -> float:
        return self._strategy.stds.max()

    def covariance(self) -> np.ndarray:
        """The matrix, or its diagonal if the run learns no more than that."""
        stds = self._strategy.stds * self.block.width
        if self._diagonal:
            return stds**2
        shape = self._strategy.sm.correlation_matrix
        return (shape + shape.T) / 2 * np.outer(stds, stds)

    def deviation(self) -> np.ndarray:
        """A typical step from the centre."""
        strategy = self._strategy
        return strategy.sigma * (strategy.sigma_vec * strategy.sm.sample(1)[0]) * self.block.width

    def step(self) -> bool:
        """Run a generation, and tell whether more are worth running."""
        block, strategy = self.block, self._strategy
        with _quietly():
            genotypes = strategy.ask()
        costs = self._costs(self._points(np.array(genotypes)))
        with _quietly():
            strategy.tell(genotypes, np.fmin(costs, 1e300).tolist())
            if strategy.countiter % 5 == 0 and strategy.stop():
                return False
        if block.gauge.noise == 0 and 0 < np.ptp(costs) <= block.resolution(costs.min()):
            return False
        # A run that has settled behind the best point will not catch up, unless it is still
        # stretching its distribution along a ridge.
        self._history.append((costs.min() - block.best, strategy.sm.condition_number))
        gaps, conditions = zip(*self._history)
        settled = max(gaps) - min(gaps) < min(gaps) / 100 and conditions[-1] < 2 * conditions[0]
        return not settled or len(gaps) != self._history.maxlen

    def _points(self, genotypes: np.ndarray) -> np.ndarray:
        return self.block.clip(self.block.lower + _fold(genotypes) * self.block.width)

    def _costs(self, points: np.ndarray) -> np.ndarray:
        """Points move onto the linear constraints. Those that are still infeasible rank last."""
        block, constraints = self.block, self.block.evaluator.constraints
        if not constraints:
            return block.costs(points)
        whole = project(constraints, block.whole(points))
        violation, costs = constraints.violation(whole), np.zeros(len(points))
        costs[violation == 0] = np.fmin(block.leader(whole[violation == 0]), np.inf)
        worst = costs[(violation == 0) & (costs < np.inf)].max(initial=block.best)
        return np.where(violation, worst + (1 + abs(worst)) * (1 + violation), costs)
