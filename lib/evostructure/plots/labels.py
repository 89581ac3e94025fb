"""Showing users' own names in tables and pictures."""

NO_MATH = "tex2jax_ignore mathjax_ignore"  # or Jupyter typesets text between two dollar signs


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
