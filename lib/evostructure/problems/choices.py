"""What the problems over `Choices` share: one compiled function of allele numbers."""

from typing import Any
from zlib import crc32

import numpy as np

from evostructure._jit import Pinned, call_native, compiled_address, kernel
from evostructure.objective.problem import Native, Problem
from evostructure.objective.spaces import Choices


class ChoiceProblem(Problem):
    """Its value is the kernel `function(genes, address)`, which loads `tables` from the address."""

    space: Choices
    solution: np.ndarray

    def __init__(self, options: list, function: Any, tables: tuple[np.ndarray, ...]) -> None:
        self.space, self._function, self._tables = Choices(options), function, tables

    @property
    def optimum(self) -> float:
        return self(self.solution)

    def native(self) -> Native:
        pinned = Pinned(tuple(table.copy() for table in self._tables))
        return Native(compiled_address(self._function, 0), pinned.address, pinned)

    def values(self, points: np.ndarray) -> np.ndarray:
        values, native = np.empty(len(points)), self.native()
        _fill(values, points, native.function, native.data)
        return values

    def __call__(self, x: Any) -> Any:
        points = np.asarray(x)
        if points.shape[-1:] != (self.space.n,):
            return super().__call__(points)
        alleles = np.empty(points.shape, np.uint8)
        for locus, options in enumerate(self.space.options):
            matches = points[..., locus, None] == options
            if not matches.any(axis=-1).all():
                raise ValueError(f"variable {locus} of {self!r} must be one of {options!r:.80}")
            alleles[..., locus] = matches.argmax(axis=-1)
        return super().__call__(alleles)

    def __repr__(self) -> str:
        checksum = crc32(b"".join(table.tobytes() for table in self._tables))
        return f"<{type(self).__name__}(n={self.space.n}) #{checksum:08x}>"


@kernel(_nrt=False)
def _fill(values: np.ndarray, points: np.ndarray, function: int, data: int) -> None:
    for row in range(len(points)):
        values[row] = call_native(function, points[row], data)
