"""What changes when a file of the repository becomes a page of the book."""

import json
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder


class Builder(StandaloneHTMLBuilder):
    """Writes the front page as index.html at the top of the site, wherever its source lies."""

    def get_target_uri(self, docname: str, typ: str | None = None) -> str:
        return super().get_target_uri(self._page(docname), typ)

    def get_output_path(self, page_name: str, /) -> Path:
        return super().get_output_path(self._page(page_name))

    def _page(self, docname: str) -> str:
        return "index" if docname == self.config.root_doc else docname


def fold_code(app: Sphinx, docname: str, source: list[str]) -> None:
    """Fold a report's code, with one fold for all the cells that lead to an output."""
    if not docname.startswith("reports/"):
        return
    notebook, cells = json.loads(source[0]), []  # type: ignore[var-annotated]
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            if "nbval-check-output" in cell["metadata"].get("tags", []):
                continue  # printed for the tests
            if cells and cells[-1].get("outputs") == []:
                cell["source"] = [*cells.pop()["source"], "\n\n", *cell["source"]]
            cell["metadata"]["tags"] = ["hide-input"]
        cells.append(cell)
    source[0] = json.dumps(notebook | {"cells": cells})


def redirect_links(app: Sphinx, doctree: nodes.document) -> None:
    """Send a link to the README to the front page, and one to a notebook to its report."""
    for link in doctree.findall(addnodes.pending_xref):
        target = link["reftarget"]
        report = target.replace("notebooks/", "reports/")
        if target == "README":
            link["reftarget"], link["reftargetid"] = app.config.root_doc, None
        elif report in app.env.found_docs:
            link["reftarget"] = report


def prepare_figures(app: Sphinx, doctree: nodes.document) -> None:
    """Let a tap open a plot at full size, and name it after its section if it has no name."""
    for section in doctree.findall(nodes.section):
        for block in section.children:
            for image in () if isinstance(block, nodes.section) else block.findall(nodes.image):
                image.setdefault("alt", f"Figure: {section[0].astext()}")
                if image["uri"].endswith(".png"):
                    image["scale"] = 100  # Sphinx links a scaled image to its file
