"""What the picture of a grammar shows. `plots.grammar` draws it."""

from textwrap import wrap

import numpy as np
import pandas as pd

from evostructure.grammar.alphabet import Alphabet, objects
from evostructure.grammar.display import prominent
from evostructure.grammar.rules import Rules

# What stays legible on a page.
MOST_INDIVIDUALS, MOST_COLUMNS = 6, 100
LABEL_WIDTH, MOST_LINES, LONGEST_TEXT = 18, 3, 200


def diagram(
    rules: Rules, alphabet: Alphabet, nodes: int
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The parts and the label of each prominent schema.

    The individuals are shown too, if they are few or have no schemata.
    """
    yields, alphabet = rules.yields(), alphabet.abridged(LABEL_WIDTH)
    names = {rules.terminals + i: f"s{i}" for i in prominent(rules, nodes).tolist()}
    bodies = {name: rules.schemata[symbol - rules.terminals] for symbol, name in names.items()}
    if len(rules.genotypes) <= MOST_INDIVIDUALS or not names:
        first = range(min(len(rules.genotypes), MOST_INDIVIDUALS))
        bodies |= {f"g{i}": rules.genotypes[i] for i in first}
    parts: dict[str, list[str]] = {name: [] for name in bodies}
    labels = {}
    for name, body in bodies.items():
        pending = body.tolist()
        text = alphabet.text([t for symbol in pending for t in yields[symbol].tolist()])
        labels[name] = "\n".join([name, *_lines(text)])
        for symbol in pending:  # a hidden schema passes its parts up
            if symbol in names:
                parts[name].append(names[symbol])
            elif symbol >= rules.terminals:
                pending += rules.schemata[symbol - rules.terminals].tolist()
    return parts, labels


def _lines(text: str) -> list[str]:
    """A few lines, which break between the items of a list and never inside one."""
    items = [item.replace(" ", "\0") for item in text[:LONGEST_TEXT].split(", ")]
    longest = max(map(len, items)) + 3 if "=" in text or len(items) > 1 else 0
    width = min(max(LABEL_WIDTH, longest), 2 * LABEL_WIDTH + 4)
    lines = wrap(", ".join(items), width, break_on_hyphens=False)
    if len(lines) > MOST_LINES:
        lines[MOST_LINES - 1 :] = [lines[MOST_LINES - 1] + "…"]
    return [line.replace("\0", " ") for line in lines]


def schema_map(rules: Rules, alphabet: Alphabet) -> pd.DataFrame:
    """One column for each prominent schema, smallest first, and one row for each locus or symbol.

    A cell is the schema's value as text, or None where the schema does not specify one.
    """
    yields, chosen = rules.yields(), prominent(rules, MOST_COLUMNS)
    chosen = chosen[np.argsort(yields.sizes[rules.terminals + chosen], kind="stable")]
    columns = [yields[rules.terminals + i] for i in chosen]
    if alphabet.is_table:
        row_of, names = alphabet.loci, alphabet.names
        values = objects([str(value) for value in alphabet.values])
    else:
        used = np.unique(np.concatenate([np.empty(0, int), *columns]))
        row_of, names = np.searchsorted(used, np.arange(len(alphabet))), alphabet.values[used]
        values = np.full(len(alphabet), "present", object)
    cells = np.full((len(names), len(columns)), None)
    for column, terminals in enumerate(columns):
        cells[row_of[terminals], column] = values[terminals]
    rows = pd.Index(map(str, names), name="Locus" if alphabet.is_table else "Symbol")
    return pd.DataFrame(cells, rows, [f"s{i}" for i in chosen], dtype=object)
