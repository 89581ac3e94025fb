"""Walsh analysis of a function of bits, and schema fitness from it (Cox 2015, section 4.0.1)."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evostructure.objective.calling import space_of
from evostructure.objective.evaluator import Evaluator
from evostructure.objective.problem import Problem
from evostructure.objective.spaces import Bits

MOST_BITS = 24  # the coefficients then take 128 MB
BATCH = 2**14


def all_points(n: int, first: int = 0, last: int = 2**MOST_BITS) -> np.ndarray:
    """Bit strings in order of their numbers. Bit i of a number is locus i."""
    numbers = np.arange(first, min(last, 2**n), dtype="<u4")
    return np.unpackbits(numbers.view(np.uint8).reshape(-1, 4), 1, n, "little")


def walsh_coefficients(f: Callable, space: Bits | None = None) -> np.ndarray:
    """The 2ⁿ coefficients w of Eq. 4.2, from every value of `f`, in O(n · 2ⁿ) time.

    `w[j]` belongs to the loci whose bits are set in j, so `w[0]` is the mean. n is at most 24.

    >>> walsh_coefficients(lambda x: x[0] ^ x[1], Bits(2)).tolist()
    [0.5, 0.0, 0.0, -0.5]
    """
    bits = space_of(f, space)
    if not isinstance(bits, Bits):
        raise TypeError(f"Walsh analysis needs Bits(n), not {bits!r:.80}")
    if bits.n > MOST_BITS:
        raise ValueError(
            f"Walsh analysis holds 2ⁿ values, so n is at most {MOST_BITS}, not {bits.n}"
        )
    w = np.empty(2**bits.n)
    with Evaluator(f, bits, budget=len(w)) as evaluator:
        values = f.values if isinstance(f, Problem) else evaluator.values
        for first in range(0, len(w), BATCH):
            w[first : first + BATCH] = values(all_points(bits.n, first, first + BATCH))
    if not np.isfinite(w).all():
        raise ValueError("Walsh analysis needs finite values, but f returned NaN or infinity")
    for locus in range(bits.n):
        zero, one = w.reshape(-1, 2, 2**locus).swapaxes(0, 1)
        zero[:], one[:] = (zero + one) / 2, (zero - one) / 2
    return w


def pattern(coefficients: np.ndarray, schema: Any) -> str:
    """A schema as text like 1*0, from that, from a row of bits or from a dict of loci to bits."""
    n = len(coefficients).bit_length() - 1
    alleles = schema
    if isinstance(schema, Mapping):
        alleles = ({**dict.fromkeys(range(n), "*"), **schema}).values()
    text = "".join({0: "0", 1: "1"}.get(allele, str(allele)) for allele in alleles)
    if len(text) != n or set(text) - set("01*"):
        raise ValueError(f"a schema must give 0, 1 or * for each of {n} loci, not {schema!r:.80}")
    return text


def schema_fitness(coefficients: np.ndarray, schema: Any) -> float:
    """The mean of f over a schema. Only coefficients within its fixed loci do not cancel.

    >>> w = walsh_coefficients(sum, Bits(3))
    >>> schema_fitness(w, "1*1"), schema_fitness(w, {0: 0})
    (2.5, 1.0)
    """
    terms = coefficients
    for allele in pattern(coefficients, schema):
        without, within = terms[::2], terms[1::2]
        terms = (
            without if allele == "*" else without + within if allele == "0" else without - within
        )
    return float(terms[0])
