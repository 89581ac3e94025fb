"""Minimising a cheap function of the real variables under the constraints, by SciPy's SLSQP."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import null_space, qr
from scipy.optimize import minimize, nnls

from evostructure.objective.constraints import Constraints

type Smooth = Callable[[np.ndarray], tuple]  # a value or several, and the gradient of each

DIFFERENCE = 1e-7  # of a variable's range, for a constraint's slope
ACCURACY = 1e-9  # of SLSQP, in lengths of the axes
ITERATIONS, RESTORATIONS = 12, 8
FLAT = 1e-6  # a constraint's slope that is only the error of its differences


class Slice:
    """The points that differ from `context` only in some real `variables`, as rows of those."""

    def __init__(
        self, constraints: Constraints, context: np.ndarray, variables: np.ndarray
    ) -> None:
        self.constraints, self.context, self.variables = constraints, context, variables
        self.lower, self.upper = (
            constraints.space.lower[variables],
            constraints.space.upper[variables],
        )
        self.width = self.upper - self.lower

    def whole(self, rows: np.ndarray) -> np.ndarray:
        points = self.context[None].repeat(len(rows), axis=0)
        points[:, self.variables] = self.clip(rows)
        return points

    def clip(self, rows: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(rows, self.lower), self.upper)

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Whether each whole point lies in the slice."""
        return np.delete(points == self.context, self.variables, axis=1).all(axis=1)

    def axes(self) -> np.ndarray:
        """Columns as long as the bounds, which span all moves that keep the linear equalities."""
        constraints = self.constraints
        straight = ~constraints.A[:, constraints.logs].any(axis=1)
        rows = constraints.A[straight & (constraints.low == constraints.high)]
        rows = rows[:, self.variables] * self.width
        if not rows.any():
            return np.diag(self.width)
        rows = rows[rows.any(axis=1)]
        return self.width[:, None] * null_space(rows / np.abs(rows).max(axis=1, keepdims=True))

    def minimize(
        self,
        objective: Smooth,
        start: np.ndarray,
        axes: np.ndarray,
        more: Smooth | None = None,
        nonlinear: bool = True,
    ) -> np.ndarray:
        """The z that minimises `objective`, with `start + axes @ z` feasible and `more(z) >= 0`."""
        lengths = np.abs(axes).max(axis=1) + 1e-300
        sides = np.vstack([axes, -axes]) / np.tile(lengths, 2)[:, None]
        room = np.append(start - self.lower, self.upper - start) / np.tile(lengths, 2)
        conditions = [_condition("ineq", lambda z: room + sides @ z, lambda z: sides)]
        if more:
            conditions.append(_condition("ineq", lambda z: more(z)[0], lambda z: more(z)[1]))
        if self.constraints:
            conditions += self._conditions(start, axes, nonlinear)
        options = {"ftol": ACCURACY, "maxiter": ITERATIONS}
        zero = np.zeros(axes.shape[1])
        found = minimize(
            objective, zero, (), "SLSQP", True, constraints=conditions, options=options
        )
        z = found.x if np.isfinite(found.x).all() else zero
        return z if found.success else _restored(z, conditions)

    def _conditions(self, start: np.ndarray, axes: np.ndarray, nonlinear: bool) -> list[dict]:
        """Each is scaled to a slope of about 1, and an inequality is met from just inside."""

        def margins(rows: np.ndarray) -> np.ndarray:
            return self.constraints.margins(self.whole(rows), nonlinear)

        def slopes(row: np.ndarray) -> np.ndarray:
            step = np.maximum(DIFFERENCE * self.width, 4 * np.spacing(np.abs(row)))
            row = self.clip(row)
            step = np.where(row + step > self.upper, -step, step)
            values = margins(np.vstack([row, row + np.diag(step)]))
            return np.nan_to_num((values[1:] - values[0]).T / step, posinf=0, neginf=0)

        first = slopes(start)
        scales = np.linalg.norm(first @ axes, axis=1)
        moving = scales > FLAT * np.linalg.norm(np.abs(first) @ np.abs(axes), axis=1)
        equal = self.constraints.equalities(nonlinear)
        inside = ~equal * (ACCURACY * scales + np.abs(first) @ np.spacing(np.abs(start)))

        def condition(kind: str, rows: np.ndarray) -> dict:
            def value(z: np.ndarray) -> np.ndarray:
                row = start + axes @ z  # past the bounds, which are never crossed, it is a plane
                margin = margins(row[None])[0] + first @ (row - self.clip(row)) - inside
                return np.nan_to_num(margin[rows] / scales[rows], nan=-1e3)

            def slope(z: np.ndarray) -> np.ndarray:
                return (slopes(start + axes @ z) if z.any() else first)[rows] @ axes / by

            by = scales[rows, None]
            return _condition(kind, value, slope)

        equalities = moving & equal
        equalities[equalities] = _independent(first[equalities] @ axes / scales[equalities, None])
        kinds = {"eq": equalities, "ineq": moving & ~equal}
        return [condition(kind, rows) for kind, rows in kinds.items() if rows.any()]


def _independent(rows: np.ndarray) -> np.ndarray:
    """Which unit rows span them all. SLSQP fails on an equality that follows from the others."""
    if len(rows) < 2:
        return np.ones(len(rows), bool)
    triangle, order = qr(rows.T, mode="r", pivoting=True)
    return np.isin(np.arange(len(rows)), order[: (np.abs(triangle.diagonal()) > FLAT).sum()])


def _restored(z: np.ndarray, conditions: list[dict]) -> np.ndarray:
    """Newton's steps onto the conditions, from where SLSQP gave up."""
    signs = {"ineq": [1], "eq": [1, -1]}
    sides = [(sign, condition) for condition in conditions for sign in signs[condition["type"]]]
    for _ in range(RESTORATIONS):
        misses = np.concatenate([-sign * condition["fun"](z) for sign, condition in sides])
        if misses.max() < ACCURACY / 2:
            break
        slopes = np.vstack([sign * condition["jac"](z) for sign, condition in sides])
        if (move := least_distance(slopes, misses)) is None:
            break
        z = z + move
    return z


def _condition(kind: str, value: Callable, slope: Callable) -> dict:
    return {"type": kind, "fun": value, "jac": slope}


def least_distance(rows: np.ndarray, least: np.ndarray) -> np.ndarray | None:
    """The shortest x with `rows @ x >= least`, if there is one (Lawson and Hanson 1974, ch. 23)."""
    norms = np.linalg.norm(rows, axis=1)
    rows, least = rows[norms > 0] / norms[norms > 0, None], least[norms > 0] / norms[norms > 0]
    if (unit := least.max(initial=0)) == 0:
        return np.zeros(rows.shape[1])
    matrix = np.vstack([rows.T, least / unit])
    matrix /= np.linalg.norm(matrix, axis=0)
    goal = np.append(np.zeros(rows.shape[1]), 1)
    try:
        residual = matrix @ nnls(matrix, goal, maxiter=10 * len(rows))[0] - goal
    except RuntimeError, ValueError:
        return None
    return -unit * residual[:-1] / residual[-1] if residual[-1] < -1e-13 else None
