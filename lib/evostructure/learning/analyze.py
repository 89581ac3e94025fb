"""`analyze`: the structure of a function that can be called."""

from collections.abc import Callable
from typing import Any

from evostructure.learning.structure import Structure, check_size
from evostructure.objective.calling import space_of
from evostructure.objective.checks import Seed, check_options
from evostructure.objective.evaluator import RUN_OPTIONS, Evaluator


def analyze(
    f: Callable, space: Any = None, *, budget: int, rng: Seed = None, **options: Any
) -> Structure:
    """Find which variables of `f` interact and how much each matters, within `budget` evaluations.

    The arguments are those of `maximize`, and so are the options `journal`, `callback`,
    `progress`, `vectorized` and `workers`. The space has at most 10,000 variables.

    >>> from evostructure import Bits
    >>> analyze(lambda x: x[0] * x[2] + x[1], Bits(3), budget=100, rng=0).groups
    [[0, 2], [1]]
    """
    check_options("analyze", options, RUN_OPTIONS)
    space = space_of(f, space)
    check_size(space.n)
    if space.is_real:
        from evostructure.learning.real.survey import describe
    else:
        from evostructure.learning.discrete.describe import describe

    with Evaluator(f, space, budget=budget, rng=rng, **options) as evaluator:
        structure = describe(evaluator)
    return structure
