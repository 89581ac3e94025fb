"""Our entry in the races with scarce evaluations: `minimize` with its defaults."""

from contextlib import nullcontext
from unittest.mock import patch

import numpy as np

import evostructure as es
from benchmarks.scarce.task import Range, Task

# What switches each part off: a name in the library, and the value that it then takes.
PARTS = {
    "surrogate": ("search.auto.proposer.can_model", lambda space: False),
    "weights": ("learning.surrogate.likelihood.OWN_SPREAD", 0.0),
    "ranks": ("learning.surrogate.warps.SMOOTHER", np.inf),
    "smooth warps": ("learning.surrogate.warps.SMOOTHER", 0.0),
    "wide opening": ("search.auto.proposer.OPENING", (4, 4)),
    "trust region": ("search.auto.proposals.improvement.SMOOTH", 0.0),
}


def space_of(task: Task) -> es.Space:
    return es.Space({name: _variable(kind) for name, kind in task.variables.items()})


def auto(task: Task, budget: int, rng: np.random.Generator, method: str = "auto") -> list[dict]:
    """Any other `method` names the part to do without."""
    name, value = PARTS.get(method, (None, None))
    with patch(f"evostructure.{name}", value) if name else nullcontext():
        es.minimize(task, space_of(task), budget=budget, rng=rng, progress=False)
    return task.rows(budget)


def entries(problems: list[str], seeds: range, budget: int, *methods: str) -> list[dict]:
    return [
        {"method": method, "problem": problem, "seed": seed, "budget": budget}
        for seed in seeds
        for method in methods or ["auto"]
        for problem in problems
    ]


def _variable(kind: Range | list) -> object:
    if not isinstance(kind, Range):
        return kind
    return es.Integer(kind.low, kind.high) if kind.is_whole else es.Real(*kind)
