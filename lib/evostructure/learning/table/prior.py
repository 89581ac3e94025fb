"""How large a term's weight is expected to be, learned from the weights that the data determine.

The logarithm of a weight's variance is a sum of parts: for the term's order, for each of its
columns and functions, and for its set of columns. So the clear terms say which others may matter,
and how much those that the data cannot resolve may hold. About that variance, tails are heavy.
"""

from collections import defaultdict
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack

from evostructure.learning.table.bases import Basis
from evostructure.learning.table.expansion import Term

# A weight is normal, with one of these multiples of its expected variance: about Student's t.
MULTIPLES = 10.0 ** np.array([-2, -1, 0, 1, 2, 4, 7, 12])
LOG_ODDS = np.minimum(0.25 * np.log(MULTIPLES), -1.2 * np.log(MULTIPLES))
# Before any data, each further column divides a variance by e², and it falls as degree⁻².
ORDER, DEGREE = -2.0, -2.0
# How far a part may stray from that: the overall level, a trend, a column or set, one function.
LEVEL, TREND, MEMBER, DETAIL = 10.0, 1.5, 2.0, 0.8
HIGHEST_ORDER = 8  # with a part of its own
STEPS = 15  # of L-BFGS in an update, which starts where the last one ended
PARENTS = 150  # the terms next to which new ones are sought


class Prior:
    def __init__(self, basis: Basis, variance: float) -> None:
        self.basis = basis
        column, degree, logs = basis.column, basis.degree, np.log(basis.degree)
        self._owner = _indicators(column, basis.width)
        # What each function brings to a term, and each part's spread.
        parts = [
            (csr_array(np.c_[np.ones(len(logs)), logs, (degree - 1) / 4]), TREND),
            (self._owner, MEMBER),
            (self._owner * logs[:, None], TREND),
            (_indicators(degree, degree.max() + 1), DETAIL),
            (_indicators(np.arange(len(logs)), len(logs)), DETAIL),
        ]
        self._traits = csr_array(hstack([part for part, _ in parts]))
        self._expected = ORDER + DEGREE * logs - np.log(basis.rarity / degree)
        self._level = np.log(variance / basis.width) - ORDER
        spreads = [np.full(part.shape[1], spread) for part, spread in parts]
        # Then the level, each order, and each column's share in terms that join columns.
        self._spreads = np.r_[*spreads, LEVEL, [DETAIL] * (HIGHEST_ORDER + basis.width)]
        self._shared = np.zeros(len(self._spreads))
        self._sets: dict[tuple, float] = {}

    def consider(self, terms: list[Term]) -> None:
        """Take these as the terms that `update` speaks of."""
        sets = [self._columns(term) for term in terms]
        numbers = {columns: number for number, columns in enumerate(dict.fromkeys(sets))}
        orders, flat = np.array(list(map(len, terms))), np.concatenate(terms)
        shape = len(terms), len(self._expected)
        uses = csr_array((np.ones(len(flat)), flat, np.r_[0, orders.cumsum()]), shape)
        features = [
            uses @ self._traits,
            csr_array(np.ones((len(terms), 1))),
            _indicators(np.minimum(orders, HIGHEST_ORDER) - 1, HIGHEST_ORDER),
            uses @ self._owner * (orders > 1)[:, None],
            _indicators(np.array([numbers[columns] for columns in sets]), len(numbers)),
        ]
        self._features, self._known = csr_array(hstack(features)), list(numbers)
        self._offsets = self._level + uses @ self._expected

    def update(self, estimates: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Learn from what the data alone say of each weight, and from the variance of that.

        Returns the variances of normal priors that shrink each estimate as this one does, and
        the further variance of each weight that comes from not knowing how far to shrink it.
        """
        spreads = np.r_[self._spreads, np.full(len(self._known), MEMBER)]
        features, errors = self._features, errors[:, None]
        transposed, squares = features.T, estimates[:, None] ** 2

        def mixture(parts: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            scales = (
                np.exp(np.clip(self._offsets + features @ parts, -100, 20))[:, None] * MULTIPLES
            )
            totals = scales + errors
            logs = LOG_ODDS - (np.log(totals) + squares / totals) / 2
            odds = np.exp(logs - (top := logs.max(axis=1, keepdims=True)))
            sums = odds.sum(axis=1, keepdims=True)
            return (top + np.log(sums)).sum(), odds / sums / totals, scales

        def loss(scores: np.ndarray) -> tuple[float, np.ndarray]:
            likelihood, shares, scales = mixture(scores * spreads)
            slopes = np.vecdot(shares * scales, 1 - squares / (scales + errors)) / 2
            penalty = np.sqrt(4 + 2 * scores**2)  # normal near 0, with exponential tails
            return penalty.sum() - likelihood, 2 * scores / penalty + transposed @ slopes * spreads

        start = np.r_[self._shared, [self._sets.get(columns, 0.0) for columns in self._known]]
        options = {"maxiter": STEPS}
        parts = (
            spreads
            * minimize(loss, start / spreads, jac=True, method="L-BFGS-B", options=options).x
        )
        self._shared, own = np.split(parts, [len(self._spreads)])
        self._sets.update(zip(self._known, own.tolist()))
        _, shares, scales = mixture(parts)
        chances, lost = shares * (scales + errors), errors / (scales + errors)
        wavering = np.vecdot(chances, (lost - np.vecdot(chances, lost)[:, None]) ** 2)
        return np.vecdot(shares, scales) / shares.sum(axis=1), wavering * estimates**2

    def neighbours(self, terms: list[Term], count: int) -> dict[Term, float]:
        """The terms of most expected variance that differ from one of these in one function."""
        column, width = self.basis.column, self.basis.width
        traits, level, orders, joins = np.split(
            self._shared, self._traits.shape[1] + np.array([0, 1, 1 + HIGHEST_ORDER])
        )
        own, terms = self._expected + self._traits @ traits, terms[:PARENTS]
        lesser = (part for term in terms for part in combinations(term, len(term) - 1))
        parents = list(dict.fromkeys([(), *terms, *lesser]))
        completions = defaultdict(list)
        for columns, part in self._sets.items():
            for last in columns:
                completions[tuple(c for c in columns if c != last)].append((last, part))
        logs = np.zeros((len(parents), width))
        for row, parent in zip(logs, parents):
            columns = self._columns(parent)
            row += own[list(parent)].sum() + orders[min(len(parent), HIGHEST_ORDER - 1)]
            row += joins[list(columns)].sum() + joins * bool(parent)
            for last, part in completions.get(columns, ()):
                row[last] += part
            row[list(columns)] = -np.inf
        logs = (logs[:, column] + own + self._level + level).ravel()
        top = np.argpartition(-logs, min(3 * count, len(logs) - 1))[: 3 * count]
        top = top[np.isfinite(logs[top])]
        rows, functions = np.divmod(top, len(column))
        found = (tuple(sorted((*parents[r], k))) for r, k in zip(rows, functions.tolist()))
        return dict(zip(found, np.exp(logs[top]).tolist()))

    def _columns(self, term: Term) -> tuple:
        return tuple(self.basis.column[list(term)].tolist())


def _indicators(places: np.ndarray, size: int) -> csr_array:
    return csr_array(
        (np.ones(len(places)), places, np.arange(len(places) + 1)), (len(places), size)
    )
