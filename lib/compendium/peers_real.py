"""Other people's optimisers for real variables, each held to the budget by our evaluator."""

import warnings
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
from scipy import optimize

import evostructure as es
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.result import Result


def pycma(evaluator: Evaluator) -> None:
    """CMA-ES from random starts, with the population doubled at each restart (IPOP)."""
    import cma

    box, rng = evaluator.space, evaluator.rng
    options = {
        "bounds": [box.lower, box.upper],
        "CMA_stds": box.upper - box.lower,
        "maxstd": None if box.n > 1 else np.inf,  # pycma's own limit fails on one variable
        "randn": lambda *shape: rng.standard_normal(shape),
        "seed": np.nan,
        "verbose": -9,
    }
    for restart in count():
        start, growth = rng.uniform(box.lower, box.upper), {"popsize_factor": 2**restart}
        strategy = cma.CMAEvolutionStrategy(start, 0.2, options | growth)
        while not strategy.stop():
            points = strategy.ask()
            strategy.tell(points, evaluator.costs(np.array(points)).tolist())


def differential_evolution(evaluator: Evaluator) -> None:
    """SciPy's differential evolution, a generation at a time, run until the budget is spent."""
    while True:
        optimize.differential_evolution(
            lambda columns: evaluator.costs(columns.T),
            list(evaluator.space),
            maxiter=evaluator.budget,
            tol=0,
            polish=False,
            updating="deferred",
            vectorized=True,
            rng=evaluator.rng,
        )


def bfgs(evaluator: Evaluator) -> None:
    """SciPy's BFGS from random starts. It does not keep to the bounds.

    Forward differences stall above 1e-8 on ill-conditioned functions, so central ones finish.
    """
    box = evaluator.space
    while True:
        x = evaluator.rng.uniform(box.lower, box.upper)
        for jac in (None, "3-point"):
            x = optimize.minimize(lambda x: evaluator.costs(x[None])[0], x, (), "BFGS", jac).x


PEERS = {peer.__name__: peer for peer in (pycma, differential_evolution, bfgs)}


def minimize(f: Callable, space: Any = None, *, method: str, **run: Any) -> Result:
    """`evostructure.minimize`, where `method` may also be one of `PEERS`."""
    if method not in PEERS:
        return es.minimize(f, space, method=method, **run)
    with Evaluator(f, space, sign=-1, **run) as evaluator, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        PEERS[method](evaluator)
    return evaluator.result()
