"""When a run gives Python a turn, and the progress bar that it then shows."""

from time import monotonic
from typing import Any

from evostructure.plots.meter import is_watched, new_bar

PAUSE = 0.02  # seconds between turns, which bounds the delay of Ctrl-C
QUIET = 2.0  # a shorter run shows no bar


class Progress:
    def __init__(self, budget: int, shown: bool | None) -> None:
        self._shown = is_watched() if shown is None else shown
        self._budget = budget
        self._bar: Any = None
        self._start = self._last = monotonic()
        self._stride = 1

    def update(self, nfev: int, best: float) -> int:
        """Show the run's state, and return the number of evaluations until the next turn."""
        now = monotonic()
        quick = now - self._last < PAUSE
        self._stride = self._stride * 2 if quick else max(1, self._stride // 2)
        self._last = now
        if self._shown and now - self._start > QUIET:
            if self._bar is None:
                self._bar = new_bar(total=self._budget, initial=nfev, unit=" evals")
            self._bar.set_postfix(best=f"{best:.6g}", refresh=False)
            self._bar.update(nfev - self._bar.n)
        return self._stride

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
