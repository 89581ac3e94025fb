"""The evaluator counts every call of the objective, holds the budget and keeps the best point."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import count
from math import isnan
from numbers import Real
from time import monotonic
from typing import Any, Self

import numpy as np

from evostructure.objective.archive import Archive, keys
from evostructure.objective.bridge import Bridge
from evostructure.objective.calling import Arrivals, caller, space_of, with_arguments
from evostructure.objective.checks import Seed, whole
from evostructure.objective.constraints import Constraints
from evostructure.objective.progress import Progress
from evostructure.objective.replay import Replay
from evostructure.objective.result import Result, attach
from evostructure.objective.tally import LOWEST, evaluate, settle
from evostructure.objective.workers import Workers

RUN_OPTIONS = ("args", "time_limit", "journal", "callback", "progress", "vectorized", "workers")
MOST_IDLE = 10_000  # points in a row that need no call, before a run gives up
INTERRUPTED, TIMED_OUT = "Stopped by the callback", "Reached the time limit"
EXHAUSTED = "Found no more points to try"
ROUNDS, LARGEST_BATCH = 16, 64  # a vectorized objective gets its budget in at least so many batches


class Stop(Exception):
    """The run is over. Leaving the evaluator's `with` block absorbs it."""


class Evaluator:
    """One run's access to the objective, as a context manager. `maximize` gives the options.

    Kernels over discrete spaces pass `tally` to `evaluate`. Algorithms in Python call `values`,
    `costs` or `fitnesses`, with `batch` points or more at a time if they can. All draw their random
    numbers from `rng`, which a journal restores. A journal of up to `replay` rows is handed to the
    search as it asks for the same points again. What it does not ask for goes to the `archive`.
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
        data: Any = None,
        constraints: Any = None,
        args: Any = (),
        time_limit: float | None = None,
        journal: str | os.PathLike | None = None,
        replay: float = np.inf,
        callback: Callable[[Result], Any] | None = None,
        progress: bool | None = None,
        vectorized: bool = False,
        workers: int | Callable = 1,
    ) -> None:
        self.space: Any = space_of(f, space)
        self.budget, self.sign = whole("budget", budget), sign
        if target is not None and (not isinstance(target, Real) or np.isnan(target)):
            raise ValueError(f"target must be a number, not {target!r}")
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
            raise ValueError(f"time_limit must be a positive number of seconds, not {time_limit!r}")
        if callback is not None and not callable(callback):
            raise TypeError(f"callback must be callable, not {callback!r}")
        if vectorized and workers != 1:
            raise ValueError("choose either vectorized=True or workers, not both")
        self.constraints = Constraints(self.space, constraints)
        self.target = None if target is None else float(target)
        self.ending: str | None = None  # why the run was cut short
        self._deadline = monotonic() + (time_limit or np.inf)
        self._callback, self._progress = callback, Progress(self.budget, progress)
        self._improvements: list[tuple[int, float]] = []
        self._best, self._idle, self._given = b"", 0, set[bytes]()
        self._estimate, self._reached = dict[str, Any](), False
        self._replay: Replay | None = None
        self._screened = journal is not None or bool(self.constraints)  # some points may be free

        name, f = getattr(f, "__name__", type(f).__name__), with_arguments(f, args)
        self._stack = ExitStack()
        pool = None if workers == 1 else Workers(f, workers, self._stack)
        self._caller = caller(f, self.space, vectorized, pool)
        self.batch = pool.size if pool else 1
        if vectorized:
            self.batch = min(max(self.budget // ROUNDS, 2), LARGEST_BATCH)
        hosted = journal or vectorized or pool or time_limit or self.constraints
        archive, hooks = Archive(self.space, sign, self.constraints), (self._on_best, self._on_poll)
        self._bridge = Bridge(archive, None if hosted else f, self.values, *hooks)
        self.tally = self._bridge.tally
        self.allow(self.budget, self.target)

        earlier = _read(self.space, data)
        with self._stack:
            if journal is not None:
                self._replay = Replay(journal, self.space, rng, self._stack)
            source = self._replay.source if self._replay else np.random.default_rng(rng)
            # A stream of its own: a problem built from the same seed must not share its draws.
            entropy = source.integers(2**63, size=2).tolist()
            self.rng = np.random.default_rng(entropy)
            self._entropy = [*entropy, self._replay.paid if self._replay else 0]
            if pool:
                pool.seeds = ([*self._entropy, call] for call in count())
            if self._replay:
                self._enter(
                    *self._replay.start(name, self._caller, self.budget, earlier, self.constraints)
                )
                if self._replay.paid > replay or not self._replay.same_seed:
                    self._absorb()
            elif data is not None:
                self._enter(*earlier)
            self._stack = self._stack.pop_all()

    @property
    def nfev(self) -> int:
        return int(self.tally["nfev"])

    @property
    def remaining(self) -> int:
        return 0 if self.tally["stopped"] else int(self.tally["budget"]) - self.nfev

    @property
    def has_target(self) -> bool:
        return self.target is not None

    @property
    def tried_all(self) -> bool:
        return bool(self.tally["untried"] <= 0)

    @property
    def best(self) -> np.ndarray | None:
        """The best feasible point so far."""
        return np.frombuffer(self._best, self.space.dtype).copy() if self._best else None

    @property
    def archive(self) -> Archive:
        return self._bridge.archive

    def witness(self, point: np.ndarray | None = None) -> np.ndarray | None:
        """The point to repeat in a test for noise: this one or the best, unless it is in `data`.

        Data may be rounded, so a call that differs from it proves nothing.
        """
        point = self.best if point is None else point
        if point is None or keys(point[None])[0] not in self._given:
            return point
        ranked = self.archive.points[self.archive.ranking()]
        return next((x for x, key in zip(ranked, keys(ranked)) if key not in self._given), None)

    def allow(self, evaluations: float, target: float | None = None) -> None:
        """Go on to this many evaluations in all, or this target, unless the run was cut short."""
        self.tally["untried"] = self.tally["untried"] or -1  # repeats are all that is left
        self.tally["budget"] = max(self.nfev, min(evaluations, self.budget))
        self.tally["target"] = np.nan if target is None else self.sign * target
        self.tally["stopped"] = self.ending is not None
        settle(self.tally)

    def remember(self) -> None:
        """From now on, answer repeated discrete points from memory, for free."""
        self._bridge.remember()
        settle(self.tally)

    def fitness(self, genes: np.ndarray) -> float:
        """`evaluate` for algorithms in Python. Raises `Stop` if it is too late for a new point."""
        fitness = evaluate(self.tally, genes)
        if fitness == -np.inf and self.tally["stopped"]:
            raise Stop
        return fitness

    def fitnesses(self, points: np.ndarray) -> np.ndarray:
        """`fitness` of each row after `remember`, with the new points evaluated as one batch."""
        memory = self._bridge.memory
        assert memory
        points = np.ascontiguousarray(points, np.uint8)
        unknown = points[np.isnan(memory.recall(points))]
        self.values(unknown[list(dict(zip(keys(unknown), count())).values())])
        return memory.recall(points)

    def values(self, points: np.ndarray) -> np.ndarray:
        """The objective at each row. Raises `Stop` if the run ends before the last of them.

        A point that the constraints do not allow is NaN, for free. The target is checked after the
        batch, and the rows count in their order, whichever worker finishes first.
        """
        points = np.ascontiguousarray(points, self.space.dtype)
        if not self._screened:
            return self._paid(points)
        free = self._replay.known(points) if self._replay else {}
        if self.constraints:
            free |= dict.fromkeys(
                np.flatnonzero(~self.constraints.allowed(points)).tolist(), np.nan
            )
        self._idle = self._idle + len(free) if len(free) == len(points) else 0
        if not free:
            return self._paid(points)
        if self._idle > MOST_IDLE:
            self.stop(EXHAUSTED)
            raise Stop
        values, paid = np.empty(len(points)), np.delete(np.arange(len(points)), list(free))
        values[list(free)], values[paid] = list(free.values()), self._paid(points[paid])
        return values

    def costs(self, points: np.ndarray) -> np.ndarray:
        """Like `values`, but lower is always better, and only NaN becomes infinity."""
        values = self.values(points)
        return np.fmin(np.minimum(values if self.sign < 0 else -values, -LOWEST), np.inf)

    def stop(self, reason: str) -> None:
        self.ending, self.tally["stopped"] = self.ending or reason, True

    def conclude(self, point: np.ndarray, fun: float, fun_se: float, *, reached: bool) -> None:
        """Answer with an estimate, in place of the best value seen."""
        self._estimate = {"x": self.space.decode(point), "fun": fun, "fun_se": fun_se}
        self._reached = reached

    def result(self) -> Result:
        success, message = self._verdict()
        fields = self._so_far() | self._estimate | {"success": success, "message": message}
        return Result.of(self.archive, self._improvements, **fields)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        with self._stack, closing(self._progress):
            self._absorb()
        if error is not None and not isinstance(error, Stop):
            attach(self.result(), error)
        return isinstance(error, Stop)

    def _absorb(self) -> int:
        """Take in the journal's rows that the search has not asked for, and return what remains."""
        if self._replay and len((rest := self._replay.rest())[1]):
            self._enter(*rest, paid=True)
            # Or the search would go on to propose what an earlier resumption did.
            self.rng.bit_generator.state = np.random.default_rng(self._entropy).bit_generator.state
        return self.remaining

    def _enter(self, points: np.ndarray, values: np.ndarray, paid: bool = False) -> None:
        """Add rows for which no call is made now."""
        start, tally = self.nfev, self.tally
        self._given.update(() if paid else keys(points))
        for row in self.archive.improving(points, values, self.sign * tally["best"]):
            tally["nfev"] = min(start + paid * (row + 1), self.budget)
            tally["best"] = self.sign * values[row]
            self._on_best(points[row].tobytes())
        tally["nfev"] = min(start + paid * len(values), self.budget)
        self._bridge.store(points, values)
        settle(tally)

    def _paid(self, points: np.ndarray) -> np.ndarray:
        batch, arrived, done = points[: self.remaining], dict[int, float](), 0
        try:
            for more in self._answers(batch) if len(batch) else ():
                arrived |= more
                while done in arrived:
                    done += 1
                    self._count(batch[done - 1], arrived[done - 1])
        finally:
            rows = sorted(arrived)
            for row in rows[done:]:
                self._count(batch[row], arrived[row])
            values = np.array([arrived[row] for row in rows])
            self._bridge.store(batch if len(rows) == len(batch) else batch[rows], values)
            settle(self.tally)
        if len(rows) < len(points):
            raise Stop
        return values

    def _answers(self, batch: np.ndarray) -> Arrivals:
        if not self._replay:
            return self._caller(batch, self._may_start)
        return self._replay.answers(batch, lambda X: self._caller(X, self._may_start), self._absorb)

    def _may_start(self) -> bool:
        if monotonic() > self._deadline:
            self.stop(TIMED_OUT)
        return not self.ending

    def _count(self, point: np.ndarray, value: float) -> None:
        tally, fitness = self.tally, self.sign * value
        tally["nfev"] = nfev = min(int(tally["nfev"]) + 1, self.budget)
        improves = not fitness <= float(tally["best"]) and not isnan(fitness)
        if improves and (not self.constraints or self.constraints.feasible(point[None])[0]):
            tally["best"] = fitness
            self._on_best(point.tobytes())
        if nfev >= tally["next_poll"]:
            self._on_poll(b"")

    def _on_best(self, raw: bytes) -> float:
        self._best = raw
        self._improvements.append((self.nfev, self.sign * float(self.tally["best"])))
        return 0.0

    def _on_poll(self, _: bytes) -> float:
        stride = self._progress.update(self.nfev, self.sign * self.tally["best"])
        wait = 1 if self._callback else min(stride, self._bridge.room())
        self.tally["next_poll"] = self.nfev + wait
        if self._callback and not self.ending:
            try:
                interrupted = self._callback(self._so_far())
            except StopIteration:
                interrupted = True
            if interrupted:
                self.stop(INTERRUPTED)
        return 0.0

    def _so_far(self) -> Result:
        best = self.best
        x = None if best is None else self.space.decode(best)
        return Result(x=x, fun=self.sign * float(self.tally["best"]), nfev=self.nfev)

    def _verdict(self) -> tuple[bool, str]:
        if not self._best:
            if self.ending and not self.nfev and (self.ending == TIMED_OUT or not self.constraints):
                return False, f"{self.ending}."
            if self.constraints and not self.archive.feasible.any():
                return False, "Found no point that meets the constraints."
            return False, "The objective returned NaN at every point."
        if self.target is not None:
            seen = self.tally["best"] >= self.sign * self.target
            if self._reached if self._estimate else seen:
                return True, "Reached the target."
        if self.ending == INTERRUPTED:
            return False, f"{INTERRUPTED}."
        reason = self.ending or (EXHAUSTED if self.constraints else "The search converged")
        if self.nfev == self.budget:
            reason = "Spent the budget"
        elif self.archive.added >= self.space.count:
            reason = self.ending or "Tried every point"
        if self.target is None:
            return True, f"{reason}."
        return False, f"{reason} before reaching the target."


def _read(space: Any, data: Any) -> tuple[np.ndarray, np.ndarray]:
    if data is None:
        return np.empty((0, space.n), space.dtype), np.empty(0)
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise TypeError(f"data must be a pair (X, y) of points and values, not {data!r:.80}")
    from evostructure.objective.tables import read_results

    return read_results(space, data[0], data[1], "data")
