"""An index for rare symbols: each genotype lists its symbols, and each symbol its genotypes."""

from typing import NamedTuple, Self

import numpy as np

from evostructure._jit import helper, kernel
from evostructure.grammar.band import replace_pairs
from evostructure.grammar.rules import Sets


class Lists(NamedTuple):
    """Indices are unsigned, which spares the kernels a test for negative ones."""

    support: np.ndarray
    first: np.ndarray  # a symbol's genotypes are holders[first[symbol]:][:support[symbol]]
    holders: np.ndarray
    starts: np.ndarray  # a genotype's symbols are held[starts[genotype]:ends[genotype]], ascending
    ends: np.ndarray
    held: np.ndarray
    counts: np.ndarray  # by symbol, counted up from `base` so that they need no clearing
    base: np.ndarray
    marks: np.ndarray  # by genotype; all 0 between calls

    @classmethod
    def of(cls, genotypes: Sets, support: np.ndarray) -> Self:
        first = Sets.of_sizes(support, genotypes.symbols).starts
        holders = genotypes.owners[genotypes.symbols.argsort(kind="stable")]
        # Each later entry stands for a substitution, which shortens a genotype.
        holders = np.concatenate([holders, holders]).view(np.uint32)
        starts, held = genotypes.starts, genotypes.symbols.astype(np.uint32)
        counts, base = np.zeros(len(support), np.int32), np.zeros(1, np.int32)
        marks = np.zeros(len(genotypes), np.uint8)
        return cls(support, first, holders, starts, starts[1:].copy(), held, counts, base, marks)

    def genotypes(self) -> Sets:
        room = Sets(self.starts, self.held)
        used = np.arange(len(self.held)) < self.ends[room.owners]
        return Sets.of_sizes(self.ends - self.starts[:-1], self.held[used].view(np.int32))


@helper(_nrt=False, forceinline=True)
def _span(index: Lists, symbol: int) -> range:
    return range(index.first[symbol], index.first[symbol] + index.support[symbol])


@helper(_nrt=False, forceinline=True)
def _mark(index: Lists, symbol: int, mark: int) -> None:
    for place in _span(index, symbol):
        index.marks[index.holders[place]] = mark


@helper(_nrt=False)
def _scan(index: Lists, symbol: int, floor: int, pairs: np.ndarray, listed: int) -> int:
    counts, base, fresh = index.counts, index.base[0], listed
    for place in _span(index, symbol):
        genotype = index.holders[place]
        at = np.uint64(index.starts[genotype])
        while index.held[at] != symbol:
            older = index.held[at]
            count = max(counts[older], base) + 1
            counts[older] = count
            if count == base + floor:
                pairs[listed, 0], pairs[listed, 1] = symbol, older
                listed += 1
            at += np.uint64(1)
    for i in range(fresh, listed):
        pairs[i, 2] = counts[pairs[i, 1]] - base
    index.base[0] += index.support[symbol]
    return listed


@helper(_nrt=False)
def _count(index: Lists, a: int, b: int) -> int:
    _mark(index, a, np.int64(1))
    count = 0
    for place in _span(index, b):
        count += index.marks[index.holders[place]]
    _mark(index, a, np.int64(0))
    return count


@helper(_nrt=False)
def _substitute(index: Lists, a: int, b: int, schema: int) -> None:
    _mark(index, a, np.int64(1))
    end = index.first[schema]
    for place in _span(index, b):
        genotype = index.holders[place]
        if index.marks[genotype]:
            index.marks[genotype] = 2
            index.holders[end] = genotype
            end += 1
            held = index.held[index.starts[genotype] : index.ends[genotype]]
            kept = np.uint64(0)
            for symbol in held:
                held[kept] = symbol
                kept += np.uint64((symbol != a) & (symbol != b))
            held[kept] = schema
            index.ends[genotype] -= 1
    index.first[schema + 1] = end
    for symbol in (b, a):
        left = index.first[symbol]
        for place in _span(index, symbol):
            genotype = index.holders[left] = index.holders[place]
            left += index.marks[genotype] != 2
            if symbol == a:
                index.marks[genotype] = 0


@kernel(_nrt=False)
def replace_in_lists(
    index: Lists, pairs: np.ndarray, rules: np.ndarray, symbols: int, floor: int, seed: np.ndarray
) -> tuple[int, bool]:
    for symbol in range(symbols):
        index.counts[symbol] = 0
    index.base[0] = 0
    return replace_pairs(index, _scan, _count, _substitute, pairs, rules, symbols, floor, seed)
