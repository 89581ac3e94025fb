"""Calls in other processes, which draw their own random numbers and end with their parent."""

import gc
import os
import random
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import count
from multiprocessing import Pipe
from multiprocessing.pool import Pool
from types import ModuleType
from typing import Any, cast
from uuid import uuid4

import cloudpickle
import numpy as np

from evostructure.objective.checks import whole

THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


class Workers:
    """Spreads calls over `size` workers, and yields each outcome with its row as it arrives.

    A number starts processes of our own. The `map` of an executor, a pool or a Dask client is
    used through its owner, which can hand back a value while an earlier call still runs.
    """

    def __init__(self, f: Callable, workers: int | Callable, stack: ExitStack) -> None:
        self._task, self._stack, self._map = Task(f), stack, workers
        self._owner = owner = cast(Any, getattr(workers, "__self__", None))
        self.seeds: Iterator = count()
        self.size = os.process_cpu_count() or 1
        if hasattr(self._owner, "get_executor"):
            self.size = sum(owner.nthreads().values()) or self.size
            self._owner = owner.get_executor(pure=False)
        elif isinstance(self._owner, Executor | Pool):
            sizes = vars(self._owner)
            self.size = sizes.get("_max_workers") or sizes.get("_processes") or self.size
        elif not callable(workers) and workers != -1:
            if not whole("workers", workers, least=0):
                raise ValueError("workers must be a positive number, -1 for all cores, or a map")
            self.size = int(workers)

    def __call__(self, xs: list, may_start: Callable[[], bool]) -> Iterator[tuple[int, Any]]:
        """After a failure no call starts. Those that are running finish before it is raised."""
        if callable(self._map) and not isinstance(self._owner, Executor | Pool):
            yield from enumerate(self._map(self._task, xs) if may_start() else ())
            return
        running: dict[Future, int] = {}
        waiting, failure = list(enumerate(xs))[::-1], None
        try:
            while True:
                while waiting and len(running) < self.size and failure is None and may_start():
                    row, x = waiting.pop()
                    running[self._submit(x, next(self.seeds))] = row
                if not running:
                    break
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    row = running.pop(future)
                    if future.exception() is None:
                        yield row, future.result()
                    elif failure is None:
                        failure = future.exception()
        finally:
            for future in running:
                future.cancel()
        if failure is not None:
            raise failure

    def _submit(self, *arguments: Any) -> Future:
        if not isinstance(self._owner, Pool):
            return (self._owner or self._processes).submit(self._task, *arguments)
        future: Future = Future()
        future.set_running_or_notify_cancel()
        self._owner.apply_async(self._task, arguments, {}, future.set_result, future.set_exception)
        return future

    @cached_property
    def _processes(self) -> Executor:
        from loky import ProcessPoolExecutor

        threads = str(max(1, (os.process_cpu_count() or 1) // self.size))
        lifeline, _ = map(self._stack.enter_context, Pipe(duplex=False))
        executor = ProcessPoolExecutor(
            self.size,
            initializer=_follow_parent,
            initargs=(lifeline,),
            env={name: os.environ.get(name, threads) for name in THREAD_LIMITS},
        )
        self._stack.callback(executor.shutdown, kill_workers=True)
        return executor


def _follow_parent(lifeline: Any) -> None:
    """End this process when the pipe closes, which the system does when the parent dies."""

    def watch() -> None:
        with suppress(OSError):
            lifeline.poll(None)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class Task:
    """The objective, as it is sent to workers.

    Copies of a random generator would all repeat the same draws. So each process unpickles the
    objective once, and reseeds every generator that it can reach before each call.
    """

    def __init__(self, f: Callable, generators: list | None = None) -> None:
        self._f = f
        self._generators = [(g, zlib.crc32(cloudpickle.dumps(g))) for g in generators or ()]

    def __call__(self, x: Any, seed: Any = None) -> Any:
        entropy = np.random.SeedSequence(seed).generate_state(4) if self._generators else ()
        for generator, mark in self._generators:
            if isinstance(generator, random.Random):
                generator.seed(f"{mark}{entropy}")
            else:
                generator.state = type(generator)([mark, *entropy]).state
        return self._f(x)

    @cached_property
    def _parcel(self) -> tuple[str, int, bytes]:
        try:
            return uuid4().hex, os.getpid(), cloudpickle.dumps(self._f)
        except Exception as error:
            raise TypeError(f"the objective cannot be sent to workers: {error}") from error

    def __reduce__(self) -> tuple:
        return _unpacked, self._parcel


_tasks: dict[str, Task] = {}  # the latest that this process has received
_unpacking = threading.Lock()


def _unpacked(name: str, sender: int, pickled: bytes) -> Task:
    with _unpacking:
        if name not in _tasks:
            f = cloudpickle.loads(pickled)
            _tasks.clear()
            _tasks[name] = Task(f, [] if sender == os.getpid() else _generators(f))
            vars(_tasks[name])["_parcel"] = name, sender, pickled
        return _tasks[name]


def _generators(f: Callable) -> list:
    """The random generators that `f` refers to, at any remove outside the standard library."""
    reached, seen = [f], {id(f), id(sys.modules), id(globals())}
    for item in reached:
        if not (issubclass(type(item), ModuleType) and item.__name__ in sys.stdlib_module_names):
            for other in gc.get_referents(item):
                if gc.is_tracked(other) and id(other) not in seen:
                    seen.add(id(other))
                    reached.append(other)
    kinds = (np.random.BitGenerator, random.Random)
    return [g for g in reached if issubclass(type(g), kinds) and type(g) is not random.SystemRandom]
