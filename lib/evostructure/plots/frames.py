"""Tables in which users' text stays text."""

import pandas as pd


class _Verbatim(pd.DataFrame):
    @property
    def _constructor(self) -> type:
        return _Verbatim

    def _repr_html_(self) -> str | None:
        with pd.option_context("display.html.use_mathjax", False):
            return super()._repr_html_()


def verbatim(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame, of a kind that Jupyter does not typeset if it holds a sign of mathematics."""
    texts = str([*frame.index, *frame.columns, *frame.select_dtypes(exclude="number").values.flat])
    return _Verbatim(frame) if "$" in texts or "\\" in texts else frame
