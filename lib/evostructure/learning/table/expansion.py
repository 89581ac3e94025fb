"""A sparse functional ANOVA: a sum of products of basis functions, chosen stepwise.

A term is a product of functions of different columns, written as their sorted indices in the basis.
It enters or stays if its likelihood ratio exceeds the cost of naming it. Each term is judged
against what the others leave unexplained, so a weak one shows once the strong ones are fitted.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import combinations, product
from math import comb, prod

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dger
from scipy.special import chdtrc, ndtri, stdtr

from evostructure.learning.table.bases import MOST_DEGREE, Basis
from evostructure.plots.meter import report

Term = tuple[int, ...]

FALSE_ALARM = 1e-3  # the nominal chance that noise gives a clear term of some order
ENTRY = 0.2  # the same for a term that enters the model and joins new columns
ROUNDS = 40
SHORTLIST = 200  # candidates that a round examines exactly
NORM_ROWS = 1000  # enough to tell a candidate's size
MOST_PARENTS = 1300  # in a search among terms that are not in the model
WAVES = 12  # the highest degree in a search of all pairs
WORK = 2 * 10**9  # rows × terms², which bounds the time of a round
FILL = 0.8  # the most terms for each row
NOVELTY = 1e-7  # the least share of a new term that the others must fail to explain


class Expansion:
    """The least-squares fit of `y` by `terms`, the first of which is the constant, `()`.

    Residuals smaller than `rounding` count as none.
    """

    def __init__(self, basis: Basis, y: np.ndarray, terms: list[Term], rounding: float) -> None:
        self.basis, self.y, self.terms, self.rounding = basis, y, terms, rounding
        self.design = products(basis, terms)
        gram = self.design @ self.design.T
        gram[np.diag_indices_from(gram)] *= 1 + 1e-12
        self.factor = cholesky(gram, lower=True, check_finite=False)
        self.weights, self.residuals = np.zeros(len(terms)), y
        for _ in range(3):  # refinement wins back the digits that the normal equations lose
            self.weights += self._solve(self.design @ self.residuals)
            self.residuals = y - self.weights @ self.design
        self.floor = len(y) * rounding**2
        self.error = max(self.residuals @ self.residuals, self.floor)

    @property
    def is_exact(self) -> bool:
        return self.error <= self.floor

    def length(self) -> float:
        """Twice the nats that describe `y`: the terms' names, their weights, and the residuals."""
        rows = len(self.y)
        variance = self.error / (rows - len(self.terms))
        weights = np.log1p(rows * self.weights[1:] ** 2 / variance).sum()
        return self._costs(self.terms).sum() + weights + rows * np.log(variance)

    def predict(self, basis: Basis) -> np.ndarray:
        return self.weights @ products(basis, self.terms)

    def grown(self) -> Expansion:
        """Add and remove terms until none pays. Main effects have the first claim."""
        model = self.pruned()
        seen = {frozenset(model.terms)}
        for _ in range(ROUNDS):
            rivals = (model._with(model.terms + new).pruned() for new in model._proposals() if new)
            if not (better := next((m for m in rivals if frozenset(m.terms) not in seen), None)):
                break
            model = better
            seen.add(frozenset(model.terms))
        return model

    def pruned(self) -> Expansion:
        """Remove the least useful term until each is worth its cost."""
        inverse = self._inverse.copy("F")
        weights, error, costs = self.weights.copy(), self.error, self._costs(self.terms)
        kept = np.arange(len(weights)) > 0
        while kept.any():
            losses = weights[kept] ** 2 / inverse.diagonal()[kept]
            worth = (len(self.y) - len(losses) - 1) * np.log1p(losses / error) / costs[kept]
            if worth.min() > 1:
                break
            worst = np.flatnonzero(kept)[worth.argmin()]
            pivot = inverse[:, worst].copy()
            weights -= pivot * weights[worst] / pivot[worst]
            inverse = dger(-1 / pivot[worst], pivot, pivot, a=inverse, overwrite_a=True)
            error, kept[worst] = error + max(losses[worth.argmin()], 0), False
        terms = [(), *(term for term, keep in zip(self.terms, kept) if keep)]
        return self if len(terms) == len(self.terms) else self._with(terms)

    def padded(self, extra: Iterable[Term]) -> Expansion:
        """With those of the `extra` terms that are new and that there is room for."""
        return self._with(self.terms + self._select(list(extra), forced=True))

    def chances(self, variance: float = 0.0) -> np.ndarray:
        """Each term's p-value, in view of the search of all terms that found it.

        The standard error is the larger of the jackknife's and the classical one for residuals of
        at least this `variance`. A term that rests on a few rows has as few degrees of freedom.
        """
        influence = self._inverse @ self.design
        leverage = np.einsum("tr,tr->r", influence, self.design)
        left_out = self.residuals / np.maximum(1 - leverage, 1e-6)
        freedom, shares = len(self.y) - len(self.terms), influence**2
        even = np.full(len(self.y), max(variance, self.error / freedom))
        errors = np.sqrt((shares @ np.c_[left_out**2, even]).max(axis=1))
        rows = shares.sum(axis=1) ** 2 / np.vecdot(shares, shares)  # Satterthwaite's count
        chance = 2 * stdtr(np.minimum(rows, freedom), -np.abs(self.weights) / errors)
        return chance * self._rivals(self.terms)

    def holds(self, terms: list[Term]) -> np.ndarray:
        """For each term, a 1 at each column that it depends on."""
        holds = np.zeros((len(terms), self.basis.width))
        rows = np.repeat(np.arange(len(terms)), list(map(len, terms)))
        holds[rows, self.basis.column[[k for term in terms for k in term]]] = 1
        return holds

    @cached_property
    def _apart(self) -> np.ndarray:
        """The pairs of columns that share no clear term."""
        holds = self.holds(self.terms)[self.chances() < FALSE_ALARM]
        return holds.T @ holds + np.eye(self.basis.width) == 0

    @cached_property
    def _inverse(self) -> np.ndarray:
        return self._solve(np.eye(len(self.terms)))

    def _with(self, terms: list[Term]) -> Expansion:
        return Expansion(self.basis, self.y, terms, self.rounding)

    def _solve(self, right: np.ndarray) -> np.ndarray:
        return cho_solve((self.factor, True), right, check_finite=False)

    def _costs(self, terms: list[Term]) -> np.ndarray:
        """Twice the nats that name each term: its columns, its degrees, and one more."""
        width, degree = self.basis.width, self.basis.degree.tolist()
        names = [float(comb(width, len(term)) * prod(degree[k] for k in term)) for term in terms]
        return 2 * np.log(names) + 2

    def _rivals(self, terms: list[Term]) -> np.ndarray:
        """Bonferroni factors, whose inverses sum to about 1 over all the terms of one order."""
        width, rarity = self.basis.width, (2.0 * self.basis.rarity**2).tolist()
        return np.array([comb(width, len(t)) * prod(rarity[k] for k in t) for t in terms], float)

    def _entry_costs(self, terms: list[Term]) -> np.ndarray:
        """A term that joins columns not yet linked pays more, or noise would soon link them all."""
        holds = self.holds(terms)
        joins = np.vecdot(holds @ self._apart, holds) > 0
        return np.maximum(self._costs(terms), joins * ndtri(ENTRY / 2 / self._rivals(terms)) ** 2)

    def _proposals(self) -> Iterator[list[Term]]:
        """Sets of terms to add, likeliest first."""
        if not self.is_exact:
            yield from (self._select(self._shortlist(*search)) for search in self._searches())
            yield self._select(self._table(), forced=True)

    def _searches(self) -> Iterator[tuple[list[Term], int]]:
        """Parents to try one more factor on, and that factor's highest degree."""
        yield [()], MOST_DEGREE
        lesser = (part for term in self.terms[1:] for part in combinations(term, len(term) - 1))
        yield list(dict.fromkeys([*self.terms, *lesser, *main_effects(self.basis, 2)])), 2
        # Then pairs that oscillate, and triples, which may have left no trace so far.
        if (reach := min(WAVES, MOST_PARENTS // self.basis.width)) > 2:
            yield main_effects(self.basis, reach), reach
        if pairs := quadratic_terms(self.basis, MOST_PARENTS):
            yield pairs, 2

    def _table(self) -> list[Term]:
        """The contrasts, and their products for the two columns that best explain the residuals.

        An interaction of categories can be spread so thinly that no one term of it would enter.
        """
        slopes = np.flatnonzero(self.basis.degree == 1)
        values, owner = self.basis.values[slopes], self.holds(list(zip(slopes.tolist())))
        if owner.sum(axis=0).max() == 1:
            return []
        scores = ((values * self.residuals) @ values.T) ** 2 / self.error
        sizes = np.outer(owner.sum(axis=0), owner.sum(axis=0))
        chances = np.where(np.triu(sizes, 1) > 1, chdtrc(sizes, owner.T @ scores @ owner), 1)
        if chances.min() * chances.size >= FALSE_ALARM:
            return []
        pair = np.unravel_index(chances.argmin(), chances.shape)
        cells = product(*(slopes[owner[:, column] > 0].tolist() for column in pair))
        return [*main_effects(self.basis, 1), *cells]

    def _shortlist(self, parents: list[Term], least: int) -> list[Term]:
        """The new products of a parent and a function that best match the residuals.

        A function's degree is at most `least`, or two above the highest in use for its column.
        """
        report()
        (values, column, degree, rarity, _), width = self.basis, self.basis.width
        reach = np.full(width, least)
        used = [k for term in self.terms for k in term]
        np.maximum.at(reach, column[used], degree[used] + 2)
        factors = np.flatnonzero(degree <= reach[column])
        left, right = products(self.basis, parents, "f4"), values[factors].astype("f4")
        residuals = (self.residuals / np.sqrt(self.error / len(self.y))).astype("f4")
        norms = left[:, :NORM_ROWS] ** 2 @ (right[:, :NORM_ROWS] ** 2).T
        # A rare cell may be missing from those rows, so shrink towards independent columns.
        norms += NORM_ROWS * max(1 - NORM_ROWS / len(self.y), 1e-12)
        left *= residuals
        scores = (left @ right.T) ** 2 / norms
        scores /= self._costs(parents)[:, None] + 2 * np.log(width * rarity[factors])
        holds = self.holds(parents)
        scores *= ((1 - holds) / np.where(holds @ self._apart > 0, 1.5, 1))[:, column[factors]]
        top = np.argpartition(-scores, min(2 * SHORTLIST, scores.size - 1), None)[: 2 * SHORTLIST]
        top = top[np.argsort(-scores.flat[top], kind="stable")]
        rows, places = np.divmod(top[scores.flat[top] > 0], len(factors))
        found = (tuple(sorted((*parents[r], k))) for r, k in zip(rows, factors[places].tolist()))
        known = set(self.terms)
        return [term for term in dict.fromkeys(found) if term not in known][:SHORTLIST]

    def _select(self, candidates: list[Term], forced: bool = False) -> list[Term]:
        """Forward selection, as a pivoted Cholesky factorisation of what is new in `candidates`."""
        if not candidates:
            return []
        design, costs = products(self.basis, candidates), self._entry_costs(candidates)
        known = solve_triangular(self.factor, self.design @ design.T, lower=True)
        gram, match = design @ design.T, design @ self.residuals
        least = NOVELTY * np.maximum(gram.diagonal(), 1)
        gram -= known.T @ known
        novelty, error = gram.diagonal().copy(), self.error
        steps, chosen = np.zeros_like(gram), list[Term]()
        while len(self.terms) + len(chosen) < room(len(self.y)) and (novelty > least).any():
            gains = match**2 / np.maximum(novelty, least)
            # Below 1e-10 of the round's first error, a difference of squares is all rounding.
            after = np.maximum(error - gains, max(self.floor, 1e-10 * self.error))
            freedom = len(self.y) - len(self.terms) - len(chosen) - 1
            worth = np.where(novelty > least, freedom * np.log(error / after) / costs, -np.inf)
            best = (novelty > least).argmax() if forced else worth.argmax()
            if worth[best] <= 1 and not forced:
                break
            step = gram[best] - steps[: len(chosen), best] @ steps[: len(chosen)]
            steps[len(chosen)] = step = step / np.sqrt(novelty[best])
            match = match - step * match[best] / np.sqrt(novelty[best])
            novelty, error = novelty - step**2, after[best]
            chosen.append(candidates[best])
        return chosen


def room(rows: int) -> int:
    """The most terms in a model of so many rows."""
    return int(min(FILL * rows, np.sqrt(WORK / rows)))


def products(basis: Basis, terms: list[Term], dtype: str = "f8") -> np.ndarray:
    """The value of each term at each sample."""
    design = np.empty((len(terms), basis.values.shape[1]), dtype)
    for row, term in zip(design, terms):
        row[:] = reduce(np.multiply, [basis.values[k] for k in term]) if term else 1
    return design


def main_effects(basis: Basis, degree: int) -> list[Term]:
    """The terms of one column, up to a degree."""
    return list(zip(np.flatnonzero(basis.degree <= degree).tolist()))


def linear_terms(basis: Basis, most: int) -> list[Term]:
    """Each column's slope or contrasts, or nothing if they are more than `most`."""
    terms = main_effects(basis, 1)
    return terms if len(terms) <= most else []


def quadratic_terms(basis: Basis, most: int) -> list[Term]:
    """Every term up to the second degree, or nothing if they are more than `most`."""
    slopes = np.flatnonzero(basis.degree == 1).tolist()
    terms = main_effects(basis, 2)
    if len(terms) + comb(len(slopes), 2) > most:
        return []
    return terms + [
        (a, b) for a, b in combinations(slopes, 2) if basis.column[a] != basis.column[b]
    ]
