"""`maximize` and `minimize`, and the table of methods behind them."""

from collections.abc import Callable
from contextlib import suppress
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import numpy as np

from evostructure.objective.calling import space_of
from evostructure.objective.checks import Seed, check_options, lookup
from evostructure.objective.constraints import Constraints
from evostructure.objective.evaluator import RUN_OPTIONS, Evaluator, Stop
from evostructure.objective.feasibility import repair
from evostructure.objective.result import Result

# A method is `search(evaluator, *, its options)`, and may return more fields for the result.
# Each is imported when it is asked for.
ANYWHERE = {"auto": "auto.auto:auto"}
DISCRETE = {
    "schema_search": "cox.schema_search:schema_search",
    "ltga": "cox.ltga:ltga",
    "hybrid_ga": "cox.hybrid_ga:hybrid_ga",
}
REAL = {"sailega": "oliwa.sailega:sailega"}

OPTIONS = (*RUN_OPTIONS, "data", "constraints")
LONGEST_REPLAY = 20_000  # rows; past that, `auto` reads a journal sooner than it would retrace it


def maximize(
    f: Callable,
    space: Any = None,
    *,
    budget: int,
    target: float | None = None,
    method: str = "auto",
    rng: Seed = None,
    x0: Any = None,
    **options: Any,
) -> Result:
    """Find the point of `space` where `f` is largest, in at most `budget` evaluations.

    Parameters
    ----------
    f : a function from a point to a number: plain Python, jitted, or a built-in problem. The
        point is a dict for a `Space`, and otherwise a 1-D array. NaN ranks below every number.
    space : a `Space`, `Bits(n)`, `Choices(options)` or SciPy-style bounds. A built-in problem has
        its own.
    budget : the most evaluations to make.
    target : a value that is good enough to stop at.
    method : "auto"; "schema_search", "ltga" or "hybrid_ga" for discrete spaces; "sailega" for
        real variables. Further keywords are the method's options, such as "schema_search"'s
        `repair`, for permutations.
    rng : a seed, a `numpy.random.Generator`, or None.
    x0 : the first point to evaluate.
    data : earlier points and their values, as `(X, y)`. They inform `auto`, may be the answer, and
        cost no budget.
    constraints : for `auto`, SciPy's `LinearConstraint` or `NonlinearConstraint`, or a list of
        them. Linear ones hold at every call, and all hold at the answer.
    args : further arguments of `f`, after the point.
    time_limit : the seconds after which no call starts.
    journal : an SQLite file that records each evaluation. A later call resumes from it.
    callback : called after each evaluation with `x`, `fun` and `nfev` so far. It stops the run by
        returning True or raising `StopIteration`.
    progress : whether a long run shows a bar. By default it does in a terminal or in Jupyter.
    vectorized : whether `f` takes one point a row and returns one value for each.
    workers : a number of processes (-1 for all cores), or a map function.

    If `f` raises, or on Ctrl-C, the best result so far is the exception's `result`, and also
    `last_result()`.

    >>> from evostructure import Bits
    >>> maximize(sum, Bits(8), budget=100, rng=0).fun
    8.0
    """
    return _optimize(f, space, method, x0, options, sign=1, budget=budget, target=target, rng=rng)


def minimize(
    f: Callable,
    space: Any = None,
    *,
    budget: int,
    target: float | None = None,
    method: str = "auto",
    rng: Seed = None,
    x0: Any = None,
    **options: Any,
) -> Result:
    """Find the point of `space` where `f` is smallest. The arguments are those of `maximize`."""
    return _optimize(f, space, method, x0, options, sign=-1, budget=budget, target=target, rng=rng)


def _optimize(f: Callable, space: Any, method: str, x0: Any, options: dict, **run: Any) -> Result:
    space = space_of(f, space)
    kind = "discrete" if space.is_discrete else "real" if space.is_real else "mixed"
    methods = ANYWHERE | {"discrete": DISCRETE, "real": REAL, "mixed": {}}[kind]
    search = resolve_name(f"{__package__}.{lookup(f'{kind} method', method, methods)}")
    run |= {name: options.pop(name) for name in OPTIONS if name in options}
    known = [*list(signature(search).parameters)[1:], "x0", *OPTIONS]
    check_options(f"method {method!r}", options, known)
    constraints = Constraints(space, run.get("constraints"))
    if method == "auto":
        run["replay"] = LONGEST_REPLAY
    elif constraints:
        raise ValueError(f"method {method!r} takes no constraints: use method 'auto'")
    start = None if x0 is None else _start(constraints, x0)
    extra = None
    with Evaluator(f, space, **run) as evaluator:
        if start is not None and evaluator.remaining and evaluator.archive.is_new(start)[0]:
            with suppress(Stop):
                evaluator.values(start)
        extra = search(evaluator, **options)
    result = evaluator.result()
    result.update(extra or {})
    return result


def _start(constraints: Constraints, x0: Any) -> np.ndarray:
    from evostructure.objective.tables import read_points

    start = read_points(constraints.space, [x0] if np.isscalar(x0) else x0, "x0")
    if len(start) != 1:
        raise ValueError(f"x0 must be one point, not {len(start)}")
    if not constraints.allowed(start)[0]:
        miss = constraints.violation(start)[0]
        near = map(constraints.space.decode, repair(constraints, start, np.random.default_rng(0)))
        hint = "".join(f". A near point that does is {np.array(x).tolist()!r:.500}" for x in near)
        raise ValueError(f"x0 does not meet the constraints: it misses by {miss:.3g}{hint}")
    return start
