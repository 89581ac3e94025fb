"""The manual's examples run, its links lead somewhere, and its scorecard is the pipeline's.

An example that needs a package from outside the lock file is fenced as `py`, and is not run.
"""

import re

import matplotlib.pyplot as plt
import pytest

import evostructure as es
from compendium import ROOT

every_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))], ids=lambda page: page.name
)


@every_page
def test_the_examples_run_and_the_links_resolve(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)), {})
    plt.close("all")
    links = re.findall(r"\]\((?!https:)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_shows_the_current_scorecard():
    summary = (ROOT / "data" / "scorecard.md").read_text(encoding="utf-8")
    assert summary in (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_api_pages_have_every_public_name():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/api/*.md"))
    assert set(es.__all__) <= set(re.findall(r"\.\. auto\w+:: (?:[\w.]+\.)?(\w+)", pages))
