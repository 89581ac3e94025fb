import pickle
from collections import Counter
from itertools import combinations
from math import log2

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evostructure as es
from evostructure.grammar import parsing
from evostructure.grammar.rules import Rules, Sets

quick = settings(derandomize=True, deadline=None, max_examples=40)
methods = pytest.mark.parametrize("method", ["offline", "online"])
VALUES = [0, 1, 2.5, "a", "", (1, "b"), frozenset({1, 2}), -(10**30)]
tables = st.integers(1, 8).flatmap(
    lambda n: st.lists(st.lists(st.integers(0, 2), min_size=n, max_size=n), min_size=2, max_size=20)
)


def mixed_frame(rows):
    kinds = [
        lambda c: c.astype("int8"),
        lambda c: c.map({0: "x", 1: "y", 2: "z"}).astype("category"),
        lambda c: c > 0,
        lambda c: c / 2,
        lambda c: pd.to_datetime(c, unit="D"),
        lambda c: c.astype(str),
        lambda c: c.astype("Int64"),
        lambda c: c.map(lambda i: VALUES[i + 3]).astype(object),
    ]
    frame = pd.DataFrame(rows, index=[f"row {i}" for i in range(len(rows))])
    return pd.DataFrame({f"c{i}": kinds[i](frame[i]) for i in frame})


FORMS = {
    "array": np.array,
    "bools": lambda rows: np.array(rows) > 0,
    "wide integers": lambda rows: np.array(rows, np.uint64) * 2**62,
    "halves": lambda rows: np.array(rows, np.float32) / 2,
    "text array": lambda rows: np.array(["no", "yes", "maybe"])[rows],
    "lists": lambda rows: [[VALUES[(3 * v + i) % 8] for i, v in enumerate(row)] for row in rows],
    "tuples": lambda rows: tuple(map(tuple, rows)),
    "strings": lambda rows: ["".join("a\0🧬"[v] for v in row) for row in rows],
    "series": lambda rows: pd.Series(["".join(map(str, row)) for row in rows]),
    "sets": lambda rows: [{"s", *(VALUES[i] for i, v in enumerate(row) if v)} for row in rows],
    "frame": pd.DataFrame,
    "mixed frame": mixed_frame,
}


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, pd.DataFrame | pd.Series):
        assert ours.equals(theirs)
    elif isinstance(theirs, np.ndarray):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    else:
        assert ours == theirs


def texts(grammar):
    return sorted(grammar.to_frame()["schema"])


@methods
@pytest.mark.parametrize("form", FORMS)
@quick
@given(tables)
def test_expand_gives_the_population_back(form, method, rows):
    population = FORMS[form](rows)
    assert_same(es.infer_grammar(population, method=method, rng=0).expand(), population)


@pytest.mark.parametrize("form", FORMS)
@quick
@given(tables)
def test_added_rows_are_kept_exactly(form, rows):
    population = FORMS[form](rows)
    grammar = es.infer_grammar(population[:1], rng=0).add(population[1:])
    assert_same(grammar.expand(), population)


@methods
@quick
@given(st.lists(st.frozensets(st.integers(0, 9)), min_size=1, max_size=25).filter(any))
def test_no_pair_recurs_and_each_schema_is_used_twice(method, sets):
    grammar = es.infer_grammar(sets, method=method, rng=0)
    rules = grammar.rules
    bodies = rules.schemata.tolist() + rules.genotypes.tolist()
    pairs = Counter(pair for body in bodies for pair in combinations(sorted(body), 2))
    assert grammar.expand() == sets
    assert max(pairs.values(), default=1) == 1
    assert rules.useful().all()
    assert len(grammar.schemata) <= sum(max(len(row) - 1, 0) for row in sets) / 2  # Theorem 3.1


@quick
@given(tables)
def test_parsing_a_member_gives_its_own_rule(rows):
    grammar = es.infer_grammar(rows, rng=0)
    yields = grammar.rules.yields()
    for row, body in zip(rows, grammar.rules.genotypes.tolist()):
        expected = [grammar.alphabet.schema(yields[symbol].tolist()) for symbol in body]
        assert sorted(map(str, grammar.parse(row))) == sorted(map(str, expected))


@quick
@given(tables)
def test_adding_row_by_row_is_online_inference(rows):
    grammar = es.infer_grammar(rows[:1])
    for row in rows[1:]:
        grammar.add(row)
    assert grammar.schemata == es.infer_grammar(rows, method="online").schemata


def test_table_3_1_is_one_of_two_grammars_that_ties_allow():
    found = {tuple(texts(es.infer_grammar(["01100", "01000", "10100"], rng=i))) for i in range(40)}
    assert found == {("***00", "01*00"), ("***00", "**100", "01***")}


def test_the_entropy_of_the_worked_example_is_26_53_bits():
    grammar = es.infer_grammar(["1111", "1011", "0011"], method="online")
    grammars = [grammar, *(es.infer_grammar(grammar.expand(), rng=i) for i in range(10))]
    (example, *_) = (g for g in grammars if texts(g) == ["**11", "*011"])
    assert example.entropy == pytest.approx(26.53, abs=0.005)


def test_table_6_2_parses_to_s9_and_s12():
    def x(locus, bit):
        return 2 * (locus - 1) + bit

    firsts = [(1, 1), (3, 1), (1, 0), (3, 0), (5, 1), (7, 1), (5, 0), (7, 0)]
    bodies = [[x(i, bit), x(i + 1, bit)] for i, bit in firsts] + [
        [s, s + 1] for s in (16, 18, 20, 22)
    ]
    row = Sets.of_table(np.array([[x(i, i <= 4) for i in range(1, 9)]]))
    assert parsing.parse(Rules(16, Sets.of_table(np.array(bodies)), row), row) == [15 + 9, 15 + 12]


def test_online_inference_follows_section_7_2_3():
    assert texts(es.infer_grammar(["110011", "000000"], method="online")) == ["**00**"]
    grammar = es.infer_grammar(["111000", "111111", "000000", "111101"], method="online")
    assert grammar.to_frame()["schema"].tolist() == ["111***", "***000", "1111*1"]
    assert grammar.to_frame()["rule"]["s2"] == "s0, x3=1, x5=1"
    assert grammar.rules.genotypes.sizes.tolist() == [2, 2, 4, 2]
    assert grammar.rules.places.tolist() == [2, 3, 3, 3]


def test_distance_is_the_entropy_that_the_parse_adds():
    def bits(counts):
        return sum(count * log2(counts.total() / count) for count in (+counts).values())

    rng = np.random.default_rng(0)
    grammar, rows = (
        es.infer_grammar(rng.integers(2, size=(40, 9)), rng=0),
        rng.integers(3, size=(150, 9)),
    )
    rules, expected = grammar.rules, []
    counts = Counter([*rules.schemata.symbols, *rules.genotypes.symbols])
    counts.subtract(range(rules.terminals, rules.size))
    numbers = {label: number for number, label in enumerate(grammar.alphabet.labels)}
    for row in rows:
        parse = {numbers.get(label, label) for label in enumerate(row)}
        for schema, body in enumerate(map(set, rules.schemata.tolist()), rules.terminals):
            if body <= parse:
                parse = parse - body | {schema}
        expected.append(bits(counts + Counter(parse)) - bits(counts))
    assert grammar.distance(rows) == pytest.approx(expected)
    assert grammar.distance(rows[7]) == pytest.approx(expected[7])


def test_the_way_that_data_is_held_does_not_change_the_grammar():
    bits = np.random.default_rng(0).integers(2, size=(30, 12))
    frozen = np.asfortranarray(bits.repeat(2, axis=1))[:, ::2]
    frozen.flags.writeable = False
    forms = [
        frozen,
        bits > 0,
        bits / 1,
        bits.tolist(),
        list(bits),
        pd.DataFrame(bits),
        bits.astype(object),
    ]
    grammar = es.infer_grammar(bits, rng=0)
    for form in forms:
        assert es.infer_grammar(form, rng=0).schemata == grammar.schemata
        assert grammar.distance(form).tolist() == grammar.distance(bits).tolist()
    assert pickle.loads(pickle.dumps(grammar)).schemata == grammar.schemata


def test_a_dataframe_is_matched_by_column_name():
    frame = pd.DataFrame({"size": [1, 1, 2], "colour": ["red", "red", "blue"], "ripe": [True] * 3})
    grammar = es.infer_grammar(frame, rng=0)
    assert grammar.schemata == [{"size": 1, "colour": "red", "ripe": True}]
    distances = grammar.distance(frame).tolist()
    assert grammar.distance(frame.iloc[:, ::-1]).tolist() == distances
    for row in (
        frame.iloc[2][::-1],
        {"ripe": True, "size": 2, "colour": "blue"},
        [2, "blue", True],
    ):
        assert grammar.distance(row) == distances[2]


@pytest.mark.parametrize("form", ["array", "strings", "sets", "frame"])
def test_samples_are_new_valid_and_nearer_than_samples_drawn_site_by_site(form):
    rng = np.random.default_rng(0)
    rows = rng.integers(3, size=(60, 8)).repeat(3, axis=1)

    def hold(table):
        return (
            [set(enumerate(row)) for row in table.tolist()]
            if form == "sets"
            else FORMS[form](table)
        )

    grammar = es.infer_grammar(hold(rows), rng=0)
    samples = grammar.sample(100, rng=0)
    assert_same(samples, grammar.sample(100, rng=0))
    assert type(samples) is type(hold(rows))
    members, new = (np.array(x, object).tolist() for x in (hold(rows), samples))
    assert len(new) == 100
    assert all(len(row) == 24 and row not in members for row in new)
    by_site = hold(rng.permuted(rows, axis=0))
    assert grammar.distance(samples).mean() < grammar.distance(by_site).mean() / 2


def test_closeness_brings_samples_nearer():
    grammar = es.infer_grammar(np.random.default_rng(0).integers(2, size=(60, 30)), rng=0)
    far, near = (grammar.distance(grammar.sample(200, closeness=c, rng=0)).mean() for c in (0, 4))
    assert near < far


def test_sampling_warns_if_nothing_new_exists():
    with pytest.warns(UserWarning, match="repeat the population"):
        assert es.infer_grammar(["01", "01"]).sample(2) == ["01", "01"]


def test_displays_are_short_and_keep_text_as_text():
    rows = np.random.default_rng(0).choice(["<b>", "$\\bad{$"], (300, 20))
    grammar = es.infer_grammar(pd.DataFrame(rows).add_prefix("<i>$\\x$"), rng=0)
    html = grammar._repr_html_()
    assert "&lt;i&gt;" in html and "<i>" not in html and len(html) < 10_000
    grammar.plot().canvas.draw()
    plt.close("all")


@pytest.mark.parametrize("population", [["01"], [{1, 2}, {1, 2, 3}, set()], ["0110", "0111"]])
def test_tiny_grammars_display(population):
    grammar = es.infer_grammar(population)
    assert "g0" in grammar._repr_html_()
    assert len(grammar.to_frame()) == len(grammar.schemata)
    assert grammar.plot().axes[0].texts
    plt.close("all")


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ([], "empty"),
        (np.empty((3, 0)), "empty"),
        ([set()], "empty"),
        ([[0, 1], [1]], "ragged"),
        (["01", "1"], "ragged"),
        (np.array([[0, np.nan]]), "column 1 holds NaN"),
        (pd.DataFrame({"a": ["x", None]}), "column 'a' holds NaN"),
        (pd.DataFrame({"a": [1, None]}, dtype="Int64"), "column 'a' holds NaN"),
        (pd.DataFrame([[0, 1]], columns=["a", "a"]), "named 'a'"),
        (pd.DataFrame({"mass": np.linspace(0, 1, 50)}), "'mass' holds continuous.*bin"),
        (np.random.default_rng(0).random((5, 3)), "continuous"),
        ([0, 1, 1], "row 0 is 0"),
        (np.zeros((2, 2, 2)), "2-D array"),
        ("0101", "not str"),
        ([{1}, [1]], "mix"),
        ([[[1], [2]]], "cannot be a category"),
        (np.zeros((2, 5001)), "limit is 5,000"),
        (np.broadcast_to(0, (10**7, 100)), "limit is 10,000,000"),
    ],
)
def test_bad_populations_are_refused_by_cause(population, message):
    with pytest.raises((TypeError, ValueError), match=message):
        es.infer_grammar(population)


@pytest.mark.parametrize("use", ["parse", "distance", "add"])
@pytest.mark.parametrize(
    ("row", "message"), [([0, 1], "length 2.*length 3"), ("011", "text"), ([0, 1, np.nan], "NaN")]
)
def test_bad_rows_are_refused_and_change_nothing(use, row, message):
    grammar = es.infer_grammar([[0, 1, 1], [0, 1, 0]])
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(grammar, use)(row)
    assert grammar.expand() == [[0, 1, 1], [0, 1, 0]]


def test_a_series_is_matched_to_numbered_columns_by_name():
    frame = pd.DataFrame([[1, 2, 3]] * 2)
    assert es.infer_grammar(frame).parse(frame.iloc[0][[0, 2, 1]]) == [{0: 1, 1: 2, 2: 3}]


def test_added_rows_are_numbered_after_the_last_label():
    frame = pd.DataFrame([[1, 2]] * 2, index=[2, 3])
    assert es.infer_grammar(frame).add([1, 3]).expand().index.tolist() == [2, 3, 4]


def test_a_list_of_dicts_is_not_taken_for_one_row():
    with pytest.raises(ValueError, match=r"a DataFrame.*row 0 is \{'a'"):
        es.infer_grammar(pd.DataFrame({"a": [1, 1]})).distance([{"a": 1}])
