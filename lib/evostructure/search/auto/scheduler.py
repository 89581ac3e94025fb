"""Turns between searches, by share and by recent gain. It never reads the clock."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

FADING = 0.3  # what is left of a search's rate of gain after a turn that gains less
PATIENCE = 2  # turns in a row without gain, after which a search has only its share

Search = Iterator[float | None]


class Scheduler:
    """Gives `greed` of the evaluations to the search that gains fastest, and the rest by `shares`.

    A search is a generator that yields after each short turn, and leaves when it ends. It may yield
    the gain that it expects from an evaluation, in place of the one measured. While none gains, all
    turns go by share. `shares` may be edited between turns, and a share of 0 rests a search.

    `progress()` gives the evaluations so far and the best cost, which is lower for better.
    """

    def __init__(
        self,
        progress: Callable[[], tuple[int, float]],
        searches: Iterable[Search],
        shares: Iterable[float] | float = 1.0,
        greed: float = 0.5,
    ) -> None:
        self._progress, self.searches, self.greed = progress, list(searches), greed
        self.shares = np.ones(len(self.searches)) * np.asarray(shares)
        self.rates, self.spent, self._debts, self._idle = np.zeros((4, len(self.searches)))
        self._credit = 0.0  # evaluations that are owed to the turns by share

    def __bool__(self) -> bool:
        """Whether any search wants a turn."""
        return bool(self.shares.any())

    def turn(self) -> int:
        """Give one turn, and return the number of the search that had it."""
        active = self.shares > 0
        k = int((self.rates * active).argmax())
        earned = self._credit <= 0 and self.rates[k] > 0 and active[k] and self.greed > 0
        if not earned:
            k = int(np.where(active, self._debts, np.inf).argmin())
            # A search that has rested gets no arrears.
            np.maximum(self._debts, self._debts[k], out=self._debts)
        start, before = self._progress()
        try:
            expected = next(self.searches[k])
        except StopIteration:
            self.shares[k] = expected = 0.0
        end, after = self._progress()
        spent = max(end - start, 1)
        self.spent[k] += spent
        if expected is None:
            gain = float(before) - float(after)
            self._idle[k] = 0 if 0 < gain < np.inf else self._idle[k] + 1
            rate = 0 if self._idle[k] else gain / spent
            expected = max(FADING * self.rates[k] * (self._idle[k] < PATIENCE), rate)
        self.rates[k] = expected
        if earned:
            self._credit += spent * (1 - self.greed) / self.greed
        else:
            self._credit = max(self._credit - spent, -spent)
            self._debts[k] += spent / (self.shares[k] or 1)
        return k
