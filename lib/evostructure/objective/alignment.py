"""The check that two pandas objects list their rows alike."""

from typing import Any


def check_row_order(X: Any, y: Any) -> None:
    """Refuse to pair rows by position if their labels would pair them otherwise."""
    if not (hasattr(X, "iloc") and hasattr(y, "iloc")) or len(X) != len(y):
        return
    if not X.index.equals(y.index) and set(X.index) <= set(y.index):
        raise ValueError(
            "X and y have their rows in different orders: "
            "pass y.loc[X.index] to match them by label, or y.to_numpy() by position"
        )
