"""Iterative linkage neighbourhoods and the problem structure matrix (Oliwa 2013, chapter 5).

`linked` is a symmetric matrix that is positive where two genes interact directly. Each
neighbourhood joins the neighbours' neighbourhoods of the level before, so they reach 1, 2, 4, …
links from a gene, until they are the connected components.
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from evostructure.objective.checks import Seed


def levels(linked: Any) -> np.ndarray:
    """The first neighbourhood in which two genes meet: 1, 2, …, infinity if none, 0 for a gene."""
    direct = np.asarray(linked) > 0
    if direct.ndim != 2 or direct.shape[0] != direct.shape[1] or not direct.size:
        raise ValueError(f"the linkage matrix must be square, not of shape {direct.shape}")
    distances = shortest_path(csr_array(direct), directed=False, unweighted=True)
    return np.ceil(np.log2(np.maximum(2 * distances, 1)))


def list_view(linked: Any) -> list[list[list[int]]]:
    """For each level, each gene's neighbourhood: the gene itself, then the others in order.

    >>> list_view([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    [[[0, 1], [1, 0, 2], [2, 1]], [[0, 1, 2], [1, 0, 2], [2, 0, 1]]]
    """
    met = levels(linked)
    depth = int(met.max(where=np.isfinite(met), initial=1))
    return [
        [
            [gene, *np.flatnonzero((row > 0) & (row <= level)).tolist()]
            for gene, row in enumerate(met)
        ]
        for level in range(1, depth + 1)
    ]


def set_view(linked: Any) -> list[list[frozenset[int]]]:
    """For each level, its distinct neighbourhoods, up to the last level that has a new one."""
    view = [list(dict.fromkeys(map(frozenset, level))) for level in list_view(linked)]
    while len(view) > 1 and set(view[-1]) <= set().union(*view[:-1]):
        view.pop()
    return view


def conjunction(linked: Any, rng: Seed = None) -> list[list[int]]:
    """A crossover mask (Figure 5.6): random neighbourhoods, each less the genes already taken."""
    rng = np.random.default_rng(rng)
    left = list(dict.fromkeys(genes for level in set_view(linked) for genes in level))
    mask = []
    while left:
        picked = left[rng.integers(len(left))]
        mask.append(sorted(picked))
        left = list(dict.fromkeys(genes - picked for genes in left if genes - picked))
    return mask


def structure_matrix(linked: Any, sensitivity: Any) -> np.ndarray:
    """The problem structure matrix: sensitivities on the diagonal, and closeness elsewhere.

    Genes that first meet in the 1st, 2nd, 3rd, … neighbourhood score 1, ½, ¼, …, and others 0.
    """
    matrix = 2 ** (1 - levels(linked))
    if np.shape(sensitivity) != (len(matrix),):
        raise ValueError(f"sensitivity must hold one value for each of the {len(matrix)} genes")
    np.fill_diagonal(matrix, sensitivity)
    return matrix
