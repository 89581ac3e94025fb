"""A stage goes stale when its result could change, and seldom otherwise."""

import subprocess
import sys
from collections import Counter

import pytest
import yaml

from compendium import ROOT, runner
from compendium.dependencies import LIBRARY, program, sources
from compendium.pipelines import pipelines

OURS = ("lib/evostructure/search/auto/", "lib/evostructure/learning/")


def stages(folder="."):
    return yaml.safe_load((ROOT / folder / "dvc.yaml").read_text())["stages"]


def reached(code):
    files = sources(program(["import evostructure as es", code]))
    return {file.relative_to(LIBRARY).as_posix() for file in files}


def test_the_pipelines_are_up_to_date():
    outdated = [str(path) for path, text in pipelines().items() if path.read_text() != text]
    assert not outdated, "run `make stages`"


def test_each_experiment_has_both_profiles():
    assert list(runner.profile("full")) == list(runner.profile("quick"))


@pytest.mark.parametrize(
    ("folder", "results"),
    [
        (".", ["data/reproduced/*.csv", "data/claims/*.csv", "figures/*/", "reports/*.ipynb"]),
        ("benchmarks", ["benchmarks/results/*/*.csv", "benchmarks/results/*/*.png"]),
    ],
)
def test_each_result_is_written_by_one_stage(folder, results):
    outs = Counter(path for s in stages(folder).values() for out in s["outs"] for path in out)
    found = {file.relative_to(ROOT).as_posix() for glob in results for file in ROOT.glob(glob)}
    assert {path for path in found | set(outs) if outs[path] != 1} == set()


def test_only_the_ovlb_ranking_depends_on_our_own_methods():
    users = [name for name, s in stages().items() if any(d.startswith(OURS) for d in s["deps"])]
    assert users == ["ovlb_ranking"]


def test_no_peer_depends_on_our_searches():
    ours = ("lib/evostructure/search/", "lib/evostructure/learning/")
    peers = {name: stage for name, stage in stages("benchmarks").items() if name.endswith("_peers")}
    assert [(name, d) for name, s in peers.items() for d in s["deps"] if d.startswith(ours)] == []


@pytest.mark.parametrize(
    ("code", "present", "absent"),
    [
        ("es.problems.Trap", "problems/unitation.py", "problems/ovlb.py"),
        ("getattr(es.problems, name)", "problems/ovlb.py", "search/"),
        ("from evostructure.problems import OVLB", "problems/base_functions.py", "problems/nk.py"),
        ("es.maximize(f, method='ltga'); show(aspect='auto')", "search/cox/", "search/auto/"),
        ("es.minimize(f, method='sailega')", "surrogates/", "search/cox/ltga.py"),
        ("es.minimize(f, method='sailega'); es.minimize(f)", "search/auto/", "problems/"),
        ("es.minimize(f, **options)", "search/auto/", "problems/"),
        ("sa_linc_r(generations)", "learning/table/", "search/"),
        ("es.analysis.surrogate_linkage.sa_linc_r(confirm=False)", "surrogates/", "learning/"),
    ],
)
def test_code_depends_on_what_it_asks_for(code, present, absent):
    files = reached(code)
    assert any(file.startswith(present) for file in files)
    assert not any(file.startswith(absent) for file in files)


def test_the_files_found_include_all_that_a_run_loads():
    code = "es.maximize(es.problems.OneMax(4), budget=1, method='ltga')"
    files = "(m.__file__ for name, m in sys.modules.items() if name.startswith('evostructure'))"
    script = f"import sys, evostructure as es; {code}; print(*{files}, sep='\\n')"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert set(loaded) <= {str(LIBRARY / file) for file in reached(code)}
