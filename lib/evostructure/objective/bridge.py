"""The Python side of the tally: what kernels reach by address, and what they hand back."""

from collections.abc import Callable

import numpy as np

from evostructure._jit import Pinned
from evostructure.objective.archive import Archive
from evostructure.objective.calling import native, number
from evostructure.objective.memory import Memory
from evostructure.objective.tally import TALLY, Tally, fitness_of

LOG_BYTES = 2**18  # of points that kernels collect between two of Python's turns


class Bridge:
    """Keeps the archive, the kernels' log and their memory in step.

    Kernels call `f` themselves. If it is None they ask `host` for the values of rows instead.
    """

    def __init__(
        self, archive: Archive, f: Callable | None, host: Callable, *hooks: Callable[[bytes], float]
    ) -> None:
        self._archive, space = archive, archive.space
        decode, dtype = space.decode, space.dtype

        def direct(raw: bytes) -> float:
            return number(f(decode(np.frombuffer(raw, dtype))))  # type: ignore[misc]

        def hosted(raw: bytes) -> float:
            values = host(np.frombuffer(raw, dtype)[None].copy())
            return float(fitness_of(values, archive.sign)[0])

        # Kernels hold these by address, so they are kept alive here.
        self._native = None if f is None else native(f, space)
        self._hooks = (hosted if f is None else direct, *hooks)
        self.tally: Tally = np.zeros(1, TALLY)[0]
        self.tally["data"], self.tally["on_best"], self.tally["on_poll"] = map(id, self._hooks)
        self.tally["sign"], self.tally["hosted"] = archive.sign, f is None
        self.tally["best"] = self.tally["target"] = np.nan
        self.tally["untried"] = np.inf
        self.memory: Memory | None = None
        self._log: Pinned | None = None
        if self._native:
            self.tally["function"], self.tally["data"] = self._native[:2]
        elif space.is_discrete:
            self._keep_log()

    @property
    def archive(self) -> Archive:
        if self._log and (logged := self.tally["logged"]):
            self._archive.add(*(column[:logged] for column in self._log.value))
            self.tally["logged"] = 0
        return self._archive

    def remember(self) -> None:
        """Start the memory, with all that the archive holds."""
        if not self.memory:
            self.memory, self.tally["untried"] = Memory(), self._archive.space.count
            self._keep_log()
            self._memorise(self.memory, self.archive.points, self.archive.values)

    def store(self, points: np.ndarray, values: np.ndarray) -> None:
        """Take in rows that no kernel has recorded."""
        self.archive.add(points, values)
        if self.memory:
            self._memorise(self.memory, points, values)

    def room(self) -> float:
        """Make room in the log and the memory, and return the evaluations for which it will do."""
        added = self.archive.added
        room = len(self._log.value[1]) if self._log else np.inf
        if self.memory:
            self.memory.reserve(added)
            self.tally["memory"] = self.memory.address
            room = min(room, self.memory.room - added)
        return room

    def _memorise(self, memory: Memory, points: np.ndarray, values: np.ndarray) -> None:
        due = self.tally["nfev"] + self.room()
        self.tally["next_poll"] = min(self.tally["next_poll"], due)
        self.tally["untried"] -= memory.store(points, fitness_of(values, self._archive.sign))

    def _keep_log(self) -> None:
        if not self._log:
            n = self._archive.space.n
            rows = 1 + LOG_BYTES // n
            self._log = Pinned((np.empty((rows, n), np.uint8), np.empty(rows)))
            self.tally["log"] = self._log.address
