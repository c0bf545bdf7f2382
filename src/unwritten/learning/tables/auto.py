"""`auto` and `local-search`: the rules with the shortest description, with or without invalid rows."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from unwritten.findings import Effort, Findings
from unwritten.learning.tables.clause_search import ClauseSearch, regrouped
from unwritten.learning.tables.clauses import Clause
from unwritten.learning.tables.enclosure import Enclosure, enclose
from unwritten.learning.tables.equalities import equalities
from unwritten.learning.tables.evidence import Constraint, Evidence, rejected
from unwritten.learning.tables.face_search import FaceSearch
from unwritten.learning.tables.findings import findings
from unwritten.learning.tables.linear import Linear
from unwritten.learning.tables.literals import Space
from unwritten.learning.tables.selection import Family, Selection, savings
from unwritten.learning.tables.table import Table

_KICKS = 12  # failures in a row that end the search for clauses
# Invalid rows that are fewer than this, and than this share, show too little of where the limits are.
_FEW_INVALID, _FEW_SHARE = 50, 0.1
_MARGIN_BITS = 5  # by which rules must beat no rules: odds of 30 to 1 against chance
# So few misjudged rows may be the sign of a small rule, not of wrong labels. If cheaper rules leave none, it was.
_NEARLY_EXACT, _DISCOUNT = 15, 0.4
_SMALL_TABLE = 60  # rows, whose labels are too few bits to pay for most rules


def auto(table: Table, k: int, effort: Effort) -> Findings:
    return _learn(table, k, effort, linear=True)


def local_search(table: Table, k: int, effort: Effort) -> Findings:
    return _learn(table, k, effort, linear=False)


def _learn(table: Table, k: int, effort: Effort, *, linear: bool) -> Findings:
    evidence = Evidence.labelled(table)
    clauses = ClauseSearch(table, Space.of(table), k, effort)
    faces: list[Family] = [FaceSearch(table, effort)] if linear and table.summable else []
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
    table: Table, evidence: Evidence, clauses: ClauseSearch, faces: Sequence[Family], effort: Effort
) -> tuple[Enclosure, str]:
    """Clauses, linear rules and both are each searched for, and the shortest description wins."""
    effort.progress("Searching for clauses", 0.1)
    kicks = 2 if table.measurements and faces else _KICKS
    trials = {"clauses": regrouped(Selection([clauses], effort).search(evidence, [], kicks))}
    if faces and (
        table.numbers
        or len(trials["clauses"]) > evidence.width / 2
        or evidence.after(trials["clauses"]).accepted[1]
    ):
        effort.progress("Searching for linear rules", 0.5)
        exact = [rule for _, rule in equalities(table, effort)]
        trials["linear rules"] = Selection(faces, effort).descend(evidence, exact)
        effort.progress("Combining clauses and linear rules", 0.8)
        both = Selection([clauses, *faces], effort)
        starts = [trials["linear rules"]]
        starts += [[c for c in trials["clauses"] if not set(c.columns) & set(table.measurements)]] * bool(
            table.numbers
        )
        mixed = [both.descend(evidence, start) for start in starts if start]
        trials["both"] = regrouped(min(mixed, key=evidence.length, default=[]))
    best = min(trials.values(), key=evidence.length)
    lengths = [f"{evidence.length(rules):,.0f} with {name}" for name, rules in trials.items()]
    reason = f"the labels take {evidence.bits:,.0f} bits without rules, and {', '.join(lengths)}"
    if evidence.length(best) > evidence.bits - _MARGIN_BITS:
        best = []
    if (
        best
        and (left := evidence.after(best).accepted) != (evidence.split, 0)
        and evidence.split - left[0] + left[1] < _NEARLY_EXACT
    ):
        lenient = replace(evidence, discount=_DISCOUNT, exception_bits=2)
        families = [clauses] * any(isinstance(c, Clause) for c in best) + list(faces) * any(
            isinstance(c, Linear) for c in best
        )
        exact = Selection(families, effort).descend(lenient, best)
        if evidence.after(exact).accepted == (evidence.split, 0) and len(exact) <= len(best) + 2:
            best = regrouped(exact)
    found = Enclosure(savings(best, evidence))
    if len(table.valid) <= _SMALL_TABLE:
        found.hunches = _hunches(evidence.after(best), clauses)
    return found, reason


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


def misjudged(table: Table, rules: Collection[Constraint]) -> list[str]:
    """Notes on the rows whose labels the rules contradict."""
    if not rules:
        return []
    broken = rejected(rules, table.values)
    doubted = (
        "Outliers, which break a rule"
        if table.valid.all()
        else "Suspect, as marked valid yet breaking a rule"
    )
    return [
        *table.naming(broken & table.valid, doubted),
        *table.naming(~broken & ~table.valid, "Suspect, as marked invalid yet breaking no rule"),
    ]
