"""IncaLP's mixed-integer program, and the loop that shows it one more row at a time."""

import math
import threading
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Ints
from unwritten.learning.tables.polytope import Cloud
from unwritten.learning.tables.separation import settled
from unwritten.solving.outcomes import Impossible, Unknown

_FIRST_ROWS = 20  # as in the paper
_EPSILON = 2e-4  # on columns scaled to -1..1; well above what the solver overlooks
# Without a time limit, the search ends after so many branchings. Each program counts as some, for its root.
_NODES, _ROOT_NODES = 4000, 100
_SPARSE_ENOUGH = 0.6  # the solver's relative gap; the faces are thinned again once they fit every row


@dataclass(eq=False)
class Program:
    """`nearness` is each row's distance from the decision tree's boundary. `shown` is kept from one m to the next."""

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
        options = {"mip_rel_gap": _SPARSE_ENOUGH, "time_limit": self.effort.seconds_left}
        options |= {"node_limit": int(self.nodes)} if self.nodes < math.inf else {}
        result = _interruptibly(_encode(points[valid], points[~valid], size) | {"options": options})
        self.nodes -= _ROOT_NODES + (result.get("mip_node_count") or 0)
        if result.x is None:
            return Impossible() if result.status == 2 else Unknown()
        faces: Floats = result.x[: size * len(scale)].reshape(size, -1) / scale
        return faces


def _encode(valid: Floats, invalid: Floats, size: int) -> dict[str, Any]:
    """The tutorial's equations 3 to 8. The columns are centred, so a constant of 0 is worth nothing, and 9 goes.

    The variables are each face's a and -b; z, whether each a is used; and v, whether each face rejects each row.
    """
    width, faces = valid.shape[1] - 1, sparse.eye_array(size)
    big = np.tile(abs(invalid[:, :-1]).sum(1) + width + _EPSILON, size)
    weights, used = sparse.kron(faces, sparse.eye_array(width, width + 1)), sparse.eye_array(size * width)
    blocks = [
        ([sparse.kron(faces, valid), None, None], 0),
        ([None, None, -sparse.kron(np.ones((1, size)), sparse.eye_array(len(invalid)))], -1),
        ([-sparse.kron(faces, invalid), None, sparse.diags_array(big)], big - _EPSILON),
        ([weights, -used, None], 0),
        ([-weights, -used, None], 0),
    ]
    most = [np.broadcast_to(limit, next(b for b in row if b is not None).shape[0]) for row, limit in blocks]
    reach = np.tile([*np.ones(width), width], size)
    binary = size * (width + len(invalid))
    # Faces can be in any order, so the nth invalid row may as well be rejected by one of the first n.
    allowed = np.arange(size)[:, None] <= np.arange(len(invalid))
    return {
        "c": np.concatenate([np.zeros(len(reach)), np.ones(size * width), np.zeros(allowed.size)]),
        "integrality": np.append(np.zeros(len(reach)), np.ones(binary)),
        "bounds": Bounds(
            np.append(-reach, np.zeros(binary)),
            np.concatenate([reach, np.ones(size * width), allowed.ravel()]),
        ),
        "constraints": LinearConstraint(
            sparse.block_array([row for row, _ in blocks], format="csr"), ub=np.concatenate(most)
        ),
    }


def _interruptibly(arguments: dict[str, Any]) -> Any:
    """Solve on another thread, since the main one must be free for Python to hear Ctrl-C."""
    future: Future[Any] = Future()

    def solve() -> None:
        try:
            future.set_result(milp(**arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=solve, daemon=True).start()
    return future.result()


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
