"""Schema search with no population size, on a pyramid of populations (Goldman and Punch 2014).

Each new point is climbed, and then tries the moves that each level's models offer. Whenever a level
improves it, it joins the next one up. Only the order of values matters.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from evostructure.objective.evaluator import Evaluator
from evostructure.search.cox.schema_search import symbols
from evostructure.search.moves.climbing import CLIMBERS, Population, climbed, random_optima
from evostructure.search.moves.linkage_tree import linkage_tree
from evostructure.search.moves.mixing import Moves, mixed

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


def climb_pyramid(evaluator: Evaluator) -> Iterator[None]:
    """Each step takes one point up the levels: a best point found elsewhere, or a random one."""
    levels: defaultdict[int, Level] = defaultdict(Level)
    members: set[bytes] = set()
    offered, climber = b"", CLIMBERS["one_pass"]

    def join(point: Population, height: int) -> bool:
        if new := point.genes.tobytes() not in members:
            levels[height].points.append(point.genes[0])
            members.add(point.genes.tobytes())
        return new

    while True:
        best = evaluator.best
        if best is not None and best.tobytes() not in members and best.tobytes() != offered:
            offered, point = best.tobytes(), climbed(evaluator, best[None], climber)
        else:
            point = random_optima(evaluator, 1, climber)
        height = 0 if evaluator.remaining and join(point, 0) else len(levels)
        while height < len(levels):
            before, point = point, levels[height].improve(evaluator, point)
            height += 1
            if point.fitness[0] > before.fitness[0]:
                join(point, height)
        yield
