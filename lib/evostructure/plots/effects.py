"""The pictures of main effects and of pairs."""

from math import ceil

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure

from evostructure.plots.canvas import lettering, new_figure
from evostructure.plots.labels import abridge

ABREAST = 3
LONGEST_NAME, LONGEST_TICK, MOST_TICKS = 36, 14, 15
FEW = 12  # values, which are drawn as points and not as a curve
COLOUR = sns.color_palette("colorblind")[0]


def plot_effects(curves: list[pd.DataFrame], kinds: list[str], response: str) -> Figure:
    """Each frame has `mean`, `low` and `high`, and the variable's values and name as its index."""
    figure, axes = _panels(len(curves), 3.3, 2.7)
    names = abridge([curve.index.name for curve in curves], LONGEST_NAME)
    for number, (ax, curve, kind, name) in enumerate(zip(axes, curves, kinds, names)):
        x = _places(ax.xaxis, curve.index, kind, name)
        if kind == "categories" or len(curve) <= FEW:
            ax.vlines(x, curve.low, curve.high, color=COLOUR)
            ax.plot(x, curve["mean"], "o" if kind == "categories" else "o:", color=COLOUR)
        else:
            ax.fill_between(x, curve.low, curve.high, color=COLOUR, alpha=0.25, linewidth=0)
            ax.plot(x, curve["mean"], color=COLOUR)
        if number:
            ax.sharey(axes[0])
        if number % ABREAST:
            ax.tick_params(labelleft=False)
        else:
            _label(ax.yaxis, _mean_of(response))
    axes[0].autoscale(axis="y")
    figure.suptitle("Main effects, with 95% intervals")
    return figure


def plot_surfaces(surfaces: list[pd.DataFrame], kinds: list[tuple], response: str) -> Figure:
    """Each frame has one variable's values as its index, and the other's as its columns."""
    if not surfaces:
        figure = new_figure(4.4, 0.6)
        figure.text(0.5, 0.5, "No pair was found to interact.", ha="center", va="center")
        figure.add_subplot().set_axis_off()  # or a notebook would show nothing
        return figure
    figure, axes = _panels(len(surfaces), 4.4, 3.4)
    for ax, surface, (across, up) in zip(axes, surfaces, kinds):
        first, second = abridge([surface.index.name, surface.columns.name], LONGEST_NAME)
        x = _places(ax.xaxis, surface.index, across, first)
        y = _places(ax.yaxis, surface.columns, up, second)
        edges = _edges(x, ax.xaxis), _edges(y, ax.yaxis)
        mesh = ax.pcolormesh(*edges, surface.to_numpy().T, cmap="viridis", rasterized=True)
        if min(surface.shape) > FEW and "categories" not in (across, up):
            ax.contour(x, y, surface.to_numpy().T, colors="w", linewidths=0.5, linestyles="-")
        ax.grid(False)
        _label(figure.colorbar(mesh, ax=ax).ax.yaxis, _mean_of(response))
    return figure


def _panels(count: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    rows, abreast = ceil(count / ABREAST), min(count, ABREAST)
    figure = new_figure(width * abreast + 0.6, height * rows + 0.3)
    return figure, [figure.add_subplot(rows, abreast, place + 1) for place in range(count)]


def _places(axis: Axis, values: pd.Index, kind: str, name: str) -> np.ndarray:
    """Prepare an axis for a variable, and return where its values lie along it."""
    if kind == "categories":
        step = ceil(len(values) / MOST_TICKS)
        labels, font = lettering(abridge(values, LONGEST_TICK)[::step])
        if axis.axis_name == "x" and sum(map(len, labels)) > 2 * LONGEST_TICK:  # type: ignore[attr-defined]
            font |= {"rotation": 45, "ha": "right"}
        axis.set_ticks(range(0, len(values), step), labels, **font)
        places = np.arange(len(values))
    elif isinstance(values, pd.DatetimeIndex):
        axis.update_units(dates := values.tz_localize(None).to_numpy())
        axis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=6))
        axis.set_major_formatter(ConciseDateFormatter(locator))
        places = axis.convert_units(dates)
    elif isinstance(values, pd.TimedeltaIndex):
        unit = "days" if values.max() > pd.Timedelta(days=3) else "hours"
        unit = unit if values.max() > pd.Timedelta(hours=3) else "seconds"
        places, name = (values / pd.Timedelta(1, unit)).to_numpy(), f"{name} ({unit})"
    else:
        places = values.to_numpy(float)
        is_wide = kind == "levels" and 0 < 100 * places[0] <= places[-1] > 5 * np.median(places)
        if kind == "log range" or is_wide:
            axis.axes.set(**{f"{axis.axis_name}scale": "log"})  # type: ignore[attr-defined]
        elif axis.axis_name == "x" and not 1e-4 < np.abs(places).max() < 1e6:  # type: ignore[attr-defined]
            axis.labelpad = 14  # below the power of ten
    _label(axis, name)
    return places


def _edges(places: np.ndarray, axis: Axis) -> np.ndarray:
    """Of the cells around some places, midway on the axis's own scale."""
    scale = axis.get_transform()
    at = scale.transform(places)
    middles = (at[1:] + at[:-1]) / 2 if len(at) > 1 else at + 0.5
    edges = np.r_[2 * at[0] - middles[0], middles, 2 * at[-1] - middles[-1]]
    return scale.inverted().transform(edges[: len(at) + 1])


def _mean_of(response: str) -> str:
    return f"Mean {abridge([response], LONGEST_NAME - 12)[0]}"


def _label(axis: Axis, text: str) -> None:
    (text,), font = lettering([text])
    axis.set_label_text(text, size=10, **font)
