"""The surrogate's parameters, and the most probable ones given some costs.

Each parameter has a standard normal prior. In order, they scale the logarithms of the nugget, of
all the weights together, and of each variable's weight.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from evostructure.learning.surrogate.features import Features
from evostructure.learning.surrogate.process import (
    correlation_slope,
    distances,
    regress,
    whitener,
)
from evostructure.learning.surrogate.warps import Warps

# The priors, as medians and as standard deviations of logarithms.
DISTANCE = 2.0  # squared, between two random points
SHARED_SPREAD, OWN_SPREAD = 1.0, 1.0
NUGGET, NUGGET_SPREAD = 1e-3, 2.5  # as a share of the variance
LEAST_NUGGET = 1e-10
REACH = 6.0  # prior standard deviations, within which no weight overflows
STEPS = 12  # of L-BFGS in one fit, which starts from the last


class Evidence(NamedTuple):
    features: Features
    encoded: np.ndarray  # a row of features for each point
    warps: Warps


def scales(features: Features, parameters: np.ndarray) -> np.ndarray:
    """The square root of each feature's weight."""
    logs = SHARED_SPREAD * parameters[1] + OWN_SPREAD * parameters[2:][features.owner]
    return np.sqrt(DISTANCE / features.space.n * features.base * np.exp(logs))


def nugget(parameters: np.ndarray) -> float:
    """The share of a value's variance that no neighbour explains: noise, or fine detail."""
    return LEAST_NUGGET + NUGGET * np.exp(NUGGET_SPREAD * parameters[0])


def surprise(parameters: np.ndarray, evidence: Evidence) -> tuple[float, np.ndarray, int]:
    """Minus the log posterior under the likeliest warp, its gradient, and that warp's number."""
    features, encoded, warps = evidence
    sites, noise = encoded * scales(features, parameters), nugget(parameters)
    squares = distances(sites, sites)
    white = whitener(squares, noise)
    residuals = regress(white, warps.targets)[1]
    variances = np.mean(residuals**2, axis=0)
    misfits = len(sites) / 2 * np.log(variances) - warps.log_slopes
    warp = int(misfits.argmin())
    value = misfits[warp] - np.log(white.diagonal()).sum() + parameters @ parameters / 2

    # Rasmussen and Williams's equation 5.9, and then the chain rule.
    alpha = residuals[:, warp] @ white
    by_correlation = (white.T @ white - np.outer(alpha, alpha / variances[warp])) / 2
    by_square = by_correlation * correlation_slope(squares)
    by_weight = 2 * (by_square.sum(axis=1) @ sites**2 - (sites * (by_square @ sites)).sum(axis=0))
    gradient = parameters.copy()
    gradient[0] += NUGGET_SPREAD * (noise - LEAST_NUGGET) * by_correlation.trace()
    gradient[1] += SHARED_SPREAD * by_weight.sum()
    gradient[2:] += OWN_SPREAD * np.bincount(features.owner, by_weight)
    return value, gradient, warp


def fit(start: np.ndarray, evidence: Evidence, steps: int = STEPS) -> np.ndarray:
    return minimize(
        lambda parameters: surprise(np.clip(parameters, -REACH, REACH), evidence)[:2],
        start,
        jac=True,
        method="L-BFGS-B",
        options={"maxfun": steps, "maxiter": steps, "ftol": 0, "gtol": 0.1},
    ).x.clip(-REACH, REACH)
