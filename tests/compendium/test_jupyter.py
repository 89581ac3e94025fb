"""The library and the notebooks in a real kernel."""

import nbformat
import pandas as pd
from distributed import Client, get_task_stream
from jupyter_client.manager import run_kernel

from compendium import runner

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


def test_a_bar_leaves_nothing_in_the_cell():
    code = """
import evostructure as es, evostructure.objective.progress as progress
progress.QUIET = -1
_ = es.minimize(sum, [(0, 1)], budget=5)
"""
    messages = []
    with run_kernel() as kernel:
        kernel.execute_interactive(code, output_hook=messages.append, timeout=300)
    assert "stream" not in [message["msg_type"] for message in messages]
    shown = [m["content"]["data"] for m in messages if m["msg_type"] == "update_display_data"]
    assert "evals" in shown[0]["text/plain"]
    assert shown[-1] == {}


def test_a_notebook_sends_its_trials_to_its_scheduler(dask, tmp_path, monkeypatch):
    notebook = nbformat.read(runner.notebooks()["limd"], 4)
    no_stored_trials = f"""
from compendium.trials import Path, run_trials
run_trials.__kwdefaults__["cache"] = Path({str(tmp_path / "trials")!r})
"""
    notebook.cells.insert(0, nbformat.v4.new_code_cell(no_stored_trials))
    nbformat.write(notebook, tmp_path / "limd.ipynb")
    monkeypatch.setattr(runner, "notebooks", lambda: {"limd": tmp_path / "limd.ipynb"})

    with Client(dask) as client, get_task_stream(client) as stream:
        runner.run("limd", {"runs": 2, "scheduler": dask, "output": str(tmp_path)})
    table = pd.read_csv(tmp_path / "data/reproduced/oliwa_limd.csv")
    assert len(stream.data) >= 2 * table.population.nunique()
    assert table.query("check == 'LIMD'").groups.iloc[-1] == 10  # the traps' blocks
