"""`maximize` on the race's problems: exact, rounded, warped and in batches."""

from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import numpy as np

import evostructure as es
from benchmarks.bits import problems
from benchmarks.bits.problems import Counter, Instance
from compendium import ROOT
from compendium.trials import run_trials

RUNS, FEWER_RUNS = 5, 3
OTHER_FORMS = "Five digits", "Single precision", "Logistic"
RESULTS = ROOT / "benchmarks" / "results" / "bits"


def form_of(form: str, rng: np.random.Generator) -> Callable[[float], float]:
    """What the optimiser sees of a value, which is given as a share of the optimum."""
    knots, heights = np.linspace(-1, 1, 1000), rng.exponential(size=1000).cumsum()
    unit = 10 ** rng.uniform(-3, 3)
    return {
        "Exact": lambda share: share * unit,
        "Five digits": lambda share: float(f"{share * unit:.5g}"),
        "Single precision": lambda share: float(np.float32(share * unit)) / 3,
        "Exponential": lambda share: np.exp(10 * share),
        "Logistic": lambda share: 1 / (1 + np.exp(1 - 3 * share)),
        "Ranks alone": lambda share: np.interp(share, knots, heights),
    }[form]


def counted(case: Instance, form: str, budget: int, rng: Any, **options: Any) -> dict:
    """The counter ends the run at the true optimum, whatever the form makes of its value."""
    seen, optimum = form_of(form, rng), case.optimum
    options |= {"budget": budget, "target": seen(1.0) + 1e-3 * abs(seen(1.0)), "rng": rng}
    return Counter(case, budget).run(
        lambda f: es.maximize(lambda x: seen(f(x) / optimum), es.Bits(case.n), **options)
    )


def to_the_optimum(problem: str, form: str, run: int, rng: np.random.Generator) -> dict:
    return counted(problems.instance(problem, run), form, problems.BUDGET, rng)


def on_pbo(number: int, run: int, rng: np.random.Generator) -> dict:
    counter = Counter(problems.pbo(number), problems.PBO_BUDGET)
    counter.run(lambda f: es.maximize(f, es.Bits(f.case.n), budget=f.budget, rng=rng))
    return {"best": counter.best}


def in_batches(problem: str, run: int, rng: np.random.Generator) -> dict:
    """A vectorized function, whose every batch counts in full."""
    case, sizes = problems.instance(problem, run), []

    def f(points: np.ndarray) -> list[float]:
        sizes.append(len(points))
        return [case.f(x) for x in points]

    options = {"budget": problems.BUDGET, "target": case.optimum, "vectorized": True, "rng": rng}
    solved = es.maximize(f, es.Bits(case.n), **options).success
    return {"evaluations": sum(sizes) if solved else np.inf, "mean_batch": np.mean(sizes)}


def grid(**choices: Iterable) -> list[dict]:
    return [dict(zip(choices, values)) for values in product(*choices.values())]


if __name__ == "__main__":
    few = range(FEWER_RUNS)
    races = grid(problem=problems.PROBLEMS, form=["Exact", "Ranks alone"], run=range(RUNS))
    races += grid(problem=problems.STANDARD, form=OTHER_FORMS, run=few)
    for name, trial, settings in (
        ("ours", to_the_optimum, races),
        ("ours_pbo", on_pbo, grid(number=problems.PBO_PROBLEMS, run=range(problems.PBO_RUNS))),
        ("ours_batches", in_batches, grid(problem=problems.STANDARD, run=few)),
    ):
        run_trials(trial, settings).to_csv(RESULTS / f"{name}.csv", index=False)
