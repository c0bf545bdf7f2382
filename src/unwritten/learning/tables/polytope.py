"""Fit the faces of a polytope by gradient descent, with a sigmoid in the place of each hard limit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Mask
from unwritten.learning.tables.evidence import Evidence
from unwritten.learning.tables.linear import Linear, Terms

# The price of steep faces, per squared weight. Soft faces find their place easily; sharp ones are exact.
SOFT = 1e-2
_STARTS = 4  # for each new face
_MOST_FACES = 24
_FACE_NATS = 8  # below the price of a face, since the selection has the last word


@dataclass(frozen=True, eq=False)
class Cloud:
    """The open rows that have all of `columns`, standardised, with a last column of ones.

    A face is a row of weights, and holds where its product with a point is not above 0.
    """

    columns: tuple[int, ...]
    points: Floats
    valid: Mask
    middle: Floats
    scale: Floats
    shuffled: bool

    @staticmethod
    def of(rest: Evidence, columns: Sequence[int]) -> "Cloud":
        """The columns with most empty cells are left out, until half of the rows have all the others."""
        empty = np.isnan(rest.values[rest.open][:, columns])
        order = np.argsort(empty.sum(0), kind="stable")
        complete = (empty[:, order].cumsum(1) == 0).sum(0) >= len(empty) / 2
        usable = sorted(columns[at] for at in order[complete])
        cells = rest.values[:, usable]
        valid, others = rest.sides(cells, ~np.any(np.isnan(cells), 1))
        points = np.vstack([valid, others])
        low, middle, high = (
            np.quantile(points, [0.05, 0.5, 0.95], 0) if len(points) else np.zeros((3, len(usable)))
        )
        scale = np.where(high > low, (high - low) / 3, np.ptp(points, axis=0) if len(points) else 1)
        scale[scale == 0] = 1
        points = np.column_stack([(points - middle) / scale, np.ones(len(points))])
        return Cloud(tuple(usable), points, np.arange(len(points)) < len(valid), middle, scale, rest.shuffled)

    @property
    def is_mixed(self) -> bool:
        return bool(self.columns) and 0 < self.valid.sum() < len(self.valid)

    def terms(self, face: Floats) -> Terms:
        """A face's coefficients, in the table's own units."""
        return tuple(
            (c, w) for c, w in zip(self.columns, (face[:-1] / self.scale).tolist(), strict=True) if w
        )

    def rule(self, face: Floats) -> Linear:
        return Linear(self.terms(face), high=float(face[:-1] / self.scale @ self.middle - face[-1]))

    def face(self, rule: Linear) -> Floats:
        """The face of a rule's upper limit."""
        weights = np.array([dict(rule.terms).get(column, 0.0) for column in self.columns])
        return np.append(weights * self.scale, weights @ self.middle - rule.high)

    def tangent(self, direction: Floats, steepness: float) -> Floats:
        """A face in this direction, with nearly all the valid points inside."""
        weights = direction * steepness / (np.linalg.norm(direction) or 1)
        along = self.points[:, :-1] @ weights
        return np.append(weights, -np.quantile(along[self.valid], 0.99 if self.shuffled else 0.93))

    def fit(self, faces: Floats, stiffness: float, steps: int = 60) -> tuple[Floats, float]:
        """The nearest faces of greatest likelihood, and the loss in nats.

        A point is valid with one chance outside the polytope and another inside it; both are fitted too.
        """
        points, sign = np.ascontiguousarray(self.points.T), np.where(self.valid, 1.0, -1.0)

        def loss(parameters: Floats) -> tuple[float, Floats]:
            weights, (outer, inner) = parameters[2:].reshape(faces.shape), expit(parameters[:2])
            holds = 1 / (1 + np.exp(np.clip(weights @ points, -30, 30)))  # (faces, points)
            inside = holds.prod(0)
            chance = ~self.valid + sign * (outer + (inner - outer) * inside)
            pull = -sign / chance
            slopes = (holds - 1) * (pull * (inner - outer) * inside) @ self.points
            slopes[:, :-1] += 2 * stiffness * weights[:, :-1]
            ends = [pull @ (1 - inside) * outer * (1 - outer), pull @ inside * inner * (1 - inner)]
            return stiffness * (weights[:, :-1] ** 2).sum() - np.log(chance).sum(), np.append(ends, slopes)

        within = (self.points @ faces.T <= 0).all(1)
        odds = [
            np.log((self.valid[rows].sum() + 0.5) / ((~self.valid[rows]).sum() + 0.5))
            for rows in (~within, within)
        ]
        # Until all faces are there, the strays within would pass for wrong labels, and draw no face to them.
        odds[1] = odds[1] if self.shuffled else max(odds[1], 2)
        bounds = [(-12, 12)] * 2 + [(None, None)] * faces.size
        best = minimize(
            loss,
            np.append(odds, faces),
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxiter": steps},
        )
        return best.x[2:].reshape(faces.shape), float(best.fun)

    def sharpened(self, faces: Floats) -> Floats:
        """Between labelled rows, a face that is still a little soft keeps best to the middle of the gap."""
        for stiffness in (SOFT / 10, SOFT / 100, SOFT / 1000)[: 3 if self.shuffled else 1]:
            faces = self.fit(faces, stiffness)[0]
        return faces

    def grown(self, effort: Effort) -> Floats:
        """Add faces where the others do worst, until two in a row fail to help."""
        random = np.random.default_rng(effort.seed)
        best = faces = np.zeros((0, self.points.shape[1]))
        least = np.inf
        while len(faces) < min(len(best) + 2, _MOST_FACES):
            starts = [self.tangent(direction, 5) for direction in self._directions(faces, random)]
            fits = [self.fit(np.vstack([faces, start]), SOFT, 15) for start in starts if not effort.expired]
            if not fits:
                break
            faces, loss = self.fit(min(fits, key=lambda fit: fit[1])[0], SOFT)
            if (loss := loss + len(faces) * (_FACE_NATS if self.shuffled else _FACE_NATS / 4)) < least:
                best, least = faces, loss
        return best

    def _directions(self, faces: Floats, random: np.random.Generator) -> list[Floats]:
        """Of the directions towards points that are wrongly inside, those with most beyond the valid ones."""
        inside = (self.points @ faces.T <= 0).all(1)
        valid, strays = self.points[inside & self.valid, :-1], self.points[inside & ~self.valid, :-1]
        if len(valid) < 2 or not len(strays):
            return []
        spread = np.atleast_2d(np.cov(valid.T)) + 1e-4 * np.eye(valid.shape[1])
        targets = np.vstack([strays.mean(0), random.permutation(strays)[:100]]) - valid.mean(0)
        directions = np.linalg.solve(spread, targets.T)
        directions /= np.linalg.norm(directions, axis=0) + 1e-12
        beyond = strays @ directions > np.quantile(valid @ directions, 0.97, 0)
        chosen: list[Floats] = []
        while len(chosen) < _STARTS and beyond.any():
            best = int(np.argmax(beyond.sum(0)))
            chosen.append(directions[:, best])
            beyond = beyond[~beyond[:, best]]
        return chosen
