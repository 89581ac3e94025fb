import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from compendium import runner


@pytest.fixture
def toy(tmp_path, monkeypatch):
    cells = [
        new_code_cell('runs = 2\noutput = "build/default"', metadata={"tags": ["parameters"]}),
        new_code_cell("import sys\nprint('50%', file=sys.stderr)\nprint(repr(runs))"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path = tmp_path / "toy.ipynb"
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    monkeypatch.setattr(runner, "notebooks", lambda: {"toy": path})
    return {"output": str(tmp_path / "out")}


def test_a_report_has_its_parameters_and_is_the_same_on_a_rerun(toy):
    report = runner.run("toy", toy | {"runs": "1e6"})
    first = report.read_bytes()
    assert [output.text for output in nbformat.read(report, 4).cells[-1].outputs] == ["1000000\n"]
    assert runner.run("toy", toy | {"runs": "1e6"}).read_bytes() == first


@pytest.mark.parametrize(
    ("name", "parameters", "error", "cause"),
    [
        ("toys", {}, ValueError, "unknown notebook 'toys'"),
        ("toy", {"rnus": 3}, ValueError, "unknown toy parameter 'rnus'"),
        ("toy", {"runs": "many"}, TypeError, "runs"),
        ("toy", {"output": 3}, TypeError, "output"),
    ],
)
def test_bad_parameters_are_refused_by_name(toy, name, parameters, error, cause):
    with pytest.raises(error, match=cause):
        runner.run(name, parameters)


def test_mutant_spectra_ends_with_two_parents_and_says_that_it_is_small(tmp_path):
    given = {"parents": 2, "instances": 2, "attempts": 50, "output": str(tmp_path)}
    report = runner.run("mutant_spectra", given).read_text(encoding="utf-8")
    assert "`parents` is 2, not 100" in report
    assert "not the replication's" in report
    assert "**Finding.**" in report
