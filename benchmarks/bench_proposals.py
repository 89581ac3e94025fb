"""CPU time for one proposal from 200 points in 20 variables, beside Optuna's GP sampler."""

import time
from collections.abc import Callable

import numpy as np
import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution
from threadpoolctl import threadpool_limits

import evostructure as es

POINTS, NAMES = 200, [f"x{i}" for i in range(20)]
KINDS = {
    "reals": (es.Real(0, 3), FloatDistribution(0, 3)),
    "options": ([0, 1, 2, 3], CategoricalDistribution([0, 1, 2, 3])),
}


def cost(point: dict) -> float:
    x = np.array([point[name] for name in NAMES])
    return float(np.sin(x + np.arange(len(x))).sum() + x[1:] @ x[:-1] / 10)


def milliseconds(step: Callable[[], None], count: int) -> float:
    step()  # pays for imports
    start = time.process_time()
    for _ in range(count):
        step()
    return 1000 * (time.process_time() - start) / count


def compare(ours: object, theirs: optuna.distributions.BaseDistribution) -> str:
    """Both are timed over asking and telling. Our 30 proposals include a fit of the parameters."""
    optimizer = es.Optimizer(es.Space(dict.fromkeys(NAMES, ours)), rng=0)
    study = optuna.create_study(sampler=optuna.samplers.GPSampler(seed=0))
    kinds = dict.fromkeys(NAMES, theirs)
    points = (plate := optimizer.ask(POINTS)).to_dict("records")
    optimizer.tell(plate, list(map(cost, points)))
    study.add_trials(
        optuna.create_trial(params=point, distributions=kinds, value=cost(point))
        for point in points
    )

    def our_step() -> None:
        optimizer.tell(plate := optimizer.ask(), [cost(plate.iloc[0])])

    def their_step() -> None:
        study.tell(trial := study.ask(kinds), cost(trial.params))

    mine, peer = milliseconds(our_step, 30), milliseconds(their_step, 4)
    return f"{mine:.1f} ms against {peer:.0f} ms, {peer / mine:.0f} times as fast"


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with threadpool_limits(1):
        for name, kinds in KINDS.items():
            print(f"{name}: {compare(*kinds)}")
