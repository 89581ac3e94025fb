"""Symbols as Cox's worked examples write them: x3=1 is allele 1 at locus 3, and s2 a schema.

Terminal 2i + a is allele a at locus i + 1, and the schemata are numbered on from the terminals.
"""

from collections.abc import Iterable

import numpy as np

from evostructure.grammar.rules import Sets


def genotypes(individuals: list[str]) -> Sets:
    bits = np.array([[*map(int, individual)] for individual in individuals])
    return Sets.of_table(bits + 2 * np.arange(bits.shape[1]))


def name(symbol: int, terminals: int) -> str:
    return (
        f"x{symbol // 2 + 1}={symbol % 2}" if symbol < terminals else f"s{symbol - terminals + 1}"
    )


def text(body: Iterable[int], terminals: int) -> str:
    """A rule's right-hand side: its schemata, then its terminals."""
    ordered = sorted(body, key=lambda symbol: (symbol < terminals, symbol))
    return " ".join(name(symbol, terminals) for symbol in ordered)


def read(rules: Iterable[str], terminals: int) -> Sets:
    """The inverse of `text`, for several rules."""

    def number(word: str) -> int:
        index, _, allele = word[1:].partition("=")
        return 2 * int(index) - 2 + int(allele) if allele else terminals + int(index) - 1

    bodies = [sorted(map(number, rule.split())) for rule in rules]
    return Sets.of_sizes(np.array([*map(len, bodies)]), np.concatenate(bodies, dtype=np.int32))
