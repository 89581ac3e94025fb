"""The evaluator counts every call of the objective, holds the budget and keeps the best point."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import count
from numbers import Real
from time import monotonic
from typing import Any, Self

import numpy as np

from evostructure._jit import Pinned
from evostructure.objective.archive import Archive, keys
from evostructure.objective.calling import (
    Arrivals,
    caller,
    native,
    number,
    space_of,
    with_arguments,
)
from evostructure.objective.checks import Seed, whole
from evostructure.objective.constraints import Constraints
from evostructure.objective.journal import Journal, state_of
from evostructure.objective.memory import Memory
from evostructure.objective.progress import Progress
from evostructure.objective.result import Result, attach
from evostructure.objective.resuming import Replay, check_objective, merge_data
from evostructure.objective.tally import LOWEST, TALLY, Tally, evaluate, fitness_of, settle
from evostructure.objective.workers import Workers

RUN_OPTIONS = ("args", "time_limit", "journal", "callback", "progress", "vectorized", "workers")
LOG_BYTES = 2**18  # of points that kernels collect between two of Python's turns
MOST_REFUSALS = 10_000  # points in a row that the constraints rule out, before a run gives up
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
        self._archive = Archive(self.space, sign, self.constraints)
        self._deadline = monotonic() + (time_limit or np.inf)
        self._callback, self._progress = callback, Progress(self.budget, progress)
        self._improvements: list[tuple[int, float]] = []
        self._best, self._refusals = b"", 0
        self._memory: Memory | None = None
        self._log: Pinned | None = None
        self._journal: Journal | None = None

        self._stack, name, f = ExitStack(), getattr(f, "__name__", None), with_arguments(f, args)
        self._workers = None if workers == 1 else Workers(f, workers, self._stack)
        self._call = caller(f, self.space, vectorized, self._workers)
        self.batch = self._workers.size if self._workers else 1
        if vectorized:
            self.batch = min(max(self.budget // ROUNDS, 2), LARGEST_BATCH)
        self._wire(None if journal or vectorized or self._workers or time_limit else f)

        earlier = _read(self.space, data)
        with self._stack:
            source = np.random.default_rng(rng)
            if journal is not None:
                self._journal = self._stack.enter_context(closing(Journal(journal, self.space)))
                self._journal.lock()
                if rng is None and self._journal.run:
                    source = self._journal.generator()
            seed = state_of(source) if self._journal else ""
            # A stream of its own: a problem built from the same seed must not share its draws.
            self._entropy = source.integers(2**63, size=2).tolist()
            self.rng = np.random.default_rng(self._entropy)
            self._seed_workers(0)
            if self._journal:
                self._resume(self._journal, name or type(f).__name__, seed, earlier, replay)
            else:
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
    def best(self) -> np.ndarray | None:
        """The best feasible point so far."""
        return np.frombuffer(self._best, self.space.dtype).copy() if self._best else None

    @property
    def archive(self) -> Archive:
        if self._log and (logged := self.tally["logged"]):
            self._archive.add(*(column[:logged] for column in self._log.value))
            self.tally["logged"] = 0
        return self._archive

    def remember(self) -> None:
        """From now on, answer repeated discrete points from memory, for free."""
        archive, self._memory = self.archive, Memory()
        self._memorise(archive.points, archive.values)
        self._keep_log()
        untried = self.space.count - len(set(keys(archive.points)))
        self.tally["budget"] = min(self.budget, self.nfev + untried)
        self.tally["next_poll"] = 0
        settle(self.tally)

    def fitness(self, genes: np.ndarray) -> float:
        """`evaluate` for algorithms in Python. Raises `Stop` if it is too late for a new point."""
        fitness = evaluate(self.tally, genes)
        if fitness == -np.inf and self.tally["stopped"]:
            raise Stop
        return fitness

    def fitnesses(self, points: np.ndarray) -> np.ndarray:
        """`fitness` of each row after `remember`, with the new points evaluated as one batch."""
        assert self._memory
        points = np.ascontiguousarray(points, np.uint8)
        unknown = points[np.isnan(self._memory.recall(points))]
        self.values(unknown[list(dict(zip(keys(unknown), count())).values())])
        return self._memory.recall(points)

    def values(self, points: np.ndarray) -> np.ndarray:
        """The objective at each row. Raises `Stop` if the run ends before the last of them.

        A point that the constraints do not allow is NaN, for free. The target is checked after the
        batch, and the rows count in their order, whichever worker finishes first.
        """
        points = np.ascontiguousarray(points, self.space.dtype)
        if not self.constraints:
            return self._paid(points)
        values, allowed = np.full(len(points), np.nan), self.constraints.allowed(points)
        self._refusals = 0 if allowed.any() else self._refusals + len(points)
        if self._refusals > MOST_REFUSALS:
            self.stop("Found no more points that meet the constraints.")
            raise Stop
        values[allowed] = self._paid(points[allowed])
        return values

    def costs(self, points: np.ndarray) -> np.ndarray:
        """Like `values`, but lower is always better, and only NaN becomes infinity."""
        costs = np.minimum(-self.sign * self.values(points), -LOWEST)
        costs[np.isnan(costs)] = np.inf
        return costs

    def stop(self, reason: str) -> None:
        self.ending, self.tally["stopped"] = self.ending or reason, True

    def result(self) -> Result:
        success, message = self._verdict()
        fields = self._so_far() | {"success": success, "message": message}
        return Result.of(self.archive, self._improvements, **fields)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        with self._stack, closing(self._progress):
            if self._journal:
                self._absorb()
        if error is not None and not isinstance(error, Stop):
            attach(self.result(), error)
        return isinstance(error, Stop)

    def _wire(self, f: Callable | None) -> None:
        """Fill in the tally. Without `f`, kernels reach the objective through `values`."""
        decode, dtype = self.space.decode, self.space.dtype

        def direct(raw: bytes) -> float:
            return number(f(decode(np.frombuffer(raw, dtype))))  # type: ignore[misc]

        def hosted(raw: bytes) -> float:
            point = np.frombuffer(raw, dtype)[None].copy()
            return float(fitness_of(self.values(point), self.sign)[0])

        # Kernels hold these by address, so the evaluator keeps them alive.
        self._native = None if f is None else native(f, self.space)
        self._hooks = (hosted if f is None else direct, self._on_best, self._on_poll)
        python, on_best, on_poll = map(id, self._hooks)
        function, data = self._native[:2] if self._native else (0, python)
        self.tally: Tally = np.zeros(1, TALLY)[0]
        fields: dict = {"function": function, "data": data, "on_best": on_best, "on_poll": on_poll}
        fields |= {"budget": self.budget, "sign": self.sign, "best": np.nan, "hosted": f is None}
        fields |= {"target": np.nan if self.target is None else self.sign * self.target}
        for name, value in fields.items():
            self.tally[name] = value
        if self.space.is_discrete and not self._native:
            self._keep_log()

    def _keep_log(self) -> None:
        if not self._log:
            rows = 1 + LOG_BYTES // self.space.n
            self._log = Pinned((np.empty((rows, self.space.n), np.uint8), np.empty(rows)))
            self.tally["log"] = self._log.address

    def _resume(self, journal: Journal, name: str, seed: str, data: tuple, replay: float) -> None:
        def call(point: np.ndarray) -> float:
            return next(self._call(point[None], lambda: True))[0]

        rows = journal.read()
        self._replay = Replay(rows)
        self._seed_workers(self._replay.paid)
        self._replay.exact = check_objective(call, journal, rows, self.budget)
        journal.prepare(name, seed)
        self._enter(*merge_data(journal, rows, *data))
        if self._replay.paid > replay or seed != journal.run["seed"]:
            self._absorb()

    def _seed_workers(self, paid: int) -> None:
        if self._workers:
            self._workers.seeds = ([*self._entropy, paid, call] for call in count())

    def _absorb(self) -> None:
        """Take in the journal's rows that the search has not asked for, and set it a new course."""
        points, values = self._replay.rest()
        if len(values):
            self._enter(points, values, paid=True)
            fresh = np.random.default_rng([*self._entropy, self._replay.paid])
            self.rng.bit_generator.state = fresh.bit_generator.state

    def _enter(self, points: np.ndarray, values: np.ndarray, paid: bool = False) -> None:
        """Add rows for which no call is made now."""
        start, tally = self.nfev, self.tally
        for row in self._archive.improving(points, values, self.sign * tally["best"]):
            tally["nfev"] = min(start + paid * (row + 1), self.budget)
            tally["best"] = self.sign * values[row]
            self._on_best(points[row].tobytes())
        tally["nfev"] = min(start + paid * len(values), self.budget)
        self._store(points, values)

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
            self._store(batch if len(rows) == len(batch) else batch[rows], values)
        if len(rows) < len(points):
            raise Stop
        return values

    def _answers(self, batch: np.ndarray) -> Arrivals:
        if not self._journal:
            yield from self._call(batch, self._may_start)
            return
        known = self._replay.recall(batch)
        missing = [row for row in range(len(batch)) if row not in known]
        if missing:
            self._absorb()
            missing = missing[: max(0, self.remaining - len(known))]
        yield known
        for more in self._call(batch[missing], self._may_start) if missing else ():
            arrived = {missing[row]: value for row, value in more.items()}
            try:
                self._journal.write(batch[list(arrived)], arrived.values())
            finally:  # a value that cannot be written still counts
                yield arrived

    def _may_start(self) -> bool:
        if monotonic() > self._deadline:
            self.stop("Reached the time limit.")
        return not self.ending

    def _count(self, point: np.ndarray, value: float) -> None:
        tally, fitness = self.tally, self.sign * value
        tally["nfev"] = nfev = min(tally["nfev"] + 1, self.budget)
        improves = not fitness <= tally["best"] and fitness == fitness
        if improves and (not self.constraints or self.constraints.feasible(point[None])[0]):
            tally["best"] = fitness
            self._on_best(point.tobytes())
        if nfev >= tally["next_poll"]:
            self._on_poll(b"")

    def _store(self, points: np.ndarray, values: np.ndarray) -> None:
        self.archive.add(points, values)
        if self._memory:
            self._memorise(points, values)
            self.tally["next_poll"] = 0
        settle(self.tally)

    def _memorise(self, points: np.ndarray, values: np.ndarray) -> None:
        assert self._memory
        self._memory.reserve(self._archive.added)
        self._memory.store(points, fitness_of(values, self.sign))
        self.tally["memory"] = self._memory.address

    def _on_best(self, raw: bytes) -> float:
        self._best = raw
        self._improvements.append((self.nfev, self.sign * float(self.tally["best"])))
        return 0.0

    def _on_poll(self, _: bytes) -> float:
        stride = self._progress.update(self.nfev, self.sign * self.tally["best"])
        added = self.archive.added
        if self._log:
            stride = min(stride, len(self._log.value[1]))
        if self._memory:
            self._memory.reserve(added)
            self.tally["memory"] = self._memory.address
            stride = min(stride, self._memory.room - added)
        self.tally["next_poll"] = self.nfev + (1 if self._callback else stride)
        if self._callback and not self.ending:
            try:
                interrupted = self._callback(self._so_far())
            except StopIteration:
                interrupted = True
            if interrupted:
                self.stop("Stopped by the callback.")
        return 0.0

    def _so_far(self) -> Result:
        best = self.best
        x = None if best is None else self.space.decode(best)
        return Result(x=x, fun=self.sign * float(self.tally["best"]), nfev=self.nfev)

    def _verdict(self) -> tuple[bool, str]:
        if not self._best:
            if self.constraints and not self.archive.feasible.any():
                return False, "Found no point that meets the constraints."
            if self.ending and not self.nfev:
                return False, self.ending
            return False, "The objective returned NaN at every point."
        if self.tally["best"] >= self.tally["target"]:
            return True, "Reached the target."
        if self.ending == "Stopped by the callback.":
            return False, self.ending
        reason = (self.ending or "The search converged").removesuffix(".")
        if self.nfev >= self.tally["budget"]:
            reason = "Spent the budget" if self.nfev == self.budget else "Tried every point"
        if not self.has_target:
            return True, f"{reason}."
        return False, f"{reason} before reaching the target."


def _read(space: Any, data: Any) -> tuple[np.ndarray, np.ndarray]:
    if data is None:
        return np.empty((0, space.n), space.dtype), np.empty(0)
    if not isinstance(data, tuple | list) or len(data) != 2:
        raise TypeError(f"data must be a pair (X, y) of points and values, not {data!r:.80}")
    from evostructure.objective.tables import read_results

    return read_results(space, data[0], data[1], "data")
