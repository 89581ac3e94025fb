"""Our entry in the races with scarce evaluations: `minimize` with its defaults."""

import numpy as np

import evostructure as es
from benchmarks.scarce.task import Range, Task


def auto(task: Task, budget: int, rng: np.random.Generator) -> list[dict]:
    space = es.Space({name: _variable(kind) for name, kind in task.variables.items()})
    es.minimize(task, space, budget=budget, rng=rng, progress=False)
    return task.rows(budget)


def entries(problems: list[str], runs: int, budget: int) -> list[dict]:
    return [
        {"method": "auto", "problem": problem, "seed": seed, "budget": budget}
        for seed in range(runs)
        for problem in problems
    ]


def _variable(kind: Range | list) -> object:
    if not isinstance(kind, Range):
        return kind
    return es.Integer(kind.low, kind.high) if kind.is_whole else es.Real(*kind)
