"""The direct pairs inside a group of real variables."""

import numpy as np

from evostructure.learning.real.probe import Probe, Variables, union
from evostructure.objective.evaluator import Stop

FEW = 4  # so few candidates are cheaper to test one by one
DENSE = 0.7  # and so are all, once this share of the pairs has been linked


def resolve_pairs(probe: Probe, group: np.ndarray, strengths: np.ndarray) -> None:
    """Test each pair of the group that is not known to interact, into the group's `strengths`.

    Each is a second difference, with its sign.
    A variable's likely partners are the partners of its partners, and those are tested one by one.
    One test of all the other candidates together then clears them, or bisection finds another.
    """
    links, bits = 0, [1 << i for i in group.tolist()]
    for i in range(len(group)):
        candidates = np.flatnonzero(~is_link(strengths[i, :i]))
        dense = links > DENSE * i * (i - 1) / 2
        while len(candidates):
            if dense or len(candidates) <= FEW:
                _test_each(probe, bits, i, candidates, strengths)
                break
            likely = is_link(strengths[np.ix_(is_link(strengths[i]), candidates)]).any(axis=0)
            if likely.any():
                _test_each(probe, bits, i, candidates[likely], strengths)
                candidates = candidates[~likely]
            else:
                cleared = _count_clear(probe, bits[i], [bits[j] for j in candidates])
                _record(strengths, i, candidates[:cleared], 0.0)
                _test_each(probe, bits, i, candidates[cleared : cleared + 1], strengths)
                candidates = candidates[cleared + 1 :]
        links += is_link(strengths[i, :i]).sum()


def is_link(strengths: np.ndarray) -> np.ndarray:
    return np.abs(strengths) > 0


def _count_clear(probe: Probe, one: Variables, candidates: list[Variables]) -> int:
    """How many of the first candidates do not interact with `one`."""
    clear, linked, middle = 0, len(candidates) + 1, len(candidates)
    while linked - clear > 1:
        value, tolerance = probe.interaction(one, union(candidates[:middle]))
        clear, linked = (middle, linked) if abs(value) <= tolerance else (clear, middle)
        middle = (clear + linked) // 2
    return clear


def _test_each(
    probe: Probe, bits: list[Variables], i: int, others: np.ndarray, strengths: np.ndarray
) -> None:
    affordable = others[: probe.meter.evaluator.remaining]
    singles = [bits[j] for j in affordable]
    values, tolerances = probe.interactions(bits[i], singles)
    probe.forget(bits[i] | single for single in singles)
    _record(strengths, i, affordable, values * (np.abs(values) > tolerances))
    if len(affordable) < len(others):
        raise Stop


def _record(strengths: np.ndarray, i: int, others: np.ndarray, found: np.ndarray | float) -> None:
    strengths[i, others] = strengths[others, i] = np.where(
        np.isnan(found), strengths[i, others], found
    )
