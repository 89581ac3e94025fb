"""Weka's preprocessing: every input, and the target, is scaled by its range in the training set."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data


class Range:
    """The map of each column of `values` onto [0, 1]. A constant column always maps to 0."""

    def __init__(self, values: np.ndarray) -> None:
        self.low = values.min(axis=0)
        self.width = values.max(axis=0) - self.low

    def scale(self, values: np.ndarray) -> np.ndarray:
        return (values - self.low) / np.where(self.width > 0, self.width, np.inf)

    def restore(self, scaled: np.ndarray) -> np.ndarray:
        return self.low + self.width * scaled


def unit_range(values: np.ndarray) -> np.ndarray:
    """Each column, scaled to [0, 1]."""
    return Range(values).scale(values)


class ScaledRegressor(RegressorMixin, BaseEstimator, ABC):
    """A regressor that sees inputs and target in [0, 1]."""

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", y_numeric=True)
        y = y.astype(np.float64)
        self.inputs_, self.target_ = Range(X), Range(y)
        self._fit(self.inputs_.scale(X), self.target_.scale(y))
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.target_.restore(self._predict(self.inputs_.scale(X)))

    @abstractmethod
    def _fit(self, X: np.ndarray, y: np.ndarray) -> None: ...

    @abstractmethod
    def _predict(self, X: np.ndarray) -> np.ndarray: ...
