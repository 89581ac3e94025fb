"""The surrogate's parameters, and the most probable ones given some costs.

Each parameter has a standard normal prior. In order, they scale the logarithms of the nugget, of
all the weights together, and of each variable's weight.
"""

import numpy as np
from scipy.optimize import minimize

from evostructure.learning.surrogate.features import Features
from evostructure.learning.surrogate.process import correlation, distances, regress, whitener

# The priors, as medians and as standard deviations of logarithms.
DISTANCE = 2.0  # squared, between two random points
SHARED_SPREAD, OWN_SPREAD = 1.0, 1.0
NUGGET, NUGGET_SPREAD = 1e-3, 2.5  # as a share of the variance
LEAST_NUGGET = 1e-10
REACH = 6.0  # prior standard deviations, within which no weight overflows


def scales(features: Features, parameters: np.ndarray) -> np.ndarray:
    """The square root of each feature's weight."""
    logs = SHARED_SPREAD * parameters[1] + OWN_SPREAD * parameters[2:][features.owner]
    return np.sqrt(DISTANCE / features.space.n * features.base * np.exp(logs))


def nugget(parameters: np.ndarray) -> float:
    """The share of a value's variance that no neighbour explains: noise, or fine detail."""
    return LEAST_NUGGET + NUGGET * np.exp(NUGGET_SPREAD * parameters[0])


def surprise(
    parameters: np.ndarray, features: Features, encoded: np.ndarray, targets: np.ndarray
) -> tuple[float, np.ndarray]:
    """Minus the log posterior, and its gradient."""
    parameters = parameters.clip(-REACH, REACH)
    sites, noise = encoded * scales(features, parameters), nugget(parameters)
    squares = distances(sites, sites)
    white = whitener(squares, noise)
    residuals = regress(white, targets)[1]
    variance = residuals @ residuals / len(sites)
    value = len(sites) / 2 * np.log(variance) - np.log(white.diagonal()).sum()

    # Rasmussen and Williams's equation 5.9, and then the chain rule.
    alpha = residuals @ white
    by_correlation = (white.T @ white - np.outer(alpha, alpha / variance)) / 2
    by_square = -by_correlation * correlation(squares) / 2
    by_weight = 2 * (by_square.sum(axis=1) @ sites**2 - (sites * (by_square @ sites)).sum(axis=0))
    gradient = parameters.copy()
    gradient[0] += NUGGET_SPREAD * (noise - LEAST_NUGGET) * by_correlation.trace()
    gradient[1] += SHARED_SPREAD * by_weight.sum()
    gradient[2:] += OWN_SPREAD * np.bincount(features.owner, by_weight)
    return value + parameters @ parameters / 2, gradient


def fit(
    start: np.ndarray, features: Features, encoded: np.ndarray, targets: np.ndarray, steps: int
) -> np.ndarray:
    """The parameters after about so many steps of L-BFGS."""
    options = {"maxfun": steps, "ftol": 0, "gtol": 0.1}
    best = minimize(
        surprise, start, (features, encoded, targets), "L-BFGS-B", True, options=options
    )
    return best.x.clip(-REACH, REACH)
