"""CPU time against gomea, on the same cheap function: to the optimum, and an evaluation."""

from time import process_time

import numba
import numpy as np

import evostructure as es
from benchmarks.bits.peers import run_gomea
from benchmarks.bits.problems import BUDGET, STANDARD, Counter, Instance, instance, plain

RUNS = 5


def timed(case: Instance, method: str, seed: int) -> tuple[float, float]:
    """Seconds to the optimum, and microseconds an evaluation."""
    counter, start = Counter(case, BUDGET), process_time()
    if method == "gomea":
        counter.run(lambda f: run_gomea(f, case.n, seed))
    else:
        options = {"budget": BUDGET, "target": case.optimum, "method": method, "rng": seed}
        counter.run(lambda f: es.maximize(f, es.Bits(case.n), **options))
    seconds = process_time() - start
    return seconds, seconds / counter.calls * 1e6


def medians(row: str, method: str) -> np.ndarray:
    return np.median([timed(instance(row, run), method, run + 1) for run in range(RUNS)], axis=0)


for method in ("auto", "ltga"):  # compile
    for problem in es.problems.HIFF(64), es.problems.NK(20, 3):
        timed(plain(problem), method, 1)
print(f"{'':18}{'Seconds to the optimum':>27}{'µs an evaluation':>27}")
print(f"{'':18}{'gomea':>9}{'auto':>9}{'ratio':>9}{'gomea':>9}{'ltga':>9}{'ratio':>9}")
for row in STANDARD:
    (seconds, each), (auto, _), (_, ltga) = (medians(row, m) for m in ("gomea", "auto", "ltga"))
    figures = seconds, auto, seconds / auto, each, ltga, each / ltga
    print(f"{row:18}" + "".join(f"{figure:9.2f}" for figure in figures), flush=True)


@numba.njit
def traps(x: np.ndarray) -> float:
    total = 0
    for start in range(0, len(x), 5):
        ones = x[start : start + 5].sum()
        total += 5 if ones == 5 else 4 - ones
    return total


def microseconds(n: int, budget: int) -> tuple[float, float]:
    """An evaluation of the jitted function, under gomea and under our LTGA."""
    start = process_time()
    run_gomea(traps, n, 1, max_number_of_evaluations=budget)
    middle = process_time()
    es.maximize(traps, es.Bits(n), budget=budget, method="ltga", rng=1)
    return (middle - start) / budget * 1e6, (process_time() - middle) / budget * 1e6


microseconds(50, 1000)  # compile
for n in (100, 400):
    each, ltga = microseconds(n, 200_000)
    print(f"{f'Jitted trap n={n}':45}{each:9.2f}{ltga:9.2f}{each / ltga:9.2f}")
