"""A quadratic model from any number of points, by regression with a Gaussian prior.

The cost is a plane and a round bowl, with flat priors, plus a Gaussian process whose kernel holds
the terms of a Taylor series. With few points the Hessian stays near a multiple of the identity, as
in Powell's models of least Frobenius norm. With many it is a regression, in which the cubic and
quartic terms take up what the far points would otherwise distort.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgeqrf, dpotrf, dtrtri, dtrtrs

CUBIC = 1e-3  # each degree's variance over that of the last, at a distance of 1
REST = 1e-3  # the variance of what no quartic explains, over that of the cubic terms
VAGUE = 1e5  # the prior standard deviation of the plane's coefficients
BOWL = 30.0  # and of the bowl's
JITTER = 1e-11  # of the diagonal, so that repeated points can be factorised


class Quadratic(NamedTuple):
    level: float
    slope: np.ndarray
    hessian: np.ndarray
    doubt: np.ndarray  # the covariance of the slope
    loudness: float  # the factor on the errors' variances that the residuals suggest


def fit(z: np.ndarray, rises: np.ndarray, errors: np.ndarray, noisy: bool) -> Quadratic | None:
    """Fit around z = 0. Rises and their errors are in units of the Hessian's prior deviation."""
    count, size = z.shape
    products = z @ z.T
    squares = products.diagonal().copy()
    kernel = products * (CUBIC**2 / 2)
    kernel += CUBIC
    kernel *= products
    kernel += 1
    kernel *= products
    kernel *= products
    rest = REST * CUBIC * squares**3 * (1 + CUBIC * squares) ** 2
    kernel.flat[:: count + 1] += JITTER * kernel.diagonal() + rest + errors**2 + 1e-16
    root, failed = dpotrf(kernel.T, lower=True, overwrite_a=True, clean=noisy)
    if failed:
        return None

    # Generalised least squares for the plane and the bowl, with their priors as further rows.
    terms = size + 2
    design = dtrtrs(root, np.column_stack([np.ones(count), z, squares, rises]), lower=True)[0]
    priors = np.eye(terms, terms + 1) / VAGUE
    priors[-1, -2] = 1 / BOWL
    triangle = dgeqrf(np.vstack([design, priors]), overwrite_a=True)[0][:terms]
    spread = np.triu(dtrtri(triangle[:, :terms])[0])
    coefficients = spread @ triangle[:, terms]
    weights = dtrtrs(root, design[:, -1] - design[:, :-1] @ coefficients, lower=True, trans=1)[0]
    hessian = 2 * (z.T * weights) @ z
    hessian.flat[:: size + 1] += 2 * coefficients[-1]
    if not np.isfinite(hessian.sum() + coefficients.sum()):
        return None

    loudness = 1.0
    if noisy:  # MacKay's update: the squared errors over their degrees of freedom, plus two each
        inverse = dtrtri(root, lower=True)[0] * errors
        freedom = (inverse**2).sum() - (((design[:, :-1] @ spread).T @ inverse) ** 2).sum()
        loudness = (((weights * errors) ** 2).sum() + 2) / (max(freedom, 0) + 2)
    slopes = spread[1:-1]
    return Quadratic(coefficients[0], coefficients[1:-1], hessian, slopes @ slopes.T, loudness)
