import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint

import evostructure as es

SPACE = es.Space(
    {
        "heat": es.Real(20, 90),
        "dose": es.Real(1e-4, 1, log=True),
        "washes": es.Integer(0, 5),
        "solvent": ["water", "ethanol", None],
    }
)


def measure(plate):
    solvent = plate["solvent"] == "ethanol"
    return ((plate["heat"] - 60) / 20) ** 2 + np.log10(plate["dose"]) + plate["washes"] - solvent


@pytest.fixture(params=[None, "campaign.sqlite"])
def journal(request, tmp_path):
    return request.param and tmp_path / request.param


@pytest.mark.parametrize("n", [1, 384])
def test_plates_are_distinct_and_never_pending_already(n, journal):
    optimizer = es.Optimizer(SPACE, rng=0, journal=journal)
    first = optimizer.ask(n)
    optimizer.tell(first[::2], measure(first[::2]))
    plates = pd.concat([first[1::2], optimizer.ask(n), optimizer.ask(n)], ignore_index=True)
    assert not plates.duplicated().any()
    assert optimizer.pending.equals(plates)


def test_it_is_the_search_of_minimize():
    optimizer = es.Optimizer(SPACE, budget=20, rng=0)
    for _ in range(12):
        optimizer.tell(point := optimizer.ask(), measure(point))
    direct = es.minimize(measure, SPACE, budget=20, rng=0)
    pd.testing.assert_frame_equal(optimizer.result().data[0], direct.data[0][:12])


def test_a_campaign_goes_through_restarts_and_a_spreadsheet_that_rounds(tmp_path):
    told = []
    for _ in range(3):
        plate = es.Optimizer(SPACE, rng=0, journal=tmp_path / "campaign").ask(8)
        sheet = pd.read_csv(io.StringIO(plate.to_csv(float_format="%.2g")))
        sheet = sheet.sample(frac=1, random_state=0).iloc[:, ::-1].assign(y=measure)
        optimizer = es.Optimizer(SPACE, journal=tmp_path / "campaign")
        assert optimizer.pending.equals(plate)
        optimizer.tell(sheet, sheet.y)
        assert optimizer.pending.empty
        told.append(sheet)
    table, result = pd.concat(told), optimizer.result()
    assert es.read_journal(tmp_path / "campaign").dose.tolist() == table.dose.tolist()
    assert (result.fun, result.fun_se, result.nfev) == (table.y.min(), 0, 24)
    assert result.x["heat"] == table.heat.iloc[table.y.argmin()]


def test_two_optimisers_share_a_journal(tmp_path):
    one, other = (es.Optimizer(SPACE, rng=0, journal=tmp_path / "shared") for _ in range(2))
    plates = pd.concat([one.ask(4), other.ask(4)])
    assert not plates.duplicated().any()
    other.tell(plates, measure(plates))
    assert (one.result().nfev, len(one.pending)) == (8, 0)


def test_a_point_that_was_not_asked_for_leaves_the_others_pending():
    optimizer = es.Optimizer(SPACE, maximize=True, rng=0)
    optimizer.ask(5)
    assert optimizer.result().x is None
    point = {"heat": 33.3, "dose": 0.0123, "washes": 1, "solvent": None}
    optimizer.tell(point, 4)
    optimizer.tell([point | {"washes": 2}], [None])
    result = optimizer.result()
    assert (result.x, result.fun, result.nfev, len(optimizer.pending)) == (point, 4, 2, 5)


def test_a_small_space_is_asked_for_whole_and_no_further():
    optimizer = es.Optimizer(es.Bits(3), rng=0)
    plate = optimizer.ask(8)
    with pytest.raises(ValueError, match="only 0"):
        optimizer.ask()
    optimizer.tell(plate.to_numpy(), plate.sum(axis=1))
    assert len(optimizer.ask(8).drop_duplicates()) == 8


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda X, y: (X.drop(columns="dose"), y), "'dose'"),
        (lambda X, y: (X.assign(heat=[30, 40, 500]), y), "'heat', row 2"),
        (lambda X, y: (X.assign(heat=[30, np.nan, 50]), y), "'heat', row 1"),
        (lambda X, y: (X.assign(heat=["30", "4,5", "50"]), y), "'4,5'"),
        (lambda X, y: (X.assign(washes=1.5), y), "whole"),
        (lambda X, y: (X.assign(solvent="oil"), y), "'oil'"),
        (lambda X, y: (X, y[:2]), "3 points"),
        (lambda X, y: (X, [1, 2, "failed"]), "'failed'"),
        (lambda X, y: (X, [1, 2, 10**400]), "row 2"),
        (lambda X, y: (X, y[::-1]), "different orders"),
    ],
)
def test_a_bad_tell_names_the_cause_and_records_nothing(spoil, cause, journal):
    optimizer = es.Optimizer(SPACE, rng=0, journal=journal)
    plate = optimizer.ask(3)
    with pytest.raises(ValueError, match=cause):
        optimizer.tell(*spoil(plate, measure(plate)))
    assert (optimizer.result().nfev, len(optimizer.pending)) == (0, 3)


def test_vast_values_never_lead_to_a_point_outside_the_space():
    space = es.Space({"a": es.Real(-2, 3), "b": es.Real(0.01, 5, log=True)})
    result = es.minimize(lambda x: 1e200 * (x["a"] ** 2 + x["b"]), space, budget=30, rng=0)
    assert result.data[0].notna().all(axis=None)


def test_a_bound_that_comes_back_rounded_is_that_bound():
    optimizer = es.Optimizer([(0, np.pi)])
    optimizer.tell([3.142], [1])
    assert optimizer.result().x == [np.pi]
    with pytest.raises(ValueError, match="not a number from"):
        optimizer.tell([3.143], [1])


def test_a_reopened_campaign_keeps_its_goal(tmp_path):
    reopen = partial(es.Optimizer, [(0, 9)], journal=tmp_path / "campaign.sqlite")
    reopen(maximize=True, constraints=LinearConstraint([1], ub=5)).tell([[1], [4], [8]], [1, 4, 8])
    with pytest.raises(ValueError, match="has constraints"):
        reopen()
    assert reopen(constraints=LinearConstraint([1], ub=5)).result().fun == 4
    assert reopen(constraints=[]).result().fun == reopen().result().fun == 8
    assert reopen(maximize=False).result().fun == reopen().result().fun == 1
