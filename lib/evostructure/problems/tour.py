"""The symmetric travelling salesman problem (Cox 2015, section 7.2.1.2)."""

from functools import cached_property
from typing import Any

import numpy as np
from numba import typeof
from scipy.optimize import LinearConstraint, milp
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, depth_first_order
from scipy.spatial.distance import cdist

from evostructure._jit import kernel, load
from evostructure.objective.checks import Seed, whole
from evostructure.objective.variables import MOST_OPTIONS
from evostructure.problems.choices import ChoiceProblem

LARGEST_SOLVED = 100


class Tour(ChoiceProblem):
    """The length of a round trip, to be minimised. A point lists the cities in order of visit.

    `cities` is a number of random cities in the unit square, or their coordinates, a row each.
    There may be 3 to 256, and the optimum is known for up to 100. So that any search can run, a
    city's second visit is skipped, and those left out are visited last, in their own order.

    >>> square = Tour([(0, 0), (3, 4), (3, 0), (0, 4)])
    >>> square([0, 1, 2, 3]), square.optimum
    (18.0, 14.0)
    """

    def __init__(self, cities: Any, rng: Seed = 0) -> None:
        if np.ndim(cities) == 0:
            count = whole("cities", cities, least=3, most=MOST_OPTIONS)
            cities = np.random.default_rng(rng).random((count, 2))
        self.cities = np.array(cities, float)
        if self.cities.ndim != 2 or not (np.abs(self.cities) < 1e150).all():
            raise ValueError("cities must be a number, or finite coordinates with a row for each")
        n = whole("the number of cities", len(self.cities), least=3, most=MOST_OPTIONS)
        distances = cdist(self.cities, self.cities)
        # Sums of multiples of this are exact, so a length does not depend on where the tour starts.
        grain = 2**8 * np.spacing(distances.max())
        self.distances = (distances / grain).round() * grain
        super().__init__([range(n)] * n, _length, (self.distances, np.zeros(n, np.bool_)))

    @cached_property
    def solution(self) -> np.ndarray:  # type: ignore[override]
        """By integer programming: two edges a city, and each subtour forbidden as it appears."""
        n = self.space.n
        if n > LARGEST_SOLVED:
            raise ValueError(f"the optimum is known for up to {LARGEST_SOLVED} cities, not {n}")
        a, b = np.triu_indices(n, 1)
        # The solver's absolute tolerance of 1e-6 is then about the grain.
        costs = 1e7 * self.distances[a, b] / (self.distances.max() or 1)
        cities = np.arange(n)[:, None]
        constraints = [LinearConstraint((a == cities) | (b == cities), 2, 2)]
        exact = {"integrality": 1, "bounds": (0, 1), "options": {"mip_rel_gap": 0}}
        while True:
            used = milp(costs, constraints=constraints, **exact).x > 0.5
            graph = csr_array((np.ones(n), (a[used], b[used])), (n, n))
            count, subtour = connected_components(graph, directed=False)
            if count == 1:
                return depth_first_order(graph, 0, directed=False)[0].astype(np.int64)
            inside = subtour == np.arange(count)[:, None]
            constraints.append(LinearConstraint(inside[:, a] & inside[:, b], 0, inside.sum(1) - 1))


_TABLES = typeof((np.empty((1, 1)), np.empty(1, np.bool_)))


@kernel(_nrt=False)
def _length(genes: np.ndarray, address: int) -> float:
    distances, visited = load(address, _TABLES)
    length, last = 0.0, np.uint64(genes[0])
    for city in genes:
        if not visited[city]:
            visited[city] = True
            length += distances[last, city]
            last = np.uint64(city)
    for city in range(len(genes)):
        if not visited[city]:
            length += distances[last, city]
            last = np.uint64(city)
        visited[city] = False
    return length + distances[last, genes[0]]
