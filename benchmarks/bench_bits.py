"""CPU time against gomea, on the same cheap function: to the optimum, and an evaluation."""

from contextlib import suppress
from time import process_time

import numba
import numpy as np

import evostructure as es
from benchmarks.bits.peers_discrete import SUITE, run_gomea

INSTANCES, BUDGET = range(1000, 1005), 10**6


class Solved(Exception):
    pass


class Timed:
    """A problem as a plain Python function, which ends the run at the optimum or the budget."""

    def __init__(self, problem: es.problems.Trap) -> None:
        self.problem, self.optimum, self.calls = problem, problem.optimum, 0

    def __call__(self, x: np.ndarray) -> float:
        self.calls += 1
        value = self.problem.values(x.astype(np.uint8)[None])[0]
        if value >= self.optimum or self.calls == BUDGET:
            raise Solved
        return value

    def run(self, method: str, seed: int) -> tuple[float, float]:
        """Seconds, and microseconds an evaluation."""
        space, start = self.problem.space, process_time()
        with suppress(Solved):
            if method == "gomea":
                run_gomea(self, space.n, seed)
            es.maximize(self, space, budget=BUDGET, target=self.optimum, method=method, rng=seed)
        seconds = process_time() - start
        return seconds, seconds / self.calls * 1e6


def medians(row: str, method: str) -> np.ndarray:
    return np.median([Timed(SUITE[row](seed)).run(method, seed) for seed in INSTANCES], axis=0)


for method in ("auto", "ltga"):  # compile
    Timed(es.problems.HIFF(64)).run(method, 0), Timed(es.problems.NK(20, 3)).run(method, 0)
print(f"{'':18}{'Seconds to the optimum':>27}{'µs an evaluation':>27}")
print(f"{'':18}{'gomea':>9}{'auto':>9}{'ratio':>9}{'gomea':>9}{'ltga':>9}{'ratio':>9}")
for row in SUITE:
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
