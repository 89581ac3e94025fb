"""A discrete function as a sparse polynomial in changes to a base point.

A *change* sets one locus to an allele that the base does not have. A point is a set of changes, and
a *term* is a set of changes with a coefficient, which counts at every point that contains it.
"""

from array import array
from typing import NamedTuple

import numpy as np

from evostructure._jit import kernel, lowest_bit

Term = tuple[int, ...]
MOST_BITS = 2**29  # of observations: 64 MB


class Terms(NamedTuple):
    """Term t is `changes[starts[t] : starts[t + 1]]`."""

    starts: np.ndarray
    changes: np.ndarray
    coefficients: np.ndarray


class Polynomial:
    """Change c sets `loci[c]` to `alleles[c]`. The changes of a locus are numbered together.

    Each coefficient is a row of `width` numbers. The first is the function's, and the others belong
    to further functions with the same terms.
    """

    def __init__(
        self, base: np.ndarray, sizes: np.ndarray, rng: np.random.Generator, width: int = 1
    ) -> None:
        self.base, self.sizes, self.constant = base, sizes, np.zeros(width)
        order = rng.permutation(len(base))
        self.loci = np.repeat(order, sizes[order] - 1)
        self.first = np.empty_like(order)
        self.first[order] = np.cumsum(sizes[order] - 1) - (sizes[order] - 1)
        rank = np.arange(len(self.loci)) - self.first[self.loci]
        self.alleles = (rank + (rank >= base[self.loci])).astype(np.uint8)
        self.index: dict[Term, int] = {}
        self._room = Terms(np.zeros(64, np.int64), np.zeros(64, np.int64), np.zeros((64, width)))
        # The terms that end in each change, as linked lists, so that small points are cheap.
        self._heads, self._links = np.full(len(self.loci), -1), np.zeros(64, np.int64)

    @property
    def terms(self) -> Terms:
        starts, changes, coefficients = self._room
        count = len(self.index)
        return Terms(starts[: count + 1], changes[: starts[count]], coefficients[:count, 0].copy())

    @property
    def rows(self) -> np.ndarray:
        return self._room.coefficients[: len(self.index)]

    def add(self, term: Term, amount: np.ndarray | float) -> None:
        if term not in self.index:
            self.index[term] = number = len(self.index)
            end = self._room.starts[number] + len(term)
            starts, changes, rows = self._room
            if number + 2 > len(starts) or end > len(changes):
                starts, rows = _room_for(starts, number + 2), _room_for(rows, number + 2)
                self._room = Terms(starts, _room_for(changes, end), rows)
                self._links = _room_for(self._links, number + 2)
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

    def residual(self, point: np.ndarray, row: np.ndarray) -> np.ndarray:
        """The row less the model's row at the point."""
        residual = row - self.constant
        _deduct(residual, point, self._heads, self._links, *self._room)
        return residual


def _room_for(rows: np.ndarray, length: int) -> np.ndarray:
    if length <= len(rows):
        return rows
    return np.concatenate([rows, np.zeros((length, *rows.shape[1:]), rows.dtype)])


class Observations:
    """The latest points and their values, stored as one bitset of points for each change."""

    def __init__(self, changes: int) -> None:
        self._values, self._sizes = array("d"), array("q")
        self._holders = np.zeros((changes, 1), np.int64)

    def add(self, point: np.ndarray, value: float) -> None:
        if len(self._values) == 64 * (words := self._holders.shape[1]):
            if 128 * self._holders.size > MOST_BITS:
                words //= 2
                del self._values[: 64 * words], self._sizes[: 64 * words]
                self._holders = self._holders[:, words:]
            self._holders = np.pad(self._holders, ((0, 0), (0, words)))
        _mark(self._holders, point, len(self._values))
        self._values.append(value)
        self._sizes.append(len(point))

    def missed(self, model: Polynomial, limit: float, most: int) -> list[np.ndarray]:
        """The smallest points that the model misses by over `limit`, in order of size."""
        residuals = np.array(self._values) - model.constant[0]
        _subtract(residuals, self._holders, *model.terms)
        rows = np.flatnonzero(np.abs(residuals) > limit)
        rows = rows[np.argsort(np.array(self._sizes)[rows], kind="stable")[:most]]
        return [
            changes.nonzero()[0] for changes in (self._holders[:, rows // 64] >> rows % 64 & 1).T
        ]


@kernel
def _deduct(
    residual: np.ndarray,
    point: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    starts: np.ndarray,
    changes: np.ndarray,
    coefficients: np.ndarray,
) -> None:
    present = np.zeros(len(heads), np.uint8)
    for change in point:
        present[change] = 1
    for last in point:
        term = heads[last]
        while term >= 0:
            inside = 1
            for place in range(starts[term], starts[term + 1] - 1):
                inside &= present[changes[place]]
            if inside:
                for column in range(len(residual)):
                    residual[column] -= coefficients[term, column]
            term = links[term]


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
                if not inside:
                    break
            while inside:
                residuals[64 * word + lowest_bit(inside)] -= coefficient
                inside &= inside - 1
