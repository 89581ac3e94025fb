"""The structure of a function of real variables."""

from contextlib import suppress

import numpy as np
from scipy.sparse import coo_array

from evostructure.learning.gauge import SINGLE, Gauge
from evostructure.learning.real.grouping import Grouping
from evostructure.learning.real.meter import Meter
from evostructure.learning.real.pairs import is_link, resolve_pairs
from evostructure.learning.real.probe import Probe, members
from evostructure.learning.structure import COARSEST, Structure, components
from evostructure.objective.evaluator import Evaluator, Stop

ROUNDS = 32  # base points, after which the sensitivities are known to about a fifth
LARGEST = 3000  # variables in a group whose pairs are tested, which takes a square matrix
LOUD = 0.2  # of the norm of all single effects: about the bend of a link with 1% of the variance
MOST_MODELLED = 100  # variables, beyond which a table's model has little room for pairs
_PLASTIC = 1.324717957244746  # multiples of its inverse powers fill a square evenly


def describe(evaluator: Evaluator) -> Structure:
    """Find the groups, then the pairs inside them, then check both from other base points.

    Where errors would hide large links from those tests, a table averages them out instead.
    """
    survey = Survey(Meter(evaluator, COARSEST))
    with suppress(Stop), np.errstate(all="ignore"):
        _explore(survey)
    if not is_loud(survey, survey.meter.gauge):
        return survey.structure()

    from evostructure.learning.table import design

    found, noise = design.describe(evaluator), float(survey.meter.gauge.noise)
    cause = f"The function is noisy (s.d. {noise:.2g})" if noise else "The values are coarse"
    found.message = f"{cause}, so a model was fitted. {found.message}"
    vars(found).update(noise=noise)
    return found


def is_loud(survey: Survey, gauge: Gauge, share: float = LOUD) -> bool:
    """Whether the least link that a test can see is large beside the variables' effects."""
    probes = survey.probes
    if not probes or gauge.exact or survey.meter.evaluator.space.n > MOST_MODELLED:
        return False
    effects = np.hypot.reduce(np.nan_to_num([probe.effects() for probe in probes]), axis=1)
    sizes = np.abs([probe.cost for probe in probes])
    return bool(np.mean(gauge.tolerance(sizes)) > share * effects.mean())


def _explore(survey: Survey) -> None:
    evaluator, grouping = survey.meter.evaluator, survey.grouping
    box, n = evaluator.space, evaluator.space.n
    width, phases, reach = box.upper - box.lower, evaluator.rng.random((2, n)), 1.0
    while len(survey.free) and len(survey.probes) < ROUNDS:
        phases = (phases + np.array([[_PLASTIC**-1], [_PLASTIC**-2]])) % 1
        base, far = box.lower + width * [phases[0], (phases[0] + 0.25 + phases[1] / 2) % 1]
        cost = survey.meter(base[None])[0]
        if np.isnan(cost):
            phases = evaluator.rng.random((2, n))
            continue
        probe = survey.start(base, cost, base + reach * (far - base), survey.free)
        if is_loud(survey, survey.meter.gauge):
            return
        regrouped = grouping.unsure != 0
        grouping.refine(probe)
        regrouped |= grouping.challenge(probe)
        if grouping.unsure:  # moves that are safe alone can leave the function's domain together
            reach = max(reach / 2, 0.01)
        for group in sorted(map(members, grouping.groups), key=len):
            if 1 < len(group) <= LARGEST:
                strengths = survey.strengths(group)
                if regrouped or np.isnan(strengths).any() or _parts(strengths).any():
                    resolve_pairs(probe, group, strengths)


def _parts(strengths: np.ndarray) -> np.ndarray:
    """For each variable, the number of its connected component."""
    labels = np.zeros(len(strengths), int)
    for label, part in enumerate(components(is_link(strengths))):
        labels[part] = label
    return labels


class Survey:
    """What probing has shown so far. `listening` is the share of the budget for one repeat."""

    def __init__(self, meter: Meter, listening: float = 0.05) -> None:
        box, self.meter, self._listening = meter.evaluator.space, meter, listening
        self.free = np.flatnonzero(box.lower < box.upper)
        self.grouping = Grouping(self.free)
        self.probes: list[Probe] = []
        self._strengths: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by first variable

    def strengths(self, group: np.ndarray) -> np.ndarray:
        """The matrix of a group's pairs, to be filled in. It takes over from those of its parts."""
        matrix = np.where(np.eye(len(group), dtype=bool), 0, np.nan)
        for first in self._strengths.keys() & group.tolist():
            part, known = self._strengths.pop(first)
            places = np.searchsorted(group, part)
            matrix[np.ix_(places, places)] = known
        self._strengths[int(group[0])] = group, matrix
        return matrix

    def start(
        self, base: np.ndarray, cost: float, moved: np.ndarray, variables: np.ndarray
    ) -> Probe:
        """Move each variable from `base`. The first time, also measure the noise."""
        meter, first = self.meter, not self.probes
        probe = Probe(meter, base, cost, moved)
        self.probes.append(probe)
        probe.move_each(variables)
        if first:
            meter.listen(base, self._listening)
            if meter.gauge.noise and np.isfinite(costs := probe.singles()).any():
                loudest = int(np.nanargmax(np.abs(costs)))  # noise may grow with the value
                meter.listen(probe.points([1 << loudest])[0], self._listening)
        return probe

    def structure(self) -> Structure:
        evaluator = self.meter.evaluator
        n = evaluator.space.n
        groups = [members(group) for group in self.grouping.groups]
        found = [np.empty((3, 0))]
        for group, strengths in self._strengths.values():
            parts = _parts(strengths)  # sets were seen to interact, so some pair between them does
            i, j = np.nonzero(np.triu(parts[:, None] == parts, 1))
            found.append(np.array([group[i], group[j], np.abs(strengths[i, j])]))
        first, second, values = np.hstack(found)
        untested = [(group, group) for group in groups if len(group) > 1]
        fixed = np.setdiff1d(np.arange(n), self.free)

        effects = np.abs([probe.effects() for probe in self.probes]).reshape(-1, n)
        counts = np.isfinite(effects).sum(axis=0)
        return Structure(
            coo_array((values, (first.astype(int), second.astype(int))), (n, n)),
            np.nansum(effects, axis=0) / np.maximum(counts, 1),
            nfev=evaluator.nfev,
            message=self._message(counts[self.free]),
            names=evaluator.space.names,
            groups=sorted(group.tolist() for group in [*groups, *fixed[:, None]]),
            untested=[*untested, (members(self.grouping.unsure), self.free)],
            noise=float(self.meter.gauge.noise),
        )

    def _message(self, moves: np.ndarray) -> str:
        if not len(self.free):
            return "Every variable is fixed by its bounds."
        if not self.probes:
            return "The function had no finite value at any point tried."
        gauge, unsure = self.meter.gauge, self.grouping.unsure.bit_count()
        noise, size = gauge.noise, abs(self.probes[0].cost)
        step = gauge.step(size) * (gauge.step(size) > SINGLE * size)
        linked = len(self.grouping.groups) < len(self.free)
        flat = not any(np.nan_to_num(probe.effects()).any() for probe in self.probes)
        remarks: list = [
            unsure and f"The groups of {unsure} variables are not settled.",
            not unsure and linked and "Every variable's group is settled.",
            not unsure and not linked and "No two variables were found to interact.",
            noise and f"The function is noisy (s.d. {noise:.2g}): weaker links are not seen.",
            step and f"The values come in steps of {step:.2g}: links of a few steps are not seen.",
            flat and moves.any() and "No single move changed the value.",
            f"Moves behind each sensitivity: {moves.min()}"
            + (f" to {moves.max()}." if np.ptp(moves) else "."),
        ]
        return " ".join(filter(None, remarks))
