"""The book's settings. Its source is the project's root, so a link means the same on a git host."""

from compendium.book import verdicts

project = html_title = "evostructure"
html_show_copyright = False
extensions = ["myst_nb", "sphinx.ext.autodoc", "compendium.book"]

root_doc = "docs/index"
include_patterns = ["docs/**.md", "reports/*.ipynb", "notebooks/tutorials/*.ipynb", "CHANGELOG.md"]
exclude_patterns = [".*", "**/.*", "build", "lib", "tests"]
highlight_language = "none"
smartquotes = False  # a quoted option must be fit to paste

myst_enable_extensions = ["dollarmath", "substitution"]
myst_dmath_allow_space = myst_dmath_allow_digits = False  # so that a price is no formula
myst_heading_anchors = 4
myst_substitutions = verdicts.substitutions()

nb_execution_mode = "off"
nb_render_markdown_format = "myst"
nb_merge_streams = True
nb_code_prompt_show = "Show code"
nb_code_prompt_hide = "Hide code"

default_role = "literal"
autodoc_default_options = {"members": True, "undoc-members": True, "member-order": "bysource"}
autodoc_inherit_docstrings = False
autodoc_typehints = "none"
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["theme"]
html_css_files = ["book.css"]
html_math_renderer = "mathml"
html_copy_source = False
html_show_search_summary = False  # it fetches each page, which a file URL forbids
