"""`analyze`: the structure of a function that can be called."""

from collections.abc import Callable
from typing import Any

from evostructure.learning.structure import Structure, check_size
from evostructure.objective.calling import space_of
from evostructure.objective.checks import Seed, check_options, whole
from evostructure.objective.evaluator import RUN_OPTIONS, Evaluator
from evostructure.objective.spaces import Domain


def analyze(
    f: Callable, space: Any = None, *, budget: int, rng: Seed = None, **options: Any
) -> Structure:
    """Find which variables of `f` interact and how much each matters, within `budget` evaluations.

    The arguments are those of `maximize`, and so are the options `args`, `time_limit`, `journal`,
    `callback`, `progress`, `vectorized` and `workers`. The space has at most 10,000 variables.

    Variables that are all real, or all lists of options, are tested directly. In any other space,
    or where a small budget or loud noise defeats those tests, points are spread evenly and read as
    by `analyze_samples`, which takes at most 500 variables.

    >>> from evostructure import Bits
    >>> analyze(lambda x: x[0] * x[2] + x[1], Bits(3), budget=100, rng=0).groups
    [[0, 2], [1]]
    """
    check_options("analyze", options, RUN_OPTIONS)
    space = space_of(f, space)
    check_size(space.n)
    describe = _method(space, whole("budget", budget))
    with Evaluator(f, space, budget=budget, rng=rng, **options) as evaluator:
        structure = describe(evaluator)
    return structure


def _method(space: Domain, budget: int) -> Callable[[Evaluator], Structure]:
    """The direct tests, if the space has some and the budget suits them. Otherwise a table."""
    direct, needed = None, 0
    if space.is_real:
        from evostructure.learning.real import survey

        direct, needed = survey.describe, 4 * space.n + 10
    elif space.is_discrete:
        from evostructure.learning.discrete import describe

        # With many variables, a table's model has no room for what one move of each would show.
        moves = int((space.sizes - 1).sum())
        needed = moves + 10 if moves > describe.WIDE else describe.least_budget(space)
        direct = describe.describe
    if direct and budget >= needed:
        return direct

    from evostructure.learning.table import design, explain, records

    if direct and (budget < explain.FEWEST_ROWS or not records.fits(space)):
        return direct
    records.check_fits(space)
    return design.describe
