"""Online inference by intersection (Cox 2015, section 7.2.3).

The rule table is one array of cells. A rule is its body, each symbol s as 2s, and then its head as
2s + 1. A genotype's head is GENOTYPE, which no schema can have, since 0 is a terminal.
"""

from itertools import pairwise

import numpy as np

from evostructure._jit import kernel
from evostructure.grammar.rules import Rules, Sets
from evostructure.plots.meter import report

GENOTYPE = 1
MOST_WORK = 4 * 10**10  # new rows × symbols in the grammar: about 20 seconds


def extend(rules: Rules, individuals: Sets, terminals: int) -> Rules:
    """The grammar with the individuals added in turn. Their terminals may go beyond its own."""
    cells = _table(rules, terminals)
    size, symbols = len(cells), terminals + len(rules.schemata)
    if len(individuals) * (size + len(individuals.symbols) // 2) > MOST_WORK:
        raise ValueError(
            f"online inference scans the grammar for each row, and {len(individuals):,} rows are "
            f"past the limit of {MOST_WORK:.0e} steps: use the offline method"
        )
    # A split takes at least one symbol from the new rule, and adds two cells to the table.
    table, spare = np.empty((2, size + 2 * len(individuals.symbols) + len(individuals)), np.uint32)
    table[:size] = cells
    held = np.zeros(2 * (symbols + len(individuals.symbols)), np.uint8)
    rule = np.empty(2 * individuals.sizes.max() + 1, np.uint32)
    total = len(individuals.symbols)
    for start, end in pairwise(individuals.starts.tolist()):
        report((start / (total or 1)) ** 2)  # each row scans the rules of those before it
        size, symbols = _add(
            table[:size], spare, individuals.symbols[start:end], symbols, held, rule
        )
        table, spare = spare, table
    return _rules(table[:size].astype(np.int32), terminals, symbols)


def _table(rules: Rules, terminals: int) -> np.ndarray:
    schemata, genotypes = rules.schemata, rules.genotypes
    places = np.full(len(genotypes), len(schemata)) if rules.places is None else rules.places
    cells = np.insert(
        schemata.symbols, schemata.starts[places][genotypes.owners], genotypes.symbols
    )
    cells = 2 * np.where(cells < rules.terminals, cells, cells + terminals - rules.terminals)
    heads = np.insert(2 * (terminals + np.arange(len(schemata))) + 1, places, GENOTYPE)
    return np.insert(cells, np.insert(schemata.sizes, places, genotypes.sizes).cumsum(), heads)


def _rules(cells: np.ndarray, terminals: int, symbols: int) -> Rules:
    """The table's grammar, with the schemata numbered in the table's order."""
    is_head = cells & 1 == 1
    ends = is_head.nonzero()[0]
    sizes, is_schema = np.diff(ends, prepend=-1) - 1, cells[ends] != GENOTYPE
    renamed = np.arange(symbols, dtype=np.int32)
    renamed[cells[ends[is_schema]] >> 1] = np.arange(terminals, symbols)
    table = Sets.of_sizes(sizes, renamed[cells[~is_head] >> 1])
    places = is_schema.cumsum()[~is_schema]
    return Rules(terminals, table.select(is_schema), table.select(~is_schema), places)


@kernel(_nrt=False)
def _add(
    table: np.ndarray,
    out: np.ndarray,
    individual: np.ndarray,
    symbols: int,
    held: np.ndarray,
    rule: np.ndarray,
) -> tuple[int, int]:
    """Copy the table to `out`, intersecting each of its rules with the new one.

    `rule` lists each cell that the new rule has had, and `held` marks those that it still has.
    Returns the new table's size, and the number of symbols.
    """
    length = len(individual)
    for i in range(length):
        rule[i] = 2 * individual[i]
        held[rule[i]] = 1
    size = shared = 0
    for cell in table:
        out[np.uint64(size)] = cell
        size += 1
        shared += held[cell]
        if shared * (cell & 1) > 1:
            # Move the shared symbols to the front of the rule that has just ended.
            start = size - 1
            while start > 0 and not out[start - 1] & 1:
                start -= 1
            split = start
            for at in range(start, size - 1):
                if held[out[at]]:
                    held[out[at]] = 0
                    out[at], out[split] = out[split], out[at]
                    split += 1
            schema = cell - 1
            if cell == GENOTYPE or split < size - 1:
                schema = 2 * symbols
                symbols += 1
                for at in range(size - 1, split - 1, -1):
                    out[at + 2] = out[at]
                out[split], out[split + 1] = schema + 1, schema
                size += 2
            rule[length], held[schema] = schema, 1
            length += 1
        shared &= (cell & 1) - 1
    for i in range(length):
        if held[rule[i]]:
            out[size], held[rule[i]] = rule[i], 0
            size += 1
    out[size] = GENOTYPE
    return size + 1, symbols
