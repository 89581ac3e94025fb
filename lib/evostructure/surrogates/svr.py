"""Support vector regression with the Pearson VII universal kernel, as Weka's SMOreg does it.

The dual is: minimise ½ βᵀKβ − yᵀβ + ε‖β‖₁, subject to Σβ = 0 and |β| ≤ C. scikit-learn's SVR takes
this kernel only as a whole Gram matrix. Here a row of K is computed when it is first needed, in
single precision, and kept while there is room.
"""

from typing import NamedTuple

import numpy as np

from evostructure._jit import helper, kernel
from evostructure.surrogates.scaling import ScaledRegressor

C, EPSILON, TOLERANCE = 1.0, 1e-3, 1e-3  # Weka's defaults
BLOCK = 2**15  # kernel values predicted at a time, so that they stay in the processor's cache
KEPT = 2**26  # kernel values kept during a fit: 256 MB at most
BURST = 10**9  # values read between Python's turns, which bounds the delay of Ctrl-C
_LANES: dict = {"fastmath": {"contract"}, "_nrt": False}
_ONE, _FOUR = np.float32(1), np.float32(4)
_FLAT = np.float32(1e-6)  # the curvature between equal rows
_LIFT = np.float32(16)  # makes the largest score positive


class _Gram(NamedTuple):
    columns: np.ndarray  # the inputs, transposed, and padded to a multiple of four
    rows: np.ndarray  # row i of K is rows[places[i]], unless its place is -1; two are spare
    places: np.ndarray
    used: np.ndarray  # the number of places taken


class PukSVR(ScaledRegressor):
    """ε-insensitive regression with the kernel 1 / (1 + 4‖x − y‖²), C = 1 and ε = 0.001.

    >>> X = np.random.default_rng(0).random((100, 2))
    >>> PukSVR().fit(X, X.prod(axis=1)).score(X, X.prod(axis=1)) > 0.99
    True
    """

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        columns = np.pad(X.T, [(0, -X.shape[1] % 4), (0, 0)]).astype(np.float32, order="C")
        weights, self.intercept_ = np.zeros(len(y)), np.nan
        state = np.zeros((4, len(y)), np.float32)
        state[0], state[1], state[2] = y, -EPSILON, EPSILON
        rows = np.empty((min(len(y), KEPT // len(y)) + 2, len(y)), np.float32)
        gram = _Gram(columns, rows, np.full(len(y), -1), np.zeros(1, int))
        while np.isnan(self.intercept_):
            self.intercept_ = _smo(gram, weights, *state, BURST // columns.size + 1)
        self.support_vectors_, self.dual_coef_ = X[weights != 0], weights[weights != 0]

    def _predict(self, X: np.ndarray) -> np.ndarray:
        S, rows = self.support_vectors_, max(16, BLOCK // max(1, len(self.dual_coef_)))
        # The product of these two is 1 + 4‖x − s‖².
        near = np.column_stack([X, np.vecdot(X, X), np.ones(len(X))])
        far = np.vstack([-8 * S.T, np.full(len(S), 4.0), 1 + 4 * np.vecdot(S, S)])
        blocks = (near[first : first + rows] @ far for first in range(0, len(X), rows))
        sums = [np.reciprocal(block, out=block) @ self.dual_coef_ for block in blocks]
        return np.concatenate(sums) + self.intercept_


@kernel(**_LANES)
def _smo(
    gram: _Gram,
    weights: np.ndarray,
    residuals: np.ndarray,
    rising: np.ndarray,
    falling: np.ndarray,
    scores: np.ndarray,
    steps: int,
) -> float:
    """Optimise `weights` in place, and return the intercept, or NaN if `steps` are too few.

    `residuals` is y − Kβ. Each step moves weight to the row that gains most, from the row with
    which the objective falls furthest (Fan, Chen and Lin, 2005).
    """
    n, step = len(weights), 0.0
    near_up = near_down = gram.columns[0]  # any finite row will do for a step of 0
    for left in range(steps, -1, -1):
        # Memory is the limit, so one pass finishes the last step and scores the rows for this one.
        best = widest = steepest = np.int32(0)
        for row in range(n):
            residuals[row] -= np.float32(step) * (near_up[row] - near_down[row])
            scores[row] = score = residuals[row] + rising[row] + _LIFT
            best = max(best, _order(score))
        if not left:
            break
        up = _find(scores, best)
        gain = residuals[up] + rising[up]
        near_up = gram.rows[_place(gram, up, spare=-1)]
        for row in range(n):
            slope = gain - residuals[row] - falling[row]
            scores[row] = score = slope * abs(slope) / (_ONE - near_up[row] + _FLAT)
            widest, steepest = max(widest, _order(slope)), max(steepest, _order(score))
        gap = np.int32(widest).view(np.float32)
        if gap <= 2 * TOLERANCE:
            return gain - gap / 2
        down = _find(scores, steepest)
        near_down = gram.rows[_place(gram, down, spare=-2)]

        # A step ends at the bound, or at 0, where the slope of ε|β| changes.
        ceiling, floor = (0.0 if weights[up] < 0 else C), (0.0 if weights[down] > 0 else -C)
        step = (gain - residuals[down] - falling[down]) / (2 * (_ONE - near_up[down] + _FLAT))
        step = min(step, ceiling - weights[up], weights[down] - floor)
        weights[up] += step
        weights[down] -= step
        rising[up], falling[up] = _offsets(weights[up])
        rising[down], falling[down] = _offsets(weights[down])
    return np.nan


@helper(**_LANES)
def _place(gram: _Gram, centre: int, spare: int) -> int:
    """Where a row of K is. A new one goes to the `spare` place if there is no room to keep it."""
    columns, rows, places, used = gram
    if places[centre] >= 0:
        return places[centre]
    place = spare
    if used[0] < len(rows) - 2:
        place = places[centre] = used[0]
        used[0] += 1
    _kernel_row(columns, centre, rows[place])
    return place


@helper(**_LANES)
def _kernel_row(columns: np.ndarray, centre: int, out: np.ndarray) -> None:
    """One row of K. Four inputs are read together."""
    for row in range(len(out)):
        out[row] = 0
    for first in range(0, len(columns), 4):
        a, b, c, d = columns[first], columns[first + 1], columns[first + 2], columns[first + 3]
        a0, b0, c0, d0 = a[centre], b[centre], c[centre], d[centre]
        for row in range(len(out)):
            p, q, r, s = a[row] - a0, b[row] - b0, c[row] - c0, d[row] - d0
            out[row] = out[row] + p * p + q * q + r * r + s * s
    for row in range(len(out)):
        out[row] = _ONE / (_ONE + _FOUR * out[row])


@helper(forceinline=True, **_LANES)
def _order(score: np.float32) -> np.int32:
    """The bits of a score. Positive scores order as these integers do, whose maximum vectorises."""
    return np.float32(score).view(np.int32)


@helper(**_LANES)
def _find(scores: np.ndarray, order: np.int32) -> int:
    """The last place of the score that has this `_order`."""
    place = np.int32(0)
    for row in range(len(scores)):
        place = max(place, np.int32(row if _order(scores[row]) == order else 0))
    return int(place)


@helper
def _offsets(weight: float) -> tuple[float, float]:
    """What ε and the bounds add to a row's residual as its weight rises, and as it falls."""
    rising = -np.inf if weight > C - 1e-12 else EPSILON if weight < 0 else -EPSILON
    falling = np.inf if weight < 1e-12 - C else -EPSILON if weight > 0 else EPSILON
    return rising, falling
