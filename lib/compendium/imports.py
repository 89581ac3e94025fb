"""The project's files that a piece of Python refers to, found without running it."""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from compendium import ROOT

PACKAGES = {"evostructure": ROOT / "lib", "compendium": ROOT / "lib", "benchmarks": ROOT}

_parse = cache(ast.parse)


def syntax(file: Path) -> ast.Module:
    return _parse(file.read_text(encoding="utf-8"))


@cache
def referred(tree: ast.Module) -> frozenset[Path]:
    """The files that the code imports, or reaches through a lazy package, as in `es.minimize`."""
    nodes = list(ast.walk(tree))
    files: set[Path] = set()
    meanings = {}
    for node in nodes:
        match node:
            case ast.Import(names=aliases):
                for alias in aliases:
                    files.update(_files(alias.name))
                    meaning = alias.name if alias.asname else alias.name.split(".")[0]
                    meanings[alias.asname or meaning] = meaning
            case ast.ImportFrom(module=module, names=aliases):
                for alias in aliases:
                    files.update(_files(f"{module}.{alias.name}"))
                    meanings[alias.asname or alias.name] = f"{module}.{alias.name}"
    prefixes = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        if isinstance(node, ast.Name | ast.Attribute) and node not in prefixes:
            first, *rest = _dotted(node)
            if first in meanings:
                files.update(_files(".".join([meanings[first], *rest]), used=True))
    return frozenset(files)


def _dotted(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*_dotted(node.value), node.attr]
    return [node.id if isinstance(node, ast.Name) else ""]


def _files(name: str, used: bool = False) -> Iterator[Path]:
    """The files along a dotted name. A lazy package that is `used` whole gives all its names."""
    parts = name.split(".")
    if (path := PACKAGES.get(parts[0])) is None:
        return
    for depth, part in enumerate(parts):
        if module := _lazy_names(path).get(part):
            yield from _files(".".join([*parts[:depth], module]))
            return
        path /= part
        yield from filter(Path.is_file, [path / "__init__.py", path.with_suffix(".py")])
        if not path.is_dir():
            return
    if used:
        for module in _lazy_names(path).values():
            yield from _files(f"{name}.{module}")


def _lazy_names(package: Path) -> dict[str, str]:
    """The submodule that holds each name in the package's stub."""
    stub = package / "__init__.pyi"
    return {
        alias.name: line.module
        for line in (syntax(stub).body if stub.is_file() else [])
        if isinstance(line, ast.ImportFrom) and line.module
        for alias in line.names
    }
