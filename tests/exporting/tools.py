"""Exports, run in the real tools. Solutions are laid out as `Example.values`."""

import contextlib
import csv
import io
import itertools
import os
import re
import shutil
import subprocess
from fractions import Fraction

import numpy as np
import pytest

from unwritten.data.constants import constant
from unwritten.data.examples import Example
from unwritten.ground.batch import completed
from unwritten.io.write import cell_text
from unwritten.rules import syntax as s
from unwritten.rules.parser import parse_rule


def minizinc(text, folder, *options):
    if not shutil.which("minizinc") and os.environ.get("CI") != "true":
        pytest.skip("minizinc is not installed")
    (folder / "model.mzn").write_text(text, encoding="utf-8")
    command = ["minizinc", "--solver", "gecode", *options, str(folder / "model.mzn")]
    run = subprocess.run(command, capture_output=True, timeout=60, check=False)
    assert (run.returncode, b"undefined" in run.stderr) == (0, False), run.stderr.decode()
    return run.stdout.decode().split("----------\n")[:-1]


def from_csv(text, instance):
    cells = {}
    for row in csv.reader(io.StringIO(text, newline="")):
        if row[0] == "example":
            header = row[1:]
        elif header[0] not in instance.sets:
            cells |= {(name,): cell for name, cell in zip(header, row[1:], strict=True)}
        else:
            cells[instance.decisions[0].name, *row[1:3]] = 1
            cells |= {(name, row[1]): cell for name, cell in zip(header[2:], row[3:], strict=True) if cell}
    found = [(d, cells.get((d.name, *map(cell_text, objects)), 0)) for d, objects in places(instance)]
    return tuple(d.categories.index(cell) if d.categories else float(cell) for d, cell in found)


def as_printed(solutions, instance):
    """A value that has no row is not printed, and reads as 0."""
    return {
        tuple(completed(Example("", instance, np.array(values, float)))[0].tolist()) for values in solutions
    }


def places(instance):
    for decision in instance.decisions:
        for objects in itertools.product(*(instance.sets[d.set].labels for d in decision.dimensions)):
            yield decision, objects


def cpmpy_solutions(text, instance):
    """All solutions, or with an objective a best one, each as the script itself prints it."""

    import cpmpy as cp

    start, main = text.split('if __name__ == "__main__":\n')
    space = {}
    exec(start, space)
    printing = compile("if True:\n" + main.split('encoding="utf-8")\n')[1], "output", "exec")
    found = set()

    def keep():
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(printing, space)
        found.add(from_csv(output.getvalue(), instance))

    model = space["model"]
    if model.has_objective():
        return [keep() for _ in range(model.solve("ortools", num_workers=1))] and found
    held = [v.values() if isinstance(v, dict) else [v] for name, v in space.items() if name != "__builtins__"]
    solver = cp.SolverLookup.get("ortools", model)
    for variable in (v for some in held for v in some if isinstance(v, cp.expressions.variables._NumVarImpl)):
        solver.solver_var(variable)
        solver.user_vars.add(variable)
    solver.solveAll(display=keep)
    return found


def meanings(text, mark, instance):
    """From the comments: (the variable, the place that it is about, the category that it stands for)."""
    atoms = [s.Call(d.name, tuple(map(constant, o))) if o else s.Name(d.name) for d, o in places(instance)]
    decisions = [decision for decision, _ in places(instance)]
    for variable, meaning in re.findall(rf"^{re.escape(mark)} (x?[-\d *+\[\]]+): (.*)$", text, re.MULTILINE):
        body = parse_rule(meaning).body
        if isinstance(body, s.Compare):
            place = atoms.index(body.operands[0])
            yield variable, place, decisions[place].categories.index(body.operands[1].value)
        else:
            yield variable, atoms.index(body), None


def highs(text, folder):
    from scipy.optimize._highspy._core import HighsStatus, _Highs  # SciPy has no public reader of LP files

    (folder / "model.lp").write_text(text, encoding="utf-8")
    solver = _Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("mip_feasibility_tolerance", 1e-9)  # below the margin of strict comparisons
    solver.setOptionValue("primal_feasibility_tolerance", 1e-9)
    assert solver.readModel(str(folder / "model.lp")) != HighsStatus.kError
    return solver


def lp_costs(text, instance, folder, tried):
    """The lowest objective with each assignment fixed, for those that are feasible."""
    solver, costs = highs(text, folder), {}
    column = {name: i for i, name in enumerate(solver.getLp().col_names_)}
    meant = list(meanings(text, "\\", instance))
    for values in tried:
        for variable, place, category in meant:
            value = values[place] if category is None else float(values[place] == category)
            solver.changeColBounds(column[variable], value, value)
        solver.run()
        if solver.modelStatusToString(solver.getModelStatus()) == "Optimal":
            costs[values] = solver.getObjectiveValue()
    return costs


def decoded(model, meant, instance):
    values, true = [0] * instance.width, set(model)
    for number, place, category in meant:
        *digits, low = number.split(" + ") if not number.isdigit() else (f"1*[{number}]", 0)
        value = int(low) + sum(int(w) for w, v in (d[:-1].split("*[") for d in digits) if int(v) in true)
        values[place] += value if category is None else value * category
    return tuple(values)


def dimacs_solutions(text, instance):
    """One for each model, so that a solution with two models shows."""
    from pysat.formula import CNF
    from pysat.solvers import Solver

    meant, variables = list(meanings(text, "c", instance)), int(re.search(r"^p cnf (\d+)", text, re.M)[1])
    with Solver(bootstrap_with=[*CNF(from_string=text).clauses, [variables, -variables]]) as solver:
        return [decoded(model, meant, instance) for model in solver.enum_models()]


def wcnf_best(text, instance):
    """A best solution and its cost as the file's comment gives it, or None."""
    from pysat.examples.rc2 import RC2
    from pysat.formula import WCNF

    base, unit = map(Fraction, re.search(r"preferences is (\S+) \+ (\S+) ", text).groups())
    with RC2(WCNF(from_string=text)) as solver:
        if (model := solver.compute()) is None:
            return None
        return decoded(model, list(meanings(text, "c", instance)), instance), float(base + unit * solver.cost)
