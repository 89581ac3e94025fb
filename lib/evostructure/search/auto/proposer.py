"""Proposals from the archive alone, which `minimize` and `Optimizer` share."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from evostructure.learning.gauge import Gauge
from evostructure.learning.structure import Structure
from evostructure.learning.surrogate.describe import describe, estimate
from evostructure.learning.surrogate.features import widths
from evostructure.learning.surrogate.model import can_model
from evostructure.learning.threads import one_thread
from evostructure.objective.archive import Archive
from evostructure.objective.evaluator import Evaluator
from evostructure.search.auto.local.proposals import Local
from evostructure.search.auto.proposals.evolution import Evolution
from evostructure.search.auto.proposals.improvement import Improvement
from evostructure.search.auto.proposals.spreading import leftovers, spread

OPENING = 6, 14  # the fewest and most points that are spread out before the surrogate proposes any
ROUGH = 20  # rows for each variable, or half the budget, before a trust region polishes the best
POLISH = 3  # from then on, it proposes one point in so many
SCARCE = 300  # rows, up to which the surrogate proposes every point
PLENTY = 1000  # a larger budget means a cheaper function, and shortens the surrogate's lead
TURNS, LARGEST_TURN = 128, 256  # past SCARCE, a turn adds a 128th to the archive


class Proposer:
    """`budget` is the number of rows that the archive is expected to end with, if that is known.

    The surrogate's proposals take milliseconds, and those of evolution microseconds. So the number
    that come from the surrogate grows only with the logarithm of a long run's length.
    """

    def __init__(self, archive: Archive, budget: int | None, rng: np.random.Generator) -> None:
        self.archive, self.rng, space = archive, rng, archive.space
        self.lead = int(SCARCE * np.clip(PLENTY / (budget or 1), 0.2, 1))
        self._opening = min(np.clip(2 * widths(space).sum(), *OPENING), (budget or np.inf) / 2)
        self._rough = min(ROUGH * space.n, (budget or np.inf) / 2)
        self._improvement = Improvement(archive, rng) if can_model(space) else None
        self._local, self._evolution = Local(archive, rng), Evolution(archive, rng)
        self._modelled = 0

    @one_thread()
    def propose(self, count: int) -> np.ndarray:
        """`count` distinct feasible points, neither recorded nor pending, or all that are left."""
        archive, pending = self.archive, self.archive.pending
        try:
            for source in self._sources(count):
                if missing := len(pending) + count - len(archive.pending):
                    archive.pending = np.vstack([archive.pending, source(missing)])
            return archive.pending[len(pending) :]
        finally:
            archive.pending = pending

    def _sources(self, count: int) -> Iterator[Callable[[int], np.ndarray]]:
        """In order of preference. Each may give fewer points than it is asked for."""
        archive, rows = self.archive, self.archive.added
        allowed = self.lead * (1 + np.log(max(rows / self.lead, 1)))
        if self._improvement and rows >= self._opening and self._modelled < allowed:
            share = (self._modelled % POLISH + count) // POLISH
            self._modelled += count
            if share and rows >= self._rough and self._improvement.is_smooth:
                yield lambda _: self._local.propose(share)
            yield self._improvement.propose
        if rows >= (self.lead if self._improvement else self._opening):
            yield self._evolution.propose
        yield partial(spread, archive, rng=self.rng)
        yield partial(leftovers, archive, rng=self.rng)


class ProposerSearch:
    """Evaluates the `Proposer`'s points: singly while they are few, unless batches are wanted."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator, archive = evaluator, evaluator.archive
        self._proposer = Proposer(archive, archive.added + evaluator.remaining, evaluator.rng)

    def turns(self) -> Iterator[None]:
        evaluator, proposer = self.evaluator, self._proposer
        while True:
            count, rows = evaluator.batch, evaluator.archive.added
            if rows > proposer.lead:
                length = max(evaluator.nfev, evaluator.budget // 16)
                count = max(count, min(length // TURNS, LARGEST_TURN))
            if not len(points := proposer.propose(max(min(count, evaluator.remaining), 1))):
                return
            evaluator.values(points)
            yield

    def structure(self) -> Structure:
        return describe(self.evaluator.archive)

    def answer(self) -> np.ndarray | None:
        archive = self.evaluator.archive
        if self.evaluator.best is None or not Gauge(archive).noise:
            return self.evaluator.best
        return estimate(archive)[0]
