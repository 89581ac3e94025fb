"""The eight base functions of OVLB (Oliwa 2013, Table 7.1). Each is exactly 0 at the origin.

Each takes one point as a float array. Cosines are written as 1 − cos 2πz = 2 sin² πz, which keeps
its precision near the optimum.
"""

from math import factorial

import numpy as np

from evostructure._jit import helper, kernel

_SIMD: dict = {"fastmath": {"reassoc", "contract"}, "_nrt": False}  # sums may run in vector lanes
_SINE = tuple((-1) ** k * np.pi ** (2 * k + 1) / factorial(2 * k + 1) for k in range(10, -1, -1))


@helper(fastmath={"contract"}, forceinline=True)
def _sine(z: float) -> float:
    """±sin πz by its Taylor series, which vectorises where a call to the C library does not."""
    r = z - np.rint(z)
    total = 0.0
    for coefficient in _SINE:
        total = total * (r * r) + coefficient
    return total * r


@kernel(**_SIMD)
def sphere(z: np.ndarray) -> float:
    total = 0.0
    for i in range(len(z)):
        total += z[i] * z[i]
    return total


@kernel(_nrt=False)
def schwefel(z: np.ndarray) -> float:
    """Schwefel's problem 1.2: the sum of the squared prefix sums."""
    total = prefix = 0.0
    for i in range(len(z)):
        prefix += z[i]
        total += prefix * prefix
    return total


@kernel(**_SIMD)
def rosenbrock(z: np.ndarray) -> float:
    """Rosenbrock's chain, evaluated at z + 1."""
    total = 0.0
    for i in range(len(z) - 1):
        total += 100 * (z[i] * (z[i] + 2) - z[i + 1]) ** 2 + z[i] * z[i]
    return total


@helper(**_SIMD)
def _ripple(z: np.ndarray) -> float:
    """Σ 1 − cos 2πz."""
    total = 0.0
    for i in range(len(z)):
        total += _sine(z[i]) ** 2
    return 2 * total


@kernel(_nrt=False)
def rastrigin(z: np.ndarray) -> float:
    return sphere(z) + 10 * _ripple(z)


@kernel(_nrt=False)
def ackley(z: np.ndarray) -> float:
    n = len(z)
    return -20 * np.expm1(-0.2 * np.sqrt(sphere(z) / n)) - np.e * np.expm1(-_ripple(z) / n)


@helper(fastmath={"contract"}, forceinline=True)
def _seven_waves(z: float) -> float:
    """Σ 2⁻ᵏ sin² π3ᵏz over k < 7, by sin 3a = 3 sin a − 4 sin³ a. Each step triples the error."""
    total, weight, sine = 0.0, 1.0, _sine(z)
    for _ in range(7):
        total += weight * (sine * sine)
        sine *= 3 - 4 * (sine * sine)
        weight /= 2
    return total


@kernel(**_SIMD)
def weierstrass(z: np.ndarray) -> float:
    total = 0.0
    for i in range(len(z)):
        r = z[i] - np.rint(z[i])
        total += _seven_waves(r) + _seven_waves(3**7 * r) / 2**7 + _seven_waves(3**14 * r) / 2**14
    return 2 * total


_POWERS = 2.0 ** np.arange(1, 33)
_FRACTIONS = 1 / _POWERS


@kernel(**_SIMD)
def katsuura(z: np.ndarray) -> float:
    """Katsuura's function as BBOB defines it. The product is taken in logs, or it overflows."""
    n, logarithm, product = len(z), 0.0, 1.0
    for i in range(n):
        teeth = 0.0
        for j in range(32):
            teeth += abs(_POWERS[j] * z[i] - np.rint(_POWERS[j] * z[i])) * _FRACTIONS[j]
        product *= 1 + (i + 1) * teeth
        if product > 1e200:
            logarithm, product = logarithm + np.log(product), 1.0
    return 10 / n**2 * np.expm1(10 / n**1.2 * (logarithm + np.log(product)))


@kernel(_nrt=False)
def sharp_ridge(z: np.ndarray) -> float:
    return z[0] * z[0] + 100 * np.sqrt(sphere(z[1:]))


BASE_FUNCTIONS = (
    sphere,
    schwefel,
    rosenbrock,
    rastrigin,
    ackley,
    weierstrass,
    katsuura,
    sharp_ridge,
)


@helper(_nrt=False)
def base_function(number: int, z: np.ndarray) -> float:
    """F1 to F8, by number."""
    if number == 1:
        return sphere(z)
    if number == 2:
        return schwefel(z)
    if number == 3:
        return rosenbrock(z)
    if number == 4:
        return rastrigin(z)
    if number == 5:
        return ackley(z)
    if number == 6:
        return weierstrass(z)
    return katsuura(z) if number == 7 else sharp_ridge(z)
