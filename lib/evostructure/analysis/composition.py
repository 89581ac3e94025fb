"""Compositional schema structure, or CSS (Cox 2015, section 4.2). Schemata are text, like 1*0."""

from collections.abc import Iterable, Mapping

import numpy as np

from evostructure.analysis.walsh import all_points, pattern, schema_fitness

MOST_RELEVANT = 2**21  # individuals × 2ⁿ
MOST_NODES = 4096
ROUNDING = 1e-12  # relative to the scale of fitness


def compositional_schemata(coefficients: np.ndarray, population: Iterable) -> dict[str, float]:
    """The members of the CSS of some individuals or schemata, each with its fitness.

    They are the proper, non-empty parts of any one of them that are of average fitness or above
    (Definitions 4.1 and 4.2). `hasse_diagram` orders them.
    """
    if isinstance(population, str | Mapping):
        population = [population]
    wholes = list(dict.fromkeys(pattern(coefficients, whole) for whole in population))
    relevant = sum(2 ** (len(whole) - whole.count("*")) for whole in wholes)
    if relevant > MOST_RELEVANT:
        raise ValueError(f"{relevant:,} schemata are relevant, and the limit is {MOST_RELEVANT:,}")
    members: dict[str, float] = {}
    least = coefficients[0] - _slack(coefficients)
    for whole in wholes:
        letters = np.array(list(whole))
        (loci,) = np.nonzero(letters != "*")
        parts = all_points(len(loci))
        # A part's fitness is the sum of the signed coefficients over its subsets.
        fitness = coefficients[parts @ (1 << loci)]
        for place, locus in enumerate(loci):
            without, within = fitness.reshape(-1, 2, 2**place).swapaxes(0, 1)
            within[:] = without + within if whole[locus] == "0" else without - within
        fit = 1 + np.flatnonzero(fitness[1:-1] >= least)
        texts = np.full((len(fit), len(whole)), "*")
        texts[:, loci] = np.where(parts[fit], letters[loci], "*")
        members |= zip(texts.view(f"U{len(whole)}").ravel().tolist(), fitness[fit].tolist())
    return members


def hasse_diagram(fitness: Mapping[str, float]) -> dict[str, list[str]]:
    """Each schema, and those that compose it with none between.

    x composes y if x is a part of y and is no fitter (Definition 4.1).

    >>> hasse_diagram({"1**": 0.7, "*1*": 0.5, "11*": 0.6, "111": 1.0})
    {'1**': [], '*1*': [], '11*': ['*1*'], '111': ['1**', '11*']}
    """
    if len(fitness) > MOST_NODES:
        raise ValueError(f"a diagram has at most {MOST_NODES} schemata, not {len(fitness):,}")
    schemata, values = list(fitness), np.array(list(fitness.values()))
    composes = values <= values[:, None] + _slack(values)  # [whole, part]
    for letters in np.array([list(schema) for schema in schemata]).T:
        composes &= (letters == "*") | (letters == letters[:, None])
    np.fill_diagonal(composes, False)
    steps = composes.astype(np.float32)
    direct = composes & (steps @ steps == 0)
    return {y: [schemata[x] for x in np.flatnonzero(row)] for y, row in zip(schemata, direct)}


def anomalies(coefficients: np.ndarray, derivation: Mapping[str, list[str]]) -> list[str]:
    """The ways in which a `Grammar.derivation` is not a CSS: none, if it is one."""
    fitness = {schema: schema_fitness(coefficients, schema) for schema in derivation}
    slack, found = _slack(coefficients), []
    for whole, parts in derivation.items():
        for part in parts:
            if fitness[part] < coefficients[0] - slack:
                found.append(f"{part} is below average")
            if fitness[part] > fitness[whole] + slack:
                found.append(f"{part} is fitter than {whole}")
    return found


def _slack(values: np.ndarray) -> float:
    return ROUNDING * np.abs(values).max(initial=0)
