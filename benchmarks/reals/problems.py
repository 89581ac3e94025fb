"""The suites over real variables, and the counter that scores every solver alike."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cocoex
import numpy as np
from scipy.optimize import least_squares

from benchmarks.reals.designs import DESIGNS
from benchmarks.reals.least_squares import PROBLEMS

MARKS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)  # evaluations a variable
FORMS = ("exact", "rounded", "noisy")
# For each suite: the functions, and for each size its instances and evaluations a variable.
# Instances from 6 on are for development.
SUITES: dict[str, tuple[Iterable, dict]] = {
    "bbob": (range(1, 25), {5: (2, 100), 10: (1, 100), 20: (1, 100)}),
    **{form: (PROBLEMS, {0: (2, 100)}) for form in FORMS},
    "bbob-noisy": (range(1, 31), {5: (1, 100)}),
    "bbob-constrained": (range(1, 55), {5: (1, 30)}),
    "bbob-largescale": (range(1, 25), {80: (1, 20), 320: (1, 10)}),
    "designs": (DESIGNS, {4: (9, 100)}),
}
cocoex.log_level("error")


class Task(NamedTuple):
    measure: Callable[[np.ndarray], tuple[float, float]]  # what a solver sees, and the true gap
    bounds: np.ndarray
    start: np.ndarray
    solved: float  # a gap at which the run ends
    limits: Callable[[np.ndarray], np.ndarray] | None = None  # not positive where feasible
    unit: int = 0  # evaluations that count as one for each variable, if not the variables' number


class Finished(Exception):
    pass


def settings(suite: str, first: int = 1) -> list[dict]:
    functions, sizes = SUITES[suite]
    return [
        {"suite": suite, "function": function, "n": n, "instance": instance, "effort": effort}
        for n, (instances, effort) in sizes.items()
        for function, instance in product(functions, range(first, first + instances))
    ]


def score(solver: Callable, rng: np.random.Generator, effort: int, **problem: object) -> dict:
    """Run `solver(f, task, budget, rng)`, and give the least true gap by each mark."""
    task, gaps = task_of(rng=rng, **problem), list[float]()  # type: ignore[arg-type]
    unit = task.unit or len(task.start)

    def counted(x: np.ndarray) -> float:
        value, gap = task.measure(np.array(x, float))
        gaps.append(gap)
        if gap <= task.solved or len(gaps) == effort * unit:
            raise Finished
        return value

    with suppress(Finished), np.errstate(all="ignore"):
        solver(counted, task, effort * unit, rng)
    least = {f"gap_{m}": np.fmin.reduce(gaps[: m * unit]) for m in MARKS if m <= effort}
    return {"evaluations": len(gaps) if np.fmin.reduce(gaps) <= task.solved else np.inf} | least


def task_of(suite: str, function: int, n: int, instance: int, rng: np.random.Generator) -> Task:
    if suite in FORMS:
        return _sum_of_squares(str(function), instance, suite, rng)
    return (
        _design(str(function), instance)
        if suite == "designs"
        else _coco(suite, function, n, instance)
    )


def _coco(suite: str, function: int, n: int, instance: int) -> Task:
    """Under constraints the gap includes their violation, as in COCO."""
    chosen = f"dimensions:{n} function_indices:{function}"
    problems = cocoex.Suite(suite, f"instances:{instance}", chosen)
    problem = problems[0]
    limits = problem.constraint if problem.number_of_constraints else None
    logged = _log(problem) if suite == "bbob-noisy" else None

    def measure(x: np.ndarray, _: object = problems) -> tuple[float, float]:
        value = float(problem(x))
        if logged:
            return value, logged()
        violation = np.maximum(limits(x), 0).sum() if limits else 0
        return value, max(value - problem._best_value, 0) + violation

    bounds = np.column_stack([problem.lower_bounds, problem.upper_bounds])
    return Task(measure, bounds, np.array(problem.initial_solution), 1e-8, limits)


def _log(problem: cocoex.Problem) -> Callable[[], float]:
    """The least gap without noise so far, which COCO tells only to its log."""
    folder = TemporaryDirectory()
    observer = cocoex.Observer("bbob", f"outer_folder: {folder.name} result_folder: log")
    problem.observe_with(observer)

    def latest(_: object = observer) -> float:
        (file,) = Path(folder.name).glob("log/*/*.dat")
        return float(file.read_text().splitlines()[-1].split()[2])

    return latest


def _sum_of_squares(name: str, instance: int, form: str, rng: np.random.Generator) -> Task:
    """The gap is Moré and Wild's: the share of the start's excess that is left."""
    residuals, (bounds, start, least) = PROBLEMS[name][0], _setting(name, instance)
    excess, noise = (residuals(start) ** 2).sum() - least, rng.spawn(1)[0]

    def measure(x: np.ndarray) -> tuple[float, float]:
        true = (residuals(x) ** 2).sum()
        seen = {"rounded": float(f"{true:.4g}"), "noisy": true * noise.normal(1, 1e-3)}
        return seen.get(form, true), (true - least) / excess

    return Task(measure, bounds, start, 1e-5, unit=len(start) + 1)


@cache
def _setting(name: str, instance: int) -> tuple[np.ndarray, np.ndarray, float]:
    """A start near the standard one, a box around it, and the least sum that Gauss–Newton finds."""
    residuals, standard = PROBLEMS[name]
    rng, size = np.random.default_rng(instance), max(1, np.abs(standard).max())
    start = standard + size * rng.uniform(-0.05, 0.05, len(standard))
    bounds = start[:, None] + size * np.array([-3, 3])
    with np.errstate(all="ignore"):
        starts = [start, *rng.uniform(start - size, start + size, (5, len(start)))]
        least = min(2 * least_squares(residuals, x, bounds=bounds.T).cost for x in starts)
    return bounds, start, least


def _design(name: str, instance: int) -> Task:
    """An instance is a random start. The gap is relative, and counts within 1e-6 of feasible."""
    cost, limits, pairs, least = DESIGNS[name]
    bounds = np.array(pairs)

    def measure(x: np.ndarray) -> tuple[float, float]:
        return cost(x), cost(x) / least - 1 if limits(x).max() <= 1e-6 else np.inf

    return Task(measure, bounds, np.random.default_rng(instance).uniform(*bounds.T), 1e-3, limits)
