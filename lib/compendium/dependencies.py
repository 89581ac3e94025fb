"""The source files on which a result depends. DVC's stages and the trial cache both follow them.

Imports say most of it. The rest is chosen by an argument: `method` picks a search by its name, and
`confirm` lets SA-LINC-R consult our own analysis. Those are read from the calls.
"""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from compendium import ROOT
from compendium.imports import referred, syntax

LIBRARY, COMPENDIUM = ROOT / "lib" / "evostructure", ROOT / "lib" / "compendium"
SEARCH = LIBRARY / "search"
OURS = [SEARCH / "auto", LIBRARY / "learning"]  # no thesis's method
CHOOSERS = [SEARCH / "optimize.py", SEARCH / "optimizer.py"]
CONFIRMER = LIBRARY / "analysis" / "surrogate_linkage.py"
DRAWING = [LIBRARY / "plots", COMPENDIUM / "style.py"]
# These judge and save what trials return, so an edit to them reruns no trial.
REPORTING = [COMPENDIUM / name for name in ("claims.py", "experiment.py", "scorecard.py")]
# These decide where and whether a trial runs, but never what it returns.
PLUMBING = [COMPENDIUM / name for name in ("cluster.py", "dependencies.py", "imports.py")]


def program(cells: Iterable[str]) -> ast.Module:
    """A notebook's cells as one module, without any that could not have run."""
    body = []
    for cell in cells:
        with suppress(SyntaxError):
            body += ast.parse(cell).body
    return ast.Module(body, [])


def sources(code: ast.Module, *words: str) -> list[Path]:
    """The project's files whose contents could change what the code computes.

    `words` are methods that the code may choose without naming them.
    """
    files = _closure(referred(code))
    helpers = [syntax(file) for file in files if not within(file, [LIBRARY, *DRAWING])]
    chosen: set[Path] = set()
    if not files.isdisjoint(CHOOSERS):
        for folder in _searches([code, *helpers], set(words)):
            chosen.update(folder.rglob("*.py"))
            if folder in OURS:
                chosen.update(*(referred(syntax(file)) for file in files & set(CHOOSERS)))
    everything = [code, *map(syntax, _closure(files | chosen))]
    if any("confirm=False" not in ast.unparse(call) for call in calls(everything, "sa_linc_r")):
        chosen |= referred(syntax(CONFIRMER))
    return sorted(_closure(files | chosen))


def script_sources(script: Path) -> list[Path]:
    """The same for a script, which is taken to use `auto` if it optimises at all."""
    return sources(syntax(script), "auto")


def within(file: Path, places: Iterable[Path]) -> bool:
    return any(map(file.is_relative_to, places))


def calls(trees: Iterable[ast.Module], *names: str) -> Iterator[ast.Call]:
    """The calls of any function or method with one of these names."""
    for tree in trees:
        for node in ast.walk(tree):
            match node:
                case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in names:
                    yield node


def _closure(start: Iterable[Path]) -> set[Path]:
    """The files and all that they import, but for what an argument has to ask for."""
    files = list(start)
    for file in files:
        skipped = PLUMBING + OURS if file in [*CHOOSERS, CONFIRMER] else PLUMBING
        new = referred(syntax(file)).difference(files)
        files += [other for other in new if not within(other, skipped)]
    return set(files)


def _searches(trees: list[ast.Module], words: set) -> list[Path]:
    """The folders of the searches that the code names, or gets by default."""
    nodes = [node for tree in trees for node in ast.walk(tree)]
    options = {n.value for n in nodes if isinstance(n, ast.keyword) and n.arg != "method"}
    words |= {n.value for n in nodes if isinstance(n, ast.Constant) and n not in options}
    named = [
        folder
        for folder in (SEARCH / "cox", SEARCH / "oliwa")
        if any(file.stem in words for file in folder.glob("*.py"))
    ]
    by_default = any(
        {"method", None}.isdisjoint(keyword.arg for keyword in call.keywords)
        for call in calls(trees, "minimize", "maximize", "Optimizer")
        if not ast.unparse(call.func).startswith(("optimize.", "scipy."))
    )
    return [*named, SEARCH / "auto"] if by_default or "auto" in words or not named else named
