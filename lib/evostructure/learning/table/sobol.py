"""Sobol's indices and their intervals. In an orthonormal basis, they come from squared weights."""

import numpy as np

from evostructure.learning.table.columns import Column
from evostructure.learning.table.posterior import Posterior

LEVEL = 0.95
TAILS = (1 - LEVEL) / 2, (1 + LEVEL) / 2
RESOLUTION = 1e-4  # the most that an interval is widened for what the model cannot predict
MEDIAN_SQUARE = 0.455  # of a standard normal error: the draws' mean square would be their tails'


def unknown(n: int) -> dict[str, np.ndarray]:
    """The indices of n columns of which nothing is known."""
    values = {"": np.nan, "_low": 0.0, "_high": 1.0}
    return {a + b: np.full(n, values[b]) for a in ("first", "total") for b in values}


def doubts(errors: np.ndarray) -> np.ndarray:
    """The variance of each weight, from draws of their errors."""
    return np.median(errors**2, axis=0) / MEDIAN_SQUARE


def indices(
    weights: np.ndarray, squares: np.ndarray, errors: np.ndarray, holds: np.ndarray, r2: float
) -> dict[str, np.ndarray]:
    """From the terms' weights, estimates of their squares, and draws of their errors.

    `holds` marks the columns of each term. Unless the model predicts, with `r2` above 0, the
    indices are shares of a function that was not found, and may be anything.
    """
    varies, columns = holds.any(axis=1, keepdims=True), {}
    slack = np.clip(1 - r2, 1e-12, RESOLUTION) if r2 > 0 else 1
    alone = holds * (holds.sum(axis=1) == 1)[:, None]
    for name, inside in {"first": alone, "total": holds}.items():
        (part, least_part), (rest, least_rest) = (
            _sums_of_squares(weights, errors, members) for members in (inside, varies - inside)
        )
        low = np.quantile(least_part / (least_part + rest + 1e-300), TAILS[0], axis=0)
        high = np.quantile(1 - least_rest / (part + least_rest + 1e-300), TAILS[1], axis=0)
        columns[name] = estimate = np.minimum(squares @ inside / (squares @ varies), 1)
        columns[f"{name}_low"] = np.clip(low - slack, 0, estimate)
        columns[f"{name}_high"] = np.clip(high + slack, estimate, 1)
    return columns


def _sums_of_squares(
    weights: np.ndarray, errors: np.ndarray, members: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draws of each set's variance, and of a lower bound on it.

    Errors can only add to a sum of squares, so no draw of it is ever 0. The bound can be: it
    counts errors only along the fitted weights, and takes off the noise that these already hold.
    """
    square = weights**2 @ members
    along = (errors * weights) @ members / np.sqrt(np.where(square, square, 1))
    held = np.minimum(errors.var(axis=0), weights**2) @ members - along.var(axis=0)
    length = np.sqrt(np.clip(square - held, 0, square))
    return (weights + errors) ** 2 @ members, np.maximum(length + along, 0) ** 2


def sampling_errors(
    posterior: Posterior, columns: list[Column], count: int, rng: np.random.Generator
) -> np.ndarray:
    """Draws of how the weights would change if the columns' true distributions were known.

    To first order, moving probability to x adds φₗ(x) (wₗ φₗ(x) / 2 + Σ wₖ φₖ(x)) to the weight wₗ,
    where the sum is over the later functions of that column, with the rest of the term the same.
    """
    basis, rows = posterior.basis, len(posterior.y)
    numbers = {term: number for number, term in enumerate(posterior.terms)}
    starts = np.searchsorted(basis.column, np.arange(basis.width))
    places: list[list[tuple]] = [[] for _ in columns]
    for term, number in numbers.items():
        for k in term:
            owner = basis.column[k]
            places[owner].append((number, tuple(f for f in term if f != k), k - starts[owner] + 1))

    errors = np.zeros((count, len(numbers)))
    for column, marks, found in zip(columns, basis.marks, places):
        if column.doubt == "none" or not found:
            continue
        rests = {rest: row for row, rest in enumerate(dict.fromkeys(rest for _, rest, _ in found))}
        found += [(numbers[rest], rest, 0) for rest in rests if rest in numbers]
        terms, row, function = np.array([(t, rests[rest], f) for t, rest, f in found]).T
        weights = np.zeros((len(rests), function.max() + 1))
        weights[row, function] = posterior.weights[terms]
        if column.doubt == "ends":  # the gap at each is exponential, and its mean is allowed for
            marks, moved = marks[:, [0, -1]], (rng.exponential(size=(count, 2)) - 1) / rows
        else:
            shares = column.marks()[1]
            moved = rng.standard_normal((count, len(shares))) * np.sqrt(shares / rows)
        values = np.vstack([np.ones(marks.shape[1]), marks])[: weights.shape[1]]
        parts = weights[:, :, None] * values
        later = parts[:, ::-1].cumsum(axis=1)[:, ::-1] - parts / 2
        errors[:, terms] += moved @ (values * later - weights[:, :, None] / 2)[row, function].T
    return errors
