"""The structure of a function in any space, from points spread evenly over it."""

from contextlib import suppress

import numpy as np
from scipy.stats import qmc

from evostructure.learning.gauge import FEW_LEVELS
from evostructure.learning.structure import Structure
from evostructure.learning.table.explain import MOST_ROWS, explain
from evostructure.learning.table.records import read_record
from evostructure.objective.evaluator import Evaluator, Stop

REPEATS, FEWEST_CALLS = 2, 64  # a small space is tried in full so often, which shows any noise


def describe(evaluator: Evaluator) -> Structure:
    space, rng = evaluator.space, evaluator.rng
    rows = int(min(evaluator.remaining, MOST_ROWS, max(REPEATS * space.count, FEWEST_CALLS)))
    if space.count <= rows:
        places = np.unravel_index(rng.permutation(space.count), np.maximum(space.sizes, 1))
        points = np.resize(space.lower + np.transpose(places), (rows, space.n))
    else:
        # The leading bits of Sobol's sequence would tie discrete variables to each other.
        points = space.from_unit(qmc.LatinHypercube(space.n, rng=rng).random(rows))
    with suppress(Stop):
        evaluator.values(points)
    return describe_archive(evaluator)


def describe_archive(evaluator: Evaluator, levels: int = FEW_LEVELS) -> Structure:
    """From the points evaluated so far. `levels` is the gauge's."""
    table = read_record(evaluator.space, evaluator.archive.points, evaluator.archive.values)
    return explain(table, evaluator.rng, evaluator.nfev, levels)
