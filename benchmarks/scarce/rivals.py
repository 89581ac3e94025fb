"""The peers for scarce evaluations. Each spends `budget` calls on a task."""

from collections import deque
from functools import partial

import numpy as np
import optuna

from benchmarks.scarce.task import Range, Task

POPULATION, TOURNAMENT = 20, 5  # Real et al. (2019) use 100 and 25 for 20,000 evaluations


def draw(variable: Range | list, rng: np.random.Generator) -> object:
    if not isinstance(variable, Range):
        return variable[rng.integers(len(variable))]
    low, high, log = variable
    if variable.is_whole:
        return int(rng.integers(low, high + 1))
    return float(np.exp(rng.uniform(*np.log([low, high]))) if log else rng.uniform(low, high))


def random_search(task: Task, budget: int, rng: np.random.Generator) -> None:
    for _ in range(budget):
        task({name: draw(variable, rng) for name, variable in task.variables.items()})


def regularised_evolution(task: Task, budget: int, rng: np.random.Generator) -> None:
    """Real et al. (2019): change one variable of a tournament's winner, and drop the oldest."""
    population: deque = deque(maxlen=POPULATION)
    for _ in range(budget):
        if len(population) < POPULATION:
            child = {name: draw(variable, rng) for name, variable in task.variables.items()}
        else:
            entrants = [population[i] for i in rng.choice(POPULATION, TOURNAMENT, replace=False)]
            child = parent = min(entrants, key=lambda entrant: entrant[0])[1]
            while child == parent:
                name = list(parent)[rng.integers(len(parent))]
                child = parent | {name: draw(task.variables[name], rng)}
        population.append((task(child), child))


def study(sampler: type, task: Task, budget: int, rng: np.random.Generator, **options) -> None:
    def suggest(trial: optuna.Trial, name: str, variable: Range | list) -> object:
        if not isinstance(variable, Range):
            return trial.suggest_categorical(name, variable)
        ask = trial.suggest_int if variable.is_whole else trial.suggest_float
        return ask(name, variable.low, variable.high, log=variable.log)

    def objective(trial: optuna.Trial) -> float:
        return task({name: suggest(trial, name, kind) for name, kind in task.variables.items()})

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    seed = int(rng.integers(2**31))
    optuna.create_study(sampler=sampler(seed=seed, **options)).optimize(objective, budget)


RIVALS = {
    "random": random_search,
    "evolution": regularised_evolution,
    "tpe": partial(study, optuna.samplers.TPESampler),
    "optuna_gp": partial(study, optuna.samplers.GPSampler),
}


def entries(problems: list[str], sizes: dict[str, tuple[int, int]]) -> list[dict]:
    """A setting for each run, from each peer's number of runs and budget."""
    return [
        {"method": method, "problem": problem, "seed": seed, "budget": budget}
        for method, (runs, budget) in sizes.items()
        for seed in range(runs)
        for problem in problems
    ]
