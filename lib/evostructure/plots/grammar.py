"""The picture of a `Grammar`: its Hasse diagram above its schema map."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evostructure.plots.canvas import lettering, new_figure
from evostructure.plots.hasse import BOX, Diagram, draw_hasse, layout
from evostructure.plots.labels import abridge

MOST_NODES, MOST_ABREAST, MOST_LABELS = 20, 8.5, 40
UNSPECIFIED, DARK = (0.78, 0.78, 0.78), (0.1, 0.1, 0.1)


def plot_grammar(
    diagram_of: Callable[[int], tuple[Diagram, dict]], schema_map: pd.DataFrame, total: int
) -> Figure:
    """`diagram_of(n)` is the diagram and labels of n of the `total` schemata."""
    for nodes in range(MOST_NODES, 0, -1):
        diagram, labels = diagram_of(nodes)
        places, edges = layout(diagram)
        x, y = np.vstack([*places.values(), *edges]).T
        if np.ptp(x) < MOST_ABREAST:
            break
    lines = [label.split("\n") for label in lettering(labels.values())[0]]
    node_width = 0.25 + 0.07 * max(len(line) for label in lines for line in label)
    heights = [0.4 + (y.max() + 1) * (0.4 + 0.14 * max(map(len, lines)))]
    if total:
        heights.append(1.3 + 0.13 * np.clip(len(schema_map), 10, MOST_LABELS))
    figure = new_figure(max(7, node_width * (np.ptp(x) + 1) + 0.3), sum(heights))
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).ravel()

    ax = panels[0].subplots()
    draw_hasse(ax, diagram, labels.__getitem__, colour=lambda name: BOX if name[0] == "s" else "w")
    ax.set_title("Hasse diagram" + _note(nodes, total))
    if total:
        ax = panels[1].subplots()
        draw_schema_map(ax, schema_map)
        ax.set_title("Schema map" + _note(schema_map.shape[1], total))
    return figure


def _note(most: int, total: int) -> str:
    return f": the {most} of {total:,} schemata that cover the most" if total > most else ""


def draw_schema_map(ax: Axes, schema_map: pd.DataFrame) -> None:
    """Colour a frame of text, with a column for each schema and None where it is unspecified."""
    values, specified = schema_map.to_numpy(copy=True), schema_map.notna().to_numpy()
    distinct = sorted(set(values[specified]))
    if len(distinct) > 9:
        values[:], distinct = "specified", ["specified"]
    colours = sns.color_palette("colorblind")
    del colours[7]  # grey
    palette = dict(zip(distinct[::-1], [DARK, (1, 1, 1)] if len(distinct) <= 2 else colours))

    image = np.full((*values.shape, 3), UNSPECIFIED)
    image[specified] = [palette[value] for value in values[specified]]
    ax.imshow(image, aspect="auto", interpolation="nearest")
    ax.grid(False)
    for axis, texts in ((ax.xaxis, schema_map.columns), (ax.yaxis, schema_map.index)):
        ticks = range(0, len(texts), -(-len(texts) // MOST_LABELS))
        labels, font = lettering(abridge(texts, 24)[:: ticks.step])
        axis.set_ticks(ticks, labels, size=7, **font)
    ax.vlines(np.arange(values.shape[1]) - 0.5, *ax.get_ylim(), colors="0.6", linewidths=0.4)
    ax.tick_params("x", labelrotation=90)
    ax.set(xlabel="Schema, by order", ylabel=schema_map.index.name)
    keys = [Patch(fc=colour, ec="0.4") for colour in [*map(palette.get, distinct), UNSPECIFIED]]
    texts, font = lettering(abridge([*distinct, "unspecified"], 16))
    legend = ax.legend(keys, texts, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    for text in legend.get_texts():
        text.set(**font)
