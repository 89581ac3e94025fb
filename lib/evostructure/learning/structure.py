"""What an analysis found out about a function."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array, sparray
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from evostructure.learning.effects import Effects
from evostructure.learning.pairs import Pairs, Variables
from evostructure.plots.labels import NO_MATH, counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SHOWN = 12  # groups, names in a group, or panels, in a display
MOST_DRAWN = 2000  # variables in the map, which is then finer than its pixels
MOST_VARIABLES = 10_000  # the interaction matrix then takes 800 MB
COARSEST = 10  # steps that values must span for an analysis to take them as rounded


class Structure:
    """Which variables interact, and how much each matters.

    Attributes
    ----------
    groups : a partition of the variables' indices. No link was found between two groups.
    interactions : the symmetric n × n strengths of direct, non-additive pairs: 0 for none and on
        the diagonal, NaN for cannot tell.
    sensitivity : n non-negative values, larger for more influence.
    nfev : the evaluations spent.
    names : the variables' names.
    message : how far the findings can be trusted.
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
        effects: Effects | None = None,
        **evidence: object,
    ) -> None:
        """`interactions` is dense, or a SciPy sparse array with each pair in one triangle or both.

        Its stored entries stand, even 0 and NaN. Any other pair is 0, unless it joins the two sets
        of variables in an item of `untested`. The n × n array is made only if it is read. `sobol`
        holds further columns of `to_frame()`, and `effects` what `effect()` reads. Other keywords
        become attributes that hold the evidence behind `message`.
        """
        self.sensitivity, self.nfev, self.message = sensitivity, nfev, message
        self.names = [f"x{i}" for i in range(len(sensitivity))] if names is None else list(names)
        self._pairs = Pairs(interactions, untested)
        self._links = self._pairs.links
        self._sobol, self._effects = dict(sobol or {}), effects
        self.groups = components(self._links) if groups is None else groups
        vars(self).update(evidence)

    @cached_property
    def interactions(self) -> np.ndarray:
        return self._pairs.among(np.arange(len(self.names)))

    def to_frame(self) -> pd.DataFrame:
        """One row for each variable: its group, sensitivity, and counts of its pairs.

        Where a surrogate gave the answer, there are also Sobol's indices, `first` and `total`,
        each with the ends of its 95% interval, such as `total_low` and `total_high`.
        """
        import pandas as pd

        from evostructure.plots.frames import verbatim

        group = np.empty(len(self.names), int)
        for number, members in enumerate(self.groups):
            group[members] = number
        columns = {
            "group": group,
            "sensitivity": self.sensitivity,
            "partners": (self._links + self._links.T).count_nonzero(axis=1),
            "untested": self._pairs.untested(),
        }
        index = pd.Index(self.names, name="variable", tupleize_cols=False)
        return verbatim(pd.DataFrame(columns | self._sobol, index))

    def pairs(self) -> pd.DataFrame:
        """One row for each interacting pair, strongest first."""
        import pandas as pd

        from evostructure.plots.frames import verbatim

        links = zip(*self._links.coords, self._links.data)
        rows = [(self.names[i], self.names[j], strength) for i, j, strength in links]
        frame = verbatim(pd.DataFrame(rows, columns=["first", "second", "strength"]))
        return frame.sort_values("strength", ascending=False, kind="stable", ignore_index=True)

    def effect(self, variable: Hashable, other: Hashable = None) -> pd.DataFrame:
        """The mean response at each value of a variable, with the ends of its 95% interval.

        With an `other`, a table of the mean response at each pair of values. The remaining
        variables are averaged out. Give a variable by its name or its position.
        """
        if other is None:
            return self._shapes.curve(self._place(variable), self.names)
        i, j = self._pair((variable, other))
        return self._shapes.surface(i, j, self.names)

    def plot(self) -> Figure:
        """Draw the interaction map, by group, beside the sensitivities or Sobol's indices."""
        from evostructure.plots.structure import plot_structure

        links, n = csr_array(self._links + self._links.T), len(self.names)
        variables, banded = self.to_frame(), reverse_cuthill_mckee(links, True)[::-1]
        group = variables.group.to_numpy()[banded]
        order = banded[np.lexsort([group, -np.bincount(group)[group]])][:MOST_DRAWN]
        note = f" (the first {MOST_DRAWN:,} of {n:,})" * (n > MOST_DRAWN)
        return plot_structure(self._pairs.among(order), variables.iloc[order], note)

    def plot_effects(self, variables: Iterable[Hashable] | None = None) -> Figure:
        """Draw main effects with their bands: by default, those of the 12 that matter most."""
        from evostructure.plots.effects import plot_effects

        chosen = np.argsort(-self.sensitivity, kind="stable")[:SHOWN].tolist()
        if variables is not None:
            listed = [variables] if isinstance(variables, str | int) else variables
            chosen = [self._place(variable) for variable in listed]
        if not chosen:
            raise ValueError("there is no variable to draw")
        curves = [self._shapes.curve(i, self.names) for i in chosen]
        kinds = [self._shapes.curves[i].kind for i in chosen]
        return plot_effects(curves, kinds, self._shapes.response)

    def plot_pairs(self, pairs: Iterable[tuple] | None = None) -> Figure:
        """Draw the surfaces of pairs: by default, those of the 12 strongest links."""
        from evostructure.plots.effects import plot_surfaces

        strongest = np.argsort(-self._links.data, kind="stable")[:SHOWN]
        chosen = np.transpose(self._links.coords)[strongest].tolist()
        if pairs is not None:
            chosen = [self._pair(pair) for pair in pairs]
        surfaces = [self._shapes.surface(i, j, self.names) for i, j in chosen]
        kinds = [tuple(self._shapes.curves[i].kind for i in pair) for pair in chosen]
        return plot_surfaces(surfaces, kinds, self._shapes.response)

    @property
    def _shapes(self) -> Effects:
        if self._effects is None and "first" in self._sobol:
            raise ValueError(f"the effects have no shapes. {self.message}")
        if self._effects is None:
            raise ValueError(
                "no model of a table was fitted, so the effects have no shapes. "
                "analyze_samples fits one to a table, a result or a journal"
            )
        return self._effects

    def _place(self, variable: Hashable) -> int:
        if variable in self.names:
            return self.names.index(variable)
        if isinstance(variable, int | np.integer) and 0 <= variable < len(self.names):
            return int(variable)
        raise ValueError(f"there is no variable {variable!r} among {self.names!r:.200}")

    def _pair(self, pair: object) -> list[int]:
        members = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else []
        if len(members) != 2:
            raise ValueError(f"give a list of pairs, such as [(a, b)]: {pair!r:.60} is not a pair")
        if (i := self._place(members[0])) == (j := self._place(members[1])):
            raise ValueError(f"a pair needs two different variables, not {members[0]!r} twice")
        return [i, j]

    def __repr__(self) -> str:
        links, untested = self._links.nnz, self._pairs.untested().sum() // 2
        groups = f" in {counted(len(self.groups), 'group')}" * bool(links or not untested)
        spent = f", {counted(self.nfev, 'evaluation')}" * bool(self.nfev)
        return (
            f"<Structure: {counted(len(self.names), 'variable')}{groups}, "
            f"{counted(links, 'interacting pair')}, {untested:,} untested{spent}. {self.message}>"
        )

    def _repr_html_(self) -> str:
        import pandas as pd

        weight = [self.sensitivity[group].sum() for group in self.groups]
        listed = [", ".join(_shorten([str(self.names[i]) for i in g])) for g in self.groups]
        table = pd.DataFrame(
            {"size": map(len, self.groups), "sensitivity": weight, "variables": listed}
        ).rename_axis(columns="group")
        if self._sobol:
            table = pd.DataFrame(self.to_frame()).drop(columns=["partners", "untested"])
        table = table.sort_values("sensitivity", ascending=False, kind="stable")
        html = table.to_html(max_rows=SHOWN, float_format="%.3g", classes=NO_MATH)
        return f'<p class="{NO_MATH}">{escape(repr(self)[1:-1])}</p>{html}'


def check_size(n: int) -> None:
    if n > MOST_VARIABLES:
        raise ValueError(f"structure is learned for at most {MOST_VARIABLES} variables, not {n}")


def _shorten(names: list[str]) -> list[str]:
    return names if len(names) <= SHOWN else [*names[:SHOWN], "…"]


def components(linked: np.ndarray | sparray) -> list[list[int]]:
    """The connected components of a boolean adjacency matrix, in order of their first members."""
    count, labels = connected_components(csr_array(linked), directed=False)
    groups: list[list[int]] = [[] for _ in range(count)]
    for variable, label in enumerate(labels):
        groups[label].append(variable)
    return groups
