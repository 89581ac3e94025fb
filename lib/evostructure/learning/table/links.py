"""For each pair of columns: a link, none, or cannot tell."""

from math import comb

import numpy as np
from scipy.special import ndtri

from evostructure.learning.table.columns import Column
from evostructure.learning.table.expansion import FALSE_ALARM, Expansion
from evostructure.learning.table.selection import Fit

POOR = 0.5  # below this R², what the model misses may be larger than what it finds
NEGLIGIBLE = 0.01  # a pair is 0 only if a link with this share of the variance would have shown
UNEXPLAINED = 0.5  # and one with this share of the residuals, which may be links and not noise
TRIFLING = 1e-6  # unless those are as small a share of the variance as this
FINE = 1e-3  # the share of the variance that an exact fit may fail to predict
POWER = 0.8  # the chance that such a link would show
HINT = 0.1  # a pair with a smaller p-value is not called 0


def verdicts(fit: Fit, columns: list[Column], squares: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """1, 0 or NaN for each pair, from the posterior's mean squared weights and their columns."""
    model, shared, variance = fit.model, holds.T * squares @ holds, squares[1:].sum()
    error = max(min(1 - fit.r2, 1) * model.y.var(), model.rounding**2)
    tested = model.holds(model.terms)
    chances = _chances(model, tested, error)
    clear, hinted = tested[chances < FALSE_ALARM], tested[chances < HINT]
    visible = _least_visible(columns)
    limit = np.where((visible < UNEXPLAINED) | is_exact(fit), NEGLIGIBLE, TRIFLING) * variance
    small = np.maximum(shared, error * visible) < limit
    absent = small & (hinted.T @ hinted == 0) & (fit.r2 >= POOR)
    found = np.where(clear.T @ clear > 0, 1.0, np.where(absent, 0, np.nan))
    fixed = [len(column.nodes) == 1 for column in columns]
    found[fixed], found[:, fixed] = 0, 0
    np.fill_diagonal(found, 0)
    return found


def is_exact(fit: Fit) -> bool:
    """Whether only fine rounding is left, on unseen rows too: a rare row is easily fitted."""
    return fit.model.is_exact and 1 - fit.r2 < FINE


def _chances(model: Expansion, holds: np.ndarray, error: float) -> np.ndarray:
    """Each term's p-value.

    Among correlated columns a product can stand in for a main effect, so each is tested beside
    spare main effects. The test assumes the cross-validated `error`, since choosing the terms has
    flattered the residuals.
    """
    basis, joined = model.basis, holds[holds.sum(axis=1) > 1].any(axis=0)
    order = np.argsort(basis.degree, kind="stable")
    spare = order[joined[basis.column[order]]][: (len(model.y) - len(holds)) // 4]
    return model.padded(zip(spare.tolist())).chances(error)[: len(holds)]


def _least_visible(columns: list[Column]) -> np.ndarray:
    """The variance of the weakest link that each pair would show, for residuals of variance 1.

    It is that of a two-way table of categories, or of numbers split at their mean. A thin cell
    raises it, and with an empty cell no link can be ruled out.
    """
    blocks = [
        column.x == column.nodes[:, None]
        if column.kind == "categories" and len(column.nodes) > 1
        else (column.x > column.weights @ column.nodes) == [[False], [True]]
        for column in columns
    ]
    sizes = np.array(list(map(len, blocks)))
    members, starts = np.vstack(blocks, dtype="f4"), sizes.cumsum() - sizes
    counts = (members @ members.T).astype(float)
    inverses = np.divide(1, counts, out=np.full_like(counts, 1e100), where=counts > 0)
    sums = np.add.reduceat(np.add.reduceat(inverses, starts), starts, axis=1)
    critical = -ndtri(FALSE_ALARM / 8 / max(comb(len(columns), 2), 1))
    freedom = np.outer(sizes - 1, sizes - 1)
    needed = (critical + ndtri(POWER)) ** 2 + critical * np.sqrt(2 * (freedom - 1))
    return needed * sums / np.outer(sizes, sizes) ** 2
