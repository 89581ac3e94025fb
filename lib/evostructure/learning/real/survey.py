"""The structure of a function of real variables."""

from contextlib import suppress

import numpy as np

from evostructure.learning.real.gauge import Gauge
from evostructure.learning.real.grouping import Grouping
from evostructure.learning.real.pairs import resolve_pairs
from evostructure.learning.real.probe import Probe, members
from evostructure.learning.structure import Structure, components
from evostructure.objective.evaluator import Evaluator, Stop

ROUNDS = 32
_PLASTIC = 1.324717957244746  # multiples of its inverse powers fill a square evenly


def describe(evaluator: Evaluator) -> Structure:
    """Find the groups, then the pairs inside them, then check both from other base points."""
    survey = Survey(evaluator)
    with suppress(Stop), np.errstate(all="ignore"):
        _explore(survey)
    return survey.structure()


def _explore(survey: Survey) -> None:
    evaluator, grouping = survey.gauge.evaluator, survey.grouping
    box, n = evaluator.space, evaluator.space.n
    width, phases, reach = box.upper - box.lower, evaluator.rng.random((2, n)), 1.0
    while len(survey.free) and len(survey.probes) < ROUNDS:
        phases = (phases + np.array([[_PLASTIC**-1], [_PLASTIC**-2]])) % 1
        base, far = box.lower + width * [phases[0], (phases[0] + 0.25 + phases[1] / 2) % 1]
        cost = survey.gauge(base[None])[0]
        if np.isnan(cost):
            phases = evaluator.rng.random((2, n))
            continue
        probe = survey.start(base, cost, base + reach * (far - base), survey.free)
        regrouped = grouping.unsure != 0
        grouping.refine(probe)
        regrouped |= grouping.challenge(probe)
        if grouping.unsure:  # moves that are safe alone can leave the function's domain together
            reach = max(reach / 2, 0.01)
        for group in sorted(map(members, grouping.groups), key=len):
            block = survey.strengths[np.ix_(group, group)]
            if len(group) > 1 and (regrouped or np.isnan(block).any() or _parts(block).any()):
                resolve_pairs(probe, group, survey.strengths)


def _parts(strengths: np.ndarray) -> np.ndarray:
    """For each variable, the number of its connected component."""
    labels = np.zeros(len(strengths), int)
    for label, part in enumerate(components(strengths > 0)):
        labels[part] = label
    return labels


class Survey:
    """What probing has shown so far."""

    def __init__(self, evaluator: Evaluator) -> None:
        box = evaluator.space
        self.gauge = Gauge(evaluator)
        self.free = np.flatnonzero(box.lower < box.upper)
        self.grouping = Grouping(self.free)
        self.probes: list[Probe] = []
        self.strengths = np.full((box.n, box.n), np.nan)
        np.fill_diagonal(self.strengths, 0)

    def start(
        self, base: np.ndarray, cost: float, moved: np.ndarray, variables: np.ndarray
    ) -> Probe:
        """Move each variable from `base`, which was evaluated last. The first time, also measure
        the noise and the precision."""
        gauge, first = self.gauge, not self.probes
        probe = Probe(gauge, base, cost, moved)
        self.probes.append(probe)
        if first:
            gauge.listen(base, cost)
        probe.move_each(variables)
        if first:
            costs = probe.singles()
            gauge.calibrate(np.append(costs, cost))
            if gauge.noise and np.isfinite(costs).any():  # it may grow with the value
                loudest = int(np.nanargmax(np.abs(costs)))
                gauge.listen(probe.points([1 << loudest])[0], costs[loudest])
        return probe

    def structure(self) -> Structure:
        evaluator, strengths = self.gauge.evaluator, self.strengths
        n = evaluator.space.n
        fixed = np.setdiff1d(np.arange(n), self.free)
        groups = [members(group) for group in self.grouping.groups]
        labels = np.arange(n)
        for group in groups:
            labels[group] = group[0]
            if len(group) > 1:  # sets were seen to interact, so some pair between the parts does
                block = strengths[np.ix_(group, group)]
                parts = _parts(block)
                strengths[np.ix_(group, group)] = np.where(parts[:, None] == parts, block, np.nan)
        sure = ~np.isin(np.arange(n), members(self.grouping.unsure))
        strengths[(labels[:, None] != labels) & sure[:, None] & sure] = 0
        strengths[fixed] = strengths[:, fixed] = 0

        effects = np.abs([probe.effects() for probe in self.probes]).reshape(-1, n)
        counts = np.isfinite(effects).sum(axis=0)
        return Structure(
            strengths,
            np.nansum(effects, axis=0) / np.maximum(counts, 1),
            nfev=evaluator.nfev,
            message=self._message(counts[self.free]),
            names=evaluator.space.names,
            groups=sorted(group.tolist() for group in [*groups, *fixed[:, None]]),
            noise=float(self.gauge.noise),
        )

    def _message(self, moves: np.ndarray) -> str:
        if not len(self.free):
            return "Every variable is fixed by its bounds."
        if not self.probes:
            return "The function had no finite value at any point tried."
        unsure, noise, step = self.grouping.unsure.bit_count(), self.gauge.noise, self.gauge.step
        flat = not any(np.nan_to_num(probe.effects()).any() for probe in self.probes)
        remarks: list = [
            f"The groups of {unsure} variables are not settled." if unsure else "All are grouped.",
            noise and f"The function is noisy (s.d. {noise:.2g}): weaker links are not seen.",
            step and f"The values come in steps of {step:.2g}: links of a few steps are not seen.",
            flat and moves.any() and "No single move changed the value.",
            f"Moves behind each sensitivity: {moves.min()}"
            + (f" to {moves.max()}." if np.ptp(moves) else "."),
        ]
        return " ".join(filter(None, remarks))
