"""The picture of a `Structure`."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from evostructure.plots.canvas import lettering, new_figure
from evostructure.plots.labels import abridge

UNTESTED = "0.8"
MOST_LABELS, LONGEST_LABEL = 50, 30
INDICES = {"total": ("Total", "o", -0.15), "first": ("First-order", "s", 0.15)}


def plot_structure(strengths: np.ndarray, variables: pd.DataFrame, note: str) -> Figure:
    """`variables` is `Structure.to_frame()`, by group and in the order of `strengths`."""
    n, has_indices = len(variables), "total" in variables
    ticks = np.arange(0, n, -(-n // MOST_LABELS))
    labels, font = lettering(abridge(variables.index, LONGEST_LABEL)[:: -(-n // MOST_LABELS)])
    points = np.clip(200 / n, 7, 10)
    margin = points / 115 * max(map(len, labels))
    figure = new_figure(7.8 + has_indices + margin, 6.4 + margin)
    grid, side = figure.subplots(1, 2, width_ratios=(4, 1 + has_indices), sharey=True)

    shades = sns.color_palette("crest", as_cmap=True).with_extremes(under="white", bad=UNTESTED)
    top = np.nanmax(strengths) or 1.0
    strengths = np.where(strengths == 0, -top, strengths)  # under the scale, so white
    image = grid.imshow(strengths, shades, vmin=0, vmax=top, aspect="auto")
    image.set_interpolation_stage("rgba")
    figure.colorbar(image, ax=grid, location="top", shrink=0.6, label="Interaction strength")
    sizes = variables.groupby("group", sort=False).size()
    for size, end in zip(sizes, sizes.cumsum()):
        if size > 1:
            grid.add_patch(Rectangle((end - size - 0.5,) * 2, size, size, fill=False, ec="0.2"))
    grid.set_xticks(ticks, labels, rotation=90, fontsize=points, **font)
    grid.set_yticks(ticks, labels, fontsize=points, **font)
    grid.set(xlabel="Variable, by group" + note, ylabel="Variable, by group")
    grid.grid(False)

    keys = [Patch(color=UNTESTED, label="Cannot tell")] * bool(np.isnan(strengths).any())
    if has_indices:
        keys += _draw_indices(side, variables)
    else:
        side.barh(range(n), variables.sensitivity, color=shades(0.6), linewidth=0)
        side.set_xlabel("Sensitivity", labelpad=14)  # below the power of ten, if there is one
    side.grid(False, axis="y")
    if keys:
        figure.legend(handles=keys, loc="upper right", fontsize=9)
    return figure


def _draw_indices(ax: Axes, variables: pd.DataFrame) -> list:
    keys, size = [], np.clip(150 / len(variables), 1.5, 5)
    for (index, (label, marker, shift)), colour in zip(
        INDICES.items(), sns.color_palette("colorblind")
    ):
        y = np.arange(len(variables)) + shift
        if f"{index}_low" in variables:
            ax.hlines(y, variables[f"{index}_low"], variables[f"{index}_high"], color=colour)
        if index in variables:
            keys += ax.plot(variables[index], y, marker, color=colour, markersize=size, label=label)
    ax.update_datalim([(0, 0)])
    ax.autoscale(axis="x")
    ax.set_xlabel("Sobol index, with 95% interval")
    return keys
