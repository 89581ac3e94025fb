"""What an analysis found out about a function."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import coo_array, csr_array, sparray
from scipy.sparse.csgraph import connected_components

from evostructure.plots.labels import NO_MATH, counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

Variables = np.ndarray | list[int] | slice  # indices, a mask or a slice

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

    To build one, give `interactions` as a dense array, or as a SciPy sparse array with each pair
    in one triangle or both. Its stored entries stand, even 0 and NaN. Any other pair is 0, unless
    it joins the two sets of variables in an item of `untested`. The n × n array is then made only
    if it is read. `sobol` holds further columns of `to_frame()`. Keywords beyond these become
    attributes that hold the evidence behind `message`.
    """

    def __init__(
        self,
        interactions: np.ndarray | sparray,
        sensitivity: np.ndarray,
        *,
        nfev: int,
        message: str,
        names: Sequence | None = None,
        groups: list[list[int]] | None = None,
        untested: Iterable[tuple[Variables, Variables]] = (),
        sobol: Mapping[str, np.ndarray] | None = None,
        **evidence: object,
    ) -> None:
        self.sensitivity, self.nfev, self.message = sensitivity, nfev, message
        self.names = [f"x{i}" for i in range(len(sensitivity))] if names is None else list(names)
        self._stored, self._untested = _upper(interactions), list(untested)
        self._sobol = dict(sobol or {})
        self.groups = components(self._links) if groups is None else groups
        vars(self).update(evidence)

    @cached_property
    def interactions(self) -> np.ndarray:
        return self._among(np.arange(len(self.names)))

    def to_frame(self) -> pd.DataFrame:
        """One row for each variable: its group, sensitivity, and counts of its pairs.

        Where a surrogate gave the answer, there are also Sobol's indices, `first` and `total`,
        each with the ends of its 95% interval, such as `total_low` and `total_high`.
        """
        import pandas as pd

        group = np.empty(len(self.names), int)
        for number, members in enumerate(self.groups):
            group[members] = number
        columns = {
            "group": group,
            "sensitivity": self.sensitivity,
            "partners": (self._links + self._links.T).count_nonzero(axis=1),
            "untested": np.bitwise_count(self._unknown).sum(axis=1, dtype=int),
        }
        index = pd.Index(self.names, name="variable", tupleize_cols=False)
        return pd.DataFrame(columns | self._sobol, index)

    def pairs(self) -> pd.DataFrame:
        """One row for each interacting pair, strongest first."""
        import pandas as pd

        links = zip(*self._links.coords, self._links.data)
        rows = [(self.names[i], self.names[j], strength) for i, j, strength in links]
        frame = pd.DataFrame(rows, columns=["first", "second", "strength"])
        return frame.sort_values("strength", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def _links(self) -> coo_array:
        """The strengths of the linked pairs, above the diagonal."""
        (i, j), strengths = self._stored.coords, self._stored.data
        linked = strengths > 0
        return coo_array((strengths[linked], (i[linked], j[linked])), self._stored.shape)

    @cached_property
    def _unknown(self) -> np.ndarray:
        """The untested pairs, a bit for each."""
        n = len(self.names)
        bits = np.zeros((n, -(-n // 8)), np.uint8)
        for sets in self._untested:
            for rows, columns in (sets, sets[::-1]):
                chosen = np.zeros(n, bool)
                chosen[columns] = True
                bits[rows] |= np.packbits(chosen)
        (first, second), own = self._stored.coords, np.arange(n)
        i, j = np.r_[first, second, own], np.r_[second, first, own]
        unknown = np.r_[np.tile(np.isnan(self._stored.data), 2), np.zeros(n, bool)]
        bit = (128 >> j % 8).astype(np.uint8)
        np.bitwise_and.at(bits, (i, j // 8), ~bit)
        np.bitwise_or.at(bits, (i, j // 8), bit * unknown)
        return bits

    def _among(self, chosen: np.ndarray) -> np.ndarray:
        """The rows and columns of `interactions` for some variables."""
        strengths = csr_array(self._links + self._links.T)[chosen][:, chosen].toarray()
        strengths[np.unpackbits(self._unknown[chosen], axis=1)[:, chosen].view(bool)] = np.nan
        return strengths

    def plot(self) -> Figure:
        """Draw the interaction map, clustered by group, beside the sensitivities."""
        from evostructure.plots.structure import plot_structure

        return plot_structure(self.interactions, self.sensitivity, self.groups, self.names)

    def __repr__(self) -> str:
        pairs = counted(self._links.nnz, "interacting pair")
        untested = np.bitwise_count(self._unknown).sum() // 2
        return (
            f"<Structure: {counted(len(self.names), 'variable')} in "
            f"{counted(len(self.groups), 'group')}, {pairs}, "
            f"{untested:,} untested, {counted(self.nfev, 'evaluation')}. {self.message}>"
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


def _upper(strengths: np.ndarray | sparray) -> coo_array:
    """The stored entries, each once and above the diagonal, in order."""
    entries = coo_array(strengths, dtype=float)
    n, (low, high) = entries.shape[0], np.sort(entries.coords, axis=0).astype(np.int64)
    places, first = np.unique((low * n + high)[low < high], return_index=True)
    return coo_array((entries.data[low < high][first], np.divmod(places, n)), (n, n))


def _shorten(names: list[str]) -> list[str]:
    return names if len(names) <= SHOWN else [*names[:SHOWN], "…"]


def components(linked: np.ndarray | sparray) -> list[list[int]]:
    """The connected components of a boolean adjacency matrix, in order of their first members."""
    count, labels = connected_components(csr_array(linked), directed=False)
    groups: list[list[int]] = [[] for _ in range(count)]
    for variable, label in enumerate(labels):
        groups[label].append(variable)
    return groups
