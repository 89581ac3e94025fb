"""The ways to call an objective: compiled, point by point, in a batch or in parallel."""

import reprlib
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from numbers import Number
from typing import Any

import numpy as np
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from evostructure._jit import bind, compiled_address
from evostructure.objective.checks import whole
from evostructure.objective.problem import Native, Problem
from evostructure.objective.spaces import Bits, Space

Caller = Callable[[np.ndarray], Iterator[float]]


def number(value: Any) -> float:
    """What the objective returned, as a float."""
    if isinstance(value, float | int | np.integer):
        return float(value)
    try:
        item = np.asarray(value).item()
        if not isinstance(item, str | bytes):
            return float(item)
    except TypeError, ValueError:
        pass
    raise TypeError(f"the objective must return one real number, not {reprlib.repr(value)}")


def native(f: Callable, space: Space) -> Native | None:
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


def caller(f: Callable, space: Space, vectorized: bool, workers: int | Callable) -> Caller:
    """A function from rows of points to their values, which calls `f` as late as it can."""
    if workers != 1:
        if vectorized:
            raise ValueError("choose either vectorized=True or workers, not both")
        spread = workers if callable(workers) else _pool(whole("workers", workers, least=-1))
        return lambda points: map(number, spread(f, [space.decode(point) for point in points]))
    if isinstance(f, Problem):
        return lambda points: iter(f.values(points).tolist())
    if vectorized:
        return lambda points: _batch(f(space.decode(points)), len(points))
    return lambda points: (number(f(space.decode(point))) for point in points)


def _pool(workers: int) -> Callable:
    from joblib import Parallel, delayed

    if workers == 0:
        raise ValueError("workers must be a positive number, -1 for all cores, or a map function")

    def spread(f: Callable, xs: list) -> Iterator:
        if len(xs) == 1:
            return map(f, xs)
        return Parallel(workers, return_as="generator", max_nbytes=None)(map(delayed(f), xs))

    return spread


def _batch(values: Any, count: int) -> Iterator[float]:
    values = np.asarray(values)
    if values.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"a vectorized objective takes one point a row and returns one value for each: "
            f"{count} rows gave shape {values.shape}"
        )
    return map(number, values.ravel().tolist())


def name_of(f: Callable) -> str:
    """The name that ties a journal to its objective. A partial's includes its plain arguments."""
    if isinstance(f, partial):
        given = [*enumerate(f.args), *sorted(f.keywords.items())]
        plain = [f" {key}={value}" for key, value in given if isinstance(value, Number | str)]
        return name_of(f.func) + "".join(plain)
    return repr(f) if isinstance(f, Problem) else getattr(f, "__name__", type(f).__name__)
