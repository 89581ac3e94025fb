import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from distributed import KilledWorker

from compendium import cluster, imports, trials
from compendium.experiment import Experiment
from compendium.trials import run_trials

SETTINGS = [{"size": size, "run": run} for size in (2, 40) for run in range(6)]
NOTEBOOK = """
import os
import numpy as np

def trial(rng, size, run):
    with open(LOG, "a") as log:
        print(os.getpid(), file=log)
    interrupt(size, run)
    return {"value": scaled(np.linalg.eigvalsh(np.cov(rng.random((size, 99))))[-1])}

def scaled(value):
    return SCALE * value

def interrupt(size, run):
    pass

SCALE = 1
"""
KILL_ONCE = """
def interrupt(size, run):
    if (size, run) == (40, 1) and not os.path.exists(LOG + ".killed"):
        open(LOG + ".killed", "w").close()
        os.kill(os.getpid(), 9)
"""


def notebook(folder, edit=""):
    """The trial as a notebook defines it, with more cells run after it."""
    scope = {"__name__": "__main__", "LOG": str(folder / "calls")}
    exec(NOTEBOOK + edit, scope)
    return scope["trial"]


def table(folder, edit="", settings=SETTINGS, workers=1, **options):
    folder.mkdir(exist_ok=True)
    trial, cache = notebook(folder, edit), folder / "trials.sqlite"
    return run_trials(trial, settings, workers=workers, cache=cache, **options)


def callers(folder):
    return [int(pid) for pid in (folder / "calls").read_text().split()]


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    return table(tmp_path_factory.mktemp("serial"))


def test_each_setting_has_its_own_seed_in_any_order(serial, tmp_path):
    assert serial.value.is_unique
    assert table(tmp_path, settings=SETTINGS[::-2]).value.tolist() == serial.value[::-2].tolist()


def test_results_do_not_depend_on_the_number_of_workers(serial, tmp_path):
    assert table(tmp_path, workers=2).equals(serial)
    assert os.getpid() not in callers(tmp_path)


def test_a_trial_may_return_several_rows(tmp_path):
    def trial(rng, size):
        return [{"step": step} for step in range(size)]

    rows = run_trials(trial, [{"size": 2}, {"size": 1}], workers=1, cache=tmp_path / "cache")
    assert rows.equals(pd.DataFrame({"size": [2, 2, 1], "step": [0, 1, 0]}))


@pytest.mark.parametrize(
    ("edit", "reruns"),
    [
        ("UNUSED = 3", False),
        ("SCALE = 2", True),
        ("def scaled(value): return -value", True),
        (NOTEBOOK.replace("99", "98"), True),
    ],
)
def test_trials_rerun_only_when_what_they_use_is_edited(edit, reruns, serial, tmp_path):
    table(tmp_path)
    assert table(tmp_path, edit).equals(serial) != reruns
    assert len(callers(tmp_path)) == len(SETTINGS) * (1 + reruns)


@pytest.mark.parametrize("host", ["notebook", "script"])
@pytest.mark.parametrize(
    ("file", "addition", "reruns"),
    [
        ("used.py", "OTHER = 2", True),
        ("indirect.py", "OTHER = 2", True),
        ("used.py", "# a comment", False),
        ("unused.py", "OTHER = 2", False),
    ],
)
def test_trials_follow_the_files_they_import(host, file, addition, reruns, tmp_path, monkeypatch):
    package = tmp_path / "toy"
    package.mkdir()
    (package / "used.py").write_text("import toy.indirect\n")
    (package / "indirect.py").touch()
    (package / "unused.py").touch()
    monkeypatch.setitem(imports.PACKAGES, "toy", tmp_path)
    imports.referred.cache_clear()
    script = tmp_path / "script.py"
    script.write_text("import toy.used")
    record = {"notebook": "In = ['a typo', 'import toy.used']", "script": f"__file__ = '{script}'"}
    table(tmp_path, record[host])
    (package / file).write_text((package / file).read_text() + addition)
    table(tmp_path, record[host])
    assert len(callers(tmp_path)) == len(SETTINGS) * (1 + reruns)


def test_a_killed_run_resumes_with_no_finished_trial_lost(serial, tmp_path):
    script = (
        f"LOG = {str(tmp_path / 'calls')!r}\n{NOTEBOOK}{KILL_ONCE}"
        "from pathlib import Path\nfrom compendium.trials import run_trials\n"
        f"run_trials(trial, {SETTINGS}, workers=1, cache=Path('trials.sqlite')).to_pickle('table')"
    )
    codes = [subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode for _ in "12"]
    assert codes == [-signal.SIGKILL, 0]
    assert pd.read_pickle(Path(tmp_path, "table")).equals(serial)
    assert len(callers(tmp_path)) == len(SETTINGS) + 1


@pytest.mark.parametrize("edit", ["", KILL_ONCE], ids=["unbroken", "worker killed"])
def test_a_cluster_gives_exactly_the_local_results(edit, serial, dask, tmp_path):
    assert table(tmp_path, edit, workers=-1, scheduler=dask).equals(serial)
    assert os.getpid() not in callers(tmp_path)
    assert len(set(callers(tmp_path))) >= 2
    assert (tmp_path / "calls.killed").exists() == bool(edit)


@pytest.mark.parametrize(
    ("fault", "error"), [("1 / 0", ZeroDivisionError), ("os._exit(1)", KilledWorker)]
)
def test_a_trial_that_fails_on_a_cluster_raises_here(fault, error, dask, tmp_path):
    with pytest.raises(error):
        table(tmp_path, f"def interrupt(*_): {fault}", SETTINGS[:1], scheduler=dask)


def test_a_worker_with_other_source_is_refused(dask, tmp_path, monkeypatch):
    monkeypatch.setattr(trials, "_library", lambda: "edited")
    with pytest.raises(RuntimeError, match="another version"):
        table(tmp_path, scheduler=dask)


def test_an_unreachable_scheduler_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:  # bound, so that nothing else listens there
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=address):
            Experiment("test", str(tmp_path), address).trials(notebook(tmp_path), SETTINGS)


def test_a_trial_that_names_a_kernel_gets_that_kernel_and_resumes(tmp_path):
    script = """
from pathlib import Path
from compendium.trials import run_trials
from evostructure.problems import base_functions
from evostructure.problems.base_functions import sphere

def trial(rng):
    with open("calls", "a") as log:
        print(sphere is base_functions.sphere, file=log)
    return {}

run_trials(trial, [{}], workers=2, cache=Path("trials.sqlite"))
"""
    for _ in "12":
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "calls").read_text().split() == ["True"]
