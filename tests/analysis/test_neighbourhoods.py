"""The worked example of Oliwa's chapter 5."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evostructure.analysis.neighbourhoods import conjunction, list_view, set_view, structure_matrix


def digits(text):
    return [list(map(int, word)) for word in text.split()]


TABLE_5_1 = digits("0100000 1010000 0101000 0010111 0001011 0001101 0001110")


def test_tables_5_2_to_5_4():
    assert list_view(TABLE_5_1) == [
        digits("01 102 213 32456 4356 5346 6345"),
        digits("012 1023 2013456 312456 42356 52346 62345"),
        digits("0123456 1023456 2013456 3012456 4012356 5012346 6012345"),
    ]


def test_table_5_5():
    levels = digits("01 102 213 32456 4356"), digits("012 1023 0123456 123456 23456")
    assert set_view(TABLE_5_1) == [list(map(frozenset, level)) for level in levels]


def test_tables_5_6_to_5_9():
    levels = np.array(digits("0123333 0012333 0001222 0000111 0000011 0000001 0000000"))
    upper = np.array([0, 1, 1 / 2, 1 / 4])[levels]
    expected = upper + upper.T + np.diag(np.arange(7))
    np.testing.assert_array_equal(structure_matrix(TABLE_5_1, np.arange(7)), expected)


@given(st.integers(1, 12), st.integers(0, 1000))
def test_levels_follow_figure_5_4_and_masks_are_partitions_within_components(n, seed):
    linked = np.triu(np.random.default_rng(seed).random((n, n)) < 0.2, 1)
    linked |= linked.T
    sets = [{gene, *np.flatnonzero(row)} for gene, row in enumerate(linked)]
    for level in list_view(linked):
        assert list(map(set, level)) == sets
        last, sets = sets, [set().union(*(s for s in sets if gene in s)) for gene in range(n)]
    assert sets == last
    mask = conjunction(linked, seed)
    assert sorted(gene for part in mask for gene in part) == list(range(n))
    assert all(set(part) <= sets[part[0]] for part in mask)


def test_bad_shapes():
    with pytest.raises(ValueError, match="square"):
        list_view([[0, 1]])
    with pytest.raises(ValueError, match="7 genes"):
        structure_matrix(TABLE_5_1, [1, 2])
