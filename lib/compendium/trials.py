"""Independent trials on all cores or a cluster, each with its own seed and stored as it ends."""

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
    its code, or the library's, has changed.
    """
    settings = list(settings)
    identities = [_identity(trial, setting) for setting in settings]
    version = joblib.hash((_library(), _fingerprint(trial, set())))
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
    """A hash of what results depend on: the source but for plotting code, and the lock file."""
    files = [*sorted((ROOT / "lib").rglob("*.py")), ROOT / "requirements.lock"]
    drawing = {"plots", "style.py", "scorecard.py"}
    sources = [file.read_bytes() for file in files if drawing.isdisjoint(file.parts[-2:])]
    return hashlib.sha256(b"\0".join(sources)).hexdigest()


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
