"""SciPy's constraints, as tests of points. They are cheap, so they cost no budget."""

import numbers
from typing import Any

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint
from scipy.sparse import csr_array

from evostructure.objective.spaces import Domain
from evostructure.objective.variables import Options

ROUNDING = 1e-12  # by which a linear constraint may be missed, relative to the size of its terms
TOLERANCE = 1e-9  # by which a nonlinear one may be, relative to its limit if that is over 1


class Constraints:
    """Requires `low <= numbers(point) @ A.T <= high`, and `slack(point) >= 0`.

    Both kinds see the user's values, not coordinates. It is false if there are none.
    """

    def __init__(self, space: Domain, given: Any = None) -> None:
        given = given if isinstance(given, list | tuple) else [] if given is None else [given]
        self.space = space
        self.A, self.low, self.high = np.empty((0, space.n)), np.empty(0), np.empty(0)
        self.nonlinear: list[NonlinearConstraint] = []
        for constraint in given:
            if isinstance(constraint, LinearConstraint):
                self._add_linear(constraint)
            elif isinstance(constraint, NonlinearConstraint):
                self.nonlinear.append(constraint)
            else:
                raise TypeError(
                    "constraints must be SciPy's LinearConstraint or NonlinearConstraint, or a "
                    f"list of them, not {constraint!r:.80}"
                )
        weighed = np.flatnonzero(self.A.any(axis=0)).tolist()
        self.logs = [i for i in weighed if space.variables[i].log]
        self.options = {i: self._numbers_of(i) for i in weighed if not space.ordered[i]}

    def __bool__(self) -> bool:
        return bool(len(self.A) or self.nonlinear)

    def numbers(self, points: np.ndarray) -> np.ndarray:
        """The points, with the user's numbers for the variables of the linear constraints."""
        values = points.astype(float)
        values[:, self.logs] = np.exp(values[:, self.logs])
        for index, options in self.options.items():
            values[:, index] = options[points[:, index].astype(int)]
        return values

    def excess(self, points: np.ndarray) -> np.ndarray:
        """How far each point is above (+) or below (-) each linear constraint, or 0."""
        values = self.numbers(points)
        sums = values @ self.A.T
        excess = sums - np.clip(sums, self.low, self.high)
        return excess * (np.abs(excess) > ROUNDING * (np.abs(values) @ np.abs(self.A.T)))

    def slack(self, point: np.ndarray) -> np.ndarray:
        """How far a point is inside each finite limit of the nonlinear constraints.

        It is relative to the limit, if that is over 1. An equality has two limits.
        """
        slacks = [np.empty(0)]
        for constraint in self.nonlinear:
            value = np.asarray(constraint.fun(self.space.decode(point)), float).ravel()
            for limit, side in ((constraint.lb, 1), (constraint.ub, -1)):
                if np.size(limit) not in (1, len(value)):
                    raise ValueError(
                        f"a NonlinearConstraint has {np.size(limit)} limits, but its function "
                        f"returned {len(value)} values"
                    )
                limits = np.zeros(len(value)) + limit
                finite = np.isfinite(limits)
                gaps = side * (value[finite] - limits[finite])
                slacks.append(gaps / np.maximum(1, np.abs(limits[finite])))
        return np.concatenate(slacks)

    def violation(self, points: np.ndarray) -> np.ndarray:
        """The sum of each point's misses: 0 if it is feasible, and infinity if one is NaN."""
        total = np.abs(self.excess(points)).sum(axis=1)
        if self.nonlinear and len(points):
            slacks = np.array([self.slack(point) for point in points])
            total -= np.where(slacks >= -TOLERANCE, 0, slacks).sum(axis=1)
        return np.fmin(total, np.inf)

    def feasible(self, points: np.ndarray) -> np.ndarray:
        return self.violation(points) == 0 if self else np.ones(len(points), bool)

    def allowed(self, points: np.ndarray) -> np.ndarray:
        """Whether the function may be called. A model of reals may look past a nonlinear limit."""
        return self.feasible(points) if self.space.is_discrete else ~self.excess(points).any(axis=1)

    def _add_linear(self, constraint: LinearConstraint) -> None:
        A = csr_array(constraint.A).toarray()
        if A.shape[1] != self.space.n:
            raise ValueError(
                f"a LinearConstraint has {A.shape[1]} columns, for {self.space.n} variables"
            )
        if not np.isfinite(A).all() or not np.all(constraint.lb <= constraint.ub):
            raise ValueError("a LinearConstraint needs finite coefficients, and lb <= ub")
        self.A = np.vstack([self.A, A])
        self.low, self.high = (
            np.append(self.low, constraint.lb),
            np.append(self.high, constraint.ub),
        )

    def _numbers_of(self, index: int) -> np.ndarray:
        options = self.space.variables[index]
        assert isinstance(options, Options)
        if not all(isinstance(value, numbers.Real | np.bool_) for value in options.values):
            raise ValueError(
                f"a LinearConstraint weighs variable {self.space.labels[index]!r}, whose options "
                "are not all numbers: give it a coefficient of 0"
            )
        return np.array(options.values, float)
