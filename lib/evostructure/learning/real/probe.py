"""Tests for interaction between sets of real variables, by moving them from a base point."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

import numpy as np

from evostructure.learning.real.meter import Meter
from evostructure.objective.evaluator import Stop

Variables = int  # a set, in which bit i stands for variable i
BATCH = 2**20  # the most coordinates to build at once


def union(sets: Iterable[Variables]) -> Variables:
    return reduce(or_, sets, 0)


def members(variables: Variables) -> np.ndarray:
    return np.flatnonzero(_masks([variables], variables.bit_length())[0])


def _masks(sets: Sequence[Variables], n: int) -> np.ndarray:
    width = n // 8 + 1
    raw = np.frombuffer(b"".join(s.to_bytes(width, "little") for s in sets), np.uint8)
    return np.unpackbits(raw.reshape(-1, width), axis=1, count=n, bitorder="little").view(bool)


class Probe:
    """g(S): the cost at `base`, with the variables in S taken from `moved`.

    Sets A and B interact if g(A ∪ B) − g(A) − g(B) + g(∅) is more than rounding error and noise
    explain, and more than the share `slack` of their effects.
    """

    def __init__(
        self, meter: Meter, base: np.ndarray, cost: float, moved: np.ndarray, slack: float = 0.0
    ) -> None:
        self.meter, self.base, self.cost, self.moved = meter, base, cost, moved
        self._slack = slack
        self._known = {0: cost}
        self._largest_effect = 0.0

    def points(self, sets: Sequence[Variables]) -> np.ndarray:
        return np.where(_masks(sets, len(self.base)), self.moved, self.base)

    def costs(self, sets: Sequence[Variables]) -> np.ndarray:
        """g of each set. Every value that was paid for is kept, even if the budget then ends."""
        missing = [s for s in dict.fromkeys(sets) if s not in self._known]
        while missing:
            count = min(self.meter.evaluator.remaining, 1 + BATCH // len(self.base))
            if not count:
                raise Stop
            batch, missing = missing[:count], missing[count:]
            self._known.update(zip(batch, self.meter(self.points(batch)).tolist()))
        return np.array([self._known[s] for s in sets])

    def singles(self) -> np.ndarray:
        """g({i}) for each variable, or NaN where it is not known."""
        return np.array([self._known.get(1 << i, np.nan) for i in range(len(self.base))])

    def effects(self) -> np.ndarray:
        return self.singles() - self.cost

    def move_each(self, variables: np.ndarray) -> None:
        """Move each variable alone. One that finds no value tries shorter moves, on both sides."""
        box = self.meter.evaluator.space
        for retries in range(5, -1, -1):
            variables = variables[np.isnan(self.costs([1 << i for i in variables.tolist()]))]
            for i in variables.tolist() if retries else ():
                room = (box.lower if self.moved[i] > self.base[i] else box.upper)[i] - self.base[i]
                step = min(abs(self.moved[i] - self.base[i]), abs(room)) / 2
                self.moved[i] = self.base[i] + np.copysign(step, room)
                del self._known[1 << i]
        self._largest_effect = np.fmax.reduce(np.abs(self.effects()), initial=0.0)

    def interactions(
        self, one: Variables, others: Sequence[Variables]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The interaction of `one` with each of `others`, and the most that is no evidence."""
        costs = self.costs([one, *others, *(one | other for other in others)])
        alone, (apart, together) = costs[0], costs[1:].reshape(2, -1)
        # Values near zero may be what is left of large terms, whose size the effects betray.
        size = max(abs(alone), abs(self.cost), self._largest_effect)
        tolerance = self.meter.gauge.tolerance(np.maximum(np.abs([apart, together]).max(0), size))
        tolerance += self._slack * (abs(alone - self.cost) + np.abs(apart - self.cost))
        return (together - apart) - (alone - self.cost), tolerance

    def interaction(self, one: Variables, other: Variables) -> tuple[float, float]:
        values, tolerances = self.interactions(one, [other])
        return values[0], tolerances[0]

    def forget(self, sets: Iterable[Variables]) -> None:
        for variables in sets:
            del self._known[variables]
