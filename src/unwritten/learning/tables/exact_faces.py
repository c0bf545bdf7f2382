"""From faces that nearly fit the labels to sparse, round ones that fit them all."""

from dataclasses import replace

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Floats
from unwritten.learning.tables.evidence import Constraint, Evidence
from unwritten.learning.tables.face_search import rounded, roundings, with_limit
from unwritten.learning.tables.linear import Linear
from unwritten.learning.tables.polytope import Cloud
from unwritten.learning.tables.separation import separating, settled, sparsest

_ENCLOSED_SHOWN = 5


def fitting_all(rules: list[Constraint], cloud: Cloud, effort: Effort, most: int) -> tuple[Floats, list[int]]:
    """Faces near these rules that fit every label; or some invalid rows in the hull of the valid ones.

    It gives up once it has more than `most` faces.
    """
    valid, invalid = cloud.points[cloud.valid], cloud.points[~cloud.valid]
    faces = np.array([cloud.face(rule) for rule in rules if isinstance(rule, Linear)]).reshape(
        -1, valid.shape[1]
    )
    faces = faces if effort.expired else settled(faces, valid, invalid)
    enclosed: list[int] = []
    for row, point in enumerate(invalid):
        if effort.expired or len(enclosed) == _ENCLOSED_SHOWN or len(faces) > most:
            break
        if (faces @ point > 0).any():
            continue
        face = separating(valid, point[None], point - valid.mean(0))
        if face @ point <= 0:
            enclosed.append(row)
        elif not enclosed:
            faces = settled(wider := np.vstack([faces, face]), valid, invalid)
            faces = faces if (invalid[: row + 1] @ faces.T > 0).any(1).all() else wider
    return faces, enclosed


def written(faces: Floats, cloud: Cloud, evidence: Evidence) -> list[Constraint]:
    """Each face as sparse and round as it can be, and still reject the rows that only it rejects."""
    valid, invalid = cloud.points[cloud.valid], cloud.points[~cloud.valid]
    exact = replace(evidence, exception_bits=len(evidence.values))
    rules: list[Constraint] = []
    for at, face in enumerate(faces):
        rest = exact.after([*rules, *map(cloud.rule, faces[at + 1 :])])
        if rest.accepted[1]:
            rule = cloud.rule(sparsest(face, valid, invalid[rest.open[rest.split :]]))
            options = [
                rounded(rule.terms, rest),
                *(with_limit(terms, rest) for terms in roundings(rule.terms)),
                rule,
            ]
            rules.append(min(options, key=lambda option: (rest.errors([option]), option.price(rest.width))))
    return rules
