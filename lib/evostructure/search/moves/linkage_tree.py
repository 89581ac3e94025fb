"""The linkage tree: loci clustered by how much they tell about each other (Cox 2015, 2.2.5.1)."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.special import entr

from evostructure._jit import kernel, popcount
from evostructure.search.moves.mixing import Moves, observed

ZERO = 1e-9  # a distance that is rounding error


def linkage_tree(genes: np.ndarray, rng: np.random.Generator, prune: bool = True) -> Moves:
    """The subsets of average-linkage clustering, less the root.

    With `prune`, loci that always agree in the population stay together: their parts are left out.
    """
    count, n = genes.shape
    shuffled = rng.permutation(n)  # so that position breaks no ties
    merges = np.empty((0, 4))
    if n > 1:
        entropies = entr(np.arange(count + 1) / count)
        merges = linkage(_distances(*_carriers(genes[:, shuffled]), entropies), "average")
    starts, sizes, useful = _subsets(merges, ZERO if prune else -np.inf)
    loci = np.empty(n, np.int64)
    loci[starts[:n]] = shuffled
    return Moves(starts[useful], sizes[useful], loci, np.empty(0, np.uint8))


def _carriers(genes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A bitset of rows for each allele that occurs, and where each locus's alleles begin."""
    count, n = genes.shape
    loci, alleles = observed(genes)
    carried = np.zeros((len(loci), -(-count // 64) * 64), bool)
    carried[:, :count] = genes.T[loci] == alleles[:, None]
    return np.packbits(carried, axis=1).view(np.int64), np.searchsorted(loci, np.arange(n + 1))


@kernel
def _distances(carriers: np.ndarray, starts: np.ndarray, entropies: np.ndarray) -> np.ndarray:
    """2 − (H(a) + H(b)) / H(a, b) for each pair of loci, or 0 where both are constant."""
    n = len(starts) - 1
    distances, single = np.empty(n * (n - 1) // 2), np.empty(n)
    joint = np.empty(len(carriers))
    counts = np.empty(len(carriers), np.uint64)
    words = carriers.T.copy()
    end = len(distances)
    for a in range(n - 1, -1, -1):
        first = starts[a]
        later, sums = counts[first:], joint[first:]
        sums[:] = 0.0
        for allele in range(first, starts[a + 1]):
            later[:] = 0
            for word in words:
                own, others = word[allele], word[first:]
                for other in range(len(others)):
                    later[other] += popcount(own & others[other])
            for other in range(len(later)):
                sums[other] += entropies[later[other]]
        end -= n - 1 - a
        for b in range(a, n):
            entropy = 0.0
            for other in range(starts[b], starts[b + 1]):
                entropy += joint[other]
            if b == a:
                single[a] = entropy
            else:
                shared = (single[a] + single[b]) / entropy if entropy > 0 else 2.0
                distances[end + b - a - 1] = max(2.0 - shared, 0.0)
    return distances


@kernel
def _subsets(merges: np.ndarray, least: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node as a range of the leaves in dendrogram order, and whether it is worth trying."""
    n = len(merges) + 1
    starts, sizes = np.zeros(2 * n - 1, np.int64), np.zeros(2 * n - 1, np.int64)
    useful = np.zeros(2 * n - 1, np.bool_)
    for node in range(2 * n - 1):
        sizes[node] = 1 if node < n else int(merges[node - n, 3])
    for merge in range(n - 2, -1, -1):
        left, right = int(merges[merge, 0]), int(merges[merge, 1])
        starts[left] = starts[n + merge]
        starts[right] = starts[left] + sizes[left]
        useful[left] = useful[right] = merges[merge, 2] > least
    return starts, sizes, useful
