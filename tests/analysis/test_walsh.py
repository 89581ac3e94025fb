from itertools import product

import numpy as np
import pytest
from scipy.linalg import hadamard

import evostructure as es
from evostructure.analysis.composition import anomalies, compositional_schemata, hasse_diagram
from evostructure.analysis.walsh import all_points, schema_fitness, walsh_coefficients

PROBLEM = es.problems.NK(5, 2, rng=1)
POINTS = all_points(5)
SCHEMATA = ["".join(letters) for letters in product("01*", repeat=5)]


def contains(part, whole):
    return all(a in ("*", str(b)) for a, b in zip(part, whole))


def mean(schema):
    return np.mean([PROBLEM(x) for x in POINTS if contains(schema, x)])


def test_coefficients_are_the_hadamard_transform():
    expected = hadamard(32) @ PROBLEM(POINTS) / 32
    assert walsh_coefficients(PROBLEM) == pytest.approx(expected)
    assert walsh_coefficients(lambda x: PROBLEM(x), es.Bits(5)) == pytest.approx(expected)


def test_schema_fitness_is_the_mean_over_the_schema():
    w = walsh_coefficients(PROBLEM)
    assert [schema_fitness(w, s) for s in SCHEMATA] == pytest.approx(list(map(mean, SCHEMATA)))


@pytest.mark.parametrize("population", [["10110"], ["10110", "00011"], ["1*01*"]])
def test_the_css_holds_the_relevant_schemata_of_average_fitness_or_above(population):
    expected = {
        s: mean(s)
        for s in SCHEMATA[:-1]
        if any(s != h and contains(s, h) for h in population) and mean(s) >= mean("*****")
    }
    assert compositional_schemata(walsh_coefficients(PROBLEM), population) == pytest.approx(
        expected
    )


def test_the_diagram_is_the_transitive_reduction_of_composes():
    fitness = compositional_schemata(walsh_coefficients(PROBLEM), [PROBLEM.solution])

    def composes(x, y):
        return x != y and contains(x, y) and fitness[x] <= fitness[y]

    for y, parts in hasse_diagram(fitness).items():
        below = [x for x in fitness if composes(x, y)]
        assert parts == [x for x in below if not any(composes(x, z) for z in below)]


def test_anomalies_name_each_departure_from_a_css():
    w = walsh_coefficients(es.problems.Trap(6, shuffle=False))
    assert not anomalies(w, {"111111": ["111***"], "111***": []})
    assert anomalies(w, {"111110": ["111***", "***11*"], "111***": [], "***11*": []}) == [
        "111*** is fitter than 111110"
    ]
    assert anomalies(w, {"101111": ["10****"], "10****": []}) == ["10**** is below average"]


@pytest.mark.parametrize("seed", range(5))
def test_the_fittest_traps_give_56_schemata(seed):
    trap, points = es.problems.Trap(12, shuffle=False), all_points(12)
    values = trap(points)
    fittest = points[values >= np.sort(values)[-40]]
    assert len(es.infer_grammar(fittest, rng=seed).schemata) == 56


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: walsh_coefficients(sum, es.Bits(40)), "at most 24"),
        (lambda: walsh_coefficients(sum, [(0, 1)]), "needs Bits"),
        (lambda: walsh_coefficients(lambda x: np.nan, es.Bits(2)), "finite"),
        (lambda: schema_fitness(np.zeros(8), "1*"), "each of 3 loci"),
        (lambda: schema_fitness(np.zeros(8), {3: 1}), "each of 3 loci"),
        (lambda: compositional_schemata(np.zeros(2**22), "1" * 22), "limit"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
