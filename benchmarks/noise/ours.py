"""`minimize` under noise, with its defaults: nothing tells it that the values are noisy."""

import numpy as np

import evostructure as es
from benchmarks.noise.problems import Problem, save, settings
from compendium.trials import run_trials

RUNS = {60: 15, 200: 5}


def variable(kind: tuple | range | list) -> object:
    if isinstance(kind, list):
        return kind
    return es.Real(*kind) if isinstance(kind, tuple) else es.Integer(kind[0], kind[-1])


def auto(rng: np.random.Generator, space: str, noise: str, budget: int, seed: int) -> dict:
    problem = Problem(space, noise, seed)
    variables = es.Space({name: variable(kind) for name, kind in problem.variables.items()})
    result = es.minimize(problem, variables, budget=budget, rng=rng, progress=False)
    return problem.row(result.x, result.fun, result.fun_se)


if __name__ == "__main__":
    save(run_trials(auto, settings(RUNS)), "ours")
