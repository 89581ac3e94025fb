"""How far the values in an archive can be trusted: their rounding step and their noise."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from evostructure.objective.archive import Archive

type Grid = Callable[[Any], Any]  # the spacing of values, as a function of their size

EPSILON = float(np.finfo(float).eps)
SINGLE = 2 * float(np.finfo(np.float32).eps)  # a finer relative step is taken for arithmetic's
HUGE = 1e300  # larger values stand for failures, and their differences could overflow
GROWTH = 1.125  # the archive is read again once it has grown by this factor
SAMPLE = 64  # values, whose digits are counted
FEW_LEVELS = 50  # values that span fewer steps are counts or classes, and their steps are real
WINDOW = 8  # neighbouring values that must share a step: too many to do so by chance
SIGMAS = 5  # a normal error is larger once in two million
EVIDENCE = 4  # twice the log likelihood ratio at which noise is taken to grow with the value


class Noise(NamedTuple):
    """`pooled` over all repeats. At one size it is the hypotenuse of `floor` and `share · size`."""

    pooled: float = 0.0
    floor: float = 0.0
    share: float = 0.0
    freedom: int = 0


class Gauge:
    """The one estimate of rounding and noise. It reads the archive when asked, and never calls f.

    A `size` is a value or an array of values, whose sign does not matter. Noise shows only where a
    point was repeated. The latest ninth of the archive may be unread: `read` takes it in at once.
    Values that span fewer steps than `levels` count as exact.
    """

    def __init__(self, archive: Archive, levels: int = FEW_LEVELS) -> None:
        self.archive, self._levels = archive, levels
        self._rows = 0
        self._grids: list[Grid] = []
        self._noise = Noise()

    def read(self) -> None:
        self._rows = self.archive.added
        self._grids = _grids(self.archive.values, self._levels)
        if (noise := _noise(self.archive)).freedom:  # a full archive may have dropped the repeats
            self._noise = noise

    @property
    def noise(self) -> float:
        """The standard deviation of the values at one point, or 0 if no repeats differ."""
        self._keep_up()
        return self._noise.pooled

    @property
    def exact(self) -> bool:
        """Whether the values show no noise, and no rounding beyond double precision."""
        return not self.noise and not self._grids

    def step(self, size: Any) -> Any:
        """The spacing of values of this size. Exact counts over a wide range look rounded too."""
        self._keep_up()
        size = np.abs(size)
        step = EPSILON * size
        for grid in self._grids:
            step = np.maximum(step, grid(size))
        return step

    def error(self, size: Any) -> Any:
        """The standard deviation of one value of this size, from rounding and noise."""
        return np.hypot(self._rounding(size) / 12**0.5, self._scatter(size))

    def tolerance(self, size: Any, terms: Any = 4) -> Any:
        """The largest error to expect in a signed sum of `terms` values of this size."""
        rounding = self._rounding(size) * np.minimum(terms / 2, SIGMAS * np.sqrt(terms / 12))
        doubt = 1 + 2 / max(self._noise.freedom, 1)  # few repeats may understate the noise
        return rounding + SIGMAS * np.sqrt(doubt * terms) * self._scatter(size)

    def _rounding(self, size: Any) -> Any:
        """A printed value is rounded once. In arithmetic, n roundings add up as a random walk."""
        step = self.step(size)
        return step * np.where(step <= SINGLE * np.abs(size), 4 + self.archive.space.n**0.5, 1)

    def _scatter(self, size: Any) -> Any:
        return np.hypot(self._noise.floor, self._noise.share * size)

    def _keep_up(self) -> None:
        if self.archive.added > GROWTH * self._rows:
            self.read()


@np.errstate(all="ignore")
def _noise(archive: Archive) -> Noise:
    """Constant noise, unless the repeats are clearly likelier if it grows with the value."""
    _, costs, counts, scatter = archive.distinct()
    repeated = (counts > 1) & (np.abs(costs) < HUGE) & np.isfinite(scatter)
    sizes, freedom, scatter = np.abs(costs[repeated]), counts[repeated] - 1, scatter[repeated]
    total = int(freedom.sum())
    if (np.sqrt(scatter / freedom) <= EPSILON * sizes * (4 + archive.space.n**0.5)).all():
        return Noise(freedom=total)  # at most, a sum was taken in another order
    pooled = float(np.sqrt(scatter.sum() / total))
    # The variance is scale · (knee² + size²), for the likeliest of a range of knees.
    unit = sizes.max()
    knees = 0.1 ** np.arange(16)
    shapes = knees[:, None] ** 2 + (sizes / unit) ** 2
    scales = (scatter / shapes).sum(axis=1) / total
    deviances = total * np.log(scales) + np.log(shapes) @ freedom
    if not deviances.min() < 2 * total * np.log(pooled) - EVIDENCE:
        return Noise(pooled, pooled, 0.0, total)
    best = np.argmax(deviances < deviances.min() + 1)  # the highest floor that fits as well
    return Noise(pooled, scales[best] ** 0.5 * knees[best], scales[best] ** 0.5 / unit, total)


def _grids(values: np.ndarray, levels: int) -> list[Grid]:
    """The grids that the values lie on, if they are coarser than double precision."""
    values = np.append(values[:: 1 + len(values) // (4 * SAMPLE)], values[-SAMPLE:])
    values = np.unique(values[(np.abs(values) < HUGE) & (values != 0)])
    if len(values) < 3:
        return []
    low, high = values[[len(values) // 10, -1 - len(values) // 10]]  # without any penalties
    size, binary = max(-low, high), _binary(values)
    grids = [binary, _decimal(values[:: 1 + len(values) // SAMPLE])]
    found = [grid for grid in grids if grid and grid(size) > 4 * EPSILON * size]
    rescaled = _rescaled(values, binary)
    if found and not rescaled:  # the step may be a few of the grid's, with no error at all
        rescaled = _rescaled(values, partial(np.multiply, EPSILON))
    if rescaled and all(rescaled(np.median(np.abs(values))) > 1.5 * grid(size) for grid in found):
        found = [rescaled]
    return [] if any(levels * grid(size) > high - low for grid in found) else found


def _floating(radix: float, digits: int, finest: float, size: Any) -> Any:
    """The spacing of numbers with so many digits, none of them in a place below `finest`."""
    leading = np.floor(np.log(np.maximum(size, finest)) / np.log(radix) + 1e-12)
    return np.maximum(radix ** (leading + 1 - digits), finest)


def _binary(values: np.ndarray) -> Grid:
    """Single or half precision, or what is left when a large offset has cancelled."""
    fractions, exponents = np.frexp(values)
    mantissas = (fractions * 2**53).astype(np.int64)
    lowest = mantissas & -mantissas
    finest = np.ldexp(lowest.astype(float), exponents - 53).min()
    return partial(_floating, 2.0, 54 - int(lowest.min()).bit_length(), finest)


def _decimal(values: np.ndarray) -> Grid | None:
    """Printed values, which may have been stored in single precision since."""
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    stored, most = (single, 6) if (single == values).all() else (values, 14)
    decimals = [Decimal(str(value)).normalize().as_tuple() for value in stored]
    digits = max(len(decimal.digits) for decimal in decimals)
    finest = 10.0 ** max(min(int(decimal.exponent) for decimal in decimals), -300)
    return partial(_floating, 10.0, digits, finest) if digits <= most else None


def _rescaled(values: np.ndarray, binary: Grid) -> Grid | None:
    """Values that were rounded and then scaled or shifted: neighbours still share a step."""
    errors = 2 * binary(np.abs(values))
    apart = np.append(True, np.diff(values) > errors[1:])
    values, errors = values[apart], errors[apart]
    if len(values) < WINDOW:
        return None
    count = min(2 * len(values) // WINDOW, SAMPLE // 4)
    rows = np.linspace(0, len(values) - WINDOW, count).astype(int)[:, None] + np.arange(WINDOW)
    steps = np.array([_divisor(np.diff(values[row]), errors[row].max()) for row in rows])
    if 2 * np.count_nonzero(steps) < count:
        return None
    # A window shows the step of its finest values, and a larger size never has a smaller step.
    sizes, steps = np.abs(values[rows]).min(axis=1)[steps > 0], steps[steps > 0]
    # Regular values can share a multiple of the step, which a finer window gives away.
    order, larger = np.argsort(sizes), np.maximum(1, sizes[:, None] / sizes)
    steps = np.where(steps > 10.5 * (bound := (larger * steps).min(axis=1)), bound, steps)
    sizes, steps = sizes[order], np.maximum.accumulate(steps[order])
    largest = np.abs(values[rows]).max() if steps[-1] < 1.5 * steps[0] else sizes[-1]
    return lambda size: (
        steps[np.searchsorted(sizes[:-1], size)] * np.maximum(1, size / max(largest, sizes[-1]))
    )


def _divisor(gaps: np.ndarray, error: float) -> float:
    """The greatest common divisor of gaps that are each off by up to `error`, or 0.

    It is Euclid's algorithm. A remainder is some gaps less some steps, or the reverse, and counts
    as 0 once it is within their errors.
    """
    step, *others = sorted(gaps.tolist())
    slack = error
    for gap in others:
        a, b, (gaps_in_a, steps_in_a), (gaps_in_b, steps_in_b) = gap, step, (1, 0), (0, 1)
        while b > gaps_in_b * error + steps_in_b * slack:
            times, a, b = int(a // b), b, a % b
            gaps_in_a, gaps_in_b = gaps_in_b, gaps_in_a + times * gaps_in_b
            steps_in_a, steps_in_b = steps_in_b, steps_in_a + times * steps_in_b
        step, slack = gap / max(steps_in_b, 1), error / max(steps_in_b, 1)
        if step < 1000 * error:  # unrelated gaps soon come down to the error
            return 0.0
    return step
