"""The book's extension, on a book of three pages. `make test` also builds the real one."""

import io

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from compendium import ROOT
from compendium.book import verdicts
from compendium.claims import Basis, compare, conclude

pytestmark = pytest.mark.filterwarnings("ignore:'myst_.* is deprecated")

FRONT = r"""# Front

[notebook](../notebooks/toy.ipynb#result), $x_1 + \dots + x_n$, from $5 to $10.

```{toctree}
../reports/toy
api
```
"""
API = "# API\n\n```{eval-rst}\n.. autofunction:: toy_module.norm\n```\n"
MODULE = '''
def norm(x):
    """The sum of |x| over *all `Row`s.

    Parameters
    ----------
    x : numbers, which
        may be many.

    >>> norm([2 * 3])
    6
    """
'''


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root, warnings = tmp_path_factory.mktemp("book"), io.StringIO()
    cells = [
        new_markdown_cell("# Toy\n\n[home](../README.md)\n\n## Result"),
        new_code_cell("first = 1"),
        new_code_cell("print(first)", outputs=[new_output("stream", text="answer\n")]),
        new_code_cell("for_the_tests", metadata={"tags": ["nbval-check-output"]}),
    ]
    kernel = {"name": "python3", "display_name": "Python", "language": "python"}
    report = nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    files = {"docs/index.md": FRONT, "docs/api.md": API, "README.md": "", "toy_module.py": MODULE}
    for name, text in (files | {"reports/toy.ipynb": report, "notebooks/toy.ipynb": ""}).items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    out = root / "build"
    with docutils_namespace(), pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root)
        patch.setattr(verdicts, "substitutions", dict)
        Sphinx(root, ROOT / "docs", out, out / "trees", "html", None, None, warnings).build()
    assert warnings.getvalue() == ""
    return {page.stem: page.read_text(encoding="utf-8") for page in out.rglob("*.html")}


def test_links_lead_to_the_report_and_to_the_top_of_the_site(site):
    assert 'href="reports/toy.html#result"><span class="std std-ref">notebook' in site["index"]
    assert 'href="../index.html"><span class="std std-doc">home' in site["toy"]


def test_mathematics_needs_no_network(site):
    assert "<msub>" in site["index"] and "from $5 to $10." in site["index"]
    assert not any('src="http' in page for page in site.values())


def test_the_code_behind_an_output_is_one_fold(site):
    assert site["toy"].count("Show code") == 1 and "for_the_tests" not in site["toy"]
    assert (
        site["toy"].index("first") < site["toy"].index("</details>") < site["toy"].index("answer")
    )


def test_a_docstring_keeps_its_words_and_signs(site):
    assert "The sum of |x| over *all " in site["api"]
    assert "<dd><p>numbers, which\nmay be many." in site["api"] and "\\*" not in site["api"]


def test_the_verdicts_count_conclusions_and_show_what_differs_first():
    basis = Basis("filled in", held_out=True, null="chance")
    judged = {"control": 0, "basis": basis}
    rows = [
        conclude("Table 1", "a > b", True, **judged),
        conclude("Table 2", "c < d", False, note="It is larger.", **judged),
        compare("Table 1", ["a", "b"], [10, 5], [10.5, 7], under="a > b", kind="count", **judged),
    ]
    rows = pd.concat(rows, ignore_index=True).assign(thesis="oliwa", experiment="ovlb")
    assert verdicts.verdict(rows).startswith("**1 of 2 conclusions hold:** 0 as printed, 1 with")
    assert "[1 of 2](#claims-ovlb) | 1 of 2 |" in verdicts.experiments(rows)
    page = verdicts.claims(rows)
    order = [
        "(claims-ovlb)=",
        "c &lt; d",
        "It is larger.",
        "a &gt; b",
        "<td>7</td>",
        "<td>10.5</td>",
    ]
    assert sorted(order, key=page.index) == order
