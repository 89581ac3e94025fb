"""Problems over bits as sums of table look-ups, evaluated from what changed since the last point.

Tables hold integers and the sum is divided once, so a value never depends on the order of a sum.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numba import typeof

from evostructure._jit import (
    Pinned,
    compiled_address,
    differing,
    eight,
    helper,
    kernel,
    load,
    lowest_bit,
)
from evostructure.objective.problem import Native, Problem
from evostructure.objective.spaces import Bits


class Family(NamedTuple):
    """Terms of one shape: term t is worth `tables[t, Σ_j weights[j] · x[loci[t, j]]]`.

    Weights of 1 count the ones in a term, and powers of two tell all its states apart. One row of
    `tables` may serve all the terms.
    """

    loci: np.ndarray
    weights: np.ndarray
    tables: np.ndarray


class _Sum(NamedTuple):
    starts: np.ndarray  # locus i is in terms[starts[i] : starts[i + 1]], with those weights
    terms: np.ndarray
    weights: np.ndarray
    table: np.ndarray
    scale: int
    point: np.ndarray  # the last point, each term's place in the table there, and their sum
    places: np.ndarray
    total: np.ndarray


class TermSum(Problem):
    """A sum of terms of `x XOR mask`, divided by `scale`.

    `layout[i]` is the variable that plays the part of the definition's i-th locus.
    """

    solution: np.ndarray

    def __init__(
        self,
        families: Sequence[Family],
        layout: np.ndarray,
        name: str,
        scale: int = 1,
        mask: np.ndarray | None = None,
    ) -> None:
        self.space, self.layout = Bits(len(layout)), layout
        self._families, self._name = families, name
        origin = np.zeros(len(layout), np.uint8) if mask is None else mask.astype(np.uint8)
        columns = []
        term = place = 0
        for loci, weights, tables in families:
            count, width = loci.shape
            rows = np.arange(count)
            places = place + rows % len(tables) * tables.shape[1]
            entries = (layout[loci].ravel(), np.repeat(term + rows, width), np.tile(weights, count))
            columns.append((*entries, tables.ravel(), places))
            term, place = term + count, place + tables.size
        variables, terms, weights, table, places = map(np.concatenate, zip(*columns))
        order = np.argsort(variables, kind="stable")
        self._start = _Sum(
            np.searchsorted(variables[order], np.arange(len(layout) + 1)).astype(np.uint32),
            terms[order].astype(np.uint32),
            np.where(origin[variables], -weights, weights)[order].astype(np.int64),
            table.astype(np.int64),
            scale,
            origin,
            places.astype(np.int64),
            np.array([table[places].sum()], np.int64),
        )

    @cached_property
    def optimum(self) -> float:
        return self(self.solution)

    @cached_property
    def interactions(self) -> np.ndarray:
        """Whether each pair of variables shares a term."""
        shared = np.zeros((self.space.n, self.space.n), bool)
        for family in self._families:
            variables = self.layout[family.loci]
            shared[variables[:, :, None], variables[:, None, :]] = True
        np.fill_diagonal(shared, False)
        return shared

    def values(self, points: np.ndarray) -> np.ndarray:
        values = np.empty(len(points))
        _fill(values, points, self._fresh())
        return values

    def native(self) -> Native:
        pinned = Pinned(self._fresh())
        return Native(compiled_address(_pinned_value, 0), pinned.address, pinned)

    def _fresh(self) -> _Sum:
        return _Sum(*self._start[:5], *(part.copy() for part in self._start[5:]))

    def _laid_out(self, bits: np.ndarray) -> np.ndarray:
        """The point that has these bits at the definition's loci."""
        return np.asarray(bits, np.int64)[np.argsort(self.layout)]

    def __repr__(self) -> str:
        """The family and size, and a checksum that tells its instances apart."""
        checksum = crc32(b"".join(np.asarray(part).tobytes() for part in self._start))
        return f"<{type(self).__name__}({self._name}) #{checksum:08x}>"


def arrange(n: int, shuffle: bool, rng: np.random.Generator) -> np.ndarray:
    """A layout for `n` loci."""
    return rng.permutation(n) if shuffle else np.arange(n)


@helper(_nrt=False, forceinline=True)
def _value(genes: np.ndarray, state: _Sum) -> float:
    total = state.total[0]
    wide = len(genes) >= 64
    for start in range(0, len(genes), 64 if wide else 8):
        if wide:
            start = min(start, len(genes) - 64)
            changed = differing(genes, state.point, start)
        else:
            changed = eight(genes, start) ^ eight(state.point, start)
        while changed:
            locus = np.uint64(start + (lowest_bit(changed) >> (0 if wide else 3)))
            changed &= changed - 1
            state.point[locus] = genes[locus]
            direction = 2 * genes[locus] - 1
            for entry in range(state.starts[locus], state.starts[locus + np.uint64(1)]):
                term = state.terms[entry]
                old = state.places[term]
                state.places[term] = new = old + direction * state.weights[entry]
                total += state.table[np.uint64(new)] - state.table[np.uint64(old)]
    state.total[0] = total
    return total / state.scale


_U32, _I64 = np.empty(0, np.uint32), np.empty(0, np.int64)
_SUM = typeof(_Sum(_U32, _U32, _I64, _I64, 1, np.empty(0, np.uint8), _I64, _I64))


@kernel(_nrt=False)
def _pinned_value(genes: np.ndarray, address: int) -> float:
    return _value(genes, load(address, _SUM))


@kernel(_nrt=False)
def _fill(values: np.ndarray, points: np.ndarray, state: _Sum) -> None:
    for row in range(len(points)):
        values[row] = _value(points[row], state)
