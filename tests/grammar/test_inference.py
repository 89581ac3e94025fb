import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from evostructure.grammar.inference import infer_schemata, pair_rules
from evostructure.grammar.rules import Sets
from grammar import oracle


def table(population, n, alleles, seed=0):
    rows = np.random.default_rng(seed).integers(alleles, size=(population, n))
    return Sets.of_table(rows + alleles * np.arange(n))


@pytest.mark.parametrize(
    ("population", "n", "alleles"),
    [(1, 5, 2), (2, 1, 1), (3, 300, 1), (64, 20, 2), (130, 30, 3), (700, 12, 2), (900, 6, 300)],
)
def test_every_step_replaces_a_most_frequent_pair(population, n, alleles):
    genotypes = table(population, n, alleles)
    rules = pair_rules(genotypes, n * alleles, np.random.default_rng(0))
    replay = oracle.Cooccurrences(genotypes.tolist())
    for schema, pair in enumerate(rules.schemata.tolist(), rules.terminals):
        assert tuple(sorted(pair)) in replay.most_frequent()
        replay.substitute(tuple(sorted(pair)), schema)
    assert not replay.most_frequent()
    assert list(map(set, rules.genotypes.tolist())) == replay.genotypes


@pytest.mark.parametrize("unused_terminals", [0, 2000], ids=["bitsets", "lists"])
def test_ties_give_each_grammar_as_often_as_in_the_oracle(unused_terminals):
    genotypes, terminals = table(5, 5, 2, seed=3), 10 + unused_terminals
    rng, plain = np.random.default_rng(0), random.Random(0)
    ours, theirs = Counter(), Counter()
    for _ in range(2000):
        rules = pair_rules(genotypes, terminals, rng).with_utility()
        ours[frozenset(map(frozenset, rules.rewrite(rules.schemata).tolist()))] += 1
        yields = {}
        for schema, body in oracle.infer(genotypes.tolist(), terminals, plain)[0].items():
            yields[schema] = frozenset().union(*(yields.get(part, {part}) for part in body))
        theirs[frozenset(yields.values())] += 1
    assert len(ours) > 2
    assert chi2_contingency([[ours[key], theirs[key]] for key in ours | theirs]).pvalue > 0.001


def test_schemata_for_searches_name_loci_and_alleles():
    population = np.array([[2, 1, 0, 0], [2, 1, 1, 1], [0, 0, 1, 1]], np.uint8)
    starts, loci, alleles = infer_schemata(
        population, np.array([3, 2, 2, 2]), np.random.default_rng(0)
    )
    assert (starts.dtype, loci.dtype, alleles.dtype) == (np.int64, np.int64, np.uint8)
    schemata = [sorted(zip(loci[i:j], alleles[i:j])) for i, j in pairwise(starts)]
    assert sorted(schemata) == [[(0, 2), (1, 1)], [(2, 1), (3, 1)]]
