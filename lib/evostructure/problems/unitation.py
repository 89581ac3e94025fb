"""Problems whose blocks are scored by their number of ones (Cox 2015, sections 4.3 and 6.1.5)."""

import numpy as np

from evostructure.objective.checks import Seed, whole
from evostructure.problems.terms import Family, TermSum, arrange


def _blocks(n: int, scores: np.ndarray) -> Family:
    """Adjacent blocks of `k` loci, each worth `scores[ones]`."""
    k = len(scores) - 1
    return Family(np.arange(n).reshape(-1, k), np.ones(k, int), scores[None])


def _sizes(n: int, k: int, least: int = 1) -> tuple[int, int]:
    n, k = whole("n", n), whole("k", k, least)
    if n % k:
        raise ValueError(f"n = {n} is not divisible by the block size k = {k}")
    return n, k


class Trap(TermSum):
    """Concatenated traps (Eq. 4.5): a block of `k` ones is worth 1, but every other block is worth
    more the fewer ones it has, up to 0.9.

    >>> Trap(6, shuffle=False)([1, 1, 1, 0, 0, 0])
    1.9
    """

    def __init__(self, n: int, k: int = 3, rng: Seed = 0, *, shuffle: bool = True) -> None:
        n, k = _sizes(n, k, least=2)
        scale = 10 * (k - 1)
        scores = np.append(9 * np.arange(k)[::-1], scale)
        layout = arrange(n, shuffle, np.random.default_rng(rng))
        super().__init__([_blocks(n, scores)], layout, f"n={n}, k={k}", scale)
        self.solution = np.ones(n, np.int64)


class HIFF(TermSum):
    """Hierarchical if-and-only-if: each block of 2, 4, … n loci that agree is worth its size.

    >>> HIFF(8, shuffle=False)([1, 0, 0, 0, 1, 1, 1, 1])
    10.0
    """

    def __init__(self, n: int, rng: Seed = 0, *, shuffle: bool = True) -> None:
        n = whole("n", n, least=2)
        if n & (n - 1):
            raise ValueError(f"the size of HIFF must be a power of two, not {n}")
        sizes = [2**level for level in range(1, n.bit_length())]
        levels = [_blocks(n, size * (np.arange(size + 1) % size == 0)) for size in sizes]
        super().__init__(levels, arrange(n, shuffle, np.random.default_rng(rng)), f"n={n}")
        self.solution = np.ones(n, np.int64)


class _Peaks(TermSum):
    """Blocks that are best at all ones, or if `masked`, at a random string."""

    def __init__(self, n: int, scores: np.ndarray, rng: Seed, masked: bool, shuffle: bool) -> None:
        rng = np.random.default_rng(rng)
        mask = rng.integers(2, size=n) * masked
        super().__init__([_blocks(n, scores)], arrange(n, shuffle, rng), f"n={n}", mask=mask)
        self.solution = 1 - mask


class OneMax(_Peaks):
    """The number of ones (Eq. 6.12). With `masked`, ONEMAX*: matches with a random string."""

    def __init__(self, n: int, rng: Seed = 0, *, masked: bool = False) -> None:
        super().__init__(whole("n", n), np.arange(2), rng, masked, shuffle=False)


class ModularTwoMax(_Peaks):
    """A sum over blocks of `k` loci of the count of the commoner bit (Eqs. 6.16 and 6.17)."""

    def __init__(
        self, n: int, k: int = 5, rng: Seed = 0, *, masked: bool = True, shuffle: bool = True
    ) -> None:
        n, k = _sizes(n, k)
        ones = np.arange(k + 1)
        super().__init__(n, np.maximum(ones, k - ones), rng, masked, shuffle)


class TwoMax(ModularTwoMax):
    """The count of the commoner bit (Eq. 6.14). With `masked`, TWOMAX* (Eq. 6.15)."""

    def __init__(self, n: int, rng: Seed = 0, *, masked: bool = False) -> None:
        super().__init__(n, n, rng, masked=masked, shuffle=False)
