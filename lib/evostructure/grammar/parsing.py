"""Parsing (Cox 2015, Algorithm 4), grammar entropy, and the distance to a population."""

import numpy as np

from evostructure._jit import kernel, lowest_bit
from evostructure.grammar.rules import Rules, Sets

UNSEEN = -1  # a terminal that the grammar does not have


def frequencies(rules: Rules) -> np.ndarray:
    """Eq. 6.6: the symbols on all right-hand sides, less one occurrence of each schema."""
    counts = rules.references()
    counts[rules.terminals :] -= 1
    return counts


def entropy(rules: Rules) -> float:
    """Definition 6.1, in bits."""
    counts = frequencies(rules)
    return float(xlogx(counts.sum()) - xlogx(counts).sum())


def xlogx(counts: np.ndarray) -> np.ndarray:
    return counts * np.log2(np.maximum(counts, 1))


def parse(rules: Rules, individual: Sets) -> list[int]:
    """The symbols to which one individual reduces, but for its unseen terminals."""
    return _parse_all(rules, individual, np.zeros(rules.size))[2].nonzero()[0].tolist()


def distances(rules: Rules, individuals: Sets) -> np.ndarray:
    """Eq. 6.23: the entropy that each individual's parse would add to the grammar."""
    counts = frequencies(rules)
    lengths, savings, _ = _parse_all(rules, individuals, xlogx(counts + 1) - xlogx(counts))
    return xlogx(counts.sum() + lengths) - xlogx(counts.sum()) - savings


def _parse_all(rules: Rules, individuals: Sets, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    lengths, totals = individuals.sizes, np.zeros(len(individuals))
    holders = np.zeros(rules.size, np.int64)
    schemata = (rules.schemata.starts, rules.schemata.symbols)
    _parse(*schemata, individuals.starts, individuals.symbols, weights, lengths, totals, holders)
    return lengths, totals, holders


@kernel(_nrt=False)
def _parse(
    rule_starts: np.ndarray,
    bodies: np.ndarray,
    starts: np.ndarray,
    symbols: np.ndarray,
    weights: np.ndarray,
    lengths: np.ndarray,
    totals: np.ndarray,
    holders: np.ndarray,
) -> None:
    """Parse 64 individuals at a time, one to each bit of `holders[symbol]`.

    Each one's length is reduced to that of its parse, and its symbols' weights are totalled.
    """
    terminals = len(holders) - len(rule_starts) + 1
    for first in range(0, len(lengths), 64):
        for symbol in range(terminals):
            holders[symbol] = 0
        for row in range(first, min(first + 64, len(lengths))):
            for at in range(starts[row], starts[row + 1]):
                if symbols[at] != UNSEEN:
                    holders[symbols[at]] |= 1 << (row - first)
                    lengths[row] -= 1
        for rule in range(len(rule_starts) - 1):
            matches = -1
            for at in range(rule_starts[rule], rule_starts[rule + 1]):
                matches &= holders[bodies[at]]
            holders[terminals + rule] = matches
            if matches:
                for at in range(rule_starts[rule], rule_starts[rule + 1]):
                    holders[bodies[at]] ^= matches
        for symbol in range(len(holders)):
            rest = holders[symbol]
            while rest:
                row = first + lowest_bit(rest)
                lengths[row] += 1
                totals[row] += weights[symbol]
                rest &= rest - 1
