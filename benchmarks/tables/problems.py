"""Four standard functions with their true Sobol indices, and tables that have no links."""

from collections.abc import Callable
from functools import cache, reduce
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.polynomial.legendre import leggauss

RESULTS = Path("benchmarks/results/tables")
NOISES = 0.0, 0.1  # standard deviations, as shares of the function's
ROWS = 100, 200  # ours; the peers get twice as many
RUNS = 15
G_WEIGHTS = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])


def ishigami(a, b, c):
    return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2


def sobol_g(*x):
    return reduce(np.multiply, [(np.abs(4 * t - 2) + a) / (1 + a) for t, a in zip(x, G_WEIGHTS)])


def borehole(rw, r, tu, hu, tl, hl, length, kw):
    spread = np.log(r / rw)
    resistance = spread * (1 + tu / tl) + 2 * length * tu / (rw**2 * kw)
    return 2 * np.pi * tu * (hu - hl) / resistance


def wing_weight(area, fuel, aspect, sweep, pressure, taper, thickness, load, gross, paint):
    cosine = np.cos(np.radians(sweep))
    shape = (aspect / cosine**2) ** 0.6 * taper**0.04 * (100 * thickness / cosine) ** -0.3
    duty = fuel**0.0035 * pressure**0.006 * (load * gross) ** 0.49
    return 0.036 * area**0.758 * shape * duty + area * paint


class Problem(NamedTuple):
    formula: Callable
    bounds: list[tuple[float, float]]
    nodes: list[int]  # of a Gauss rule for each variable, enough for indices to about 1e-9

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.formula(*X.T)


PROBLEMS = {
    "Ishigami": Problem(ishigami, [(-np.pi, np.pi)] * 3, [32] * 3),
    "Sobol's g": Problem(sobol_g, [(0, 1)] * 8, []),
    "Borehole": Problem(
        borehole,
        [
            *[(0.05, 0.15), (100, 50_000), (63_070, 115_600), (990, 1110)],
            *[(63.1, 116), (700, 820), (1120, 1680), (9855, 12_045)],
        ],
        [7, 96, 5, 2, 6, 2, 6, 4],
    ),
    "Wing weight": Problem(
        wing_weight,
        [
            *[(150, 200), (220, 300), (6, 10), (-10, 10), (16, 45)],
            *[(0.5, 1), (0.08, 0.18), (2.5, 6), (1700, 2500), (0.025, 0.08)],
        ],
        [4, 4, 4, 5, 5, 5, 6, 6, 4, 2],
    ),
}


class Truth(NamedTuple):
    first: np.ndarray
    total: np.ndarray
    variance: float


@cache
def truth(name: str) -> Truth:
    """By quadrature on a full grid, or for the g function, which has kinks, in closed form."""
    formula, bounds, nodes = PROBLEMS[name]
    if not nodes:
        parts = 1 / (3 * (1 + G_WEIGHTS) ** 2)
        variance = np.prod(1 + parts) - 1
        return Truth(parts / variance, parts * (variance + 1) / (1 + parts) / variance, variance)
    rules = [leggauss(count) for count in nodes]
    axes = [low + (high - low) * (x + 1) / 2 for (x, _), (low, high) in zip(rules, bounds)]
    values = formula(*np.ix_(*axes))
    weights = reduce(np.multiply, np.ix_(*(w / 2 for _, w in rules)))

    def mean(over: tuple) -> np.ndarray:
        return (values * weights).sum(over, keepdims=True) / weights.sum(over, keepdims=True)

    every = tuple(range(len(nodes)))
    centre = mean(every)
    variance = (weights * (values - centre) ** 2).sum()
    first = [(weights * (mean(every[:i] + every[i + 1 :]) - centre) ** 2).sum() for i in every]
    total = [(weights * (values - mean((i,))) ** 2).sum() for i in every]
    return Truth(np.array(first) / variance, np.array(total) / variance, variance)


def measure(name: str, X: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
    return PROBLEMS[name](X) + rng.normal(0, noise * truth(name).variance ** 0.5, len(X))


def table(name: str, noise: float, rows: int, run: int) -> tuple[np.ndarray, np.ndarray]:
    """Uniform random rows, the same for every method."""
    rng = np.random.default_rng([crc32(name.encode()), rows, run])
    X = rng.uniform(*np.transpose(PROBLEMS[name].bounds), (rows, len(PROBLEMS[name].bounds)))
    return X, measure(name, X, noise, rng)


def settings(sizes: list[int]) -> list[dict]:
    return [
        {"name": name, "noise": noise, "rows": rows, "run": run}
        for name in PROBLEMS
        for noise in NOISES
        for rows in sizes
        for run in range(RUNS)
    ]


def score(name: str, found: dict) -> dict:
    """Each kind of index's mean absolute error, and the share that its intervals cover."""
    row = {}
    for kind in ("first", "total"):
        true = getattr(truth(name), kind)
        row[f"{kind}_error"] = np.abs(found[kind] - true).mean()
        if f"{kind}_low" in found:
            inside = (found[f"{kind}_low"] <= true + 1e-12) & (true <= found[f"{kind}_high"])
            row[f"{kind}_covered"] = inside.mean()
    return row


def unlinked(kind: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A table of random size, whose columns may be correlated or skewed, with no interaction."""
    rows, width = rng.choice([50, 100, 200, 500]), rng.integers(3, 11)
    normal = rng.normal(size=(rows, width)) + rng.choice([0, 1]) * rng.normal(size=(rows, 1))
    X = [rng.uniform(-2, 2, (rows, width)), normal, np.exp(normal / 2)][rng.integers(3)]
    noise = rng.standard_t(rng.choice([4, 1000]), rows)
    if kind == "Pure noise":
        return X, noise
    shapes = [np.positive, np.square, np.abs, np.sign, np.tanh, lambda x: np.sin(3 * x)]
    y = sum(rng.normal() * shapes[rng.integers(len(shapes))](x - rng.random()) for x in X.T)
    return X, y + rng.choice([0, 0.1, 0.5]) * y.std() * noise
