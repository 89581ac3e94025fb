"""Random MAX-3SAT with a planted solution."""

import numpy as np

from evostructure.objective.checks import Seed, whole
from evostructure.problems.terms import Family, TermSum


class MaxSat(TermSum):
    """The number of satisfied clauses, out of `ratio · n` that all hold at `solution`."""

    def __init__(self, n: int, ratio: float = 4.27, rng: Seed = 0) -> None:
        n = whole("n", n, least=3)
        count = whole("the number of clauses, ratio · n,", round(ratio * n))
        rng = np.random.default_rng(rng)
        self.solution = rng.integers(2, size=n)
        loci = np.array([rng.choice(n, 3, replace=False) for _ in range(count)])
        weights = 2 ** np.arange(3)
        # A clause forbids one of its eight states: any but the planted one. At these odds a literal
        # is as often false as true at the solution, so counting signs does not give it away.
        odds = ((5**0.5 - 1) / 2) ** np.bitwise_count(np.arange(1, 8))
        true_literals = 1 + rng.choice(7, count, p=odds / odds.sum())
        forbidden = self.solution[loci] @ weights ^ true_literals
        tables = np.arange(8) != forbidden[:, None]
        super().__init__([Family(loci, weights, tables)], np.arange(n), f"n={n}, ratio={ratio}")
