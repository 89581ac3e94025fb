"""The picture of a run."""

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from evostructure.objective.result import Result


def plot_convergence(result: Result, ax: Axes | None) -> Axes:
    ax = ax or plt.subplots(figsize=(6, 3.5), layout="constrained")[1]
    values = result.history.fun
    ax.step([*result.history.nfev, result.nfev], [*values, result.fun], where="post")
    ax.set(xlabel="Evaluations", ylabel="Best value so far")
    if 0 < 1000 * values.min() < values.max():
        ax.set_yscale("log")
    return ax
