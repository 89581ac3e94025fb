"""The surrogates by which SAILEGA screens its pools of offspring (Oliwa 2013, 6.2.1 and 6.2.2).

Each takes the generations so far and a pool's points, and estimates their costs.
"""

import numpy as np

from evostructure.search.oliwa.genetic import Generation
from evostructure.surrogates.svr import PukSVR
from evostructure.surrogates.xmeans import XMeans

WINDOW = 1000  # the most individuals that `recent` learns from


def recent(history: list[Generation], points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One model of the last two generations: the thesis's failsafe surrogate."""
    X, y = _store(history[-2:])
    return PukSVR().fit(X[-WINDOW:], moderate(y[-WINDOW:])).predict(points)


def clustered(
    history: list[Generation], points: np.ndarray, rng: np.random.Generator, capped: bool = True
) -> np.ndarray:
    """One model for each large cluster of all individuals so far that the population occupies.

    If `capped`, X-means makes Weka's one round, and so at most four clusters. Otherwise it goes
    on until no split pays, or it reaches the bound of eq. 6.5.
    """
    X, y = _store(history)
    n = X.shape[1]
    enough = 0.75 * (n + 1) * (n + 2)  # eq. 6.4
    most = max(2, int(len(y) / enough))  # eq. 6.5
    clusters = XMeans(most, rounds=1 if capped else most, rng=rng).fit(X)
    labels, costs = clusters.predict(points), np.full(len(points), np.nan)
    for label in np.intersect1d(clusters.predict(history[-1].population), labels):
        members = clusters.labels_ == label
        if members.sum() > enough:
            model = PukSVR().fit(X[members], moderate(y[members]))
            costs[labels == label] = model.predict(points[labels == label])
    if (left := np.isnan(costs)).any():
        costs[left] = recent(history, points[left], rng)
    return costs


def moderate(costs: np.ndarray) -> np.ndarray:
    """The costs, with those too large for arithmetic moved to the ends of the others' range."""
    usable = costs[np.abs(costs) < 1e290]
    return np.clip(costs, usable.min(), usable.max()) if len(usable) else np.sign(costs)


def _store(history: list[Generation]) -> tuple[np.ndarray, np.ndarray]:
    """The individuals of these generations. Each later one's elite, in row 0, is a repeat."""
    first, *later = history
    return (
        np.concatenate([first.population, *(each.population[1:] for each in later)]),
        np.concatenate([first.costs, *(each.costs[1:] for each in later)]),
    )
