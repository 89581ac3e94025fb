import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evostructure as es

every_method = pytest.mark.parametrize("method", ["auto", "schema_search", "ltga", "hybrid_ga"])
GLASS = es.problems.SpinGlass(5, rng=2)
B = [(-5, 5)] * 2
CHECKS = 3


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run #1?.sqlite"


def run(calls, **options):
    def costly(x):
        calls.append(tuple(x))
        return GLASS(x)

    result = es.maximize(costly, GLASS.space, **{"budget": 2100} | options)
    return result.x.tolist(), result.fun, result.nfev, result.history.to_numpy().tolist()


def bowl(x, centre=1):
    return ((x - centre) ** 2).sum()


def refused(path, cause, attempt, error=ValueError):
    before = path.read_bytes()
    with pytest.raises(error, match=cause):
        attempt()
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@every_method
def test_the_same_call_again_costs_only_the_checks(path, method):
    assert run([], journal=path, method=method) == run(calls := [], journal=path, method=method)
    assert len(calls) <= CHECKS


@pytest.mark.parametrize("method", ["auto", "ltga"])
def test_a_copy_of_a_killed_runs_file_ends_as_an_unbroken_run_would(path, method):
    script = f"""
import itertools, os, signal, sys
import evostructure as es
glass, calls = es.problems.SpinGlass(5, rng=2), itertools.count()
def costly(x):
    if next(calls) == 123:
        os.kill(os.getpid(), signal.SIGKILL)
    return glass(x)
es.maximize(costly, glass.space, budget=2100, rng=0, method={method!r}, journal=sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -9
    copy = shutil.copy(path, path.with_name("copy.sqlite"))
    assert len(es.read_journal(copy)) == 123
    for file in (path, copy):
        assert run(calls := [], journal=file, method=method) == run([], method=method, rng=0)
        assert len(es.read_journal(file)) == 2100
        assert len(calls) <= 2100 - 123 + CHECKS


@every_method
def test_a_larger_budget_pays_for_no_recorded_point_again(path, method):
    shorter = run(first := [], journal=path, method=method, rng=0)
    longer = run(second := [], journal=path, method=method, rng=0, budget=3000)
    assert set(first).isdisjoint(second[CHECKS:])
    assert longer[1] >= shorter[1]
    assert len(es.read_journal(path)) <= longer[2] == 3000


@pytest.mark.parametrize("budget", [1, 100, 130])
def test_another_seed_or_budget_loses_nothing(path, budget):
    first = es.minimize(bowl, B, budget=100, rng=0, journal=path)
    again = es.minimize(bowl, B, budget=budget, rng=1, journal=path)
    assert again.fun <= first.fun
    assert again.nfev == budget
    assert len(es.read_journal(path)) == max(budget, 100)


def test_an_analysis_resumes_too(path):
    first = es.analyze(GLASS, budget=1000, journal=path)
    again = es.analyze(GLASS, budget=1000, journal=path)
    assert len(es.read_journal(path)) == first.nfev == again.nfev
    assert np.array_equal(first.interactions, again.interactions)


@pytest.mark.parametrize(
    ("f", "space", "cause"),
    [
        (partial(bowl, centre=-3), B, "objective has changed"),
        (lambda x: bowl(x) * (1 + 1e-7), B, "objective has changed"),
        (lambda x: min(bowl(x), 0.5), B, "objective has changed"),
        (lambda x: np.nan, B, "objective has changed"),
        (bowl, [(-5, 6)] * 2, "space"),
        (bowl, {"a": (-5, 5), "b": (-5, 5)}, "space"),
        (bowl, es.Bits(2), "space"),
    ],
)
def test_another_runs_journal_is_refused_and_left_untouched(path, f, space, cause):
    es.minimize(bowl, B, budget=30, rng=0, journal=path)
    refused(path, cause, lambda: es.minimize(f, space, budget=60, journal=path))


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_objective_resumes_unless_it_has_changed(path, seed):
    noise, calls = np.random.default_rng(seed), []

    def noisy(x, centre=1):
        calls.append(x)
        return bowl(x, centre) + noise.normal(0, 0.3)

    first = es.minimize(noisy, B, budget=60, rng=seed, journal=path)
    again = es.minimize(noisy, B, budget=60, journal=path)
    assert len(calls) <= 60 + CHECKS
    assert (again.fun, again.fun_se) == (first.fun, first.fun_se)
    changed = partial(noisy, centre=-2)
    refused(path, "changed", lambda: es.minimize(changed, B, budget=90, journal=path))


def test_a_second_run_on_a_journal_in_use_is_refused_but_may_read(path):
    def intrude(result):
        assert len(es.read_journal(path)) >= result.nfev
        with pytest.raises(ValueError, match="in use"):
            es.minimize(bowl, B, budget=5, journal=path)

    assert es.minimize(bowl, B, budget=5, journal=path, callback=intrude).nfev == 5
    assert len(es.read_journal(path)) == 5
    assert list(path.parent.iterdir()) == [path]


def edit(script):
    def damage(path):
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_text("my notes, which matter to me"), "not a"),
        (lambda path: os.truncate(path, 1), "damaged"),
        (lambda path: os.truncate(path, 100), "damaged"),
        (lambda path: os.truncate(path, path.stat().st_size - 4096), "damaged"),
        (edit("PRAGMA application_id = 7"), "not an evostructure journal"),
        (edit("PRAGMA user_version = 99"), "upgrade"),
        (edit("DELETE FROM run"), "damaged"),
        (edit("UPDATE evaluations SET point = x'00' WHERE id = 2"), "damaged"),
        (edit("UPDATE evaluations SET value = 'high' WHERE id = 2"), "damaged"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_and_left_untouched(path, damage, cause):
    es.minimize(bowl, B, budget=5, journal=path)
    damage(path)
    refused(path, cause, lambda: es.minimize(bowl, B, budget=10, journal=path))
    refused(path, cause, lambda: es.Optimizer(B, journal=path))
    refused(path, cause, lambda: es.read_journal(path))


def test_a_read_only_journal_can_be_read_and_no_more(path):
    es.minimize(bowl, B, budget=5, journal=path)
    path.chmod(0o444)
    refused(
        path, "read-only", lambda: es.minimize(bowl, B, budget=9, journal=path), PermissionError
    )
    assert len(es.read_journal(path)) == 5


def test_the_table_holds_the_users_names_options_and_values(path):
    space = es.Choices({"it's; --": ["a'b", "<c>", None], "fun": [1, 2, 3]})
    values = {1: np.nan, 2: -np.inf, 3: 0.1}
    calls = []
    es.maximize(lambda x: calls.append(x) or values[x[1]], space, budget=9, journal=path)
    table = es.read_journal(path)
    assert table.columns.tolist() == ["it's; --", "fun", "fun"]
    assert table.iloc[:, :2].to_numpy().tolist() == [x.tolist() for x in calls]
    np.testing.assert_array_equal(table.iloc[:, 2], [values[x[1]] for x in calls])


def test_data_is_stored_once_costs_no_budget_and_can_be_corrected(path):
    X = [[4, 4], [3, 3]]
    for y in ([-7, 8], [-7, 8], [18, 8]):
        result = es.minimize(bowl, B, budget=1, data=(X, y), journal=path)
        assert len(es.read_journal(path)) == 3
        assert result.fun == min(es.read_journal(path).fun) <= min(y)
    assert result.fun >= 0


def test_a_journal_of_format_1_opens_whole(path):
    shutil.copy(Path(__file__).with_name("format_1.sqlite"), path)
    table = es.read_journal(path)
    assert len(table) == 8
    assert table.fun.tolist() == table[["x0", "x1", "x2"]].sum(axis=1).tolist()
    refused(path, "changed", lambda: es.maximize(max, es.Bits(3), budget=8, journal=path))
    assert es.maximize(sum, es.Bits(3), budget=8, journal=path).fun == 3
    assert es.read_journal(path).equals(table)
    assert es.Optimizer(es.Bits(3), maximize=True, journal=path).result().fun == 3
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_a_journal_of_format_2_opens_whole(path):
    shutil.copy(Path(__file__).with_name("format_2.sqlite"), path)
    space = es.Space(
        {"rate": es.Real(1e-5, 0.1, log=True), "n": es.Integer(-3, 8), "s": ["a", None]}
    )
    told = {"rate": [0.001, 0.03], "n": [-2, 8], "s": pd.Series(["a", None], dtype=object)}
    expected = pd.DataFrame(told | {"fun": [1.5, np.nan]})
    pd.testing.assert_frame_equal(es.read_journal(path).reset_index(drop=True), expected)
    optimizer = es.Optimizer(space, journal=path)
    assert len(optimizer.pending) == 3
    assert optimizer.result().x == {"rate": 0.001, "n": -2, "s": "a"}
