"""Sudoku as a search problem (Cox 2015, section 7.2.1.1)."""

from collections.abc import Iterator
from itertools import islice
from math import isqrt
from typing import Any

import numpy as np
from numba import typeof

from evostructure._jit import kernel, load, popcount
from evostructure.objective.checks import Seed, whole
from evostructure.problems.choices import ChoiceProblem


class Sudoku(ChoiceProblem):
    """The number of digits that the rows, columns and boxes lack, to be minimised.

    `puzzle` is a 4 × 4 or 9 × 9 grid with 0 for a blank, or an order, 2 or 3, for a random puzzle
    with one solution. That has `clues` digits, or more if none can be spared.

    A point holds a digit for each blank, row by row, out of those that its box lacks. `boxes` lists
    each box's variables, for Schema Search's `repair`.

    >>> sudoku = Sudoku([[0, 0, 3, 4], [3, 4, 1, 2], [2, 1, 4, 3], [4, 3, 2, 0]])
    >>> sudoku([2, 1, 1]), sudoku.solution, sudoku.boxes
    (2.0, array([1, 2, 1]), [[0, 1], [2]])
    """

    def __init__(self, puzzle: Any = 3, rng: Seed = 0, *, clues: int = 0) -> None:
        if np.ndim(puzzle) == 0:
            side = whole("the order", puzzle, least=2, most=3) ** 2
            clues = whole("clues", clues, least=0, most=side**2 - 1)
            puzzle = _generate(side, clues, np.random.default_rng(rng))
        grid = np.asarray(puzzle)
        if grid.shape not in ((4, 4), (9, 9)) or not np.isin(grid, range(len(grid) + 1)).all():
            raise ValueError("a puzzle is a 4 × 4 or 9 × 9 grid of its digits, with 0 for a blank")
        self.puzzle = grid.astype(np.int64)
        side, cells = len(grid), self.puzzle.ravel()
        (blanks,) = np.nonzero(cells == 0)
        if not len(blanks):
            raise ValueError("the puzzle has no blanks")
        if (solved := next(_solutions(self.puzzle), None)) is None:
            raise ValueError("the puzzle has no solution")
        self.solution = solved.ravel()[blanks]

        units = _units(side)
        boxes = units[blanks, 2]
        self.boxes = [np.flatnonzero(boxes == box).tolist() for box in np.unique(boxes)]
        options = [np.sort(self.solution[boxes == box]) for box in boxes]
        bits = 1 << np.array([np.resize(digits, side) for digits in options])
        given = np.zeros(3 * side, np.int64)
        np.bitwise_or.at(given, units, 1 << cells[:, None] & ~1)
        tables = (bits, units[blanks], given, np.zeros_like(given))
        super().__init__([digits.tolist() for digits in options], _lacking, tables)

    def grid(self, x: Any) -> np.ndarray:
        """The puzzle, with a point's digits in its blanks."""
        grid = self.puzzle.copy()
        grid[grid == 0] = x
        return grid


def _units(side: int) -> np.ndarray:
    """Each cell's row, column and box, in one numbering."""
    order, (row, column) = isqrt(side), np.divmod(np.arange(side**2), side)
    return np.column_stack([row, side + column, 2 * side + row // order * order + column // order])


def _solutions(puzzle: np.ndarray, rng: np.random.Generator | None = None) -> Iterator[np.ndarray]:
    """Knuth's Algorithm X. A placement fills a cell, and gives its digit to three units."""
    side, grid = len(puzzle), puzzle.flatten()
    cell, digit = np.divmod(np.arange(side**3), side)
    meets = np.column_stack([cell, side**2 + side * _units(side)[cell] + digit[:, None]])

    def search(placements: np.ndarray, met: np.ndarray) -> Iterator[np.ndarray]:
        if met.all():
            yield grid.reshape(side, side).copy()
            return
        placements = placements[~met[placements].any(axis=1)]
        ways = np.bincount(placements.ravel(), minlength=len(met))
        scarcest = np.where(met, side + 1, ways).argmin()
        for needs in placements[(placements == scarcest).any(axis=1)]:
            grid[needs[0]], after = needs[1] % side + 1, met.copy()
            after[needs] = True
            yield from search(placements, after)

    given = np.bincount(meets[grid[cell] == digit + 1].ravel(), minlength=4 * side**2)
    if given.max() <= 1:
        yield from search(rng.permutation(meets) if rng else meets, given > 0)


def _generate(side: int, clues: int, rng: np.random.Generator) -> np.ndarray:
    """A random full grid, less each digit in turn whose loss leaves one solution."""
    puzzle = next(_solutions(np.zeros((side, side), np.int64), rng))
    for cell in rng.permutation(side**2):
        if np.count_nonzero(puzzle) > clues:
            digit, puzzle.flat[cell] = puzzle.flat[cell], 0
            if any(True for _ in islice(_solutions(puzzle), 1, 2)):
                puzzle.flat[cell] = digit
    return puzzle


_TABLES = typeof((*np.empty((2, 1, 1), np.int64), *np.empty((2, 1), np.int64)))


@kernel(_nrt=False)
def _lacking(genes: np.ndarray, address: int) -> float:
    bits, units, given, held = load(address, _TABLES)
    for locus in range(len(genes)):
        for kind in range(3):
            held[np.uint64(units[locus, kind])] |= bits[locus, genes[locus]]
    lacking = len(held) * bits.shape[1]
    for unit in range(len(held)):
        lacking -= popcount(held[unit] | given[unit])
        held[unit] = 0
    return float(lacking)
