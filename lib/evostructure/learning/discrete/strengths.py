"""How much each variable and each pair matter in a polynomial, over the whole space."""

from collections import defaultdict
from itertools import chain, combinations

import numpy as np

from evostructure._jit import kernel
from evostructure.learning.discrete.polynomial import Polynomial, Term

MOST_TERMS = 512  # for one strength, lowest orders first: its cost is their number squared


def strengths(
    model: Polynomial, tolerance: float, highest_order: int
) -> tuple[np.ndarray, np.ndarray]:
    """The root mean square first and second differences at a uniformly random point.

    For bits they do not depend on the model's base. With more alleles, the largest counts.
    """
    n, (starts, changes, coefficients) = len(model.base), model.terms
    holders: dict[Term, list[int]] = defaultdict(list)
    for term in sorted(model.index, key=len):
        number = model.index[term]
        if abs(coefficients[number]) > tolerance and len(term) <= highest_order:
            for part in chain(zip(term, term), combinations(term, 2)):
                if len(holders[part]) < MOST_TERMS:
                    holders[part].append(number)
    matrix = np.zeros((n, n))
    if holders:
        bounds = np.cumsum([0, *map(len, holders.values())])
        terms = np.fromiter(chain.from_iterable(holders.values()), np.int64)
        unit = np.abs(coefficients).max()  # keeps the squares in range
        shares = 1 / model.sizes[model.loci]
        scaled, taken = coefficients / unit, np.full(n, -1)
        squares = _mean_squares(bounds, terms, starts, changes, scaled, model.loci, shares, taken)
        a, b = np.array(list(holders)).T
        squares /= shares[a] * np.where(a == b, 1, shares[b])  # these changes are given
        for i, j in ((a, b), (b, a)):
            np.maximum.at(matrix, (model.loci[i], model.loci[j]), unit * np.sqrt(np.abs(squares)))
    sensitivity = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0)
    return sensitivity, matrix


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
        for place in range(bounds[row], bounds[row + 1]):
            s, alone = terms[place], 1.0
            for change in changes[starts[s] : starts[s + 1]]:
                taken[loci[change]] = change
                alone *= shares[change]
            for t in terms[place : bounds[row + 1]]:
                both = alone if t == s else 2 * alone
                for change in changes[starts[t] : starts[t + 1]]:
                    held = taken[loci[change]]
                    both *= shares[change] if held < 0 else 1.0 * (held == change)
                squares[row] += both * coefficients[s] * coefficients[t]
            for change in changes[starts[s] : starts[s + 1]]:
                taken[loci[change]] = -1
    return squares
