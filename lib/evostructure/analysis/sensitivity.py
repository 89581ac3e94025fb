"""The sensitivity of each gene, learned from a population (Oliwa 2013, section 6.4).

Each method takes one individual a row and their fitness values, and returns one score for each
gene, larger for more influence.
"""

from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import LinearSVR
from sklearn.utils import check_X_y

from evostructure.objective.checks import Seed
from evostructure.surrogates.perceptron import Perceptron
from evostructure.surrogates.scaling import unit_range
from evostructure.surrogates.svr import EPSILON, C

NEIGHBOURS = 10


def weight_paths(X: Any, y: Any, *, rng: Seed = None) -> np.ndarray:
    """Eq. 6.7: the size of the sum, over a network's hidden units, of weight in times weight out.

    Opposite slopes cancel, so this measures a gene's trend, as `linear_svr` does.
    """
    network = Perceptron(decay=True, rng=rng).fit(X, y)
    paths = np.abs(network.output_weights_[:-1] @ network.hidden_weights_[:, :-1])
    # Where nothing varies, the weights are only their random start.
    return paths * (network.inputs_.width > 0) * (network.target_.width > 0)


def linear_svr(X: Any, y: Any, *, rng: Seed = None) -> np.ndarray:
    """The size of each coefficient of a linear support vector regression, with Weka's defaults."""
    X, y = _scaled(X, y)
    seed = np.random.default_rng(rng).integers(2**31)
    # liblinear penalises the intercept and Weka does not; centring leaves next to none.
    model = LinearSVR(C=C, epsilon=EPSILON, tol=1e-3, max_iter=10**6, random_state=seed)
    return np.abs(model.fit(X - X.mean(axis=0), y - y.mean()).coef_)


def relieff(X: Any, y: Any) -> np.ndarray:
    """Regressional ReliefF: how much more a gene differs between near rows whose fitness differs.

    Each row is compared with its ten nearest, in Manhattan distance. A score can be negative.

    >>> X = np.random.default_rng(0).random((200, 3))
    >>> relieff(X, 3 * X[:, 2] + X[:, 0]).argsort().tolist()
    [1, 0, 2]
    """
    X, y = _scaled(X, y)
    finder = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(y) - 1), metric="manhattan")
    near = finder.fit(X).kneighbors(return_distance=False)
    genes = np.abs(X[near] - X[:, None]).reshape(-1, X.shape[1])
    fitness = np.abs(y[near] - y[:, None]).ravel()
    if not 0 < fitness.sum() < len(fitness):
        return np.zeros(X.shape[1])
    return np.average(genes, 0, fitness) - np.average(genes, 0, 1 - fitness)


def _scaled(X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    X, y = check_X_y(X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
    return unit_range(X), unit_range(y.astype(np.float64))
