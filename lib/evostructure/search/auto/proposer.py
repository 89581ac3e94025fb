"""Proposals from the archive alone, which `minimize` and `Optimizer` share."""

import numpy as np

from evostructure.learning.structure import Structure
from evostructure.objective.archive import Archive
from evostructure.objective.feasibility import sample


class Proposer:
    """`budget` is the number of rows that the archive is expected to end with, if that is known."""

    def __init__(self, archive: Archive, budget: int | None, rng: np.random.Generator) -> None:
        self.archive, self.budget, self.rng = archive, budget, rng

    def propose(self, count: int) -> np.ndarray:
        """`count` distinct feasible points, neither recorded nor pending, or all that are left."""
        points = sample(self.archive.constraints, 8 * count + 256, self.rng)
        return points[self.archive.is_new(points)][:count]

    def structure(self) -> Structure:
        space = self.archive.space
        untested = np.where(np.eye(space.n), 0, np.nan)
        return Structure(
            untested, np.zeros(space.n), nfev=self.archive.added, names=space.names, message=""
        )
