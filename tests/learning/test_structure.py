import tracemalloc

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array

from evostructure import Structure


@given(st.integers(1, 20), st.integers(0, 1000))
def test_the_sparse_form_equals_the_dense_one(n, seed):
    rng = np.random.default_rng(seed)
    some, others = rng.random(n) < 0.3, rng.permutation(n)[: n // 2]
    i, j = np.nonzero(np.tril(rng.random((n, n)) < 0.2, -1))
    stored = rng.choice([0, np.nan, 1, 2], len(i))
    dense = np.zeros((n, n))
    dense[np.ix_(some, others)] = dense[np.ix_(others, some)] = np.nan
    dense[i, j] = dense[j, i] = stored
    np.fill_diagonal(dense, 0)

    sparse = coo_array((stored, (i, j)), (n, n))
    for found in (
        Structure(sparse, np.ones(n), nfev=1, message="", untested=[(some, others)]),
        Structure(dense, np.ones(n), nfev=1, message=""),
    ):
        np.testing.assert_array_equal(found.interactions, dense)
        assert found.to_frame().untested.tolist() == np.isnan(dense).sum(axis=1).tolist()
        assert found.to_frame().partners.tolist() == (dense > 0).sum(axis=1).tolist()
        assert 2 * found.pairs().strength.sum() == np.nansum(dense)


def test_ten_thousand_variables_need_no_matrix():
    n, everything = 10_000, slice(None)
    chain = coo_array((np.ones(n - 1), (np.arange(1, n), np.arange(n - 1))), (n, n))
    tracemalloc.start()
    found = Structure(chain, np.ones(n), nfev=1, message="", untested=[(everything, everything)])
    text, frame = repr(found), found.to_frame()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "in 1 group, 9,999 interacting pairs, 49,985,001 untested, 1 evaluation." in text
    assert frame.untested.iloc[0] == n - 2 and peak < n * n
