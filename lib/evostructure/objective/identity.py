"""Whether an objective is the one that wrote a journal. Names cannot tell, so it is asked."""

from collections.abc import Callable

import numpy as np

from evostructure.objective.archive import Archive
from evostructure.objective.journal import Journal

CHECKS = 3  # the most calls that test the objective
FALSE_ALARM = 5e-4  # the chance that a point's noise is taken for a change
ROUNDING = 1e-12  # the relative difference that another machine may make


def check_objective(
    call: Callable[[np.ndarray], float],
    journal: Journal,
    points: np.ndarray,
    values: np.ndarray,
    calls: int,
) -> bool:
    """Refuse an objective that no longer gives the recorded values. Return whether it is exact.

    An exact objective is asked at the lowest, the highest and the latest point. Noise is judged at
    one point, from the journal's repeats and from new ones, so a change far below it goes unseen.
    """
    record = Archive(journal.space)
    record.add(points, values)
    if not len(record):
        return True
    points, distinct, calls = record.points, record.distinct(), min(calls, CHECKS)
    noisy = np.flatnonzero(distinct.scatter)
    if len(noisy):
        probes = distinct.rows[noisy[np.argsort(-distinct.counts[noisy], kind="stable")]]
    elif len(distinct.rows):
        probes = distinct.rows[np.array([distinct.costs.argmin(), distinct.costs.argmax(), -1])]
    else:
        probes = np.zeros(1, int)
    floor = ROUNDING * np.median(np.abs(distinct.costs[:20])) if len(distinct.rows) else 0.0
    for spent, row in enumerate(list(dict.fromkeys(probes))[:calls], 1):
        old, new = record.values[(points == points[row]).all(axis=1)], [call(points[row])]
        if not len(noisy) and np.isclose(new, old, ROUNDING, floor, equal_nan=True).any():
            continue
        new += [call(points[row]) for _ in range(calls - spent)]
        if not _same_mean(old[np.isfinite(old)], np.array(new)):
            raise ValueError(
                f"the objective has changed since the journal {journal.path} was written: at "
                f"{journal.space.decode(points[row])!s:.200} it gave {old[0]:.15g}, and now "
                f"{new[0]:.15g}. Give this run another file"
            )
        return False
    return True


def _same_mean(old: np.ndarray, new: np.ndarray) -> bool:
    """Student's test. Without any scatter, the means must agree."""
    from scipy.special import stdtrit

    new = new[np.isfinite(new)]
    if not len(old) or not len(new) or (freedom := len(old) + len(new) - 2) < 1:
        return False
    variance = (len(old) * old.var() + len(new) * new.var()) / freedom
    error = np.sqrt(variance * (1 / len(old) + 1 / len(new)))
    return abs(old.mean() - new.mean()) <= -stdtrit(freedom, FALSE_ALARM / 2) * error
