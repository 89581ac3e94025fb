"""The weights of an expansion and of the terms that it left out, with their uncertainty.

A stepwise fit treats what it left out as exactly 0. Here some hundreds of further terms join it,
each shrunk by a prior that is learned with the weights, so an interval allows for them.

Where effects multiply, or pass through one curve, a term's weight is proportional to the product of
its functions' main effects. So each order has one more unknown, which scales all those products, as
in Tukey's test for non-additivity. A term's own unknown is its departure from that pattern.
"""

from math import prod

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dpotri

from evostructure.learning.table.expansion import Expansion, Term, products
from evostructure.learning.table.prior import Prior
from evostructure.plots.meter import report

FURTHER = 300  # terms
ROUNDS = 3  # choices of those terms
STEPS = 1.0, 0.5, 0.5  # updates for each: correlated terms claim the same signal, and overshoot
PATTERNS = np.array([0.1, 0.01, 0.001])  # first variances, for terms of 2, 3 and more columns
FREEDOM = 4  # the prior's size is as uncertain as a variance from so many observations
MODESTY = 4  # noise is at least this power of the share that the stepwise fit cannot predict
NEGLIGIBLE = 1e-3  # a prior variance, as a share of the variance with which a weight is measured
RESOLUTION = 1e-9  # of y, whose range is 1
FREE = 1e6  # the constant's prior variance
JITTER = 1e-12  # a share of the normal equations' diagonal


class Posterior:
    """The `weights` of `terms`, the first of which is the constant, and draws of their errors."""

    def __init__(self, model: Expansion, r2: float) -> None:
        self.basis, self.y = model.basis, model.y
        unexplained = self.y.var() * min(1 - r2, 1) ** MODESTY
        self._floor = max(unexplained, model.rounding**2 / 3, RESOLUTION**2)
        self.noise = max(model.error / (len(self.y) - len(model.terms)), self._floor)
        self.terms, self.weights = model.terms, model.weights
        self._pattern_variances = PATTERNS

        firsts = zip(np.unique(self.basis.column, return_index=True)[1].tolist())
        kept = dict.fromkeys([*model.terms, *firsts], self._unit)
        self._adopt(kept | dict(zip(model.terms, model.weights**2 + self._unit)))
        prior = Prior(self.basis, self.y.var())
        rounds = ROUNDS if self.noise > RESOLUTION**2 else 0
        for number in range(rounds + 1):
            prior.consider(self.terms[1:])
            for step in STEPS if number else STEPS[:1]:
                self._update(prior, step)
            report(0.7 + 0.07 * number)
            if number < rounds:
                self._adopt(self._widened(prior, kept))

    def deviations(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Draws of the weights' errors, one a row.

        Each row of the table has noise of the size of its own residual, as in a wild bootstrap.
        """
        design, half = np.vstack([self._design, self._patterns @ self._design]), count // 2
        influence = self._covariance @ design / self.noise
        leverage = np.einsum("tr,tr->r", influence, design)
        sizes = np.abs(self._residuals) / np.sqrt(np.maximum(1 - leverage, 1e-3))
        influence *= sizes * np.sqrt(self.noise / (np.mean(sizes**2) or 1))
        draws = influence @ rng.standard_normal((len(sizes), half))
        pulls = rng.standard_normal(draws.shape) * np.sqrt(self._precisions)[:, None]
        draws += self._covariance @ pulls * np.sqrt(FREEDOM / rng.chisquare(FREEDOM, half))
        errors = self._combined(draws.T)
        errors += rng.standard_normal(errors.shape) * np.sqrt(self._wavering)
        return np.vstack([errors, -errors])

    @property
    def _unit(self) -> float:
        """The variance with which a weight would be measured if it were the only one."""
        return self.noise / len(self.y)

    def _adopt(self, variances: dict[Term, float]) -> None:
        terms = list(variances)
        self._design = products(self.basis, terms)
        self._gram, self._variances = self._design @ self._design.T, np.array([*variances.values()])
        self._patterns, self.terms = self._patterns_of(terms), terms
        self._solve()

    def _patterns_of(self, terms: list[Term]) -> np.ndarray:
        """A row for each order, with the products of main effects for its terms."""
        spread, mains = float(self.y.std()), [0.0] * len(self.basis.column)
        for term, weight in zip(self.terms, self.weights.tolist()):
            if len(term) == 1:
                mains[term[0]] = weight / spread
        orders = np.minimum(list(map(len, terms)), len(PATTERNS) + 1) - 2
        sizes = [spread * prod(map(mains.__getitem__, term)) for term in terms]
        return (orders == np.arange(len(PATTERNS))[:, None]) * sizes

    def _combined(self, unknowns: np.ndarray) -> np.ndarray:
        return unknowns[..., : len(self.terms)] + unknowns[..., len(self.terms) :] @ self._patterns

    def _solve(self) -> None:
        patterns, across = self._patterns, self._patterns @ self._gram
        matrix = np.block([[self._gram, across.T], [across, across @ patterns.T]]) / self.noise
        variances = np.r_[FREE, self._variances[1:], self._pattern_variances]
        self._precisions = 1 / variances + JITTER * matrix.diagonal()
        matrix[np.diag_indices_from(matrix)] += self._precisions
        factor = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        self._unknowns, self._residuals = np.zeros(len(variances)), self.y
        for _ in range(2):  # refinement wins back the digits that the normal equations lose
            pull = self._design @ self._residuals / self.noise
            pull = np.r_[pull, patterns @ pull] - self._unknowns * self._precisions
            self._unknowns += cho_solve((factor, True), pull, check_finite=False)
            self.weights = self._combined(self._unknowns)
            self._residuals = self.y - self.weights @ self._design
        lower = dpotri(factor, lower=True, overwrite_c=True)[0]
        self._covariance = lower + lower.T
        self._covariance[np.diag_indices_from(lower)] /= 2

    def _update(self, prior: Prior, step: float) -> None:
        """Learn the prior and the noise, from the share of each unknown that the data determine."""
        doubts, own, rows = self._covariance.diagonal(), slice(1, len(self.terms)), len(self.y)
        determined = np.clip(1 - doubts * self._precisions, 1e-9, 1)  # MacKay's γ
        errors = (doubts / determined)[own]
        variances, wavering = prior.update((self._unknowns / determined)[own], errors)
        change = np.maximum(variances, 1e-8 * self._unit) / self._variances[own]
        self._variances[own] *= change**step
        self._pattern_variances = (self._unknowns**2 + doubts)[len(self.terms) :]
        self._wavering = np.r_[0, wavering]
        # A prior that adapts to each estimate fits some noise too.
        flattery = 1 + (wavering / errors).sum() / rows
        freedom = max(rows - determined.sum(), 1e-3)
        self.noise = max(flattery * self._residuals @ self._residuals / freedom, self._floor)
        self._patterns = self._patterns_of(self.terms)
        self._solve()

    def _widened(self, prior: Prior, kept: dict) -> dict[Term, float]:
        """The terms that must be `kept`, and the likeliest others. A new one starts small."""

        def largest_first(variances: dict[Term, float]) -> list[Term]:
            terms = list(variances)
            shared = self._unknowns[len(self.terms) :] @ self._patterns_of(terms)
            sizes = shared**2 + list(variances.values())
            order = np.argsort(-sizes, kind="stable")
            return [terms[i] for i in order[sizes[order] > NEGLIGIBLE * self._unit]]

        current = dict(zip(self.terms, self._variances.tolist()))
        rivals = prior.neighbours([term for term in largest_first(current) if term], FURTHER)
        likely = [term for term in largest_first(rivals | current) if term not in kept]
        start = self.noise / max(len(self.y), FURTHER)
        return {t: current.get(t) or min(rivals[t], start) for t in [*kept, *likely[:FURTHER]]}
