"""The Sphinx extension behind `make book`. The settings are in docs/conf.py."""

from sphinx.application import Sphinx

from compendium.book import docstrings, mathml, pages


def setup(app: Sphinx) -> None:
    app.add_builder(pages.Builder, override=True)
    app.connect("source-read", pages.fold_code)
    app.connect("doctree-read", pages.redirect_links)
    app.connect("doctree-read", pages.prepare_figures)
    app.connect("autodoc-process-docstring", docstrings.define_terms)
    app.connect("autodoc-skip-member", docstrings.skip)
    app.add_html_math_renderer("mathml", (mathml.visit, None), (mathml.visit, None))
