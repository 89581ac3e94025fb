"""Offline inference against plain Python with count buckets, and its cost on large populations."""

import random
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import evostructure as es

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from grammar import oracle


class RuleByRule(oracle.Cooccurrences):
    """Updates the multiset after each rewritten rule, as Algorithm 2 does. The oracle batches."""

    def substitute(self, pair: tuple[int, int], schema: int) -> None:
        shared = self.move_holders(pair, schema)
        self.change(pair, -len(shared))
        for number in shared:
            genotype = self.genotypes[number]
            genotype.difference_update(pair)
            for other in genotype:
                for symbol in pair:
                    self.change((symbol, other) if symbol < other else (other, symbol), -1)
                self.change((other, schema), 1)
            genotype.add(schema)


def seconds(call: Callable, inputs: list[Any]) -> float:
    start = time.process_time()
    for given in inputs:
        call(given)
    return (time.process_time() - start) / len(inputs)


def report(name: str, call: Callable, given: Any) -> None:
    spent, peak = seconds(call, [given]), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak /= 2**20 if sys.platform == "darwin" else 2**10
    print(f"{name:48} {spent:7.3f} s, process peak so far {peak:4.0f} MB")


def online(population: Any) -> es.Grammar:
    return es.infer_grammar(population, method="online")


rng = np.random.default_rng(0)
warm = rng.integers(2, size=(600, 10))
es.infer_grammar(warm).add(warm[:2]).distance(warm)

small = list(rng.integers(2, size=(200, 100, 50)))
as_sets = [(population + 2 * np.arange(50)).tolist() for population in small[:2]]
rounds = [
    (
        seconds(lambda population: es.infer_grammar(population, rng=rng), small),
        seconds(lambda sets: oracle.infer(sets, 100, random.Random(0), RuleByRule), as_sets),
        seconds(lambda sets: oracle.infer(sets, 100, random.Random(0)), as_sets),
    )
    for _ in range(7)
]
ours, literal, batched = 1e3 * np.median(rounds, axis=0)
print(f"100 × 50 bits: {ours:.3f} ms (target: 400 times faster than plain Python)")
print(f"  Python, updating rule by rule: {literal:4.0f} ms, {literal / ours:.0f} times ours")
print(f"  Python, updating in batches:   {batched:4.0f} ms, {batched / ours:.0f} times ours")

report(
    "1000 × 1000 bits (target 2 s, 400 MB)", es.infer_grammar, rng.integers(2, size=(1000, 1000))
)
table = pd.DataFrame(rng.choice(list("abcde"), (10_000, 30)))
baskets = [set(rng.choice(5000, rng.integers(5, 100)).tolist()) for _ in range(10_000)]
for name, population in {"10,000 × 30 categories": table, "10,000 sets": baskets}.items():
    report(f"{name} (target 10 s, 1 GB)", es.infer_grammar, population)
    report(f"{name}, online", online, population)
queries = rng.integers(2, size=(10_000, 50))
report("distance of 10,000 rows to 100 × 50 bits", es.infer_grammar(small[0]).distance, queries)
