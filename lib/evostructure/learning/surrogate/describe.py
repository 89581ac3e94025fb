"""What the surrogate says of the function: its structure, and its best point under noise.

Both are in the function's own units, so the costs are not warped.
"""

from itertools import combinations

import numpy as np
from scipy.sparse import coo_array

from evostructure.learning.gauge import Gauge
from evostructure.learning.structure import Structure
from evostructure.learning.surrogate.model import Sample, Surrogate, can_model, noise_at_best, read
from evostructure.learning.threads import one_thread
from evostructure.objective.archive import Archive

FEWEST_POINTS = 10
STEPS = 50  # of a fit that starts from the prior
BACKGROUNDS, ALL_BACKGROUNDS = 96, 4096  # random points, for one variable and for all at most
DRAWS = 200  # from the posterior, for an interval
MOST_PAIRED = 12  # the variables that matter most, whose pairs are judged
CLEAR = 5.0  # the ratio of an interaction's square to its posterior variance, for a link
NEGLIGIBLE = 0.005  # as a share of the function's variance


@one_thread()
def describe(archive: Archive) -> Structure:
    """Sobol's total indices, and the pairs that clearly do or do not interact."""
    space, rng = archive.space, np.random.default_rng(0)
    common: dict = {"nfev": archive.added, "names": space.names}
    common["untested"] = [(slice(None), slice(None))]
    known = read(archive, best_share=0)[0]
    if not can_model(space) or len(known.costs) < FEWEST_POINTS or not known.varies:
        message = "Nothing is known: too few different values for this many variables."
        return Structure(coo_array((space.n,) * 2), np.zeros(space.n), message=message, **common)

    surrogate = _fitted(archive, known)
    count = np.clip(ALL_BACKGROUNDS // space.n, 8, BACKGROUNDS)
    base, other = (surrogate.sites(space.sample(count, rng)) for _ in range(2))
    owner = surrogate.features.owner
    draws = [
        _total(surrogate, base, np.where(owner == i, other, base), rng) for i in range(space.n)
    ]
    low, total, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=1)
    leading = np.argsort(-total, kind="stable")[:MOST_PAIRED]
    pairs = np.array(list(combinations(leading, 2)), int).reshape(-1, 2)
    level, doubt, _ = surrogate.process.predict(np.vstack([base, other]))
    whole, unit = level.var() + doubt.mean(), _spread(known.costs)
    strengths = [
        _strength(surrogate, base, other, owner == i, owner == j, NEGLIGIBLE * whole)
        for i, j in pairs
    ]
    return Structure(
        coo_array((unit * np.array(strengths), pairs.T), (space.n,) * 2),
        unit * np.sqrt(total * whole),
        sobol={"total": total, "total_low": low, "total_high": high},
        message=(
            f"From a model of {len(known.costs)} points. NaN marks a pair that they cannot settle."
        ),
        **common,
    )


@one_thread()
def estimate(archive: Archive) -> tuple[np.ndarray, float, float]:
    """The feasible point with the best posterior mean, that mean as a cost, and its error."""
    known = read(archive)[0]
    if not known.feasible.any():
        row = archive.ranking()[0]
        return archive.points[row], float(archive.costs[row]), 0.0
    if can_model(archive.space) and known.varies:
        surrogate, spread = _fitted(archive, known), _spread(known.costs)
        means = known.costs.mean() + spread * surrogate.means
        errors = spread * np.sqrt(surrogate.variances)
    else:
        means, errors = known.costs, Gauge(archive).noise / np.sqrt(known.counts)
    row = np.where(known.feasible, means, np.inf).argmin()
    return known.points[row], float(means[row]), float(errors[row])


@one_thread()
def unexplained(archive: Archive) -> float:
    """The nugget's standard deviation as a share of the costs', or 0 if there is no model."""
    known = read(archive)[0]
    if not can_model(archive.space) or len(known.costs) < FEWEST_POINTS or not known.varies:
        return 0.0
    surrogate = _fitted(archive, known)
    return float(np.sqrt(surrogate.nugget * surrogate.process.variance))


def _spread(costs: np.ndarray) -> float:
    """The standard deviation, also of costs whose squares overflow."""
    return float((size := np.abs(costs).max()) * (costs / size).std())


def _fitted(archive: Archive, known: Sample) -> Surrogate:
    surrogate = Surrogate(archive.space, warped=False)
    surrogate.learn(known, archive.added, noise_at_best(Gauge(archive), known), STEPS)
    return surrogate


def _total(
    surrogate: Surrogate, base: np.ndarray, changed: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Jansen's estimate for each of some functions from the posterior, with the rows resampled."""
    process, sites = surrogate.process, np.vstack([base, changed])
    covariance = process.covariance(sites) + 1e-8 * process.variance * np.eye(len(sites))
    values = rng.multivariate_normal(
        process.predict(sites)[0], covariance, DRAWS, method="cholesky"
    ).reshape(DRAWS, 2, -1)
    values = np.take_along_axis(values, rng.integers(len(base), size=(DRAWS, 1, len(base))), 2)
    changes = np.mean((values[:, 0] - values[:, 1]) ** 2, axis=1)
    return np.minimum(changes / 2 / values.var(axis=(1, 2)), 1)


def _strength(
    surrogate: Surrogate,
    base: np.ndarray,
    other: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
    negligible: float,
) -> float:
    """The standard deviation of all terms that hold both variables (Liu and Owen 2006)."""
    masks = first & second, first, second, first | second
    corners = np.stack([np.where(mask, other, base) for mask in masks], axis=1)
    process, signs = surrogate.process, np.array([1, -1, -1, 1])
    means, variances = process.contrast(corners, signs)
    seen, doubt = np.mean(means**2) / 4, np.mean(variances) / 4
    if seen > CLEAR * doubt and seen > negligible:
        return seen**0.5
    return 0.0 if seen + 2 * doubt < negligible else np.nan
