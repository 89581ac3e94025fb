"""The Overlapping Variable Linkage Benchmark (Oliwa 2013, chapter 7)."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.special import ndtri

from evostructure._jit import helper, kernel
from evostructure.objective.checks import Seed, whole
from evostructure.objective.problem import Problem
from evostructure.objective.spaces import Box
from evostructure.problems.base_functions import base_function

SPHERE, SCHWEFEL, ROSENBROCK, RASTRIGIN, ACKLEY, WEIERSTRASS, KATSUURA, SHARP_RIDGE = range(1, 9)
# Table 7.2: the base functions of the even groups, of the odd groups and of the tail.
COMPOSITIONS = [
    (SCHWEFEL, ROSENBROCK, SPHERE),
    *((a, b, SPHERE if a == KATSUURA else a) for a, b in combinations(range(RASTRIGIN, 9), 2)),
]
RANGE = 100.0
_TILE = 64  # points taken at once, so that their shifted copies stay in the cache


class Term(NamedTuple):
    """A base function of z[start:stop]. `matrix` is where its rotation is stored, or -1."""

    base: int
    start: int
    stop: int
    matrix: int = -1


class OVLB(Problem):
    """Composite function C1 to C33 on [-100, 100]ᴰ, to be minimised.

    Groups of 1, 2, 4, ... variables take two base functions in turn, and a separable tail follows.
    In C12 to C22 neighbouring groups overlap in one variable each, and in C23 to C33 in more.

    Parameters
    ----------
    function : 1 to 33.
    groups : 1 to 10, for 1 to 1,125 variables.
    rng : draws the shift, the permutation and the rotations.
    shift, permute, rotate : turning one off leaves the others as they are.

    A seed gives the same values on every machine, to a relative 1e-9. On one machine a point has
    exactly the same value alone and in any batch.

    >>> f = OVLB(23, groups=4)
    >>> f.space.n, f(f.solution)
    (16, 0.0)
    """

    optimum = 0.0

    def __init__(
        self,
        function: int,
        groups: int = 10,
        rng: Seed = 0,
        *,
        shift: bool = True,
        permute: bool = True,
        rotate: bool = True,
    ) -> None:
        self.function = whole("function", function, most=33)
        self.groups = whole("groups", groups, most=10)
        self.terms = _terms(self.function, self.groups, rotate)
        self._table = np.array(self.terms)
        n = max(term.stop for term in self.terms)
        self.space = Box([(-RANGE, RANGE)] * n)

        # Only uniform draws are used: NumPy may change how it draws from other distributions.
        uniform = np.random.default_rng(rng).random
        offset, keys = uniform(n), uniform(n)
        self.solution = RANGE * (2 * offset - 1) if shift else np.zeros(n)
        self.permutation = np.argsort(keys) if permute else np.arange(n)
        sizes = [stop - start for _, start, stop, matrix in self.terms if matrix >= 0]
        self.rotations = [_orthogonal(uniform((size, size))) for size in sizes]
        self._matrices = np.concatenate([[], *map(np.ravel, self.rotations)])

        switches = {"shift": shift, "permute": permute, "rotate": rotate}
        seed = rng if isinstance(rng, int | np.integer) else f"<{crc32(offset.tobytes()):08x}>"
        self._options = f"rng={seed}" + "".join(f", {s}=False" for s in switches if not switches[s])

    @cached_property
    def interactions(self) -> np.ndarray:
        """Whether each pair of variables interacts directly, that is, not additively."""
        linked = np.zeros((self.space.n,) * 2, bool)
        for base, start, stop, matrix in self.terms:
            members = self.permutation[start:stop]
            if matrix >= 0 or base in (SCHWEFEL, ACKLEY, KATSUURA):
                linked[np.ix_(members, members)] = True
            elif base == SHARP_RIDGE:
                linked[np.ix_(members[1:], members[1:])] = True
            elif base == ROSENBROCK:
                linked[members[1:], members[:-1]] = linked[members[:-1], members[1:]] = True
        np.fill_diagonal(linked, False)
        return linked

    def values(self, points: np.ndarray) -> np.ndarray:
        values = np.zeros(len(points))
        for start in range(0, len(points), _TILE):
            z = (points[start : start + _TILE] - self.solution).take(self.permutation, axis=1)
            _add_terms(z, self._table, self._matrices, np.empty_like(z), values[start:])
        return values

    def __repr__(self) -> str:
        return f"OVLB({self.function}, groups={self.groups}, {self._options})"


def _terms(function: int, groups: int, rotate: bool) -> list[Term]:
    template, composition = divmod(function - 1, len(COMPOSITIONS))
    *bases, tail = COMPOSITIONS[composition]
    terms = []
    for k in range(groups):
        start, stop, base = 2**k - 1, 2 ** (k + 1) - 1, bases[k % 2]
        stored = (4**k - 1) // 3  # the entries of the smaller matrices
        terms.append(Term(base, start, stop, stored if rotate and base >= RASTRIGIN else -1))
        if template and k + 1 < groups:
            reach = 1 if template == 1 else max(1, k)
            terms.append(Term(ROSENBROCK, stop - reach, stop + reach))
    return [*terms, Term(tail, stop, stop + stop // 10)] if stop >= 10 else terms


def _orthogonal(uniform: np.ndarray) -> np.ndarray:
    """A uniformly random orthogonal matrix. The signs make it independent of LAPACK's choice."""
    q, r = np.linalg.qr(ndtri(uniform))
    return q * np.sign(np.diag(r))


@kernel(_nrt=False)
def _add_terms(
    z: np.ndarray, terms: np.ndarray, matrices: np.ndarray, scratch: np.ndarray, values: np.ndarray
) -> None:
    for t in range(len(terms)):
        base, start, stop, matrix = terms[t, 0], terms[t, 1], terms[t, 2], terms[t, 3]
        if matrix >= 0:
            _rotate(z, start, stop - start, matrices[matrix:], scratch)
        for p in range(len(z)):
            values[p] += base_function(
                base, scratch[p, : stop - start] if matrix >= 0 else z[p, start:stop]
            )


@helper(fastmath={"contract"}, _nrt=False)
def _rotate(z: np.ndarray, start: int, size: int, matrix: np.ndarray, out: np.ndarray) -> None:
    """out = z[:, start : start + size] @ matrix, each entry summed in index order.

    BLAS sums in an order that depends on the batch, and so would the function's value.
    """
    for p in range(len(z)):
        for i in range(size):
            out[p, i] = 0.0
    if size < 8:
        for p in range(len(z)):
            for j in range(size):
                for i in range(size):
                    out[p, i] += z[p, start + j] * matrix[j * size + i]
        return
    # Eight rows of the matrix serve two points at once, which keeps the arithmetic units busy.
    for j in range(0, size, 8):
        rows = matrix[j * size :]
        for p in range(0, len(z) - 1, 2):
            a, b = _eight(z[p], start + j, 1), _eight(z[p + 1], start + j, 1)
            first, second = out[p], out[p + 1]
            for i in range(size):
                column = _eight(rows, i, size)
                first[i], second[i] = _dot(first[i], a, column), _dot(second[i], b, column)
        if len(z) % 2:
            a, last = _eight(z[-1], start + j, 1), out[-1]
            for i in range(size):
                last[i] = _dot(last[i], a, _eight(rows, i, size))


@helper(forceinline=True, _nrt=False)
def _eight(v: np.ndarray, i: int, step: int) -> tuple:
    """v[i], v[i + step], ... An unsigned index needs no test for wrapping, so loops vectorise."""
    u = np.uint64
    low = v[u(i)], v[u(i + step)], v[u(i + 2 * step)], v[u(i + 3 * step)]
    return (*low, v[u(i + 4 * step)], v[u(i + 5 * step)], v[u(i + 6 * step)], v[u(i + 7 * step)])


@helper(fastmath={"contract"}, forceinline=True, _nrt=False)
def _dot(total: float, a: tuple, b: tuple) -> float:
    for k in range(8):
        total += a[k] * b[k]
    return total
