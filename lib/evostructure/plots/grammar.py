"""The picture of a `Grammar`: its Hasse diagram above its schema map."""

from textwrap import wrap

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evostructure.grammar.alphabet import objects
from evostructure.grammar.display import prominent
from evostructure.grammar.model import Grammar
from evostructure.objective.labels import shorten
from evostructure.plots.hasse import BOX, draw_hasse, layout

MOST_NODES, MOST_INDIVIDUALS, MOST_COLUMNS, MOST_LABELS = 20, 6, 100, 40
MOST_ABREAST, LABEL_WIDTH = 8.5, 18
UNSPECIFIED, DARK = (0.78, 0.78, 0.78), (0.1, 0.1, 0.1)


def plot_grammar(grammar: Grammar) -> Figure:
    for nodes in range(MOST_NODES, 0, -1):
        diagram, labels = _diagram(grammar, nodes)
        places, edges = layout(diagram)
        x, y = np.vstack([*places.values(), *edges]).T
        if np.ptp(x) < MOST_ABREAST:
            break
    lines = [label.split("\n") for label in labels.values()]
    node_width = 0.25 + 0.07 * max(len(line) for label in lines for line in label)
    heights = [0.4 + (y.max() + 1) * (0.4 + 0.14 * max(map(len, lines)))]
    total = len(grammar.rules.schemata)
    if total:
        rows = len(grammar.alphabet.names if grammar.alphabet.is_table else grammar.alphabet)
        heights.append(1.3 + 0.13 * np.clip(rows, 10, MOST_LABELS))
    figure = plt.figure(figsize=(max(7, node_width * (np.ptp(x) + 1) + 0.3), sum(heights)))
    figure.set_layout_engine("constrained")
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).ravel()

    ax = panels[0].subplots()
    draw_hasse(ax, diagram, labels.__getitem__, colour=lambda name: BOX if name[0] == "s" else "w")
    ax.set_title("Hasse diagram" + _note(nodes, total))
    if total:
        ax = panels[1].subplots()
        draw_schema_map(ax, grammar)
        ax.set_title("Schema map" + _note(MOST_COLUMNS, total))
    return figure


def _note(most: int, total: int) -> str:
    return f": the {most} of {total:,} schemata that cover the most" if total > most else ""


def _diagram(grammar: Grammar, nodes: int) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The prominent schemata, and the individuals if they are few or have no schemata."""
    rules, yields = grammar.rules, grammar.rules.yields()
    names = {rules.terminals + i: f"s{i}" for i in prominent(grammar, nodes).tolist()}
    bodies = {name: rules.schemata[symbol - rules.terminals] for symbol, name in names.items()}
    if len(rules.genotypes) <= MOST_INDIVIDUALS or not names:
        first = range(min(len(rules.genotypes), MOST_INDIVIDUALS))
        bodies |= {f"g{i}": rules.genotypes[i] for i in first}
    diagram: dict[str, list[str]] = {name: [] for name in bodies}
    labels = {}
    for name, body in bodies.items():
        pending = body.tolist()
        text = grammar.alphabet.text([t for symbol in pending for t in yields[symbol].tolist()])
        lines = wrap(shorten(text, 3 * LABEL_WIDTH), LABEL_WIDTH, max_lines=3, placeholder=" …")
        labels[name] = "\n".join([name, *lines])
        for symbol in pending:  # a hidden schema passes its parts up
            if symbol in names:
                diagram[name].append(names[symbol])
            elif symbol >= rules.terminals:
                pending += rules.schemata[symbol - rules.terminals].tolist()
    return diagram, labels


def draw_schema_map(ax: Axes, grammar: Grammar) -> None:
    """One column for each schema, smallest first, and one row for each locus or symbol."""
    rules, alphabet, yields = grammar.rules, grammar.alphabet, grammar.rules.yields()
    chosen = prominent(grammar, MOST_COLUMNS)
    chosen = chosen[np.argsort(yields.sizes[rules.terminals + chosen], kind="stable")]
    columns = [yields[rules.terminals + i] for i in chosen]
    used = np.unique(np.concatenate(columns))
    if alphabet.is_table:
        row_of, names, values = (
            alphabet.loci,
            alphabet.names,
            objects([str(value) for value in alphabet.values]),
        )
    else:
        row_of, names = np.searchsorted(used, np.arange(len(alphabet))), alphabet.values[used]
        values = np.full(len(alphabet), "present", object)
    distinct = sorted(set(values[used]))
    if len(distinct) > 9:
        values[:], distinct = "specified", ["specified"]
    colours = sns.color_palette("colorblind")
    del colours[7]  # grey
    palette = dict(zip(distinct[::-1], [DARK, (1, 1, 1)] if len(distinct) <= 2 else colours))

    image = np.full((len(names), len(columns), 3), UNSPECIFIED)
    for column, terminals in enumerate(columns):
        image[row_of[terminals], column] = [palette[value] for value in values[terminals]]
    ax.imshow(image, aspect="auto", interpolation="nearest")
    ax.grid(False)
    for axis, texts in ((ax.xaxis, [f"s{i}" for i in chosen]), (ax.yaxis, names)):
        ticks = range(0, len(texts), -(-len(texts) // MOST_LABELS))
        axis.set_ticks(ticks, [shorten(str(texts[i]), 24) for i in ticks], size=7, parse_math=False)
    ax.vlines(np.arange(len(columns)) - 0.5, *ax.get_ylim(), colors="0.6", linewidths=0.4)
    ax.tick_params("x", labelrotation=90)
    ax.set(xlabel="Schema, by order", ylabel="Locus" if alphabet.is_table else "Symbol")
    keys = [Patch(fc=colour, ec="0.4") for colour in [*map(palette.get, distinct), UNSPECIFIED]]
    texts = [shorten(value, 16) for value in [*distinct, "unspecified"]]
    legend = ax.legend(keys, texts, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    for text in legend.get_texts():
        text.set_parse_math(False)
