"""NK landscapes with wrapped nearest neighbours (Cox 2015, section 4.3.5)."""

from functools import cached_property, reduce
from itertools import accumulate

import numpy as np

from evostructure.objective.checks import Seed, whole
from evostructure.problems.terms import Family, TermSum, arrange

GRAIN = 2**32  # contributions are multiples of 1 / GRAIN
MOST_ENTRIES = 2**26
LARGEST_SOLVED_K = 11


class NK(TermSum):
    """The mean of `n` random contributions in [0, 1), each set by a locus and the next `k`.

    `tables[i, Σ_j 2^j · x[layout[i + j]]]` is the i-th contribution. The optimum takes O(n · 4^k)
    time, and is known for k ≤ 11.
    """

    def __init__(self, n: int, k: int, rng: Seed = 0, *, shuffle: bool = True) -> None:
        n = whole("n", n)
        self.k = k = whole("k", k, least=0, most=n - 1)
        if k > 26 or n * 2 ** (k + 1) > MOST_ENTRIES:
            raise ValueError(f"n = {n} and k = {k} need more than {MOST_ENTRIES} table entries")
        rng = np.random.default_rng(rng)
        tables = rng.integers(GRAIN, size=(n, 2 ** (k + 1)))
        self.tables = tables / GRAIN
        windows = (np.arange(n)[:, None] + np.arange(k + 1)) % n
        family = Family(windows, 2 ** np.arange(k + 1), tables)
        super().__init__([family], arrange(n, shuffle, rng), f"n={n}, k={k}", n * GRAIN)

    @cached_property
    def solution(self) -> np.ndarray:  # type: ignore[override]
        """By dynamic programming over a window of k bits, which must end as it began."""
        if self.k > LARGEST_SOLVED_K:
            raise ValueError(f"the optimum is known for k ≤ {LARGEST_SOLVED_K}, not k = {self.k}")
        states = 2**self.k
        starts = np.where(np.eye(states), 0.0, -np.inf)
        ends = reduce(_advance, self.tables, starts)
        state = ends.diagonal().argmax()
        before = list(accumulate(self.tables, _advance, initial=starts[state]))
        bits = []
        for best, table in zip(before[-2::-1], self.tables[::-1]):
            windows = 2 * state + np.arange(2)
            bits.append(np.argmax(best[windows % states] + table[windows]))
            state = windows[bits[-1]] % states
        return self._laid_out(np.array(bits[::-1]))


def _advance(best: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Add one contribution: take in the window's next bit, and choose its oldest."""
    sums = np.concatenate([best, best], axis=-1) + table
    return np.maximum(sums[..., ::2], sums[..., 1::2])
