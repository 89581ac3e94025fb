"""The generational genetic algorithm of Oliwa (2013), which minimises over the unit cube."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

CROSSOVER = 0.8  # the share of pairs of parents that are crossed; the rest are copied


class Generation(NamedTuple):
    population: np.ndarray
    costs: np.ndarray


# A crossover takes a generation, the rows of each mating's two parents, and a random generator.
# It returns two children for each mating.
Crossover = Callable[[Generation, np.ndarray, np.random.Generator], np.ndarray]


def evolve(
    cost: Callable[[np.ndarray], np.ndarray],
    population: np.ndarray,
    crossover: Crossover,
    mutation: float,
    rng: np.random.Generator,
) -> Iterator[Generation]:
    """Yield generation after generation, by binary tournaments and with one elite.

    Every gene of every child gets Gaussian noise with the standard deviation `mutation`.
    """
    size, n = population.shape
    costs = cost(population)
    while True:
        yield (generation := Generation(population, costs))
        first, second = rng.integers(size, size=(2, size // 2, 2))
        parents = np.where(costs[first] <= costs[second], first, second)
        children = population[parents]
        if (crossed := rng.random(len(parents)) < CROSSOVER).any():
            children[crossed] = crossover(generation, parents[crossed], rng)
        children = children.reshape(-1, n)[: size - 1]
        children = np.clip(rng.normal(children, mutation), 0, 1)
        elite = costs.argmin()
        population = np.vstack([population[elite], children])
        costs = np.append(costs[elite], cost(children))


def one_point(generation: Generation, parents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The parents exchange their genes after a random cut."""
    pairs = generation.population[parents]
    n = pairs.shape[-1]
    cuts = rng.integers(1, max(n, 2), (len(pairs), 1, 1))
    return np.where(np.arange(n) < cuts, pairs, pairs[:, ::-1])
