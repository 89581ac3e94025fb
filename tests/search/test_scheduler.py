"""Turns by share and by gain."""

from itertools import islice

import pytest

from evostructure.search.auto.scheduler import Scheduler


class Run:
    nfev, cost = 0, 0.0

    def search(self, length, gain=0.0, expected=None):
        while True:
            self.nfev, self.cost = self.nfev + length, self.cost - gain
            yield expected

    def split(self, searches, **options):
        scheduler = Scheduler(lambda: (self.nfev, self.cost), searches, **options)
        while scheduler and self.nfev < 5000:
            scheduler.turn()
        return scheduler.spent / scheduler.spent.sum()


def test_without_gain_evaluations_follow_the_shares_whatever_a_turns_length():
    run = Run()
    split = run.split([run.search(1), run.search(20), run.search(5)], shares=[3, 1, 0])
    assert split == pytest.approx([0.75, 0.25, 0], abs=0.01)


@pytest.mark.parametrize("claim", [{"gain": 1.0}, {"expected": 1.0}])
def test_the_search_that_gains_fastest_gets_the_greedy_part(claim):
    run = Run()
    split = run.split([run.search(4, gain=0.1), run.search(2, **claim)], greed=0.8)
    assert split == pytest.approx([0.1, 0.9], abs=0.01)


def test_searches_that_end_leave():
    run = Run()
    run.split([islice(run.search(1, gain=1), 3), islice(run.search(1), 5)])
    assert run.nfev == 8
