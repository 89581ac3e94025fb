"""Testing the pairs of a discrete function one by one, which needs no model."""

from contextlib import suppress

import numpy as np
from scipy.special import fdtri

from evostructure.learning.discrete.learner import precision
from evostructure.learning.structure import Structure
from evostructure.objective.evaluator import Evaluator, Stop

CONTEXTS = 16
FALSE_ALARM = 0.01  # the chance that noise alone links any pair


class _MeanSquares:
    def __init__(self, *shape: int) -> None:
        self.sums, self.counts = np.zeros(shape), np.zeros(shape, np.int8)

    def add(self, where: tuple, differences: np.ndarray) -> None:
        valid = np.isfinite(differences)
        self.sums[where] += np.where(valid, differences, 0) ** 2
        self.counts[where] += valid

    def means(self) -> np.ndarray:
        return self.sums / np.where(self.counts, self.counts, np.nan)


@np.errstate(over="ignore", invalid="ignore")
def pair_by_pair(
    evaluator: Evaluator, *, noisy: bool = False, found: np.ndarray | None = None
) -> Structure:
    """Second differences at random points. Without noise, a pair that interacts is settled."""
    rng, sizes, n = evaluator.rng, evaluator.space.sizes, evaluator.space.n
    singles, pairs = _MeanSquares(n), _MeanSquares(n, n)
    known = np.zeros((n, n), bool) if found is None else found > 0
    spreads, repeats = [], min(32, max(2, evaluator.remaining // 10)) if noisy else 1
    with suppress(Stop):
        for context in range(CONTEXTS):
            base = rng.integers(sizes).astype(np.uint8)
            other = evaluator.space.unlike(base, rng)
            values = evaluator.values(np.tile(base, (repeats, 1)))
            spreads.append(values.var(ddof=1) if noisy else 0.0)
            changed = np.where(np.eye(n, dtype=bool), other, base)
            alone = evaluator.values(changed)
            singles.add((slice(None),), alone - values.mean())
            for i in range(1, n):
                j = np.flatnonzero(~known[i, :i])[: evaluator.remaining]
                both = changed[j]
                both[:, i] = other[i]
                together = evaluator.values(both)
                bend = together - alone[i] - alone[j] + values.mean()
                scale = np.abs(together) + abs(alone[i]) + np.abs(alone[j])
                bend[np.abs(bend) < n * precision(alone) * scale] = 0
                pairs.add((i, j), bend)
                known[i, j] = (np.abs(bend) > 0) & np.isfinite(bend) & (not noisy)
            if context and known[np.tril_indices(n, -1)].all():
                break

    noise = np.nanmean(spreads) if spreads else 0.0
    squares, floor = pairs.means(), (3 + 1 / repeats) * noise
    if noisy:
        freedom = len(spreads) * (repeats - 1)
        ratio = fdtri(np.arange(CONTEXTS + 1), freedom, 1 - FALSE_ALARM / max(1, n * (n - 1) / 2))
        squares = np.where(squares <= ratio[pairs.counts] * floor, 0, squares - floor)
    interactions = np.sqrt(np.fmax(squares, squares.T))
    interactions = interactions if found is None else np.fmax(interactions, found)
    np.fill_diagonal(interactions, 0)
    cause = f"is noisy (s.d. {noise**0.5:.3g})" if noisy else "has no sparse model"
    return Structure(
        interactions,
        np.sqrt(np.fmax(singles.means() - (1 + 1 / repeats) * noise, 0)),
        nfev=evaluator.nfev,
        names=evaluator.space.names,
        message=f"The function {cause}, so pairs were tested one by one, at up to "
        f"{pairs.counts.max()} points each. A weak or rare interaction may be missed.",
        confirmations=0,
    )
