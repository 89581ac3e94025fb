"""The compiled side of the evaluator: one record that kernels and Python share.

A search kernel takes the tally, calls `evaluate`, and returns once `tally.stopped` is set. It
always maximises.
"""

from typing import Any

import numpy as np
from numba import typeof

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
        ("log", np.intp),  # pinned rows for the points and values not yet in the archive, or 0
        ("logged", np.int64),
        ("untried", np.float64),  # the points of the space that the memory lacks
        ("next_poll", np.int64),
        ("nfev", np.int64),
        ("budget", np.int64),
        ("sign", np.float64),  # fitness is sign * value
        ("best", np.float64),  # a fitness; NaN until a value is seen
        ("target", np.float64),  # a fitness; NaN for none
        ("stopped", np.bool_),
        ("hosted", np.bool_),  # `data` does all the bookkeeping, and returns a fitness
    ],
    align=True,
)
LOG = typeof((np.empty((0, 0), np.uint8), np.empty(0)))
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
    if tally.hosted:
        return call_python(tally.data, genes)
    tally.nfev += 1
    if tally.function:
        value = call_native(tally.function, genes, tally.data)
    else:
        value = call_python(tally.data, genes)
    fitness = -np.inf if np.isnan(value) else max(tally.sign * value, LOWEST)
    if tally.memory:
        entry.key, entry.fitness = key, fitness
        tally.untried -= 1
    if tally.log:
        points, values = load(tally.log, LOG)
        row = points[tally.logged]
        for locus in range(len(genes)):
            row[locus] = genes[locus]
        values[tally.logged] = value
        tally.logged += 1
    if not tally.sign * value <= tally.best and not np.isnan(value):
        tally.best = tally.sign * value
        call_python(tally.on_best, genes)
    if tally.nfev >= tally.next_poll:  # Python's turn, for Ctrl-C, progress and the callback
        call_python(tally.on_poll, genes)
    settle(tally)
    return fitness


@helper
def settle(tally: Tally) -> None:
    """Stop the run if its budget is spent, its target reached, or every point tried."""
    spent = tally["nfev"] >= tally["budget"] or tally["untried"] == 0
    if spent or tally["best"] >= tally["target"]:
        tally["stopped"] = True


def fitness_of(values: np.ndarray, sign: int) -> np.ndarray:
    """What `evaluate` returns for these values."""
    return np.where(np.isnan(values), -np.inf, np.maximum(sign * values, LOWEST))
