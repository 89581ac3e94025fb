"""Proposals from the archive alone, which `minimize` and `Optimizer` share."""

from collections.abc import Iterator

import numpy as np

from evostructure.learning.gauge import Gauge
from evostructure.learning.structure import Structure
from evostructure.learning.surrogate.describe import describe, estimate, unexplained
from evostructure.learning.surrogate.model import can_model
from evostructure.objective.archive import Archive
from evostructure.objective.evaluator import Evaluator
from evostructure.search.auto.proposals.evolution import Evolution
from evostructure.search.auto.proposals.improvement import Improvement
from evostructure.search.auto.proposals.spreading import leftovers, spread

OPENING = 8  # points that are spread out before the surrogate proposes any
SCARCE = 300  # rows, up to which the surrogate proposes every point
PLENTY = 1000  # a larger budget means a cheaper function, and shortens the surrogate's lead
TURNS, LARGEST_TURN = 128, 256  # past SCARCE, a turn adds a 128th to the archive


class Proposer:
    """`budget` is the number of rows that the archive is expected to end with, if that is known.

    The surrogate's proposals take milliseconds, and those of evolution microseconds. So the number
    that come from the surrogate grows only with the logarithm of a long run's length.
    """

    def __init__(self, archive: Archive, budget: int | None, rng: np.random.Generator) -> None:
        self.archive, self.rng = archive, rng
        self.lead = int(SCARCE * np.clip(PLENTY / (budget or 1), 0.2, 1))
        self._improvement = Improvement(archive, rng) if can_model(archive.space) else None
        self._evolution, self._modelled = Evolution(archive, rng), 0

    def propose(self, count: int) -> np.ndarray:
        """`count` distinct feasible points, neither recorded nor pending, or all that are left."""
        archive, pending = self.archive, self.archive.pending
        try:
            for source in self._by_surrogate, self._by_evolution, self._spread, self._leftovers:
                if missing := len(pending) + count - len(archive.pending):
                    archive.pending = np.vstack([archive.pending, source(missing)])
            return archive.pending[len(pending) :]
        finally:
            archive.pending = pending

    def structure(self) -> Structure:
        return describe(self.archive)

    def estimate(self) -> tuple[np.ndarray, float, float]:
        """Under noise: the recorded point that seems best, its true cost, and a standard error."""
        return estimate(self.archive)

    def unexplained(self) -> float:
        """How much of the costs' standard deviation looks like noise."""
        return unexplained(self.archive)

    def _by_surrogate(self, count: int) -> np.ndarray:
        archive = self.archive
        allowed = self.lead * (1 + np.log(max(archive.added / self.lead, 1)))
        if not self._improvement or archive.added < OPENING or self._modelled >= allowed:
            return archive.points[:0]
        self._modelled += count
        return self._improvement.propose(count)

    def _by_evolution(self, count: int) -> np.ndarray:
        if self.archive.added < (self.lead if self._improvement else OPENING):
            return self.archive.points[:0]
        return self._evolution.propose(count)

    def _spread(self, count: int) -> np.ndarray:
        return spread(self.archive, count, self.rng)

    def _leftovers(self, count: int) -> np.ndarray:
        return leftovers(self.archive, count, self.rng)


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
