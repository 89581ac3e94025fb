"""One run of CMA-ES on a block, by pycma, a generation at a time."""

import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from evostructure.search.auto.real.block import Block


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):
        yield


class Evolution:
    """`spread` is the first standard deviation as a share of the bounds. The population is
    `growth` times pycma's default."""

    def __init__(self, block: Block, start: np.ndarray, spread: float, growth: int = 1) -> None:
        self.block, self._start, size = block, start, block.size
        # A full covariance matrix takes some 10 n² evaluations to learn.
        self._diagonal = size > 30 and block.evaluator.remaining < 10 * size**2
        options = {
            "bounds": [(block.lower - start) / block.width, (block.upper - start) / block.width],
            "popsize_factor": growth,
            "CMA_diagonal": self._diagonal,
            "CMA_diagonal_decoding": not self._diagonal,
            "CMA_mirrors": growth == 1,  # faster in one basin; larger populations are for many
            "maxstd": None if size > 1 else np.inf,  # pycma's own limit fails on one variable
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
        with _quietly():
            import cma

            self._strategy = cma.CMAEvolutionStrategy(np.zeros(size), spread, options)
        self._history: deque = deque(maxlen=10 + 30 * size // self._strategy.popsize)

    @property
    def centre(self) -> np.ndarray:
        return self._points(self._strategy.to_phenotype(self._strategy.mean))

    @property
    def spread(self) -> float:
        return self._strategy.stds.max()

    def covariance(self) -> np.ndarray:
        stds = self._strategy.stds * self.block.width
        shape = np.eye(len(stds)) if self._diagonal else self._strategy.sm.correlation_matrix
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
        costs = block.costs(self._points(np.array(genotypes)))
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
        return self.block.clip(self._start + genotypes * self.block.width)
