"""Groups of real variables, by recursive group testing.

Variables join one at a time. Two evaluations give a newcomer's interaction with all before it.
Interactions with separate groups add up, so one more test splits that total between two sets of
groups, and the search follows only the parts that are not zero.
"""

from itertools import accumulate
from operator import or_

import numpy as np

from evostructure.learning.real.probe import Probe, Variables, union


class Grouping:
    """A partition of the free variables. `unsure` holds those whose links are not all known."""

    def __init__(self, variables: np.ndarray) -> None:
        self.groups = [1 << i for i in variables.tolist()]
        self.unsure = union(self.groups)

    def refine(self, probe: Probe, limit: float = np.inf) -> None:
        """Test each unsure group against the rest, until `limit` evaluations have been made."""
        settled = [group for group in self.groups if not group & self.unsure]
        pending = [group for group in self.groups if group & self.unsure]
        before = list(accumulate(pending, or_, initial=union(settled)))
        evaluator, done = probe.meter.evaluator, 0
        try:
            for new in pending:
                if evaluator.nfev >= limit:
                    return
                if done % 64 == 0 and evaluator.remaining > 2 * min(len(pending), 128):
                    probe.costs(pending[done : done + 64] + before[done : done + 65])
                total, tolerance = probe.interaction(new, before[done]) if settled else (0.0, 0.0)
                linked: list[Variables] = []
                complete = abs(total) <= tolerance
                if abs(total) > tolerance:
                    settled.sort(key=int.bit_count, reverse=True)
                    complete = _search(probe, new, settled, total, tolerance, linked)
                for group in linked:
                    settled.remove(group)
                settled.append(new | union(linked))
                self.unsure = self.unsure & ~new if complete else self.unsure | new
                done += 1
        finally:
            self.groups = settled + pending[done:]

    def challenge(self, probe: Probe) -> bool:
        """Test two random halves of the groups against each other. If they interact, regroup."""
        if len(self.groups) < 2:
            return False
        order = probe.meter.evaluator.rng.permutation(len(self.groups))
        halves = (union(self.groups[k] for k in order[side::2]) for side in (0, 1))
        value, tolerance = probe.interaction(*halves)
        if not abs(value) > tolerance:
            return False
        count, self.unsure = len(self.groups), union(self.groups)
        self.refine(probe)
        return len(self.groups) < count


def _search(
    probe: Probe,
    new: Variables,
    groups: list[Variables],
    total: float,
    tolerance: float,
    linked: list[Variables],
) -> bool:
    """Add to `linked` the groups that share the `total`. False if a missing value hid some."""
    if len(groups) == 1:
        linked += groups
        return True
    # Large groups are the likely partners, and testing a single group costs half as much.
    weights = list(accumulate(group.bit_count() ** 2 for group in groups))
    cut = 1 if 8 * weights[0] >= weights[-1] else int(np.searchsorted(weights, weights[-1] / 2))
    part, error = probe.interaction(new, union(groups[:cut]))
    if np.isnan(part):
        return False
    sides = [(groups[:cut], part, error), (groups[cut:], total - part, tolerance + error)]
    found = [side for side in sides if abs(side[1]) > side[2]]
    found = found or [max(sides, key=lambda side: abs(side[1]))]
    return sum(not _search(probe, new, *side, linked) for side in found) == 0
