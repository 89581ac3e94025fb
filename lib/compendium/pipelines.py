"""Write dvc.yaml and benchmarks/dvc.yaml from the code: `python -m compendium.pipelines`."""

import ast
import fnmatch
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat
import yaml

from compendium import ROOT, charts, runner
from compendium.dependencies import COMPENDIUM, calls, program, script_sources, sources
from compendium.imports import syntax

HEADER = (
    "# Written by `make stages` from the code's imports, and the tables that it reads and saves.\n"
)
DATA, BENCHMARKS = ROOT / "data", ROOT / "benchmarks"
# What a notebook reads and writes other than through its `Experiment`.
BESIDES = {
    "scorecard": {
        "deps": [DATA / "claims", DATA / "inventory", DATA / "published"],
        "outs": [DATA / "scorecard.md"],
        "metrics": [DATA / "scorecard.json"],
    }
}
# The steps of a race, and the results that each writes.
STEPS = {
    "peers": ["peers*.csv"],
    "ours": ["ours*.csv"],
    "ablation": ["ablation*.csv"],
    "report": ["summary*.csv", "*.png"],
}


def pipelines() -> dict[Path, str]:
    """The text that each pipeline's file, and each of its charts' templates, should have."""
    replication = {name: experiment(name) for name in runner.profile("full")}
    races = {
        f"{race.name}_{step}": race_step(race, step)
        for race in sorted(BENCHMARKS.iterdir())
        for step in STEPS
        if (race / f"{step}.py").exists()
    }
    files = {ROOT: {"stages": replication, "plots": charts.plots()}, BENCHMARKS: {"stages": races}}
    return charts.templates() | {
        folder / "dvc.yaml": HEADER + yaml.safe_dump(contents, sort_keys=False, width=999)
        for folder, contents in files.items()
    }


def experiment(name: str) -> dict:
    """The stage that runs a notebook at published scale."""
    notebook = runner.notebooks()[name]
    cells = nbformat.read(notebook, as_version=4).cells
    code = program(cell.source for cell in cells if cell.cell_type == "code")
    files = sources(code)
    own = [code, *(syntax(file) for file in files if _is_helper(file))]
    besides = BESIDES.get(name, {})
    deps = [notebook, ROOT / "requirements.lock", COMPENDIUM / "runner.py", *files]
    outs = [ROOT / "reports" / notebook.name]
    for call in calls(own, "published"):
        deps += _tables(call, "published", own)
    for call in calls(own, "save_table"):
        outs += _tables(call, "reproduced", own)
    if any(calls(own, "save_figure")):
        outs.append(ROOT / "figures" / name)
    if any(calls(own, "save_claims")):
        outs.append(DATA / "claims" / f"{name}.csv")
    return _stage(
        {"cmd": f"python -m compendium {name} --profile full --output ."}
        | {"params": [f"full.{name}"]},
        deps + besides.get("deps", []),
        outs=outs + besides.get("outs", []),
        metrics=besides.get("metrics", []),
    )


def race_step(race: Path, step: str) -> dict:
    """The stage that runs one script of a race.

    A script that must be given a folder of data cannot run everywhere, so its stage is frozen.
    """
    script, results = race / f"{step}.py", BENCHMARKS / "results" / race.name
    written = {
        name: [file for pattern in patterns for file in results.glob(pattern)]
        for name, patterns in STEPS.items()
    }
    deps = [script, BENCHMARKS / "requirements.lock", *script_sources(script)]
    if step == "report":
        deps += [*written["peers"], *written["ours"], *written["ablation"], *race.glob("*.csv")]
    head: dict[str, Any] = {"wdir": "..", "cmd": f"python -m benchmarks.{race.name}.{step}"}
    if any(map(_is_required, calls([syntax(script)], "add_argument"))):
        head |= {"cmd": f"{head['cmd']} FOLDER", "frozen": True}
    return _stage(head, deps, outs=written[step])


def _is_helper(file: Path) -> bool:
    return file.is_relative_to(COMPENDIUM) and file.name != "experiment.py"


def _is_required(argument: ast.Call) -> bool:
    is_option = ast.literal_eval(argument.args[0]).startswith("-")
    return not is_option and all(keyword.arg != "nargs" for keyword in argument.keywords)


def _tables(call: ast.Call, folder: str, code: list[ast.Module]) -> list[Path]:
    """The files that a call reads or saves. A computed name is matched with the known tables."""
    given = [*call.args[2:], *(option.value for option in call.keywords if option.arg == "folder")]
    place = DATA / (ast.literal_eval(given[0]) if given else folder)
    known = {file.stem for file in [*place.glob("*.csv"), *DATA.glob("published/*.csv")]}
    match call.args[0]:
        case ast.Constant(str(name)):
            names = [name]
        case ast.JoinedStr(parts):
            pattern = "".join(str(p.value) if isinstance(p, ast.Constant) else "*" for p in parts)
            names = fnmatch.filter(known, pattern)
        case _:
            nodes = (node for tree in code for node in ast.walk(tree))
            names = [
                str(n.value) for n in nodes if isinstance(n, ast.Constant) and n.value in known
            ]
    return [place / f"{name}.csv" for name in names]


def _stage(head: dict, deps: list[Path], **written: list[Path]) -> dict:
    """Results are kept in git, so DVC caches none."""
    outs = {
        kind: [{path: {"cache": False}} for path in _relative(paths)]
        for kind, paths in written.items()
        if paths
    }
    return head | {"deps": _relative(deps)} | outs


def _relative(paths: Iterable[Path]) -> list[str]:
    return sorted({path.relative_to(ROOT).as_posix() for path in paths})


if __name__ == "__main__":
    for path, text in pipelines().items():
        path.write_text(text, encoding="utf-8", newline="\n")
