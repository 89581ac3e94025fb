"""Independent trials on all cores or a cluster, each with its own seed and stored as it ends."""

import ast
import dis
import hashlib
import json
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from compendium import ROOT
from compendium.dependencies import DRAWING, REPORTING, program, script_sources, sources, within
from compendium.imports import syntax

CACHE = ROOT / "build" / "trials.sqlite"


def run_trials(
    trial: Callable[..., dict | list[dict]],
    settings: Iterable[dict],
    *,
    workers: int = -1,
    scheduler: str = "",
    cache: Path = CACHE,
) -> pd.DataFrame:
    """Call `trial(rng=..., **setting)` for each setting, and tabulate the rows that it returns.

    The generator depends only on the trial's name and setting, so the table does not depend on the
    number of workers, or on whether a Dask `scheduler` provides them. A trial runs again only if
    its code, the source files that it can reach or the lock file have changed. The environment
    variable LOKY_MAX_CPU_COUNT limits the default of one worker a core.
    """
    settings = list(settings)
    identities = [_identity(trial, setting) for setting in settings]
    version = joblib.hash((_dependencies(trial), _fingerprint(trial, set())))
    cache.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(cache, isolation_level=None, timeout=60)) as store:
        store.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS trials (version, id, rows, PRIMARY KEY (version, id))"
        )
        done = dict(store.execute("SELECT id, rows FROM trials WHERE version = ?", (version,)))
        pending = {key: setting for key, setting in zip(identities, settings) if key not in done}
        finished = _spread(trial, pending, workers, scheduler)
        for key, rows in tqdm(finished, trial.__name__, len(pending), disable=not pending):
            store.execute("REPLACE INTO trials VALUES (?, ?, ?)", (version, key, rows))
            done[key] = rows
    return pd.DataFrame(
        setting | row
        for key, setting in zip(identities, settings)
        for row in pickle.loads(done[key])
    )


def _spread(
    trial: Callable, pending: dict[str, dict], workers: int, scheduler: str
) -> Iterator[tuple[str, bytes]]:
    if scheduler:
        from compendium.cluster import cluster

        run, backend = partial(_run_remotely, _library(), trial), cluster(scheduler)
    else:
        run, backend = partial(_run, trial), joblib.parallel_config("loky", inner_max_num_threads=1)
    # Dask would keep a large argument on one worker, and lose it with that worker.
    tasks = (joblib.delayed(partial(run, key, setting))() for key, setting in pending.items())
    # Threaded BLAS rounds differently, and a batch would hold finished trials back from the store.
    with backend, threadpool_limits(1):
        yield from joblib.Parallel(workers, batch_size=1, return_as="generator_unordered")(tasks)


def _run(trial: Callable, key: str, setting: dict) -> tuple[str, bytes]:
    rows = trial(rng=np.random.default_rng(int(key, 16)), **setting)
    return key, pickle.dumps([rows] if isinstance(rows, dict) else rows)


def _run_remotely(library: str, trial: Callable, key: str, setting: dict) -> tuple[str, bytes]:
    if _prepare_worker() != library:
        raise RuntimeError(
            "a Dask worker has another version of lib/ or requirements.lock: "
            "give it this checkout, and restart it"
        )
    return _run(trial, key, setting)


@lru_cache
def _prepare_worker() -> str:
    """Hold this process's BLAS libraries to one thread, and return the library that it runs."""
    import scipy.linalg  # noqa: F401 (SciPy loads a BLAS of its own)

    threadpool_limits(1)
    return _library()


def _identity(trial: Callable, setting: dict) -> str:
    text = json.dumps([trial.__name__, setting], sort_keys=True, default=lambda x: x.tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _library() -> str:
    """A hash of the checkout's source and lock file, which every worker must share."""
    files = [*sorted((ROOT / "lib").rglob("*.py")), ROOT / "requirements.lock"]
    return hashlib.sha256(b"\0".join(map(Path.read_bytes, files))).hexdigest()


def _dependencies(trial: Callable) -> str:
    """A hash of the lock file, and of the code that the trial's notebook or script can reach.

    Comments, layout, drawing and reporting are left out.
    """
    scope = trial.__globals__
    script = Path(scope.get("__file__", "")).resolve()
    if script.is_file():
        files = script_sources(script) + ([] if trial.__module__ == "__main__" else [script])
    elif any(cells := scope.get("In", [])):  # IPython's record of the cells that it has run
        files = sources(program(cells))
    else:
        return _library()
    is_race = script.is_relative_to(ROOT / "benchmarks")
    lock = ROOT / ("benchmarks" if is_race else "") / "requirements.lock"
    texts = [ast.dump(syntax(file)) for file in files if not within(file, DRAWING + REPORTING)]
    return joblib.hash([lock.read_bytes(), *texts])


def _fingerprint(value: Any, seen: set[int]) -> Any:
    """What a notebook's function does: its code, and the values and functions that it refers to."""
    match value:
        case CodeType():
            return value.co_code, value.co_names, _fingerprint(value.co_consts, seen)
        case FunctionType() if id(value) in seen or value.__module__.startswith("evostructure"):
            return value.__qualname__
        case FunctionType():
            seen.add(id(value))
            scope = value.__globals__ if value.__module__ == "__main__" else {}
            used = [scope[name] for name in _names(value.__code__) if name in scope]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            parts = [value.__code__, value.__defaults__, value.__kwdefaults__, used, cells]
            return _fingerprint(parts, seen)
        case type() if value.__module__ == "__main__":
            members = [
                member
                for member in vars(value).values()
                if isinstance(member, FunctionType | float)
            ]
            return value.__name__, _fingerprint(members, seen)
        case dict():
            return _fingerprint(list(value.items()), seen)
        case list() | tuple():
            return [_fingerprint(item, seen) for item in value]
        case set() | frozenset():
            return sorted(map(repr, value))
        case ModuleType():
            return value.__name__
    return joblib.hash(value)


def _names(code: CodeType) -> list[str]:
    """The globals that the code loads."""
    own = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"]
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return own + [name for nested in inner for name in _names(nested)]
