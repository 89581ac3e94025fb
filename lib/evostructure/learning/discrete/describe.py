"""The structure of a function over bits or other finite choices."""

from contextlib import suppress

import numpy as np

from evostructure.learning.discrete.learner import Learner
from evostructure.learning.discrete.pair_tests import pair_by_pair
from evostructure.learning.discrete.strengths import strengths
from evostructure.learning.structure import Structure
from evostructure.objective.evaluator import Evaluator, Stop

ENOUGH = 100  # confirmations, before a pair that shares no term is reported as not interacting
REPEATS = 4  # of one point, to notice noise


def describe(evaluator: Evaluator) -> Structure:
    """Learn a sparse model. For a noisy function, or one with no such model, test pair by pair."""
    space = evaluator.space
    base = evaluator.rng.integers(space.sizes).astype(np.uint8)
    learner = Learner(evaluator, base)
    with suppress(Stop):
        if evaluator.budget > len(learner.model.loci) + REPEATS:
            values = evaluator.values(np.tile(base, (REPEATS, 1)))
            if np.isfinite(values).all() and np.ptp(values) > 1e-12 * np.abs(values).max():
                return pair_by_pair(evaluator, noisy=True)
        evaluator.remember()
        learner.finish(patience=evaluator.remaining / 2)
    modelled = structure_of(learner)
    if learner.confirmed or not evaluator.remaining:
        return modelled
    return pair_by_pair(evaluator, found=modelled.interactions)


def structure_of(learner: Learner) -> Structure:
    model, agreed, space = learner.model, learner.agreed, learner.evaluator.space
    dense = agreed < ENOUGH and learner.doubt() > 0
    sensitivity, interactions = strengths(model, learner.tolerance, 3 if dense else space.n)
    if agreed < ENOUGH:
        varying = space.sizes > 1
        interactions[(interactions == 0) & varying & varying[:, None]] = np.nan
        np.fill_diagonal(interactions, 0)
        verdict = "The function has no sparse model" if dense else "The run ended early"
        message = f"{verdict}, so pairs that were not found to interact are untested."
    else:
        message = "The model is confirmed." if learner.confirmed else "The model is likely exact."
    if agreed:
        message += f" It predicted {agreed} random points in a row."
    return Structure(
        interactions,
        sensitivity,
        nfev=learner.evaluator.nfev,
        names=space.names,
        message=message,
        confirmations=agreed,
    )
