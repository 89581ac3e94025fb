"""OVLB at D = 1125 against plain NumPy: CPU microseconds a point, averaged over C23 to C33."""

from time import process_time
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.plain_ovlb import plain_ovlb
from evostructure.problems import OVLB

POINTS = np.random.default_rng(0).uniform(-100, 100, (200, 1125))


def microseconds(f: OVLB) -> list[float]:
    ways = (
        lambda: [plain_ovlb(f, x) for x in POINTS],
        lambda: f(POINTS),
        lambda: [f(x) for x in POINTS],
    )
    return [min(repeat(way, timer=process_time, number=1)) / len(POINTS) * 1e6 for way in ways]


with threadpool_limits(1):
    plain, batch, single = np.mean([microseconds(OVLB(c)) for c in range(23, 34)], axis=0)
print(f"plain NumPy  {plain:6.1f} µs")
print(f"batch        {batch:6.1f} µs  {plain / batch:4.1f} times faster (target 15)")
print(f"single point {single:6.1f} µs  {plain / single:4.1f} times faster (target 4)")
