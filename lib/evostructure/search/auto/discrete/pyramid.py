"""Schema search with no population size, on a pyramid of populations (Goldman and Punch 2014).

Each new point is climbed, and then tries the moves that each level's models offer. Whenever a level
improves it, it joins the next one up. Only the order of values matters.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from evostructure.objective.evaluator import Evaluator
from evostructure.search.cox.schema_search import symbols
from evostructure.search.moves.climbing import CLIMBERS, Population, climbed
from evostructure.search.moves.linkage_tree import linkage_tree
from evostructure.search.moves.mixing import Moves, mixed

REBUILD = 1.1  # a level's models last until it has grown by this factor
SAMPLE = 200  # the most points of a level that a grammar is inferred from
DRAWS = 16  # of a donor, to find one that differs
MOST_LOCI = 3000  # in a linkage tree, whose distances take 8 bytes for each ordered pair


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
            self._moves = [_tree(self._donors, rng), schemata]
        for moves in self._moves:
            point = mixed(evaluator, point, moves, self._donors, DRAWS)
        return point


def _tree(donors: np.ndarray, rng: np.random.Generator) -> Moves:
    loci = rng.permutation(donors.shape[1])[:MOST_LOCI]
    tree = linkage_tree(donors[:, loci], rng)
    return tree._replace(loci=loci[tree.loci])


class Pyramid:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self._levels: defaultdict[int, Level] = defaultdict(Level)
        self._members: set[bytes] = set()
        self._offered = b""

    def climb(self) -> Iterator[None]:
        """Take points up the levels, one a step. Several climbs can share the pyramid."""
        evaluator, levels = self.evaluator, self._levels
        while evaluator.remaining:
            point = climbed(evaluator, self._start(), CLIMBERS["one_pass"])
            height = 0 if self._join(point, 0) else len(levels)
            while height < len(levels) and evaluator.remaining:
                before, point = point, levels[height].improve(evaluator, point)
                height += 1
                if point.fitness[0] > before.fitness[0]:
                    self._join(point, height)
            yield

    def _start(self) -> np.ndarray:
        """A best point that was found elsewhere, or a random one."""
        best = self.evaluator.best
        if best is None or best.tobytes() in self._members or best.tobytes() == self._offered:
            return self.evaluator.space.sample(1, self.evaluator.rng)
        self._offered = best.tobytes()
        return best[None]

    def _join(self, point: Population, height: int) -> bool:
        if new := point.genes.tobytes() not in self._members:
            self._levels[height].points.append(point.genes[0])
            self._members.add(point.genes.tobytes())
        return new
