"""A hash table of the discrete points seen, so that none is paid for twice.

It keeps 64-bit hashes rather than points: at most 128 bytes an evaluation, whatever the size of a
point. Two of a million points collide with probability 3e-8.
"""

import numpy as np
from numba import typeof

from evostructure._jit import eight, helper, kernel

ENTRY = np.dtype([("key", np.uint64), ("fitness", np.float64)])  # a key of 0 marks a free entry
TABLE = typeof(np.empty(0, ENTRY))


@helper(_nrt=False, forceinline=True)
def key_of(genes: np.ndarray) -> np.uint64:
    """A sum of SplitMix64 hashes, one for each eight genes and their place."""
    key = np.uint64(0)
    for start in range(0, len(genes), 8):
        z = np.uint64(eight(genes, start)) + np.uint64(start + 1) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        key += z ^ z >> np.uint64(31)
    return key


@helper(_nrt=False, forceinline=True)
def entry_for(table: np.ndarray, key: np.uint64) -> np.void:
    """The entry that holds the key, or the free one where it belongs."""
    place = np.int64(key) & (len(table) - 1)
    while table[place].key and table[place].key != key:
        place = (place + 1) & (len(table) - 1)
    return table[place]


def enlarged(table: np.ndarray) -> np.ndarray:
    larger = np.zeros(max(1024, 4 * len(table)), ENTRY)
    _copy(table, larger)
    return larger


@kernel(_nrt=False)
def _copy(table: np.ndarray, larger: np.ndarray) -> None:
    for old in table:
        new = entry_for(larger, old.key)
        new.key, new.fitness = old.key, old.fitness
