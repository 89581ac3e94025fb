"""Sobol indices by SALib and by OpenTURNS' sparse polynomial chaos, which are told the bounds."""

import warnings

import numpy as np
import openturns as ot
import pandas as pd
from SALib.analyze import hdmr, sobol
from SALib.sample import sobol as saltelli

from benchmarks.tables.problems import PROBLEMS, RESULTS, ROWS, measure, score, settings, table
from compendium.trials import run_trials

TRUNCATIONS = 1.0, 0.7, 0.5  # hyperbolic norms, of which corrected leave-one-out error picks one
CANDIDATES = 350  # terms of each, at most, among which least-angle regression selects
CHAOS_RUNS = 8  # it is much the slowest
HDMR_INTERVALS = 2, 4, 8  # of its splines: the report shows the best
HDMR_FEWEST_ROWS = 300  # that SALib accepts


def chaos(name: str, noise: float, rows: int, run: int, rng: np.random.Generator) -> dict:
    X, y = table(name, noise, rows, run)
    fits = [_chaos_fit(X, y, PROBLEMS[name].bounds, norm) for norm in TRUNCATIONS]
    found = ot.FunctionalChaosSobolIndices(min(fits, key=lambda fit: min(fit.getErrorHistory())))
    first = np.array([found.getSobolIndex(i) for i in range(X.shape[1])])
    total = np.array([found.getSobolTotalIndex(i) for i in range(X.shape[1])])
    return score(name, {"first": first, "total": total})


def _chaos_fit(X: np.ndarray, y: np.ndarray, bounds: list, norm: float) -> ot.FunctionalChaosResult:
    order = ot.HyperbolicAnisotropicEnumerateFunction(len(bounds), norm)
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * len(bounds), order)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    algorithm = ot.FunctionalChaosAlgorithm(
        ot.Sample(X),
        ot.Sample(y[:, None]),
        ot.JointDistribution([ot.Uniform(*ends) for ends in bounds]),
        ot.FixedStrategy(basis, CANDIDATES),
        ot.LeastSquaresStrategy(selection),
    )
    algorithm.run()
    return algorithm.getResult()


def salib_sobol(name: str, noise: float, rows: int, run: int, rng: np.random.Generator) -> dict:
    """On Saltelli's design, which it chooses itself, of as many rows."""
    problem, seed = _problem(name), int(rng.integers(1, 2**31))
    with warnings.catch_warnings(action="ignore"):  # about sizes that are not powers of two
        size = rows // (problem["num_vars"] + 2)
        X = saltelli.sample(problem, size, calc_second_order=False, seed=seed)
    found = sobol.analyze(problem, measure(name, X, noise, rng), False, seed=seed)
    columns = {}
    for kind, key in (("first", "S1"), ("total", "ST")):
        estimate, reach = found[key], found[f"{key}_conf"]
        columns |= {
            kind: estimate,
            f"{kind}_low": estimate - reach,
            f"{kind}_high": estimate + reach,
        }
    return score(name, columns)


def salib_hdmr(
    name: str, noise: float, rows: int, run: int, m: int, rng: np.random.Generator
) -> dict:
    """One fit to all rows, with no bootstrap."""
    X, y = table(name, noise, rows, run)
    with warnings.catch_warnings(action="ignore"):
        found = hdmr.analyze(
            _problem(name), X, y, m=m, K=1, R=rows, seed=int(rng.integers(1, 2**31))
        )
    return score(name, {"first": found["Sa"][: X.shape[1]], "total": found["ST"][: X.shape[1]]})


def _problem(name: str) -> dict:
    bounds = PROBLEMS[name].bounds
    return {
        "num_vars": len(bounds),
        "names": [f"x{i}" for i in range(len(bounds))],
        "bounds": bounds,
    }


if __name__ == "__main__":
    ot.TBB.Disable()
    ot.ResourceMap.SetAsString("LeastSquaresMetaModelSelection-DecompositionMethod", "QR")
    twice = settings([2 * rows for rows in ROWS])
    enough = [each for each in twice if each["rows"] >= HDMR_FEWEST_ROWS]
    races = {
        salib_sobol: twice,
        salib_hdmr: [each | {"m": m} for each in enough for m in HDMR_INTERVALS],
        chaos: [each for each in twice if each["run"] < CHAOS_RUNS],
    }
    runs = [run_trials(f, chosen).assign(method=f.__name__) for f, chosen in races.items()]
    pd.concat(runs).to_csv(RESULTS / "peers.csv", index=False, float_format="%.4g")
