"""The structure of a function over bits or other finite choices."""

from contextlib import suppress

import numpy as np
from scipy.special import ndtri

from evostructure.learning.discrete.judge import CLEAR
from evostructure.learning.discrete.learner import HIGH_ORDER, Learner
from evostructure.learning.discrete.pair_tests import pair_by_pair
from evostructure.learning.discrete.regression import MOST_POINTS, MOST_SIGNS, Regression
from evostructure.learning.discrete.strengths import strengths
from evostructure.learning.discrete.survey import REPEATS, Survey
from evostructure.learning.gauge import HUGE, Gauge
from evostructure.learning.structure import COARSEST, Structure
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.objective.spaces import Domain

ENOUGH = 100  # confirmations, before a pair that shares no term is reported as not interacting
FALSE_ALARM = 0.01  # the chance that noise alone links any pair
EXPLAINED = 1.5  # times the error of a value: a regression that scatters less has missed nothing
FAINT = 3  # terms for each change, that a confirmed model may have within rounding error
WIDE = 100  # single changes, beyond which a table's model has no room for what they would show
HIGH_SHARE = 0.05  # the least share of those terms that rounding leaves at a high order
BEND = 0.75  # steps: rounding's second differences have a root mean square of 0.58
ALL = [(slice(None), slice(None))]


def least_budget(space: Domain) -> int:
    """The evaluations that it takes to confirm that a function is additive."""
    return int(min(space.count + 4, 1.25 * ((space.sizes - 1).sum() + ENOUGH + 10)))


def describe(evaluator: Evaluator) -> Structure:
    """Learn an exact sparse model. Failing that, fit one by regression, or test pair by pair."""
    survey, space = Survey(evaluator), evaluator.space
    base, learner, dense = space.sample(1, evaluator.rng)[0], None, False
    with suppress(Stop):
        if survey.listen():
            _repeat_loudest(evaluator)
        else:
            evaluator.remember()
        survey.take()
        dense = survey.resolved and survey.least_terms() > evaluator.remaining + survey.size**2
    if survey.resolved and not (dense and evaluator.remaining < space.count - evaluator.nfev):
        learner = Learner(survey, base)
        with suppress(Stop):
            learner.finish(patience=evaluator.remaining / 4)
    coarse = Gauge(evaluator.archive, COARSEST)
    doubtful = not survey.blurred and not coarse.exact  # a step that was taken as real
    rounded = learner and doubtful and _has_fitted_rounding(learner, coarse)
    if learner and not rounded and (not evaluator.remaining or learner.confirmed):
        found = structure_of(learner)
        if doubtful and learner.model.index and _faint(learner, coarse).any():
            found.message += " If the values are rounded, links of a step or two may be false."
        return found
    inexact = survey.size <= MOST_SIGNS and (not survey.resolved or doubtful)
    if inexact and (fitted := _by_regression(evaluator, coarse, survey.size)):
        return fitted
    if learner and rounded and (not evaluator.remaining or learner.confirmed):
        from evostructure.learning.table.design import describe_archive

        if survey.size <= WIDE:
            return describe_archive(evaluator, COARSEST)
        return structure_of(learner, faint=_faint(learner, coarse))
    cause = _noisy(survey.gauge) or "The function has no sparse model"
    return pair_by_pair(survey, cause, coarse if doubtful else None)


def structure_of(
    learner: Learner, dense: bool = False, faint: np.ndarray | None = None
) -> Structure:
    """`dense` is evidence from elsewhere that the function has no sparse model.

    `faint` marks terms that may be rounding, which then confirms nothing.
    """
    model, space = learner.model, learner.evaluator.space
    agreed = learner.agreed if faint is None else 0
    dense = agreed < ENOUGH and (dense or learner.doubt() > 0)
    rows, orders = model.rows, np.diff(model.terms.starts)
    errors = np.hypot.reduce(rows[:, 2:], axis=1, initial=0) / max(rows.shape[1] - 2, 1) ** 0.5
    kept = np.abs(rows[:, 0]) > np.maximum(CLEAR * errors, learner.judge.floor)
    if faint is not None:
        kept &= ~faint & (orders <= 2)  # higher terms gather the errors of lower ones
    sensitivity, interactions = strengths(model, kept & (orders <= (3 if dense else space.n)))
    if agreed < ENOUGH:
        verdict = "The function has no sparse model" if dense else "The run ended early"
        verdict = verdict if faint is None else "The values may be coarsely rounded"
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
    sensitivity = np.where(sensitivity, sensitivity, regression.leftovers())  # weak is not absent
    complete = _explains(regression, gauge)
    weakest = 4 * least * regression.scatter / regression.count**0.5
    if not gauge.noise:  # rounding is no chance error, and has small terms of its own
        values = np.abs(gauge.archive.values)
        blur = BEND * gauge.step(np.median(values[values < HUGE]))
        interactions.data[interactions.data < blur], weakest = 0, max(weakest, blur)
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


def _repeat_loudest(evaluator: Evaluator) -> None:
    """Noise may grow with the value, so it is also measured at a large one."""
    points = evaluator.space.sample(count := min(REPEATS, evaluator.budget // 20), evaluator.rng)
    if count:
        sizes = np.abs(evaluator.values(points))
        evaluator.values(np.tile(points[np.where(sizes < HUGE, sizes, 0).argmax()], (count, 1)))


def _faint(learner: Learner, gauge: Gauge) -> np.ndarray:
    """The terms of several changes that are no larger than rounding alone could make them."""
    model, values = learner.model, gauge.archive.values
    orders, size = np.diff(model.terms.starts), np.abs(values[np.abs(values) < HUGE]).max()
    corners = 2.0 ** np.minimum(orders, 64)
    return (orders > 1) & (np.abs(model.rows[:, 0]) < 1.01 * gauge.tolerance(size, corners))


def _has_fitted_rounding(learner: Learner, gauge: Gauge) -> bool:
    """Rounding leaves faint terms of every order. Exact counts do so only if they have no model."""
    if not learner.model.index:
        return False
    orders, varying = np.diff(learner.model.terms.starts), (learner.model.sizes > 1).sum()
    faint = orders[_faint(learner, gauge)]
    least = max((orders > 1).sum() / 2, FAINT * learner.size * (learner.agreed >= ENOUGH))
    return bool(len(faint) > least and np.mean(faint >= min(HIGH_ORDER, varying)) > HIGH_SHARE)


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
