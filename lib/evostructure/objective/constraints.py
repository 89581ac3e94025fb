"""SciPy's constraints, as tests of points. They are cheap, so they cost no budget."""

import numbers
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import LinearConstraint, NonlinearConstraint
from scipy.sparse import csr_array

from evostructure.objective.spaces import Domain
from evostructure.objective.variables import OF_SIZE, Options, Real

# By how much a constraint may be missed: relative to the size of a linear one's terms, and to a
# nonlinear one's unit.
ROUNDING = 1e-12
TOLERANCE = 1e-9  # for a nonlinear equality
GLANCES = 16  # random points, which show the usual size of a nonlinear constraint
PARALLEL = 14  # decimals, to which two linear constraints agree if they are one


class Limits(NamedTuple):
    """Each finite limit: the value that it bounds, from below (+1) or above (-1), or exactly."""

    columns: np.ndarray
    sides: np.ndarray
    limits: np.ndarray
    equal: np.ndarray


class Constraints:
    """Requires `low <= numbers(point) @ A.T <= high`, and the `nonlinear` constraints.

    Both kinds see the user's values, not coordinates. It is false if there are none. If points
    are `rounded` before they are recorded, they may miss an equality by that much.
    """

    def __init__(self, space: Domain, given: Any = None, rounded: bool = False) -> None:
        given = given if isinstance(given, list | tuple) else [] if given is None else [given]
        self.space, self._rounded = space, rounded
        self.A, self.low, self.high = np.empty((0, space.n)), np.empty(0), np.empty(0)
        self.nonlinear: list[NonlinearConstraint] = []
        self._ends: list[np.ndarray] = []
        self._known: dict[bool, Limits] = {}
        for constraint in given:
            if isinstance(constraint, LinearConstraint):
                self._add_linear(constraint)
            elif isinstance(constraint, NonlinearConstraint):
                if not callable(constraint.fun) or not np.all(
                    np.less_equal(constraint.lb, constraint.ub)
                ):
                    raise ValueError("a NonlinearConstraint needs a function, and lb <= ub")
                self.nonlinear.append(constraint)
            else:
                raise TypeError(
                    "constraints must be SciPy's LinearConstraint or NonlinearConstraint, or a "
                    f"list of them, not {constraint!r:.80}"
                )
        self._join_parallel()
        weighed = np.flatnonzero(self.A.any(axis=0)).tolist()
        self.logs = [i for i in weighed if space.variables[i].log]
        self.strict = space.is_discrete or any(np.any(c.keep_feasible) for c in self.nonlinear)
        self.options = {i: self._numbers_of(i) for i in weighed if not space.ordered[i]}
        self._listed = np.array(list(self.options), int)
        self.table = np.zeros((space.n, space.sizes[self._listed].max(initial=1)))  # of `options`
        for index, options in self.options.items():
            self.table[index, : len(options)] = options

    def __bool__(self) -> bool:
        return bool(len(self.A) or self.nonlinear)

    def numbers(self, points: np.ndarray) -> np.ndarray:
        """The points, with the user's numbers for the variables of the linear constraints."""
        values = points.astype(float)
        values[:, self.logs] = np.exp(values[:, self.logs])
        if self.options:
            listed = self._listed
            values[:, listed] = self.table[listed, points[:, listed].astype(int)]
        return values

    def excess(self, points: np.ndarray, slack: float = ROUNDING) -> np.ndarray:
        """How far each point is above (+) or below (-) each linear constraint, or 0."""
        values = self.numbers(points)
        sums = values @ self.A.T
        excess = sums - np.clip(sums, self.low, self.high)
        return excess * (np.abs(excess) > slack * (np.abs(values) @ np.abs(self.A.T)))

    def margins(self, points: np.ndarray, nonlinear: bool = True) -> np.ndarray:
        """How far each point is inside each finite limit. Those of `equalities` must be 0."""
        values = self.numbers(points) @ self.A.T if len(self.A) else points[:, :0]
        if nonlinear and self.nonlinear:
            values = np.hstack([values, self._outputs(points)])
        columns, sides, limits, _ = self._limits(nonlinear)
        return sides * (values[:, columns] - limits)

    def equalities(self, nonlinear: bool = True) -> np.ndarray:
        return self._limits(nonlinear).equal

    def violation(self, points: np.ndarray) -> np.ndarray:
        """The sum of each point's misses: 0 if it is feasible, and infinity if one is NaN."""
        total = np.abs(self.excess(points)).sum(axis=1)
        if self.nonlinear and len(points):
            total += self._misses(self.margins(points)).sum(axis=1)
        return np.fmin(total, np.inf)

    def feasible(self, points: np.ndarray) -> np.ndarray:
        return self.violation(points) == 0 if self else np.ones(len(points), bool)

    def accepted(self, points: np.ndarray) -> np.ndarray:
        """Whether each recorded point may be the answer."""
        met = self.feasible(points)
        if self._rounded and not met.all() and self.equalities().any():
            met[~met] = [self._is_rounded(point) for point in points[~met]]
        return met

    def allowed(self, points: np.ndarray) -> np.ndarray:
        """Whether the function may be called. Unless `strict`, a nonlinear limit may be passed."""
        return self.feasible(points) if self.strict else ~self.excess(points).any(axis=1)

    def _misses(self, margins: np.ndarray) -> np.ndarray:
        """By how much each nonlinear limit is missed, or 0 within its tolerance."""
        columns, _, _, equal = self._limits(True)
        misses = np.where(equal, np.abs(margins), -margins) / self._units
        met = (misses <= np.where(equal, TOLERANCE, ROUNDING)) | (columns < len(self.A))
        return np.where(met, 0, misses)

    @cached_property
    def _units(self) -> np.ndarray:
        """Each limit's size or 1: less for tiny values, and more for an equality of vast ones."""
        with np.errstate(all="ignore"):
            sizes = np.abs(self.margins(self.space.sample(GLANCES, np.random.default_rng(0))))
        usable = np.ma.masked_where(~np.isfinite(sizes) | (sizes == 0), sizes)
        usual, (_, _, limits, equal) = np.ma.median(usable, axis=0).filled(1), self._limits(True)
        units = np.maximum(np.minimum(usual, 1), equal * usual * ROUNDING / TOLERANCE)
        return np.maximum(units, np.abs(limits))

    def _is_rounded(self, point: np.ndarray) -> bool:
        """Whether it misses only equalities, by no more than its last digits can account for."""
        space, probes, lengths = self.space, [point], []
        for index, variable in enumerate(space.variables):
            if isinstance(variable, Real) and variable.low < variable.high:
                value = variable.decode(float(point[index]))
                step = variable.rounding(value)
                moved = value + step if value + step <= variable.high else value - step
                probes.append(point.copy())
                probes[-1][index] = np.log(moved) if variable.log else moved
                lengths.append(abs(value) / step)
        margins, (columns, _, _, equal) = self.margins(np.array(probes)), self._limits(True)
        effects = np.abs(margins[1:] - margins[0])
        slack = np.minimum(effects.sum(axis=0), OF_SIZE * (lengths @ effects))
        missed = self._misses(margins[0]) != 0
        missed |= np.isin(columns, np.flatnonzero(self.excess(point[None])))
        return bool((equal & (np.abs(margins[0]) <= slack))[missed].all())

    def _outputs(self, points: np.ndarray) -> np.ndarray:
        """The nonlinear constraints' values. The first call shows how many each has."""
        decode, blocks = self.space.decode, []
        for constraint in self.nonlinear:
            returned = [constraint.fun(decode(point)) for point in points]
            try:
                blocks.append(np.array(returned).astype(float, casting="same_kind"))
            except TypeError, ValueError:
                raise TypeError(
                    "a NonlinearConstraint's function must return the same number of real "
                    f"numbers each time, not {returned[-1]!r:.80}"
                ) from None
        blocks = [block.reshape(len(points), -1) for block in blocks]
        if not self._ends:
            self._ends = [_ends(c, block.shape[1]) for c, block in zip(self.nonlinear, blocks)]
        return np.hstack(blocks)

    def _limits(self, nonlinear: bool) -> Limits:
        if nonlinear not in self._known:
            low, high = np.hstack([[self.low, self.high], *self._ends * nonlinear])
            below = np.flatnonzero(np.isfinite(low))
            above = np.flatnonzero(np.isfinite(high) & (low < high))
            columns, sides = np.append(below, above), np.repeat([1, -1], [len(below), len(above)])
            limits = np.append(low[below], high[above])
            self._known[nonlinear] = Limits(columns, sides, limits, (low == high)[columns])
        return self._known[nonlinear]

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

    def _join_parallel(self) -> None:
        """Limits on multiples of one sum become one row, so that two inequalities can be equal."""
        A, low, high, first = self.A, self.low, self.high, dict[bytes, int]()
        leads = A[np.arange(len(A)), (A != 0).argmax(axis=1)]
        kept = np.ones(len(A), bool)
        for row in np.flatnonzero(leads).tolist():
            shape = A[row] / np.copysign(np.abs(A[row]).max(), leads[row])
            twin = first.setdefault((shape.round(PARALLEL) + 0.0).tobytes(), row)
            least, most = np.sort(np.array([low[row], high[row]]) * (leads[twin] / leads[row]))
            least, most = max(least, low[twin]), min(most, high[twin])
            if (
                twin != row
                and least <= most
                and np.allclose(A[row] * (leads[twin] / leads[row]), A[twin], 10.0**-PARALLEL, 0)
            ):
                low[twin], high[twin], kept[row] = least, most, False
        self.A, self.low, self.high = A[kept], low[kept], high[kept]

    def _numbers_of(self, index: int) -> np.ndarray:
        options = self.space.variables[index]
        assert isinstance(options, Options)
        if not all(isinstance(value, numbers.Real | np.bool_) for value in options.values):
            raise ValueError(
                f"a LinearConstraint weighs variable {self.space.labels[index]!r}, whose options "
                "are not all numbers: give it a coefficient of 0"
            )
        return np.array(options.values, float)


def _ends(constraint: NonlinearConstraint, count: int) -> np.ndarray:
    for limit in constraint.lb, constraint.ub:
        if np.size(limit) not in (1, count):
            raise ValueError(
                f"a NonlinearConstraint has {np.size(limit)} limits, but its function "
                f"returned {count} values"
            )
    return np.array([np.zeros(count) + np.ravel(limit) for limit in (constraint.lb, constraint.ub)])
