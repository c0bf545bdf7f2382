"""`auto` and `local-search`: the rules with the shortest description, with or without invalid rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from unwritten.findings import Effort, Findings
from unwritten.learning.tables.clause_search import ClauseSearch, regrouped
from unwritten.learning.tables.clauses import Clause
from unwritten.learning.tables.enclosure import Enclosure, enclose
from unwritten.learning.tables.equalities import equalities
from unwritten.learning.tables.evidence import Constraint, Evidence
from unwritten.learning.tables.exact_faces import fitting_all, written
from unwritten.learning.tables.face_search import FaceSearch
from unwritten.learning.tables.findings import findings, misjudged
from unwritten.learning.tables.linear import Linear
from unwritten.learning.tables.literals import Space
from unwritten.learning.tables.polytope import Cloud
from unwritten.learning.tables.selection import Family, Selection, savings
from unwritten.learning.tables.table import Table

_KICKS = 12  # failures in a row that end the search for clauses
# Invalid rows that are fewer than this, and than this share, show too little of where the limits are.
_FEW_INVALID, _FEW_SHARE = 50, 0.1
_MARGIN_BITS = 5  # by which rules must beat no rules: odds of 30 to 1 against chance
# So few misjudged rows may show a small rule, not wrong labels. They do if cheaper rules leave none.
_NEARLY_EXACT, _DISCOUNT = 15, 0.4
_MORE_RULES = 3
_CLAUSES_OF_A_SUM = 10  # "at most one of five" takes so many, and a shorter sum reads better as clauses
_MOST_SETTLED = 20_000  # cells; a larger table pays for all of its faces at their full price
_SMALL_TABLE = 60  # rows, whose labels are too few bits to pay for most rules


def auto(table: Table, k: int, effort: Effort) -> Findings:
    return _learn(table, k, effort, linear=True)


def local_search(table: Table, k: int, effort: Effort) -> Findings:
    return _learn(table, k, effort, linear=False)


def _learn(table: Table, k: int, effort: Effort, *, linear: bool) -> Findings:
    evidence = Evidence.labelled(table)
    clauses = ClauseSearch(table, Space.of(table), k, effort)
    faces = [FaceSearch(table, effort)] if linear and table.summable else []
    invalid = evidence.accepted[1]
    if invalid >= min(_FEW_INVALID, _FEW_SHARE * len(table.valid)):
        found, reason = _from_labels(table, evidence, clauses, faces, effort)
    else:
        found = enclose(table, clauses, effort, linear=linear)
        rest = evidence.after(found.rules)
        found.rules |= savings(Selection([clauses, *faces], effort).descend(rest, []), rest)
        marked = f"only {invalid} of the rows are" if invalid else "no row is"
        marked += " both unexplained and" * bool(table.given)
        reason = f"{marked} marked invalid, so it compared the valid rows with shuffled copies of them"
    notes = (
        [f"auto picked {_forms(found.rules)}: {reason}."]
        if linear and not (effort.expired and not found.rules)
        else []
    )
    return findings(table, effort, found.rules, [*notes, *misjudged(table, found.rules)], found.hunches)


def _from_labels(
    table: Table, evidence: Evidence, clauses: ClauseSearch, faces: Sequence[FaceSearch], effort: Effort
) -> tuple[Enclosure, str]:
    """Clauses, linear rules and both are each searched for, and the shortest description wins."""
    effort.progress("Searching for clauses", 0.1)
    kicks = 2 if table.measurements and faces else _KICKS
    logical = regrouped(Selection([clauses], effort).search(evidence, [], kicks))
    trials, linear = {"clauses": logical}, []
    is_plain = len(logical) < _CLAUSES_OF_A_SUM and not evidence.errors(logical)
    if faces and (table.numbers or (not is_plain and faces[0].may_replace(logical, evidence))):
        effort.progress("Searching for linear rules", 0.5)
        exact = [rule for _, rule in equalities(table, effort)]
        trials["linear rules"] = linear = Selection(faces, effort).descend(evidence, exact)
        effort.progress("Combining clauses and linear rules", 0.8)
        both = Selection([clauses, *faces], effort)
        discrete = [c for c in logical if table.numbers and set(c.columns).isdisjoint(table.measurements)]
        mixed = [both.descend(evidence, start) for start in (linear, discrete) if start]
        trials["both"] = regrouped(min(mixed, key=evidence.length, default=[]))
    best = min(trials.values(), key=evidence.length)
    lengths = [f"{evidence.length(rules):,.0f} with {name}" for name, rules in trials.items()]
    reason = f"the labels take {evidence.bits:,.0f} bits without rules, and {', '.join(lengths)}"
    if evidence.length(best) > evidence.bits - _MARGIN_BITS:
        best = []
    elif evidence.errors(best):
        forms = {type(rule) for rule in best}
        families: list[Family] = [*[clauses] * (Clause in forms), *(faces if Linear in forms else ())]
        best = _flawless(best, linear, table, evidence, Selection(families, effort)) or best
    found = Enclosure(savings(best, evidence))
    if len(table.valid) <= _SMALL_TABLE:
        found.hunches = _hunches(evidence.after(best), clauses)
    return found, reason


def _flawless(
    best: list[Constraint], linear: list[Constraint], table: Table, evidence: Evidence, selection: Selection
) -> list[Constraint]:
    """Rules that misjudge no row, if they cost little more than the best. Wrong labels seldom allow any."""
    lenient, effort = replace(evidence, discount=_DISCOUNT, exception_bits=2), selection.effort
    most, options = len(best) + _MORE_RULES, []
    if evidence.errors(best) < _NEARLY_EXACT:
        options.append(regrouped(selection.descend(lenient, best)))
    cells = evidence.values[:, table.summable]
    if linear and table.measurements and cells.size <= _MOST_SETTLED and not np.isnan(cells).any():
        cloud = Cloud.of(evidence, table.summable)
        faces, enclosed = fitting_all(linear, cloud, effort, most)
        if not enclosed and len(faces) <= most and not effort.expired:
            exact = written(faces, cloud, evidence)
            options += [exact] * (len(exact) <= len(best) or lenient.length(exact) < lenient.length(best))
    fitting = (rules for rules in options if len(rules) <= most and not evidence.errors(rules))
    return min(fitting, key=evidence.length, default=[])


def _hunches(rest: Evidence, clauses: ClauseSearch) -> dict[Constraint, float]:
    """Clauses that no valid row breaks, for the invalid rows that are left, however few bits they save."""
    found: dict[Constraint, float] = {}
    rest = replace(rest, exception_bits=len(rest.values))
    while rest.accepted[1]:
        counts = {c: rest.count(c.rejects(rest.values)) for c in clauses.propose(rest)}
        unbroken = [c for c in counts if not c.rejects(rest.values[: rest.split]).any()]
        if not unbroken:
            break
        best = max(unbroken, key=lambda clause: counts[clause][1] / clause.price(rest.width))
        found[best] = rest.saving(best)
        rest = rest.after([best])
    return found


def _forms(rules: Collection[Constraint]) -> str:
    kinds = sorted({"clauses" if isinstance(rule, Clause) else "linear rules" for rule in rules})
    return " and ".join(kinds) or "no rules"
