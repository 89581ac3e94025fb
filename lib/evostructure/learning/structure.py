"""What an analysis found out about a function."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from evostructure.plots.labels import NO_MATH

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SHOWN = 12  # groups, and names in a group, in a display
MOST_VARIABLES = 10_000  # the interaction matrix then takes 800 MB


class Structure:
    """Which variables interact, and how much each matters.

    Attributes
    ----------
    groups : a partition of the variables' indices. No link was found between two groups.
    interactions : the symmetric n × n strengths of direct, non-additive pairs: 0 for none and on
        the diagonal, NaN for not tested.
    sensitivity : n non-negative values, larger for more influence.
    nfev : the evaluations spent.
    names : the variables' names.
    message : how far the findings can be trusted.

    Keywords beyond these become attributes that hold the evidence behind `message`.
    """

    def __init__(
        self,
        interactions: np.ndarray,
        sensitivity: np.ndarray,
        *,
        nfev: int,
        message: str,
        names: Sequence | None = None,
        groups: list[list[int]] | None = None,
        **evidence: object,
    ) -> None:
        self.interactions, self.sensitivity = interactions, sensitivity
        self.nfev, self.message = nfev, message
        self.names = [f"x{i}" for i in range(len(sensitivity))] if names is None else list(names)
        self.groups = components(interactions > 0) if groups is None else groups
        vars(self).update(evidence)

    def to_frame(self) -> pd.DataFrame:
        """One row for each variable: its group, sensitivity, and counts of its pairs."""
        import pandas as pd

        group = np.empty(len(self.names), int)
        for number, members in enumerate(self.groups):
            group[members] = number
        columns = {
            "group": group,
            "sensitivity": self.sensitivity,
            "partners": (self.interactions > 0).sum(axis=1),
            "untested": np.isnan(self.interactions).sum(axis=1),
        }
        return pd.DataFrame(columns, pd.Index(self.names, name="variable", tupleize_cols=False))

    def pairs(self) -> pd.DataFrame:
        """One row for each interacting pair, strongest first."""
        import pandas as pd

        rows = [
            (self.names[i], self.names[j], self.interactions[i, j])
            for i, j in np.argwhere(np.triu(self.interactions > 0))
        ]
        frame = pd.DataFrame(rows, columns=["first", "second", "strength"])
        return frame.sort_values("strength", ascending=False, kind="stable", ignore_index=True)

    def plot(self) -> Figure:
        """Draw the interaction map, clustered by group, beside the sensitivities."""
        from evostructure.plots.structure import plot_structure

        return plot_structure(self.interactions, self.sensitivity, self.groups, self.names)

    def __repr__(self) -> str:
        return (
            f"<Structure: {len(self.names)} variables in {len(self.groups)} groups, "
            f"{(self.interactions > 0).sum() // 2} interacting pairs, "
            f"{np.isnan(self.interactions).sum() // 2} untested, {self.nfev} evaluations. "
            f"{self.message}>"
        )

    def _repr_html_(self) -> str:
        import pandas as pd

        weight = [self.sensitivity[group].sum() for group in self.groups]
        listed = [", ".join(_shorten([str(self.names[i]) for i in g])) for g in self.groups]
        table = pd.DataFrame(
            {"size": map(len, self.groups), "sensitivity": weight, "variables": listed}
        ).sort_values("sensitivity", ascending=False, kind="stable")
        html = table.rename_axis(columns="group").to_html(
            max_rows=SHOWN, float_format="%.3g", classes=NO_MATH
        )
        return f"<p>{escape(repr(self)[1:-1])}</p>{html}"


def check_size(n: int) -> None:
    if n > MOST_VARIABLES:
        raise ValueError(f"structure is learned for at most {MOST_VARIABLES} variables, not {n}")


def _shorten(names: list[str]) -> list[str]:
    return names if len(names) <= SHOWN else [*names[:SHOWN], "…"]


def components(linked: np.ndarray) -> list[list[int]]:
    """The connected components of a boolean adjacency matrix, in order of their first members."""
    count, labels = connected_components(csr_array(linked), directed=False)
    groups: list[list[int]] = [[] for _ in range(count)]
    for variable, label in enumerate(labels):
        groups[label].append(variable)
    return groups
