"""Weka's multilayer perceptron for regression, with one hidden layer."""

import numpy as np
from scipy.special import expit

from evostructure._jit import helper, kernel
from evostructure.objective.checks import Seed, whole
from evostructure.surrogates.scaling import ScaledRegressor

RATE, MOMENTUM = 0.3, 0.2
START = 0.05  # weights start within ± this
BURST = 10**8  # weight updates between Python's turns, which bounds the delay of Ctrl-C
FAST = {"reassoc", "contract", "nsz"}  # lets sums vectorise, and keeps NaN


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
    steps = np.zeros_like(hidden), np.zeros_like(output)
    burst = max(1, BURST // (len(X) * hidden.size))
    for first in range(0, len(rates), burst):
        _epochs(hidden, output, *steps, X, y, rates[first : first + burst])


@kernel(fastmath=FAST)
def _epochs(
    hidden: np.ndarray,
    output: np.ndarray,
    hidden_steps: np.ndarray,
    output_steps: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    rates: np.ndarray,
) -> None:
    units, width = hidden.shape
    signal = np.zeros(units)
    for unit in range(units):
        for i in range(width):
            signal[unit] += hidden[unit, i] * X[0, i]
    for rate in rates:
        for row in range(len(y)):
            following = row + 1 if row + 1 < len(y) else 0
            estimate = output[units]
            for unit in range(units):
                signal[unit] = _sigmoid(signal[unit])
                estimate += signal[unit] * output[unit]
            error = rate * (y[row] - estimate)
            output_steps[units] = error + MOMENTUM * output_steps[units]
            output[units] += output_steps[units]
            for unit in range(units):
                delta = error * output[unit] * signal[unit] * (1 - signal[unit])
                output_steps[unit] = error * signal[unit] + MOMENTUM * output_steps[unit]
                output[unit] += output_steps[unit]
                # One pass over a unit's weights updates them and feeds the following row forward.
                total = 0.0
                for i in range(width):
                    step = delta * X[row, i] + MOMENTUM * hidden_steps[unit, i]
                    weight = hidden[unit, i] + step
                    hidden_steps[unit, i], hidden[unit, i] = step, weight
                    total += weight * X[following, i]
                signal[unit] = total


@helper(fastmath=FAST, forceinline=True)
def _sigmoid(x: float) -> float:
    """1 / (1 + exp(-x)) to 1e-13, without a library call: exp(x / 64) is its [5/5] Padé form."""
    t = min(max(x, -45.0), 45.0) / 64
    even = 1 + t * t * (1 / 9 + t * t * (1 / 1008))
    odd = t * (1 / 2 + t * t * (1 / 72 + t * t * (1 / 30240)))
    above, below = even + odd, even - odd
    for _ in range(6):
        above, below = above * above, below * below
    return above / (above + below)
