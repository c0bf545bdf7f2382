"""`incalp`: the fewest inequalities that fit every label. After Teso, "Constraint Learning" (2019).

A mixed-integer program is asked for one face, then two, and so on. Faces fitted beforehand say how far it
need go, and are the answer if it is cut short.
"""

from dataclasses import replace

import numpy as np

from unwritten.errors import InputError
from unwritten.findings import Effort, Findings
from unwritten.ground.rows import Floats
from unwritten.learning.tables.auto import misjudged
from unwritten.learning.tables.evidence import Constraint, Evidence
from unwritten.learning.tables.face_search import FaceSearch, rounded, roundings, with_limit
from unwritten.learning.tables.findings import findings
from unwritten.learning.tables.incalp_program import Program
from unwritten.learning.tables.linear import Linear
from unwritten.learning.tables.polytope import Cloud
from unwritten.learning.tables.selection import Selection, savings
from unwritten.learning.tables.separation import separating, settled, sparsest
from unwritten.learning.tables.table import Table
from unwritten.solving.outcomes import Impossible

_ENCLOSED_SHOWN = 5


def incalp(table: Table, k: int, effort: Effort) -> Findings:
    if not table.summable:
        raise InputError("--method incalp needs columns of numbers. Use --method auto for this table")
    table = table.without(
        np.isnan(table.values[:, table.summable]).any(1), "Left out, as they have empty cells"
    )
    evidence = Evidence.labelled(table)
    cloud = Cloud.of(evidence, table.summable)
    if not cloud.is_mixed:
        return findings(table, effort, {}, ["There are not both valid and invalid rows left to tell apart."])

    effort.progress("Fitting faces", 0.1)
    fitted = Selection([FaceSearch(table, effort)], effort).descend(evidence, [])
    faces, enclosed = _fitting_all(fitted, cloud, effort)
    if enclosed or effort.expired:
        rows = np.isin(np.arange(len(table.valid)), np.flatnonzero(~table.valid)[enclosed])
        why = "No inequalities fit every label, so these allow for wrong ones. Invalid, yet amid valid rows"
        notes = [*table.naming(rows, why), *misjudged(table, fitted)]
        return findings(table, effort, savings(fitted, evidence), notes)

    program, size = Program.of(cloud, effort), 1
    while isinstance(outcome := program.learn_incrementally(size), Impossible) and size < len(faces):
        size += 1
    options = [fitted, _written(faces, cloud, evidence)]
    options += [_written(outcome, cloud, evidence)] if isinstance(outcome, np.ndarray) else []
    best = min(options, key=lambda rules: (_errors(rules, evidence), len(rules), evidence.length(rules)))
    verdict = f"It is proven that no fewer inequalities than {min(size, len(best))} fit the labels."
    verdict += " A --time-limit lets the search go on for that long." * (
        size < len(best) and not effort.expired
    )
    return findings(table, effort, savings(best, evidence), [verdict, *misjudged(table, best)])


def _errors(rules: list[Constraint], evidence: Evidence) -> int:
    valid, invalid = evidence.after(rules).accepted
    return evidence.accepted[0] - valid + invalid


def _fitting_all(rules: list[Constraint], cloud: Cloud, effort: Effort) -> tuple[Floats, list[int]]:
    """Faces near these rules that fit every label; or some invalid rows in the hull of the valid ones."""
    valid, invalid = cloud.points[cloud.valid], cloud.points[~cloud.valid]
    faces = np.array([cloud.face(rule) for rule in rules if isinstance(rule, Linear)]).reshape(
        -1, valid.shape[1]
    )
    faces = faces if effort.expired else settled(faces, valid, invalid)
    enclosed: list[int] = []
    for row, point in enumerate(invalid):
        if effort.expired or len(enclosed) == _ENCLOSED_SHOWN:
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


def _written(faces: Floats, cloud: Cloud, evidence: Evidence) -> list[Constraint]:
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
            rules.append(min(options, key=lambda option: (_errors([option], rest), option.price(rest.width))))
    return rules
