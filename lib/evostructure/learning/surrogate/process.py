"""A Gaussian process with a Gaussian kernel (Rasmussen and Williams 2006, chapters 2 and 5).

Its constant mean and its variance have closed forms, so they are not parameters.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpotrf, dtrtri

SAME = 1e-12  # the squared distance under which two points count as one


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Squared, between each row of `a` and each of `b`."""
    squares = a @ (-2 * b.T)
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.maximum(squares, 0, out=squares)


def correlation(squares: np.ndarray) -> np.ndarray:
    return np.exp(-squares / 2)


def whitener(squares: np.ndarray, nuggets: np.ndarray | float) -> np.ndarray:
    """The inverse of the lower Cholesky factor of the observations' correlations."""
    matrix = correlation(squares)
    matrix.flat[:: len(matrix) + 1] = 1 + nuggets
    factor, failed = dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        return whitener(squares, 10 * nuggets)
    return dtrtri(factor, lower=True, overwrite_c=True)[0]


def regress(white: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest constant mean of each column, and its whitened residuals."""
    ones, whitened = white.sum(axis=1), white @ targets
    level = ones @ whitened / (ones @ ones)
    return level, whitened - np.multiply.outer(ones, level)


class Process(NamedTuple):
    """The posterior, given targets at `sites`: features that are scaled by their weights."""

    sites: np.ndarray
    white: np.ndarray
    residuals: np.ndarray
    level: float
    variance: float

    @classmethod
    def given(cls, sites: np.ndarray, targets: np.ndarray, nuggets: Any) -> Process:
        white = whitener(distances(sites, sites), nuggets)
        level, residuals = regress(white, targets)
        return cls(sites, white, residuals, float(level), float(np.mean(residuals**2)))

    def explain(self, squares: np.ndarray) -> np.ndarray:
        """Whitened correlations with the sites: a column for each row of squared distances."""
        return dtrmm(1, self.white, correlation(squares).T, lower=True, overwrite_b=True)

    def predict(self, sites: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mean and variance at each row, and its squared distance from the nearest site."""
        squares = distances(sites, self.sites)
        explained = self.explain(squares)
        left = np.maximum(1 - np.einsum("ij,ij->j", explained, explained), SAME)
        return self.level + self.residuals @ explained, self.variance * left, squares.min(axis=1)

    def covariance(self, sites: np.ndarray) -> np.ndarray:
        explained = self.explain(distances(sites, self.sites))
        return self.variance * (correlation(distances(sites, sites)) - explained.T @ explained)

    def contrast(self, groups: np.ndarray, signs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of a signed sum over each group of sites. The signs sum to 0."""
        explained = self.explain(distances(np.vstack(list(groups)), self.sites))
        explained = explained.reshape(-1, *groups.shape[:2]) @ signs
        squares = ((groups[:, :, None] - groups[:, None]) ** 2).sum(axis=-1)
        left = correlation(squares) @ signs @ signs - (explained**2).sum(axis=0)
        return self.residuals @ explained, self.variance * np.maximum(left, 0)

    def believing(self, sites: np.ndarray, floor: float, nugget: float) -> Process:
        """As if each of `sites` had been seen at its predicted mean, or at `floor` if higher."""
        explained = self.explain(distances(sites, self.sites))
        left = correlation(distances(sites, sites)) - explained.T @ explained
        left.flat[:: len(left) + 1] += max(nugget, 1e-6)
        corner = dtrtri(dpotrf(left, lower=True)[0], lower=True)[0]
        old = len(self.sites)
        white = np.zeros((old + len(sites),) * 2, order="F")
        white[:old, :old], white[old:, old:] = self.white, corner
        white[old:, :old] = -corner @ (explained.T @ self.white)
        surprise = np.maximum(floor - self.level - self.residuals @ explained, 0)
        residuals = np.append(self.residuals, corner @ surprise)
        return self._replace(sites=np.vstack([self.sites, sites]), white=white, residuals=residuals)
