"""Points that the surrogate expects to improve most (Jones, Schonlau and Welch 1998)."""

from functools import partial

import numpy as np
from scipy.special import erfcx, log_ndtr

from evostructure.learning.gauge import Gauge
from evostructure.learning.surrogate.model import Sample, Surrogate, noise_at_best, read
from evostructure.learning.surrogate.process import SAME, Process, correlation, distances
from evostructure.learning.surrogate.warps import RANKED
from evostructure.objective.archive import Archive
from evostructure.objective.feasibility import sample
from evostructure.search.auto.proposals.climbing import Climber

LEADERS, STRANGERS = 3, 64  # climbs start from the best points, and the best of some random ones
DOUBT = 2.0  # times the model's own standard deviation, where it has to go by ranks
GRAIN = 0.01  # the squared distance at which half of the fine detail is new
SMOOTH = 0.01  # the largest nugget of costs that are worth polishing
CLIMBS = 8  # at most, for one batch
CANDIDATES = 16  # from a climb, for each point that is picked among them
MOST_PENDING = 512  # the latest, which the surrogate takes into account


def log_improvement(gain: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The log of the mean of a normal variable's positive part, also far out in its tail."""
    z = np.clip(gain / np.sqrt(variance), -1e4, 1e4)
    far = -np.abs(z)
    tail = np.log1p(far * np.sqrt(np.pi / 2) * erfcx(-far / np.sqrt(2))) - z * z / 2
    tail -= np.log(2 * np.pi) / 2
    return np.log(variance) / 2 + np.where(z > 0, np.log(np.abs(z) + np.exp(tail)), tail)


class Improvement:
    """Failures have a surrogate of their own, so that they put no cliff into that of the costs.

    A pending point is believed to have its predicted cost, unless that would be a record.
    """

    def __init__(self, archive: Archive, rng: np.random.Generator) -> None:
        self.archive, self.rng, self._gauge = archive, rng, Gauge(archive)
        self._costs, self._failures = Surrogate(archive.space), Surrogate(archive.space, False)
        self._climber = Climber(archive.constraints, rng)

    @property
    def is_smooth(self) -> bool:
        return self._costs.nugget < SMOOTH

    def propose(self, count: int) -> np.ndarray:
        """Up to `count` new points, and none while all costs are equal."""
        archive, surrogate = self.archive, self._costs
        known, failed = read(archive)
        chosen = archive.points[:0]
        if not known.varies:
            return chosen
        self._learn(known, failed)
        process, unsettled = surrogate.process, np.vstack([failed, archive.pending[-MOST_PENDING:]])
        leaders = known.points[np.argsort(np.where(known.feasible, surrogate.means, np.inf))]
        leaders = leaders[: min(LEADERS + count // CLIMBS, known.feasible.sum())]
        for rows in np.array_split(np.arange(count), min(count, CLIMBS)):
            if len(unsettled):
                process = process.believing(surrogate.sites(unsettled), self._bar, surrogate.nugget)
            score = partial(self._score, process)
            strangers = sample(archive.constraints, STRANGERS, self.rng)
            strangers = strangers[np.argsort(-score(strangers))[: 1 + len(rows) // 4]]
            if not len(starts := np.vstack([leaders, strangers])):
                break
            pool, scores = self._climber.climb(score, starts)
            order = np.argsort(-scores)[: min(np.isfinite(scores).sum(), CANDIDATES * len(rows))]
            pool = pool[order][archive.is_new(np.vstack([chosen, pool[order]]))[len(chosen) :]]
            unsettled = pool[:1] if len(rows) == 1 else self._pick(process, pool, len(rows))
            chosen = np.vstack([chosen, unsettled])
        return chosen

    def _learn(self, known: Sample, failed: np.ndarray) -> None:
        surrogate, age = self._costs, self.archive.added
        surrogate.learn(known, age, noise_at_best(self._gauge, known))
        self._bar = surrogate.means[known.feasible if known.feasible.any() else ...].min()
        self._may_fail = bool(len(failed))
        if self._may_fail:
            points = np.vstack([known.points, failed])
            fails, ones = np.arange(len(points)) >= len(known.points), np.ones(len(points))
            self._failures.learn(Sample(points, 1.0 * fails, ones, ones > 0), age)

    def _score(self, process: Process, points: np.ndarray) -> np.ndarray:
        mean, variance, nearest = process.predict(self._costs.sites(points))
        hope = self._hope(mean, variance, nearest, self._log_success(points))
        return np.where(nearest < SAME, -np.inf, hope)

    def _hope(
        self, mean: np.ndarray, variance: np.ndarray, nearest: np.ndarray, log_success: np.ndarray
    ) -> np.ndarray:
        """Less for a point whose value would be mostly noise (Huang et al. 2006).

        Fine detail is worth a try, but not a hair's breadth from the `nearest` point. Where points
        fail the model never learns, so its doubt there counts for little.
        """
        surrogate, unit = self._costs, self._costs.process.variance
        detail = surrogate.detail * nearest / (nearest + GRAIN)
        variance, noise = variance + unit * detail, unit * (surrogate.nugget - detail)
        fresh = variance / (variance + noise + np.sqrt(noise * (variance + noise)))
        doubt = (DOUBT if surrogate.warp == RANKED else 1) * np.exp(log_success.clip(-10))
        return log_improvement(self._bar - mean, variance * doubt**2) + np.log(fresh) + log_success

    def _log_success(self, points: np.ndarray) -> np.ndarray:
        if not self._may_fail:
            return np.zeros(len(points))
        failures = self._failures
        mean, variance, _ = failures.process.predict(failures.sites(points))
        border = (failures.targets[0] + failures.targets[-1]) / 2
        return log_ndtr((border - mean) / np.sqrt(variance))

    def _pick(self, process: Process, pool: np.ndarray, count: int) -> np.ndarray:
        """The best of the pool in turn, each of which leaves less to learn from those near it."""
        sites = self._costs.sites(pool)
        mean, variance, nearest = process.predict(sites)
        explained, taken = process.explain(distances(sites, process.sites)), np.zeros(len(pool))
        log_success = self._log_success(pool)
        rows, updates = [], np.zeros((count, len(pool)))
        for update in updates[: len(pool)]:
            rows.append(row := (self._hope(mean, variance, nearest, log_success) + taken).argmax())
            squares = distances(sites, sites[[row]])[:, 0]
            prior, nearest = correlation(squares), np.minimum(nearest, squares)
            shared = process.variance * (prior - explained[:, row] @ explained)
            shared -= updates[:, row] @ updates
            deviation = np.sqrt(variance[row] + process.variance * max(self._costs.nugget, 1e-6))
            update[:] = shared / deviation
            mean = mean + update * max(self._bar - mean[row], 0) / deviation
            variance, taken[row] = np.maximum(variance - update**2, 1e-6 * variance), -np.inf
        return pool[rows]
