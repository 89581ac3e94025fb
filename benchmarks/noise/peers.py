"""Optuna's TPE under noise. Its answer is its best trial."""

import numpy as np
import optuna

from benchmarks.noise.problems import Problem, save, settings
from compendium.trials import run_trials

RUNS = {60: 5, 200: 2}


def suggest(trial: optuna.Trial, name: str, kind: tuple | range | list) -> object:
    if isinstance(kind, list):
        return trial.suggest_categorical(name, kind)
    ask = trial.suggest_float if isinstance(kind, tuple) else trial.suggest_int
    return ask(name, kind[0], kind[-1])


def tpe(rng: np.random.Generator, space: str, noise: str, budget: int, seed: int) -> dict:
    problem = Problem(space, noise, seed)

    def objective(trial: optuna.Trial) -> float:
        return problem({name: suggest(trial, name, k) for name, k in problem.variables.items()})

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=rng.integers(2**31)))
    study.optimize(objective, budget)
    return problem.row(study.best_params, study.best_value)


if __name__ == "__main__":
    save(run_trials(tpe, settings(RUNS)), "peers")
