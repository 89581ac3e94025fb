"""Search spaces.

Algorithms work on *points*, with a coordinate for each variable. A space decodes a point into a
fresh copy of the values that the user's function expects.
"""

import numbers
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import inf, prod
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.optimize import Bounds

from evostructure.objective.checks import whole
from evostructure.objective.variables import Integer, Options, Real, Variable, plain

if TYPE_CHECKING:
    import pandas as pd


class Domain:
    """What every space offers to a search.

    Attributes
    ----------
    sizes : how many values each variable can take, and 0 for a real one.
    ordered : whether each variable is a real or an integer, and not a list of options.
    lower, upper : the bounds of the coordinates.
    is_discrete : every variable is a list of options. Points are then uint8, and else float64.
    is_real : every variable is real.
    """

    names: list | None = None
    variables: Sequence[Variable]

    def __init__(self, sizes: Any, ordered: Any, lower: Any, upper: Any) -> None:
        self.sizes, self.n = np.asarray(sizes, np.int64), len(sizes)
        self.ordered, self.lower, self.upper = (
            np.broadcast_to(np.asarray(column, kind), self.n).copy()
            for column, kind in ((ordered, bool), (lower, float), (upper, float))
        )
        self.is_discrete, self.is_real = not self.ordered.any(), not self.sizes.any()
        self.dtype = np.dtype(np.uint8 if self.is_discrete else np.float64)

    @property
    def labels(self) -> list:
        return self.names or [f"x{i}" for i in range(self.n)]

    @cached_property
    def count(self) -> float:
        """The number of points, or infinity if no budget could try them all."""
        sizes = self.sizes[self.lower < self.upper]
        return prod(sizes.tolist()) if sizes.all() and len(sizes) < 63 else inf

    def decode(self, points: np.ndarray) -> Any:
        """What the function takes for one point, or when vectorized for one point a row."""
        raise NotImplementedError

    def frame(self, points: np.ndarray) -> pd.DataFrame:
        """The user's values, with a row for each point."""
        import pandas as pd

        return pd.DataFrame(self.decode(points), columns=pd.Index(self.labels, tupleize_cols=False))

    def from_unit(self, unit: np.ndarray) -> np.ndarray:
        """The points at places in the unit cube. A variable's values get equal intervals."""
        steps = np.floor(unit * self.sizes)
        points = self.lower + np.where(self.sizes, steps, unit * (self.upper - self.lower))
        inside = np.clip(points, self.lower, self.upper)
        return np.where(unit < 1, inside, self.upper).astype(self.dtype)

    def to_unit(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `from_unit`: a discrete value goes to the middle of its interval."""
        widths = np.where(self.sizes, self.sizes, self.upper - self.lower)
        return (points - self.lower + (self.sizes > 0) / 2) / np.where(widths, widths, 1)

    def sample(self, count: int, rng: np.random.Generator) -> np.ndarray:
        return self.from_unit(rng.random((count, self.n)))

    def unlike(self, genes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """A random discrete point with another allele at every locus that has one."""
        shifts = 1 + rng.integers(np.maximum(self.sizes - 1, 1))
        return ((genes + shifts) % self.sizes).astype(np.uint8)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


class Bits(Domain):
    """Strings of `n` bits. The function receives an int64 array of zeros and ones."""

    def __init__(self, n: int) -> None:
        super().__init__(np.full(whole("the number of bits", n, most=10**7), 2), False, 0, 1)
        self.variables = [Options("bit", [0, 1])] * self.n

    def decode(self, points: np.ndarray) -> np.ndarray:
        return points.astype(np.int64)

    def __repr__(self) -> str:
        return f"Bits({self.n})"


class Choices(Domain):
    """One list of unordered options for each variable, or a dict from names to such lists.

    The function receives an array of the chosen options. It is numeric if the options are all
    ints, all floats or all bools, and holds the objects themselves otherwise. A variable has at
    most 256 options. For a range of numbers, use `Space`.

    >>> Choices({"solvent": ["water", "ethanol"], "minutes": [5, 10, 20]}).sizes
    array([2, 3])
    """

    def __init__(self, options: Iterable[Iterable] | Mapping[Any, Iterable]) -> None:
        if not isinstance(options, Iterable):
            raise TypeError(f"Choices takes a list of options for each variable, not {options!r}")
        named = dict(options if isinstance(options, Mapping) else enumerate(options))
        if not named:
            raise ValueError("Choices needs at least one variable")
        self.names = list(named) if isinstance(options, Mapping) else None
        self.variables = variables = [Options(name, values) for name, values in named.items()]
        self.options = [variable.values for variable in variables]
        sizes = np.array([variable.size for variable in variables])
        super().__init__(sizes, False, 0, sizes - 1)

        flat = [value for values in self.options for value in values]
        self._values = np.fromiter(flat, object, len(flat))
        if len(set(map(type, flat))) == 1 and isinstance(flat[0], int | float | np.number):
            self._values = np.array(flat)
        self._starts = np.cumsum(self.sizes) - self.sizes

    def decode(self, points: np.ndarray) -> np.ndarray:
        return self._values[self._starts + points]

    def frame(self, points: np.ndarray) -> pd.DataFrame:
        return table(self.labels, self.variables, points)

    def __repr__(self) -> str:
        return f"Choices({dict(zip(self.names, self.options)) if self.names else self.options})"


class Box(Domain):
    """Real variables between finite bounds. As a sequence it is SciPy's (low, high) pairs."""

    def __init__(self, bounds: Any) -> None:
        if isinstance(bounds, Bounds):
            bounds = np.column_stack([bounds.lb, bounds.ub])
        elif isinstance(bounds, Mapping):
            self.names, bounds = list(bounds), list(bounds.values())
        try:
            pairs = np.array(bounds, float)
        except TypeError, ValueError:
            pairs = np.empty(0)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
            raise ValueError(
                "space must be Space(variables), Bits(n), Choices(options) or bounds with one "
                f"(low, high) pair of numbers for each variable, not {reprlib.repr(bounds)}"
            )
        for index, (low, high) in enumerate(pairs.tolist()):
            if not 0 <= high - low < np.inf:
                raise ValueError(
                    f"the bounds of variable {self.names[index] if self.names else index!r} must "
                    f"be finite with low <= high, not ({low}, {high})"
                )
        super().__init__(np.zeros(len(pairs)), True, *pairs.T)

    @cached_property
    def variables(self) -> list[Real]:  # type: ignore[override]
        return [Real(*self[index]) for index in range(self.n)]

    def decode(self, points: np.ndarray) -> np.ndarray:
        return points.copy()

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, index: int) -> tuple[float, float]:
        return float(self.lower[index]), float(self.upper[index])

    def __repr__(self) -> str:
        return f"Box({[self[index] for index in range(self.n)]})"


class Space(Domain):
    """Named variables of any kind: each a `Real`, an `Integer` or a list of unordered options.

    The function receives a dict of plain Python values, or a DataFrame if it is vectorized.

    >>> Space({"rate": Real(1e-5, 0.1, log=True), "layers": Integer(1, 8), "solvent": ["a", None]})
    Space({'rate': Real(1e-05, 0.1, log=True), 'layers': Integer(1, 8), 'solvent': ['a', None]})
    """

    def __init__(self, variables: Mapping[Any, Any]) -> None:
        if not isinstance(variables, Mapping) or not variables:
            raise TypeError(f"Space takes a dict from names to variables, not {variables!r:.80}")
        self.names = list(variables)
        self.variables = [_variable(name, kind) for name, kind in variables.items()]
        super().__init__(*zip(*[(v.size, v.ordered, *v.span) for v in self.variables]))

    def decode(self, points: np.ndarray) -> Any:
        if points.ndim == 2:
            return self.frame(points)
        columns = zip(self.labels, self.variables, points.tolist())
        return {name: variable.decode(coordinate) for name, variable, coordinate in columns}

    def frame(self, points: np.ndarray) -> pd.DataFrame:
        return table(self.labels, self.variables, points)

    def __repr__(self) -> str:
        return f"Space({dict(zip(self.labels, self.variables))})"


def _variable(name: Any, kind: Any) -> Variable:
    if isinstance(kind, Real | Integer):
        return kind
    is_pair = isinstance(kind, tuple) and len(kind) == 2
    if is_pair and all(isinstance(end, numbers.Real) and type(end) is not bool for end in kind):
        raise TypeError(
            f"variable {name!r} is ambiguous: write Real{kind} or Integer{kind} for a range, "
            f"or {list(kind)} for two options"
        )
    options = Options(name, kind)
    options.values = [plain(value) for value in options.values]
    return options


def table(names: list, variables: Sequence[Variable], points: np.ndarray) -> pd.DataFrame:
    """A column for each variable. One whose options differ in type holds them as they are."""
    import pandas as pd

    columns: list = []
    for variable, coordinates in zip(variables, points.T.tolist()):
        kinds = set(map(type, variable.values)) if isinstance(variable, Options) else {float}
        values = list(map(variable.decode, coordinates))
        columns.append(pd.Series(values, dtype=object) if len(kinds) > 1 else values)
    frame = pd.DataFrame(dict(enumerate(columns)))
    return frame.set_axis(pd.Index(names, tupleize_cols=False), axis="columns")


def as_space(space: Any) -> Domain:
    if isinstance(space, Mapping) and any(isinstance(v, Real | Integer) for v in space.values()):
        return Space(space)
    return space if isinstance(space, Domain) else Box(space)
