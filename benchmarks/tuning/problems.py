"""Tuning and feature selection in scikit-learn, on the data that it bundles.

The cost is a two-fold cross-validated error. Each seed draws other rows and folds.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from sklearn import config_context, datasets
from sklearn.base import is_classifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeRegressor

from benchmarks.scarce.task import Range, Task

ROWS = 360  # at most, so that an evaluation takes milliseconds


@cache
def data(name: str) -> tuple[np.ndarray, np.ndarray]:
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return scale(X), scale(y) if name == "diabetes" else y


def error(model, X: np.ndarray, y: np.ndarray) -> float:
    """The share of wrong labels, or the mean squared error."""
    halves = slice(0, None, 2), slice(1, None, 2)
    predicted = np.empty_like(y)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for train, test in halves, halves[::-1]:
            predicted[test] = model.fit(X[train], y[train]).predict(X[test])
    return np.mean(predicted != y if is_classifier(model) else (predicted - y) ** 2)


def tuning(model: Callable, variables: dict, **fixed) -> Callable:
    return lambda X, y: Task(variables, lambda point: error(model(**point, **fixed), X, y))


def selection(model: Callable) -> Callable:
    def build(X: np.ndarray, y: np.ndarray) -> Task:
        def cost(point: dict) -> float:
            chosen = [point[name] for name in names]
            return error(model(), X[:, chosen] if any(chosen) else X[:, :1], y)

        names = [f"x{column}" for column in range(X.shape[1])]
        return Task({name: [False, True] for name in names}, cost)

    return build


def decades(low: int, high: int) -> Range:
    return Range(10.0**low, 10.0**high, log=True)


KERNELS = {
    "kernel": ["rbf", "poly", "sigmoid"],
    "C": decades(-3, 3),
    "gamma": decades(-5, 1),
    "degree": Range(1, 5),
    "coef0": Range(-1.0, 1.0),
}
TREE = {
    "max_depth": Range(1, 12),
    "min_samples_leaf": Range(1, 60),
    "max_features": Range(0.1, 1.0),
    "splitter": ["best", "random"],
    "ccp_alpha": decades(-5, 0),
}
TUBE = {"C": decades(-3, 2), "gamma": decades(-5, 1), "epsilon": decades(-3, 0)}
RIDGE = {"alpha": decades(-5, 3), "gamma": decades(-5, 1), "kernel": ["rbf", "laplacian"]}
TASKS = {
    "svc_digits": ("digits", tuning(SVC, {"C": decades(-3, 5), "gamma": decades(-8, 2)})),
    "kernels_cancer": ("breast_cancer", tuning(SVC, KERNELS, max_iter=20_000)),
    "svr_diabetes": ("diabetes", tuning(SVR, TUBE)),
    "ridge_diabetes": ("diabetes", tuning(KernelRidge, RIDGE)),
    "tree_diabetes": ("diabetes", tuning(DecisionTreeRegressor, TREE, random_state=0)),
    "features_cancer": ("breast_cancer", selection(GaussianNB)),
    "features_wine": ("wine", selection(GaussianNB)),
    "features_diabetes": ("diabetes", selection(Ridge)),
}
PROBLEMS = list(TASKS)


def task(name: str, seed: int) -> Task:
    source, build = TASKS[name]
    X, y = data(source)
    rows = np.random.default_rng(seed).permutation(len(y))[:ROWS]
    return build(X[rows], y[rows])
