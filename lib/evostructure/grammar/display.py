"""A grammar as text and tables."""

from html import escape
from typing import TYPE_CHECKING

import numpy as np

from evostructure.objective.labels import NO_MATH, shorten

if TYPE_CHECKING:
    import pandas as pd

    from evostructure.grammar.model import Grammar

SHOWN = 12  # rules of each kind in a display
WIDEST = 110  # characters in a cell


def prominent(grammar: Grammar, most: int) -> np.ndarray:
    """The schemata that cover the most of the population (order × support), in rule order."""
    rules = grammar.rules
    cover = (rules.yields().sizes * rules.support())[rules.terminals :]
    return np.sort(np.argsort(-cover, kind="stable")[:most])


def rule_text(grammar: Grammar, body: np.ndarray) -> str:
    first = grammar.rules.terminals
    schemata = [f"s{symbol - first}" for symbol in np.sort(body[body >= first])]
    terminals = grammar.alphabet.text(body[body < first].tolist(), patterns=False)
    return ", ".join(filter(None, [*schemata, terminals]))


def derivation(grammar: Grammar, root: str, parsed: list[int]) -> dict[str, list[str]]:
    rules, yields = grammar.rules, grammar.rules.yields()
    tree, pending = {}, [(root, parsed)]
    for name, body in pending:
        parts = [
            (
                grammar.alphabet.text(yields[s].tolist()),
                rules.schemata[s - rules.terminals].tolist(),
            )
            for s in body
            if s >= rules.terminals
        ]
        tree[name] = [part for part, _ in parts]
        pending += parts
    return tree


def schema_table(grammar: Grammar, chosen: np.ndarray | None = None) -> pd.DataFrame:
    import pandas as pd

    rules, yields = grammar.rules, grammar.rules.yields()
    chosen = np.arange(len(rules.schemata)) if chosen is None else chosen
    symbols = chosen + rules.terminals
    columns = {
        "rule": [rule_text(grammar, rules.schemata[i]) for i in chosen],
        "schema": [grammar.alphabet.text(yields[symbol].tolist()) for symbol in symbols],
        "order": yields.sizes[symbols],
        "support": rules.support()[symbols],
    }
    return pd.DataFrame(columns, pd.Index([f"s{i}" for i in chosen], name="symbol"))


def html(grammar: Grammar) -> str:
    import pandas as pd

    rules = grammar.rules
    first = range(min(len(rules.genotypes), SHOWN))
    genotypes = pd.DataFrame(
        {"rule": {f"g{i}": rule_text(grammar, rules.genotypes[i]) for i in first}}
    )
    sections = [
        ("Schemata", schema_table(grammar, prominent(grammar, SHOWN)), len(rules.schemata)),
        ("Individuals", genotypes, len(rules.genotypes)),
    ]
    parts = [f"<p>{escape(repr(grammar)[1:-1])}</p>"]
    for title, table, total in sections:
        if total:
            note = f" ({len(table)} of {total})" if len(table) < total else ""
            short = table.map(lambda cell: shorten(str(cell), WIDEST)).rename_axis(index=None)
            parts.append(f"<p><b>{title}</b>{note}</p>{short.to_html(classes=NO_MATH)}")
    return "".join(parts)
