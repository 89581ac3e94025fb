"""The ways to call an objective: compiled, point by point, in a batch or in parallel."""

import reprlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from evostructure._jit import bind, compiled_address
from evostructure.objective.problem import Native, Problem
from evostructure.objective.spaces import Bits, Box, Domain, as_space
from evostructure.objective.workers import Workers

Arrivals = Iterator[dict[int, float]]  # values by row, as they come
Caller = Callable[[np.ndarray, Callable[[], bool]], Arrivals]  # the second says if a call may start
_PLAIN = (float, np.integer)


def number(value: Any) -> float:
    """What the objective returned, as a float. A masked value is missing."""
    if isinstance(value, _PLAIN) or (type(value) is int and abs(value) < 1e308):
        return float(value)
    if np.ma.is_masked(value) and np.size(value) == 1:
        return np.nan
    try:
        item = np.asarray(value).item()
        if not isinstance(item, str | bytes):
            return float(item)
    except OverflowError:
        raise ValueError("the objective returned a number too large for a float") from None
    except TypeError, ValueError:
        pass
    raise TypeError(f"the objective must return one real number, not {reprlib.repr(value)}")


def space_of(f: Callable, space: Any) -> Domain:
    """The space in which to call `f`: the one given, or a built-in problem's own."""
    if not callable(f):
        raise TypeError(f"the objective must be callable, not {type(f).__name__}")
    if not isinstance(f, Problem):
        if space is None:
            raise TypeError("space is missing: give a Space, Bits(n), Choices(options) or bounds")
        return as_space(space)
    chosen = f.space if space is None else as_space(space)
    boxes = isinstance(chosen, Box) and isinstance(f.space, Box)
    if chosen.n != f.space.n or not (boxes or chosen == f.space):
        raise ValueError(f"the space {chosen!r:.80} does not fit {f!r}")
    return chosen


def native(f: Callable, space: Domain) -> Native | None:
    """The route by which kernels call `f` without Python, if there is one."""
    if isinstance(f, Problem):
        return f.native()
    return _jitted(f) if is_jitted(f) and isinstance(space, Bits) else None


@lru_cache(maxsize=64)
def _jitted(f: Callable) -> Native:
    bound = bind(f)
    try:
        return Native(compiled_address(bound, 0), 0, bound)
    except NumbaError as error:
        raise TypeError(
            "a jitted objective must take an int64 array and return a number"
        ) from error


def caller(f: Callable, space: Domain, vectorized: bool, workers: Workers | None) -> Caller:
    """A function from rows of points to their values, which calls `f` as late as it can."""

    def in_parallel(points: np.ndarray, may_start: Callable) -> Arrivals:
        assert workers
        for row, value in workers([space.decode(point) for point in points], may_start):
            yield {row: number(value)}

    def together(points: np.ndarray, may_start: Callable) -> Arrivals:
        if may_start():
            values = f.values(points) if isinstance(f, Problem) else f(space.decode(points))
            yield dict(enumerate(_numbers(values, len(points))))

    def in_turn(points: np.ndarray, may_start: Callable) -> Arrivals:
        for row, point in enumerate(points):
            if may_start():
                yield {row: number(f(space.decode(point)))}

    return in_parallel if workers else together if vectorized or isinstance(f, Problem) else in_turn


def with_arguments(f: Callable, args: Any) -> Callable:
    """`f` with SciPy's `args` bound after the point."""
    extra = args if isinstance(args, tuple) else (args,)
    return (lambda x: f(x, *extra)) if extra else f


def _numbers(values: Any, count: int) -> list[float]:
    values = np.asanyarray(values)
    if values.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"a vectorized objective takes one point a row and returns one value for each: "
            f"{count} rows gave shape {values.shape}"
        )
    if type(values) is np.ndarray and values.dtype == float:
        return values.ravel().tolist()
    return [np.nan if value is None else number(value) for value in values.ravel().tolist()]
