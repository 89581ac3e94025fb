"""The grammar that users hold: rules over integer symbols, seen through their own names."""

from collections.abc import Mapping, Set
from dataclasses import replace
from functools import cached_property, partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from evostructure.grammar import display, online, parsing, sampling
from evostructure.grammar.alphabet import Alphabet
from evostructure.grammar.inference import infer_rules
from evostructure.grammar.reading import MOST_SYMBOLS, is_pandas, read, row_type
from evostructure.grammar.rules import Rules, Sets
from evostructure.objective.checks import Seed, lookup, whole
from evostructure.plots.labels import counted
from evostructure.plots.meter import metered

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def infer_grammar(population: Any, *, method: str = "offline", rng: Seed = None) -> Grammar:
    """Compress a population, without loss, into a hierarchy of the schemata that recur in it.

    Parameters
    ----------
    population : a table of categories (a 2-D array, a DataFrame or a list of rows), strings of
        equal length, or sets of hashable symbols. At most 5,000 symbols a row, and 10 million in
        all. Missing values and continuous columns are refused.
    method : "offline" replaces the most frequent pair of symbols until no pair recurs (Cox 2015,
        Algorithm 2). "online" intersects each row with the rules so far (section 7.2.3).
    rng : breaks the offline method's ties.

    >>> grammar = infer_grammar(["1110001", "1101101"])
    >>> grammar.schemata
    [{0: '1', 1: '1', 5: '0', 6: '1'}]
    >>> grammar.expand()
    ['1110001', '1101101']
    """
    infer = lookup("method", method, {"offline": infer_rules, "online": _infer_online})
    with metered("Inferring a grammar"):
        individuals, alphabet = read(population)
        return Grammar(infer(individuals, len(alphabet), np.random.default_rng(rng)), alphabet)


def _infer_online(individuals: Sets, terminals: int, _: np.random.Generator) -> Rules:
    nothing = Sets.of_table(np.empty((0, 0)))
    return online.extend(Rules(terminals, nothing, nothing), individuals, terminals)


class Grammar:
    """A Schema Grammar: a rule for each individual, and a rule for each schema that they share.

    A schema is a dict from columns to values, or a frozenset if the individuals are sets.
    `infer_grammar` makes a grammar.
    """

    def __init__(self, rules: Rules, alphabet: Alphabet) -> None:
        self.rules, self.alphabet, self._index = rules, alphabet, alphabet.form.index

    @cached_property
    def schemata(self) -> list:
        """What each schema symbol yields. Displays call them s0, s1, ... in this order."""
        yields = self.rules.rewrite(self.rules.schemata)
        return [self.alphabet.schema(terminals) for terminals in yields.tolist()]

    @property
    def entropy(self) -> float:
        """The bits needed to write the rules down (Definition 6.1)."""
        return parsing.entropy(self.rules)

    def expand(self) -> Any:
        """The population, exactly, in the form in which it was given."""
        return self.alphabet.decode(self.rules.rewrite(self.rules.genotypes), self._index)

    def parse(self, row: Any) -> list:
        """Split a row into the grammar's schemata and single symbols, largest first (Algorithm 4).

        >>> infer_grammar(["1110", "1101"]).parse("1100")
        [{0: '1', 1: '1'}, {2: '0'}, {3: '0'}]
        """
        individual, alphabet = self._encode(self._one(row))
        parsed = parsing.parse(self.rules, self._known(individual))
        parts = self.rules.rewrite(Sets.of_table(np.array(parsed)[:, None])).tolist()
        parts += [[symbol] for symbol in individual.symbols if symbol >= self.rules.terminals]
        return [alphabet.schema(part) for part in sorted(parts, key=len, reverse=True)]

    def derivation(self, row: Any) -> dict[str, list[str]]:
        """The schemata that compose a row, as text: each one, and its parts that are schemata.

        >>> infer_grammar(["1111", "1110", "1100"], rng=1).derivation("1111")
        {'1111': ['111*'], '111*': ['11**'], '11**': []}
        """
        individual, alphabet = self._encode(self._one(row))
        parsed = parsing.parse(self.rules, self._known(individual))
        root = alphabet.text(individual.symbols.tolist())
        return display.derivation(self.rules, self.alphabet, root, parsed)

    def distance(self, rows: Any) -> Any:
        """Each row's distance to the population (DTP): the bits that it would add to `entropy`.

        One row gives a float, and several an array. An unseen value costs the most, but finitely.
        """
        single = self._is_one(rows)
        individuals, _ = self._encode(self._one(rows) if single else rows)
        distances = parsing.distances(self.rules, self._known(individuals))
        return float(distances[0]) if single else distances

    def add(self, rows: Any) -> Self:
        """Take in a row, or several, by online inference. Changes and returns the grammar."""
        individuals, theirs = read(self._one(rows) if self._is_one(rows) else rows)
        alphabet, numbers = self.alphabet.merge(theirs)
        with metered("Adding to the grammar"):
            self.rules = online.extend(self.rules, individuals.renamed(numbers), len(alphabet))
        self.alphabet = alphabet
        if self._index is not None:
            self._index = _longer(self._index, theirs.form.index, len(individuals))
        vars(self).pop("schemata", None)
        return self

    def sample(self, size: int = 1, *, closeness: float = 1.0, rng: Seed = None) -> Any:
        """Individuals that are not in the population but are near it, in the population's form.

        Each is built from symbols drawn by frequency × order ** closeness (section 7.2.2), so a
        higher `closeness`, from 0 to 10, favours large schemata. Samples may repeat each other.
        """
        size = whole("size", size, most=MOST_SYMBOLS)
        if not isinstance(closeness, Real) or not 0 <= float(closeness) <= 10:
            raise ValueError(f"closeness must be a number from 0 to 10, not {closeness!r}")
        alphabet, generator = self.alphabet, np.random.default_rng(rng)
        slots = alphabet.loci if alphabet.is_table else np.arange(len(alphabet))
        return alphabet.decode(sampling.sample(self.rules, slots, size, closeness, generator))

    def to_frame(self) -> pd.DataFrame:
        """One row for each schema: its rule, its yield, its order, and the individuals using it."""
        from evostructure.plots.frames import verbatim

        return verbatim(display.schema_table(self.rules, self.alphabet))

    def plot(self) -> Figure:
        """Draw the Hasse diagram and the schema map of the schemata that cover the most."""
        from evostructure.grammar.picture import diagram, schema_map
        from evostructure.plots.grammar import plot_grammar

        parts = self.rules, self.alphabet
        return plot_grammar(partial(diagram, *parts), schema_map(*parts), len(self.rules.schemata))

    def __repr__(self) -> str:
        rules, count = self.rules, len(self.rules.schemata)
        return (
            f"<Grammar: {counted(len(rules.genotypes), 'individual')}, "
            f"{count:,} schema{'ta' * (count != 1)}, {counted(rules.terminals, 'terminal')}, "
            f"{self.entropy:.1f} bits>"
        )

    def _repr_html_(self) -> str:
        return display.html(self.rules, self.alphabet, repr(self)[1:-1])

    def _encode(self, rows: Any) -> tuple[Sets, Alphabet]:
        individuals, theirs = read(rows, learning=False)
        alphabet, numbers = self.alphabet.merge(theirs)
        return individuals.renamed(numbers), alphabet

    def _known(self, individuals: Sets) -> Sets:
        known = individuals.symbols < self.rules.terminals
        return replace(individuals, symbols=np.where(known, individuals.symbols, parsing.UNSEEN))

    def _is_one(self, rows: Any) -> bool:
        if isinstance(rows, str | Mapping):
            return True
        if not self.alphabet.is_table:
            return isinstance(rows, Set)
        if row_type(rows) not in (list, tuple, np.ndarray) or not len(rows):
            return False
        first = next(iter(rows))
        if isinstance(first, str):
            return self.alphabet.form.row is not str
        return row_type(first) is None and not isinstance(first, Mapping)

    def _one(self, row: Any) -> Any:
        """A population of one row. A dict or a Series names the columns of a DataFrame."""
        alphabet, named = self.alphabet, isinstance(row, Mapping)
        if alphabet.is_frame and is_pandas(row, "Series"):  # unless it is only numbered
            named = set(row.index) == set(alphabet.names) or 0 not in list(row.index[:1])
        if alphabet.is_frame and named:
            return alphabet.form.container([row], dtype=object)
        return [row]


def _longer(index: Any, added: Any, count: int) -> Any:
    """The row labels after an addition. Rows that were only numbered are numbered on."""
    import pandas as pd

    if added is None or (isinstance(index, pd.RangeIndex) and isinstance(added, pd.RangeIndex)):
        start = int(index.max()) + 1 if index.dtype.kind in "iu" else len(index)
        added = pd.RangeIndex(start, start + count)
    return index.append(added)
