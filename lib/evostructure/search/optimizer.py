"""`Optimizer`: the search of `auto`, for experiments that no function runs."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evostructure.learning.gauge import Gauge
from evostructure.learning.structure import check_size
from evostructure.learning.surrogate.describe import describe, estimate, unexplained
from evostructure.objective.archive import Archive, keys
from evostructure.objective.checks import Seed, whole
from evostructure.objective.constraints import Constraints
from evostructure.objective.feasibility import repair
from evostructure.objective.journal import Goal, Journal, state_of
from evostructure.objective.pending import still_pending
from evostructure.objective.result import Result
from evostructure.objective.spaces import as_space
from evostructure.objective.tables import read_results
from evostructure.plots.frames import verbatim
from evostructure.search.auto.noise import first_repeat, repeats_owed
from evostructure.search.auto.proposer import Proposer

LARGEST_PLATE = 10_000
REPEAT_EVERY = 8  # under noise, one point in so many is a repeat
USUAL_BUDGET = 40  # assumed, where none is given
SUSPECT = 0.02  # of the spread of the values: less noise than this changes no decision
LOOK_AGAIN = 1.5  # times as many values as when noise was last looked for


class Optimizer:
    """Asks for points, and is told their values whenever they are known.

    Parameters
    ----------
    space, rng, constraints : as for `maximize`.
    maximize : whether larger values are better. By default, as in the journal, or else False.
    budget : the number of experiments that you plan in all. It guides the search, and is no limit.
    journal : an SQLite file that holds all that was told and all that is pending. Any number of
        optimisers may share it, now or after a restart.

    >>> from evostructure import Integer, Space
    >>> optimizer = Optimizer(Space({"layers": Integer(1, 4)}), maximize=True, rng=0)
    >>> plate = optimizer.ask(4)
    >>> optimizer.tell(plate, plate.layers % 4)
    >>> optimizer.result().x
    {'layers': 3}
    """

    def __init__(
        self,
        space: Any,
        maximize: bool | None = None,
        budget: int | None = None,
        rng: Seed = None,
        journal: str | os.PathLike | None = None,
        constraints: Any = None,
    ) -> None:
        if not isinstance(maximize, bool | np.bool_ | None):
            raise TypeError(f"maximize must be True or False, not {maximize!r}")
        self.space = as_space(space)
        check_size(self.space.n)
        self._budget = budget = None if budget is None else whole("budget", budget)
        rules = Constraints(self.space, constraints, rounded=True)
        self._path = None if journal is None else Path(journal).resolve()
        self._read, self._looked, self._improvements = 0, 0, list[tuple[int, float]]()

        source = np.random.default_rng(rng)
        with closing(Journal(self._path, self.space)) if self._path else nullcontext() as file:
            before = file.goal if file else Goal()
            if before.constrained and constraints is None:
                raise ValueError(
                    f"the campaign in {self._path} has constraints, which a file cannot hold: "
                    "give them again, or give constraints=[] to drop them"
                )
            goal = Goal(before.maximize if maximize is None else bool(maximize), bool(rules))
            self._archive = Archive(self.space, 1 if goal.maximize else -1, rules)
            if file:
                source = file.generator() if rng is None and file.run else source
                self._catch_up(file)
                file.prepare("told", state_of(source))
                file.goal = goal
        known = self._archive.added + len(self._archive.pending)
        entropy = source.integers(2**63, size=2).tolist() + [known] * bool(known)
        self._proposer = Proposer(self._archive, budget, np.random.default_rng(entropy))

    @property
    def pending(self) -> pd.DataFrame:
        """The points that were asked for and not yet told."""
        with self._journal():
            return verbatim(self.space.frame(self._archive.pending))

    def ask(self, n: int = 1) -> pd.DataFrame:
        """`n` distinct points to try next, none of them pending, with a column for each variable.

        A point that was told comes again only when no new one is left, or to measure noise.
        """
        n, archive = whole("n", n, most=LARGEST_PLATE), self._archive
        with self._journal() as file:
            repeats = self._repeats(n)
            points = (
                np.vstack([repeats, self._proposer.propose(n - len(repeats))])
                if n > len(repeats)
                else repeats
            )
            taken = {*keys(points), *keys(archive.pending)}
            for row in archive.ranking() if len(points) < n else ():
                point = archive.points[row : row + 1]
                wanted = len(points) < n and archive.constraints.feasible(point)[0]
                if wanted and (key := keys(point)[0]) not in taken:
                    points, taken = np.vstack([points, point]), taken | {key}
            if len(points) < n:
                within = " and meet the constraints" if archive.constraints else ""
                raise ValueError(
                    f"cannot ask for {n} points: only {len(points)} were found that are not "
                    f"pending{within}"
                )
            pending = np.vstack([archive.pending, points])
            if file:
                file.pending = pending
        archive.pending = pending
        return verbatim(self.space.frame(points))

    def tell(self, X: Any, y: Any) -> None:
        """Record the values `y` at the points `X`, asked for or not. NaN is a failed experiment.

        Columns are matched by name, and others are ignored. If any row is bad, none is recorded.
        """
        points, values = read_results(self.space, X, y, "what was told")
        with self._journal() as file:
            pending = still_pending(self.space, self._archive.pending, points)
            if file:
                file.write(points, values.tolist())
                file.pending = pending
        if not file:
            self._archive.pending = pending
            self._add(points, values)

    def result(self) -> Result:
        """The best point so far, with the fields that `maximize` returns."""
        with self._journal():
            archive = self._archive
        fields: dict = {"x": None, "fun": np.nan, "fun_se": 0.0, "nfev": archive.added}
        message = "Nothing has been told yet."
        if len(ranking := archive.ranking()):
            point, cost, error = archive.points[ranking[0]], archive.costs[ranking[0]], 0.0
            if Gauge(archive).noise:
                point, cost, error = estimate(archive)
            fields |= {"x": self.space.decode(point), "fun": float(-archive.sign * cost)}
            fields["fun_se"] = float(error)
            message = f"The best so far. Pending: {len(archive.pending) or 'none'}."
        elif len(archive):
            message = "Every experiment failed, or broke the constraints."
        fields |= {"success": bool(len(ranking)), "message": message}
        return Result.of(archive, self._improvements, **fields, structure=describe(archive))

    def __repr__(self) -> str:
        told, pending = self._archive.added, len(self._archive.pending)
        return f"<Optimizer: {self.space.n} variables, {told} told, {pending} pending>"

    def _repeats(self, n: int) -> np.ndarray:
        """The best points again: a share of each plate under noise, or one to look for noise."""
        archive, asked = self._archive, self._archive.added + len(self._archive.pending)
        count = 0
        if Gauge(archive).noise:
            count = (asked + n) // REPEAT_EVERY - asked // REPEAT_EVERY
        elif archive.added >= first_repeat(self._budget or USUAL_BUDGET):
            count = int(bool(repeats_owed(archive, archive.added)) and self._suspects_noise())
        if not count:
            return archive.points[:0]
        # One that was rounded off an equality is asked for on it, and will be rounded back.
        leaders = archive.points[archive.leaders()[:count]]
        leaders = repair(archive.constraints, leaders, self._proposer.rng)
        rows = {key: row for row, key in enumerate(keys(leaders))}
        return leaders[[row for key, row in rows.items() if key not in keys(archive.pending)]]

    def _suspects_noise(self) -> bool:
        """Whether the surrogate leaves a share of the values' spread unexplained."""
        if self._archive.added < self._looked * LOOK_AGAIN:
            return False
        self._looked = self._archive.added
        return unexplained(self._archive) > SUSPECT

    @contextmanager
    def _journal(self) -> Iterator[Journal | None]:
        """One transaction, which starts with all that any process has recorded."""
        if self._path is None:
            yield None
            return
        if not self._path.exists():
            raise FileNotFoundError(f"the journal {self._path} is gone")
        with closing(Journal(self._path, self.space, known=True)) as file, file.transaction():
            self._catch_up(file)
            yield file

    def _catch_up(self, file: Journal) -> None:
        rows = file.read(after=self._read)
        self._archive.pending = file.pending
        self._add(rows.points, rows.values)
        self._read = int(rows.ids.max(initial=self._read))

    def _add(self, points: np.ndarray, values: np.ndarray) -> None:
        archive = self._archive
        best = self._improvements[-1][1] if self._improvements else np.nan
        rows = archive.improving(points, values, best)
        self._improvements += zip((archive.added + rows + 1).tolist(), values[rows].tolist())
        archive.add(points, values)
