"""A discrete function as a sparse polynomial in changes to a base point.

A *change* sets one locus to an allele that the base does not have. A point is a set of changes, and
a *term* is a set of changes with a coefficient, which counts at every point that contains it.
"""

from typing import NamedTuple

import numpy as np

from evostructure._jit import kernel, lowest_bit

Term = tuple[int, ...]


class Terms(NamedTuple):
    """Term t is `changes[starts[t] : starts[t + 1]]`."""

    starts: np.ndarray
    changes: np.ndarray
    coefficients: np.ndarray


class Polynomial:
    """Change c sets `loci[c]` to `alleles[c]`. The changes of a locus are numbered together."""

    def __init__(self, base: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> None:
        self.base, self.sizes, self.constant = base, sizes, 0.0
        order = rng.permutation(len(base))
        self.loci = np.repeat(order, sizes[order] - 1)
        self.first = np.empty_like(order)
        self.first[order] = np.cumsum(sizes[order] - 1) - (sizes[order] - 1)
        rank = np.arange(len(self.loci)) - self.first[self.loci]
        self.alleles = (rank + (rank >= base[self.loci])).astype(np.uint8)
        self.index: dict[Term, int] = {}
        self._room = Terms(np.zeros(64, np.int64), np.zeros(64, np.int64), np.zeros(64))
        # The terms that end in each change, as linked lists, so that small points are cheap.
        self._heads, self._links = np.full(len(self.loci), -1), np.zeros(64, np.int64)

    @property
    def terms(self) -> Terms:
        starts, changes, coefficients = self._room
        count = len(self.index)
        return Terms(starts[: count + 1], changes[: starts[count]], coefficients[:count])

    def add(self, term: Term, amount: float) -> None:
        if term not in self.index:
            self.index[term] = number = len(self.index)
            end = self._room.starts[number] + len(term)
            while end + 1 >= len(self._room.changes):
                self._room = Terms(*(np.pad(part, (0, len(part))) for part in self._room))
                self._links = np.pad(self._links, (0, len(self._links)))
            self._links[number], self._heads[term[-1]] = self._heads[term[-1]], number
            self._room.changes[end - len(term) : end] = term
            self._room.starts[number + 1] = end
        self._room.coefficients[self.index[term]] += amount

    def genes(self, point: np.ndarray) -> np.ndarray:
        genes = self.base.copy()
        genes[self.loci[point]] = self.alleles[point]
        return genes

    def point(self, genes: np.ndarray) -> np.ndarray:
        return np.flatnonzero(genes[self.loci] == self.alleles)

    def __call__(self, point: np.ndarray) -> float:
        return self.constant + _value(point, self._heads, self._links, *self._room)


class Observations:
    """Points and their values, stored as one bitset of points for each change."""

    def __init__(self, changes: int) -> None:
        self.values: list[float] = []
        self._holders = np.zeros((changes, 1), np.int64)

    def add(self, point: np.ndarray, value: float) -> None:
        if len(self.values) == 64 * self._holders.shape[1]:
            self._holders = np.hstack([self._holders, np.zeros_like(self._holders)])
        _mark(self._holders, point, len(self.values))
        self.values.append(value)

    def point(self, number: int) -> np.ndarray:
        return np.flatnonzero(self._holders[:, number // 64] >> number % 64 & 1)

    def residuals(self, model: Polynomial) -> np.ndarray:
        residuals = np.array(self.values) - model.constant
        _subtract(residuals, self._holders, *model.terms)
        return residuals


@kernel
def _value(
    point: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    starts: np.ndarray,
    changes: np.ndarray,
    coefficients: np.ndarray,
) -> float:
    present = np.zeros(len(heads), np.uint8)
    for change in point:
        present[change] = 1
    total = 0.0
    for last in point:
        term = heads[last]
        while term >= 0:
            inside = 1
            for place in range(starts[term], starts[term + 1] - 1):
                inside &= present[changes[place]]
            total += inside * coefficients[term]
            term = links[term]
    return total


@kernel
def _mark(holders: np.ndarray, point: np.ndarray, number: int) -> None:
    for change in point:
        holders[change, number >> 6] |= 1 << (number & 63)


@kernel
def _subtract(
    residuals: np.ndarray,
    holders: np.ndarray,
    starts: np.ndarray,
    changes: np.ndarray,
    coefficients: np.ndarray,
) -> None:
    for term, coefficient in enumerate(coefficients):
        for word in range((len(residuals) + 63) >> 6):
            inside = -1
            for change in changes[starts[term] : starts[term + 1]]:
                inside &= holders[change, word]
            while inside:
                residuals[64 * word + lowest_bit(inside)] -= coefficient
                inside &= inside - 1
