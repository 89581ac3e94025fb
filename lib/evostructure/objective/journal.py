"""A durable record of evaluations in SQLite, from which a run resumes.

Format 1, held in `PRAGMA user_version`:

- `run(objective, space, labels, seed)` has one row: the objective's name, the space's
  description, its variable names and options as JSON, and the random generator's state as JSON.
- `evaluations(id, point, value)` has one row for each evaluation, in order. A point is its raw
  bytes: one allele number a variable, or one little-endian float64. NaN is NULL.
"""

import json
import os
import re
import sqlite3
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from evostructure.objective.calling import Caller
from evostructure.objective.checks import Seed
from evostructure.objective.spaces import Box, Choices, Space

if TYPE_CHECKING:
    import pandas as pd

VERSION = 1
APPLICATION = int.from_bytes(b"evos")
_SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {APPLICATION};
    PRAGMA user_version = {VERSION};
    CREATE TABLE run (objective TEXT, space TEXT, labels TEXT, seed TEXT);
    CREATE TABLE evaluations (id INTEGER PRIMARY KEY, point BLOB NOT NULL, value);
"""


class Journal:
    """Answers from the file what it can, and commits every other value as it arrives."""

    def __init__(self, path: str | os.PathLike, objective: str, space: Space, rng: Seed) -> None:
        self.rng = np.random.default_rng(rng)
        self._database = _connect(path, "rwc")
        try:
            self._open(path, objective, space, adopt_seed=rng is None)
        except BaseException:
            self._database.close()
            raise
        self._recorded: dict[bytes, deque[float]] = defaultdict(deque)
        for point, value in _evaluations(self._database):
            self._recorded[point].append(value)
        self._paid = {point: values[-1] for point, values in self._recorded.items()}
        self._previous = b""

    def _open(self, path: Any, objective: str, space: Space, adopt_seed: bool) -> None:
        # An object's address differs between processes, so it is no part of the description.
        description = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(space))
        if _is_empty(self._database):
            seed = json.dumps(self.rng.bit_generator.state, default=np.ndarray.tolist)
            self._database.executescript(_SCHEMA)
            row = (objective, description, _labels(space), seed)
            self._database.execute("INSERT INTO run VALUES (?, ?, ?, ?)", row)
            self._database.commit()
        run = _run(self._database, path)
        for column, wanted in {"objective": objective, "space": description}.items():
            if run[column] != wanted:
                raise ValueError(
                    f"the journal {path} belongs to the {column} {run[column]:.200}, "
                    f"not {wanted:.200}: give this run another file"
                )
        if adopt_seed:
            state = json.loads(run["seed"])
            self.rng = np.random.Generator(getattr(np.random, state["bit_generator"])())
            self.rng.bit_generator.state = state
        # A commit to the write-ahead log survives a killed process, and costs no disk flush.
        self._database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")

    def values(self, call: Caller, points: np.ndarray) -> Iterator[float]:
        keys = [point.tobytes() for point in points]
        known = [self._recall(key) for key in keys]
        missing = [value is None for value in known]
        fresh = call(points[missing]) if any(missing) else iter(())
        for key, value in zip(keys, known):
            if value is None:
                value = next(fresh)
                self._database.execute("INSERT INTO evaluations VALUES (NULL, ?, ?)", (key, value))
            yield value

    def _recall(self, key: bytes) -> float | None:
        """A recorded value. The same point twice in a row measures noise, so each has its own."""
        repeated, self._previous = key == self._previous, key
        if self._recorded.get(key):
            return self._recorded[key].popleft()
        return None if repeated else self._paid.get(key)

    def close(self) -> None:
        """Fold the log into the file, which can then be copied or read from anywhere."""
        with suppress(sqlite3.OperationalError):  # another process still has it open
            self._database.execute("PRAGMA journal_mode = DELETE")
        self._database.close()


def read_journal(path: str | os.PathLike) -> "pd.DataFrame":
    """A journal's evaluations in order: one column for each variable, and the value as `fun`."""
    import pandas as pd

    if not Path(path).is_file():
        raise FileNotFoundError(f"there is no journal at {path}")
    with closing(_connect(path, "rw")) as database:
        labels = json.loads(_run(database, path)["labels"])
        rows = list(_evaluations(database))
    names = labels["names"]
    points = np.frombuffer(b"".join(row[0] for row in rows), labels["dtype"])
    frame = pd.DataFrame(points.reshape(-1, len(names)), columns=names)
    for name, options in zip(names, labels["options"]):
        frame[name] = [options[allele] for allele in frame[name]]
    frame = frame if labels["options"] or points.dtype.kind == "f" else frame.astype(np.int64)
    frame.insert(len(names), "fun", np.array([row[1] for row in rows]), allow_duplicates=True)
    return frame.set_axis(pd.RangeIndex(1, len(rows) + 1, name="nfev"))


def _labels(space: Space) -> str:
    labels = {
        "dtype": "<f8" if isinstance(space, Box) else "u1",
        "names": [str(name) for name in space.names or (f"x{i}" for i in range(space.n))],
        "options": space.options if isinstance(space, Choices) else [],
    }
    return json.dumps(labels, default=lambda x: x.item() if isinstance(x, np.generic) else repr(x))


def _connect(path: Any, mode: str) -> sqlite3.Connection:
    uri = f"{Path(path).resolve().as_uri()}?mode={mode}"
    try:
        database = sqlite3.connect(uri, uri=True, isolation_level=None)
        _is_empty(database)
    except sqlite3.DatabaseError as error:
        raise ValueError(f"cannot use {path} as a journal: {error}") from None
    return database


def _is_empty(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM sqlite_master").fetchall()


def _run(database: sqlite3.Connection, path: Any) -> dict[str, str]:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
        raise ValueError(f"{path} is not an evostructure journal")
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise ValueError(f"the journal {path} has format version {version}: upgrade evostructure")
    cursor = database.execute("SELECT * FROM run")
    return dict(zip([column[0] for column in cursor.description], cursor.fetchall()[0]))


def _evaluations(database: sqlite3.Connection) -> Iterator[tuple[bytes, float]]:
    for point, value in database.execute("SELECT point, value FROM evaluations ORDER BY id"):
        yield point, np.nan if value is None else value
