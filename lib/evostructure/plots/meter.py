"""Progress bars, and the one for work that calls no objective."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Any

QUIET = 1.5  # seconds without a bar: a step takes a little more, and two should not pass unseen
LAYOUT = "{l_bar}{bar}| {elapsed}"


class _Meter:
    def __init__(self, title: str) -> None:
        self.title, self.start, self.share, self.nested = title, monotonic(), 0.0, 0
        self.bar: Any = None

    def show(self) -> None:
        if self.bar is None and monotonic() - self.start > QUIET and is_watched():
            self.bar = new_bar(desc=self.title, total=1, miniters=0, bar_format=LAYOUT)
        if self.bar is not None:
            self.bar.update(self.share - self.bar.n)


_current: ContextVar[_Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered(title: str) -> Iterator[None]:
    """Show what `report` says, once this has run for a while. Of nested ones, the outer shows."""
    meter = _current.get() or _Meter(title)
    token = _current.set(meter)
    meter.nested += 1
    try:
        yield
    finally:
        meter.nested -= 1
        _current.reset(token)
        if not meter.nested and meter.bar is not None:
            meter.bar.close()


def report(share: float = 0.0) -> None:
    """Say that the work goes on, and if known what share of it is done."""
    if meter := _current.get():
        if meter.nested == 1:
            meter.share = min(max(meter.share, share), 0.99)
        meter.show()


def new_bar(**options: Any) -> Any:
    """A bar that goes when it is closed."""
    from tqdm import tqdm

    place = {"file": _Output(), "ncols": 80} if _is_kernel() else {}
    return tqdm(leave=False, **place, **options)


class _Output:
    """One output of a cell, as a file. Jupyter would leave a widget, or stderr's strip, red."""

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._handle = display({}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._handle.update({"text/plain": line} if (line := text.strip()) else {}, raw=True)


def is_watched() -> bool:
    return _is_kernel() or (sys.stderr is not None and sys.stderr.isatty())


def _is_kernel() -> bool:
    return "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
