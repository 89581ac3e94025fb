"""Numbers that a page quotes from the pipeline's files: `python -m compendium.quotes [PAGE ...]`.

A quoted number is followed by a comment that names a CSV file under data/ or benchmarks/results/,
the rows to keep (a pandas query, optional) and an expression of its columns that gives one value:

    92.6<!-- reproduced/cox_table_5_2[n > 9] 100 * success.mean() -->%

The command rewrites each such number from its file, to the digits that the page shows.
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from compendium import ROOT

FOLDERS = (ROOT / "data", ROOT / "benchmarks" / "results")
QUOTE = re.compile(
    r"(?P<shown>−?\d+(?:,\d{3})*(?:\.(?P<decimals>\d+))?(?P<power>e[-+]?\d+)?)"
    r"<!-- (?P<file>[\w/]+)(?:\[(?P<rows>.*?)\])? (?P<value>.*?) -->"
)
# Settings stand in code spans, and places in a thesis after their names.
EXEMPT = re.compile(
    r"`[^`]*`|\]\([^)]*\)|"
    r"(?i:table|figure|section|eq\.|equation|theorem|schwefel)s? [\d.]+((, | to | and )[\d.]+)*"
)
MEASURED = re.compile(r"\d+\.\d+|\d+%|\d+e-?\d+|\d+ of \d+|\d+ times")


def pages() -> list[Path]:
    """The pages that may quote a number."""
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def refreshed(text: str, *folders: Path) -> str:
    """The text, with each quoted number as its file has it."""

    def current(quote: re.Match) -> str:
        files = [folder / f"{quote['file']}.csv" for folder in folders or FOLDERS]
        table = pd.read_csv(next(filter(Path.exists, files), files[0]))
        if quote["rows"]:
            table = table.query(quote["rows"], engine="python")
        values = np.ravel(table.eval(quote["value"], engine="python"))
        if len(values) != 1:
            raise ValueError(f"{len(values)} values, not one, for {quote[0]}")
        form = f"z,.{len(quote['decimals'] or '')}{'e' if quote['power'] else 'f'}"
        shown = re.sub("^-", "−", format(float(values[0]), form))
        return shown + quote[0].removeprefix(quote["shown"])

    return QUOTE.sub(current, text)


def unsourced(text: str) -> list[str]:
    """The numbers that look measured, and name no file."""
    return MEASURED.findall(EXEMPT.sub("_", QUOTE.sub("_", text)))


if __name__ == "__main__":
    for page in [*map(Path, sys.argv[1:])] or pages():
        if QUOTE.search(text := page.read_text(encoding="utf-8")):
            page.write_text(refreshed(text), encoding="utf-8", newline="\n")
            print(f"{page}: numbers with no source: {unsourced(text)}")
