"""How much a population knows (Cox 2015, section 6.1), and how much two share (section 7.2.2)."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evostructure.grammar.alphabet import Alphabet
from evostructure.grammar.inference import infer_rules
from evostructure.grammar.parsing import entropy, xlogx
from evostructure.grammar.reading import read
from evostructure.grammar.rules import Sets
from evostructure.objective.checks import Seed, lookup, whole
from evostructure.plots.meter import metered

BASELINE_SYMBOLS = 200_000  # by default, in all the random populations together


def _bits(individuals: Sets, rng: np.random.Generator) -> float:
    return entropy(infer_rules(individuals, int(individuals.symbols.max()) + 1, rng))


def _terminals(alleles: np.ndarray) -> np.ndarray:
    sizes = alleles.max(axis=0).astype(np.int64) + 1
    return alleles + (sizes.cumsum() - sizes)


def schema_grammar(alleles: np.ndarray, rng: np.random.Generator) -> float:
    """The entropy of the offline grammar."""
    return _bits(Sets.of_table(_terminals(alleles)), rng)


def deflate(alleles: np.ndarray, rng: np.random.Generator) -> float:
    """The length of the rows as digits, end to end, under zlib at its default level."""
    digits = alleles.astype(np.int64) + ord("0")
    return 8.0 * len(zlib.compress(digits.astype(np.min_scalar_type(digits.max())).tobytes(), 6))


def per_site_entropy(alleles: np.ndarray, rng: np.random.Generator) -> float:
    """Eq. 6.10, times the number of rows."""
    counts = np.bincount(_terminals(alleles).ravel())
    return float(alleles.size * np.log2(len(alleles)) - xlogx(counts).sum())


# The complexity K, in bits, of a table of allele numbers.
MODELS = {model.__name__: model for model in (schema_grammar, deflate, per_site_entropy)}


@metered("Compressing")
def pmic(
    population: Any,
    *,
    model: str = "schema_grammar",
    alleles: Any = None,
    baselines: int | None = None,
    rng: Seed = None,
) -> float:
    """Population model information content: 1 - K(population) / K(a random population), Eq. 6.4.

    It is about 0 for noise, of either sign, and nears 1 for a population that is all structure.

    Parameters
    ----------
    population : as for `infer_grammar`, with at least two rows.
    model : what estimates K: "schema_grammar", "deflate" or "per_site_entropy". Only the first
        takes sets, whose random counterparts are sets of the same sizes over the same symbols.
    alleles : how many values each column could take, as one number or one a column. By default,
        those that it does take, and at least two.
    baselines : how many random populations to average. By default, enough for about ±0.001.

    >>> pmic(["00000000", "11111111", "00001111", "11110000"] * 25, rng=0) > 0.5
    True
    """
    complexity: Callable = lookup("model", model, MODELS)
    individuals, alphabet = read(population)
    if len(individuals) < 2:
        raise ValueError("pmic needs at least two rows")
    if baselines is None:
        baselines = min(2 + BASELINE_SYMBOLS // len(individuals.symbols), 1000)
    baselines, generator = whole("baselines", baselines), np.random.default_rng(rng)
    observed: Any
    if alphabet.is_table:
        sizes = _sizes(alphabet, alleles)
        observed = _alleles(alphabet, sizes)[individuals.symbols].reshape(len(individuals), -1)
        draw: Callable = partial(generator.integers, sizes, size=observed.shape)
    elif model == "schema_grammar" and alleles is None:
        observed, complexity = individuals, _bits
        draw = partial(_random_sets, individuals.sizes, len(alphabet), generator)
    else:
        raise ValueError('sets have no columns: use model="schema_grammar", without alleles')
    expected = np.mean([complexity(draw(), generator) for _ in range(baselines)])
    return float(1 - complexity(observed, generator) / expected) if expected else 0.0


def _sizes(alphabet: Alphabet, alleles: Any) -> np.ndarray:
    seen = np.bincount(alphabet.loci)
    if alleles is None:
        return np.maximum(seen, 2)
    sizes = np.array([whole("alleles", size, most=2**16) for size in np.ravel(alleles).tolist()])
    if len(sizes) not in (1, len(seen)) or (sizes < seen).any():
        raise ValueError(
            f"alleles must be one number, or one for each of the {len(seen)} columns, and no "
            "fewer than a column holds"
        )
    return np.broadcast_to(sizes, seen.shape)


def _alleles(alphabet: Alphabet, sizes: np.ndarray) -> np.ndarray:
    """Each terminal's allele number: the same in all columns, if they share their values."""
    values = alphabet.values.tolist()
    if len(distinct := dict.fromkeys(values)) <= sizes.min():
        shared = {value: number for number, value in enumerate(distinct)}
        return np.array([shared[value] for value in values])
    return np.arange(len(values)) - np.searchsorted(alphabet.loci, alphabet.loci)


def _random_sets(sizes: np.ndarray, terminals: int, rng: np.random.Generator) -> Sets:
    rows = [rng.choice(terminals, size, replace=False) for size in sizes]
    return Sets.of_sizes(sizes, np.concatenate(rows, dtype=np.int32)).sorted()


@metered("Compressing")
def mutual_information(a: Any, b: Any, *, relative: bool = False, rng: Seed = None) -> float:
    """The bits saved by compressing two populations together: K(A) + K(B) - K(AB).

    K is the entropy of the offline grammar. `relative` divides by K(AB). The populations may differ
    in size, but tables need the same columns. Unrelated populations do not give exactly 0, so
    compare values between pairs of like sizes.
    """
    (first, alphabet), (second, theirs) = read(a), read(b)
    second = second.renamed(alphabet.merge(theirs)[1]).sorted()
    both = Sets.of_sizes(
        np.append(first.sizes, second.sizes), np.append(first.symbols, second.symbols)
    )
    generator = np.random.default_rng(rng)
    joint = _bits(both, generator)
    shared = _bits(first, generator) + _bits(second, generator) - joint
    return shared / joint if relative and joint else shared
