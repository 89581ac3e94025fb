"""Weka's multilayer perceptron for regression, with one hidden layer."""

from typing import Any

import numpy as np
from scipy.special import expit

from evostructure._jit import helper, kernel
from evostructure._lanes import WIDTH, read, total, write
from evostructure.objective.checks import Seed, whole
from evostructure.surrogates.scaling import ScaledRegressor

RATE, MOMENTUM = 0.3, 0.2
START = 0.05  # weights start within ± this
BURST = 10**8  # weight updates between Python's turns, which bounds the delay of Ctrl-C


class Perceptron(ScaledRegressor):
    """Sigmoid hidden units and a linear output, trained row by row with momentum.

    Parameters
    ----------
    hidden : the number of hidden units. The default is Weka's, (inputs + 1) // 2.
    epochs : the number of passes over the rows, which are shuffled once.
    decay : whether the learning rate is divided by the epoch's number.
    rng : a seed, a `numpy.random.Generator`, or None.

    Attributes
    ----------
    hidden_weights_ : one row for each hidden unit, with its bias last.
    output_weights_ : one for each hidden unit, and the bias last.

    >>> X = np.random.default_rng(0).random((100, 2))
    >>> Perceptron(hidden=3, rng=0).fit(X, X.prod(axis=1)).score(X, X.prod(axis=1)) > 0.99
    True
    """

    def __init__(
        self, hidden: int | None = None, *, epochs: int = 500, decay: bool = False, rng: Seed = None
    ) -> None:
        self.hidden, self.epochs, self.decay, self.rng = hidden, epochs, decay, rng

    def _fit(self, X: np.ndarray, y: np.ndarray) -> None:
        units = (X.shape[1] + 1) // 2 if self.hidden is None else whole("hidden", self.hidden)
        epochs = np.arange(1, whole("epochs", self.epochs) + 1)
        rates = RATE / epochs if self.decay else np.full(len(epochs), RATE)
        rng = np.random.default_rng(self.rng)
        order = rng.permutation(len(y))
        inputs, targets = self._signals(X[order]), 2 * y[order] - 1
        while True:
            self.hidden_weights_ = rng.uniform(-START, START, (units, inputs.shape[1]))
            self.output_weights_ = rng.uniform(-START, START, units + 1)
            train(self.hidden_weights_, self.output_weights_, inputs, targets, rates)
            if np.isfinite(self.output_weights_).all():
                return
            rates = rates / 2  # like Weka, start again more slowly if the weights diverge

    def _predict(self, X: np.ndarray) -> np.ndarray:
        activity = expit(self._signals(X) @ self.hidden_weights_.T)
        return (activity @ self.output_weights_[:-1] + self.output_weights_[-1] + 1) / 2

    def _signals(self, X: np.ndarray) -> np.ndarray:
        """The inputs in [-1, 1], or 0 where constant, and a 1 for the bias."""
        return np.column_stack([2 * X - (self.inputs_.width > 0), np.ones(len(X))])


def train(
    hidden: np.ndarray, output: np.ndarray, X: np.ndarray, y: np.ndarray, rates: np.ndarray
) -> None:
    """Backpropagate in place, for one epoch at each of `rates`. The last column of `X` is 1."""
    units, width = hidden.shape
    # A block of units has a row for each input's weights, and then one for its output weights.
    padded = np.pad(np.column_stack([hidden, output[:-1]]), [(0, -units % WIDTH), (0, 0)])
    blocks = padded.reshape(-1, WIDTH, width + 1).transpose(0, 2, 1).copy()
    present = (np.arange(len(padded)) < units).reshape(-1, WIDTH).astype(float)
    steps, bias = np.zeros_like(blocks), np.array([output[-1], 0.0])
    burst = max(1, BURST // (len(X) * blocks.size))
    for first in range(0, len(rates), burst):
        _epochs(blocks, steps, bias, present, X, y, rates[first : first + burst])
    weights = blocks.transpose(0, 2, 1).reshape(-1, width + 1)[:units]
    hidden[:], output[:] = weights[:, :-1], np.append(weights[:, -1], bias[0])


@kernel
def _epochs(
    blocks: np.ndarray,
    steps: np.ndarray,
    bias: np.ndarray,
    present: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    rates: np.ndarray,
) -> None:
    """`bias` holds the output's bias and its last step. Units that are not `present` stay at 0."""
    width, signals = X.shape[1], np.zeros(present.shape)
    for block in range(len(blocks)):
        for i in range(width):
            write(signals, block, read(signals, block) + read(blocks[block], i) * X[0, i])
    for rate in rates:
        for row in range(len(y)):
            following = row + 1 if row + 1 < len(y) else 0
            estimate = bias[0]
            for block in range(len(blocks)):
                signal = _sigmoid(read(signals, block)) * read(present, block)
                estimate += total(signal * read(blocks[block], width))
                write(signals, block, signal)
            error = rate * (y[row] - estimate)
            bias[1] = error + MOMENTUM * bias[1]
            bias[0] += bias[1]
            for block in range(len(blocks)):
                weights, signal = blocks[block], read(signals, block)
                delta = error * (read(weights, width) * signal * (1 - signal))
                _update(weights, steps[block], width, error * signal)
                # One pass over the weights updates them and feeds the following row forward.
                net = _update(weights, steps[block], width - 1, delta)
                for i in range(width - 1):
                    net = (
                        net + _update(weights, steps[block], i, delta * X[row, i]) * X[following, i]
                    )
                write(signals, block, net)


@helper(_nrt=False, forceinline=True)
def _update(weights: np.ndarray, steps: np.ndarray, row: int, change: Any) -> Any:
    """Move one row of weights, with momentum, and return it."""
    step = change + MOMENTUM * read(steps, row)
    moved = read(weights, row) + step
    write(steps, row, step)
    write(weights, row, moved)
    return moved


@helper(forceinline=True)
def _sigmoid(x: Any) -> Any:
    """1 / (1 + exp(-x)) to 1e-13, without a library call: exp(x / 64) is its [5/5] Padé form."""
    t = min(max(x, -45.0), 45.0) / 64
    even = 1 + t * t * (1 / 9 + t * t * (1 / 1008))
    odd = t * (1 / 2 + t * t * (1 / 72 + t * t * (1 / 30240)))
    above, below = even + odd, even - odd
    for _ in range(6):
        above, below = above * above, below * below
    return above / (above + below)
