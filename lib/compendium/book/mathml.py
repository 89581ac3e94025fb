"""Mathematics as MathML, which a browser draws with no script and no network."""

import re

from docutils import nodes
from docutils.utils.math import MathError
from docutils.utils.math.latex2mathml import tex2mathml
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator


def visit(translator: HTML5Translator, node: nodes.math | nodes.math_block) -> None:
    tex = re.sub(r"\\dots\b", r"\\ldots", node.astext())  # docutils knows only the second
    try:
        translator.body.append(tex2mathml(tex, isinstance(node, nodes.math_block)))
    except MathError as error:
        logging.getLogger(__name__).warning("%s in %s", error, tex, location=node)
    raise nodes.SkipNode
