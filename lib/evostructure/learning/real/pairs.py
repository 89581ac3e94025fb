"""The direct pairs inside a group of real variables."""

import numpy as np

from evostructure.learning.real.probe import Probe, union
from evostructure.objective.evaluator import Stop

FEW = 4  # so few candidates are cheaper to test one by one


def resolve_pairs(probe: Probe, group: np.ndarray, strengths: np.ndarray) -> None:
    """Test each pair of the group that is not known to interact, and write it into `strengths`.

    A variable's likely partners are the partners of its partners, and those are tested one by one.
    One test of all the other candidates together then clears them, or bisection finds another.
    """
    links = 0
    for count, i in enumerate(group.tolist()):
        candidates = group[:count][~(strengths[i, group[:count]] > 0)]
        dense = links > 0.7 * count * (count - 1) / 2
        while len(candidates):
            if dense or len(candidates) <= FEW:
                _test_each(probe, i, candidates, strengths)
                break
            partners = group[strengths[i, group] > 0]
            likely = (strengths[np.ix_(partners, candidates)] > 0).any(axis=0)
            if likely.any():
                _test_each(probe, i, candidates[likely], strengths)
                candidates = candidates[~likely]
            else:
                cleared = _count_clear(probe, i, candidates)
                _record(strengths, i, candidates[:cleared], 0.0)
                _test_each(probe, i, candidates[cleared : cleared + 1], strengths)
                candidates = candidates[cleared + 1 :]
        links += (strengths[i, group[:count]] > 0).sum()


def _count_clear(probe: Probe, i: int, candidates: np.ndarray) -> int:
    """How many of the first candidates do not interact with variable i."""
    clear, linked, middle = 0, len(candidates) + 1, len(candidates)
    while linked - clear > 1:
        others = union(1 << j for j in candidates[:middle].tolist())
        value, tolerance = probe.interaction(1 << i, others)
        clear, linked = (middle, linked) if abs(value) <= tolerance else (clear, middle)
        middle = (clear + linked) // 2
    return clear


def _test_each(probe: Probe, i: int, others: np.ndarray, strengths: np.ndarray) -> None:
    affordable = others[: probe.gauge.evaluator.remaining]
    singles = [1 << j for j in affordable.tolist()]
    values, tolerances = probe.interactions(1 << i, singles)
    probe.forget(1 << i | single for single in singles)
    _record(strengths, i, affordable, np.abs(values) * (np.abs(values) > tolerances))
    if len(affordable) < len(others):
        raise Stop


def _record(strengths: np.ndarray, i: int, others: np.ndarray, found: np.ndarray | float) -> None:
    strengths[i, others] = strengths[others, i] = np.fmax(strengths[i, others], found)
