"""Support vector regression with the Pearson VII universal kernel, as Weka's SMOreg does it.

The dual is: minimise ½ βᵀKβ − yᵀβ + ε‖β‖₁, subject to Σβ = 0 and |β| ≤ C. Few of a converging
population's points lie outside the ε-tube. So the dual is solved on a working set of rows, which
the worst fitted rows join until none is left. scikit-learn's SVR would need the whole Gram matrix.
"""

import numpy as np

from evostructure._jit import helper, kernel
from evostructure.surrogates.scaling import ScaledRegressor

C, EPSILON, TOLERANCE = 1.0, 1e-3, 1e-3  # Weka's defaults
RECRUITS = 400  # rows that join the working set at a time
BLOCK = 2**16  # kernel values computed at a time, so that they stay in the processor's cache


class PukSVR(ScaledRegressor):
    """ε-insensitive regression with the kernel 1 / (1 + 4‖x − y‖²), C = 1 and ε = 0.001.

    Memory grows with the square of the number of support vectors.

    >>> X = np.random.default_rng(0).random((100, 2))
    >>> PukSVR().fit(X, X.prod(axis=1)).score(X, X.prod(axis=1)) > 0.99
    True
    """

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        weights, residuals = np.zeros(len(y)), y.copy()
        recruits = np.arange(0, len(y), -(-len(y) // RECRUITS))
        while len(recruits):
            working = np.union1d(np.flatnonzero(weights), recruits)
            solved = weights[working]
            self.intercept_ = _smo(puk(X[working], X[working]), residuals[working], solved)
            settled = len(working) == len(y) or np.array_equal(solved, weights[working])
            weights[working] = solved
            self.support_vectors_, self.dual_coef_ = X[weights != 0], weights[weights != 0]
            if settled:
                return
            errors = y - self._predict(X)
            residuals = errors + self.intercept_
            errors[working] = 0
            outside = np.flatnonzero(np.abs(errors) > EPSILON + TOLERANCE)
            recruits = outside[np.argsort(-np.abs(errors[outside]))[:RECRUITS]]

    def _predict(self, X: np.ndarray) -> np.ndarray:
        rows = max(64, BLOCK // max(1, len(self.dual_coef_)))
        near, far = _lift(X, self.support_vectors_)
        blocks = (near[first : first + rows] @ far for first in range(0, len(X), rows))
        sums = [np.reciprocal(block, out=block) @ self.dual_coef_ for block in blocks]
        return np.concatenate(sums) + self.intercept_


def puk(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """The kernel between each row of `A` and each row of `B`."""
    denominators = np.matmul(*_lift(A, B))
    return np.reciprocal(denominators, out=denominators)


def _lift(A: np.ndarray, B: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Two matrices whose product is 1 + 4‖a − b‖²."""
    near = np.column_stack([A, np.vecdot(A, A), np.ones(len(A))])
    return near, np.vstack([-8 * B.T, np.full(len(B), 4.0), 1 + 4 * np.vecdot(B, B)])


@kernel
def _smo(gram: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> float:
    """Optimise `weights` in place, a pair at a time, and return the intercept.

    `residuals` is y − Kβ. Each step moves weight to the row that gains most from the row that
    loses least, until the two rates agree within the tolerance.
    """
    n = len(weights)
    rising, falling = np.empty(n), np.empty(n)
    for row in range(n):
        rising[row], falling[row] = _offsets(weights[row])
    up, down, step = 0, 0, 0.0
    while True:
        for row in range(n):
            residuals[row] -= step * (gram[up, row] - gram[down, row])
        gain, loss = -np.inf, np.inf
        for row in range(n):
            if residuals[row] + rising[row] > gain:
                up, gain = row, residuals[row] + rising[row]
            if residuals[row] + falling[row] < loss:
                down, loss = row, residuals[row] + falling[row]
        if gain - loss <= 2 * TOLERANCE:
            return (gain + loss) / 2
        # A step ends at the bound, or at 0, where the slope of ε|β| changes.
        ceiling, floor = (0.0 if weights[up] < 0 else C), (0.0 if weights[down] > 0 else -C)
        curvature = max(2 - 2 * gram[up, down], 1e-12)
        step = min((gain - loss) / curvature, ceiling - weights[up], weights[down] - floor)
        weights[up] += step
        weights[down] -= step
        rising[up], falling[up] = _offsets(weights[up])
        rising[down], falling[down] = _offsets(weights[down])


@helper
def _offsets(weight: float) -> tuple[float, float]:
    """What ε and the bounds add to a row's residual as its weight rises, and as it falls."""
    rising = -np.inf if weight > C - 1e-12 else EPSILON if weight < 0 else -EPSILON
    falling = np.inf if weight < 1e-12 - C else -EPSILON if weight > 0 else EPSILON
    return rising, falling
