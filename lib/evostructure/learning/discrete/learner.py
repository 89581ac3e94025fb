"""Learning a sparse polynomial exactly, by perturbation.

The model misses a point only if that point contains a missing term. So the learner looks for a
point with a residual, bisects it down to a minimal one, and fits that as a term.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, combinations, cycle
from math import isnan, log2

import numpy as np

from evostructure.learning.discrete.bisection import minimal_subset
from evostructure.learning.discrete.polynomial import Observations, Polynomial, Term
from evostructure.learning.discrete.warp import Scale
from evostructure.objective.evaluator import Evaluator

CONFIRMATIONS = 300  # test points in a row, which a model must predict
DENSITIES = (0.5, 0.75, 0.5, 0.9, 0.25)  # the shares of loci that test points change, in turn
HIGH_ORDER = 4
MOST_SUSPECTS = 200
TERMS_PER_CHANGE = 150  # a model with more is not sparse


class NoModel(Exception):
    """The function took a value that no polynomial can."""


class Learner:
    """Fits `model` to `scale` of the fitness around `base`, one `step` at a time.

    `agreed` counts the test points in a row that the model has predicted.
    """

    def __init__(self, evaluator: Evaluator, base: np.ndarray, scale: Scale | None = None) -> None:
        self.evaluator, self._scale = evaluator, scale or Scale()
        self.model = Polynomial(base, evaluator.space.sizes, evaluator.rng)
        self.seen = Observations(len(self.model.loci))
        self.partners: dict[int, set[int]] = defaultdict(set)
        self.agreed = self.reach = 0
        self.orders: Counter[int] = Counter()
        self._suspects: list[np.ndarray] = []
        self._credit: dict[str, float] = defaultdict(lambda: 12.0)
        self._costly = self._crowded = self._refits = 0
        self._loads: Counter[int] = Counter()  # the terms that each change is in
        self._floor = self._rounding = 0.0
        self._values: dict[int, float] = {}
        self._finite = True
        self._steps = self._learn()

    @property
    def confirmed(self) -> bool:
        return self.agreed >= CONFIRMATIONS

    def step(self) -> None:
        """Fit one more term, or confirm one more test point."""
        with suppress(NoModel):
            next(self._steps, None)

    def finish(self, patience: float = 0) -> None:
        """Step until the model is confirmed, or in more doubt than `patience`."""
        while not self.confirmed and self.doubt() <= patience:
            self.step()

    def _learn(self) -> Iterator[None]:
        yield from self._fit_single_changes()
        for density in chain([1.0], cycle(DENSITIES)):
            self._suspects.append(self._test_point(density))
            while self._suspects:
                yield from self._explain_suspects()
            self.agreed += 1
            yield

    def check(self, genes: np.ndarray) -> None:
        """Evaluate a point. If the model is wrong there, the next steps will mend it."""
        with suppress(NoModel):
            if self._misses(point := self.model.point(genes)):
                self._suspects.append(point)
                self.agreed = 0

    def doubt(self) -> float:
        """The evaluations that a model-free search deserves before learning goes on.

        It grows when the terms among the changes reached so far imply a dense model, and when terms
        keep turning up that are of high order or in a dense cluster. For a sparse model it stays at
        or below zero.
        """
        size = len(self.model.loci)
        terms = len(self.model.index)
        # Rounding can keep the terms from ever settling.
        if not self._finite or terms > 4 * TERMS_PER_CHANGE * size or self._refits > 20 * terms:
            return np.inf
        projected = 0.0
        if self.orders.total() >= 64:
            growth = size / self.reach
            projected = sum(count * growth ** min(k, 3) for k, count in self.orders.items())
        dense = (projected - TERMS_PER_CHANGE * size) / 2
        crowded = _overdraft(self._crowded, 2 * size + 1)
        return max(dense, crowded, _overdraft(self._costly, 1.5 * (size + 1) * log2(size + 2)))

    def _fit_single_changes(self) -> Iterator[None]:
        self.model.constant = self._value(np.empty(0, np.int64))
        for change in range(len(self.model.loci)):
            self.model.add((change,), self._value(np.array([change])) - self.model.constant)
        values = np.array(
            [self.model.constant, *self.model.terms.coefficients + self.model.constant]
        )
        self._floor = max(1e-9 * np.ptp(values), self._scale.error)
        self._rounding = 2 * precision(values) * np.abs(values).max()
        yield

    def _test_point(self, density: float) -> np.ndarray:
        rng = self.evaluator.rng
        changes = self.model.point(self.evaluator.space.unlike(self.model.base, rng))
        return changes[rng.random(len(changes)) < density]

    def _explain_suspects(self) -> Iterator[None]:
        """Fit terms until no suspect is missed. Points that they spoil are the next suspects."""
        fitted = False
        while self._suspects:
            point = self._suspects.pop()
            while self._misses(point):
                fitted, self.agreed, before = True, 0, self.evaluator.nfev
                known = tuple(point.tolist()) in self.model.index
                term = self._fit(point if known else minimal_subset(point, self._misses))
                self._costly += (self.evaluator.nfev - before) * (len(term) >= HIGH_ORDER)
                yield
                yield from self._guess_around(term)
        if fitted:
            missed = np.flatnonzero(np.abs(self.seen.residuals(self.model)) > self.tolerance)
            points = sorted(map(self.seen.point, missed.tolist()), key=len)
            self._suspects += points[:MOST_SUSPECTS][::-1]

    def _fit(self, point: np.ndarray) -> Term:
        """Fit a missed point as a term, or instead a missed part of it."""
        term = tuple(point.tolist())
        for part in combinations(term, len(term) - 1) if len(term) > 2 else ():
            if part not in self.model.index and self._misses(np.array(part)):
                return self._fit(np.array(part))
        if term not in self.model.index:
            self.orders[len(term)] += 1
            self._loads.update(term)
            self._crowded += min(map(self._loads.__getitem__, term)) > 2 * TERMS_PER_CHANGE
            self.reach = max(self.reach, term[-1] + 1)
            for change in term:
                self.partners[change].update(set(term) - {change})
        else:
            self._refits += 1
        self.model.add(term, self._value(point) - self.model(point))
        return term

    def _guess_around(self, term: Term) -> Iterator[None]:
        """Try likely terms at one evaluation each, while that kind of guess beats bisection."""
        worth = log2(len(self.model.loci) + 1)
        queue = deque([term])
        while queue:
            term = queue.popleft()
            for kind in (self._joins, self._triangles, self._other_alleles):
                name = kind.__name__
                self._credit[name] = min(self._credit[name] + 0.1, 20 * worth)
                for changes in kind(term) if self._credit[name] > 0 else ():
                    guess, before = tuple(sorted(changes)), self.evaluator.nfev
                    if guess not in self.model.index and self._misses(np.array(guess)):
                        queue.append(self._fit(np.array(guess)))
                        self._credit[name] += worth
                        yield
                    self._credit[name] -= self.evaluator.nfev - before
                    if self._credit[name] <= 0:
                        break

    def _joins(self, term: Term) -> Iterator[Term]:
        """Larger sets, whose parts are all terms."""
        for change in set.intersection(*(self.partners[member] for member in term)):
            joined = tuple(sorted((*term, change)))
            if all(part in self.model.index for part in combinations(joined, len(term))):
                yield joined

    def _triangles(self, term: Term) -> Iterator[Term]:
        """For a pair, each change with the other's partners."""
        for own, other in (term, term[::-1]) if len(term) == 2 else ():
            for change in self.partners[other] - self.partners[own]:
                if self.model.loci[change] != self.model.loci[own]:
                    yield own, change

    def _other_alleles(self, term: Term) -> Iterator[Term]:
        for place, change in enumerate(term):
            locus = self.model.loci[change]
            first, size = int(self.model.first[locus]), self.evaluator.space.sizes[locus]
            for other in range(first, first + size - 1) if size > 2 else ():
                yield *term[:place], other, *term[place + 1 :]

    @property
    def tolerance(self) -> float:
        """The most that rounding can explain, as it builds up over the terms."""
        return max(self._floor, self._rounding * len(self.model.index))

    def _misses(self, point: np.ndarray) -> bool:
        return abs(self._value(point) - self.model(point)) > self.tolerance

    def _value(self, point: np.ndarray) -> float:
        key = hash(point.tobytes())
        if key not in self._values:
            fitness = self.evaluator.fitness(self.model.genes(point))
            value = self._scale.transform(fitness)
            if abs(fitness) > 1e300 or abs(value) > 1e300 or (isnan(value) and len(point) < 2):
                self._finite, self.agreed = False, 0
                raise NoModel
            self._values[key] = value
            self.seen.add(point, value)
        return self._values[key]


def _overdraft(spent: float, allowed: float) -> float:
    """It grows as a square, so that a hopeless model gets an ever smaller share of the run."""
    return 4 * (spent - allowed) * spent / allowed


def precision(values: np.ndarray) -> float:
    """The relative rounding error of values, which may have been computed in single precision."""
    with np.errstate(over="ignore"):
        single = (values.astype(np.float32) == values).all() and (values % 2**-8).any()
    return float(np.finfo(np.float32 if single else np.float64).eps)
