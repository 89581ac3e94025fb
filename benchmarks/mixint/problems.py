"""COCO's bbob-mixint: 24 functions, with four fifths of the variables whole numbers."""

from contextlib import chdir
from tempfile import TemporaryDirectory

import cocoex
import numpy as np

from benchmarks.scarce.task import Range, Task

DIMENSIONS = 5, 10
PROBLEMS = [f"f{function:02}_d{n}" for n in DIMENSIONS for function in range(1, 25)]


def load(name: str, seed: int) -> cocoex.Problem:
    """Each seed is another instance."""
    function, n = name.removeprefix("f").split("_d")
    options = f"dimensions:{n} function_indices:{int(function)} instance_indices:{seed + 1}"
    return cocoex.Suite("bbob-mixint", "", options).get_problem(0)


def optimum(name: str, seed: int) -> float:
    """COCO gives the best point only as a file in the working folder."""
    problem = load(name, seed)
    with TemporaryDirectory() as folder, chdir(folder):
        problem._best_parameter("print")
        return float(problem(np.loadtxt("._bbob_problem_best_parameter.txt")))


def task(name: str, seed: int) -> Task:
    problem = load(name, seed)
    variables: dict = {}
    for index, ends in enumerate(zip(problem.lower_bounds, problem.upper_bounds)):
        kind = int if index < problem.number_of_integer_variables else float
        variables[f"x{index}"] = Range(*map(kind, ends))
    return Task(variables, lambda point: problem([point[variable] for variable in variables]))
