"""`analyze_samples`: interactions and sensitivities from a table, with no further evaluation."""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np
from sklearn.metrics import r2_score

from evostructure.learning.structure import Structure
from evostructure.learning.table import bases
from evostructure.learning.table.bases import Basis
from evostructure.learning.table.expansion import (
    Expansion,
    Term,
    linear_terms,
    quadratic_terms,
    room,
)
from evostructure.learning.table.reading import read_table
from evostructure.objective.checks import Seed

FOLDS, HELD_OUT = 5, 400  # folds are run until this many rows have been predicted
FEWEST_ROWS, MOST_ROWS = 10, 20_000
POOR, EXACT = 0.5, 1 - 1e-12  # values of R²


def analyze_samples(X: Any, y: Any, *, rng: Seed = None) -> Structure:
    """Learn which columns of `X` interact in their effect on `y`, and how much each matters.

    Parameters
    ----------
    X : an array, DataFrame or dict of columns, with one sample a row. At most 500 columns of
        numbers, booleans, dates, text or categories. Beyond 20,000 rows, a random 20,000 are used.
    y : one number for each row.
    rng : a seed, a `numpy.random.Generator`, or None. It draws the folds.

    Returns
    -------
    A `Structure`. A sensitivity is the standard deviation of all that a column adds to `y`, and a
    strength that of the part which needs both columns, were the columns to vary independently.
    `surrogate` names the model chosen, `r2` is its cross-validated R², and `scores` holds that of
    each model tried. Below an R² of 0.5, pairs that are not clearly linked are NaN: cannot tell.

    >>> X = np.random.default_rng(0).random((200, 4))
    >>> analyze_samples(X, 1000 * X[:, 0] * X[:, 1] + X[:, 2] * X[:, 3], rng=0).groups
    [[0, 1], [2, 3]]
    """
    X, y, categorical, names, rounding = read_table(X, y)
    rng, n = np.random.default_rng(rng), X.shape[1]
    X, y = _distinct(X, y)
    rows = rng.permutation(len(y))[:MOST_ROWS]
    X, y = X[rows], y[rows]

    def structure(strengths: np.ndarray, message: str, **fit: Any) -> Structure:
        sensitivity = strengths.diagonal().copy()
        strengths = np.where((strengths == 0) & _never_varied_together(X), np.nan, strengths)
        np.fill_diagonal(strengths, 0)
        fit = {"surrogate": None, "r2": np.nan, "scores": {}} | fit
        return Structure(strengths, sensitivity, nfev=0, message=message, names=names, **fit)

    if len(y) < FEWEST_ROWS or not np.ptp(X, axis=0).any():
        unknown = np.where(np.eye(n), 0, np.nan)
        return structure(unknown, f"Cannot tell: fewer than {FEWEST_ROWS} distinct samples.")
    if (scale := np.ptp(y)) <= rounding:
        return structure(np.zeros((n, n)), "y is constant, so no column has any effect.")
    y, rounding = (y - np.median(y)) / scale, max(rounding / scale, 1e-13)

    scores: dict[str, float] = {}
    for candidate, basis, start in _surrogates(X, categorical):
        scores[candidate] = _cross_validate(basis, y, start, rounding)
        if candidate == max(scores, key=scores.__getitem__):
            name, r2, chosen = candidate, scores[candidate], (basis, y, start, rounding)
        if r2 > EXACT:
            break
    strengths = scale * _strengths(_fit(*chosen), r2)
    fit = f"The {name} surrogate has a cross-validated R² of {r2:.4f} on {len(y):,} samples."
    if r2 < POOR:
        other = "other " * bool(np.triu(strengths > 0, 1).any())
        message = f"Cannot tell which {other}pairs interact: the fit is poor. {fit}"
    else:
        message = fit + " A link weaker than its error can be missed." * (r2 <= EXACT)
    return structure(strengths, message, surrogate=name, r2=r2, scores=scores)


def _distinct(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Average repeated rows, or a surrogate's error there would count as evidence many times.

    Rows that cover most combinations of a few levels are kept: there, repeats measure the noise.
    """
    distinct, place, repeats = np.unique(X, axis=0, return_inverse=True, return_counts=True)
    if 2 * len(distinct) > prod(len(np.unique(x)) for x in distinct.T):
        return X, y
    return distinct, np.bincount(place.ravel(), y / repeats[place.ravel()])


def _never_varied_together(X: np.ndarray) -> np.ndarray:
    """The pairs that no row moves from their usual values at once, as in one-at-a-time designs."""
    counts = (np.unique(x, return_counts=True) for x in X.T)
    moved = (np.array([levels[count.argmax()] for levels, count in counts]) != X).astype("f4")
    return moved.T @ moved == 0


def _surrogates(X: np.ndarray, categorical: np.ndarray) -> Iterator[tuple[str, Basis, list[Term]]]:
    """Each model worth trying: its name, its basis, and the terms that its search starts from."""
    most = room(len(X) - len(X) // FOLDS) - 1
    basis = bases.basis(X, categorical, bases.polynomials)
    yield "sparse polynomial", basis, linear_terms(basis, most)
    if quadratic := quadratic_terms(basis, most):
        yield "dense polynomial", basis, quadratic
    basis = bases.basis(X, categorical, bases.broken_lines)
    yield "piecewise linear", basis, linear_terms(basis, most)
    if not np.array_equal(logs := bases.compressed(X, categorical), X):
        basis = bases.basis(logs, categorical, bases.polynomials)
        yield "log polynomial", basis, linear_terms(basis, most)


def _fit(basis: Basis, y: np.ndarray, start: list[Term], rounding: float) -> Expansion:
    return Expansion(basis, y, [()], rounding).padded(start).grown()


def _cross_validate(basis: Basis, y: np.ndarray, start: list[Term], rounding: float) -> float:
    """R² on rows that had no part in choosing the terms. The rows come in a random order."""
    predicted: list[float] = []
    for fold in np.array_split(np.arange(len(y)), FOLDS):
        rest = np.delete(np.arange(len(y)), fold)
        predicted += [*_fit(basis.at(rest), y[rest], start, rounding).predict(basis.at(fold))]
        if len(predicted) >= HELD_OUT:
            break
    return float(r2_score(y[: len(predicted)], np.clip(predicted, y.min(), y.max())))


def _strengths(model: Expansion, r2: float) -> np.ndarray:
    """Each pair's strength, with the sensitivities on the diagonal.

    The basis is orthonormal, so a term's squared weight is its variance. Among correlated columns
    a product can stand in for a main effect, so each is tested beside spare main effects. The
    test assumes the cross-validated error, since choosing the terms has flattered the residuals.
    """
    basis, holds, trusted = model.basis, model.holds(model.terms), r2 >= POOR
    joined = holds[holds.sum(axis=1) > 1].any(axis=0)
    order = np.argsort(basis.degree, kind="stable")
    spare = order[joined[basis.column[order]]][: (len(model.y) - len(holds)) // 4]
    clear = model.padded(zip(spare.tolist())).clear(min(1 - r2, 1) * model.y.var())[: len(holds)]
    strengths = np.sqrt(holds.T * (model.weights**2 * (clear | trusted)) @ holds)
    shown = (holds[clear].T @ holds[clear] > 0) | np.eye(basis.width, dtype=bool)
    return np.where(shown, np.maximum(strengths, strengths.T), 0 if trusted else np.nan)
