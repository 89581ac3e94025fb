"""Finding the few items that matter among many, in O(k log n) tests."""

from collections.abc import Callable

import numpy as np


def minimal_subset(items: np.ndarray, holds: Callable[[np.ndarray], bool]) -> np.ndarray:
    """A small subset, in order, for which `holds` is true. It must be for all the items.

    Bisection finds the shortest beginning that suffices. Its last item is needed, and the other
    needed ones lie before that.
    """
    needed = items[:0]
    while len(items) and not (len(needed) and holds(needed)):
        short, enough = 0, len(items)
        while enough - short > 1:
            middle = (short + enough) // 2
            if holds(np.concatenate([items[:middle], needed])):
                enough = middle
            else:
                short = middle
        items, needed = items[:short], np.concatenate([items[short:enough], needed])
    return needed
