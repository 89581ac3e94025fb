"""How much each variable and each pair matter in a polynomial, over the whole space."""

import numpy as np
from scipy.sparse import coo_array

from evostructure._jit import kernel
from evostructure.learning.discrete.polynomial import Polynomial

MOST_TERMS = 512  # for one strength, lowest orders first: its cost is their number squared


def strengths(model: Polynomial, kept: np.ndarray) -> tuple[np.ndarray, coo_array]:
    """The root mean square first and second differences at a uniformly random point.

    Only the terms marked as `kept` count. For bits the result does not depend on the model's base.
    With more alleles, the largest counts.
    """
    n, size, (starts, changes, coefficients) = len(model.base), len(model.loci), model.terms
    if not kept.any():
        return np.zeros(n), coo_array((n, n))
    orders, pairs, holders = np.diff(starts), [], []
    for order in np.unique(orders[kept]):
        numbers = np.flatnonzero(kept & (orders == order))
        a, b = (changes[starts[numbers, None] + places] for places in np.triu_indices(order))
        pairs.append((a * size + b).ravel())
        holders.append(numbers.repeat(a.shape[1]))
    terms, bounds, a, b = _grouped(np.concatenate(pairs), np.concatenate(holders), size)
    unit = np.abs(coefficients).max()  # keeps the squares in range
    shares = 1 / model.sizes[model.loci]
    scaled, taken = coefficients / unit, np.full(n, -1)
    squares = _mean_squares(bounds, terms, starts, changes, scaled, model.loci, shares, taken)
    squares /= shares[a] * np.where(a == b, 1, shares[b])  # these changes are given
    i, j = np.sort(model.loci[[a, b]], axis=0)
    squares, bounds, i, j = _grouped(i * n + j, np.abs(squares), n)
    largest = unit * np.sqrt(np.maximum.reduceat(squares, bounds[:-1]))
    return np.bincount(i, largest * (i == j), n), coo_array((largest, (i, j)), shape=(n, n))


def _grouped(pairs: np.ndarray, items: np.ndarray, size: int) -> tuple[np.ndarray, ...]:
    """The items by pair, the bounds of each pair's items, and the pair's two members."""
    order = np.argsort(pairs, kind="stable")
    distinct, starts = np.unique(pairs[order], return_index=True)
    return items[order], np.append(starts, len(pairs)), *np.divmod(distinct, size)


@kernel
def _mean_squares(
    bounds: np.ndarray,
    terms: np.ndarray,
    starts: np.ndarray,
    changes: np.ndarray,
    coefficients: np.ndarray,
    loci: np.ndarray,
    shares: np.ndarray,
    taken: np.ndarray,
) -> np.ndarray:
    """E[(Σ terms)²] for each list of terms: Σ c_s c_t P(a point contains both s and t)."""
    squares = np.zeros(len(bounds) - 1)
    for row in range(len(squares)):
        end = min(bounds[row + 1], bounds[row] + MOST_TERMS)
        for place in range(bounds[row], end):
            s, alone = terms[place], 1.0
            for change in changes[starts[s] : starts[s + 1]]:
                taken[loci[change]] = change
                alone *= shares[change]
            for t in terms[place:end]:
                both = alone if t == s else 2 * alone
                for change in changes[starts[t] : starts[t + 1]]:
                    held = taken[loci[change]]
                    both *= shares[change] if held < 0 else 1.0 * (held == change)
                squares[row] += both * coefficients[s] * coefficients[t]
            for change in changes[starts[s] : starts[s + 1]]:
                taken[loci[change]] = -1
    return squares
