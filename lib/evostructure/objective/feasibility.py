"""Finding points that meet the constraints, without calling the objective."""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import Bounds, LinearConstraint, milp

from evostructure.objective.constraints import ROUNDING, Constraints
from evostructure.objective.programs import Slice, least_distance

SWEEPS = 16  # of projection onto each linear constraint in turn
MOST_EXACT = 300  # variables in an exact projection, which takes cubic time
PATIENCE = 8  # random changes for each discrete variable, in a search for a feasible point
MOVES = 32  # that are compared in each step of a walk to the linear constraints
BLIND = 0.05  # the share of its steps that are taken at random, which breaks cycles
DRAWS = 8  # rounds of random points, each twice the last, before a sample comes back short
NODES = 2000  # of branch and bound, which can take for ever on a few equalities of integers
SOLVES = 32  # the most failed solves of the nonlinear constraints in one call
INFEASIBLE = 2  # a status of `milp`

_solutions = WeakKeyDictionary[Constraints, np.ndarray | None]()


def repair(constraints: Constraints, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A feasible point near each row, less the rows for which none was found."""
    if not constraints:
        return points
    points = project(constraints, _walk(constraints, points, rng))
    violation = constraints.violation(points)
    if constraints.nonlinear or not constraints.space.sizes[constraints.A.any(axis=0)].all():
        _descend(constraints, points, violation, rng)
    failures = 0
    if not constraints.space.sizes.all():
        for row in np.flatnonzero(violation):
            if failures < SOLVES:
                points[row] = _nearest(constraints, points[row])
                violation[row] = constraints.violation(points[row : row + 1])[0]
                failures += violation[row] > 0
    return points[violation == 0]


def sample(constraints: Constraints, count: int, rng: np.random.Generator) -> np.ndarray:
    """Up to `count` random feasible points. None at all means that none could be found."""
    space = constraints.space
    found = space.sample(0, rng)
    for draw in range(DRAWS):
        missing = count - len(found)
        if missing <= 0:
            break
        points = space.sample(missing << draw, rng)
        feasible = constraints.feasible(points)
        if not feasible.any() and (draw >= DRAWS // 2 or constraints.excess(points).any(1).all()):
            if constraints not in _solutions:
                _solutions[constraints] = _solve_linear(constraints)
            if (solved := _solutions[constraints]) is None:
                break
            points = np.vstack([points[: missing + draw], solved])
            found = np.vstack([found, repair(constraints, points, rng)])
        else:
            found = np.vstack([found, points[feasible]])
    return found[:count]


def project(constraints: Constraints, points: np.ndarray) -> np.ndarray:
    """The points, with their real variables moved onto the linear constraints if they can be."""
    space, points = constraints.space, points.copy()
    lower, upper = constraints.numbers(np.array([space.lower, space.upper]))
    reach = np.where(space.sizes, 0, upper - lower) ** 2
    moving = np.flatnonzero(reach * constraints.A.any(axis=0))
    for sweep in range(SWEEPS if len(moving) else 0):
        rows = np.flatnonzero(constraints.excess(points).any(axis=1))
        if not len(rows):
            break
        values = constraints.numbers(points[rows])
        if sweep == SWEEPS // 2 and len(constraints.A) > 1 and len(moving) <= MOST_EXACT:
            for row in values:  # at a sharp angle between constraints, sweeps are slow
                row[moving] += _shortest_move(constraints, row, lower, upper, moving)
        for weights, low, high in zip(constraints.A, constraints.low, constraints.high):
            sums = values @ weights
            excess = (sums - np.clip(sums, low, high))[:, None]
            free = np.where(excess * weights > 0, values > lower, values < upper)
            direction = free * reach * weights
            slope = (direction @ weights)[:, None]
            values -= direction * np.divide(excess, slope, np.zeros_like(slope), where=slope > 0)
            values[:, moving] = np.clip(values, lower, upper)[:, moving]
        points[np.ix_(rows, moving)] = _coordinates(constraints, values)[:, moving]
    return points


def _shortest_move(
    constraints: Constraints,
    values: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    moving: np.ndarray,
) -> np.ndarray | float:
    """It meets the linear constraints and the bounds together, or is 0 if none does."""
    sums, width = constraints.A @ values, (upper - lower)[moving]
    rows = np.vstack([constraints.A[:, moving], np.eye(len(moving))]) * width
    low = np.append(constraints.low - sums, (lower - values)[moving])
    high = np.append(constraints.high - sums, (upper - values)[moving])
    least = np.append(low, -high)
    move = least_distance(np.vstack([rows, -rows])[least > -np.inf], least[least > -np.inf])
    return 0.0 if move is None else move * width


def _coordinates(constraints: Constraints, values: np.ndarray) -> np.ndarray:
    values[:, constraints.logs] = np.log(np.maximum(values[:, constraints.logs], 5e-324))
    return np.clip(values, constraints.space.lower, constraints.space.upper)


def _walk(constraints: Constraints, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Change discrete variables until the real ones can meet each linear constraint.

    Each step is the best of some random moves, even if it does harm, so no row stays stuck. An
    integer moves by the amount that would mend one constraint.
    """
    space, A, points = constraints.space, constraints.A, points.copy()
    discrete = np.flatnonzero((space.sizes > 1) & A.any(axis=0))
    if not len(discrete):
        return points
    real = space.sizes == 0
    ends = constraints.numbers(np.array([space.lower, space.upper]))[:, None, real] * A[:, real]
    low = constraints.low - ends.max(axis=0).sum(axis=1)
    high = constraints.high - ends.min(axis=0).sum(axis=1)
    units = np.abs(A).max(axis=1) + 1e-300
    rows, last = np.flatnonzero(constraints.excess(points).any(axis=1)), np.full(len(points), -1)
    for _ in range(PATIENCE * len(discrete) + 32):
        values = constraints.numbers(points[rows]) * ~real
        sums = values @ A.T
        excess = sums - np.clip(sums, low, high)
        excess *= np.abs(excess) > ROUNDING * (np.abs(values) @ np.abs(A.T))
        broken = excess.any(axis=1)
        rows, values, sums, excess = rows[broken], values[broken], sums[broken], excess[broken]
        if not len(rows):
            break
        each = np.arange(len(rows))
        aim = ((excess != 0) * (1 + rng.random(excess.shape))).argmax(axis=1)
        changed = rng.choice(discrete, (len(rows), MOVES))
        old, sizes = points[rows[:, None], changed], space.sizes[changed]
        weights = A[aim[:, None], changed]
        steps = -excess[each, aim, None] / np.where(weights, weights, np.inf)
        steps = np.floor(steps + rng.random(steps.shape))
        steps = np.where(steps, steps, rng.choice([-1, 1], steps.shape))
        ordered = space.ordered[changed]
        option = np.where(ordered, 0, (old + 1 + rng.integers(sizes - 1)) % sizes).astype(int)
        new = np.where(ordered, old + steps, option)
        new = np.clip(new, space.lower[changed], space.upper[changed])
        shifts = np.where(ordered, new, constraints.table[changed, option])
        shifts -= values[each[:, None], changed]
        after = sums[:, None] + shifts[..., None] * A.T[changed]
        misses = (np.abs(after - np.clip(after, low, high)) / units).sum(axis=2)
        misses[(shifts == 0) | ((changed == last[rows, None]) & (misses > 0))] = np.inf
        blind = (rng.random(len(rows)) < BLIND) & misses.all(axis=1)
        misses[blind, 0] = 0
        best = each, misses.argmin(axis=1)
        last[rows] = changed[best]
        points[rows, changed[best]] = new[best]
    return points


def _descend(
    constraints: Constraints, points: np.ndarray, violation: np.ndarray, rng: np.random.Generator
) -> None:
    """Redraw one discrete variable of each infeasible point, and keep what does no harm."""
    space = constraints.space
    involved = bool(constraints.nonlinear) | constraints.A.any(axis=0)
    discrete = np.flatnonzero((space.sizes > 1) & involved)
    for _ in range(PATIENCE * len(discrete) + 32 * bool(len(discrete))):
        if not len(rows := np.flatnonzero(violation)):
            return
        trials, changed = points[rows], rng.choice(discrete, len(rows))
        trials[range(len(rows)), changed] = space.lower[changed] + rng.integers(
            space.sizes[changed]
        )
        trials = project(constraints, trials)
        after = constraints.violation(trials)
        kept = after <= violation[rows]
        points[rows[kept]], violation[rows[kept]] = trials[kept], after[kept]


def _nearest(constraints: Constraints, point: np.ndarray) -> np.ndarray:
    """The feasible point that moves the real variables least, as far as SLSQP can tell."""
    space = constraints.space
    part = Slice(
        constraints, point, np.flatnonzero((space.sizes == 0) & (space.lower < space.upper))
    )
    start, axes = point[part.variables], part.axes()
    if not axes.size:
        return point
    with np.errstate(all="ignore"):
        move = part.minimize(lambda z: (z @ z / 2, z), start, axes)
    return project(constraints, part.whole((start + axes @ move)[None]))[0]


def _solve_linear(constraints: Constraints) -> np.ndarray | None:
    """At most one row that meets the linear constraints. None is proof that there is none."""
    space, options = constraints.space, constraints.options
    point = space.lower.astype(space.dtype)
    if not len(constraints.A):
        return point[None][:0]
    plain = np.flatnonzero(space.ordered)
    lower, upper = constraints.numbers(np.array([space.lower, space.upper]))[:, plain]
    weights = [
        constraints.A[:, plain],
        *(np.outer(constraints.A[:, i], options[i]) for i in options),
    ]
    # Options are one-hot.
    one_each = block_diag(np.empty((0, len(plain))), *map(np.ones_like, options.values()))
    hot = np.ones(one_each.shape[1] - len(plain))
    outcome = milp(
        np.zeros(one_each.shape[1]),
        integrality=np.append(space.sizes[plain] > 0, hot),
        bounds=Bounds(np.append(lower, 0 * hot), np.append(upper, hot)),
        constraints=[
            LinearConstraint(np.hstack(weights), constraints.low, constraints.high),
            LinearConstraint(one_each, 1, 1),
        ],
        options={"node_limit": NODES},
    )
    if (solution := outcome.x) is None:
        return None if outcome.status == INFEASIBLE else point[None][:0]
    values = constraints.numbers(point[None])
    values[0, plain] = np.clip(solution[: len(plain)], lower, upper)
    values[0, list(options)] = [solution[row > 0].argmax() for row in one_each]
    values = np.where(space.sizes, np.round(values), _coordinates(constraints, values.copy()))
    return values.astype(space.dtype)
