"""A grammar as text and tables."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from evostructure.grammar.alphabet import Alphabet
from evostructure.grammar.rules import Rules
from evostructure.plots.labels import NO_MATH, shorten

if TYPE_CHECKING:
    import pandas as pd

SHOWN = 12  # rules of each kind in a display
WIDEST, LONGEST_NAME = 110, 40  # characters in a cell, and in a name or value


def prominent(rules: Rules, most: int) -> np.ndarray:
    """The schemata that cover the most of the population (order × support), in rule order."""
    cover = (rules.yields().sizes * rules.support())[rules.terminals :]
    return np.sort(np.argsort(-cover, kind="stable")[:most])


def rule_text(rules: Rules, alphabet: Alphabet, body: np.ndarray) -> str:
    first = rules.terminals
    schemata = [f"s{symbol - first}" for symbol in np.sort(body[body >= first])]
    terminals = alphabet.text(body[body < first].tolist(), patterns=False)
    return ", ".join(filter(None, [*schemata, terminals]))


def derivation(
    rules: Rules, alphabet: Alphabet, root: str, parsed: list[int]
) -> dict[str, list[str]]:
    yields = rules.yields()
    tree, pending = {}, [(root, parsed)]
    for name, body in pending:
        parts = [
            (
                alphabet.text(yields[s].tolist()),
                rules.schemata[s - rules.terminals].tolist(),
            )
            for s in body
            if s >= rules.terminals
        ]
        tree[name] = [part for part, _ in parts]
        pending += parts
    return tree


def schema_table(
    rules: Rules, alphabet: Alphabet, chosen: np.ndarray | None = None
) -> pd.DataFrame:
    import pandas as pd

    yields = rules.yields()
    chosen = np.arange(len(rules.schemata)) if chosen is None else chosen
    symbols = chosen + rules.terminals
    columns = {
        "rule": [rule_text(rules, alphabet, rules.schemata[i]) for i in chosen],
        "schema": [alphabet.text(yields[symbol].tolist()) for symbol in symbols],
        "order": yields.sizes[symbols],
        "support": rules.support()[symbols],
    }
    return pd.DataFrame(columns, pd.Index([f"s{i}" for i in chosen], name="symbol"))


def html(rules: Rules, alphabet: Alphabet, summary: str) -> str:
    import pandas as pd

    alphabet = alphabet.abridged(LONGEST_NAME)
    first = range(min(len(rules.genotypes), SHOWN))
    genotypes = pd.DataFrame(
        {"rule": {f"g{i}": rule_text(rules, alphabet, rules.genotypes[i]) for i in first}}
    )
    sections = [
        ("Schemata", schema_table(rules, alphabet, prominent(rules, SHOWN)), len(rules.schemata)),
        ("Individuals", genotypes, len(rules.genotypes)),
    ]
    parts = [f"<p>{escape(summary)}</p>"]
    for title, table, total in sections:
        if total:
            note = f" ({len(table)} of {total})" if len(table) < total else ""
            short = table.map(lambda cell: shorten(str(cell), WIDEST)).rename_axis(index=None)
            parts.append(f"<p><b>{title}</b>{note}</p>{short.to_html(classes=NO_MATH)}")
    return "".join(parts)
