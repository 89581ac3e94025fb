import pytest

from compendium.peers_real import PEERS, minimize


@pytest.mark.parametrize("n", [1, 3])
@pytest.mark.parametrize("method", PEERS)
def test_a_peer_spends_exactly_its_budget_and_repeats_with_its_seed(method, n, capsys):
    calls = []

    def f(x):
        calls.append(x)
        return ((x - 1) ** 2).sum()

    first, second = (minimize(f, [(-5, 5)] * n, method=method, budget=1500, rng=0) for _ in "12")
    assert first.nfev == len(calls) / 2 == 1500
    assert first.fun == second.fun < 1e-3
    assert capsys.readouterr().out == ""
