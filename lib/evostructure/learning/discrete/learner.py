"""Learning a sparse polynomial exactly, by perturbation.

The model misses a point only if that point contains a missing term. So the learner looks for a
point with a residual, bisects it down to a minimal one, and fits that as a term.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, combinations, cycle
from math import isnan, log2

import numpy as np

from evostructure.learning.discrete import guesses
from evostructure.learning.discrete.batches import abreast, collaborators, each
from evostructure.learning.discrete.bisection import minimal_subset
from evostructure.learning.discrete.judge import Judge
from evostructure.learning.discrete.polynomial import Observations, Polynomial, Term
from evostructure.learning.discrete.survey import Survey
from evostructure.learning.discrete.warp import Scale
from evostructure.learning.gauge import HUGE

CONFIRMATIONS = 300  # test points in a row: a model wrong at 1% of points passes 5% of the time
DENSITIES = (0.5, 0.75, 0.5, 0.9, 0.25)  # the shares of loci that test points change, in turn
MARGIN = 1.5  # a suspect must miss by this much more than its parts need to
MOST_SUSPECTS = 200  # that one pass over the observations adds
# A sparse model has at most so many terms for each change, and few of so high an order that
# bisection has to find them.
TERMS_PER_CHANGE, HIGH_ORDER = 150, 4
# Each kind of guess has a credit of evaluations: at first, for each term, and at most (in hits).
CREDIT, ALLOWANCE, MOST_HITS = 12.0, 0.1, 20


class NoModel(Exception):
    """The function took a value that no polynomial can."""


class Explained(Exception):
    """The miss that was being bisected is gone."""


class Learner:
    """Fits `model` to `scale` of the fitness around `base`.

    `agreed` counts the test points in a row that the model has predicted.
    """

    def __init__(self, survey: Survey, base: np.ndarray, scale: Scale | None = None) -> None:
        self.evaluator = evaluator = survey.evaluator
        self.judge = Judge(survey, scale or Scale())
        self.model = Polynomial(base, evaluator.space.sizes, evaluator.rng, self.judge.width)
        self.size, self.agreed = survey.size, 0
        self._seen = Observations(self.size)
        self._partners: guesses.Partners = defaultdict(set)
        self._suspects: list[np.ndarray] = []
        self._copies = collaborators(evaluator)
        # Copies that run abreast each bisect from another change, and so find different terms.
        self._starts = cycle(np.arange(self._copies) * self.size // self._copies)
        self._credit = dict.fromkeys(guesses.KINDS, CREDIT)
        self._costly = self._crowded = self._refits = 0.0
        self._loads: Counter[int] = Counter()  # the terms that each change is in
        self._fitness: dict[int, float] = {}
        self._finite, self._checked = True, 0  # the fits when the observations were last checked

    @property
    def confirmed(self) -> bool:
        return self.agreed >= CONFIRMATIONS

    def steps(self) -> Iterator[None]:
        """Each fits a term or confirms a test point, or with batches evaluates one batch."""
        self.fit_single_changes()
        yield
        with suppress(NoModel):
            yield from abreast(self.evaluator, self._learn, self._copies) if self._finite else ()
        while True:
            yield

    def finish(self, patience: float = 0) -> None:
        """Learn until the model is confirmed, or in more doubt than `patience`."""
        for _ in self.steps():
            if self.confirmed or self.doubt() > patience:
                return

    def check(self, genes: np.ndarray) -> None:
        """Evaluate a point. If the model is wrong there, the next steps will mend it."""
        with suppress(NoModel):
            if self._misses(point := self.model.point(genes), MARGIN):
                self._suspects.append(point)
                self.agreed = 0

    def doubt(self) -> float:
        """The evaluations that a model-free search deserves before learning goes on.

        It grows when there are too many terms, and when terms keep turning up that are of high
        order or in a dense cluster. For a sparse model it stays at or below zero.
        """
        size, terms = self.size, len(self.model.index)
        if not self._finite or self._refits > 20 * terms:  # errors keep the terms from settling
            return np.inf
        return max(
            _overdraft(terms, TERMS_PER_CHANGE * size + 1),
            _overdraft(self._crowded, 2 * size + 1),
            _overdraft(self._costly, 1.5 * (size + 1) * log2(size + 2)),
        )

    def fit_single_changes(self) -> None:
        with suppress(NoModel):
            if not self.model.index:
                points = [np.empty(0, np.int64), *np.arange(self.size)[:, None]]
                rows = np.array(each(self.evaluator, self._row, points))
                self.judge.calibrate(rows[:, 0])
                self.model.constant = rows[0]
                for change, row in enumerate(rows[1:] - rows[0]):
                    self.model.add((change,), row)

    def _learn(self) -> Iterator[None]:
        start = int(next(self._starts))
        for count in 1.2 ** np.arange(4, 5 * log2(self.size + 1)) if self.judge.width > 1 else ():
            if self.judge.needs(count) and count < self.size:  # to learn the base's error early
                self._misses(self._test_point(count / self.size))
        for density in chain([1.0], cycle(DENSITIES)):
            self._suspects.append(self._test_point(density))
            while self._suspects:
                yield from self._explain(self._suspects.pop(), start)
                if not self._suspects:
                    self._review()
            self.agreed += 1
            yield

    def _test_point(self, density: float) -> np.ndarray:
        rng = self.evaluator.rng
        changes = self.model.point(self.evaluator.space.unlike(self.model.base, rng))
        return changes[rng.random(len(changes)) < density]

    def _explain(self, point: np.ndarray, start: int) -> Iterator[None]:
        while self._misses(point, MARGIN):
            self.agreed, before, part = 0, self.evaluator.nfev, point
            if tuple(point.tolist()) not in self.model.index:
                part = self._bisect(point, start)
            if term := self._fit(part):
                self._costly += self._spent_since(before) * (len(term) >= HIGH_ORDER)
                yield
                yield from self._guess_around(term)

    def _bisect(self, point: np.ndarray, start: int) -> np.ndarray:
        """A minimal missed part of the point, unless another copy explains the miss meanwhile."""
        margin = MARGIN if self._misses(point, MARGIN**2) else 1
        if self._copies == 1:
            return minimal_subset(point, partial(self._misses, margin=margin))
        smallest = point

        def misses(changes: np.ndarray) -> bool:
            nonlocal smallest
            if not self._misses(smallest):
                raise Explained
            if missed := self._misses(part := np.sort(changes), margin):
                smallest = part
            return missed

        with suppress(Explained):
            minimal_subset(np.roll(point, -point.searchsorted(start)), misses)
            return smallest
        return point[:0]

    def _review(self) -> None:
        """Points that the latest terms have spoiled are the next suspects, smallest first."""
        if self._checked < (fits := len(self.model.index) + int(self._refits)):
            self._checked, rows = fits, self.model.rows
            limit = MARGIN * self.judge.tolerance(np.hypot.reduce(rows[: self.size]))
            self._suspects += reversed(self._seen.missed(self.model, limit, MOST_SUSPECTS))

    def _fit(self, point: np.ndarray) -> Term:
        """Fit a missed point as a term, or instead a missed part of it."""
        term = tuple(point.tolist())
        for part in combinations(term, len(term) - 1) if len(term) > 2 else ():
            if part not in self.model.index and self._misses(np.array(part)):
                return self._fit(np.array(part))
        residual = self.model.residual(point, self._row(point))
        if not self.judge.excess(residual) > 1:  # another copy was first
            return ()
        if term not in self.model.index:
            self._loads.update(term)
            self._crowded += min(map(self._loads.__getitem__, term)) > 2 * TERMS_PER_CHANGE
            for change in term:
                self._partners[change].update(set(term) - {change})
        else:
            self._refits += 1
        self.model.add(term, residual)
        self.agreed = 0
        return term

    def _guess_around(self, term: Term) -> Iterator[None]:
        """Try likely terms at one evaluation each, while that kind of guess beats bisection."""
        worth, credit = log2(self.size + 1), self._credit
        queue = deque([term])
        while queue:
            term = queue.popleft()
            for kind in credit:
                credit[kind] = min(credit[kind] + ALLOWANCE, MOST_HITS * worth)
                for changes in kind(self.model, self._partners, term) if credit[kind] > 0 else ():
                    guess, before = tuple(sorted(changes)), self.evaluator.nfev
                    hit = guess not in self.model.index and self._misses(np.array(guess))
                    if hit and (fitted := self._fit(np.array(guess))):
                        queue.append(fitted)
                    credit[kind] += worth * hit - self._spent_since(before)
                    if hit:
                        yield
                    if credit[kind] <= 0:
                        break

    def _spent_since(self, before: int) -> float:
        """One copy's share of the evaluations."""
        return (self.evaluator.nfev - before) / self._copies

    def _misses(self, point: np.ndarray, margin: float = 1) -> bool:
        known = len(self._fitness)
        residual = self.model.residual(point, self._row(point))
        excess = self.judge.excess(residual)
        if excess <= 1 and len(self._fitness) > known:
            self.judge.refine(residual, len(point))
        return excess > margin

    def _row(self, point: np.ndarray) -> np.ndarray:
        key = hash(point.tobytes())
        if new := key not in self._fitness:
            self._fitness[key] = self.evaluator.fitness(self.model.genes(point))
        fitness = self._fitness[key]
        row = self.judge.row(fitness, not len(point)) if abs(fitness) < HUGE else [np.inf]
        if abs(row[0]) > HUGE or (isnan(row[0]) and len(point) < 2):
            self._finite, self.agreed = False, 0
            raise NoModel
        if new:
            self._seen.add(point, row[0])
        return np.asarray(row)


def _overdraft(spent: float, allowed: float) -> float:
    """It grows as a cube, so that a hopeless model gets an ever smaller share of the run."""
    return 4 * (spent - allowed) * (spent / allowed) ** 2
