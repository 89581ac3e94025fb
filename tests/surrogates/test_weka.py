"""Against values from Weka 3.6.14, which `benchmarks/bench_weka.py --golden` records."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from evostructure.analysis.sensitivity import linear_svr, relieff, weight_paths
from evostructure.surrogates.perceptron import Perceptron
from evostructure.surrogates.svr import PukSVR
from evostructure.surrogates.xmeans import XMeans

WEKA = json.loads(Path(__file__).with_name("weka.json").read_text())
X, y = np.array(WEKA["X"]), np.array(WEKA["y"])


def layers(name):
    """Weka lists the output unit first, and each unit's bias first."""
    output, hidden = np.split(WEKA[name], [4])
    return np.roll(hidden.reshape(3, -1), -1, axis=1), np.roll(output, -1)


class WekasDraws(np.random.Generator):
    def __init__(self):
        super().__init__(np.random.PCG64(0))
        self.weights = iter(layers("start"))

    def permutation(self, n):
        return np.array(WEKA["order"], int)

    def uniform(self, low, high, shape):
        return next(self.weights)


@pytest.mark.parametrize("rate", ["constant", "decay"])
def test_perceptron_ends_at_wekas_weights_from_wekas_start(rate):
    network = Perceptron(3, decay=rate == "decay", rng=WekasDraws()).fit(X, y)
    hidden, output = layers(rate)
    np.testing.assert_allclose(network.hidden_weights_, hidden, atol=1e-8)
    np.testing.assert_allclose(network.output_weights_, output, atol=1e-8)


def test_weight_paths_rank_as_wekas_network_does():
    hidden, output = layers("decay")
    theirs = np.abs(output[:-1] @ hidden[:, :-1])
    assert weight_paths(X, y, rng=0).argsort().tolist() == theirs.argsort().tolist()


def test_relieff():
    np.testing.assert_allclose(relieff(X, y), WEKA["relieff"], atol=1e-12)


def test_linear_svr():
    np.testing.assert_allclose(linear_svr(X, y, rng=0), WEKA["linear_svr"], atol=0.01)


def test_puk_svr_within_the_solvers_tolerance():
    predictions = PukSVR().fit(X, y).predict((X[:20] + X[1:21]) / 2)
    np.testing.assert_allclose(predictions, WEKA["puk_svr"], atol=0.003 * np.ptp(y))


@pytest.mark.parametrize("blobs", ["two", "three", "four"])
def test_xmeans(blobs):
    labels = XMeans(rng=0).fit_predict(WEKA[blobs]["X"])
    assert adjusted_rand_score(labels, np.int64(WEKA[blobs]["labels"])) == 1
