"""The learners beside Weka's own, in CPU seconds. Needs a JDK and Weka 3.6 (Debian: `weka`).

With `--golden`, it rewrites the values from Weka that the tests compare against.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from evostructure.analysis.sensitivity import linear_svr, relieff
from evostructure.problems.composite import Composite
from evostructure.surrogates.perceptron import Perceptron
from evostructure.surrogates.svr import PukSVR

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
HERE = Path(__file__).parent


def weka(task: str, X: np.ndarray, y: np.ndarray, options: str = "", fits: int = 1) -> tuple:
    """The CPU seconds and the result of a task of WekaPeer.java."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "samples.csv")
        pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(path, index=False)
        command = ["java", "-cp", JAR, HERE / "WekaPeer.java", path, fits, task, options]
        run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    lines = run.stdout.splitlines()
    return float(lines[-2]), json.loads(lines[-1])


def write_golden() -> None:
    rng = np.random.default_rng(0)
    X = rng.uniform([0, -5, 10, 0], [1, 5, 20, 100], (60, 4)).round(3)
    y = (20 * X[:, 0] * X[:, 1] + X[:, 2] ** 2 / 4 + X[:, 3]).round(3)
    golden = {"X": X.tolist(), "y": y.tolist()}
    golden |= {task: weka(task, X, y)[1] for task in ("order", "relieff", "linear_svr", "puk_svr")}
    trainings = {"start": "-N 1 -L 1e-300", "constant": "", "decay": "-D"}
    golden |= {k: weka("perceptron", X, y, f"-H 3 {flags}")[1] for k, flags in trainings.items()}
    for name, centres in {"two": [0, 30], "three": [0, 8, 60], "four": [0, 8, 60, 68]}.items():
        blobs = rng.normal(np.repeat(centres, 15)[:, None], 1, (15 * len(centres), 3)).round(2)
        golden[name] = {"X": blobs.tolist(), "labels": weka("xmeans", blobs, blobs[:, 0])[1]}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in golden.items())
    (HERE.parent / "tests" / "surrogates" / "weka.json").write_text(f"{{\n{lines}\n}}\n")


def compare() -> None:
    cases = [
        ("perceptron", "-H 16 -D", 1000, 32, lambda X, y: Perceptron(16, decay=True).fit(X, y), 20),
        ("perceptron", "-H 7", 1000, 6, lambda X, y: Perceptron(7).fit(X, y), 20),
        ("relieff", "", 1000, 32, relieff, 5),
        ("linear_svr", "", 1000, 32, linear_svr, None),
        ("puk_svr", "", 392, 14, lambda X, y: PukSVR().fit(X, y), None),
        ("puk_svr", "", 2000, 14, lambda X, y: PukSVR().fit(X, y), None),
    ]
    for task, options, rows, n, fit, target in cases:
        X = np.random.default_rng(0).random((rows, n))
        y = Composite([("increasing_sphere", n)], (0, 1))(X)
        theirs = weka(task, X, y, options, fits=3)[0]
        ours = min(repeat(lambda: fit(X, y), timer=process_time, number=1))  # noqa: B023
        print(
            f"{task:11} {rows:5} × {n:2}  Weka {theirs:6.3f} s  ours {ours:6.4f} s  "
            f"{theirs / ours:5.1f} times faster{f' (target {target})' if target else ''}"
        )


if not (JAR.exists() and shutil.which("javac")):
    print(f"Skipped: needs a JDK, and Weka at {JAR} or at $WEKA_JAR.")
else:
    with threadpool_limits(1):
        write_golden() if "--golden" in sys.argv else compare()
