"""Docstrings for the API pages."""

import re
from typing import Any

from sphinx.application import Sphinx

HEADING = re.compile(r"^(\w+)\n-{3,}$", re.MULTILINE)
ENTRY = re.compile(r"^([\w*]+(?:, \w+)*) : (.*(?:\n {4}.*)*)", re.MULTILINE)
MARKUP = re.compile(r">>> (?:.+\n?)+|`[^`]+`(?=(?P<joined>\w)?)|(?P<sign>[|*])")


def define_terms(app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list) -> None:
    """Turn each `name : meaning` into a definition. Napoleon would take the meaning for a type."""
    text = HEADING.sub(r".. rubric:: \1\n", "\n".join(lines))
    text = ENTRY.sub(r"`\1`\n    \2", text)
    lines[:] = MARKUP.sub(_plain, text).split("\n")


def _plain(found: re.Match) -> str:
    """Code stays as it is. In prose, | and * are mathematics, and code may take a plural's s."""
    if found["sign"]:
        return "\\" + found["sign"]
    return found[0] + "\\ " * bool(found["joined"])


def skip(app: Sphinx, what: str, name: str, obj: Any, skipped: bool, options: Any) -> bool | None:
    """Leave out the methods that scikit-learn adds to each estimator."""
    return True if re.fullmatch(r"set_\w+_request", name) else None
