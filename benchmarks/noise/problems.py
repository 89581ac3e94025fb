"""Noisy costs whose true values are known: each kind of space, under each kind of noise."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

RESULTS = Path(__file__).parents[1] / "results" / "noise"

# A pair is a range of reals, a range one of whole numbers, and a list is options.
SPACES = {
    "reals": [(-1.0, 1.0)] * 4,
    "mixed": [(-1.0, 1.0)] * 2 + [range(10), list("abcd")],
    "options": [list("abcd")] * 5,
    "bits": [[0, 1]] * 14,
}
# An observation of a true cost between 0.1 and 0.9.
NOISES: dict[str, Callable] = {
    "normal": lambda cost, rng: cost + 0.05 * rng.normal(),
    "heavy-tailed": lambda cost, rng: cost + 0.03 * rng.standard_t(3),
    "skewed": lambda cost, rng: cost * rng.gamma(10, 0.1),
    "counted": lambda cost, rng: rng.binomial(50, cost) / 50,
}


@dataclass
class Problem:
    """The variables' options or values are each some way from a hidden best, and act in pairs."""

    space: str
    noise: str
    seed: int
    calls: int = 0
    variables: dict = field(init=False)

    def __post_init__(self) -> None:
        self._rng = np.random.default_rng([self.seed, 2013])
        self.variables = {f"x{i}": kind for i, kind in enumerate(SPACES[self.space])}
        self._gaps = [self._gap(kind) for kind in self.variables.values()]
        self._weights = self._rng.dirichlet(np.full(len(self._gaps), 3))

    def __call__(self, point: dict) -> float:
        self.calls += 1
        return float(NOISES[self.noise](self.truth(point), self._rng))

    def truth(self, point: dict) -> float:
        """The expected cost, which is 0.1 at the best point."""
        gaps = np.array([gap(point[name]) for gap, name in zip(self._gaps, self.variables)])
        return 0.1 + 0.4 * float(self._weights @ (gaps + np.maximum(gaps, np.roll(gaps, 1))))

    def row(self, answer: dict, fun: float, fun_se: float = np.nan) -> dict:
        return {"calls": self.calls, "fun": fun, "fun_se": fun_se, "truth": self.truth(answer)}

    def _gap(self, kind: tuple | range | list) -> Callable:
        if isinstance(kind, list):
            return dict(zip(kind, self._rng.permutation(np.linspace(0, 1, len(kind))))).get
        best = self._rng.uniform(*kind) if isinstance(kind, tuple) else self._rng.choice(kind)
        return lambda value: np.tanh(4 * ((value - best) / (kind[-1] - kind[0])) ** 2)


def settings(runs: dict[int, int]) -> list[dict]:
    """A setting for each run, from the number of runs at each budget."""
    return [
        {"space": space, "noise": noise, "budget": budget, "seed": seed}
        for space, noise, budget in product(SPACES, NOISES, runs)
        for seed in range(runs[budget])
    ]


def save(table: pd.DataFrame, name: str) -> None:
    RESULTS.mkdir(parents=True, exist_ok=True)
    table.to_csv(RESULTS / f"{name}.csv", index=False, float_format="%.5g")
