"""Run notebooks: `python -m compendium [NOTEBOOK ...] [--profile full] [-p runs 20]`."""

import argparse
from typing import Any

import yaml
from joblib import Parallel, delayed

from compendium import runner


def main() -> None:
    parser = argparse.ArgumentParser("python -m compendium", description="Run notebooks.")
    add = parser.add_argument
    add("names", nargs="*", metavar="NOTEBOOK", help="default: all those in the profile")
    add("--profile", default="quick", help="a section of params.yaml (default: quick)")
    add("--output", help="where to write (default: build/PROFILE)")
    add("-p", nargs=2, action="append", default=[], metavar=("NAME", "VALUE"), help="a parameter")
    add("--refresh", action="store_true", help="save the outputs that nbval checks")
    add("--tutorials", action="store_true", help="run the tutorials in place, and nothing else")
    arguments = parser.parse_args()
    if arguments.tutorials:
        print(*runner.tutorials(), sep="\n")
        return

    profile = runner.profile(arguments.profile)
    given = {name: yaml.safe_load(value) for name, value in arguments.p}
    output = {"output": arguments.output or f"build/{arguments.profile}"}

    def job(name: str) -> Any:
        if arguments.refresh:
            return delayed(runner.refresh)(name)
        return delayed(runner.run)(name, profile.get(name, {}) | output | given)

    # A small notebook mostly loads and draws on one core, so two run at once. The last runs alone,
    # because the scorecard reads what the others wrote.
    *others, last = arguments.names or profile
    for names in filter(None, (others, [last])):
        for path in Parallel(min(2, len(names)), return_as="generator")(map(job, names)):
            print(path)


if __name__ == "__main__":
    main()
