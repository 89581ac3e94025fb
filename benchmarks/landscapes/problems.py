"""Twelve laboratory screens, optimised by looking values up. docs/races/landscapes.md has more."""

from functools import cache
from math import prod
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.scarce.task import Task

DEVELOPMENT = ["arylation", "gb1", "fluorescence", "hdv", "trna", "pard2"]
HELD_OUT = ["suzuki", "trpb", "ligase", "antibody", "splicing", "ace2"]
PROBLEMS = DEVELOPMENT + HELD_OUT


@cache
def scores(folder: str, name: str) -> np.ndarray:
    """An axis for each variable. The median combination scores 0, and the best 1."""
    table = pd.read_csv(Path(folder, f"{name}.csv.gz"), keep_default_na=False)
    codes, options = zip(*(pd.factorize(table[column]) for column in table.columns[:-1]))
    measured = table.iloc[:, -1].to_numpy(float)
    shape = tuple(map(len, options))
    values = np.full(prod(shape), measured.min())
    values[np.ravel_multi_index(codes, shape)] = measured
    return ((values - np.median(values)) / (values.max() - np.median(values))).reshape(shape)


def task(folder: str, name: str, seed: int) -> Task:
    """The cost is minus the score. Each seed shuffles each variable's options."""
    table, rng = scores(folder, name), np.random.default_rng(seed)
    orders = {f"x{axis}": rng.permutation(size) for axis, size in enumerate(table.shape)}
    return Task(
        {variable: list(range(len(order))) for variable, order in orders.items()},
        lambda point: -table[tuple(order[point[variable]] for variable, order in orders.items())],
    )
