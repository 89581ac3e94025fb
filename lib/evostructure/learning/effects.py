"""The shapes of a surrogate's main effects and pairs, in the user's units."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


class Curve(NamedTuple):
    """The mean response at some values of one variable, with all the others averaged out."""

    values: np.ndarray
    kind: str  # "categories", "levels", "range" or "log range"
    band: np.ndarray  # the estimate, and the two ends of its 95% interval
    functions: np.ndarray  # the surrogate's functions of the variable, at those values


class Effects(NamedTuple):
    response: str
    mean: float
    curves: list[Curve]
    weights: dict[tuple[int, int], np.ndarray]  # of the products of two variables' functions

    def curve(self, i: int, names: list) -> pd.DataFrame:
        import pandas as pd

        columns = dict(zip(["mean", "low", "high"], self.curves[i].band))
        return pd.DataFrame(columns, self._index(i, names[i]))

    def surface(self, i: int, j: int, names: list) -> pd.DataFrame:
        import pandas as pd

        if (j, i) in self.weights:
            return self.surface(j, i, names).T
        first, second = self.curves[i], self.curves[j]
        means = first.band[0][:, None] + second.band[0] - self.mean
        if (i, j) in self.weights:
            means += first.functions.T @ self.weights[i, j] @ second.functions
        return pd.DataFrame(means, self._index(i, names[i]), self._index(j, names[j]))

    def _index(self, i: int, name: object) -> pd.Index:
        import pandas as pd

        curve = self.curves[i]
        kind = object if curve.kind == "categories" else None
        return pd.Index(list(curve.values), kind, name=name, tupleize_cols=False)
