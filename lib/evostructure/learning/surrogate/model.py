"""The surrogate: a Gaussian process over warped costs, which learns how much variables matter."""

from typing import NamedTuple

import numpy as np

from evostructure.learning.gauge import HUGE, Gauge
from evostructure.learning.surrogate import likelihood
from evostructure.learning.surrogate.features import Features, widths
from evostructure.learning.surrogate.process import Process, distances, whitener
from evostructure.learning.surrogate.warps import PLAIN, choose, warps
from evostructure.objective.archive import Archive
from evostructure.objective.spaces import Domain

MOST_POINTS = 256  # in a model, whose time grows with their cube
MOST_FEATURES = 2048
GROWTH = 1.15  # of the data, after which the parameters are fitted again
STEPS = 10  # in one fit, which starts from the last
PENALTY = 100  # times the range of the other costs, past which the highest stands for a failure


class Sample(NamedTuple):
    """Distinct points, each with the mean and the number of its costs."""

    points: np.ndarray
    costs: np.ndarray
    counts: np.ndarray
    feasible: np.ndarray

    def take(self, rows: np.ndarray) -> Sample:
        return Sample(*(column[rows] for column in self))

    @property
    def varies(self) -> bool:
        return len(self.costs) > 1 and self.costs.min() / 2 < self.costs.max() / 2


def can_model(space: Domain) -> bool:
    return widths(space).sum() <= MOST_FEATURES


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def read(archive: Archive, best_share: float = 0.5) -> tuple[Sample, np.ndarray]:
    """The points to model, and those that failed.

    A large archive gives its best points, then its latest, and others from all through the run.
    """
    rows, costs, counts, _ = archive.distinct()
    usable = np.abs(costs) < HUGE
    if len(levels := np.unique(costs[usable])) > 2:
        usable &= costs - levels[-2] <= PENALTY * (levels[-2] - levels[0])
    failed = np.append(rows[~usable], np.flatnonzero(~np.isfinite(archive.values)))
    kept, feasible = np.flatnonzero(usable), archive.feasible[rows]
    if len(kept) > MOST_POINTS:
        order = kept[np.lexsort((costs[kept], ~feasible[kept]))]
        best = int(best_share * MOST_POINTS)
        others, latest = np.sort(order[best:]), best // 4
        older, newer = np.split(others, [len(others) - latest])
        kept = np.concatenate([order[:best], evenly(older, MOST_POINTS - best - latest), newer])
    sample = Sample(archive.points[rows[kept]], costs[kept], counts[kept], feasible[kept])
    return sample, archive.points[evenly(failed, MOST_POINTS // 2)]


def noise_at_best(gauge: Gauge, sample: Sample) -> float:
    return float(gauge.error(sample.costs.min())) if gauge.noise else 0.0


class Surrogate:
    """Learns from a sample whose costs vary.

    Attributes
    ----------
    targets : the warped costs.
    process : their posterior, less the `nugget`, of which the part `detail` is not noise.
    means, variances : the posterior of each point's target without noise.
    """

    def __init__(self, space: Domain, warped: bool = True) -> None:
        self.features, self._warped = Features(space), warped
        self._parameters, self._fitted, self.warp = np.zeros(2 + space.n), 0, PLAIN
        self.detail = self.nugget = 1.0

    def learn(self, sample: Sample, age: int, noise: float = 0.0, steps: int = STEPS) -> None:
        """The sample is drawn from `age` rows, whose repeats scatter by `noise` at the best."""
        encoded, (targets, slopes) = self.features(sample.points), warps(sample.costs)
        if age >= GROWTH * self._fitted:
            if self._warped:
                sites = encoded * likelihood.scales(self.features, self._parameters)
                white = whitener(distances(sites, sites), likelihood.nugget(self._parameters))
                self.warp = choose(white, targets, slopes)
            self._fitted, self._parameters = (
                age,
                likelihood.fit(
                    self._parameters, self.features, encoded, targets[:, self.warp], steps
                ),
            )
        self.scales = likelihood.scales(self.features, self._parameters)
        self.detail = self.nugget = likelihood.nugget(self._parameters)
        self.means = self.targets = targets[:, self.warp]
        self.variances = np.zeros(len(encoded))
        self.process = Process.given(encoded * self.scales, self.targets, self.nugget)
        if noise:
            self._remove(noise, sample)

    def sites(self, points: np.ndarray) -> np.ndarray:
        return self.features(points) * self.scales

    def _remove(self, noise: float, sample: Sample) -> None:
        """Take as much of the nugget for noise as the repeats allow, within two standard errors."""
        order, variance = np.argsort(sample.costs), self.process.variance
        ends = sample.costs.min() + np.array([0, noise])
        warped = np.ptp(np.interp(ends, sample.costs[order], self.targets[order]))
        doubt = np.exp(2 * np.sqrt(2 / max((sample.counts - 1).sum(), 1)))
        share = np.clip(self.nugget, warped**2 / variance / doubt, warped**2 / variance * doubt)
        self.nugget = max(self.nugget, share)
        self.detail, shares = self.nugget - share, share / sample.counts
        self.process = process = Process.given(
            self.process.sites, self.targets, self.detail + shares
        )
        self.means = self.targets - shares * (process.residuals @ process.white)
        left = np.maximum(1 - shares * (process.white**2).sum(axis=0), 0)
        self.variances = variance * shares * left
