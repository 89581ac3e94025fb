"""Population sizing by bisection (Cox 2015, section 5.2.2)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evostructure.objective.checks import Seed, whole
from evostructure.objective.problem import Problem
from evostructure.search.optimize import maximize

PRECISION = 0.05


def bisect_population(
    problems: Sequence[Problem],
    method: str,
    *,
    budget: int = 10**6,
    failures: int = 1,
    rng: Seed = None,
    **options: Any,
) -> int | None:
    """The smallest population, to within 5%, that solves all but `failures` of the problems.

    Returns None if every population either converges too soon or spends the budget.
    """
    failures = whole("failures", failures, least=0)
    if len(problems) <= failures:
        raise ValueError(f"bisection needs more than {failures} problems")
    options |= {"budget": budget, "method": method, "rng": np.random.default_rng(rng)}
    small, large, best = 1, np.inf, None
    while large - small > max(1, PRECISION * small):
        size = 2 * small if large == np.inf else int(small + large) // 2
        converged = spent = 0
        for problem in problems:
            result = maximize(problem, target=problem.optimum, population=size, **options)
            spent += not result.success and result.nfev == budget
            converged += not result.success and result.nfev < budget
            if converged + spent > failures:
                break
        else:
            best = size
        # A population that spends the budget is too large, just as one that succeeds may be.
        small, large = (small, size) if best == size or spent > converged else (size, large)
    return best
