"""±J spin glasses on a torus (Cox 2015, section 4.3.4), and their exact ground states."""

import heapq
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy.sparse import csc_matrix

from evostructure.objective.checks import Seed, whole
from evostructure.problems.terms import Family, TermSum, arrange

LARGEST_SOLVED = 1024

Seams = tuple[tuple[int, ...], tuple[int, ...]]


class SpinGlass(TermSum):
    """Minus the energy of spins on a wrapped lattice: satisfied bonds less unsatisfied ones.

    `side` is a number, or (rows, columns). `couplings[0, r, c]` joins cell (r, c) to its right and
    `couplings[1, r, c]` to the cell below; that cell is variable `layout[r * columns + c]`. The
    optimum is computed when asked for, up to 1,024 spins.
    """

    def __init__(self, side: int | tuple[int, int], rng: Seed = 0, *, shuffle: bool = True) -> None:
        sides = side if isinstance(side, tuple | list) else (side, side)
        rows, columns = self.shape = tuple(whole("side", length, least=3) for length in sides)
        rng = np.random.default_rng(rng)
        self.couplings = 2 * rng.integers(2, size=(2, rows, columns)) - 1
        cells = np.arange(rows * columns).reshape(rows, columns)
        ends = np.ravel([np.roll(cells, -1, axis=1), np.roll(cells, -1, axis=0)])
        bonds = np.column_stack([np.tile(cells.ravel(), 2), ends])
        family = Family(bonds, np.ones(2, int), np.outer(self.couplings, [1, -1, 1]))
        super().__init__([family], arrange(cells.size, shuffle, rng), f"{rows}×{columns}")

    @cached_property
    def solution(self) -> np.ndarray:  # type: ignore[override]
        if self.space.n > LARGEST_SOLVED:
            raise ValueError(f"the optimum is known up to {LARGEST_SOLVED} spins")
        negative = (self.couplings < 0).astype(np.uint8)
        corner = _calmest_corner(negative)
        unsatisfied = np.roll(_unsatisfied(np.roll(negative, -corner, (1, 2))), corner, (1, 2))
        right, down = negative ^ unsatisfied  # where neighbours differ
        first_column = np.cumsum(down[:, :1], axis=0) - down[:, :1]
        return self._laid_out((first_column + np.cumsum(right, axis=1) - right).ravel() % 2)


def _calmest_corner(negative: np.ndarray) -> np.ndarray:
    """The row and column beside the fewest frustrated plaquettes. Seams there branch the least."""
    shape = negative.shape[1:]
    frustrated = (negative.ravel()[_lattice(shape)[0]].sum(axis=0) % 2).reshape(shape)
    strips = [frustrated.sum(axis=1), frustrated.sum(axis=0)]
    return np.array([(counts + np.roll(counts, 1)).argmin() for counts in strips])


def _unsatisfied(negative: np.ndarray) -> np.ndarray:
    """The fewest bonds that a state can leave unsatisfied.

    Such a set has the parity of the negative bonds round each plaquette, and along two seams that
    circle the torus. Minimum-weight matching meets the first condition. Best-first branch and bound
    meets the second, by fixing ever longer beginnings of the seams.
    """
    shape, flat = negative.shape[1:], negative.ravel()
    plaquettes, seams = _lattice(shape)
    parity = int(flat.sum())  # flipping a spin changes four bonds

    def relax(fixed: Seams) -> tuple[int, list[int], Seams, np.ndarray]:
        bonds = np.zeros_like(flat)
        for seam, values in zip(seams, fixed):
            bonds[seam[: len(values)]] = values
        matching, free = _matching(shape, *map(len, fixed))
        bonds[free] = matching.decode(np.bitwise_xor.reduce((flat ^ bonds)[plaquettes]))
        wrong = [side for side, seam in enumerate(seams) if (flat ^ bonds)[seam].sum() % 2]
        weight = int(bonds.sum())
        return weight + (weight + parity) % 2, wrong, fixed, bonds

    queue = [relax(((), ()))]
    while True:
        bound, wrong, fixed, bonds = heapq.heappop(queue)
        if not wrong:
            return bonds.reshape(negative.shape)
        side = wrong[0]
        values = bonds[seams[side]].tolist()
        for position in range(len(fixed[side]), len(values)):
            changed = (*values[:position], 1 - values[position])
            child = relax((fixed[0], changed) if side else (changed, fixed[1]))
            heapq.heappush(queue, child)
            if child[:2] == (bound, []):
                break


def _lattice(shape: tuple[int, ...]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The four bonds round each plaquette, and the bonds of the two seams."""
    right, down = np.arange(2 * shape[0] * shape[1]).reshape(2, *shape)
    sides = [right, np.roll(right, -1, axis=0), down, np.roll(down, -1, axis=1)]
    return np.reshape(sides, (4, -1)), [right[0], down[:, 0]]


@lru_cache(maxsize=128)  # a graph of 400 plaquettes takes 0.7 MB
def _matching(shape: tuple[int, ...], across: int, down: int) -> tuple[Any, np.ndarray]:
    """The graph of plaquettes, joined by the bonds that are not fixed."""
    try:
        from pymatching import Matching
    except ImportError as error:
        raise ImportError(
            "the optimum of a spin glass needs PyMatching, which is not installed. It has no build "
            "for Python 3.15: use Python 3.14 for the optimum. Evaluating works without it."
        ) from error

    plaquettes, seams = _lattice(shape)
    count = plaquettes.shape[1]
    free = np.delete(np.arange(2 * count), [*seams[0][:across], *seams[1][:down]])
    entries = (np.tile(np.arange(count), 4), plaquettes.ravel())
    incidence = csc_matrix((np.ones(4 * count, np.uint8), entries))
    return Matching.from_check_matrix(incidence[:, free]), free
