import itertools
import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from distributed import Client

import evostructure as es
from evostructure.objective.evaluator import Evaluator

B = [(-5, 5)] * 2
MIXED = es.Space({"a": es.Real(-5, 5), "b": es.Integer(0, 9), "c": ["x", "y"]})


def draws(workers, f=None):
    noise = np.random.default_rng(0)
    with Evaluator(f or (lambda x: noise.normal()), B, budget=40, rng=0, workers=workers) as run:
        return run.values(np.zeros((40, 2))).tolist()


def test_workers_draw_independent_numbers_that_a_seed_repeats():
    first = draws(2)
    assert len(set(first)) == 40
    assert draws(3) == first


def test_the_maps_of_a_pool_and_of_a_dask_client_work():
    with multiprocessing.get_context("forkserver").Pool(2) as pool:
        assert len(set(draws(pool.map))) == 40
    options = {"processes": False, "protocol": "tcp://", "dashboard_address": None}
    with Client(n_workers=1, threads_per_worker=2, host="127.0.0.1", **options) as client:
        assert len(set(draws(client.map))) == 40


@pytest.mark.parametrize("space", [B, es.Bits(30), es.Choices([range(9)] * 4), MIXED], ids=repr)
def test_every_space_gets_real_batches(space):
    def f(x):
        return x["a"] ** 2 + x["b"] if space is MIXED else ((x - 1) ** 2).sum(axis=-1)

    sizes = []
    result = es.minimize(
        lambda X: sizes.append(len(X)) or f(X), space, budget=96, rng=0, vectorized=True
    )
    assert sum(sizes) == result.nfev > 3 * len(sizes)
    assert f(result.x) == result.fun


def test_the_order_in_which_workers_finish_changes_nothing():
    def outcome(delays):
        def f(x):
            time.sleep(next(delays))
            return x["a"] ** 2 + x["b"]

        with ThreadPoolExecutor(3) as threads:
            return es.minimize(f, MIXED, budget=18, rng=0, workers=threads.map).data[0]

    assert outcome(itertools.repeat(0)).equals(outcome(itertools.cycle([0.02, 0.01, 0])))


def test_calls_that_are_running_when_another_fails_are_kept(tmp_path):
    def f(x):
        time.sleep(0.2 * x[0])
        return 1 / int(x[0])

    with ThreadPoolExecutor(3) as threads, pytest.raises(ZeroDivisionError) as caught:
        run = Evaluator(f, B, budget=9, workers=threads.map, journal=tmp_path / "run")
        with run:
            run.values(np.array([[1, 0], [0, 0], [2, 0], [3, 0]]))
    assert sorted(es.read_journal(tmp_path / "run").fun) == [0.5, 1]
    assert caught.value.result.nfev == 2


def test_values_behind_a_hung_call_survive_a_kill_and_no_worker_does(tmp_path):
    script = """
import sys, time, numpy as np
from evostructure.objective.evaluator import Evaluator
def f(x):
    if x[0] in (0, 9):
        print(flush=True)
        time.sleep(100)
    return x[0]
with Evaluator(f, [(0, 9)], budget=10, workers=2, journal=sys.argv[1]) as run:
    run.values(np.arange(10.0)[:, None])
"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "run"], stdout=-1) as parent:
        parent.stdout.read(2)
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        parent.stdout.read()  # ends when no process holds the pipe
    assert es.read_journal(tmp_path / "run").fun.tolist() == list(range(1, 9))
    _, alive = psutil.wait_procs(children, timeout=1)
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
