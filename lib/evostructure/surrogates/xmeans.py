"""X-means (Pelleg and Moore, 2000), as Weka runs it by default."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils.validation import check_is_fitted, validate_data

from evostructure.objective.checks import Seed, whole
from evostructure.surrogates.scaling import Range

MOST_STEPS = 1000


class XMeans(ClusterMixin, BaseEstimator):
    """Two clusters, each of which is split in each of `rounds` if that improves the BIC.

    Distances are Euclidean, on inputs scaled by their range. There are at most `most` clusters,
    and fewer than two only if all rows are equal. Weka's default of one round allows four.

    >>> XMeans(rng=0).fit([[0.0], [0.1], [5.0], [5.1]]).predict([[0.2], [0.3], [4.0]]).tolist()
    [1, 1, 0]
    """

    def __init__(self, most: int = 4, *, rounds: int = 1, rng: Seed = None) -> None:
        self.most, self.rounds, self.rng = most, rounds, rng

    def fit(self, X: Any, y: None = None) -> Self:
        most, rng = whole("most", self.most, least=2), np.random.default_rng(self.rng)
        X = validate_data(self, X, dtype=np.float64, order="F")
        self.inputs_ = Range(X)
        X = self.inputs_.scale(X)
        parents = _halve(X, rng)
        clusters = _split(parents, most, rng)
        for _ in range(whole("rounds", self.rounds) - 1):
            if len(clusters) in (len(parents), most):
                break
            parents = _settle(X, clusters)
            clusters = _split(parents, most, rng)
        self.centres_ = np.array([cluster.mean(axis=0) for cluster in clusters])
        self.labels_ = self._nearest(X)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self._nearest(self.inputs_.scale(X))

    def _nearest(self, X: np.ndarray) -> np.ndarray:
        return (np.vecdot(self.centres_, self.centres_) - 2 * X @ self.centres_.T).argmin(axis=1)


def _split(parents: list[np.ndarray], most: int, rng: np.random.Generator) -> list[np.ndarray]:
    """One round: the clusters that gain most by it are halved, while there is room."""
    children = [_halve(parent, rng) if len(parent) > 2 else [parent] for parent in parents]
    gains = np.array([bic(pair) - bic([parent]) for parent, pair in zip(parents, children)])
    chosen = [k for k in np.argsort(-gains)[: most - len(parents)] if gains[k] > 0]
    return [c for k, p in enumerate(parents) for c in (children[k] if k in chosen else [p])]


def _settle(X: np.ndarray, clusters: list[np.ndarray]) -> list[np.ndarray]:
    """The clusters that k-means reaches from these."""
    centres = np.array([cluster.mean(axis=0) for cluster in clusters])
    labels = KMeans(len(centres), init=centres, n_init=1).fit_predict(X)
    return [X[labels == label] for label in np.unique(labels)]


def _two_means(X: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Lloyd's algorithm from two centres: whether each row ends in the second cluster.

    With two clusters a step is two matrix-vector products, which is less than the cost of setting
    up scikit-learn's `KMeans`.
    """
    total, members = X.sum(axis=0), np.zeros(len(X), bool)
    for _ in range(MOST_STEPS):
        previous, members = members, X @ (second - first) > (second - first) @ (first + second) / 2
        size = np.count_nonzero(members)
        if size in (0, len(X)) or np.array_equal(members, previous):
            break
        share = members @ X
        first, second = (total - share) / (len(X) - size), share / size
    return members


def bic(clusters: list[np.ndarray]) -> float:
    """Weka's information criterion. Its variance is a mean distance, not a mean squared one."""
    n, dimension = sum(map(len, clusters)), clusters[0].shape[1]
    score = -(n + (len(clusters) * (dimension + 2) - 1) / 2) * np.log(n)
    for cluster in clusters:
        if (size := len(cluster)) > 1:
            offsets = cluster - cluster.mean(axis=0)
            variance = max(np.linalg.norm(offsets, axis=1).sum() / (size - 1), 1e-300)
            score += size * (np.log(size) - np.log(2 * np.pi) / 2) - (size - 1) / 2
            score -= size * dimension / 2 * np.log(variance)
    return score


def _halve(X: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The clusters that 2-means finds from two distinct random rows."""
    X = np.asfortranarray(X)  # columns are long and rows short, so this is much the quicker order
    first = X[rng.integers(len(X))]
    others = np.flatnonzero((first != X).any(axis=1))
    if not len(others):
        return [X]
    members = _two_means(X, first, X[rng.choice(others)])
    return [X.T.compress(side, axis=1).T for side in (~members, members) if side.any()]
