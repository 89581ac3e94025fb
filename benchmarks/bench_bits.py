"""CPU time over bits: against gomea on the same cheap functions, and for a million evaluations."""

from collections.abc import Callable
from functools import partial
from time import process_time

import numba
import numpy as np

import evostructure as es
from benchmarks.bits.peers import run_gomea
from benchmarks.bits.problems import BUDGET, STANDARD, Counter, Instance, instance, plain

RUNS = 3


def seconds(call: Callable, *arguments: object, **options: object) -> float:
    start = process_time()
    call(*arguments, **options)
    return process_time() - start


def to_the_optimum(case: Instance, seed: int) -> list[float]:
    """The seconds that gomea and `auto` take."""
    gomea = partial(run_gomea, n=case.n, seed=seed)
    auto = partial(es.maximize, space=es.Bits(case.n), budget=BUDGET, target=case.optimum, rng=seed)
    return [seconds(Counter(case, BUDGET).run, optimiser) for optimiser in (gomea, auto)]


@numba.njit
def traps(x: np.ndarray) -> float:
    total = 0
    for start in range(0, len(x), 5):
        ones = x[start : start + 5].sum()
        total += 5 if ones == 5 else 4 - ones
    return total


def per_evaluation(n: int, budget: int) -> list[float]:
    """The seconds for as many calls of the jitted function, under gomea and under our LTGA."""
    return [
        seconds(run_gomea, traps, n, 1, max_number_of_evaluations=budget),
        seconds(es.maximize, traps, es.Bits(n), budget=budget, method="ltga", rng=1),
    ]


def show(row: str, gomea: float, ours: float) -> None:
    print(f"{row:28}{gomea:8.2f}{ours:8.2f}{gomea / ours:8.1f}", flush=True)


es.maximize(es.problems.HIFF(64), budget=20_000, rng=0)  # compile
to_the_optimum(plain(es.problems.NK(20, 3)), 1)
per_evaluation(50, 1000)
print(f"{'Seconds':28}{'gomea':>8}{'ours':>8}{'ratio':>8}")
for row in STANDARD:
    runs = [to_the_optimum(instance(row, run), run + 1) for run in range(RUNS)]
    show(row, *np.median(runs, axis=0))
for n in (100, 400):
    show(f"LTGA, jitted trap n={n}", *per_evaluation(n, 200_000))
for problem in es.problems.Trap(200, 5), es.problems.HIFF(256):
    print(f"A million of {problem!r}: {seconds(es.maximize, problem, budget=10**6, rng=0):.1f}")
