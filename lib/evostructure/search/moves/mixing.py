"""Multi-scale hill climbing: try moves from the smallest up, and keep those that do no harm."""

from typing import NamedTuple

import numpy as np

from evostructure._jit import helper, kernel
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.tally import Tally, evaluate
from evostructure.search.moves.climbing import Population, below, draw_next


class Moves(NamedTuple):
    """Move m overwrites `loci[starts[m] : starts[m] + sizes[m]]`.

    A schema has its own `alleles`, in the same places. A linkage subset has none, and takes them
    from a donor.
    """

    starts: np.ndarray
    sizes: np.ndarray
    loci: np.ndarray
    alleles: np.ndarray


def observed(genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The locus and allele of each terminal that occurs in a population, in order of locus."""
    seen = np.zeros((genes.shape[1], int(genes.max()) + 1), bool)
    seen[np.arange(genes.shape[1]), genes] = True
    loci, alleles = np.nonzero(seen)
    return loci, alleles.astype(np.uint8)


def moves_each(moves: Moves, n: int) -> int:
    """How many moves a parent tries: 2n − 2, as many as a linkage tree has."""
    return min(len(moves.sizes), max(2, 2 * n - 2))


def mixed(
    evaluator: Evaluator,
    parents: Population,
    moves: Moves,
    donors: np.ndarray | None = None,
    draws: int = 1,
) -> Population:
    """One offspring of each parent, from at most 2n − 2 of the moves.

    A subset's donor, by default a parent, is drawn up to `draws` times until it changes something.
    """
    donors = parents.genes if donors is None else donors
    genes, fitness = parents.genes.copy(), parents.fitness.copy()
    count = moves_each(moves, evaluator.space.n)
    _mix_all(evaluator.tally, genes, fitness, moves, count, donors, draws, evaluator.rng)
    return Population(genes, fitness)


@helper(_nrt=False, forceinline=True)
def attempt(
    tally: Tally, genes: np.ndarray, fitness: float, loci: np.ndarray, alleles: np.ndarray
) -> float:
    """Write the alleles at the loci, and undo it if that is worse. `alleles` is used up."""
    changed = False
    for i in range(len(loci)):
        changed |= genes[loci[i]] != alleles[i]
        genes[loci[i]], alleles[i] = alleles[i], genes[loci[i]]
    if changed:
        mutant = evaluate(tally, genes)
        if mutant >= fitness:
            return mutant
        for i in range(len(loci)):
            genes[loci[i]] = alleles[i]
    return fitness


@helper
def smallest_first(
    sizes: np.ndarray, order: np.ndarray, count: int, n: int, rng: np.random.Generator
) -> np.ndarray:
    """`count` random moves out of `order`, by a counting sort that leaves ties in random order."""
    places = np.zeros(n + 2, np.int64)
    for drawn in range(count):
        places[sizes[draw_next(order, drawn, rng)] + 1] += 1
    for size in range(n):
        places[size + 1] += places[size]
    chosen = np.empty(count, np.int64)
    for move in order[:count]:
        chosen[places[sizes[move]]] = move
        places[sizes[move]] += 1
    return chosen


@helper(_nrt=False)
def _mix(
    tally: Tally,
    genes: np.ndarray,
    fitness: float,
    moves: Moves,
    chosen: np.ndarray,
    donors: np.ndarray,
    draws: int,
    alleles: np.ndarray,
    rng: np.random.Generator,
) -> float:
    for move in chosen:
        start = moves.starts[move]
        loci = moves.loci[start : start + moves.sizes[move]]
        if len(moves.alleles):
            for i in range(len(loci)):
                alleles[i] = moves.alleles[start + i]
        else:
            for _ in range(draws):
                donor, differs = donors[below(len(donors), rng)], False
                for i in range(len(loci)):
                    alleles[i] = donor[loci[i]]
                    differs |= alleles[i] != genes[loci[i]]
                if differs:
                    break
        fitness = attempt(tally, genes, fitness, loci, alleles)
    return fitness


@kernel
def _mix_all(
    tally: Tally,
    genes: np.ndarray,
    fitness: np.ndarray,
    moves: Moves,
    count: int,
    donors: np.ndarray,
    draws: int,
    rng: np.random.Generator,
) -> None:
    n = genes.shape[1]
    order, alleles = np.arange(len(moves.sizes)), np.empty(n, np.uint8)
    for row in range(len(genes)):
        if tally.stopped:
            return
        chosen = smallest_first(moves.sizes, order, count, n, rng)
        fitness[row] = _mix(
            tally, genes[row], fitness[row], moves, chosen, donors, draws, alleles, rng
        )
