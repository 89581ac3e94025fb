"""From a table that has been read to its `Structure`."""

from math import comb, prod
from typing import Any

import numpy as np

from evostructure.learning.effects import Effects
from evostructure.learning.gauge import FEW_LEVELS, Gauge
from evostructure.learning.structure import Structure
from evostructure.learning.table import dependence, links, shapes, sobol
from evostructure.learning.table.columns import Column
from evostructure.learning.table.posterior import Posterior
from evostructure.learning.table.reading import Table
from evostructure.learning.table.selection import best_fit
from evostructure.learning.threads import one_thread
from evostructure.objective.archive import Archive, keys
from evostructure.objective.spaces import Box
from evostructure.plots.meter import metered

FEWEST_ROWS, MOST_ROWS = 10, 20_000
DRAWS = 1000  # behind an interval
ARITHMETIC = 2.0**-46  # a few dozen roundings in computing a value
SINGLE = 2.0**-23  # one rounding to single precision
FINEST = 1e-13  # share of y's range
GAUGED = 1000  # values, at most
MOST_NAMED = 8
HIDDEN = f"A pair at 0 may hide a link with under {links.NEGLIGIBLE:.0%} of the variance."


@metered("Analysing the table")
@one_thread()
def explain(
    table: Table, rng: np.random.Generator, nfev: int = 0, levels: int = FEW_LEVELS
) -> Structure:
    """Rows and columns are first put in an order of their own, so the given one changes nothing."""
    n = len(table.columns)
    kept = rng.permutation(len(table.y))[:MOST_ROWS] if len(table.y) > MOST_ROWS else slice(None)
    columns, y = [column.at(kept) for column in table.columns], table.y[kept]
    order = _canonical(columns, y)
    columns, y = _distinct([columns[i] for i in order], y)
    size = np.abs(y).max(initial=0)
    if len(y) < FEWEST_ROWS or not any(np.ptp(column.x) for column in columns):
        share = size * (y / size).std() / np.sqrt(n) if size else 0.0
        few = f"Cannot tell: with under {FEWEST_ROWS} distinct samples, all get an equal share."
        found = _unmodelled(np.full((n, n), np.nan), np.full(n, share), few)
    elif np.ptp(y) <= ARITHMETIC * size:
        constant = "y is constant, so no column has any effect."
        found = _unmodelled(np.zeros((n, n)), np.zeros(n), constant)
    else:
        found = _modelled(table, columns, y, order, levels)
    found["message"] = " ".join([found["message"], *table.remarks])
    return Structure(**found, nfev=nfev, names=table.names)


def _unmodelled(pairs: np.ndarray, sensitivity: np.ndarray, message: str) -> dict[str, Any]:
    found = {"interactions": pairs, "sensitivity": sensitivity, "message": message}
    return found | {
        "sobol": sobol.unknown(len(pairs)),
        "surrogate": None,
        "r2": np.nan,
        "scores": {},
    }


def _modelled(
    table: Table, columns: list[Column], y: np.ndarray, order: np.ndarray, levels: int
) -> dict[str, Any]:
    """The arguments of a `Structure`. Column i is the table's at `order[i]`."""
    centre, scale, back = np.median(y), np.ptp(y), np.argsort(order)
    rounding = max(_rounding(table.y, len(columns), levels) / scale, FINEST)
    fit = best_fit(columns, (y - centre) / scale, rounding)
    posterior, rng = Posterior(fit.model, fit.r2), np.random.default_rng(0)
    weights, holds = posterior.weights, fit.model.holds(posterior.terms)
    errors = posterior.deviations(DRAWS, rng)
    shifts = sobol.sampling_errors(posterior, columns, DRAWS, rng)
    doubts = sobol.doubts(errors)
    # The worse the fit, the more of the variance may lie in weights that were shrunk away.
    squares = weights**2 + np.clip(1 - fit.r2, 0, 1) * doubts
    indices = sobol.indices(weights, squares, errors + shifts, holds, fit.r2)
    factors = np.maximum(dependence.inflation(columns, 2), dependence.pairwise(columns))
    for name, anything in sobol.unknown(len(columns)).items():
        if name.endswith(("_low", "_high")):  # any share could be moved to the other columns
            indices[name] = np.where(factors > dependence.EXACT, anything, indices[name])
    spreads = scale * np.sqrt(holds.T * squares @ holds)[np.ix_(back, back)]
    pairs = links.verdicts(fit, columns, weights**2 + doubts, holds)[np.ix_(back, back)]
    in_units = scale * weights + centre * (np.arange(len(weights)) == 0)
    curves, products = shapes.shapes(posterior, columns, order, in_units, scale * errors)
    remarks = [
        *_verdict(pairs, fit.r2),
        *[HIDDEN] * bool((pairs == 0).sum() > len(pairs) and not links.is_exact(fit)),
        f"The {fit.name} surrogate has a cross-validated R² of {fit.r2:.4f} on {len(y):,} samples.",
        *_caution(factors[back] > dependence.STRONG, table),
        *_constant(np.array([len(column.nodes) == 1 for column in columns])[back], table),
    ]
    return {
        "interactions": pairs * spreads,
        "sensitivity": spreads.diagonal().copy(),
        "message": " ".join(remarks),
        "sobol": {name: values[back] for name, values in indices.items()},
        "effects": Effects(table.response, in_units[0], curves, products),
        "surrogate": fit.name,
        "r2": fit.r2,
        "scores": {fit.name: fit.r2},
    }


def named(table: Table, chosen: np.ndarray) -> str:
    names = [repr(table.names[i] if table.names else int(i)) for i in np.flatnonzero(chosen)]
    more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
    return ", ".join(names[:MOST_NAMED]) + more


def _canonical(columns: list[Column], y: np.ndarray) -> np.ndarray:
    """An order of the columns that depends only on what they hold, and not on their units."""
    places = np.unique(y, return_inverse=True)[1] + 1.0
    marks = []
    for column in columns:
        ranks = np.unique(column.x, return_inverse=True)[1] + 1.0
        marks.append((ranks @ places, ranks**2 @ np.sqrt(places).round()))
    return np.lexsort(np.transpose(marks)[::-1])


def _distinct(columns: list[Column], y: np.ndarray) -> tuple[list[Column], np.ndarray]:
    """Average repeated rows, or a surrogate's error there would count as evidence many times.

    Rows that cover most combinations of a few levels are kept: there, repeats measure the noise.
    The rows come back shuffled, in a way that does not depend on their order.
    """
    X = np.column_stack([column.x for column in columns])
    rows = np.lexsort([*X.T, y])
    X, y = X[rows], y[rows]
    _, rows, place, repeats = np.unique(keys(X), True, True, True)
    if 2 * len(rows) <= prod(len(np.unique(x)) for x in X.T):
        means = np.bincount(place, y / repeats[place])
        X, y = X[np.sort(rows)], means[np.argsort(rows)]
    rows = np.random.default_rng(0).permutation(len(y))
    return [column._replace(x=x[rows]) for column, x in zip(columns, X.T)], y[rows]


def _rounding(y: np.ndarray, variables: int, levels: int) -> float:
    """Differences in y up to this may be rounding errors."""
    # The gauge must see no repeated point, since noise is for the model to measure.
    archive, shown = Archive(Box([(0, len(y))] * variables)), y[:: 1 + len(y) // GAUGED]
    archive.add(np.arange(len(shown))[:, None] + np.zeros(variables), shown)
    size = np.abs(y).max()
    bounds = np.sqrt(3) * Gauge(archive, levels).error(shown)  # those of a uniform error
    is_single = (np.frexp(y)[0] * 2**24 % 1 == 0).all() and (y % 2.0**-10).any()
    return size * max(np.sqrt(np.mean((bounds / size) ** 2)), SINGLE if is_single else ARITHMETIC)


def _verdict(pairs: np.ndarray, r2: float) -> list[str]:
    other = "other " * bool((pairs > 0).any())
    if r2 < links.POOR and len(pairs) > 1:
        return [f"Cannot tell which {other}pairs interact: the fit is poor."]
    if (unknown := np.isnan(pairs).sum() // 2) == comb(len(pairs), 2) > 0:
        return ["Cannot tell which pairs interact: the rows are too few, or too much alike."]
    return [
        *["No two columns were found to interact."] * (not other),
        *[f"Cannot tell for {unknown:,} {other}pair{'s' * int(unknown != 1)}."] * bool(unknown),
    ]


def _constant(same: np.ndarray, table: Table) -> list[str]:
    if not same.any():
        return []
    plural = "s" * int(same.sum() > 1)
    return [f"Constant, and so of no effect here: column{plural} {named(table, same)}."]


def _caution(dependent: np.ndarray, table: Table) -> list[str]:
    if not dependent.any():
        return []
    return [
        f"The columns {named(table, dependent)} depend strongly on others, so their effects are "
        "hard to tell apart."
    ]
