"""What users of other optimisers run into, for every discrete method."""

import io
import signal
import subprocess
import sys

import numba
import numpy as np
import pandas as pd
import pytest

import evostructure as es

METHODS = ["auto", "schema_search", "ltga", "hybrid_ga"]
every_method = pytest.mark.parametrize("method", METHODS)
TRAP = es.problems.Trap(24, 4, rng=5)


class Recorded:
    def __init__(self, f=TRAP):
        self.f, self.points, self.values = f, [], []

    def __call__(self, x):
        self.points.append(x)
        self.values.append(self.f(x))
        return self.values[-1]


def same(a, b):
    return (a.fun, a.nfev, a.x.tolist()) == (b.fun, b.nfev, b.x.tolist()) and a.history.equals(
        b.history
    )


@every_method
@pytest.mark.parametrize("budget", [1, 2, 5, 26, 777, 2222])
def test_the_budget_is_hard_and_the_answer_is_the_best_value_seen(method, budget):
    f = Recorded()
    result = es.maximize(f, TRAP.space, budget=budget, method=method, rng=0)
    assert result.nfev == len(f.values) == budget
    assert TRAP(result.x) == result.fun == max(f.values)
    assert result.history.nfev.iloc[-1] == np.argmax(f.values) + 1


@every_method
def test_minimising_mirrors_maximising(method):
    high = es.maximize(TRAP, budget=2100, method=method, rng=1)
    low = es.minimize(lambda x: -TRAP(x), TRAP.space, budget=2100, method=method, rng=1)
    assert (low.fun, low.x.tolist()) == (-high.fun, high.x.tolist())


@every_method
def test_seed_zero_repeats_and_other_seeds_differ(method):
    def points(rng):
        es.maximize(f := Recorded(), TRAP.space, budget=2100, method=method, rng=rng)
        return np.array(f.points).tolist()

    assert points(0) == points(0) == points(np.random.default_rng(0)) != points(1)


@numba.njit
def jitted_twomax(x):
    return max(x.sum(), len(x) - x.sum())


@every_method
def test_every_kind_of_objective_gives_the_same_run(method):
    options = {"budget": 2100, "method": method, "rng": 3}
    built_in = es.maximize(es.problems.TwoMax(30), **options)
    plain = jitted_twomax.py_func
    for f in (jitted_twomax, plain, lambda x: np.float32(plain(x))):
        assert same(es.maximize(f, es.Bits(30), **options), built_in)
    batched = es.maximize(es.problems.TwoMax(30).__call__, es.Bits(30), vectorized=True, **options)
    assert same(batched, built_in) or (method == "auto" and batched.fun == 30)


@every_method
def test_a_target_ends_the_run_at_once(method):
    f = Recorded(es.problems.Trap(12))
    result = es.maximize(f, es.Bits(12), budget=10**5, target=4, method=method, rng=0)
    assert result.success
    assert f.values.index(4) + 1 == result.nfev == len(f.values)


@every_method
def test_nan_is_counted_and_never_the_answer(method):
    f = Recorded(lambda x: np.nan if x[0] and x[1] else x.sum())
    result = es.maximize(f, es.Bits(20), budget=2100, method=method, rng=0)
    assert result.fun == 19
    assert result.nfev == len(f.values)


@every_method
def test_a_run_of_nothing_but_nan_ends_and_says_so(method):
    result = es.minimize(lambda x: np.nan, es.Bits(20), budget=2100, method=method, rng=0)
    assert (result.x, result.success) == (None, False)
    assert "NaN" in result.message


@every_method
def test_infinities_are_ordinary_extreme_values(method):
    def f(x):
        return -np.inf if x[0] else np.inf if x[1:].all() else x.sum()

    options = {"budget": 2100, "method": method, "rng": 0}
    assert es.maximize(f, es.Bits(12), **options).fun == np.inf
    assert es.minimize(f, es.Bits(12), **options).fun == -np.inf
    assert es.minimize(lambda x: np.inf, es.Bits(12), **options).x is not None


@every_method
def test_the_objective_may_edit_or_keep_its_argument(method):
    def vandal(x):
        value = TRAP(x)
        x[:] = 7
        return value

    options = {"budget": 2100, "method": method, "rng": 0}
    kept = Recorded()
    assert same(
        es.maximize(vandal, TRAP.space, **options), es.maximize(kept, TRAP.space, **options)
    )
    assert TRAP(np.array(kept.points)).tolist() == kept.values


@every_method
@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), KeyboardInterrupt()])
def test_an_exception_is_the_users_own_and_carries_the_best_result(method, error):
    def failing(x):
        if len(f.values) == 150:
            raise error
        return TRAP(x)

    with pytest.raises(type(error)) as caught:
        es.maximize(f := Recorded(failing), TRAP.space, budget=2100, method=method, rng=0)
    assert caught.value is error
    assert TRAP(error.result.x) == error.result.fun == max(f.values)


def test_ctrl_c_stops_a_compiled_run():
    script = """
import signal
import evostructure as es
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts by ignoring it
signal.alarm(120)  # never hang
problem = es.problems.NK(200, 8)
es.maximize(problem, budget=10**5, method="hybrid_ga")
try:
    print(flush=True)
    es.maximize(problem, budget=10**15, method="hybrid_ga", population=10**5)
except KeyboardInterrupt as error:
    print(problem(error.result.x) == error.result.fun)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(2)
        run.send_signal(signal.SIGINT)
        assert run.stdout.read().split() == [b"True"]


@every_method
@pytest.mark.parametrize("n", [1, 2, 3])
def test_a_few_variables_work(method, n):
    assert es.maximize(sum, es.Bits(n), budget=200, method=method, rng=0).fun == n


@every_method
def test_choices_reach_the_function_as_the_users_own_values(method):
    space = es.Choices({"solvent": ["water", "ethanol"], "minutes": [5, 10, 20], "lid": [None]})

    def f(x):
        solvent, minutes, lid = x
        return (solvent == "ethanol") + (lid is None) - abs(minutes - 10)

    result = es.maximize(f, space, budget=100, method=method, rng=0)
    assert (result.x.tolist(), result.fun) == (["ethanol", 10, None], 2)


@every_method
def test_a_callback_sees_each_evaluation_and_can_stop_the_run(method):
    seen = []
    result = es.maximize(
        TRAP, budget=2100, method=method, rng=0, callback=lambda r: seen.append(r) or r.nfev == 70
    )
    assert [step.nfev for step in seen] == list(range(1, 71))
    assert (result.nfev, result.fun, result.success) == (70, seen[-1].fun, False)


@pytest.mark.parametrize(("progress", "shown"), [(True, True), (False, False), (None, False)])
def test_a_long_run_shows_a_bar_where_someone_is_watching(monkeypatch, progress, shown):
    monkeypatch.setattr("evostructure.objective.progress.QUIET", -1)
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    es.maximize(TRAP, budget=100, rng=0, progress=progress)
    assert ("evals" in sys.stderr.getvalue()) == shown


def test_the_convergence_plot_follows_the_history():
    result = es.maximize(TRAP, budget=2100, rng=0)
    x, y = result.plot().lines[0].get_data()
    assert (x[-1], y[-1]) == (2100, result.fun)
    assert y[:-1].tolist() == result.history.fun.tolist()


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"f": 3}, TypeError, "callable"),
        ({"space": None}, TypeError, "space is missing"),
        ({"space": 8}, ValueError, "Bits"),
        ({"space": es.Bits(10**6)}, ValueError, "at most"),
        ({"budget": 0}, ValueError, "budget"),
        ({"budget": 2.5}, ValueError, "budget"),
        ({"target": "high"}, ValueError, "target"),
        ({"f": lambda x: None}, TypeError, "one real number"),
        ({"f": lambda x: x}, TypeError, "one real number"),
        ({"f": lambda x: "1"}, TypeError, "one real number"),
        ({"f": TRAP}, ValueError, "does not fit"),
        ({"workers": 0}, ValueError, "workers"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, error, cause):
    with pytest.raises(error, match=cause):
        es.maximize(**{"f": sum, "space": es.Bits(8), "budget": 10} | arguments)


@pytest.mark.parametrize("wrap", [np.array, np.float16, np.uint8, lambda v: [v], pd.Series])
def test_any_single_number_is_a_value(wrap):
    assert es.maximize(lambda x: wrap(x.sum()), es.Bits(6), budget=20, rng=0).fun == 6
