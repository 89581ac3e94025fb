"""A progress bar for work that calls no objective."""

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
            from tqdm import tqdm

            self.bar = tqdm(desc=self.title, total=1, leave=False, miniters=0, bar_format=LAYOUT)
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


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
