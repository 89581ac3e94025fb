"""What the race over bits is run on: seven standard problems, their variants, and the PBO suite."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import LinearConstraint, milp

from evostructure.problems import HIFF, NK, MaxSat, SpinGlass, Trap
from evostructure.problems.terms import Family, TermSum

FIRST_SEED = 5000  # of the race's instances. Those below it were used in development.
BUDGET = 10**6
PBO_PROBLEMS, PBO_BITS, PBO_BUDGET, PBO_RUNS = range(1, 26), 100, 20_000, 3


class Instance(NamedTuple):
    f: Callable[[np.ndarray], float]
    n: int
    optimum: float


def plain(*parts: Any, solution: np.ndarray | None = None) -> Instance:
    """The sum of built-in problems as a plain function, which shows nothing of its structure."""

    def f(x: np.ndarray) -> float:
        point = x.astype(np.uint8)[None]
        return sum(part.values(point)[0] for part in parts)

    return Instance(f, parts[0].space.n, f(parts[0].solution if solution is None else solution))


def skewed_trap(rng: np.random.Generator, n: int = 200) -> Instance:
    """Traps of 5 bits whose optimum is not the complement of the attractor: 11110 against 00000."""
    table = 9 * np.maximum(4 - np.bitwise_count(np.arange(32)).astype(int), 0)
    table[0b11110] = 40
    blocks = Family(np.arange(n).reshape(-1, 5), 2 ** np.arange(5), table[None])
    layout, mask = rng.permutation(n), rng.integers(2, size=n)
    solution = mask ^ (np.argsort(layout) % 5 > 0)
    return plain(TermSum([blocks], layout, "", 40, mask), solution=solution)


def skewed_hiff(rng: np.random.Generator, n: int = 128) -> Instance:
    """HIFF's blocks must match one of two strings, which here agree on a quarter of the bits."""
    layout, first = rng.permutation(n), rng.integers(2, size=n)
    levels = [
        Family(np.arange(n).reshape(-1, k), np.ones(k, int), k * (np.arange(k + 1) == 0)[None])
        for k in 2 ** np.arange(1, n.bit_length())
    ]
    strings = first, first ^ (rng.random(n) < 0.75)
    return plain(*(TermSum(levels, layout, "", mask=mask) for mask in strings), solution=first)


def glass_in_a_field(rng: np.random.Generator, side: int = 10) -> Instance:
    """Normal couplings and fields, so that no two states tie, nor a state and its complement."""
    n, cells = side**2, np.arange(side**2).reshape(side, side)
    ends = np.ravel([np.roll(cells, -1, axis=1), np.roll(cells, -1, axis=0)])
    bonds = np.column_stack([np.tile(cells.ravel(), 2), ends])
    couplings, fields = np.round(rng.normal(0, 1e6, 2 * n)), np.round(rng.normal(0, 5e5, n))
    families = [
        Family(bonds, np.ones(2, int), np.outer(couplings, [1, -1, 1])),
        Family(cells.reshape(-1, 1), np.ones(1, int), np.outer(fields, [-1, 1])),
    ]
    # The optimum, from an integer program whose further variables are each bond's a XOR b.
    a, b, xor = np.eye(3 * n)[[*bonds.T, n + np.arange(2 * n)]]
    rows = np.vstack([xor - a - b, a - b - xor, b - a - xor, xor + a + b])
    limits = LinearConstraint(rows, ub=np.repeat([0, 0, 0, 2], 2 * n))
    costs, exactly = np.append(-fields, couplings), {"mip_rel_gap": 0}
    best = milp(costs, integrality=1, bounds=(0, 1), constraints=limits, options=exactly).x[:n]
    layout = rng.permutation(n)
    return plain(TermSum(families, layout, "", 10**6), solution=best.round()[np.argsort(layout)])


def uneven_nk(rng: np.random.Generator, n: int = 70, k: int = 4) -> Instance:
    """NK whose contributions differ in size by up to a hundred times."""
    even = NK(n, k, rng)
    tables = np.round(even.tables * 1e7 * 100 ** rng.random((n, 1)))
    even.tables = tables  # which its dynamic program reads
    family = Family((np.arange(n)[:, None] + np.arange(k + 1)) % n, 2 ** np.arange(k + 1), tables)
    return plain(TermSum([family], even.layout, "", 10**9), solution=even.solution)


def weighted_sat(rng: np.random.Generator, n: int = 100) -> Instance:
    """Clauses of 2, 3 and 4 literals with unequal weights, which all hold at a planted point."""
    solution, families = rng.integers(2, size=n), []
    for k, count in ((2, n // 2), (3, 2 * n), (4, n)):
        loci, weights = rng.random((count, n)).argsort()[:, :k], 2 ** np.arange(k)
        forbidden = solution[loci] @ weights ^ rng.integers(1, 2**k, count)
        holds = np.arange(2**k) != forbidden[:, None]
        families.append(Family(loci, weights, holds * rng.integers(1, 100, (count, 1))))
    return plain(TermSum(families, np.arange(n), ""), solution=solution)


STANDARD: dict[str, Callable[[np.random.Generator], Instance]] = {
    "Trap k=3, n=243": lambda rng: plain(Trap(243, 3, rng)),
    "Trap k=5, n=200": lambda rng: plain(Trap(200, 5, rng)),
    "HIFF n=256": lambda rng: plain(HIFF(256, rng)),
    "Spin glass n=100": lambda rng: plain(SpinGlass(10, rng)),
    "Spin glass n=400": lambda rng: plain(SpinGlass(20, rng)),
    "NK k=5, n=70": lambda rng: plain(NK(70, 5, rng)),
    "MAX-3SAT n=100": lambda rng: plain(MaxSat(100, rng=rng)),
}
VARIANTS: dict[str, Callable[[np.random.Generator], Instance]] = {
    "Skewed trap k=5, n=200": skewed_trap,
    "Skewed HIFF n=128": skewed_hiff,
    "Glass in a field n=100": glass_in_a_field,
    "Uneven NK k=4, n=70": uneven_nk,
    "Weighted SAT n=100": weighted_sat,
}
PROBLEMS = STANDARD | VARIANTS


def instance(problem: str, run: int) -> Instance:
    return PROBLEMS[problem](np.random.default_rng(FIRST_SEED + run))


def pbo(number: int) -> Instance:
    """A problem of IOHprofiler's suite, with no target."""
    import ioh

    return Instance(ioh.get_problem(number, 1, PBO_BITS, ioh.ProblemClass.PBO), PBO_BITS, np.inf)


class Finished(Exception):
    """The optimum was found, or the budget is spent."""


class Counter:
    """Counts every call for any optimiser, and ends its run."""

    def __init__(self, case: Instance, budget: int) -> None:
        self.case, self.budget, self.calls, self.best = case, budget, 0, -np.inf

    def __call__(self, x: np.ndarray) -> float:
        value = self.case.f(x)
        self.calls, self.best = self.calls + 1, max(self.best, value)
        if value >= self.case.optimum or self.calls == self.budget:
            raise Finished
        return value

    def run(self, optimiser: Callable[[Counter], Any]) -> dict:
        """The evaluations to the optimum, infinite if it was missed, and the best value."""
        with suppress(Finished):
            optimiser(self)
        solved = self.best >= self.case.optimum
        return {"evaluations": self.calls if solved else np.inf, "best": self.best}
