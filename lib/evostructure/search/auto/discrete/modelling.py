"""Learning an exact model, and searching it for free."""

from collections.abc import Iterator

from evostructure.learning.discrete.learner import Learner
from evostructure.search.auto.discrete.annealing import best_point

CHECKPOINT = 1.25  # the model is searched each time the evaluations have grown by this factor,
LAST_CALL = 64  # once more with this many left,
FIRST_STREAK = 4  # and whenever its streak of right predictions has doubled from this
SETTLED = 4  # the factor once the model is confirmed, if no target shows that there is more
SWEEPS = 64  # of annealing, for each test point that the model has predicted


def search_by_model(learner: Learner) -> Iterator[None]:
    """Learn step by step. Now and then, evaluate the model's best point."""
    evaluator, steps, streak = learner.evaluator, learner.steps(), FIRST_STREAK
    checkpoint, last_call = CHECKPOINT * evaluator.nfev, LAST_CALL + evaluator.batch
    while True:
        sweeps = 0
        if not learner.confirmed:
            next(steps)
            if learner.agreed < FIRST_STREAK:
                streak = FIRST_STREAK
            elif learner.agreed >= streak:
                streak = 2 * learner.agreed
                # An unmet target shows that there is more to find.
                sweeps = learner.agreed * (SWEEPS + learner.agreed * evaluator.has_target)
        if evaluator.nfev >= checkpoint or evaluator.remaining <= last_call:
            settled = learner.confirmed and not evaluator.has_target
            checkpoint = (SETTLED if settled else CHECKPOINT) * evaluator.nfev
            last_call *= evaluator.remaining > last_call
            sweeps = max(sweeps, SWEEPS * (learner.agreed + 1))
        if sweeps and evaluator.remaining and learner.doubt() < float("inf"):
            start = learner.model.base if evaluator.best is None else evaluator.best
            learner.check(best_point(learner.model, start, sweeps, evaluator.rng))
        yield
