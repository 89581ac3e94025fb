"""Moves that leave a point valid, for permutations and tours (Cox 2015, section 7.2.1).

A terminal is a (locus, allele) pair as ever, but in a tour it is an edge: two cities. Imposing one
terminal is a swap or a 2-opt move, so climbing over all terminals is the usual local search.
"""

from typing import Any

import numpy as np

from evostructure._jit import helper, kernel
from evostructure.grammar.inference import infer_rules
from evostructure.grammar.rules import Sets
from evostructure.objective.checks import lookup, whole
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.spaces import Domain
from evostructure.objective.tally import Tally, evaluate
from evostructure.objective.variables import MOST_OPTIONS
from evostructure.search.moves.climbing import Climber, Population, draw_next
from evostructure.search.moves.mixing import Moves, moves_each, smallest_first


class Repair:
    """`kind` is "tour", "permutation", or groups of variables that must take different options."""

    def __init__(self, space: Domain, kind: Any) -> None:
        self.sizes, self.is_tour = space.sizes, False
        if isinstance(kind, str):
            self.is_tour = lookup("repair", kind, {"tour": True, "permutation": False})
            if (space.sizes != space.n).any():
                raise ValueError(f"a {kind} of n items needs the space Choices([items] * n)")
            kind = [range(space.n)]
        self.groups = _groups(space, kind)
        following = np.arange(space.n)
        for group in self.groups:
            following[group] = np.roll(group, 1)
        cities = space.n * self.is_tour
        self._tables = (following, np.zeros((cities, cities), np.bool_))

    def random(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Valid points, drawn uniformly."""
        genes = rng.integers(self.sizes, size=(count, len(self.sizes))).astype(np.uint8)
        for group in self.groups:
            genes[:, group] = rng.random((count, self.sizes[group[0]])).argsort()[:, : len(group)]
        return genes

    def optima(self, evaluator: Evaluator, count: int, climber: Climber) -> Population:
        """The ends of `count` climbs from random points."""
        starts = self.random(min(count, evaluator.remaining), evaluator.rng)
        return self.climbed(evaluator, starts, climber)

    def climbed(self, evaluator: Evaluator, genes: np.ndarray, climber: Climber) -> Population:
        """Climb from each row, in place."""
        loci, alleles = np.nonzero(np.arange(MOST_OPTIONS) < self.sizes[:, None])
        moves = Moves(
            np.arange(len(loci)), np.ones_like(loci), loci.copy(), alleles.astype(np.uint8)
        )
        fitness, tally, rng = np.empty(len(genes)), evaluator.tally, evaluator.rng
        _climb_all(tally, genes, fitness, moves, *self._tables, climber.restart, rng)
        return Population(self._standard(genes), fitness)

    def symbols(self, genes: np.ndarray, rng: np.random.Generator) -> Moves:
        """Λ: the terminals that occur in a population, and the schemata of its grammar."""
        loci, alleles = np.arange(genes.shape[1]), genes.astype(np.int64)
        if self.is_tour:
            loci, alleles = np.sort([alleles, np.roll(alleles, 1, axis=1)], axis=0)
        terminals, numbers = np.unique(loci * MOST_OPTIONS + alleles, return_inverse=True)
        genotypes = Sets.of_table(np.sort(numbers.reshape(genes.shape)))
        yields = infer_rules(genotypes, len(terminals), rng).yields()
        loci, alleles = np.divmod(terminals[yields.symbols], MOST_OPTIONS)
        return Moves(yields.starts[:-1], yields.sizes, loci, alleles.astype(np.uint8))

    def mixed(self, evaluator: Evaluator, parents: Population, moves: Moves) -> Population:
        """One offspring of each parent, as in `mixing.mixed`, with each move repaired."""
        genes, fitness = parents.genes.copy(), parents.fitness.copy()
        count = moves_each(moves, len(self.sizes))
        _mix_all(evaluator.tally, genes, fitness, moves, *self._tables, count, evaluator.rng)
        return Population(self._standard(genes), fitness)

    def _standard(self, genes: np.ndarray) -> np.ndarray:
        """Each tour from city 0, towards its lower neighbour, so that equal tours look equal."""
        if not self.is_tour:
            return genes
        n, rows, first = len(self.sizes), np.arange(len(genes))[:, None], genes.argmin(1)[:, None]
        forwards = genes[rows, (first + 1) % n] < genes[rows, first - 1]
        step: np.ndarray = np.where(forwards, 1, -1)
        return genes[rows, (first + step * np.arange(n)) % n]


def _groups(space: Domain, given: Any) -> list[list[int]]:
    if not np.iterable(given) or not all(map(np.iterable, given := list(given))):
        raise TypeError(
            f'repair must be "tour", "permutation" or lists of variables, not {given!r:.80}'
        )
    groups = [[whole("a variable in repair", i, 0, space.n - 1) for i in group] for group in given]
    members = [locus for group in groups for locus in group]
    if len(set(members)) < len(members):
        raise ValueError("a variable may be in only one of repair's groups, and only once")
    options = getattr(space, "options", space.sizes)
    for group in filter(None, groups):
        if len({repr(options[i]) for i in group}) > 1 or space.sizes[group[0]] < len(group):
            raise ValueError(
                f"to be repaired, the variables {group!r:.80} need one list of options, with at "
                "least one option for each"
            )
    return list(filter(None, groups))


@helper(_nrt=False)
def _swap_in(
    genes: np.ndarray, loci: np.ndarray, alleles: np.ndarray, following: np.ndarray
) -> None:
    """Write each allele. Whichever locus of its group had it gets the one that it displaces."""
    for locus, allele in zip(loci, alleles):
        holder = following[locus]
        while holder != locus and genes[holder] != allele:
            holder = following[holder]
        genes[holder] = genes[locus]
        genes[locus] = allele


@helper(_nrt=False, forceinline=True)
def _next(tour: np.ndarray, place: int, step: int) -> int:
    place += step
    return place + len(tour) * ((place < 0) - (place == len(tour)))


@helper(_nrt=False)
def _reverse(tour: np.ndarray, first: int, last: int, step: int) -> None:
    for _ in range(((last - first) * step % len(tour) + 1) // 2):
        tour[first], tour[last] = tour[last], tour[first]
        first, last = _next(tour, first, step), _next(tour, last, -step)


@helper(_nrt=False)
def _link(
    tour: np.ndarray, ones: np.ndarray, others: np.ndarray, pinned: np.ndarray, side: int
) -> None:
    """Bring in each edge by a 2-opt move that breaks none of the rest.

    Two such moves give an edge. `side`, 1 or -1, and the order of its cities choose between them.
    """
    for a, b in zip(ones, others):
        pinned[a, b] = pinned[b, a] = True
    for a, b in zip(ones, others):
        i = j = 0
        while tour[i] != a:
            i += 1
        while tour[j] != b:
            j += 1
        if abs(i - j) <= 1 or abs(i - j) == len(tour) - 1:
            continue
        step = side if a < b else -side
        if pinned[a, tour[_next(tour, i, step)]] or (
            pinned[b, tour[_next(tour, j, step)]] and not pinned[a, tour[_next(tour, i, -step)]]
        ):
            step = -step
        end = j  # if b is pinned on that side, its pinned path is turned round first
        while pinned[tour[end], tour[_next(tour, end, step)]]:
            end = _next(tour, end, step)
        _reverse(tour, j, end, step)
        _reverse(tour, _next(tour, i, step), end, step)
    for a, b in zip(ones, others):
        pinned[a, b] = pinned[b, a] = False


@helper(_nrt=False)
def _mutate(
    tally: Tally,
    genes: np.ndarray,
    mutant: np.ndarray,
    moves: Moves,
    move: int,
    following: np.ndarray,
    pinned: np.ndarray,
    side: int,
) -> float:
    """Make the repaired mutant, and return its fitness, or NaN if the move changes nothing."""
    span = slice(moves.starts[move], moves.starts[move] + moves.sizes[move])
    _copy(genes, mutant)
    if len(pinned):
        _link(mutant, moves.loci[span], moves.alleles[span], pinned, side)
    else:
        _swap_in(mutant, moves.loci[span], moves.alleles[span], following)
    changed = False
    for locus in range(len(genes)):
        changed |= mutant[locus] != genes[locus]
    return evaluate(tally, mutant) if changed else np.nan


@helper(_nrt=False, forceinline=True)
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for locus in range(len(source)):
        target[locus] = source[locus]


@kernel
def _climb_all(
    tally: Tally,
    genes: np.ndarray,
    fitness: np.ndarray,
    moves: Moves,
    following: np.ndarray,
    pinned: np.ndarray,
    restart: bool,
    rng: np.random.Generator,
) -> None:
    order, mutant = np.arange(len(moves.sizes)), np.empty(genes.shape[1], np.uint8)
    for row in range(len(genes)):
        point, tried = genes[row], 0
        fitness[row] = evaluate(tally, point)
        while tried < len(order) and not tally.stopped:
            move = draw_next(order, tried, rng)
            tried += 1
            changed = _mutate(tally, point, mutant, moves, move, following, pinned, np.int64(1))
            if changed > fitness[row]:
                fitness[row], tried = changed, 0 if restart else tried
                _copy(mutant, point)


@kernel
def _mix_all(
    tally: Tally,
    genes: np.ndarray,
    fitness: np.ndarray,
    moves: Moves,
    following: np.ndarray,
    pinned: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> None:
    n = genes.shape[1]
    order, mutant = np.arange(len(moves.sizes)), np.empty(n, np.uint8)
    for row in range(len(genes)):
        if tally.stopped:
            return
        point = genes[row]
        for move in smallest_first(moves.sizes, order, count, n, rng):
            side = 1 if rng.random() < 0.5 else -1
            changed = _mutate(tally, point, mutant, moves, move, following, pinned, side)
            if changed >= fitness[row]:
                fitness[row] = changed
                _copy(mutant, point)
