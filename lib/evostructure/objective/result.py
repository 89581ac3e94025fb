"""What a run returns."""

from contextlib import suppress
from html import escape
from math import floor, log10
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import OptimizeResult

from evostructure.objective.archive import Archive

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

SHOWN = 100  # variables, in a display
_interrupted: list[Result] = []  # the latest run that an exception ended


class Result(OptimizeResult):
    """SciPy's result, with the run's history.

    Attributes
    ----------
    x : the best point; None if every value was NaN, or no point met the constraints.
    fun, fun_se : its value, and 0. Under noise, an estimate of its true value, and the standard
        error of that.
    nfev : the number of evaluations.
    success : whether the target was reached, or without one, whether there is an answer.
    message : why the run ended.
    history : a DataFrame with `nfev` and `fun` at each improvement.
    structure : the `Structure` that `method="auto"` learned.
    """

    @classmethod
    def of(cls, archive: Archive, improvements: list[tuple[int, float]], **fields: Any) -> Result:
        import pandas as pd

        result = cls({"x": None, "fun": np.nan, "fun_se": 0.0} | fields)
        result["history"] = pd.DataFrame(improvements, columns=["nfev", "fun"])
        # Outside the dict, where nothing that lists the fields meets it.
        object.__setattr__(result, "_record", (archive.space, archive.points, archive.values))
        return result

    @property
    def data(self) -> tuple[pd.DataFrame, np.ndarray]:
        """The points and their values, as `data=` and `analyze_samples` take them."""
        space, points, values = self._record
        return space.frame(points), values.copy()

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the best value so far against evaluations."""
        from evostructure.plots.run import plot_convergence

        return plot_convergence(self.history, self.nfev, self.fun, ax)

    def __repr__(self) -> str:
        if "_record" not in vars(self):
            return super().__repr__()
        lines = [self._headline(), *(f"  {name} = {value}" for name, value in self._answer())]
        return "\n".join([*lines, f"Fields: {', '.join(self)}"])

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{escape(repr(self))}</pre>'

    def _headline(self) -> str:
        fun, error = self.fun, ""
        if 0 < self.fun_se < np.inf:
            fun, error = round(fun, 1 - floor(log10(self.fun_se))), f" ± {self.fun_se:.2g}"
        found = "No answer" if self.x is None else f"fun = {fun:.10g}{error}"
        return f"{found} after {self.nfev} evaluation{'s' * (self.nfev != 1)}. {self.message}"

    def _answer(self) -> list[tuple[Any, str]]:
        names = self._record[0].names
        if self.x is None:
            return []
        if names is None:
            return [("x", np.array2string(self.x, 100, separator=", ", prefix="  x = "))]
        values = self.x.values() if isinstance(self.x, dict) else self.x.tolist()
        rows = [(name, repr(value)) for name, value in zip(names, values)]
        return rows[:SHOWN] + [("…", "…")] * (len(rows) > SHOWN)


def last_result() -> Result:
    """The result of the latest run that an exception, such as Ctrl-C, ended."""
    if not _interrupted:
        raise LookupError("no run has been ended by an exception")
    return _interrupted[0]


def attach(result: Result, error: BaseException) -> None:
    """Keep the result of a run that `error` ended, and say so beneath its traceback."""
    result.update(success=False, message=f"Ended by {type(error).__name__}.")
    _interrupted[:] = [result]
    with suppress(AttributeError):  # the user's exception may be immutable
        error.result = result  # type: ignore[attr-defined]
        error.add_note(
            f"The best of {result.nfev} evaluations is {result.fun}, at {result.x!s:.500}. "
            "For the whole result, run `import evostructure; evostructure.last_result()`."
        )
