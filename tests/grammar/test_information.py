import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.datasets import load_iris
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.utils.estimator_checks import parametrize_with_checks

import evostructure as es
from evostructure.grammar.information import MODELS, per_site_entropy

models = pytest.mark.parametrize("model", MODELS)


def modules(seed, rows=100):
    rng = np.random.default_rng(seed)
    return rng.integers(2, size=(rows, 10)).repeat(5, axis=1)


@models
@pytest.mark.parametrize("alleles", [2, 4, [2, 9] * 15])
def test_noise_over_any_alphabet_has_no_information(model, alleles):
    noise = np.random.default_rng(0).integers(alleles, size=(20, 150, 30))
    found = [es.pmic(rows, model=model, baselines=3, rng=i) for i, rows in enumerate(noise)]
    assert np.mean(found) == pytest.approx(0, abs=0.01)


def test_modules_are_as_informative_as_in_table_6_1():
    population = modules(0) ^ np.random.default_rng(1).integers(2, size=50)
    found = {model: es.pmic(population, model=model, rng=0) for model in MODELS}
    published = {"schema_grammar": 0.796, "deflate": 0.425, "per_site_entropy": -0.001}
    assert found == pytest.approx(published, abs=0.03)


@models
def test_pmic_does_not_depend_on_what_values_are_called(model):
    bits = modules(0)
    named = pd.DataFrame(np.array(["no", "yes"])[bits])
    assert es.pmic(named, model=model, rng=0) == es.pmic(bits, model=model, rng=0)


def test_a_wider_alphabet_makes_the_same_rows_more_informative():
    noise = np.random.default_rng(0).integers(2, size=(400, 10))
    assert es.pmic(noise, model="per_site_entropy", alleles=4) == pytest.approx(0.5, abs=0.01)
    assert es.pmic(np.ones((20, 10)), model="per_site_entropy") == pytest.approx(1)


def test_per_site_entropy_agrees_with_scipy():
    alleles = np.random.default_rng(0).integers(3, size=(20, 6))
    expected = sum(entropy(np.bincount(column), base=2) for column in alleles.T)
    assert per_site_entropy(alleles, None) == pytest.approx(20 * expected)


def test_sets_are_compared_with_random_sets_of_their_sizes():
    rng = np.random.default_rng(0)
    noise = [set(rng.choice(60, rng.integers(20))) for _ in range(200)]
    assert es.pmic(noise, rng=0) == pytest.approx(0, abs=0.02)
    assert es.pmic([set(np.flatnonzero(row)) for row in modules(0)], rng=0) > 0.7


def test_populations_with_the_same_modules_share_more_information():
    unrelated = modules(2, 60)[:, np.random.default_rng(0).permutation(50)]
    same, other = (es.mutual_information(modules(0), b, rng=0) for b in (modules(1, 60), unrelated))
    assert same > other
    copy = es.mutual_information(modules(0), modules(0), relative=True, rng=0)
    assert es.mutual_information(modules(0), modules(1), relative=True, rng=0) < copy < 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: es.pmic(modules(0), model="gzip"), "unknown model"),
        (lambda: es.pmic(modules(0, 1)), "two rows"),
        (lambda: es.pmic(modules(0), alleles=1), "no fewer"),
        (lambda: es.pmic([{1}, {2}], model="deflate"), "sets have no columns"),
        (lambda: es.mutual_information(["01"], ["011"]), "length 3"),
        (lambda: es.GrammarClassifier().fit(*load_iris(return_X_y=True)), "bin it"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@parametrize_with_checks([es.GrammarClassifier(n_grammars=2)])
def test_the_classifier_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def test_the_classifier_learns_a_parity_that_no_single_column_shows():
    X = np.random.default_rng(0).integers(2, size=(400, 4))
    frame, y = pd.DataFrame(np.array(["a", "b"])[X]).add_prefix("c"), X[:, 0] ^ X[:, 1]
    assert cross_val_score(es.GrammarClassifier(random_state=0), frame, y, cv=2).mean() > 0.95


def test_the_classifier_follows_a_binning_step():
    steps = KBinsDiscretizer(encode="ordinal", strategy="uniform"), es.GrammarClassifier(3, 0)
    assert cross_val_score(make_pipeline(*steps), *load_iris(return_X_y=True)).mean() > 0.85


@pytest.mark.parametrize(
    "dress",
    [
        lambda a: a.astype(str).astype("category"),
        lambda a: a.map({0: "no", 1: "yes"}).astype("category"),
        lambda a: a.astype("Int64") + 2**60,
        lambda a: pd.to_datetime(a, unit="D"),
    ],
)
def test_the_classifier_keeps_the_values_of_mixed_columns(dress):
    plain = pd.DataFrame(np.random.default_rng(0).integers(2, size=(40, 3)), columns=[*"abc"])
    mixed = plain.assign(a=dress(plain.a), b=plain.b > 0, c=plain.c / 2)
    fit = lambda X: es.GrammarClassifier(random_state=0).fit(X, plain.a).distances(X)  # noqa: E731
    assert np.array_equal(fit(mixed), fit(plain))


def test_the_classifier_names_a_column_with_a_missing_value():
    frame = pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": ["x", "y"]})
    with pytest.raises(ValueError, match="column 'a' holds NaN"):
        es.GrammarClassifier().fit(frame, [0, 1])
