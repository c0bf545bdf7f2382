"""IncaLP's mixed-integer program, and the loop that shows it one more row at a time.

The solver is SCIP, as SciPy's HiGHS writes stray lines to standard output.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from ortools.linear_solver import pywraplp

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Ints
from unwritten.learning.tables.polytope import Cloud
from unwritten.learning.tables.separation import settled
from unwritten.solving.outcomes import Impossible, Unknown

_FIRST_ROWS = 20  # as in the paper
_EPSILON = 2e-4  # on columns scaled to -1..1; well above what the solver overlooks
# Without a time limit, the search ends after so many branchings. Each program counts as some, for its root.
_NODES, _ROOT_NODES = 4000, 100
# Any solution will do, since the faces are thinned again once they fit every row. Cuts do not help a big M.
_SETTINGS = """limits/solutions = 1
separating/maxrounds = 0
separating/maxroundsroot = 0
presolving/maxrestarts = 0
branching/pscost/priority = 100000
misc/catchctrlc = FALSE"""


@dataclass(eq=False)
class Program:
    """`nearness` is each row's distance from the tree's boundary. `shown` is kept from one m to the next."""

    cloud: Cloud
    nearness: Floats
    shown: list[int]
    nodes: float
    effort: Effort

    @staticmethod
    def of(cloud: Cloud, effort: Effort) -> "Program":
        distance = _boundary_distances(cloud, effort.seed)
        order = np.argsort(distance, kind="stable")
        shown = [
            row for kind in (True, False) for row in order[cloud.valid[order] == kind][: _FIRST_ROWS // 2]
        ]
        return Program(cloud, distance, shown, _NODES if effort.deadline == math.inf else math.inf, effort)

    def learn_incrementally(self, size: int) -> Floats | Impossible | Unknown:
        """`size` faces that fit every row."""
        points, valid = self.cloud.points, self.cloud.valid
        while True:
            self.effort.progress(f"Solving for {size} faces on {len(self.shown)} rows", 1 - 2 / (size + 2))
            faces = self._solve(size)
            if not isinstance(faces, np.ndarray):
                return faces
            # Faces that only just fit the few rows are moved to fit all, which saves most of the turns.
            moved = settled(faces, points[valid], points[~valid])
            if ((points @ moved.T <= 0).all(1) == valid).all():
                return moved
            wrong = np.setdiff1d(
                np.flatnonzero((points @ faces.T <= _EPSILON / 2).all(1) != valid), self.shown
            )
            if not len(wrong):
                return Unknown()
            self.shown += self._choose(wrong)

    def _choose(self, wrong: Ints) -> list[int]:
        """Of each kind, the misjudged row nearest the tree's boundary."""
        kinds = (wrong[self.cloud.valid[wrong] == kind] for kind in (True, False))
        return [int(rows[np.argmin(self.nearness[rows])]) for rows in kinds if len(rows)]

    def _solve(self, size: int) -> Floats | Impossible | Unknown:
        if self.nodes <= 0 or self.effort.expired:
            return Unknown()
        scale = np.maximum(abs(self.cloud.points).max(0), 1e-12)
        points, valid = self.cloud.points[self.shown] / scale, self.cloud.valid[self.shown]
        solver = pywraplp.Solver.CreateSolver("SCIP")
        faces = _encode(solver, points[valid], points[~valid], size)
        nodes, seconds = -1 if self.nodes == math.inf else self.nodes, min(self.effort.seconds_left, 1e9)
        solver.SetSolverSpecificParametersAsString(
            f"{_SETTINGS}\nlimits/totalnodes = {nodes}\nlimits/time = {seconds}"
        )
        status = _interruptibly(solver)
        self.nodes -= _ROOT_NODES + solver.nodes()
        if status not in (solver.OPTIMAL, solver.FEASIBLE):
            return Impossible() if status == solver.INFEASIBLE else Unknown()
        weights: Floats = np.array([[weight.solution_value() for weight in face] for face in faces]) / scale
        return weights


def _encode(solver: Any, valid: Floats, invalid: Floats, size: int) -> list[list[Any]]:
    """The tutorial's equations 3 to 8. The columns are centred, so a constant of 0 is worth nothing: 9 goes.

    Returns the variables of each face: a, then -b.
    """
    width = valid.shape[1] - 1
    faces = [[solver.NumVar(-top, top, "") for top in [1] * width + [width]] for _ in range(size)]

    def height(face: list[Any], point: list[float]) -> Any:
        return solver.Sum(weight * cell for weight, cell in zip(face, point, strict=True))

    for face, point in product(faces, valid.tolist()):
        solver.Add(height(face, point) <= 0)
    for row, point in enumerate(invalid.tolist()):
        # Faces can be in any order, so the nth invalid row may as well be rejected by one of the first n.
        rejects = [solver.BoolVar("") for _ in faces[: row + 1]]
        big = sum(map(abs, point[:-1])) + width + _EPSILON
        solver.Add(solver.Sum(rejects) >= 1)
        for face, does in zip(faces, rejects, strict=False):
            solver.Add(height(face, point) >= _EPSILON - big * (1 - does))
    weights = [weight for face in faces for weight in face[:-1]]
    used = [solver.BoolVar("") for _ in weights]
    for weight, is_used in zip(weights, used, strict=True):
        solver.Add(weight <= is_used)
        solver.Add(-weight <= is_used)
    solver.Minimize(solver.Sum(used))
    return faces


def _interruptibly(solver: Any) -> int:
    """Solve on another thread, since the main one must be free for Python to hear Ctrl-C."""
    with ThreadPoolExecutor(1) as pool:
        solving = pool.submit(solver.Solve)
        try:
            return int(solving.result())
        except KeyboardInterrupt:
            solver.InterruptSolve()
            raise


def _boundary_distances(cloud: Cloud, seed: int) -> Floats:
    """How near each row comes to any split on its way down a decision tree."""
    from sklearn.tree import DecisionTreeClassifier

    points = cloud.points[:, :-1]
    tree = DecisionTreeClassifier(random_state=seed).fit(points, cloud.valid)
    rows, nodes = tree.decision_path(points).nonzero()
    splits = tree.tree_.feature[nodes] >= 0
    rows, nodes = rows[splits], nodes[splits]
    distances = np.full(len(points), np.inf)
    np.minimum.at(distances, rows, abs(points[rows, tree.tree_.feature[nodes]] - tree.tree_.threshold[nodes]))
    return distances
