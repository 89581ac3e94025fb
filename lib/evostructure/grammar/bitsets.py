"""An index for frequent symbols: a bitset of genotypes each, so that a count is a popcount."""

from typing import NamedTuple, Self

import numpy as np

from evostructure._jit import helper, kernel, lowest_bit, popcount
from evostructure.grammar.band import replace_pairs
from evostructure.grammar.rules import Sets


class Bitsets(NamedTuple):
    support: np.ndarray  # how many genotypes hold each symbol
    bits: np.ndarray  # [symbol, word]
    columns: np.ndarray  # [word, column]: the band's symbols again, laid out for vector scans
    symbol_at: np.ndarray
    column_of: np.ndarray
    counts: np.ndarray
    width: np.ndarray  # one number: the columns in use

    @classmethod
    def of(cls, genotypes: Sets, support: np.ndarray, capacity: int) -> Self:
        words, capacity = len(genotypes) + 63 >> 6, (capacity | 63) + 1
        bits = np.zeros((capacity, words), np.int64)
        _set_bits(genotypes.starts, genotypes.symbols, bits)
        symbol_at, column_of, counts = np.zeros((3, capacity), np.int64)
        columns = np.empty((words, capacity), np.int64)
        return cls(support, bits, columns, symbol_at, column_of, counts, np.zeros(1, np.int64))

    def genotypes(self, population: int, symbols: int) -> Sets:
        starts = np.zeros(population + 2, np.int64)
        held = np.empty(self.support[:symbols].sum(), np.int32)
        _read_bits(self.bits[:symbols], starts, held)
        return Sets(starts[:-1], held)


@kernel(_nrt=False)
def _set_bits(starts: np.ndarray, symbols: np.ndarray, bits: np.ndarray) -> None:
    for genotype in range(len(starts) - 1):
        for at in range(starts[genotype], starts[genotype + 1]):
            bits[symbols[at], genotype >> 6] |= 1 << (genotype & 63)


@kernel(_nrt=False)
def _read_bits(bits: np.ndarray, starts: np.ndarray, symbols: np.ndarray) -> None:
    """A counting sort by genotype: one pass to count, and one to place."""
    for shift in (2, 1):
        for symbol in range(len(bits)):
            for word in range(bits.shape[1]):
                rest = bits[symbol, word]
                while rest:
                    slot = 64 * word + lowest_bit(rest) + shift
                    if shift == 1:
                        symbols[starts[slot]] = symbol
                    starts[slot] += 1
                    rest &= rest - 1
        if shift == 2:
            for slot in range(1, len(starts)):
                starts[slot] += starts[slot - 1]


@helper(_nrt=False)
def _scan(index: Bitsets, symbol: int, floor: int, pairs: np.ndarray, listed: int) -> int:
    counts, columns, width = index.counts, index.columns, index.width[0]
    padded = width + 63 & -64
    for word in range(len(columns)):
        bits, carry = index.bits[symbol, word], -np.int64(word > 0)
        columns[word, width] = bits
        for column in range(padded):
            counts[column] = (counts[column] & carry) + popcount(columns[word, column] & bits)
    for block in range(padded >> 6):
        frequent = 0
        for bit in range(64):
            frequent |= int(counts[np.uint64(64 * block + bit)] >= floor) << bit
        while frequent:
            column = 64 * block + lowest_bit(frequent)
            if column >= width:
                break
            pairs[listed, 0], pairs[listed, 1] = symbol, index.symbol_at[column]
            pairs[listed, 2] = counts[column]
            listed += 1
            frequent &= frequent - 1
    index.symbol_at[width], index.column_of[symbol] = symbol, width
    index.width[0] += 1
    return listed


@helper(_nrt=False, forceinline=True)
def _count(index: Bitsets, a: int, b: int) -> int:
    count = 0
    for word in range(index.bits.shape[1]):
        count += popcount(index.bits[a, word] & index.bits[b, word])
    return count


@helper(_nrt=False)
def _substitute(index: Bitsets, a: int, b: int, schema: int) -> None:
    bits = index.bits
    for word in range(bits.shape[1]):
        bits[schema, word] = bits[a, word] & bits[b, word]
        for symbol in (a, b):
            bits[symbol, word] ^= bits[schema, word]
            index.columns[word, index.column_of[symbol]] = bits[symbol, word]


@kernel(_nrt=False)
def replace_in_bitsets(
    index: Bitsets, pairs: np.ndarray, rules: np.ndarray, symbols: int, floor: int, seed: np.ndarray
) -> tuple[int, bool]:
    index.width[0] = 0
    return replace_pairs(index, _scan, _count, _substitute, pairs, rules, symbols, floor, seed)
