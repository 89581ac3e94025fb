"""SA-LINC-R for a user's data: the published method, with each link confirmed."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from evostructure.analysis.linkage import Check, nonlinearity
from evostructure.analysis.surrogate_checks import Linkage, check_generations, split
from evostructure.learning.table.samples import analyze_samples
from evostructure.objective.checks import Seed

__all__ = ["Linkage", "sa_linc_r", "split"]


def sa_linc_r(
    generations: Iterable[tuple[Any, Any]],
    bounds: Any,
    surrogate: Any = None,
    check: Check = nonlinearity,
    *,
    confirm: bool = True,
    rng: Seed = None,
) -> Iterator[Linkage]:
    """Yield the linkage after each generation, a pair of a population and its fitness values.

    Each generation retrains `surrogate` on every distinct individual so far, and checks the
    population against it. The default is a `Perceptron` with one more hidden unit than genes.

    A surrogate's errors make every pair look a little linked, and 2-means splits even those in two.
    With `confirm`, a link must also be significant in the individuals themselves, by
    `analyze_samples`. `confirm=False` is the method as published, and is much quicker.
    """
    rng = np.random.default_rng(rng)

    def significant(X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return analyze_samples(X, y, rng=rng).interactions > 0

    allowed = significant if confirm else None
    return check_generations(generations, bounds, surrogate, check, allowed=allowed, rng=rng)
