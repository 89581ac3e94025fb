"""Rows of the scorecard, and the one rule that judges them."""

from typing import Any, Literal

import numpy as np
import pandas as pd


def compare(
    source: str,
    claim: Any,
    published: Any,
    reproduced: Any,
    *,
    kind: Literal["count", "share", "percent"],
    error: Any = 0.0,
) -> pd.DataFrame:
    """Judge published figures against ours. The arguments are scalars or aligned columns.

    The tolerance is the larger of three combined standard errors, `error`, and a floor: 10% for
    counts, exponents and objective values, and 0.02 for scores and shares (2 points in percent).
    """
    claim, published, reproduced, error = np.broadcast_arrays(
        *map(np.atleast_1d, (claim, published, reproduced, error))
    )
    floor = {"count": 0.1 * np.abs(published), "share": 0.02, "percent": 2.0}[kind]
    tolerance = np.fmax(3 * error, floor)
    close = np.abs(reproduced - published) <= tolerance
    return _rows(source, claim, published, reproduced, tolerance, close)


def conclude(source: str, claim: str, holds: Any) -> pd.DataFrame:
    """Judge a conclusion. It is published as 1, and reproduced as 1 if it holds or 0 if not."""
    return _rows(source, [claim], 1.0, float(holds), 0.0, bool(holds))


def _rows(source: str, *columns: Any) -> pd.DataFrame:
    *figures, close = columns
    rows = pd.DataFrame(dict(zip(["claim", "published", "reproduced", "tolerance"], figures)))
    rows.insert(0, "source", source)
    return rows.assign(verdict=np.where(close, "reproduced", "differs"))
