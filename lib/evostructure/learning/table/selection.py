"""Choosing the kind of expansion that suits a table, and measuring its error on unseen rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evostructure.learning.table import bases
from evostructure.learning.table.bases import Basis, Family
from evostructure.learning.table.columns import Column
from evostructure.learning.table.expansion import (
    Expansion,
    Term,
    linear_terms,
    quadratic_terms,
    room,
)
from evostructure.plots.meter import report

FOLDS, HELD_OUT = 5, 400  # folds are run until this many rows have been predicted
TRIAL_ROWS = FOLDS * HELD_OUT  # on which the kinds are compared


class Fit(NamedTuple):
    name: str
    model: Expansion
    r2: float


class _Kind(NamedTuple):
    name: str
    family: Family
    logs: bool
    basis: Basis  # at the rows of the trial
    start: list[Term]


def best_fit(columns: list[Column], y: np.ndarray, rounding: float) -> Fit:
    """The expansion with the shortest description. The rows must come in a random order."""
    sizes, trial = bases.degrees(columns, y), slice(TRIAL_ROWS)
    if len(y) < TRIAL_ROWS + HELD_OUT:
        trial = slice(None)
    best = None
    for number, rival in enumerate(_kinds([column.at(trial) for column in columns], sizes), 1):
        fitted = _grown(rival.basis, y[trial], rival.start, rounding)
        if best is None or fitted.length() < best[1].length():
            best = rival, fitted
        report(0.1 * number)
        if fitted.is_exact:
            break
    assert best
    kind, model = best
    if len(model.y) == len(y):
        return Fit(kind.name, model, _cross_validate(kind, y, rounding))
    # A long table can spare rows, so the model that is tested is also the one that is kept.
    basis = bases.basis(columns, sizes, kind.family, kind.logs)
    cut = len(y) - max(HELD_OUT, len(y) // 20)
    model = Expansion(basis.at(slice(cut)), y[:cut], model.terms, rounding).grown()
    r2 = _r2(y, y[cut:], model.predict(basis.at(slice(cut, None))))
    return Fit(kind.name, Expansion(basis, y, model.terms, rounding), r2)


def _kinds(columns: list[Column], sizes: list[int]) -> Iterator[_Kind]:
    """Each model worth trying, with the terms that its search starts from."""
    rows = len(columns[0].x)
    most = room(rows - rows // FOLDS) - 1
    basis = bases.basis(columns, sizes, bases.polynomials)
    yield _Kind("sparse polynomial", bases.polynomials, False, basis, linear_terms(basis, most))
    if quadratic := quadratic_terms(basis, most):
        yield _Kind("dense polynomial", bases.polynomials, False, basis, quadratic)
    if any(len(c.nodes) > 3 and c.kind != "categories" for c in columns):
        basis = bases.basis(columns, sizes, bases.broken_lines)
        yield _Kind("piecewise linear", bases.broken_lines, False, basis, linear_terms(basis, most))
    if any(map(bases.is_skewed, columns)):
        basis = bases.basis(columns, sizes, bases.polynomials, logs=True)
        yield _Kind("log polynomial", bases.polynomials, True, basis, linear_terms(basis, most))


def _grown(basis: Basis, y: np.ndarray, start: list[Term], rounding: float) -> Expansion:
    return Expansion(basis, y, [()], rounding).padded(start).grown()


def _cross_validate(kind: _Kind, y: np.ndarray, rounding: float) -> float:
    """R² on rows that had no part in choosing the terms."""
    predicted: list[float] = []
    for fold in np.array_split(np.arange(len(y)), FOLDS):
        rest = np.delete(np.arange(len(y)), fold)
        model = _grown(kind.basis.at(rest), y[rest], kind.start, rounding)
        predicted += [*model.predict(kind.basis.at(fold))]
        report(0.4 + 0.3 * len(predicted) / min(len(y), HELD_OUT + len(fold)))
        if len(predicted) >= HELD_OUT:
            break
    return _r2(y, y[: len(predicted)], np.array(predicted))


def _r2(y: np.ndarray, unseen: np.ndarray, predicted: np.ndarray) -> float:
    return float(1 - np.mean((unseen - np.clip(predicted, y.min(), y.max())) ** 2) / y.var())
