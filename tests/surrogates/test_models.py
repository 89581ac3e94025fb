from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.base import clone
from sklearn.svm import SVR

from evostructure.learning.table import bases
from evostructure.learning.table.columns import observed
from evostructure.learning.table.expansion import Expansion, linear_terms, products
from evostructure.surrogates import perceptron, svr
from evostructure.surrogates.perceptron import Perceptron
from evostructure.surrogates.scaling import unit_range
from evostructure.surrogates.svr import PukSVR
from evostructure.surrogates.xmeans import XMeans

REGRESSORS = pytest.mark.parametrize("model", [Perceptron(rng=0), PukSVR()], ids=repr)
X = np.random.default_rng(0).integers(20, size=(40, 6))
y = X[:, 0] * X[:, 2]


@given(st.integers(2, 150), st.integers(1, 9), st.integers(0, 1000))
def test_puk_svr_agrees_with_libsvm(rows, n, seed):
    rng = np.random.default_rng(seed)
    X = unit_range(rng.random((rows, n)))
    y = unit_range(np.sin(5 * X).sum(axis=1) + rng.normal(0, 0.1, rows))
    gram = 1 / (1 + 4 * cdist(X, X, "sqeuclidean"))

    def loss(weights, predictions):
        return weights @ gram @ weights / 2 + np.maximum(abs(predictions - y) - 1e-3, 0).sum()

    theirs = SVR(kernel="precomputed", epsilon=1e-3, tol=1e-6).fit(gram, y)
    weights = np.bincount(theirs.support_, theirs.dual_coef_[0], rows)
    ours = PukSVR().fit(X, y)
    own = np.bincount(cdist(ours.support_vectors_, X).argmin(axis=1), ours.dual_coef_, rows)
    assert loss(own, ours.predict(X)) <= loss(weights, theirs.predict(gram)) + 1e-3 * rows
    np.testing.assert_allclose(ours.predict(X), theirs.predict(gram), atol=0.02)


@REGRESSORS
def test_constant_targets_single_rows_and_duplicates(model):
    assert (clone(model).fit(X, np.full(40, 7)).predict(X) == 7).all()
    assert clone(model).fit(X[:1], [3]).predict(X[:2]).tolist() == [3, 3]
    assert 0 <= clone(model).fit(np.ones((4, 2)), [0, 1, 1, 2]).predict([[1, 1]])[0] <= 2


@REGRESSORS
def test_the_form_of_the_data_does_not_matter(model):
    part = X[:, ::2]
    expected = clone(model).fit(part.astype(float), y).predict(part)
    for form in (part, part.tolist(), part.astype("f4"), pd.DataFrame(part)):
        np.testing.assert_array_equal(clone(model).fit(form, y).predict(form), expected)


@REGRESSORS
def test_training_in_bursts_changes_nothing(model, monkeypatch):
    expected = clone(model).fit(X, y).predict(X)
    monkeypatch.setattr(perceptron, "BURST", 1)
    monkeypatch.setattr(svr, "BURST", 1)
    np.testing.assert_allclose(clone(model).fit(X, y).predict(X), expected, atol=1e-6)


@REGRESSORS
def test_missing_values_are_refused(model):
    with pytest.raises(ValueError, match="NaN"):
        clone(model).fit([[0], [np.nan]], [0, 1])


def test_more_rounds_of_xmeans_find_more_than_four_clusters():
    centres = np.repeat([0, 8, 60, 68, 500, 508, 560, 568], 15)
    blobs = np.random.default_rng(0).normal(centres[:, None], 0.3, (120, 3))
    labels = XMeans(8, rounds=5, rng=0).fit_predict(blobs)
    assert len(set(labels)) == len(set(zip(labels, centres))) == 8
    assert len(XMeans(5, rounds=5, rng=0).fit(blobs).centres_) == 5


def test_xmeans_keeps_to_its_limit_and_survives_duplicates():
    blobs = np.random.default_rng(0).normal(np.repeat([0, 8, 60, 68], 15)[:, None], 1, (60, 3))
    assert [len(XMeans(most, rng=0).fit(blobs).centres_) for most in (2, 3, 9)] == [2, 3, 4]
    assert XMeans(rng=0).fit_predict(np.ones((5, 2))).tolist() == [0] * 5


@pytest.mark.parametrize("family", [bases.polynomials, bases.broken_lines])
def test_each_columns_functions_are_orthonormal(family):
    rng = np.random.default_rng(0)
    table = [rng.normal(size=200), *rng.choice(5, (2, 200), p=[0.6, *[0.1] * 4]), np.ones(200)]
    columns = [observed(x * 1.0, np.asarray, i == 2) for i, x in enumerate(table)]
    basis = bases.basis(columns, bases.degrees(columns, table[0]), family)
    assert np.bincount(basis.column, minlength=4)[1:].tolist() == [4, 4, 0]
    for column in range(3):
        own = np.vstack([np.ones(200), basis.values[basis.column == column]])
        np.testing.assert_allclose(own @ own.T / 200, np.eye(len(own)), atol=1e-8)


def test_an_expansion_is_the_least_squares_fit_of_the_true_terms():
    rng = np.random.default_rng(0)
    columns = [observed(x, np.asarray, False) for x in rng.random((5, 300))]
    basis = bases.basis(columns, [6] * 5, bases.polynomials)
    first = np.flatnonzero(basis.degree == 1).tolist()
    terms = [(), (first[0] + 2,), (first[1], first[2] + 1), (first[0], first[3], first[4])]
    design = products(basis, terms)
    target = design.sum(axis=0)
    model = Expansion(basis, target, [(), *linear_terms(basis, 10)], 1e-13).grown()
    assert sorted(model.terms) == sorted(terms)
    noisy = target + rng.normal(size=300)
    expected = np.linalg.lstsq(design.T, noisy)[0]
    np.testing.assert_allclose(Expansion(basis, noisy, terms, 1e-13).weights, expected)


@pytest.mark.parametrize("units", [1, 7, 8, 9, 20])
def test_training_is_plain_backpropagation_for_any_number_of_units(units):
    rng = np.random.default_rng(units)
    rows, targets = np.c_[rng.uniform(-1, 1, (30, 5)), np.ones(30)], rng.uniform(-1, 1, 30)
    hidden, output, rates = rng.normal(size=(units, 6)), rng.normal(size=units + 1), [0.1, 0.05]
    trained = hidden.copy(), output.copy()
    perceptron.train(*trained, rows, targets, np.array(rates))

    hidden_step = output_step = 0
    for rate, (row, target) in product(rates, zip(rows, targets)):
        signal = np.append(expit(hidden @ row), 1)
        error = rate * (target - output @ signal)
        deltas = (error * output * signal * (1 - signal))[:-1]
        hidden_step = np.outer(deltas, row) + 0.2 * hidden_step
        output_step = error * signal + 0.2 * output_step
        hidden, output = hidden + hidden_step, output + output_step
    np.testing.assert_allclose(trained[0], hidden, atol=1e-10)
    np.testing.assert_allclose(trained[1], output, atol=1e-10)


@pytest.mark.parametrize("rows", [0, 1, 10])
def test_the_room_for_kernel_rows_changes_nothing(rows, monkeypatch):
    expected = PukSVR().fit(X, y).predict(X)
    monkeypatch.setattr(svr, "KEPT", rows * len(y))
    np.testing.assert_array_equal(PukSVR().fit(X, y).predict(X), expected)
