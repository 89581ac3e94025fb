"""Showing users' own names in text and tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix

NO_MATH = "tex2jax_ignore mathjax_ignore"  # or Jupyter typesets text between two dollar signs


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def abridge(names: Iterable, width: int) -> list[str]:
    """The names in about `width` characters each. Those that differ still do.

    >>> abridge(["temperature at the inlet, in kelvin", "temperature at the outlet, in kelvin"], 20)
    ['temper…inlet, in ke…', 'temper…outlet, in k…']
    """
    texts = list(map(str, names))
    alike = defaultdict(list)
    for text in dict.fromkeys(texts):
        alike[shorten(text, width)].append(text)
    short = {}
    for head, group in alike.items():
        shared = commonprefix(group)  # noqa: RUF071 (these are not paths)
        # From the start of the word in which they part, if that is near.
        start = max(shared.rfind(" ") + 1, shared.rfind("_") + 1, len(shared) - width // 3)
        lead = max(width // 3, width - 1 - max(map(len, group)) + start)
        for text in group:
            rest = shorten(text[start:], width - lead - 1)
            short[text] = f"{text[:lead]}…{rest}" if len(group) > 1 else head
    uses, seen = Counter(short.values()), Counter[str]()
    for text, label in short.items():
        seen[label] += 1
        short[text] = label if uses[label] == 1 else f"{label} ({seen[label]})"
    return [short[text] for text in texts]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
