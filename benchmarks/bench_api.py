"""Seconds for each public function through each interface, at a usual size and at ten times it.

The objectives are cheap, so the time is the library's. Name jobs to time only those.
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import perf_counter

import numba
import numpy as np
import pandas as pd

import evostructure as es

MIXED = es.Space({"a": es.Real(1e-3, 1, log=True), "b": es.Integer(1, 99), "c": list("pqrs")})
BOX, BITS = [(-2, 3)] * 10, es.Bits(100)


def chain(x: np.ndarray) -> float:
    return (np.sin(np.arange(1, len(x))) * (x[:-1] - x[1:]) ** 2).sum()


def valley(x: np.ndarray) -> float:
    return (100 * (x[..., 1:] - x[..., :-1] ** 2) ** 2 + (1 - x[..., :-1]) ** 2).sum(axis=-1)


def mixed(x: dict) -> float:
    return np.log(20 * x["a"]) ** 2 + abs(x["b"] - 30) / 9 + "pqrs".index(x["c"])


def search(f: Callable, space: object, budget: int, **options: object) -> Callable:
    return lambda scale: es.minimize(f, space, budget=budget * scale, rng=0, **options)


def journal(scale: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        es.minimize(valley, BOX, budget=500 * scale, rng=0, journal=Path(folder, "run"))
        es.read_journal(Path(folder, "run"))


def campaign(scale: int) -> None:
    optimizer = es.Optimizer(MIXED, rng=0)
    for _ in range(4):
        plate = optimizer.ask(24 * scale)
        optimizer.tell(plate, plate.apply(mixed, axis="columns"))
    optimizer.result()


def samples(scale: int, form: Callable) -> None:
    X = np.random.default_rng(0).uniform(-2, 3, (500 * scale, 10))
    es.analyze_samples(form(X), valley(X), rng=0)


def rows(scale: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    blocks = rng.integers(2, size=(200 * scale, 20)).repeat(5, axis=1)
    return blocks ^ (rng.random(blocks.shape) < 0.05)


def classify(scale: int) -> None:
    X = rows(scale)
    es.GrammarClassifier(random_state=0).fit(X, X[:, 0]).predict(X)


def sizing(scale: int) -> None:
    es.bisect_population([es.problems.Trap(30, 5, rng=i) for i in range(5 * scale)], "ltga", rng=0)


JOBS: dict[str, Callable] = {
    "Space, 60 calls": search(mixed, MIXED, 60),
    "Choices, 60 calls": search(chain, es.Choices([range(5)] * 8), 60),
    "Bits, 5,000 calls": search(chain, BITS, 5000),
    "the same, jitted": search(numba.njit(chain), BITS, 5000),
    "the same, built in": search(es.problems.NK(100, 3, rng=0), None, 5000),
    "bounds, 500 calls": search(valley, BOX, 500),
    "the same, vectorized": search(valley, BOX, 500, vectorized=True),
    "the same, two workers": search(valley, BOX, 500, workers=2),
    "the same, with a journal": journal,
    "schema_search, 20,000 calls": search(chain, BITS, 20_000, method="schema_search"),
    "ltga, 20,000 calls": search(chain, BITS, 20_000, method="ltga"),
    "hybrid_ga, 20,000 calls": search(chain, BITS, 20_000, method="hybrid_ga"),
    "sailega, 1,000 calls": search(valley, BOX, 1000, method="sailega"),
    "bisect_population, 5 problems": sizing,
    "Optimizer, 4 plates of 24": campaign,
    "analyze, Bits, 2,000 calls": lambda k: es.analyze(chain, BITS, budget=2000 * k, rng=0),
    "analyze, bounds, 200 calls": lambda k: es.analyze(valley, BOX, budget=200 * k, rng=0),
    "analyze, Space, 60 calls": lambda k: es.analyze(mixed, MIXED, budget=60 * k, rng=0),
    "analyze_samples, 500 rows": partial(samples, form=np.asarray),
    "the same, a DataFrame": partial(samples, form=pd.DataFrame),
    "infer_grammar, 200 rows": lambda k: es.infer_grammar(rows(k), rng=0),
    "the same, online": lambda k: es.infer_grammar(rows(k), method="online", rng=0),
    "the same, as lists": lambda k: es.infer_grammar(rows(k).tolist(), rng=0),
    "pmic, 200 rows": lambda k: es.pmic(rows(k), rng=0),
    "mutual_information, 200 rows": lambda k: es.mutual_information(rows(k), 1 - rows(k), rng=0),
    "GrammarClassifier, 200 rows": classify,
}


def seconds(job: Callable, scale: int) -> float:
    start = perf_counter()
    job(scale)
    return perf_counter() - start


if __name__ == "__main__":
    print("| Call | First call | Usual size | Ten times |\n|---|--:|--:|--:|")
    for name, job in JOBS.items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            times = (f"{seconds(job, scale):.2g}" for scale in (1, 1, 10))
            print("", name, *times, "", sep=" | ", flush=True)
