"""Production rules over integer symbols, their expansion, and rule utility."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from evostructure._jit import kernel


@dataclass(frozen=True)
class Sets:
    """Sets of symbols, end to end: set i is `symbols[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray  # int64
    symbols: np.ndarray  # int32

    @classmethod
    def of_sizes(cls, sizes: np.ndarray, symbols: np.ndarray) -> Self:
        starts = np.zeros(len(sizes) + 1, np.int64)
        sizes.cumsum(out=starts[1:])
        return cls(starts, symbols)

    @classmethod
    def of_table(cls, table: np.ndarray) -> Self:
        return cls(
            np.arange(len(table) + 1) * table.shape[1], table.astype(np.int32, copy=False).ravel()
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> np.ndarray:
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> np.ndarray:
        """The set to which each entry of `symbols` belongs."""
        return np.arange(len(self), dtype=np.int32).repeat(self.sizes)

    def __getitem__(self, i: int | np.integer) -> np.ndarray:
        return self.symbols[self.starts[i] : self.starts[i + 1]]

    def select(self, chosen: np.ndarray) -> Sets:
        """The sets that a mask picks."""
        sizes = self.sizes
        return Sets.of_sizes(sizes[chosen], self.symbols[chosen.repeat(sizes)])

    def renamed(self, names: np.ndarray) -> Sets:
        return Sets(self.starts, names.take(self.symbols))

    def sorted(self) -> Sets:
        keys = self.owners.astype(np.int64) << 32 | self.symbols
        return Sets(self.starts, np.sort(keys).astype(np.int32))

    def tolist(self) -> list[list[int]]:
        symbols = self.symbols.tolist()
        return [symbols[start:end] for start, end in pairwise(self.starts.tolist())]


@dataclass(frozen=True)
class Rules:
    """A grammar over the terminals 0 ... terminals - 1. Schema i is the symbol terminals + i.

    A schema's rule names only earlier symbols.
    """

    terminals: int
    schemata: Sets
    genotypes: Sets
    places: np.ndarray | None = None  # how many schemata come before each genotype; by default all

    @property
    def size(self) -> int:
        """The number of terminal and schema symbols."""
        return self.terminals + len(self.schemata)

    def references(self) -> np.ndarray:
        """How often each symbol occurs on a right-hand side."""
        symbols = np.concatenate([self.schemata.symbols, self.genotypes.symbols])
        return np.bincount(symbols, minlength=self.size)

    def useful(self) -> np.ndarray:
        """Which symbols rule utility keeps: the terminals, and the schemata used twice."""
        useful = self.references() > 1
        useful[: self.terminals] = True
        return useful

    def rewrite(self, sets: Sets, kept: np.ndarray | None = None) -> Sets:
        """Apply the rules until the sets hold only `kept` symbols, by default the terminals."""
        if kept is None:
            kept = np.arange(self.size) < self.terminals
        given = (self.schemata.starts, self.schemata.symbols, kept, sets.starts, sets.symbols)
        starts, lengths = np.zeros_like(sets.starts), kept.astype(np.int64)
        _measure(*given, lengths, starts)
        symbols = np.empty(starts[-1], np.int32)
        _rewrite(*given[:3], sets.symbols, symbols)
        return Sets(starts, symbols)

    def yields(self) -> Sets:
        """The terminals of each symbol."""
        return self.rewrite(Sets.of_table(np.arange(self.size)[:, None]))

    def support(self) -> np.ndarray:
        """How many individuals have each symbol in their derivation."""
        support = np.bincount(self.genotypes.symbols, minlength=self.size).tolist()
        for symbol, body in reversed(list(enumerate(self.schemata.tolist(), self.terminals))):
            for part in body:
                support[part] += support[symbol]
        return np.array(support)

    def with_utility(self) -> Rules:
        """Put each schema that is used once back into the rule that uses it (section 3.4.0.5)."""
        useful = self.useful()
        names = useful.cumsum(dtype=np.int32) - 1
        schemata = self.rewrite(self.schemata.select(useful[self.terminals :]), useful)
        # A genotype is never the only user of a schema: that schema would cover one individual.
        return Rules(self.terminals, schemata.renamed(names), self.genotypes.renamed(names))


@kernel(_nrt=False)
def _measure(
    rule_starts: np.ndarray,
    bodies: np.ndarray,
    kept: np.ndarray,
    starts: np.ndarray,
    symbols: np.ndarray,
    lengths: np.ndarray,
    new_starts: np.ndarray,
) -> None:
    """Find the length of each symbol once rewritten, and so where each rewritten set starts."""
    terminals = len(kept) - len(rule_starts) + 1
    for rule in range(len(rule_starts) - 1):
        if not kept[terminals + rule]:
            for at in range(rule_starts[rule], rule_starts[rule + 1]):
                lengths[terminals + rule] += lengths[bodies[at]]
    total = 0
    for i in range(len(starts) - 1):
        for at in range(starts[i], starts[i + 1]):
            total += lengths[symbols[at]]
        new_starts[i + 1] = total


@kernel(_nrt=False)
def _rewrite(
    rule_starts: np.ndarray,
    bodies: np.ndarray,
    kept: np.ndarray,
    symbols: np.ndarray,
    out: np.ndarray,
) -> None:
    """Expand depth first. The stack is the far end of `out`, where it always has room."""
    terminals = len(kept) - len(rule_starts) + 1
    done, top = 0, len(out)
    for symbol in symbols:
        top -= 1
        out[top] = symbol
        while top < len(out):
            symbol = out[top]
            top += 1
            if kept[symbol]:
                out[done] = symbol
                done += 1
            else:
                rule = symbol - terminals
                for at in range(rule_starts[rule], rule_starts[rule + 1]):
                    top -= 1
                    out[top] = bodies[at]
