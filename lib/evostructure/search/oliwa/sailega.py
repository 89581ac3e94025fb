"""SAILEGA, the surrogate-assisted and informed linkage exploiting GA (Oliwa 2013, section 6.2)."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from numbers import Real

import numpy as np
from scipy.sparse.csgraph import connected_components

from evostructure.analysis.linkage import checking_cost, linc_r
from evostructure.objective.checks import lookup, whole
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.search.oliwa.crossovers import informed, recombine
from evostructure.search.oliwa.genetic import Generation, evolve, one_point
from evostructure.search.oliwa.screening import clustered, moderate, recent

POOL = 20
GENERATIONS = 50  # the default population leaves room for at least this many, as in Table 6.1
SMALLEST, LARGEST = 20, 500  # default populations
LINKAGE_SHARE = 0.25  # the most of the budget that the linkage check may take
MOST_GENES = 5 * 10**6  # in a population; its pools then take 400 MB


def sailega(
    evaluator: Evaluator,
    *,
    population: int | None = None,
    generations: int | None = None,
    mutation: float = 0.002,
    crossover: str = "linkage",
    screening: str = "recent",
) -> dict:
    """Detect linkage groups, then evolve with crossovers that respect them.

    Parameters
    ----------
    population : by default the square of the number of variables, but at most a fiftieth of the
        budget, and between 20 and 500.
    generations : the most to run, the random first one included. By default the budget decides.
    mutation : the standard deviation of the noise on each gene, as a share of its range.
    crossover : "linkage" checks every pair of variables by LINC-R, if that takes at most a quarter
        of the budget. "unlinked" has the same crossovers but no groups. "one_point" is plain.
    screening : what ranks each mating's pool of 20. "recent" is a model of the last two
        generations, "clustered" the thesis's models of all generations in up to four clusters,
        "uncapped" the same in any number, and "exact" the function itself. "none" makes two
        offspring and no pool.

    The result also holds `groups`, the linkage groups used, and `best_by_generation`, the value of
    each whole generation's best individual.
    """
    box, rng = evaluator.space, evaluator.rng
    free = np.flatnonzero(box.upper > box.lower)
    n = len(free)
    if population is None:
        population = max(SMALLEST, min(n * n, evaluator.budget // GENERATIONS, LARGEST))
    population = whole("population", population, least=2, most=max(LARGEST, MOST_GENES // box.n))
    generations = evaluator.budget if generations is None else whole("generations", generations)
    if not isinstance(mutation, Real) or not 0 <= float(mutation) <= 1:
        raise ValueError(f"mutation must be a share of the range, from 0 to 1, not {mutation!r}")
    detect = lookup(
        "crossover", crossover, {"linkage": True, "unlinked": False, "one_point": False}
    )

    def cost(genes: np.ndarray) -> np.ndarray:
        points = np.tile(box.lower, (len(genes), 1))
        points[:, free] += genes * (box.upper - box.lower)[free]
        return evaluator.costs(np.minimum(points, box.upper))

    screens: dict[str, Callable | None] = {
        "recent": recent,
        "clustered": clustered,
        "uncapped": partial(clustered, capped=False),
        "exact": lambda history, points, rng: cost(points),
        "none": None,
    }
    screen = lookup("screening", screening, screens)
    groups = np.arange(n)
    history: list[Generation] = []
    bests: list[float] = []

    def cross(generation: Generation, parents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        elapsed = max(len(bests) / generations, evaluator.nfev / evaluator.budget)
        ranked = generation._replace(costs=moderate(generation.costs))
        pools = recombine(ranked, parents, groups, POOL if screen else 2, rng, elapsed)
        return informed(pools, partial(screen, history, rng=rng)) if screen else pools

    with suppress(Stop):
        if n == 0:
            cost(np.empty((1, 0)))
            raise Stop
        if detect and n > 1 and checking_cost(n) <= LINKAGE_SHARE * evaluator.budget:
            linkage = linc_r(cost, rng.random((1, n)), [(0, 1)] * n, rng=rng)
            groups = connected_components(linkage > 0)[1]
        breed = one_point if crossover == "one_point" else cross
        run = evolve(cost, rng.random((population, n)), breed, mutation, rng)
        for generation in islice(run, generations):
            history.append(generation)
            if screening not in ("clustered", "uncapped"):
                del history[:-2]
            bests.append(-evaluator.sign * generation.costs.min())
            if not evaluator.remaining:
                break
    labels = np.arange(n, n + box.n)  # a fixed variable is a group of its own
    labels[free] = groups
    members: dict[int, list[int]] = {}
    for variable, label in enumerate(labels.tolist()):
        members.setdefault(label, []).append(variable)
    found = {"groups": list(members.values()), "best_by_generation": np.array(bests)}
    cut_short = len(bests) == generations and evaluator.remaining and evaluator.best is not None
    return found | ({"message": f"Ran {generations} generations."} if cut_short else {})
