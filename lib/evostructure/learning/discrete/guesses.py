"""Terms that are likely to exist, given one that does. Each costs one evaluation to try."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from evostructure.learning.discrete.polynomial import Polynomial, Term

type Partners = defaultdict[int, set[int]]  # for each change, those that share a term with it


def joins(model: Polynomial, partners: Partners, term: Term) -> Iterator[Term]:
    """Larger sets, whose parts are all terms. Of four or more, one may be too faint to show."""
    for change in set.intersection(*(partners[member] for member in term)):
        joined = tuple(sorted((*term, change)))
        if joined in model.index:
            continue
        missing = sum(part not in model.index for part in combinations(joined, len(term)))
        if missing <= (len(joined) > 3):
            yield joined


def triangles(model: Polynomial, partners: Partners, term: Term) -> Iterator[Term]:
    """For a pair, each change with the other's partners."""
    for own, other in (term, term[::-1]) if len(term) == 2 else ():
        for change in partners[other] - partners[own]:
            if model.loci[change] != model.loci[own]:
                yield own, change


def other_alleles(model: Polynomial, partners: Partners, term: Term) -> Iterator[Term]:
    """The same loci, with another option at one of them."""
    for place, change in enumerate(term):
        locus = model.loci[change]
        first, size = int(model.first[locus]), model.sizes[locus]
        for other in range(first, first + size - 1) if size > 2 else ():
            yield *term[:place], other, *term[place + 1 :]


KINDS = [joins, triangles, other_alleles]
