"""The picture of a `Structure`."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from evostructure.plots.labels import shorten

UNTESTED = "0.8"
MOST_LABELS, LONGEST_LABEL = 50, 30


def plot_structure(
    interactions: np.ndarray, sensitivity: np.ndarray, groups: list[list[int]], names: Sequence
) -> Figure:
    groups = sorted(groups, key=len, reverse=True)
    order = np.concatenate([_banded(interactions, group) for group in groups])
    strengths, n = interactions[np.ix_(order, order)], len(order)
    figure, (grid, bars) = plt.subplots(
        1, 2, figsize=(8, 6.6), width_ratios=(4, 1), sharey=True, layout="constrained"
    )

    shades = sns.color_palette("crest", as_cmap=True).with_extremes(under="white", bad=UNTESTED)
    top = np.nanmax(strengths) or 1.0
    strengths[strengths == 0] = -top  # under the scale, so white
    image = grid.imshow(strengths, shades, vmin=0, vmax=top, aspect="auto")
    image.set_interpolation_stage("rgba")
    figure.colorbar(image, ax=grid, location="top", shrink=0.6, label="Interaction strength")
    for group, end in zip(groups, np.cumsum([len(group) for group in groups])):
        size = len(group)
        if size > 1:
            grid.add_patch(Rectangle((end - size - 0.5,) * 2, size, size, fill=False, ec="0.2"))
    if np.isnan(strengths).any():
        figure.legend(handles=[Patch(color=UNTESTED, label="Not tested")], loc="upper right")

    ticks = np.arange(0, n, -(-n // MOST_LABELS))
    labels = [shorten(str(names[i]), LONGEST_LABEL) for i in order[ticks]]
    grid.set_xticks(ticks, labels, rotation=90, fontsize=7, parse_math=False)
    grid.set_yticks(ticks, labels, fontsize=7, parse_math=False)
    grid.set(xlabel="Variable, by group", ylabel="Variable, by group")
    grid.grid(False)
    bars.barh(range(n), sensitivity[order], color=shades(0.6), linewidth=0)
    bars.set_xlabel("Sensitivity", labelpad=14)  # below the power of ten, if there is one
    bars.grid(False, axis="y")
    return figure


def _banded(interactions: np.ndarray, group: list[int]) -> np.ndarray:
    """The group, ordered so that partners lie close together."""
    linked = csr_array(interactions[np.ix_(group, group)] > 0)
    return np.array(group)[reverse_cuthill_mckee(linked, symmetric_mode=True)[::-1]]
