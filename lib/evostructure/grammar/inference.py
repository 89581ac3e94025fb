"""Offline inference (Cox 2015, Algorithm 2): replace the most frequent pair until none recurs."""

from collections.abc import Callable
from math import log

import numpy as np

from evostructure.grammar.bitsets import Bitsets, replace_in_bitsets
from evostructure.grammar.lists import Lists, replace_in_lists
from evostructure.grammar.rules import Rules, Sets
from evostructure.plots.meter import report

BAND = 0.8  # a band's lowest count, as a share of its highest
MOST_PAIRS = 2**26  # listed at once, at 12 bytes each


def infer_rules(genotypes: Sets, terminals: int, rng: np.random.Generator) -> Rules:
    """The grammar of sets of the integers below `terminals`. Each set must ascend."""
    return pair_rules(genotypes, terminals, rng).with_utility()


def pair_rules(genotypes: Sets, terminals: int, rng: np.random.Generator) -> Rules:
    """The grammar before rule utility, in which each schema is a pair."""
    population, total = len(genotypes), len(genotypes.symbols)
    support = np.bincount(genotypes.symbols, minlength=terminals + total // 2)  # Theorem 3.1
    rules = np.empty((len(support), 2), np.int32)
    seed = rng.bit_generator.random_raw(1)
    symbols, top = terminals, int(support.max(initial=0))
    highest = top

    def descend(replace: Callable, index: Bitsets | Lists, lowest: int) -> None:
        nonlocal symbols, top
        pairs = np.empty((min(16 * total + terminals, 2**24), 3), np.int32)
        while top >= lowest:
            report(1 - log(top) / log(highest))
            floor = max(int(BAND * top + 0.5), lowest)
            symbols, finished = replace(index, pairs, rules, symbols, floor, seed)
            if finished:
                top = floor - 1
            elif len(pairs) < MOST_PAIRS:
                pairs = np.empty((min(4 * len(pairs), MOST_PAIRS), 3), np.int32)
            else:
                raise ValueError(
                    f"more than {MOST_PAIRS:,} pairs of symbols are about equally frequent, which "
                    "is past the limit: drop repeated rows and constant columns"
                )

    # A bitset scan costs about population / count, and a list scan count / population.
    rare = 2 if population <= 512 else population // 32
    if terminals * population <= 256 * total:
        bitsets = Bitsets.of(genotypes, support, terminals + total // rare)
        descend(replace_in_bitsets, bitsets, rare)
        genotypes = bitsets.genotypes(population, symbols)
    if top >= 2:
        lists = Lists.of(genotypes, support)
        descend(replace_in_lists, lists, 2)
        genotypes = lists.genotypes()
    return Rules(terminals, Sets.of_table(rules[terminals:symbols]), genotypes)


def infer_schemata(
    population: np.ndarray, sizes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What each schema symbol yields, for rows of allele numbers with `sizes` alleles a locus.

    Schema i sets `loci[starts[i]:starts[i + 1]]` to the same slice of `alleles`.
    Returns (starts, loci, alleles).
    """
    offsets = sizes.cumsum() - sizes
    locus_of = np.arange(len(sizes)).repeat(sizes)
    allele_of = (np.arange(len(locus_of)) - offsets[locus_of]).astype(np.uint8)
    rules = pair_rules(Sets.of_table(population + offsets), len(locus_of), rng)
    schemata = rules.rewrite(rules.schemata.select(rules.useful()[rules.terminals :]))
    return schemata.starts, locus_of.take(schemata.symbols), allele_of.take(schemata.symbols)
