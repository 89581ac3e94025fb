"""Hasse diagrams: parts below, and what they compose above."""

from collections.abc import Callable, Mapping
from graphlib import TopologicalSorter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from scipy.optimize import isotonic_regression

SWEEPS = 8
BOX = "#e3eef6"

Diagram = Mapping[Any, list]  # each node, and its parts


def layout(diagram: Diagram, level: Callable | None = None) -> dict[Any, tuple[float, float]]:
    """Where each node goes, at least 1 apart. A node's `level` is by default its height."""
    levels: dict[Any, int] = {}
    neighbours = {node: list(parts) for node, parts in diagram.items()}
    for node in TopologicalSorter(diagram).static_order():
        height = 1 + max((levels[part] for part in diagram[node]), default=0)
        levels[node] = level(node) if level else height
        for part in diagram[node]:
            neighbours[part].append(node)
    rows = [[node for node in diagram if levels[node] == y] for y in sorted(set(levels.values()))]
    x = {node: i - len(row) / 2 for row in rows for i, node in enumerate(row)}
    for row in (rows[::-1] + rows) * SWEEPS:
        # Each node wants to be amid its neighbours; the nearest spaced-out row is isotonic.
        wanted = {node: np.mean([x[other] for other in neighbours[node] or [node]]) for node in row}
        row.sort(key=wanted.__getitem__)
        gaps = np.arange(len(row))
        x.update(zip(row, gaps + isotonic_regression([wanted[node] for node in row] - gaps).x))
    return {node: (x[node], y) for y, row in enumerate(rows) for node in row}


def draw_edges(ax: Axes, diagram: Diagram, places: Mapping[Any, tuple[float, float]]) -> None:
    edges = [(places[part], places[node]) for node, parts in diagram.items() for part in parts]
    ax.add_collection(LineCollection(edges, colors="0.6", linewidths=0.8, zorder=0))
    x, y = zip(*places.values())
    ax.set(xlim=(min(x) - 0.5, max(x) + 0.5), ylim=(-0.5, max(y) + 0.5))
    ax.set_axis_off()


def draw_hasse(
    ax: Axes,
    diagram: Diagram,
    label: Callable[[Any], str] = str,
    level: Callable | None = None,
    colour: Callable = lambda _: BOX,
) -> None:
    places = layout(diagram, level)
    draw_edges(ax, diagram, places)
    font: dict[str, Any] = {"family": "monospace", "size": 8, "parse_math": False}
    for node, (x, y) in places.items():
        box = {"boxstyle": "round,pad=0.25", "fc": colour(node), "ec": "0.45", "lw": 0.6}
        ax.text(x, y, label(node), ha="center", va="center", bbox=box, in_layout=False, **font)
