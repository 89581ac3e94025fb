"""Two engineering designs: cost, constraints `g(x) <= 0`, bounds and best known cost.

Each constraint is divided by its limit.
"""

import numpy as np


def vessel(x: np.ndarray) -> float:
    shell, head, radius, length = x
    material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return material + shell**2 * (3.1661 * length + 19.84 * radius)


def vessel_limits(x: np.ndarray) -> np.ndarray:
    shell, head, radius, length = x
    volume = np.pi * radius**2 * (length + 4 * radius / 3)
    return np.array([0.0193 * radius - shell, 0.00954 * radius - head, 1 - volume / 1_296_000])


def beam(x: np.ndarray) -> float:
    weld, length, height, width = x
    return 1.10471 * weld**2 * length + 0.04811 * height * width * (14 + length)


def beam_limits(x: np.ndarray) -> np.ndarray:
    weld, length, height, width = x
    load, span, young, rigidity = 6000, 14, 30e6, 12e6
    radius = np.hypot(length, weld + height) / 2
    inertia = 8**0.5 * weld * length * (length**2 / 12 + (weld + height) ** 2 / 4)
    direct, torsion = load / (2**0.5 * weld * length), load * (span + length / 2) * radius / inertia
    shear = np.sqrt(direct**2 + direct * torsion * length / radius + torsion**2)
    stress = 6 * load * span / (width * height**2)
    deflection = 4 * load * span**3 / (young * height**3 * width)
    buckling = 4.013 * young * height * width**3 / (6 * span**2)
    buckling *= 1 - height / (2 * span) * np.sqrt(young / (4 * rigidity))
    ratios = [shear / 13_600, stress / 30_000, deflection / 0.25, weld / width, load / buckling]
    return np.array(ratios) - 1


DESIGNS = {
    "Pressure vessel": (vessel, vessel_limits, [(0.0625, 6.1875)] * 2 + [(10, 200)] * 2, 5885.3328),
    "Welded beam": (beam, beam_limits, [(0.125, 2), (0.1, 10), (0.1, 10), (0.1, 2)], 1.724852),
}
