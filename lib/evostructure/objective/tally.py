"""The compiled side of the evaluator: one record that kernels and Python share.

A search kernel takes the tally, calls `evaluate`, and returns once `tally.stopped` is set. It
always maximises.
"""

from typing import Any

import numpy as np

from evostructure._jit import call_native, call_python, helper, kernel, load
from evostructure.objective.memory import TABLE, entry_for, key_of

Tally = Any  # one record of TALLY
TALLY = np.dtype(
    [
        ("function", np.intp),  # a compiled objective, or 0 when `data` is a Python one
        ("data", np.intp),
        ("on_best", np.intp),  # Python hooks
        ("on_poll", np.intp),
        ("memory", np.intp),  # a pinned table of the points seen, or 0
        ("next_poll", np.int64),
        ("nfev", np.int64),
        ("budget", np.int64),
        ("sign", np.float64),  # fitness is sign * value
        ("best", np.float64),  # a fitness; NaN until a value is seen
        ("target", np.float64),  # a fitness; NaN for none
        ("stopped", np.bool_),
    ],
    align=True,
)
LOWEST = -np.finfo(np.float64).max


@kernel(_nrt=False)
def evaluate(tally: Tally, genes: np.ndarray) -> float:
    """The fitness of a discrete point, where NaN ranks below all else. -inf once stopped."""
    key = np.uint64(0)
    if tally.memory:
        key = key_of(genes)
        entry = entry_for(load(tally.memory, TABLE), key)
        if entry.key:
            return entry.fitness
    if tally.stopped:
        return -np.inf
    tally.nfev += 1
    if tally.function:
        value = call_native(tally.function, genes, tally.data)
    else:
        value = call_python(tally.data, genes)
    fitness = -np.inf if np.isnan(value) else max(tally.sign * value, LOWEST)
    if tally.memory:
        entry.key, entry.fitness = key, fitness
    record(tally, genes, value)
    settle(tally)
    return fitness


@kernel(_nrt=False)
def record(tally: Tally, point: np.ndarray, value: float) -> None:
    """Keep the best point, and give Python its turn for Ctrl-C, progress and the callback."""
    fitness = tally.sign * value
    if not fitness <= tally.best and not np.isnan(fitness):
        tally.best = fitness
        call_python(tally.on_best, point)
    if tally.nfev >= tally.next_poll:
        call_python(tally.on_poll, point)


@helper
def settle(tally: Tally) -> None:
    """Stop the run if its budget is spent or its target reached."""
    if tally["nfev"] >= tally["budget"] or tally["best"] >= tally["target"]:
        tally["stopped"] = True
