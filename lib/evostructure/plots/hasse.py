"""Hasse diagrams: parts below, and what they compose above."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from graphlib import TopologicalSorter
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.optimize import isotonic_regression

from evostructure.plots.canvas import lettering

SWEEPS = 8
BEND = 0.15  # the width of an edge in a row that it crosses; a node has 1
BOX = "#e3eef6"

Diagram = Mapping[Any, list]  # each node, and its parts


class Layout(NamedTuple):
    places: dict[Any, tuple[float, float]]
    edges: list[list[tuple[float, int]]]


def layout(diagram: Diagram, level: Callable | None = None) -> Layout:
    """Where each node goes, at least 1 apart. A node's `level` is by default its height.

    An edge has a narrow place of its own in each row that it crosses, so it passes behind no node.
    """
    levels: dict[Any, int] = {}
    for node in TopologicalSorter(diagram).static_order():
        height = 1 + max((levels[part] for part in diagram[node]), default=0)
        levels[node] = level(node) if level else height
    used = sorted(set(levels.values()))
    y: dict[Any, int] = {}
    paths, neighbours = [], defaultdict(list)

    def visit(node: Any) -> None:
        """Depth first, an order in which the edges of a tree do not cross."""
        if node in y:
            return
        y[node] = used.index(levels[node])
        for part in diagram[node]:
            bends = {object(): row for row in range(used.index(levels[part]) + 1, y[node])}
            y.update(bends)
            paths.append([part, *bends, node])
            visit(part)

    for node in sorted(diagram, key=levels.__getitem__, reverse=True):
        visit(node)
    for lower, upper in chain(*map(pairwise, paths)):
        neighbours[lower].append(upper)
        neighbours[upper].append(lower)
    rows = [[node for node in y if y[node] == row] for row in range(len(used))]
    x = {node: i - len(row) / 2 for row in rows for i, node in enumerate(row)}
    for row in (rows[::-1] + rows) * SWEEPS:
        # Each node wants to be amid its neighbours; the nearest spaced-out row is isotonic.
        wanted = {node: np.mean([x[other] for other in neighbours[node] or [node]]) for node in row}
        row.sort(key=wanted.__getitem__)
        widths = np.array([1 if node in diagram else BEND for node in row])
        gaps = widths.cumsum() - widths / 2
        x.update(zip(row, gaps + isotonic_regression([wanted[node] for node in row] - gaps).x))
    edges = [[(x[node], y[node]) for node in path] for path in paths]
    return Layout({node: (x[node], y[node]) for node in diagram}, edges)


def draw_edges(ax: Axes, diagram: Diagram, level: Callable | None = None) -> dict:
    """Draw the edges, and return the places of the nodes."""
    places, edges = layout(diagram, level)
    ax.add_collection(LineCollection(edges, colors="0.6", linewidths=0.8, zorder=0))
    x, y = zip(*places.values(), *chain(*edges))
    ax.set(xlim=(min(x) - 0.5, max(x) + 0.5), ylim=(-0.5, max(y) + 0.5))
    ax.set_axis_off()
    return places


def draw_hasse(
    ax: Axes,
    diagram: Diagram,
    label: Callable[[Any], str] = str,
    level: Callable | None = None,
    colour: Callable = lambda _: BOX,
) -> None:
    places = draw_edges(ax, diagram, level)
    texts, font = lettering(map(label, places), "monospace")
    for text, (node, (x, y)) in zip(texts, places.items()):
        box = {"boxstyle": "round,pad=0.25", "fc": colour(node), "ec": "0.45", "lw": 0.6}
        ax.text(x, y, text, ha="center", va="center", size=8, bbox=box, in_layout=False, **font)
