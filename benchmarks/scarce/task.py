"""What the races with scarce evaluations share: a task, and the record of one run on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

RESULTS = Path(__file__).parents[1] / "results"
CHECKPOINTS = 25, 50, 100, 200


class Range(NamedTuple):
    """Whole numbers if the ends are ints, and otherwise reals."""

    low: float
    high: float
    log: bool = False

    @property
    def is_whole(self) -> bool:
        return isinstance(self.low, int)


@dataclass
class Task:
    """A cost to minimise over named variables. It records every call, whoever makes it."""

    variables: dict[str, Range | list]
    cost: Callable[[dict], float]
    costs: list[float] = field(default_factory=list)

    def __call__(self, point: dict) -> float:
        self.costs.append(float(self.cost(point)))
        return self.costs[-1]

    def rows(self, budget: int) -> list[dict]:
        """The lowest cost after each checkpoint's number of calls."""
        return [
            {"evaluations": calls, "best": np.nanmin(self.costs[:calls])}
            for calls in CHECKPOINTS
            if calls <= budget
        ]


def save(runs: pd.DataFrame, race: str, name: str) -> None:
    (RESULTS / race).mkdir(parents=True, exist_ok=True)
    columns = ["method", "problem", "seed", "evaluations", "best"]
    runs[columns].to_csv(RESULTS / race / f"{name}.csv", index=False, float_format="%.7g")
