"""How `auto`'s own cost grows with the variables and the budget, and what a first call costs."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRIPT = """
import resource, time
import evostructure as es
from evostructure.problems import *
es.maximize(HIFF(32), budget=5000, rng=0)
start = time.process_time()
result = es.maximize({problem}, budget={budget}, rng=0)
seconds = time.process_time() - start
print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""
README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
EXAMPLE = README.split("```python")[1].split("```")[0]


def python(script: str, **environment: str) -> tuple[str, float]:
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment)
    return output.decode(), time.perf_counter() - start


print(f"import evostructure: {python('import evostructure')[1]:.2f} s")
with tempfile.TemporaryDirectory() as empty:
    for use in ("first", "second"):
        print(f"README example, {use} use: {python(EXAMPLE, NUMBA_CACHE_DIR=empty)[1]:.1f} s")

for problem in (
    "Trap(200, 5)",
    "Trap(2000, 5)",
    "NK(200, 3)",
    "NK(2000, 3)",
    "HIFF(256)",
    "HIFF(2048)",
):
    for budget in (10**5, 10**6):
        seconds, peak = map(float, python(SCRIPT.format(problem=problem, budget=budget))[0].split())
        print(f"{problem:14} {budget:9,} evaluations {seconds:6.1f} s {peak:5.0f} MB", flush=True)
