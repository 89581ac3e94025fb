"""Reverse parsing (Cox 2015, section 7.2.2): individuals built from symbols that compress well."""

from itertools import pairwise
from warnings import warn

import numpy as np

from evostructure._jit import kernel
from evostructure.grammar.parsing import frequencies
from evostructure.grammar.rules import Rules, Sets

ATTEMPTS = 100  # at an individual that is not in the population
MISSES = 8  # draws that do not fit, before the candidates are sifted


def sample(
    rules: Rules, slots: np.ndarray, count: int, closeness: float, rng: np.random.Generator
) -> Sets:
    """New individuals with sizes like the population's, and at most one terminal in each slot.

    Symbols are drawn in turn from those that still fit, each with the weight
    frequency × order ** closeness. Frequency is 2 ** -(code length), up to a constant.
    """
    yields = rules.yields()
    weights = frequencies(rules) * (yields.sizes / yields.sizes.max()) ** closeness
    population = rules.rewrite(rules.genotypes).sorted()
    known = {population.symbols[i:j].tobytes() for i, j in pairwise(population.starts)}
    tables = (yields.starts, yields.symbols, slots[yields.symbols], weights, weights.cumsum())
    scratch = (np.empty(rules.size, np.int64), np.empty(rules.size))
    individuals: list[np.ndarray] = []
    sizes, attempts = population.sizes, ATTEMPTS
    while len(individuals) < count:
        for _ in range(attempts):
            individual = np.empty(sizes[rng.integers(len(sizes))], np.int32)
            _build(*tables, *scratch, np.zeros(len(slots), np.bool_), individual, rng)
            individual.sort()
            if individual.tobytes() not in known:
                break
        else:
            if attempts > 1:
                warn(
                    "new individuals are too rare: some samples repeat the population", stacklevel=3
                )
            attempts = 1
        individuals.append(individual)
    return Sets.of_sizes(np.array([len(row) for row in individuals]), np.concatenate(individuals))


@kernel
def _build(
    starts: np.ndarray,
    terminals: np.ndarray,
    slots: np.ndarray,
    weights: np.ndarray,
    cumulative: np.ndarray,
    candidates: np.ndarray,
    sifted: np.ndarray,
    taken: np.ndarray,
    individual: np.ndarray,
    rng: np.random.Generator,
) -> None:
    def fits(symbol: int, room: int) -> bool:
        if starts[symbol + 1] - starts[symbol] > room:
            return False
        at = starts[symbol]
        while at < starts[symbol + 1] and not taken[slots[at]]:
            at += 1
        return at == starts[symbol + 1]

    count, room, misses = len(weights), len(individual), 0
    for symbol in range(count):
        candidates[symbol] = symbol
    while room:
        drawn, low, high = rng.random() * cumulative[count - 1], 0, count - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if cumulative[middle] <= drawn else (low, middle)
        symbol = candidates[low]
        if fits(symbol, room):
            for at in range(starts[symbol], starts[symbol + 1]):
                room -= 1
                individual[room], taken[slots[at]] = terminals[at], True
        elif (misses := misses + 1) % MISSES == 0:
            kept, total, cumulative = 0, 0.0, sifted
            for i in range(count):
                if fits(candidates[i], room):
                    total += weights[candidates[i]]
                    candidates[kept], cumulative[kept] = candidates[i], total
                    kept += 1
            count = kept
