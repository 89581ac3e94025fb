"""Eighteen of the sums of squares in Moré and Wild (2009), as residuals and a standard start.

The functions and their data are from Moré, Garbow and Hillstrom (1981), but for the last three,
which are from CUTEr.
"""

import numpy as np
from numpy.polynomial.chebyshev import chebvander

BARD = np.array([14, 18, 22, 25, 29, 32, 35, 39, 37, 58, 73, 96, 134, 210, 439]) / 100
RATES = np.array([1957, 1947, 1735, 1600, 844, 627, 456, 342, 323, 235, 246]) / 1e4
DOSES = np.array([4, 2, 1, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625])


def linear_full_rank(x: np.ndarray) -> np.ndarray:
    return np.pad(x, (0, 45 - len(x))) - 2 * x.sum() / 45 - 1


def linear_rank_one(x: np.ndarray) -> np.ndarray:
    return np.arange(1, 36) * (np.arange(1, len(x) + 1) @ x) - 1


def rosenbrock(x: np.ndarray) -> np.ndarray:
    return np.array([10 * (x[1] - x[0] ** 2), 1 - x[0]])


def helical_valley(x: np.ndarray) -> np.ndarray:
    turn = (np.arctan2(x[1], x[0]) / (2 * np.pi) + 0.25) % 1 - 0.25
    return np.array([10 * (x[2] - 10 * turn), 10 * (np.hypot(x[0], x[1]) - 1), x[2]])


def powell_singular(x: np.ndarray) -> np.ndarray:
    a, b, c, d = x
    return np.array([a + 10 * b, 5**0.5 * (c - d), (b - 2 * c) ** 2, 10**0.5 * (a - d) ** 2])


def freudenstein_roth(x: np.ndarray) -> np.ndarray:
    a, b = x
    return np.array([a - 13 + ((5 - b) * b - 2) * b, a - 29 + ((1 + b) * b - 14) * b])


def bard(x: np.ndarray) -> np.ndarray:
    u = np.arange(1, 16)
    return BARD - x[0] - u / ((16 - u) * x[1] + np.minimum(u, 16 - u) * x[2])


def kowalik_osborne(x: np.ndarray) -> np.ndarray:
    return RATES - x[0] * DOSES * (DOSES + x[1]) / (DOSES * (DOSES + x[2]) + x[3])


def watson(x: np.ndarray) -> np.ndarray:
    powers = np.vander(np.arange(1, 30) / 29, len(x), increasing=True)
    slopes = powers[:, :-1] @ (np.arange(1, len(x)) * x[1:])
    return np.append(slopes - (powers @ x) ** 2 - 1, [x[0], x[1] - x[0] ** 2 - 1])


def box(x: np.ndarray) -> np.ndarray:
    t = np.arange(1, 11) / 10
    return np.exp(-t * x[0]) - np.exp(-t * x[1]) - x[2] * (np.exp(-t) - np.exp(-10 * t))


def jennrich_sampson(x: np.ndarray) -> np.ndarray:
    i = np.arange(1, 11)
    return 2 + 2 * i - np.exp(i * x[0]) - np.exp(i * x[1])


def brown_dennis(x: np.ndarray) -> np.ndarray:
    t = np.arange(1, 21) / 5
    return (x[0] + t * x[1] - np.exp(t)) ** 2 + (x[2] + x[3] * np.sin(t) - np.cos(t)) ** 2


def chebyquad(x: np.ndarray) -> np.ndarray:
    integrals = [0 if i % 2 else 1 / (1 - i**2) for i in range(1, len(x) + 1)]
    return chebvander(2 * x - 1, len(x))[:, 1:].mean(axis=0) - integrals


def brown_almost_linear(x: np.ndarray) -> np.ndarray:
    return np.append(x[:-1] + x.sum() - len(x) - 1, x.prod() - 1)


def bdqrtic(x: np.ndarray) -> np.ndarray:
    quartics = np.correlate(x[:-1] ** 2, [1, 2, 3, 4]) + 5 * x[-1] ** 2
    return np.append(3 - 4 * x[:-4], quartics)


def cube(x: np.ndarray) -> np.ndarray:
    return np.append(x[0] - 1, 10 * (x[1:] - x[:-1] ** 3))


def mancino(x: np.ndarray) -> np.ndarray:
    i = np.arange(1, len(x) + 1)
    v = np.sqrt(x[:, None] ** 2 + i[:, None] / i)
    waves = v * (np.sin(np.log(v)) ** 5 + np.cos(np.log(v)) ** 5)
    return 1400 * x + (i - 50) ** 3 + waves.sum(axis=1)


PROBLEMS = {
    "Linear, full rank": (linear_full_rank, np.ones(9)),
    "Linear, rank 1": (linear_rank_one, np.ones(7)),
    "Rosenbrock": (rosenbrock, [-1.2, 1]),
    "Helical valley": (helical_valley, [-1, 0, 0]),
    "Powell singular": (powell_singular, [3, -1, 0, 1]),
    "Freudenstein and Roth": (freudenstein_roth, [0.5, -2]),
    "Bard": (bard, np.ones(3)),
    "Kowalik and Osborne": (kowalik_osborne, [0.25, 0.39, 0.415, 0.39]),
    "Watson (6)": (watson, np.full(6, 0.5)),
    "Watson (9)": (watson, np.full(9, 0.5)),
    "Box": (box, [0, 10, 20]),
    "Jennrich and Sampson": (jennrich_sampson, [0.3, 0.4]),
    "Brown and Dennis": (brown_dennis, [25, 5, -5, -1]),
    "Chebyquad": (chebyquad, np.arange(1, 7) / 7),
    "Brown almost linear": (brown_almost_linear, np.full(10, 0.5)),
    "BDQRTIC": (bdqrtic, np.ones(8)),
    "Cube": (cube, np.full(5, 0.5)),
    "Mancino": (mancino, -8.710996e-4 * mancino(np.zeros(5))),
}
