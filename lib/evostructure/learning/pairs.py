"""The strengths of all pairs of variables, held without an n × n array of floats."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array, csr_array, sparray

Variables = np.ndarray | list[int] | slice  # indices, a mask or a slice


class Pairs:
    """The arguments are `Structure`'s `interactions` and `untested`."""

    def __init__(
        self, strengths: np.ndarray | sparray, untested: Iterable[tuple[Variables, Variables]]
    ) -> None:
        self._stored, self._untested = _upper(strengths), list(untested)

    def untested(self) -> np.ndarray:
        """How many of each variable's pairs are NaN."""
        return np.bitwise_count(self._unknown).sum(axis=1, dtype=int)

    @cached_property
    def links(self) -> coo_array:
        """The strengths of the linked pairs, above the diagonal."""
        (i, j), strengths = self._stored.coords, self._stored.data
        linked = strengths > 0
        return coo_array((strengths[linked], (i[linked], j[linked])), self._stored.shape)

    @cached_property
    def _unknown(self) -> np.ndarray:
        """The untested pairs, a bit for each."""
        n = self._stored.shape[0]
        bits = np.zeros((n, -(-n // 8)), np.uint8)
        for sets in self._untested:
            for rows, columns in (sets, sets[::-1]):
                chosen = np.zeros(n, bool)
                chosen[columns] = True
                bits[rows] |= np.packbits(chosen)
        (first, second), own = self._stored.coords, np.arange(n)
        i, j = np.r_[first, second, own], np.r_[second, first, own]
        unknown = np.r_[np.tile(np.isnan(self._stored.data), 2), np.zeros(n, bool)]
        bit = (128 >> j % 8).astype(np.uint8)
        np.bitwise_and.at(bits, (i, j // 8), ~bit)
        np.bitwise_or.at(bits, (i, j // 8), bit * unknown)
        return bits

    def among(self, chosen: np.ndarray) -> np.ndarray:
        """The dense, symmetric strengths among some variables."""
        strengths = csr_array(self.links + self.links.T)[chosen][:, chosen].toarray()
        strengths[np.unpackbits(self._unknown[chosen], axis=1)[:, chosen].view(bool)] = np.nan
        return strengths


def _upper(strengths: np.ndarray | sparray) -> coo_array:
    """The stored entries, each once and above the diagonal, in order."""
    entries = coo_array(strengths, dtype=float)
    n, (low, high) = entries.shape[0], np.sort(entries.coords, axis=0).astype(np.int64)
    places, first = np.unique((low * n + high)[low < high], return_index=True)
    return coo_array((entries.data[low < high][first], np.divmod(places, n)), (n, n))
