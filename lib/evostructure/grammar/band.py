"""The replacement loop of Algorithm 2, for one band of co-occurrence counts.

Counts only fall. So the pairs that reach the band's floor are listed once, and a listed count is
an upper bound that is checked when the pair is drawn. Rejecting stale draws leaves ties uniform.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from evostructure._jit import helper

COUNT = 2  # a listed pair is the row (newer symbol, older symbol, count)


@helper(_nrt=False)
def replace_pairs(
    index: Any,
    scan: Callable,
    count: Callable,
    substitute: Callable,
    pairs: np.ndarray,
    rules: np.ndarray,
    symbols: int,
    floor: int,
    seed: np.ndarray,
) -> tuple[int, bool]:
    """Replace the most frequent pair by a new symbol, until no pair occurs `floor` times.

    `index` says which genotypes hold which symbols, through three functions: `scan` lists a
    symbol's frequent pairs with older symbols, `count` counts one pair, and `substitute` replaces
    it. The new symbol's pair goes in `rules[symbol]`.

    Returns the number of symbols, and whether the band is finished. If not, `pairs` was too short.
    """
    zero: Any = np.int64(0)  # not a literal, which numba would compile the helpers for as well
    scanned = listed = ties = top = zero  # pairs[:ties] are listed with the count `top`
    while True:
        fresh = listed
        while scanned < symbols:
            if index.support[scanned] >= floor:
                if listed + scanned > len(pairs):
                    return symbols, False
                listed = scan(index, scanned, floor, pairs, listed)
            scanned += 1

        if ties == 0:
            fresh, kept, top = 0, 0, 0
            for i in range(listed):
                a, b, bound = pairs[i, 0], pairs[i, 1], pairs[i, COUNT]
                bound = min(bound, index.support[np.uint32(a)], index.support[np.uint32(b)])
                pairs[kept, 0], pairs[kept, 1], pairs[kept, COUNT] = a, b, bound
                kept += bound >= floor
                top = max(top, bound)
            listed = kept
            if listed == 0:
                return symbols, True
        for i in range(fresh, listed):
            if pairs[i, COUNT] == top:
                _swap(pairs, i, ties)
                ties += 1

        while ties > 0 and scanned == symbols:
            drawn = _below(seed, ties)
            ties -= 1
            _swap(pairs, drawn, ties)
            a, b = pairs[ties, 0], pairs[ties, 1]
            pairs[ties, COUNT] = count(index, a, b)
            if pairs[ties, COUNT] == top:
                substitute(index, a, b, symbols)
                index.support[a] -= top
                index.support[b] -= top
                index.support[symbols] = top
                rules[symbols, 0], rules[symbols, 1] = a, b
                pairs[ties, COUNT] = 0
                symbols += 1


@helper(_nrt=False, forceinline=True)
def _swap(pairs: np.ndarray, i: int, j: int) -> None:
    for field in range(3):
        pairs[i, field], pairs[j, field] = pairs[j, field], pairs[i, field]


@helper(_nrt=False, forceinline=True)
def _below(seed: np.ndarray, n: int) -> int:
    """A uniform integer below n, by SplitMix64: a Generator is slower to pass and to compile."""
    seed[0] += np.uint64(0x9E3779B97F4A7C15)
    z = seed[0]
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(z >> np.uint64(11)) * 2.0**-53 * n)
