"""What a run returns."""

from typing import TYPE_CHECKING

from scipy.optimize import OptimizeResult

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Result(OptimizeResult):
    """SciPy's result, with the run's history.

    Attributes
    ----------
    x, fun : the best point seen and its value; None and NaN if every value was NaN.
    nfev : the number of evaluations.
    success : whether the target was reached, or without one, whether there is an answer.
    message : why the run ended.
    history : a DataFrame with `nfev` and `fun` at each improvement.
    structure : the `Structure` that `method="auto"` learned.
    """

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the best value so far against evaluations."""
        from evostructure.plots.run import plot_convergence

        return plot_convergence(self.history, self.nfev, self.fun, ax)
