"""Resuming a run from its journal: is this the same objective, and what is paid for already?"""

from collections import defaultdict, deque
from collections.abc import Callable

import numpy as np

from evostructure.objective.archive import Archive, keys
from evostructure.objective.journal import Journal, Rows

CHECKS = 3  # the most calls that test the objective
FALSE_ALARM = 5e-4  # the chance that a point's noise is taken for a change
ROUNDING = 1e-12  # the relative difference that another machine may make


class Replay:
    """Hands a journal's values to a search that asks for its points again, each once."""

    def __init__(self, rows: Rows) -> None:
        self._points, self._values = rows.points[~rows.given], rows.values[~rows.given]
        self.paid = len(self._values)
        self.exact = True  # a point that is asked for once more then needs no call
        self._waiting: defaultdict[bytes, deque[int]] = defaultdict(deque)
        for row, key in enumerate(keys(self._points)):
            self._waiting[key].append(row)
        self._used = np.zeros(self.paid, bool)
        self._last = {key: waiting[-1] for key, waiting in self._waiting.items()}

    def recall(self, points: np.ndarray) -> dict[int, float]:
        """The recorded value of each row that has one."""
        known = {}
        for place, key in enumerate(keys(points) if self._last else ()):
            if waiting := self._waiting.get(key):
                self._used[row := waiting.popleft()] = True
                known[place] = float(self._values[row])
            elif self.exact and key in self._last:
                known[place] = float(self._values[self._last[key]])
        return known

    def rest(self) -> tuple[np.ndarray, np.ndarray]:
        """End the replay, and give up the points and values that it has not reached."""
        rows = np.flatnonzero(~self._used) if self._waiting else np.empty(0, int)
        self._waiting.clear()
        return self._points[rows], self._values[rows]


def check_objective(
    call: Callable[[np.ndarray], float], journal: Journal, rows: Rows, calls: int
) -> bool:
    """Refuse an objective that no longer gives the recorded values. Return whether it is exact.

    An exact objective is asked at the lowest, the highest and the latest point. Noise is judged at
    one point, from the journal's repeats and from new ones, so a change far below it goes unseen.
    """
    record = Archive(journal.space)
    record.add(rows.points[~rows.given], rows.values[~rows.given])
    if not len(record):
        return True
    points, distinct, calls = record.points, record.distinct(), min(calls, CHECKS)
    noisy = np.flatnonzero(distinct.scatter)
    if len(noisy):
        probes = distinct.rows[noisy[np.argsort(-distinct.counts[noisy], kind="stable")]]
    elif len(distinct.rows):
        probes = distinct.rows[np.array([distinct.costs.argmin(), distinct.costs.argmax(), -1])]
    else:
        probes = np.zeros(1, int)
    floor = ROUNDING * np.median(np.abs(distinct.costs[:20])) if len(distinct.rows) else 0.0
    for spent, row in enumerate(list(dict.fromkeys(probes))[:calls], 1):
        old, new = record.values[(points == points[row]).all(axis=1)], [call(points[row])]
        if not len(noisy) and np.isclose(new, old, ROUNDING, floor, equal_nan=True).any():
            continue
        new += [call(points[row]) for _ in range(calls - spent)]
        if not _same_mean(old[np.isfinite(old)], np.array(new)):
            raise ValueError(
                f"the objective has changed since the journal {journal.path} was written: at "
                f"{journal.space.decode(points[row])!s:.200} it gave {old[0]:.15g}, and now "
                f"{new[0]:.15g}. Give this run another file"
            )
        return False
    return True


def _same_mean(old: np.ndarray, new: np.ndarray) -> bool:
    """Student's test. Without any scatter, the means must agree."""
    from scipy.special import stdtrit

    new = new[np.isfinite(new)]
    if not len(old) or not len(new) or (freedom := len(old) + len(new) - 2) < 1:
        return False
    variance = (len(old) * old.var() + len(new) * new.var()) / freedom
    error = np.sqrt(variance * (1 / len(old) + 1 / len(new)))
    return abs(old.mean() - new.mean()) <= -stdtrit(freedom, FALSE_ALARM / 2) * error


def merge_data(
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
