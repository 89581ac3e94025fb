"""What each part of the discrete search is worth: the same runs, with that part switched off."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any
from unittest.mock import patch

import numpy as np

import evostructure as es
from benchmarks.bits.ours import RESULTS, form_of, grid
from benchmarks.bits.problems import (
    FIRST_SEED,
    Counter,
    Instance,
    plain,
    skewed_hiff,
    skewed_trap,
    uneven_nk,
)
from compendium.trials import run_trials
from evostructure.learning.discrete import guesses
from evostructure.problems import HIFF, MaxSat, OneMax, SpinGlass
from evostructure.search.auto.discrete import auto, pyramid
from evostructure.search.moves.mixing import mixed

RUNS, BUDGET, OPTIONS = 5, 30_000, 5
NOISE, NOISY_BUDGET = 2, 3000  # the noise is in units of one change's effect


def chain(rng: np.random.Generator, n: int = 16) -> Instance:
    """A random table for each pair of neighbours. Dynamic programming gives the optimum."""
    tables, best = rng.integers(1000, size=(n - 1, OPTIONS, OPTIONS)), np.zeros(OPTIONS)
    for table in tables:
        best = (best[:, None] + table).max(axis=0)
    return Instance(lambda x: tables[np.arange(n - 1), x[:-1], x[1:]].sum(), n, best.max())


def matching(score: Callable[[np.ndarray], Any], n: int, rng: np.random.Generator) -> Instance:
    """A score of the bits that match a hidden string, in a hidden order."""
    hidden, order = rng.integers(2, size=n), rng.permutation(n)
    return Instance(lambda x: score(x[order] == hidden), n, score(np.ones(n, bool)))


# Each task is a problem and the form in which its values are seen.
SUMS: dict[str, tuple[Callable[[np.random.Generator], Instance], str]] = {
    "Uneven NK": (lambda rng: uneven_nk(rng, n=50), "Exact"),
    "Chain of choices": (chain, "Exact"),
    "Skewed trap, exponential": (lambda rng: skewed_trap(rng, n=60), "Exponential"),
    "Spin glass, logistic": (lambda rng: plain(SpinGlass(10, rng)), "Logistic"),
}
OTHERS: dict[str, tuple[Callable[[np.random.Generator], Instance], str]] = {
    "HIFF": (lambda rng: plain(HIFF(64, rng)), "Exact"),
    "Skewed HIFF": (lambda rng: skewed_hiff(rng, n=64), "Exact"),
    "Skewed trap, ranks": (lambda rng: skewed_trap(rng, n=60), "Ranks alone"),
    "Spin glass, ranks": (lambda rng: plain(SpinGlass(11, rng)), "Ranks alone"),
    "Leading ones": (lambda rng: matching(lambda x: x.cumprod().sum(), 60, rng), "Exact"),
    "Royal road": (
        lambda rng: matching(lambda x: x.reshape(-1, 4).all(1).sum(), 64, rng),
        "Ranks alone",
    ),
    "Needle": (lambda rng: matching(lambda x: x[:10].all() * 1, 100, rng), "Exact"),
}
NOISY: dict[str, Callable[[np.random.Generator], Instance]] = {
    "Count, noisy": lambda rng: plain(OneMax(200, rng, masked=True)),
    "MAX-3SAT, noisy": lambda rng: plain(MaxSat(100, rng=rng)),
}


def skipped(name: str) -> Any:
    return patch(f"{auto.__name__}.{name}", lambda *_: iter(()))


def no_guess(kind: Callable) -> Any:
    return patch.object(guesses, "KINDS", [other for other in guesses.KINDS if other is not kind])


def mixed_by_tree(evaluator: Any, point: Any, moves: Any, *more: Any) -> Any:
    return point if len(moves.alleles) else mixed(evaluator, point, moves, *more)


LEARNING: dict[str, Callable[[], Any]] = {
    "Exact learner": lambda: patch.object(auto.Learner, "doubt", lambda _: np.inf),
    "Guessed joins": lambda: no_guess(guesses.joins),
    "Guessed triangles": lambda: no_guess(guesses.triangles),
    "Guessed options": lambda: no_guess(guesses.other_alleles),
    "Power scale": lambda: patch.object(auto, "power_scale", lambda *_: None),
    "Smooth scale": lambda: patch.object(auto, "smooth_scale", lambda *_: None),
}
SEARCHING: dict[str, Callable[[], Any]] = {
    "First climb": lambda: skipped("climb"),
    "Leaving a plateau": lambda: skipped("leave_plateau"),
    "Growth": lambda: skipped("Growth.turns"),
    "Regression": lambda: skipped("Sampler.turns"),
    "Pyramid": lambda: skipped("Pyramid.climb"),
    "Pyramid's grammar": lambda: patch.object(pyramid, "mixed", mixed_by_tree),
    "Walk": lambda: skipped("walk"),
}
AVERAGING = {"Regression": SEARCHING["Regression"], "Marginals": lambda: skipped("marginal_runs")}


def without(part: str, task: str, run: int, rng: np.random.Generator) -> dict:
    """A run has the same instance and seed whatever is off. One that fails counts as the budget."""
    rng = np.random.default_rng(FIRST_SEED + run)
    problem, form = (SUMS | OTHERS)[task]
    case, seen = problem(rng), form_of(form, rng)
    space = es.Choices([range(OPTIONS if problem is chain else 2)] * case.n)
    counter = Counter(case, BUDGET)
    with (LEARNING | SEARCHING).get(part, nullcontext)():
        counter.run(
            lambda f: es.maximize(
                lambda x: seen(f(x) / case.optimum), space, budget=BUDGET, rng=rng
            )
        )
    return {"cost": counter.calls}


def under_noise(part: str, task: str, run: int, rng: np.random.Generator) -> dict:
    """How far the answer's true value falls short, as a share of a random point's shortfall."""
    rng = np.random.default_rng(FIRST_SEED + run)
    f, n, optimum = NOISY[task](rng)
    points = rng.integers(2, size=(200, n))
    values = np.array([f(x) for x in points])
    points[range(200), rng.integers(n, size=200)] ^= 1
    sd = NOISE * np.std(values - [f(x) for x in points])
    with AVERAGING.get(part, nullcontext)():
        x = es.maximize(
            lambda x: f(x) + rng.normal(0, sd), es.Bits(n), budget=NOISY_BUDGET, rng=rng
        ).x
    return {"cost": (optimum - f(x)) / (optimum - values.mean())}


if __name__ == "__main__":
    runs = range(RUNS)
    settings = grid(part=["Nothing", *LEARNING], task=SUMS, run=runs)
    settings += grid(part=["Nothing", *SEARCHING], task=OTHERS, run=runs)
    run_trials(without, settings).to_csv(RESULTS / "ablation.csv", index=False)
    settings = grid(part=["Nothing", *AVERAGING], task=NOISY, run=runs)
    run_trials(under_noise, settings).to_csv(RESULTS / "ablation_noise.csv", index=False)
