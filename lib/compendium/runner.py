"""Runs a notebook with papermill, and keeps a report that is the same on every rerun."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
import yaml

from compendium import ROOT
from evostructure.objective.checks import lookup, whole

CHECKED = "nbval-check-output"
# Show the trials' progress bars, which are on stderr, and no other chatter.
_QUIET = {
    "progress_bar": False,
    "stderr_file": sys.stderr,
    "extra_arguments": ["--IPKernelApp.log_level=CRITICAL"],
}


def notebooks() -> dict[str, Path]:
    return {path.stem: path for path in sorted((ROOT / "notebooks").glob("*.ipynb"))}


def profile(name: str) -> dict[str, dict]:
    """The parameters of each notebook in a profile of params.yaml, in the order to run them."""
    return lookup("profile", name, yaml.safe_load((ROOT / "params.yaml").read_text()))


def run(name: str, parameters: dict[str, Any]) -> Path:
    """Execute a notebook, and return the path of its report in the `output` folder."""
    source = lookup("notebook", name, notebooks())
    defaults = _defaults(source)
    parameters = {
        key: _like(key, value, lookup(f"{name} parameter", key, defaults))
        for key, value in parameters.items()
    }
    report = ROOT / (defaults | parameters)["output"] / "reports" / source.name
    report.parent.mkdir(parents=True, exist_ok=True)
    executed = papermill.execute_notebook(source, None, parameters, cwd=source.parent, **_QUIET)
    nbformat.write(_tidy(executed), report)
    return report


def refresh(name: str) -> Path:
    """Run a notebook with its defaults, and save in it the outputs that nbval checks."""
    notebook = nbformat.read(run(name, {}), as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code" and CHECKED not in cell.metadata.get("tags", []):
            cell.update(outputs=[], execution_count=None)
    nbformat.write(notebook, notebooks()[name])
    return notebooks()[name]


def tutorials() -> Iterator[Path]:
    """Run each tutorial, and save it with its outputs, which the book shows."""
    for path in sorted((ROOT / "notebooks" / "tutorials").glob("*.ipynb")):
        executed = papermill.execute_notebook(path, None, cwd=path.parent, **_QUIET)
        nbformat.write(_tidy(executed), path)
        yield path


def _defaults(source: Path) -> dict[str, Any]:
    cells = nbformat.read(source, as_version=4).cells
    code = "\n".join(cell.source for cell in cells if "parameters" in cell.metadata.get("tags", []))
    return {
        ast.unparse(line.targets[0]): ast.literal_eval(line.value)
        for line in ast.parse(code).body
        if isinstance(line, ast.Assign)
    }


def _like(key: str, value: Any, default: Any) -> Any:
    """The value, in its default's type. YAML reads 1e6 as text."""
    if type(default) in (int, float) and isinstance(value, str):
        with suppress(ValueError):
            value = float(value)
    if type(default) is int:
        return whole(key, value, least=0)
    if type(default) is float and type(value) is int:
        return float(value)
    if default is not None and not isinstance(value, type(default)):
        raise TypeError(f"{key} must be a {type(default).__name__} like {default!r}, not {value!r}")
    return value


def _tidy(notebook: Any) -> Any:
    """Drop what differs between reruns: times, paths, cell ids and progress bars."""
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if not _is_progress(output)]
    return notebook


def _is_progress(output: Any) -> bool:
    return output.get("data") == {} or output.get("name") == "stderr"
