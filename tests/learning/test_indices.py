"""Sobol's indices, their intervals and the shapes of effects, against analytic answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, make_friedman1

import evostructure as es

pytestmark = pytest.mark.filterwarnings("error")
SPACE = es.Space(
    {
        "rate": es.Real(1e-5, 1e-1, log=True),
        "layers": es.Integer(1, 8),
        "solvent": ["water", "ethanol", None],
    }
)


def mixed(point):
    return (np.log10(point["rate"]) + 3) * point["layers"] + 6 * (point["solvent"] is None)


# The three terms of `mixed` have the variances 4/3 · 4.5², 4/3 · 5.25 and 36 · 2/9.
MIXED_TOTALS = np.array([27 + 7, 7, 8]) / 42


def test_intervals_cover_the_true_indices_and_are_narrow():
    """For 2a + b + 3ab + noise on [−1, 1]⁴, the terms have the variances 4/3, 1/3 and 1."""
    truth = {"first": np.array([4, 1, 0, 0]) / 8, "total": np.array([7, 4, 0, 0]) / 8}
    covered, widths = [], []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        a, b, *_ = (X := rng.uniform(-1, 1, (80, 4))).T
        frame = es.analyze_samples(X, 2 * a + b + 3 * a * b + rng.normal(0, 0.5, 80)).to_frame()
        for index, true in truth.items():
            low, high = frame[f"{index}_low"], frame[f"{index}_high"]
            assert frame[index].between(low, high).all()
            covered += [*((low <= true) & (true <= high))]
            widths += [*(high - low)]
    assert np.mean(covered) > 0.88 and np.mean(widths) < 0.15


def test_diabetes_has_the_same_answer_for_any_seed_and_order():
    X, y = load_diabetes(return_X_y=True, as_frame=True)
    frame = es.analyze_samples(X, y, rng=1).to_frame().drop(columns="group")
    assert set(frame.total.nlargest(2).index) == {"bmi", "s5"}
    assert frame.total_low["sex"] > 0 and (frame.sensitivity > 0).all()
    other = es.analyze_samples(X.iloc[::-1, ::-1], y[::-1], rng=2).to_frame()
    pd.testing.assert_frame_equal(other.loc[frame.index, frame.columns], frame)


@pytest.mark.parametrize("seed", range(3))
def test_friedmans_link_is_never_called_absent(seed):
    found = es.analyze_samples(*make_friedman1(100, noise=1, random_state=seed))
    assert found.interactions[0, 1] != 0


def test_more_rows_settle_friedmans_pairs():
    found = es.analyze_samples(*make_friedman1(600, noise=1, random_state=0))
    assert found.pairs().values[:, :2].tolist() == [["x0", "x1"]]
    assert (found.interactions[5:] == 0).mean() > 0.9


def test_a_mixed_space_is_analysed_in_its_own_units():
    found = es.analyze(mixed, SPACE, budget=60, rng=0)
    assert (found.groups, found.nfev) == ([[0, 1], [2]], 60)
    np.testing.assert_allclose(found.to_frame().total, MIXED_TOTALS, atol=1e-6)
    rate, solvent = found.effect("rate"), found.effect("solvent")
    expected = 4.5 * (np.log10(rate.index.to_numpy(float)) + 3) + 2
    np.testing.assert_allclose(rate["mean"], expected, atol=1e-5)
    assert solvent["mean"].round(4).to_dict() == {"water": 0, "ethanol": 0, None: 6}
    surface = found.effect("layers", "rate")
    expected = np.outer(surface.index, np.log10(surface.columns.to_numpy(float)) + 3) + 2
    np.testing.assert_allclose(surface, expected.astype(float), atol=1e-5)


def test_a_band_holds_the_true_effect():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"heat": rng.uniform(300, 400, 200), "other": rng.random(200)})
    curve = es.analyze_samples(X, np.sin(X.heat / 20) + rng.normal(0, 0.2, 200)).effect("heat")
    true = np.sin(curve.index.to_numpy() / 20)
    assert ((curve.low < true) & (true < curve.high)).mean() > 0.8
    assert (curve.high - curve.low).mean() < 0.2


@pytest.mark.parametrize("space", [es.Bits(8), es.Choices([[0, 1]] * 8), [(0, 1)] * 8])
def test_a_small_budget_falls_back_on_the_surrogate(space):
    found = es.analyze(lambda x: 3.0 * x[0] * x[1] + x[2], space, budget=40, rng=0)
    assert found.pairs().values[:, :2].tolist() == [["x0", "x1"]]
    assert found.nfev == 40 and found.to_frame().total_high.iloc[3:].max() < 0.01


@pytest.mark.parametrize("budget", [60, 1000])
def test_single_precision_is_not_structure(budget):
    w = np.random.default_rng(0).normal(size=20).astype("f4")
    found = es.analyze(lambda x: float(w @ x.astype("f4")) / 3, es.Bits(20), budget=budget, rng=0)
    assert not found.interactions.any()


def test_a_result_and_its_journal_cost_no_evaluation(tmp_path):
    path = tmp_path / "run.sqlite"
    with pytest.raises(TypeError, match="y is missing"):
        es.analyze_samples(np.ones((20, 2)))
    optimizer = es.Optimizer(SPACE, rng=0, journal=path)
    plate = optimizer.ask(60)
    optimizer.tell(plate, [np.nan, *map(mixed, plate.to_dict("records")[1:])])
    result = optimizer.result()
    for found, error in [
        (es.analyze_samples(result), 1e-6),
        (es.analyze_samples(path, space=SPACE), 1e-6),
        (es.analyze_samples(es.read_journal(path)), 0.03),  # which must infer the bounds
    ]:
        assert (found.groups, found.nfev) == ([[0, 1], [2]], 0) and "1 failed" in found.message
        np.testing.assert_allclose(found.to_frame().total, MIXED_TOTALS, atol=error)
