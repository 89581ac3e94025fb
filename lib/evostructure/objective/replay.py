"""A run's use of its journal: what is paid for already, and recording what is new."""

import os
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import ExitStack, closing

import numpy as np

from evostructure.objective.archive import keys
from evostructure.objective.calling import Arrivals, Caller
from evostructure.objective.checks import Seed
from evostructure.objective.constraints import Constraints
from evostructure.objective.identity import check_objective
from evostructure.objective.journal import Journal, Rows, state_of
from evostructure.objective.spaces import Domain


class Replay:
    """Hands a journal's values to a search that asks for its points again, each once.

    Attributes
    ----------
    paid : the number of evaluations that the journal held.
    source : the run's random generator, which is the journal's if none was given.
    """

    def __init__(self, path: str | os.PathLike, space: Domain, rng: Seed, stack: ExitStack) -> None:
        self._journal = journal = stack.enter_context(closing(Journal(path, space)))
        journal.lock()
        adopt = rng is None and journal.run
        self.source = journal.generator() if adopt else np.random.default_rng(rng)
        self._seed, self._rows = state_of(self.source), journal.read()
        own = ~self._rows.given
        self._points, self._values = self._rows.points[own], self._rows.values[own]
        self.paid, self._exact = len(self._values), True
        self._waiting: defaultdict[bytes, deque[int]] = defaultdict(deque)
        self._rows_by_key = dict(zip(keys(self._points), range(self.paid)))
        self._used = np.zeros(self.paid, bool)
        self._over = self._diverged = False

    def start(
        self,
        name: str,
        call: Caller,
        budget: int,
        data: tuple[np.ndarray, np.ndarray],
        constraints: Constraints,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Check the objective, and only then write to the file. Return all the earlier data."""
        rows = constraints.allowed(self._points)  # they may be tighter than they were
        self._exact = check_objective(
            lambda point: next(call(point[None], lambda: True))[0],
            self._journal,
            self._points[rows],
            self._values[rows],
            budget,
        )
        self._journal.prepare(name, self._seed)
        return _merged(self._journal, self._rows, *data)

    @property
    def same_seed(self) -> bool:
        return self._seed == self._journal.run["seed"]

    def answers(
        self, batch: np.ndarray, call: Callable[[np.ndarray], Arrivals], room: Callable[[], int]
    ) -> Arrivals:
        """The recorded values, then new ones as they are committed, for `room()` rows in all."""
        known = self._next(batch)
        repeats = {row: value for row, value in self._exactly(batch).items() if row not in known}
        if repeats and self._used.all():  # past the record, as an unbroken run would write them
            self._journal.write(batch[list(repeats)], repeats.values())
        known |= repeats
        missing = [row for row in range(len(batch)) if row not in known]
        missing = missing and missing[: max(0, room() - len(known))]
        yield known
        for more in call(batch[missing]) if missing else ():
            arrived = {missing[row]: value for row, value in more.items()}
            try:
                self._journal.write(batch[list(arrived)], arrived.values())
            finally:  # a value that cannot be written still counts
                yield arrived

    def known(self, points: np.ndarray) -> dict[int, float]:
        """The values that cost a search nothing, because it has left the journal's course."""
        return self._exactly(points) if self._diverged else {}

    def rest(self) -> tuple[np.ndarray, np.ndarray]:
        """End the replay, and give up the points and values that it has not reached."""
        rows = np.flatnonzero(() if self._over else ~self._used)
        self._over, self._diverged = True, self._diverged or bool(len(rows))
        return self._points[rows], self._values[rows]

    def _next(self, points: np.ndarray) -> dict[int, float]:
        """For each point, the first of its recorded values that has not been handed out."""
        if self._over:
            return {}
        if not self._waiting:
            for row, key in enumerate(keys(self._points)):
                self._waiting[key].append(row)
        known = {}
        for place, key in enumerate(keys(points)):
            if waiting := self._waiting.get(key):
                self._used[row := waiting.popleft()] = True
                known[place] = float(self._values[row])
        return known

    def _exactly(self, points: np.ndarray) -> dict[int, float]:
        """The recorded values of the points, if the objective would only give them again."""
        rows = enumerate(map(self._rows_by_key.get, keys(points) if self._exact else ()))
        return {place: float(self._values[row]) for place, row in rows if row is not None}


def _merged(
    journal: Journal, rows: Rows, points: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """All the data that cost no budget. New data is stored, and replaces old at the same points.

    A row that the journal holds as an evaluation is not entered twice.
    """
    paid = set(zip(keys(rows.points[~rows.given]), map(repr, rows.values[~rows.given].tolist())))
    fresh = [pair not in paid for pair in zip(keys(points), map(repr, values.tolist()))]
    points, values = points[fresh], values[fresh]
    new = set(keys(points))
    replaced = rows.given & np.array([key in new for key in keys(rows.points)], bool)
    if not np.array_equal(rows.values[replaced], values, equal_nan=True):
        with journal.transaction():
            journal.forget(rows.ids[replaced])
            journal.write(points, values.tolist(), given=True)
    kept = rows.given & ~replaced
    return np.vstack([rows.points[kept], points]), np.append(rows.values[kept], values)
