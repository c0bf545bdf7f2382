"""`incalp`: the fewest inequalities that fit every label. After Teso, "Constraint Learning" (2019).

A mixed-integer program is asked for one face, then two, and so on. Faces fitted beforehand say how far it
need go, and are the answer if it is cut short.
"""

import numpy as np

from unwritten.errors import InputError
from unwritten.findings import Effort, Findings
from unwritten.learning.tables.evidence import Evidence
from unwritten.learning.tables.exact_faces import fitting_all, written
from unwritten.learning.tables.face_search import FaceSearch
from unwritten.learning.tables.findings import findings, misjudged
from unwritten.learning.tables.incalp_program import Program
from unwritten.learning.tables.polytope import Cloud
from unwritten.learning.tables.selection import Selection, savings
from unwritten.learning.tables.table import Table
from unwritten.solving.outcomes import Impossible

_MORE_FACES = 10  # than were fitted. Where even more are needed, the boundary is curved or blurred


def incalp(table: Table, k: int, effort: Effort) -> Findings:
    if not table.summable:
        raise InputError("--method incalp needs columns of numbers. Use --method auto for this table")
    table = table.without(
        np.any(np.isnan(table.values[:, table.summable]), 1), "Left out, as they have empty cells"
    )
    evidence = Evidence.labelled(table)
    cloud = Cloud.of(evidence, table.summable)
    if not cloud.is_mixed:
        return findings(table, effort, {}, ["There are not both valid and invalid rows left to tell apart."])

    effort.progress("Fitting faces", 0.1)
    fitted = Selection([FaceSearch(table, effort)], effort).descend(evidence, [])
    faces, enclosed = fitting_all(fitted, cloud, effort, len(fitted) + _MORE_FACES)
    if enclosed or effort.expired:
        rows = np.isin(np.arange(len(table.valid)), np.flatnonzero(~table.valid)[enclosed])
        why = "No inequalities fit every label, so these allow for wrong ones. Invalid, yet amid valid rows"
        notes = [*table.naming(rows, why), *misjudged(table, fitted)]
        return findings(table, effort, savings(fitted, evidence), notes)

    program, size = Program.of(cloud, effort), 1
    while isinstance(outcome := program.learn_incrementally(size), Impossible) and size < len(faces):
        size += 1
    options = [fitted, written(faces, cloud, evidence)]
    options += [written(outcome, cloud, evidence)] if isinstance(outcome, np.ndarray) else []
    best = min(options, key=lambda rules: (evidence.errors(rules), len(rules), evidence.length(rules)))
    verdict = f"It is proven that no fewer inequalities than {min(size, len(best))} fit the labels."
    verdict += " A --time-limit lets the search go on for that long." * (
        size < len(best) and not effort.expired
    )
    return findings(table, effort, savings(best, evidence), [verdict, *misjudged(table, best)])
