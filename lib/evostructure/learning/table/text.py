"""Telling labels from numbers, times and identifiers that are held as text."""

import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

_DIGITS = r"[-+−(]?\s*[.,]?\d[\d.,'’_\s]*(?:e[-+]?\d+)?\)?"
_SIGN = r"[-+−(]?(?:[<>≤≥~≈=]+|[a-z]{0,2}[$€£¥₹]|(?:usd|eur|gbp|chf)\s)?\s*"
_UNIT = r"\s*(?!st$|nd$|rd$|th$)(?:[^\d\s_-][^\d\s]{0,11}\d?(?:\s[^\d\s]{1,8}){0,3})?-?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
MANY = 6  # labels, from which links are easily lost for want of their order
QUANTITY = rf"{_SIGN}{_DIGITS}{_UNIT}"
TIME = (
    r".*\d:\d\d.*|\d{1,4}([-/.])\d\d?\1\d{1,4}(?:\D.*)?|\d{4}-(?:\d\d|[qw]\d\d?)"
    rf"|(?:.*\d[-\s.]*)?\b{_MONTH}[-\s,]+\d.*|\d+\s?[dhm][a-z]*\s*\d+\s?[hms][a-z]*.*"
)


def refusal(name: object, texts: pd.Series) -> str | None:
    """Why a column of text cannot be taken as labels, and how to convert it."""
    texts, column = texts.astype(object), f"X[{name!r}]"
    otherwise = f"If they are labels, say so with {column}.astype('category')"
    if (times := texts[texts.str.fullmatch(TIME, case=False)]).size > len(texts) / 2:
        return (
            f"holds times as text, such as {times.iloc[0]!r:.60}: convert it with "
            f"pd.to_datetime({column}, format=...) or pd.to_timedelta({column}). {otherwise}"
        )
    if (numbers := texts[texts.str.fullmatch(QUANTITY, case=False)]).size > len(texts) / 2:
        odd = numbers[pd.to_numeric(numbers, errors="coerce").isna()]
        return (
            f"holds numbers as text, such as {[*odd, *numbers][0]!r:.60}: read the file with "
            "pandas' decimal= or thousands=, or remove the unit, as in "
            f"{column}.str.removesuffix('%').astype(float). {otherwise}"
        )
    if (distinct := texts.nunique()) > max(len(texts) / 2, 2):
        return (
            f"has {distinct} different texts in {len(texts)} rows, such as {texts.iloc[0]!r:.60}: "
            f"drop it if it names the rows, or convert it to numbers or dates. {otherwise}"
        )
    return None


def doubts(name: object, labels: Sequence) -> list[str]:
    """Remarks on labels that may not be meant as such."""
    return [*_lookalikes(name, labels), *_numbered(name, labels)]


def _numbered(name: object, labels: Sequence) -> list[str]:
    """Labels that differ only in a number may be amounts, such as "pH 7", or not: "batch 7"."""
    forms = {re.sub(r"[-+]?\d[\d.,]*", "0", str(label)) for label in labels}
    if len(labels) < MANY or len(forms) > 1:
        return []
    return [
        f"Column {name!r} is taken as {len(labels)} unordered labels, such as "
        f"{str(labels[0])!r:.60}: if they are amounts, convert it to numbers."
    ]


def _lookalikes(name: object, labels: Sequence) -> list[str]:
    """A remark on two labels that may be one, mistyped. They are not merged: Co is not CO."""
    seen: dict[str, str] = {}
    for label in (label for label in labels if isinstance(label, str)):
        plain = "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
        if (first := seen.setdefault(plain, label)) != label:
            return [f"Column {name!r} has both {first!r} and {label!r}, taken as different labels."]
    return []
