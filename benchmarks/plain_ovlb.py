"""OVLB in plain NumPy, formula by formula: the reference for the kernels' values and speed."""

import numpy as np

from evostructure.problems.ovlb import OVLB


def sphere(x: np.ndarray) -> float:
    return np.sum(x**2)


def schwefel(x: np.ndarray) -> float:
    return np.sum(np.cumsum(x) ** 2)


def rosenbrock(z: np.ndarray) -> float:
    x = z + 1
    return np.sum(100 * (x[:-1] ** 2 - x[1:]) ** 2 + (x[:-1] - 1) ** 2)


def rastrigin(x: np.ndarray) -> float:
    return np.sum(x**2 - 10 * np.cos(2 * np.pi * x) + 10)


def ackley(x: np.ndarray) -> float:
    funnel = np.exp(-0.2 * np.sqrt(np.mean(x**2)))
    return -20 * funnel - np.exp(np.mean(np.cos(2 * np.pi * x))) + 20 + np.e


def weierstrass(x: np.ndarray) -> float:
    weights, frequencies = 0.5 ** np.arange(21), 3.0 ** np.arange(21)
    waves = np.cos(2 * np.pi * np.outer(x + 0.5, frequencies)) @ weights
    return np.sum(waves) - len(x) * np.cos(np.pi * frequencies) @ weights


def katsuura(x: np.ndarray) -> float:
    n, powers = len(x), 2.0 ** np.arange(1, 33)
    scaled = np.outer(x, powers)
    teeth = np.abs(scaled - np.round(scaled)) @ (1 / powers)
    return 10 / n**2 * (np.prod((1 + np.arange(1, n + 1) * teeth) ** (10 / n**1.2)) - 1)


def sharp_ridge(x: np.ndarray) -> float:
    return x[0] ** 2 + 100 * np.linalg.norm(x[1:])


BASES = (sphere, schwefel, rosenbrock, rastrigin, ackley, weierstrass, katsuura, sharp_ridge)
TABLE_7_2 = ("231", "454", "464", "474", "484", "565", "575", "585", "676", "686", "781")


def plain_ovlb(f: OVLB, x: np.ndarray) -> float:
    """The value of `f` at one point, from its shift, permutation and rotations."""
    template, row = divmod(f.function - 1, 11)
    *bases, separable = (BASES[int(number) - 1] for number in TABLE_7_2[row])
    z, total, end = (x - f.solution)[f.permutation], 0.0, 0
    for k in range(f.groups):
        group, end = z[end : end + 2**k], end + 2**k
        total += bases[k % 2](group @ f.rotations[k] if f.rotations else group)
        if template and k < f.groups - 1:
            reach = max(1, k) if template == 2 else 1
            total += rosenbrock(z[end - reach : end + reach])
    return total + separable(z[end:]) if end < len(z) else total
