"""The picture of a run."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes


def plot_convergence(history: pd.DataFrame, nfev: int, fun: float, ax: Axes | None) -> Axes:
    """`history` has `nfev` and `fun` at each improvement; the other two are where the run ended."""
    ax = ax or plt.subplots(figsize=(6, 3.5), layout="constrained")[1]
    values = history.fun
    ax.step([*history.nfev, nfev], [*values, fun], where="post")
    ax.set(xlabel="Evaluations", ylabel="Best value so far")
    if 0 < 1000 * values.min() < values.max():
        ax.set_yscale("log")
    return ax
