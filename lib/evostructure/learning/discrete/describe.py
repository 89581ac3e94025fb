"""The structure of a function over bits or other finite choices."""

from contextlib import suppress

import numpy as np
from scipy.special import ndtri

from evostructure.learning.discrete.judge import CLEAR
from evostructure.learning.discrete.learner import Learner
from evostructure.learning.discrete.pair_tests import pair_by_pair
from evostructure.learning.discrete.regression import MOST_POINTS, MOST_SIGNS, Regression
from evostructure.learning.discrete.strengths import strengths
from evostructure.learning.discrete.survey import Survey
from evostructure.learning.gauge import HUGE, Gauge
from evostructure.learning.structure import COARSEST, Structure
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.objective.spaces import Domain

ENOUGH = 100  # confirmations, before a pair that shares no term is reported as not interacting
FALSE_ALARM = 0.01  # the chance that noise alone links any pair
EXPLAINED = 1.5  # times the error of a value: a regression that scatters less has missed nothing
ALL = [(slice(None), slice(None))]


def least_budget(space: Domain) -> int:
    """The evaluations that it takes to confirm that a function is additive."""
    return int(min(space.count + 4, 1.25 * ((space.sizes - 1).sum() + ENOUGH + 10)))


def describe(evaluator: Evaluator) -> Structure:
    """Learn an exact sparse model. Failing that, fit one by regression, or test pair by pair."""
    survey, space = Survey(evaluator), evaluator.space
    base, learner, dense = space.sample(1, evaluator.rng)[0], None, False
    with suppress(Stop):
        if not survey.listen():
            evaluator.remember()
        survey.take()
        dense = survey.resolved and survey.least_terms() > evaluator.remaining + survey.size**2
    if survey.resolved and not (dense and evaluator.remaining < space.count - evaluator.nfev):
        learner = Learner(survey, base)
        with suppress(Stop):
            learner.finish(patience=evaluator.remaining / 4)
    coarse = Gauge(evaluator.archive, COARSEST)
    doubtful = not survey.blurred and not coarse.exact  # a step that was taken as real
    if learner and (not evaluator.remaining or learner.confirmed):
        return structure_of(learner)
    inexact = survey.size <= MOST_SIGNS and (not survey.resolved or doubtful)
    if inexact and (found := _by_regression(evaluator, coarse, survey.size)):
        return found
    return pair_by_pair(survey, _noisy(survey.gauge) or "The function has no sparse model")


def structure_of(learner: Learner, dense: bool = False) -> Structure:
    """`dense` is evidence from elsewhere that the function has no sparse model."""
    model, agreed, space = learner.model, learner.agreed, learner.evaluator.space
    dense = agreed < ENOUGH and (dense or learner.doubt() > 0)
    rows, orders = model.rows, np.diff(model.terms.starts)
    errors = np.hypot.reduce(rows[:, 2:], axis=1, initial=0) / max(rows.shape[1] - 2, 1) ** 0.5
    kept = np.abs(rows[:, 0]) > np.maximum(CLEAR * errors, learner.judge.floor)
    sensitivity, interactions = strengths(model, kept & (orders <= (3 if dense else space.n)))
    if agreed < ENOUGH:
        verdict = "The function has no sparse model" if dense else "The run ended early"
        message = f"{verdict}, so pairs that were not found to interact are untested."
    else:
        message = "The model is confirmed." if learner.confirmed else "The model is likely exact."
    if agreed:
        message += f" It predicted {agreed} random points in a row."
    if len(rows) and rows.shape[1] > 1:
        blur = CLEAR * np.median(errors)
        message += (
            f" The values are {learner.judge.cause}, which hides links under about {blur:.1g}."
        )
    varying = space.sizes > 1
    return Structure(
        interactions,
        sensitivity,
        untested=[(varying, varying)] * (agreed < ENOUGH),
        nfev=learner.evaluator.nfev,
        names=space.names,
        message=message,
        confirmations=agreed,
    )


def fitted_structure(evaluator: Evaluator, regression: Regression, gauge: Gauge) -> Structure:
    """The terms of a regression on the values that chance cannot explain."""
    candidates = regression.size**2 + regression.size * len(regression.terms)
    least = -ndtri(FALSE_ALARM / candidates)
    regression.prune(least)
    model = regression.polynomial(evaluator.rng)
    sensitivity, interactions = strengths(model, np.ones(len(model.index), bool))
    complete = _explains(regression, gauge)
    weakest = 4 * least * regression.scatter / regression.count**0.5
    rest = f"A link under about {weakest:.1g} may be missed."
    if not complete:
        rest = "It leaves more than that unexplained, so pairs that were not linked are untested."
    cause = _noisy(gauge) or "The values are coarsely rounded"
    return Structure(
        interactions,
        sensitivity,
        untested=ALL * (not complete),
        nfev=evaluator.nfev,
        names=evaluator.space.names,
        message=f"{cause}, so a model was fitted to {regression.count} random points. {rest}",
        confirmations=0,
    )


def _by_regression(evaluator: Evaluator, gauge: Gauge, size: int) -> Structure | None:
    """Noise gets the whole budget. Rounding gets a third, and must be all that is left."""
    space, regression, values = evaluator.space, Regression(evaluator.space.sizes), list[float]()
    wanted = evaluator.remaining if gauge.noise else min(evaluator.remaining // 3, 200 * size)
    with suppress(Stop):
        while (count := min(min(wanted, MOST_POINTS) - len(values), 1024, evaluator.remaining)) > 0:
            more = evaluator.values(points := space.sample(count, evaluator.rng))
            regression.add(points[valid := np.abs(more) < HUGE])
            values, wanted = values + more[valid].tolist(), wanted - int((~valid).sum())
    if len(values) < 10:
        return None
    for _ in range(3):
        regression.fit(np.array(values))
    if gauge.noise or _explains(regression, gauge):
        return fitted_structure(evaluator, regression, gauge)
    return None


def _explains(regression: Regression, gauge: Gauge) -> bool:
    values = gauge.archive.values[-MOST_POINTS:]
    errors = gauge.error(values[np.abs(values) < HUGE])
    return bool(regression.scatter <= EXPLAINED * np.hypot.reduce(errors) / len(errors) ** 0.5)


def _noisy(gauge: Gauge) -> str:
    return f"The function is noisy (s.d. {gauge.noise:.3g})" if gauge.noise else ""
