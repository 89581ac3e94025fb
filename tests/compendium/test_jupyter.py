"""The library and the notebooks in a real kernel."""

import nbformat
from distributed import Client, get_task_stream
from jupyter_client.manager import run_kernel

from compendium import ROOT, runner

SLOW_RUN = """
import time
import evostructure as es

seen = []

def f(x):
    if len(seen) == 5:
        print("waiting", flush=True)
        time.sleep(600)
    seen.append(float(x @ x))
    return seen[-1]

es.minimize(f, [(-5, 5)] * 2, budget=50, rng=0)
"""


def test_a_stopped_run_is_recovered_by_the_hint_as_typed():
    with run_kernel() as kernel:

        def stop(message):
            if "waiting" in message["content"].get("text", ""):
                kernel.parent.interrupt_kernel()

        def run(code, hook=lambda _: None, **options):
            reply = kernel.execute_interactive(
                code, output_hook=hook, timeout=300, stop_on_error=False, **options
            )
            return reply["content"]

        stopped = run(SLOW_RUN, stop)
        assert stopped["ename"] == "KeyboardInterrupt"
        *_, note, hint, _ = "".join(stopped["traceback"]).split("`")
        assert "The best of 5 evaluations" in note
        assert run("a_typing_error")["ename"] == "NameError"
        check = {"same": "(_.nfev, _.fun) == (5, min(seen))"}
        answer = run(hint, user_expressions=check)["user_expressions"]["same"]
        assert answer["data"]["text/plain"] == "True"


def test_a_notebook_on_a_cluster_writes_the_committed_table(dask, tmp_path, monkeypatch):
    notebook, table = nbformat.read(runner.notebooks()["limd"], 4), "data/reproduced/oliwa_limd.csv"
    no_stored_trials = f"""
from compendium.trials import Path, run_trials
run_trials.__kwdefaults__["cache"] = Path({str(tmp_path / "trials")!r})
"""
    notebook.cells.insert(0, nbformat.v4.new_code_cell(no_stored_trials))
    nbformat.write(notebook, tmp_path / "limd.ipynb")
    monkeypatch.setattr(runner, "notebooks", lambda: {"limd": tmp_path / "limd.ipynb"})

    with Client(dask) as client, get_task_stream(client) as stream:
        place = {"scheduler": dask, "output": str(tmp_path)}
        runner.run("limd", runner.profile("full")["limd"] | place)
    assert len(stream.data) > 100
    assert (tmp_path / table).read_text() == (ROOT / table).read_text()
