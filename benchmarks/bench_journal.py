"""The cost of keeping records: the journal beside Optuna's SQLite storage, and large runs."""

import resource
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from time import perf_counter

import numpy as np
import optuna

import evostructure as es

N, TOLD, MANY, WIDE = 10, 300, 100_000, 10_000
BOUNDS = {f"x{i}": (0.0, 1.0) for i in range(N)}


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def beside_optuna(folder: Path) -> None:
    """Tell one point at a time, as each comes back. Then open the file and find the best."""
    X, path = np.random.default_rng(0).random((TOLD, N)), folder / "ours"
    optimizer = es.Optimizer(BOUNDS, journal=path)
    optimizer.tell(X[0], 0)
    ours = [seconds(lambda: [optimizer.tell(x, x @ x) for x in X]) / TOLD]
    ours += [seconds(lambda: es.Optimizer(BOUNDS, journal=path))]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    place = {"study_name": "race", "storage": f"sqlite:///{folder / 'optuna'}"}
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(), **place)
    ranges = dict.fromkeys(BOUNDS, optuna.distributions.FloatDistribution(0, 1))
    trials = [study.ask(ranges) for _ in X]
    theirs = [seconds(lambda: [study.tell(trial, 0.5) for trial in trials]) / TOLD]
    theirs += [seconds(lambda: optuna.load_study(**place).trials)]
    for step, mine, other in zip(("tell", f"reopen {TOLD} points"), ours, theirs):
        print(f"{step}: {mine * 1e3:.2f} ms, Optuna {other * 1e3:.2f} ms, {other / mine:.1f}x")


def reopening(folder: Path) -> None:
    X, path = np.random.default_rng(0).random((MANY, N)), folder / "many"
    es.Optimizer(BOUNDS, journal=path).tell(X, X.sum(axis=1))
    for name, work in {
        "Optimizer": lambda: es.Optimizer(BOUNDS, journal=path),
        "minimize": lambda: es.minimize(np.sum, BOUNDS, budget=MANY, journal=path),
        "read_journal": lambda: es.read_journal(path),
    }.items():
        print(f"reopen {MANY} points by {name}: {seconds(work):.2f} s")


def wide_run(space: object) -> str:
    weights, last = np.random.default_rng(0).normal(size=WIDE), [0.0]

    def f(x: np.ndarray) -> float:
        last[0] = perf_counter()
        return weights @ x**2

    es.minimize(f, space, budget=5 * WIDE, rng=0)
    delay, peak = perf_counter() - last[0], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak / 1024:.0f} MB, and returned {delay:.2f} s after its last call"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        beside_optuna(Path(folder))
        reopening(Path(folder))
    for kind, space in {"bits": es.Bits(WIDE), "reals": [(-1, 1)] * WIDE}.items():
        with ProcessPoolExecutor(1) as process:
            print(f"{WIDE} {kind}:", process.submit(wide_run, space).result())
