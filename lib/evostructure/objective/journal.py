"""The archive on disk: one SQLite file. `PRAGMA user_version` holds its format, which is 2.

- `run(objective, space, labels, seed)` has one row: the first objective's name, the space's
  description, its variables' names and options as JSON, and the random generator's state as JSON.
- `evaluations(id, point, value, given)` has a row for each value, in order of arrival. NaN is NULL.
  `given` is 1 for a row of `data`, which cost no budget.
- `pending(point)` has a row for each point that was asked for and not yet told.
- `goal(maximize, constrained)` has at most one row, for the latest `Optimizer`. None is all 0.

A point is one byte a variable if all are lists of options, and otherwise one little-endian float64
a variable. Each holds a number's value, or an option's place in its list.
"""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evostructure.objective.archive import keys
from evostructure.objective.spaces import Bits, Box, Domain, table
from evostructure.objective.variables import LARGEST_INTEGER, Integer, Options, Real, plain

if TYPE_CHECKING:
    import pandas as pd

APPLICATION = int.from_bytes(b"evos")
# The statements that lead to each format from the one before.
FORMATS = [
    [
        f"PRAGMA application_id = {APPLICATION}",
        "CREATE TABLE run (objective TEXT, space TEXT, labels TEXT, seed TEXT)",
        "CREATE TABLE evaluations (id INTEGER PRIMARY KEY, point BLOB NOT NULL, value)",
    ],
    [
        "ALTER TABLE evaluations ADD COLUMN given INTEGER NOT NULL DEFAULT 0",
        "CREATE TABLE pending (point BLOB NOT NULL)",
        "CREATE TABLE goal (maximize INTEGER NOT NULL, constrained INTEGER NOT NULL)",
    ],
]
FLUSH = 0.05  # seconds of work, from which a commit waits for the disk and survives a power cut
WAIT = 60  # seconds, for another process to finish a commit or a read


class Rows(NamedTuple):
    ids: np.ndarray
    points: np.ndarray
    values: np.ndarray
    given: np.ndarray


class Goal(NamedTuple):
    maximize: bool = False
    constrained: bool = False


class Journal:
    """An open journal. Nothing is written to it before `prepare`.

    Every page of the file is checked, unless it is `known` from an earlier opening.
    """

    def __init__(self, path: str | os.PathLike, space: Domain, known: bool = False) -> None:
        self.path, self.space = Path(path).resolve(), space
        self._logs = [i for i, variable in enumerate(space.variables) if variable.log]
        self._committed = -FLUSH
        self._flushing: bool | None = None
        if not self.path.parent.is_dir():
            raise FileNotFoundError(f"the journal's folder, {self.path.parent}, does not exist")
        for place in filter(Path.exists, (self.path, self.path.parent)):
            if not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
                raise PermissionError(f"cannot write the journal {path}: {place} is read-only")
        with ExitStack() as stack, explained(self.path):
            self._database = stack.enter_context(closing(_connect(self.path)))
            self.run = _run(self._database, self.path, known)
            self._check_space()
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()

    def lock(self) -> None:
        """Keep out every other run until `close`. The system frees the lock if we are killed."""
        path = self.path.with_name(f"{self.path.name}-lock")
        lock = self._stack.enter_context(closing(sqlite3.connect(path, timeout=0)))
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise ValueError(f"the journal {self.path} is in use by another run") from None
        self._stack.callback(path.unlink, missing_ok=True)
        self._stack.callback(lock.close)

    def generator(self) -> np.random.Generator:
        """The random generator with which the journal began."""
        state = json.loads(self.run["seed"])
        rng = np.random.Generator(getattr(np.random, state["bit_generator"])())
        rng.bit_generator.state = state
        return rng

    def prepare(self, objective: str, seed: str) -> None:
        """Start an empty file, or bring one of an earlier format up to date."""
        if self.run and _version(self._database) == len(FORMATS):
            return
        with explained(self.path):  # format 1 kept a write-ahead log, which is a second file
            self._database.execute("PRAGMA journal_mode = DELETE")
        with self.transaction() as database:
            version = _version(database)
            for statements in FORMATS[version:]:
                for statement in statements:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {len(FORMATS)}")
            if not version:
                row = (objective, _description(self.space), _labels(self.space), seed)
                database.execute("INSERT INTO run VALUES (?, ?, ?, ?)", row)
            self.run = _run(database, self.path)
        self._check_space()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block is written, or none of it. No other process writes meanwhile."""
        database, costly = self._database, monotonic() - self._committed > FLUSH
        if database.in_transaction:
            yield database
            return
        with explained(self.path), database:
            if costly != self._flushing:
                database.execute(f"PRAGMA synchronous = {'NORMAL' if costly else 'OFF'}")
                self._flushing = costly
            database.execute("BEGIN IMMEDIATE")
            yield database
        self._committed = monotonic()

    def read(self, after: int = 0) -> Rows:
        """The rows whose id is above `after`."""
        rows = _rows(self._database if self.run else None, self.path, _layout(self.space), after)
        return rows._replace(points=self._coordinates(rows.points))

    def write(self, points: np.ndarray, values: Any, given: bool = False) -> None:
        rows = [(key, value, given) for key, value in zip(self._keys(points), values)]
        with self.transaction() as database:
            database.executemany("INSERT INTO evaluations VALUES (NULL, ?, ?, ?)", rows)

    def forget(self, ids: np.ndarray) -> None:
        with self.transaction() as database:
            database.executemany("DELETE FROM evaluations WHERE id = ?", ids[:, None].tolist())

    @property
    def pending(self) -> np.ndarray:
        query = "SELECT point FROM pending ORDER BY rowid"
        rows = self._database.execute(query) if _version(self._database) > 1 else []
        blobs = [row[0] for row in rows]
        return self._coordinates(_points(blobs, _layout(self.space), self.path))

    @pending.setter
    def pending(self, points: np.ndarray) -> None:
        with self.transaction() as database:
            database.execute("DELETE FROM pending")
            database.executemany("INSERT INTO pending VALUES (?)", zip(self._keys(points)))

    @property
    def goal(self) -> Goal:
        with explained(self.path):
            stored = self.run and _version(self._database) > 1
            row = self._database.execute("SELECT * FROM goal").fetchone() if stored else None
        return Goal(*map(bool, row or ()))

    @goal.setter
    def goal(self, goal: Goal) -> None:
        if goal != self.goal:
            with self.transaction() as database:
                database.execute("DELETE FROM goal")
                database.execute("INSERT INTO goal VALUES (?, ?)", goal)

    def _check_space(self) -> None:
        if not self.run:
            return
        stored = self.run["space"], json.loads(self.run["labels"])["names"]
        for theirs, ours in zip(stored, (_description(self.space), _names(self.space))):
            if theirs != ours:
                raise ValueError(
                    f"the journal {self.path} belongs to the space {theirs!s:.200}, "
                    f"not {ours!s:.200}: give this run another file"
                )

    def _keys(self, points: np.ndarray) -> list[bytes]:
        stored = points.astype(_layout(self.space).base)
        for i in self._logs:
            stored[:, i] = list(map(self.space.variables[i].decode, stored[:, i].tolist()))
        return keys(stored)

    def _coordinates(self, stored: np.ndarray) -> np.ndarray:
        points = stored.astype(self.space.dtype)
        for i in self._logs:
            points[:, i] = self.space.variables[i].encode(points[:, i])
        if not ((self.space.lower <= points) & (points <= self.space.upper)).all():
            raise ValueError(f"the journal {self.path} is damaged: a point is outside the space")
        return points


def read_journal(path: str | os.PathLike) -> pd.DataFrame:
    """A journal's evaluations in order: one column for each variable, and the value as `fun`."""
    import pandas as pd

    path = Path(path).resolve()
    if not path.is_file() or not path.stat().st_size:
        raise FileNotFoundError(f"there is no journal at {path}")
    with explained(path), closing(_connect(path)) as database:
        labels = json.loads(_run(database, path)["labels"])
        names = labels["names"]
        rows = _rows(database, path, np.dtype((labels["dtype"], (len(names),))), 0)
    if labels["options"]:
        kinds = {"real": Real(0, 1), "integer": Integer(0, LARGEST_INTEGER)}
        variables: list = [
            kinds[kind] if isinstance(kind, str) else Options(name, kind)
            for name, kind in zip(names, labels["options"])
        ]
        frame = table(names, variables, rows.points)
    else:
        kind = float if rows.points.dtype.kind == "f" else np.int64
        frame = pd.DataFrame(rows.points.astype(kind), columns=names)
    frame.insert(len(names), "fun", rows.values, allow_duplicates=True)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="nfev"))


def state_of(rng: np.random.Generator) -> str:
    return json.dumps(rng.bit_generator.state, default=np.ndarray.tolist)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Say which file an error of SQLite's is about."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise ValueError(f"cannot use {path} as a journal: {error}") from None
    except sqlite3.DatabaseError as error:
        raise ValueError(f"{path} is damaged, or is not a journal: {error}") from None


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=WAIT, isolation_level=None)


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _run(database: sqlite3.Connection, path: Path, known: bool = False) -> dict[str, str]:
    """The row of `run` in a sound journal, and nothing for an empty file."""
    size = path.stat().st_size  # SQLite takes a file of one byte for an empty one
    application = database.execute("PRAGMA application_id").fetchone()[0]
    if not application and not (size and path.stat().st_size):
        return {}
    if application != APPLICATION:
        raise ValueError(f"{path} is damaged, or is not an evostructure journal")
    if (version := _version(database)) > len(FORMATS):
        raise ValueError(f"the journal {path} has format version {version}: upgrade evostructure")
    report = "ok" if known else database.execute("PRAGMA quick_check(1)").fetchone()[0]
    rows = database.execute("SELECT * FROM run WHERE json_valid(labels) AND json_valid(seed)")
    if report != "ok" or not (row := rows.fetchall()):
        cause = "its header is missing" if report == "ok" else report
        raise ValueError(f"the journal {path} is damaged: {cause}")
    return dict(zip(("objective", "space", "labels", "seed"), row[0]))


def _rows(database: sqlite3.Connection | None, path: Path, layout: np.dtype, after: int) -> Rows:
    rows = []
    if database:
        given = "given" if _version(database) > 1 else "0"
        query = f"SELECT id, point, value, {given} FROM evaluations WHERE id > ? ORDER BY id"
        with explained(path):
            rows = database.execute(query, (after,)).fetchall()
    ids, blobs, values, flags = zip(*rows) if rows else [()] * 4
    if not set(map(type, values)) <= {float, int, type(None)}:
        raise ValueError(f"the journal {path} is damaged: a value is not a number")
    points = _points(blobs, layout, path)
    return Rows(np.array(ids, int), points, np.array(values, float), np.array(flags, bool))


def _points(blobs: Any, layout: np.dtype, path: Path) -> np.ndarray:
    if not all(type(blob) is bytes and len(blob) == layout.itemsize for blob in blobs):
        raise ValueError(f"the journal {path} is damaged: a point has the wrong length")
    return np.frombuffer(b"".join(blobs), layout)


def _layout(space: Domain) -> np.dtype:
    return np.dtype(("u1" if space.is_discrete else "<f8", (space.n,)))


def _description(space: Domain) -> str:
    """An object's address differs between processes, so it is left out."""
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr(space))


def _names(space: Domain) -> list[str]:
    return list(map(str, space.labels))


def _labels(space: Domain) -> str:
    variables = [] if isinstance(space, Bits | Box) else space.variables
    labels = {
        "dtype": "u1" if space.is_discrete else "<f8",
        "names": _names(space),
        "options": [
            list(map(plain, v.values)) if isinstance(v, Options) else type(v).__name__.lower()
            for v in variables
        ],
    }
    return json.dumps(labels, default=repr)
