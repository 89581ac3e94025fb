"""Real batches from searches that ask for one point at a time.

Several copies of a search run as coroutines. Each is paused where it needs a new value, even inside
a kernel, and their points go to the function together. They run one at a time and in a fixed order,
so a seed repeats.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np
from greenlet import getcurrent, greenlet

from evostructure._jit import kernel
from evostructure.objective.evaluator import Evaluator, Stop
from evostructure.objective.tally import Tally, evaluate, fitness_of

FREE_STEPS = 8  # in a row, after which a copy that needs no value sits out one batch
FEWEST, CHANGES_EACH = 16, 8  # collaborators, and the single changes that justify one more


def collaborators(evaluator: Evaluator) -> int:
    """How many copies can share one task. More would only repeat each other's findings."""
    return min(evaluator.batch, max(FEWEST, int((evaluator.space.sizes - 1).sum()) // CHANGES_EACH))


def abreast(evaluator: Evaluator, search: Callable, count: int | None = None) -> Iterator[None]:
    """Run copies of a generator function, by default one for each place in a batch.

    This yields after each batch. Without batches, the search runs as it is.
    """
    if evaluator.batch == 1:
        yield from search()
        return

    def run(_: None) -> None:
        for _ in search():
            getcurrent().parent.switch(None)

    def ask(point: bytes) -> float:
        return getcurrent().parent.switch(point)

    tally, host = evaluator.tally, evaluator.tally["data"]
    copies = [greenlet(run) for _ in range(count or evaluator.batch)]
    answers: dict[greenlet, float] = {}
    try:
        while copies := [copy for copy in copies if not copy.dead]:
            asked = {}
            tally["data"] = id(ask)
            try:
                for copy in copies:
                    copy.parent = getcurrent()
                    for _ in range(FREE_STEPS):
                        if point := copy.switch(answers.pop(copy, None)):
                            asked[copy] = point
                        if point or copy.dead:
                            break
            finally:
                tally["data"] = host
            points = np.frombuffer(b"".join(asked.values()), np.uint8)
            fitness = rated(evaluator, points.reshape(-1, evaluator.space.n).copy())
            answers = dict(zip(asked, fitness.tolist()))
            yield
    finally:
        for copy in copies:
            copy.throw()


def each[T, U](evaluator: Evaluator, task: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """`task` of each item, with the evaluations of several tasks in one batch."""
    results: dict[int, U] = {}

    def work(queue: Iterator[tuple[int, T]]) -> Iterator[None]:
        for number, item in queue:
            results[number] = task(item)
        yield

    for _ in abreast(evaluator, partial(work, enumerate(items))):
        pass
    return [results[number] for number in range(len(results))]


def rated(evaluator: Evaluator, points: np.ndarray) -> np.ndarray:
    """The fitness of each row, a batch at a time, so that a target ends the run in good time."""
    fitness, size = np.empty(len(points)), evaluator.batch
    if size == 1:
        _rate(evaluator.tally, points, fitness)
        if not evaluator.remaining and -np.inf in fitness:
            raise Stop
    for start in range(0, len(points), size) if size > 1 else ():
        batch = points[start : start + size]
        fitness[start : start + size] = (
            evaluator.fitnesses(batch)
            if evaluator.tally["memory"]
            else fitness_of(evaluator.values(batch), evaluator.sign)
        )
    return fitness


@kernel(_nrt=False)
def _rate(tally: Tally, points: np.ndarray, fitness: np.ndarray) -> None:
    for row in range(len(points)):
        fitness[row] = evaluate(tally, points[row])
