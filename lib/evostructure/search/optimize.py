"""`maximize` and `minimize`, and the table of methods behind them."""

from collections.abc import Callable
from inspect import signature
from pkgutil import resolve_name
from typing import Any

from evostructure.objective.checks import Seed, check_options, lookup
from evostructure.objective.evaluator import RUN_OPTIONS, Evaluator, space_of
from evostructure.objective.result import Result
from evostructure.objective.spaces import Box

# A method is `search(evaluator, *, its options)`, and may return more fields for the result.
# Each is imported when it is asked for.
DISCRETE = {
    "auto": "auto.discrete.auto:auto",
    "schema_search": "cox.schema_search:schema_search",
    "ltga": "cox.ltga:ltga",
    "hybrid_ga": "cox.hybrid_ga:hybrid_ga",
}

REAL = {
    "auto": "auto.real.auto:auto",
    "sailega": "oliwa.sailega:sailega",
}


def maximize(
    f: Callable,
    space: Any = None,
    *,
    budget: int,
    target: float | None = None,
    method: str = "auto",
    rng: Seed = None,
    **options: Any,
) -> Result:
    """Find the point of `space` where `f` is largest, in at most `budget` evaluations.

    Parameters
    ----------
    f : a function from a 1-D array to a number: plain Python, jitted, or a built-in problem.
        NaN ranks below every number.
    space : `Bits(n)`, `Choices(options)` or SciPy-style bounds. A built-in problem has its own.
    budget : the most evaluations to make.
    target : a value that is good enough to stop at.
    method : "auto"; "schema_search", "ltga" or "hybrid_ga" for discrete spaces; "sailega" for
        real variables. Further keywords are the method's options, such as "schema_search"'s
        `repair`, for permutations.
    rng : a seed, a `numpy.random.Generator`, or None.
    journal : an SQLite file that records each evaluation. The same call again resumes from it.
    callback : called after each evaluation with `x`, `fun` and `nfev` so far. It stops the run by
        returning True or raising `StopIteration`.
    progress : whether a long run shows a bar. By default it does in a terminal or in Jupyter.
    vectorized : whether `f` takes one point a row and returns one value for each.
    workers : for real variables, a number of processes (-1 for all cores) or a map function.

    If `f` raises, or on Ctrl-C, the exception carries the best result so far as `result`.

    >>> from evostructure import Bits
    >>> maximize(sum, Bits(8), budget=100, rng=0).fun
    8.0
    """
    return _optimize(f, space, method, options, sign=1, budget=budget, target=target, rng=rng)


def minimize(
    f: Callable,
    space: Any = None,
    *,
    budget: int,
    target: float | None = None,
    method: str = "auto",
    rng: Seed = None,
    **options: Any,
) -> Result:
    """Find the point of `space` where `f` is smallest. The arguments are those of `maximize`."""
    return _optimize(f, space, method, options, sign=-1, budget=budget, target=target, rng=rng)


def _optimize(f: Callable, space: Any, method: str, options: dict, **run: Any) -> Result:
    space = space_of(f, space)
    kind, methods = ("real", REAL) if isinstance(space, Box) else ("discrete", DISCRETE)
    search = resolve_name(f"{__package__}.{lookup(f'{kind} method', method, methods)}")
    run |= {name: options.pop(name) for name in RUN_OPTIONS if name in options}
    known = [*list(signature(search).parameters)[1:], *RUN_OPTIONS]
    check_options(f"method {method!r}", options, known)
    extra = None
    with Evaluator(f, space, **run) as evaluator:
        extra = search(evaluator, **options)
    return Result(evaluator.result(), **extra or {})
