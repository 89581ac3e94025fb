import numpy as np
import pytest

import evostructure as es

B = [(-5, 5)] * 2
MIXED = es.Space({"a": es.Real(-5, 5), "b": es.Integer(-5, 5), "c": [0, 1]})


def bowl(x):
    return float(sum(value**2 for value in (x.values() if isinstance(x, dict) else x)))


def noisy(seed, f=bowl):
    noise = np.random.default_rng(seed)
    return lambda x: f(x) + noise.normal()


@pytest.mark.parametrize(("space", "budget"), [(B, 400), (es.Bits(12), 600), (MIXED, 60)], ids=repr)
def test_a_lucky_draw_never_reaches_the_target(space, budget):
    result = es.minimize(noisy(0), space, budget=budget, target=-1, rng=0)
    assert (result.success, result.nfev) == (False, budget)
    assert abs(result.fun - bowl(result.x)) < 3 * result.fun_se


def test_a_target_that_is_truly_passed_ends_a_noisy_run():
    result = es.minimize(noisy(0), B, budget=2000, target=3, rng=0)
    assert result.success and result.nfev < 500
    assert bowl(result.x) < 3


def test_two_standard_errors_cover_the_true_value_without_flattery():
    space, errors = es.Choices([range(-1, 2)]), []
    for seed in range(150):
        result = es.minimize(noisy(seed), space, budget=60, rng=seed)
        errors.append((result.fun - bowl(result.x)) / result.fun_se)
    assert 0.9 <= np.mean(np.abs(errors) < 2) < 1
    assert abs(np.mean(errors)) < 0.25


def test_a_small_noisy_space_spends_its_budget_on_telling_the_best_apart():
    def best(seed):
        f = noisy(seed, lambda x: -0.6 * (x[0] == 4))
        return es.minimize(f, es.Choices([range(6)]), budget=400, rng=seed).x[0]

    assert [best(seed) for seed in range(10)] == [4] * 10


def test_exact_values_cost_one_repeat_and_have_no_error():
    result = es.minimize(lambda x: bowl(x) / 7 + np.pi, MIXED, budget=30, rng=0)
    assert result.data[0].duplicated().sum() == 1
    assert (result.fun, result.fun_se) == (result.data[1].min(), 0)


@pytest.mark.parametrize(("space", "budget"), [(B, 60), (es.Bits(14), 2100), (MIXED, 20)], ids=repr)
def test_rounded_data_is_not_taken_for_noise(space, budget):
    def f(x):
        return bowl(x) / 7 + np.pi

    X, y = es.minimize(f, space, budget=30, rng=0).data
    data = X.drop_duplicates(), y[~X.duplicated()].round(2)
    assert es.minimize(f, space, budget=budget, data=data, rng=1).fun_se == 0


def test_a_noisy_run_that_is_cut_short_still_gives_an_estimate():
    result = es.minimize(noisy(0), B, budget=10**4, rng=0, callback=lambda r: r.nfev == 300)
    assert result.fun > result.data[1].min()
    assert abs(result.fun - bowl(result.x)) < 3 * result.fun_se


def test_a_campaign_notices_noise():
    optimizer, f = es.Optimizer([(-2, 2)] * 2, rng=0), noisy(0)
    for _ in range(8):
        plate = optimizer.ask(8)
        optimizer.tell(plate, [f(x) for x in plate.to_numpy()])
    result = optimizer.result()
    assert abs(result.fun - bowl(result.x)) < 3 * result.fun_se < 3
