import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import evostructure as es

every_method = pytest.mark.parametrize("method", ["auto", "schema_search", "ltga", "hybrid_ga"])
GLASS = es.problems.SpinGlass(5, rng=2)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run #1?.sqlite"


def run(calls, **options):
    def costly(x):
        calls.append(tuple(x))
        return GLASS(x)

    result = es.maximize(costly, GLASS.space, **{"budget": 400} | options)
    return result.x.tolist(), result.fun, result.nfev, result.history.to_numpy().tolist()


@every_method
def test_the_same_call_replays_without_calling_the_function(path, method):
    first, again = (
        run([], journal=path, method=method),
        run(calls := [], journal=path, method=method),
    )
    assert first == again
    assert not calls


@every_method
def test_a_killed_run_ends_as_an_unbroken_one_would(path, method):
    script = f"""
import itertools, os, signal, sys
import evostructure as es
glass, calls = es.problems.SpinGlass(5, rng=2), itertools.count()
def costly(x):
    if next(calls) == 123:
        os.kill(os.getpid(), signal.SIGKILL)
    return glass(x)
es.maximize(costly, glass.space, budget=400, rng=0, method={method!r}, journal=sys.argv[1])
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -9
    paid = {tuple(row) for row in es.read_journal(path).drop(columns="fun").to_numpy()}
    assert len(es.read_journal(path)) == 123
    assert run(calls := [], journal=path, method=method) == run([], method=method, rng=0)
    assert paid.isdisjoint(calls)


@every_method
def test_a_larger_budget_pays_for_no_recorded_point_again(path, method):
    run(first := [], journal=path, method=method, rng=0)
    longer = run(second := [], journal=path, method=method, rng=0, budget=900)
    assert set(first).isdisjoint(second)
    assert longer == run([], method=method, rng=0, budget=900)


def test_an_analysis_resumes_too(path):
    first = es.analyze(GLASS, budget=1000, journal=path)
    again = es.analyze(GLASS, budget=1000, journal=path)
    assert len(es.read_journal(path)) == first.nfev == again.nfev
    assert np.array_equal(first.interactions, again.interactions)


@pytest.mark.parametrize(
    ("f", "space", "cause"),
    [(max, es.Bits(5), "objective sum"), (sum, es.Bits(6), "space"), (sum, [(0, 1)] * 5, "space")],
)
def test_another_runs_journal_is_refused_and_left_untouched(path, f, space, cause):
    es.maximize(sum, es.Bits(5), budget=10, journal=path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=cause):
        es.maximize(f, space, budget=10, journal=path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_partials_with_other_arguments_do_not_answer_for_each_other(path):
    f, other = partial(sum, start=1), partial(sum, start=2)
    for _ in range(2):
        es.maximize(f, es.Bits(5), budget=10, journal=path)
    with pytest.raises(ValueError, match="belongs to the objective"):
        es.maximize(other, es.Bits(5), budget=10, journal=path)


@pytest.mark.parametrize("kind", ["text", "database", "newer"])
def test_a_file_of_another_kind_is_refused_and_left_untouched(path, kind):
    if kind == "text":
        path.write_text("my notes, which matter to me")
    else:
        if kind == "newer":
            es.maximize(sum, es.Bits(5), budget=10, journal=path)
        with closing(sqlite3.connect(path)) as database:
            database.executescript("CREATE TABLE mine (x); PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(ValueError, match="journal"):
        es.maximize(sum, es.Bits(5), budget=10, journal=path)
    assert path.read_bytes() == before


def test_the_table_holds_the_users_names_options_and_values(path):
    space = es.Choices({"it's; --": ["a'b", "<c>"], "fun": [1, 2, 3]})
    values = {1: np.nan, 2: -np.inf, 3: 0.1}
    calls = []
    es.maximize(lambda x: calls.append(x) or values[x[1]], space, budget=9, journal=path)
    table = es.read_journal(path)
    assert table.columns.tolist() == ["it's; --", "fun", "fun"]
    assert table.iloc[:, :2].to_numpy().tolist() == [x.tolist() for x in calls]
    np.testing.assert_array_equal(table.iloc[:, 2], [values[x[1]] for x in calls])


def test_a_journal_of_format_1_opens_whole(path):
    shutil.copy(Path(__file__).with_name("format_1.sqlite"), path)
    table = es.read_journal(path)
    assert len(table) == 8
    assert table.fun.tolist() == table[["x0", "x1", "x2"]].sum(axis=1).tolist()
    assert es.maximize(sum, es.Bits(3), budget=8, journal=path).fun == 3
    assert es.read_journal(path).equals(table)
