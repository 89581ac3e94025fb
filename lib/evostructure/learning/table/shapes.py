"""Reading the shapes of effects from a posterior."""

import numpy as np
from scipy.special import ndtri

from evostructure.learning.effects import Curve
from evostructure.learning.table.columns import Column
from evostructure.learning.table.posterior import Posterior
from evostructure.learning.table.sobol import TAILS


def shapes(
    posterior: Posterior,
    columns: list[Column],
    order: np.ndarray,
    weights: np.ndarray,
    errors: np.ndarray,
) -> tuple[list[Curve], dict[tuple[int, int], np.ndarray]]:
    """The curves and the pairs' weights of `Effects`, with column i at place `order[i]`.

    `weights` and the draws of their `errors` are the posterior's, in the response's units.
    """
    owner, marks = posterior.basis.column, posterior.basis.marks
    place = np.arange(len(owner)) - np.searchsorted(owner, owner)
    mains: list[dict[int, np.ndarray]] = [{0: np.ones(own.shape[1])} for own in marks]
    pairs: dict[tuple[int, int], np.ndarray] = {}
    for number, term in enumerate(posterior.terms):
        if len(term) == 1:
            mains[owner[term]][number] = marks[owner[term]][place[term]]
        elif len(term) == 2:
            i, j = owner[list(term)].tolist()
            table = pairs.setdefault((i, j), np.zeros((len(marks[i]), len(marks[j]))))
            table[place[term[0]], place[term[1]]] = weights[number]
    curves = []
    for column, functions, main in zip(columns, marks, mains):
        used, values = list(main), np.array(list(main.values()))
        spread = np.linalg.qr(errors[:, used], mode="r") @ values / np.sqrt(len(errors))
        reach = ndtri([0.5, *TAILS])[:, None] * np.hypot.reduce(spread, initial=0)
        shown = np.asarray(column.show(column.marks()[0]))
        curves.append(Curve(shown, column.kind, weights[used] @ values + reach, functions))
    places = order.tolist()
    pairs = {(places[i], places[j]): table for (i, j), table in pairs.items()}
    return [curves[i] for i in np.argsort(order)], pairs
