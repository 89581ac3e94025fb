"""A sparse model from uniformly random points, for values that are noisy, coarse or only ranks.

A locus with s alleles has s − 1 *signs*: the Walsh functions of its allele's number. A term is a
product of signs. Such terms are orthogonal over bits, and nearly so elsewhere, so a missing one
shows as a correlation with the residual. Each round adds those that do, and refits (orthogonal
matching pursuit). It tries every sign and pair, but larger terms only beside those found.
"""

from itertools import product

import numpy as np
from scipy.linalg import cho_solve
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import ndtr

from evostructure._jit import kernel
from evostructure.learning.discrete.polynomial import Polynomial

MOST_SIGNS, MOST_POINTS = 1024, 2**16  # a round takes time in proportion to signs² · points
HIGHEST_ORDER = 8
FALSE_SHARE = 0.1  # of the terms added, that may be chance (Benjamini and Hochberg 1995)
KEPT = 2.5  # standard errors, below which a term goes again
COMMON = 2  # the mean squared score of the single signs, above which they all stay
POINTS_A_TERM, POINTS_A_SIGN = 3, 2  # at least: for a new term, and to fit every single sign
ROUNDS, SETTLED = 8, 0.03  # a fit ends sooner once a round adds under this share of the terms


class Regression:
    """`terms` has a row of sign numbers for each term, padded with that of the constant sign."""

    def __init__(self, sizes: np.ndarray) -> None:
        self.sizes = sizes
        self.loci = np.repeat(np.arange(len(sizes)), sizes - 1)
        self.size = len(self.loci)
        places = np.arange(self.size) - np.searchsorted(self.loci, self.loci)
        self._masks = (1 + places).astype(np.uint8)
        self._signs = np.zeros((0, self.size + 1), np.uint64)  # a bit for each point, 1 for minus
        self._keys = np.append(np.random.default_rng(0).integers(2**62, size=self.size), 0)
        self._singles = np.full((self.size + 1, HIGHEST_ORDER), self.size)  # the constant last
        self._singles[:, 0] = np.arange(self.size + 1)
        self.terms = self._singles[-1:]
        self.coefficients = np.zeros(1)
        self.count = 0
        self.unit = self.scatter = 1.0  # the standard deviations of the targets and the residuals
        self._waiting = np.zeros((0, self.size + 1), np.uint8)

    def add(self, points: np.ndarray) -> None:
        minus = np.bitwise_count(points[:, self.loci] & self._masks) & 1
        rows = np.vstack([self._waiting, np.pad(minus, ((0, 0), (0, 1)))])
        blocks = np.pad(rows, ((0, -len(rows) % 64), (0, 0))).reshape(-1, 64, self.size + 1)
        words = np.packbits(blocks.transpose(0, 2, 1), axis=2, bitorder="little").copy()
        self._signs = np.vstack([self._signs[: self.count // 64], words.view(np.uint64)[..., 0]])
        self._waiting, self.count = rows[len(rows) // 64 * 64 :], self.count + len(points)

    def fit(self, targets: np.ndarray) -> None:
        """Go on from the last fit. There is one finite target for each point."""
        centred = targets - np.median(targets)
        self.unit = float(np.hypot.reduce(centred - centred.mean()) / self.count**0.5) or 1.0
        self._targets = centred / self.unit
        if self.count > POINTS_A_SIGN * self.size:  # together they show sooner than one by one
            singles = np.delete(self._singles, self.terms[self.orders() < 2, 0], axis=0)
            self._extend(singles)
        for _ in range(ROUNDS):
            self._solve()
            scores, lone = self._scores(), self.orders() == 1
            self._keep((scores > KEPT) | lone & (scores[lone] @ scores[lone] > COMMON * self.size))
            new = self._likely_terms(self._solve())
            self._extend(new)
            if len(new) <= SETTLED * len(self.terms):
                break
        self._solve()

    def prune(self, least: float) -> None:
        """Keep the terms of `least` standard errors, which here allow for their correlations."""
        for share in 0.5, 0.75, 1, 1:  # of two terms that stand in for each other, one stays
            count, columns = len(self.terms), self._columns(self.terms)
            gram, (a, b) = np.zeros((count, count)), np.tril_indices(count)
            gram[a, b] = self._correlate(columns, a, b, np.ones(self.count))
            factor = np.linalg.cholesky(gram + 1e-6 * np.eye(count))
            errors = np.sqrt(cho_solve((factor, True), np.eye(count)).diagonal())
            self._keep(
                np.abs(self.coefficients) * self.unit > share * least * self.scatter * errors
            )
            self._solve()

    def leftovers(self) -> np.ndarray:
        """For each locus, the largest effect on the residuals of turning one of its signs."""
        lone = np.full(self.size, self.size), np.arange(self.size)
        sums = self._correlate(self._columns(self._singles), *lone, self._solve())
        effects = np.zeros(len(self.sizes))
        np.maximum.at(effects, self.loci, 2 * self.unit * np.abs(sums) / self.count)
        return effects

    def polynomial(self, rng: np.random.Generator) -> Polynomial:
        """The model in changes to the point of first alleles, where every sign is plus."""
        model = Polynomial(np.zeros(len(self.sizes), np.uint8), self.sizes, rng)
        # A sign is 1, less 2 for each change that makes it minus.
        factors = []
        for locus, mask in zip(self.loci, self._masks):
            minus = np.bitwise_count(np.arange(1, self.sizes[locus]) & mask) & 1
            factors.append([(), *zip((model.first[locus] + np.flatnonzero(minus)).tolist())])
        sums: dict[tuple, float] = {}
        for term, coefficient in zip(self.terms.tolist(), (self.unit * self.coefficients).tolist()):
            for parts in product(*(factors[sign] for sign in term if sign < self.size)):
                changes = tuple(sorted(sum(parts, ())))
                sums[changes] = sums.get(changes, 0) + coefficient * (-2) ** len(changes)
        del sums[()]
        for changes, coefficient in sums.items():
            model.add(changes, coefficient)
        return model

    def _scores(self) -> np.ndarray:
        return np.abs(self.coefficients) * self.unit / self.scatter * self._freedom() ** 0.5

    def _freedom(self) -> int:
        return max(self.count - len(self.terms), 1)

    def orders(self) -> np.ndarray:
        return (self.terms < self.size).sum(axis=1)

    def _extend(self, terms: np.ndarray) -> None:
        self.terms = np.vstack([self.terms, terms])
        self.coefficients = np.append(self.coefficients, np.zeros(len(terms)))

    def _keep(self, kept: np.ndarray) -> None:
        kept[0] = True  # the constant
        self.terms, self.coefficients = self.terms[kept], self.coefficients[kept]

    def _solve(self) -> np.ndarray:
        """Least squares by conjugate gradients, and the residuals."""
        columns, count = self._columns(self.terms), len(self.terms)
        every, constant = np.arange(count), np.zeros(count, np.int64)

        def predict(coefficients: np.ndarray) -> np.ndarray:
            return _combine(columns, np.ascontiguousarray(coefficients))[: self.count]

        def project(values: np.ndarray) -> np.ndarray:
            return self._correlate(columns, every, constant, values)

        gram = LinearOperator((count, count), lambda c: project(predict(c)), dtype=float)
        residuals = self._targets - predict(self.coefficients)
        self.coefficients += cg(gram, project(residuals), rtol=0.01, atol=1e-9, maxiter=30)[0]
        residuals = self._targets - predict(self.coefficients)
        self.scatter = self.unit * max(np.linalg.norm(residuals) / self._freedom() ** 0.5, 1e-6)
        return residuals

    def _likely_terms(self, residuals: np.ndarray) -> np.ndarray:
        """Each family of candidates is a parent times a sign. It has its own threshold."""
        size, parents = self.size, np.vstack([self._singles, self.terms])
        columns, keys = self._columns(parents), np.bitwise_xor.reduce(self._keys[parents], axis=1)
        lone = np.full(size, size), np.arange(size)
        rows, signs = self._neighbours()
        found, scores, known = [], [], keys[size + 1 :]
        for a, b in lone, (rows + size + 1, signs), np.triu_indices(size, 1):
            z = np.abs(self._correlate(columns, a, b, residuals))
            z *= self.unit / self.scatter / self._freedom() ** 0.5
            order = np.flatnonzero(z > KEPT)
            order = order[np.argsort(-z[order])]
            passed = 2 * ndtr(-z[order]) * len(z) <= FALSE_SHARE * np.arange(1, len(order) + 1)
            order = order[: np.flatnonzero(passed).max(initial=-1) + 1]
            fresh, first = np.unique(keys[a[order]] ^ keys[b[order]], return_index=True)
            order, known = order[first[~np.isin(fresh, known)]], np.append(known, fresh)
            found.append(np.column_stack([parents[a[order]], b[order]]))
            scores.append(z[order])
        new = np.sort(np.vstack(found)[np.argsort(-np.concatenate(scores))], axis=1)
        twice = np.diff(new, axis=1, append=-1) == 0  # a sign times itself is the constant
        new = np.sort(np.where(twice | np.roll(twice, 1, axis=1), size, new), axis=1)
        loci = np.append(self.loci, -1)[new]
        clash = ((np.diff(loci, axis=1) == 0) & (loci[:, 1:] >= 0)).any(axis=1)
        room = max(self.count // POINTS_A_TERM - len(self.terms), 0)
        return new[~clash & (new[:, -1] == size), :-1][:room]

    def _neighbours(self) -> tuple[np.ndarray, np.ndarray]:
        """Each term of several signs, with each sign that is linked to all of them but one."""
        rows, places = np.nonzero(self.terms < self.size)
        entries = np.ones(len(rows), np.float32), (rows, self.terms[rows, places])
        members = csr_array(entries, shape=(len(self.terms), self.size))
        linked = (members.T @ members + eye_array(self.size)).sign()
        counts, orders = (members @ linked).tocoo(), members.sum(axis=1)
        close = (counts.data >= orders[counts.row] - 1) & (orders[counts.row] > 1)
        return counts.row[close].astype(np.int64), counts.col[close].astype(np.int64)

    def _columns(self, terms: np.ndarray) -> np.ndarray:
        columns = self._signs.take(terms[:, 0], axis=1)
        for signs in terms.T[1 : (terms < self.size).sum(axis=1).max()]:
            columns ^= self._signs.take(signs, axis=1)
        return columns

    def _correlate(
        self, columns: np.ndarray, a: np.ndarray, b: np.ndarray, values: np.ndarray
    ) -> np.ndarray:
        """For each k, the sum of the values times columns a[k] and b[k]."""
        padded, minus = np.zeros(64 * len(columns)), np.zeros(len(a))
        padded[: self.count] = values
        _sum_marked(minus, columns, a.astype(np.uint32), b.astype(np.uint32), padded)
        return values.sum() - 2 * minus


@kernel
def _sum_marked(
    sums: np.ndarray, columns: np.ndarray, a: np.ndarray, b: np.ndarray, values: np.ndarray
) -> None:
    """Sum the values where two columns differ, by tables of the subset sums of each eight."""
    tables = np.zeros((8, 256))
    for word in range(len(columns)):
        for byte in range(8):
            for bit in range(8):
                for low in range(1 << bit):
                    value = values[64 * word + 8 * byte + bit]
                    tables[byte, (1 << bit) + low] = tables[byte, low] + value
        row = columns[word]
        for k in range(len(sums)):
            marks, total = row[a[k]] ^ row[b[k]], 0.0
            for byte in range(8):
                total += tables[byte, marks >> np.uint64(8 * byte) & np.uint64(255)]
            sums[k] += total


@kernel
def _combine(columns: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The sum of the terms at each point: the transpose of `_sum_marked`."""
    values, tables = np.zeros(64 * len(columns)), np.zeros((8, 256))
    for word in range(len(columns)):
        for k in range(len(coefficients)):
            for byte in range(8):
                marks = columns[word, k] >> np.uint64(8 * byte) & np.uint64(255)
                tables[byte, marks] += coefficients[k]
        for byte in range(8):
            for bit in range(7, -1, -1):
                minus = 0.0
                for low in range(1 << bit):
                    minus += tables[byte, (1 << bit) + low]
                    tables[byte, low] += tables[byte, (1 << bit) + low]
                    tables[byte, (1 << bit) + low] = 0.0
                values[64 * word + 8 * byte + bit] = -2 * minus
            for bit in range(8):
                values[64 * word + 8 * byte + bit] += tables[byte, 0]
            tables[byte, 0] = 0.0
    return values
