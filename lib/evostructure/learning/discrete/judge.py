"""Whether a model's miss is real, or what the errors of its values have added up to.

Each value gets a row: itself, a 1 for the base and 0 elsewhere, and some simulated errors of the
size that the gauge gives. The model is linear in the values, so it fits whole rows. The simulated
errors in a residual row then show how large a residual rounding and noise alone would leave there.
"""

from math import log2, sqrt

import numpy as np

from evostructure.learning.discrete.survey import NEGLIGIBLE, Survey
from evostructure.learning.discrete.warp import Scale

SIMULATIONS = 14
DRAWS = 4096  # rows of simulated errors, which distinct values take in turn
CLEAR = 6  # times the simulated error: by Student's t, 3 false alarms in 100,000
BINS = 32  # a doubling of size, within which values share an error


class Judge:
    """Exact values need no simulation, and their rows have `width` 1."""

    def __init__(self, survey: Survey, scale: Scale) -> None:
        self._gauge, self._scale = survey.gauge, scale
        self.width = 2 + SIMULATIONS if survey.blurred else 1
        self.cause = "noisy" if survey.gauge.noise else "rounded"
        self.floor = 0.0  # no smaller miss is real
        draws = np.random.default_rng(0).normal(size=(DRAWS, SIMULATIONS))
        self._draws = np.pad(draws / np.sqrt((draws**2).mean(axis=1))[:, None], ((0, 0), (2, 0)))
        self._errors: dict[int, float] = {}
        self._numbers: dict[float, int] = {}  # equal values share their error
        self._base_error, self._evidence = np.zeros(self.width), 1.0

    def calibrate(self, singles: np.ndarray) -> None:
        """Set the floor, from the values at the base and after each single change."""
        arithmetic = len(singles) * 8 * np.spacing(np.abs(singles).max())
        self.floor = float(max(NEGLIGIBLE * np.ptp(singles), arithmetic, self._scale.error))

    def row(self, fitness: float, is_base: bool) -> np.ndarray:
        value = self._scale.transform(fitness)
        if self.width == 1:
            return np.array([value])
        size = int(BINS * log2(abs(fitness) or 1e-300) // 1)
        if size not in self._errors:
            self._errors[size] = float(self._gauge.error(0.999 * 2 ** ((size + 1) / BINS)))
        error = abs(self._scale.transform(fitness + self._errors[size]) - value)
        row = error * self._draws[self._numbers.setdefault(fitness, len(self._numbers) % DRAWS)]
        row[:2] = value, is_base
        return row

    def excess(self, residual: np.ndarray) -> float:
        """The miss, as a multiple of the least that is clearly real."""
        if self.width == 1:
            return abs(float(residual[0])) / (self.floor or 1e-300)
        corrected = residual - residual[1] * self._base_error
        return abs(float(corrected[0])) / self.tolerance(corrected)

    def tolerance(self, residual: np.ndarray) -> float:
        scatter = np.hypot.reduce(residual[2:], initial=0) / sqrt(SIMULATIONS)
        return max(CLEAR * float(scatter), self.floor, 1e-300)

    def refine(self, residual: np.ndarray, changes: int) -> None:
        """Learn the base's own error from a point that the model predicts.

        That error counts once for each change, where the others add up as a random walk. So it is
        estimated by least squares, from points where it does not yet hide a missing term.
        """
        if self.width > 1 and 0 < (weight := residual[1] ** 2 / (1 + changes)) < 2 * self._evidence:
            self._evidence += weight
            self._base_error += (
                (residual / residual[1] - self._base_error) * weight / self._evidence
            )

    def needs(self, changes: float) -> bool:
        """Whether the base's error still outweighs the others at a point with so many changes."""
        return self._evidence < 2 * changes
