"""The descent inside `auto` against SciPy's drivers: median evaluations to 1e-8.

All have the same starts. SciPy's tolerances are turned off, and each driver has the better of
forward and central differences.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from benchmarks.reals.blocks import Blocks, Part, ellipsoid
from evostructure.learning.real.gauge import Gauge
from evostructure.objective.evaluator import Evaluator
from evostructure.problems.base_functions import rosenbrock, schwefel, sharp_ridge
from evostructure.search.auto.real.block import Block
from evostructure.search.auto.real.quasi_newton import Descent

PARTS = {
    "Schwefel 1.2 (20)": Part(schwefel, 20),
    "Ellipsoid (20)": Part(ellipsoid, 20, True),
    "Rosenbrock (20)": Part(rosenbrock, 20, True),
    "Sharp ridge (10)": Part(sharp_ridge, 10, True),
}
DRIVERS = {"BFGS": {"gtol": 0}, "L-BFGS-B": {"ftol": 0, "gtol": 0}, "SLSQP": {"ftol": 1e-30}}


def ours(evaluator: Evaluator, start: np.ndarray) -> None:
    block = Block(Gauge(evaluator), np.arange(len(start)))
    evaluator.costs(start[None])
    descent = Descent(block, block.point)
    while descent.step():
        pass


def scipys(method: str, jac: str | None, evaluator: Evaluator, start: np.ndarray) -> None:
    bounds = None if method == "BFGS" else list(evaluator.space)
    options = DRIVERS[method] | {"maxiter": evaluator.budget}
    cost = lambda x: evaluator.costs(x[None])[0]  # noqa: E731
    minimize(cost, start, method=method, jac=jac, bounds=bounds, options=options)


def median(search: partial, part: Part) -> float:
    counts = []
    for seed in range(15):
        f = Blocks([part], seed)
        with Evaluator(f, budget=10_000, sign=-1, target=1e-8) as run, np.errstate(all="ignore"):
            search(run, np.random.default_rng([seed, 1]).uniform(-5, 5, part.size))
        counts.append(run.nfev if run.result().success else np.inf)
    return float(np.median(counts))


table = {
    name: {"ours": median(partial(ours), part)}
    | {m: min(median(partial(scipys, m, jac), part) for jac in (None, "3-point")) for m in DRIVERS}
    for name, part in PARTS.items()
}
print(pd.DataFrame(table).T)
