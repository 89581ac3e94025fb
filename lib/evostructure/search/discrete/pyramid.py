"""Schema search with no population size, on a pyramid of populations (Goldman and Punch 2014).

Each new point is climbed, and then tries the moves that each level's models offer. Whenever a level
improves it, it joins the next one up. Only the order of values matters.
"""

import numpy as np

from evostructure.objective.evaluator import Evaluator
from evostructure.search.discrete.climbing import CLIMBERS, Population, climbed, random_optima
from evostructure.search.discrete.linkage_tree import linkage_tree
from evostructure.search.discrete.mixing import Moves, mixed
from evostructure.search.discrete.schema_search import symbols

REBUILD = 1.1  # a level's models last until it has grown by this factor
SAMPLE = 200  # the most points of a level that a grammar is inferred from
DRAWS = 16


class Level:
    def __init__(self) -> None:
        self.points: list[np.ndarray] = []
        self._donors = np.empty((0, 0), np.uint8)
        self._moves: list[Moves] = []

    def improve(self, evaluator: Evaluator, point: Population) -> Population:
        """Try the subsets of the level's linkage tree, and then the schemata of its grammar."""
        if len(self.points) >= REBUILD * len(self._donors):
            self._donors, rng = np.array(self.points), evaluator.rng
            schemata = symbols(self._donors[-SAMPLE:], evaluator.space.sizes, rng)
            larger = schemata.sizes > 1  # the tree's leaves already stand for the terminals
            schemata = schemata._replace(
                starts=schemata.starts[larger], sizes=schemata.sizes[larger]
            )
            self._moves = [linkage_tree(self._donors, rng), schemata]
        for moves in self._moves:
            point = mixed(evaluator, point, moves, self._donors, DRAWS)
        return point


class Pyramid:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._levels: list[Level] = []
        self._members: set[bytes] = set()

    def __contains__(self, genes: np.ndarray) -> bool:
        return genes.tobytes() in self._members

    def step(self, start: np.ndarray | None = None) -> None:
        """Take `start`, or a random point, up through the levels."""
        evaluator, climber = self._evaluator, CLIMBERS["one_pass"]
        if start is None:
            point = random_optima(evaluator, 1, climber)
        else:
            point = climbed(evaluator, start[None].copy(), climber)
        if not evaluator.remaining or point.genes in self:
            return
        self._join(point, 0)
        for height, level in enumerate(self._levels):
            before, point = point, level.improve(evaluator, point)
            if point.fitness[0] > before.fitness[0] and point.genes not in self:
                self._join(point, height + 1)

    def _join(self, point: Population, height: int) -> None:
        if height == len(self._levels):
            self._levels.append(Level())
        self._levels[height].points.append(point.genes[0])
        self._members.add(point.genes.tobytes())
