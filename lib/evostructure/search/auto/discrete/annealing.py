"""Maximising a learned polynomial, which costs no evaluation.

Runs of simulated annealing supply good points. Where one differs from an earlier one, the
differences fall into parts that share no term, and each part is taken or left on its own merit.
"""

from itertools import count
from typing import NamedTuple

import numpy as np

from evostructure._jit import helper, kernel
from evostructure.learning.discrete.polynomial import Polynomial
from evostructure.search.moves.climbing import below

SHORTEST, LONGEST = 16, 2048  # sweeps in a run
POOL = 16  # the best point, and the ends of the latest runs


class Landscape(NamedTuple):
    """Allele a of locus i is literal `first[i] + a`, in `terms[starts[literal] : ...]`."""

    first: np.ndarray
    starts: np.ndarray
    terms: np.ndarray
    coefficients: np.ndarray
    orders: np.ndarray
    loci: np.ndarray  # term t is over `loci[ends[t] - orders[t] : ends[t]]`
    ends: np.ndarray


def best_point(
    model: Polynomial, start: np.ndarray, sweeps: int, rng: np.random.Generator
) -> np.ndarray:
    """A point that the model rates at least as well as `start`, from `sweeps` passes."""
    starts, changes, coefficients = model.terms
    first, orders = np.append(0, np.cumsum(model.sizes)), np.diff(starts)
    literals = first[model.loci[changes]] + model.alleles[changes]
    order = np.argsort(literals, kind="stable")
    landscape = Landscape(
        first,
        np.searchsorted(literals[order], np.arange(first[-1] + 1)),
        np.repeat(np.arange(len(orders)), orders)[order],
        coefficients,
        orders,
        model.loci[changes],
        starts[1:],
    )
    steps = np.abs(coefficients[(orders == 1) & (np.abs(coefficients) > 0)])
    steps = steps if len(steps) else np.abs(coefficients).max(keepdims=True, initial=0)
    # Temperatures follow the sizes of single steps from the base.
    low, high = np.quantile(steps, [0.1, 0.9])
    pool = np.tile(start, (POOL, 1))
    for run in count(1):
        length = min(SHORTEST * (run & -run), LONGEST)
        if (sweeps := sweeps - length - min(run, POOL)) < 0 or not low:
            break
        heats = high / 4 * (low / high / 2) ** np.linspace(0, 1, length)  # down to low / 8
        _anneal_into(pool[: run + 1], 1 + (run - 1) % (POOL - 1), model.base, landscape, heats, rng)
    return pool[0]


@helper(_nrt=False, forceinline=True)
def _gain(land: Landscape, absent: np.ndarray, old: int, new: int) -> float:
    """The gain from swapping literals. `absent` counts the literals that each term lacks."""
    gain = 0.0
    for term in land.terms[land.starts[old] : land.starts[old + 1]]:
        gain -= land.coefficients[term] * (absent[term] == 0)
    for term in land.terms[land.starts[new] : land.starts[new + 1]]:
        gain += land.coefficients[term] * (absent[term] == 1)
    return gain


@helper(_nrt=False)
def _move(land: Landscape, absent: np.ndarray, genes: np.ndarray, locus: int, allele: int) -> float:
    old, new = land.first[locus] + genes[locus], land.first[locus] + allele
    gain = _gain(land, absent, old, new) if old != new else 0.0
    for term in land.terms[land.starts[old] : land.starts[old + 1]]:
        absent[term] += 1
    for term in land.terms[land.starts[new] : land.starts[new + 1]]:
        absent[term] -= 1
    genes[locus] = allele
    return gain


@helper(_nrt=False)
def _sweep(
    land: Landscape, absent: np.ndarray, genes: np.ndarray, heat: float, rng: np.random.Generator
) -> None:
    """Heat-bath updates: each locus takes another allele with the logistic odds of its gain."""
    for locus in range(len(genes)):
        first, others = land.first[locus], land.first[locus + 1] - land.first[locus] - 1
        if others:
            allele = below(others, rng) if others > 1 else 0
            allele += allele >= genes[locus]
            odds = _gain(land, absent, first + genes[locus], first + allele) / heat
            if odds > -12 and rng.random() * (1 + np.exp(-odds)) < 1:
                _move(land, absent, genes, locus, allele)


@helper
def _cross(land: Landscape, absent: np.ndarray, genes: np.ndarray, donor: np.ndarray) -> None:
    """Take each independent part of the donor's differences that does no harm."""
    n = len(genes)
    part, undo = np.empty(n, np.int64), np.empty(n, np.int64)
    settled = np.zeros(n, np.bool_)
    for seed in range(n):
        if settled[seed] or genes[seed] == donor[seed]:
            continue
        part[0], settled[seed], size, done, gain = seed, True, 1, 0, 0.0
        while done < size:
            locus = part[done]
            terms = land.terms[land.starts[land.first[locus]] : land.starts[land.first[locus + 1]]]
            for term in terms:
                for other in land.loci[land.ends[term] - land.orders[term] : land.ends[term]]:
                    if not settled[other] and genes[other] != donor[other]:
                        part[size], settled[other] = other, True
                        size += 1
            undo[done] = genes[locus]
            gain += _move(land, absent, genes, locus, np.int64(donor[locus]))
            done += 1
        for i in range(size if gain < 0 else 0):
            _move(land, absent, genes, part[i], undo[i])


@kernel
def _anneal_into(
    pool: np.ndarray,
    row: int,
    base: np.ndarray,
    land: Landscape,
    heats: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Anneal a random point into `pool[row]`, and put its cross with the whole pool in row 0."""
    genes, absent = base.copy(), land.orders.copy()
    for locus in range(len(genes)):
        _move(land, absent, genes, locus, below(land.first[locus + 1] - land.first[locus], rng))
    for heat in heats:
        _sweep(land, absent, genes, heat, rng)
    for _ in range(2):
        _sweep(land, absent, genes, 1e-6 * heats[-1], rng)
    for locus in range(len(genes)):
        pool[row, locus] = genes[locus]
    for donor in range(len(pool) - 1, -1, -1):
        _cross(land, absent, genes, pool[donor])
    for locus in range(len(genes)):
        pool[0, locus] = genes[locus]
