"""The evaluator counts every call of the objective, holds the budget and keeps the best point."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import isgenerator
from math import prod
from numbers import Real
from typing import Any, Self

import numpy as np

from evostructure._jit import Pinned
from evostructure.objective.calling import caller, name_of, native, number
from evostructure.objective.checks import Seed, whole
from evostructure.objective.journal import Journal
from evostructure.objective.memory import ENTRY, enlarged
from evostructure.objective.problem import Problem
from evostructure.objective.progress import Progress
from evostructure.objective.result import Result
from evostructure.objective.spaces import Box, Space, as_space
from evostructure.objective.tally import LOWEST, TALLY, Tally, evaluate, record, settle

RUN_OPTIONS = ("journal", "callback", "progress", "vectorized", "workers")


class Stop(Exception):
    """The run is over. Leaving the evaluator's `with` block absorbs it."""


class Evaluator:
    """One run's access to the objective, as a context manager. `maximize` gives the options.

    Kernels over discrete spaces pass `tally` to `evaluate`. Algorithms in Python call `values` or
    `costs`. Both draw their random numbers from `rng`, which a journal restores.
    """

    def __init__(
        self,
        f: Callable,
        space: Any = None,
        *,
        budget: int,
        sign: int = 1,
        target: float | None = None,
        rng: Seed = None,
        journal: str | os.PathLike | None = None,
        callback: Callable[[Result], Any] | None = None,
        progress: bool | None = None,
        vectorized: bool = False,
        workers: int | Callable = 1,
    ) -> None:
        self.space: Any = space_of(f, space)
        self.budget, self.sign = whole("budget", budget), sign
        if target is not None and (not isinstance(target, Real) or np.isnan(target)):
            raise ValueError(f"target must be a number, not {target!r}")
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be callable, not {callback!r}")
        if workers != 1 and not isinstance(self.space, Box):
            raise ValueError("workers needs real variables: discrete searches go point by point")
        self._call = caller(f, self.space, vectorized, workers)
        self._callback, self._interrupted = callback, False
        self._progress = Progress(self.budget, progress)
        self._improvements: list[tuple[int, float]] = []
        self._best = b""
        self._memory: Pinned | None = None

        self._journal = None if journal is None else Journal(journal, name_of(f), self.space, rng)
        # A stream of its own: a problem built from the same seed must not share its first draws.
        source = self._journal.rng if self._journal else np.random.default_rng(rng)
        self.rng = np.random.default_rng(source.integers(2**63, size=2))
        if self._journal:
            self._call = partial(self._journal.values, self._call)

        direct = not (self._journal or vectorized)
        self._native = native(f, self.space) if direct else None
        # Kernels hold these by address, so the evaluator keeps them alive.
        self._hooks = (self._from_bytes(f if direct else None), self._on_best, self._on_poll)
        python, on_best, on_poll = map(id, self._hooks)
        function, data = self._native[:2] if self._native else (0, python)
        goal = np.nan if target is None else sign * target
        self.tally: Tally = np.zeros(1, TALLY)[0]
        fields: dict = {"function": function, "data": data, "on_best": on_best, "on_poll": on_poll}
        fields |= {"budget": self.budget, "sign": sign, "best": np.nan, "target": goal}
        for name, value in fields.items():
            self.tally[name] = value

    @property
    def nfev(self) -> int:
        return int(self.tally["nfev"])

    @property
    def remaining(self) -> int:
        return 0 if self.tally["stopped"] else int(self.tally["budget"]) - self.nfev

    @property
    def has_target(self) -> bool:
        return not np.isnan(self.tally["target"])

    @property
    def best(self) -> np.ndarray | None:
        """The best point so far."""
        return np.frombuffer(self._best, self.space.dtype).copy() if self._best else None

    def remember(self) -> None:
        """From now on, answer repeated discrete points from memory, for free."""
        self._enlarge(np.empty(0, ENTRY))
        points = prod(self.space.sizes[self.space.sizes > 1][:63].tolist())
        self.tally["budget"] = min(self.budget, self.nfev + points)
        self.tally["next_poll"] = 0

    def fitness(self, genes: np.ndarray) -> float:
        """`evaluate` for algorithms in Python. Raises `Stop` if it is too late for a new point."""
        fitness = evaluate(self.tally, genes)
        if fitness == -np.inf and self.tally["stopped"]:
            raise Stop
        return fitness

    def values(self, points: np.ndarray) -> np.ndarray:
        """The objective at each row. Raises `Stop` if the run ends before the last of them.

        The target is checked after the batch, so serial and parallel runs evaluate the same points.
        """
        batch = np.require(points[: self.remaining], self.space.dtype, ["C", "W"])
        values, tally = np.empty(len(batch)), self.tally
        results = self._call(batch) if len(batch) else iter(())
        for row, point in enumerate(batch):
            # A serial run stops at once; values that were computed together are paid for.
            if self._interrupted and isgenerator(results):
                raise Stop
            tally["nfev"] += 1
            values[row] = value = next(results)
            record(tally, point, value)
        settle(tally)
        if len(batch) < len(points):
            raise Stop
        return values

    def costs(self, points: np.ndarray) -> np.ndarray:
        """Like `values`, but lower is always better, and only NaN becomes infinity."""
        costs = np.minimum(-self.sign * self.values(points), -LOWEST)
        costs[np.isnan(costs)] = np.inf
        return costs

    def result(self) -> Result:
        import pandas as pd

        success, message = self._verdict()
        history = pd.DataFrame(self._improvements, columns=["nfev", "fun"])
        return Result(self._so_far(), success=success, message=message, history=history)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        self._progress.close()
        if self._journal:
            self._journal.close()
        if error is not None and not isinstance(error, Stop):
            with suppress(AttributeError):  # the user's exception may be immutable
                error.result = result = self.result()  # type: ignore[attr-defined]
                result.update(success=False, message=f"Ended by {kind.__name__}.")
                error.add_note(
                    f"The best of {self.nfev} evaluations, {result.fun}, is in this exception's "
                    "`result`: at a prompt or in a notebook, `sys.last_value.result`."
                )
        return isinstance(error, Stop)

    def _enlarge(self, table: np.ndarray) -> None:
        self._memory = Pinned(enlarged(table))
        self.tally["memory"] = self._memory.address

    def _from_bytes(self, f: Callable | None) -> Callable[[bytes], float]:
        decode, dtype, call = self.space.decode, self.space.dtype, self._call
        if f is None:
            return lambda raw: next(call(np.frombuffer(raw, dtype)[None].copy()))
        return lambda raw: number(f(decode(np.frombuffer(raw, dtype))))

    def _on_best(self, raw: bytes) -> float:
        self._best = raw
        self._improvements.append((self.nfev, self.sign * float(self.tally["best"])))
        return 0.0

    def _on_poll(self, _: bytes) -> float:
        stride = self._progress.update(self.nfev, self.sign * self.tally["best"])
        if self._memory:
            if 2 * self.nfev >= len(self._memory.value):
                self._enlarge(self._memory.value)
            stride = min(stride, len(self._memory.value) // 2 - self.nfev)
        self.tally["next_poll"] = self.nfev + (1 if self._callback else stride)
        if self._callback and not self._interrupted:
            try:
                self._interrupted = bool(self._callback(self._so_far()))
            except StopIteration:
                self._interrupted = True
            self.tally["stopped"] |= self._interrupted
        return 0.0

    def _so_far(self) -> Result:
        best = self.best
        x = None if best is None else self.space.decode(best)
        return Result(x=x, fun=self.sign * float(self.tally["best"]), nfev=self.nfev)

    def _verdict(self) -> tuple[bool, str]:
        if not self._best:
            return False, "The objective returned NaN at every point."
        if self.tally["best"] >= self.tally["target"]:
            return True, "Reached the target."
        if self._interrupted:
            return False, "Stopped by the callback."
        reason = "The search converged"
        if self.nfev == self.tally["budget"]:
            reason = "Spent the budget" if self.nfev == self.budget else "Tried every point"
        if not self.has_target:
            return True, f"{reason}."
        return False, f"{reason} before reaching the target."


def space_of(f: Callable, space: Any) -> Space:
    """The space in which to call `f`: the one given, or a built-in problem's own."""
    if not callable(f):
        raise TypeError(f"the objective must be callable, not {type(f).__name__}")
    if not isinstance(f, Problem):
        if space is None:
            raise TypeError("space is missing: give Bits(n), Choices(options) or bounds")
        return as_space(space)
    chosen = f.space if space is None else as_space(space)
    boxes = isinstance(chosen, Box) and isinstance(f.space, Box)
    if chosen.n != f.space.n or not (boxes or chosen == f.space):
        raise ValueError(f"the space {chosen!r:.80} does not fit {f!r}")
    return chosen
