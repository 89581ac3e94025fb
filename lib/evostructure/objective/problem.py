"""What every built-in problem offers."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np

from evostructure.objective.spaces import Bits, Domain


class Native(NamedTuple):
    """A compiled `function(genes, data)` by address, and the objects that keep both alive."""

    function: int
    data: int
    owner: Any


class Problem(ABC):
    """A benchmark function that knows its space. Call it on one point, or on one point a row."""

    space: Domain

    @property
    @abstractmethod
    def optimum(self) -> float:
        """The best value, exactly as a call returns it."""

    @abstractmethod
    def values(self, points: np.ndarray) -> np.ndarray:
        """The value of each row of a C-contiguous array of `space.dtype`, unchecked."""

    def native(self) -> Native | None:
        """A fresh handle by which discrete searches call the problem without Python."""
        return None

    def __call__(self, x: Any) -> Any:
        points, n = np.asarray(x), self.space.n
        if points.ndim not in (1, 2) or points.shape[-1] != n:
            raise ValueError(
                f"{self!r} takes points of length {n}, not an array of shape {points.shape}"
            )
        if isinstance(self.space, Bits) and not ((points == 0) | (points == 1)).all():
            raise ValueError(f"{self!r} takes bits, but the point holds values other than 0 and 1")
        values = self.values(np.require(points.reshape(-1, n), self.space.dtype, ["C", "W"]))
        return values if points.ndim == 2 else float(values[0])
