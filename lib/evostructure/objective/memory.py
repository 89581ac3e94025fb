"""A hash table of the discrete points seen, so that none is paid for twice.

It keeps 64-bit hashes rather than points: at most 128 bytes an evaluation, whatever the size of a
point. Two of a million points collide with probability 3e-8.
"""

import numpy as np
from numba import typeof

from evostructure._jit import Pinned, eight, helper, kernel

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


class Memory:
    """The table, pinned for kernels. It has room for `room` points in all."""

    def __init__(self) -> None:
        self._table = Pinned(np.zeros(1024, ENTRY))

    @property
    def address(self) -> int:
        return self._table.address

    @property
    def room(self) -> int:
        return len(self._table.value) // 2

    def reserve(self, count: int) -> None:
        while self.room <= count:
            larger = np.zeros(4 * len(self._table.value), ENTRY)
            _copy(self._table.value, larger)
            self._table = Pinned(larger)

    def store(self, points: np.ndarray, fitness: np.ndarray) -> int:
        """Return how many of the rows were new."""
        return _exchange(self._table.value, points, fitness)

    def recall(self, points: np.ndarray) -> np.ndarray:
        """The fitness of each row, or NaN."""
        fitness = np.full(len(points), np.nan)
        _exchange(self._table.value, points, fitness)
        return fitness


@kernel(_nrt=False)
def _exchange(table: np.ndarray, points: np.ndarray, fitness: np.ndarray) -> int:
    """Look up the rows whose fitness is NaN, store the others, and count those that were new."""
    new = 0
    for row in range(len(points)):
        key = key_of(points[row])
        entry = entry_for(table, key)
        if not np.isnan(fitness[row]):
            new += entry.key == 0
            entry.key, entry.fitness = key, fitness[row]
        elif entry.key:
            fitness[row] = entry.fitness
    return new


@kernel(_nrt=False)
def _copy(table: np.ndarray, larger: np.ndarray) -> None:
    for old in table:
        new = entry_for(larger, old.key)
        new.key, new.fitness = old.key, old.fitness
