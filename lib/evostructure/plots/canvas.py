"""What every picture shares: it shows once in a notebook, and users' text stays text."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import matplotlib.pyplot as plt
from matplotlib import font_manager
from matplotlib.figure import Figure


class Picture(Figure):
    def _repr_html_(self) -> str | None:
        """A notebook that shows this as a cell's value would otherwise show it again at the end."""
        if plt.get_backend().endswith("inline"):
            plt.close(self)
        return super()._repr_html_()


def new_figure(width: float, height: float) -> Figure:
    return plt.figure(figsize=(width, height), layout="constrained", FigureClass=Picture)


def lettering(texts: Iterable[str], family: str | None = None) -> tuple[list[str], dict[str, Any]]:
    """The texts, and the keywords with which matplotlib draws them as they are.

    A character that the font lacks comes from another. If none has it, its code is written out.
    """
    texts, families = list(texts), [family] if family else list(plt.rcParams["font.family"])
    lacking = set("".join(texts)) - {"\n"} - _characters(families[0])
    installed = {font.name for font in font_manager.fontManager.ttflist if _is_plain(font)}
    for name in sorted(installed):
        if lacking and (found := lacking & _characters(name)):
            families.append(name)
            lacking -= found
    codes = {ord(character): ascii(character)[1:-1] for character in lacking}
    return [text.translate(codes) for text in texts], {"family": families, "parse_math": False}


def _is_plain(font: font_manager.FontEntry) -> bool:
    """Matplotlib's Last Resort has a box for every character, and TeX's fonts have own codes."""
    is_regular = font.weight in (400, "normal") and font.style == "normal"
    return is_regular and not font.name.startswith(("Last Resort", "cm"))


@cache
def _characters(family: str) -> frozenset[str]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(map(chr, font_manager.get_font(path).get_charmap()))
