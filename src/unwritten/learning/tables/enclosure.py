"""Rules from valid rows alone: those that tell them from their own shuffled copies."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Floats
from unwritten.learning.tables.clause_search import ClauseSearch, regrouped
from unwritten.learning.tables.clauses import Clause
from unwritten.learning.tables.equalities import equalities
from unwritten.learning.tables.evidence import MARGIN_BITS, Constraint, Evidence
from unwritten.learning.tables.face_search import FaceSearch
from unwritten.learning.tables.linear import Linear, Ratio
from unwritten.learning.tables.literals import Among, Bound
from unwritten.learning.tables.proportions import ProportionSearch, mix_ratios
from unwritten.learning.tables.ranges import valid_range
from unwritten.learning.tables.selection import Family, Selection
from unwritten.learning.tables.shuffle import Shuffler
from unwritten.learning.tables.table import Table
from unwritten.rules.syntax import Sort

Weighed = dict[Constraint, float]  # each rule with the bits that it saves

_MOST_ROUNDS = 12


@dataclass
class Enclosure:
    rules: Weighed = field(default_factory=dict)
    hunches: Weighed = field(default_factory=dict)


def enclose(table: Table, clauses: ClauseSearch, effort: Effort, *, linear: bool) -> Enclosure:
    """Constants, equalities and faces; then the rules of each other form, simplest first; then ranges."""
    valid = table.values[table.valid]
    if Sort.REAL in (table.decisions[column].sort for column in table.measurements):
        valid = np.unique(valid, axis=0)  # the same measurements twice are one example copied
    ranges = {column: rule for column in table.numbers if (rule := valid_range(table, column))}
    shuffler = Shuffler(table, np.asfortranarray(valid), {}, np.random.default_rng(effort.seed))
    sure: Weighed = {}
    if linear:
        shuffler, sure = _equalities(shuffler, list(ranges.values()), effort)
        sure |= _faces(shuffler, ranges, effort)
    fixed = [*ranges.values(), *shuffler.dependent.values(), *sure]
    fixed += [Linear(((column, 1.0),), 0, 1) for column in shuffler.dependent if column not in ranges]
    others = _chosen(_stages(table, clauses, effort, linear), fixed, shuffler, effort)

    found = Enclosure(sure)
    for constraint, bits in (dict(_constants(table)) | others).items():
        if bits > constraint.price(len(table.decisions)) + MARGIN_BITS:
            found.rules[constraint] = bits
        elif not constraint.rejects(valid).any():
            found.hunches[constraint] = bits
    if not effort.expired and any(isinstance(rule, Linear) and rule.is_total for rule in found.rules):
        found.rules |= mix_ratios(found.rules, table, shuffler.evidence([*fixed, *found.rules]))
    # Any numbers have a range. It is a rule where the columns are also seen to limit each other.
    limited = {column for rule in found.rules if isinstance(rule, Linear | Ratio) for column in rule.columns}
    for column, rule in ranges.items() if linear else ():
        if rule.low < rule.high and not _is_given(rule, table):
            if not limited.isdisjoint(
                [column, *(table.measurements if column in table.measurements else ())]
            ):
                found.rules[rule] = float(len(valid))  # a bit a row, against a range twice as wide
            elif not rule.rejects(valid).any():
                found.hunches[rule] = 0
    return found


def _stages(table: Table, clauses: ClauseSearch, effort: Effort, linear: bool) -> list[list[Family]]:
    short = replace(clauses, k=min(clauses.k, 2))
    if not (linear and table.summable):
        return [[short], [clauses]]
    proportions, faces = ProportionSearch(table, effort), FaceSearch(table, effort)
    if table.numbers:
        return [[short, proportions, faces], [clauses]]
    return [[short, proportions], [clauses], [faces]]  # weighted Booleans, only for what clauses cannot say


def _equalities(shuffler: Shuffler, ranges: list[Linear], effort: Effort) -> tuple[Shuffler, Weighed]:
    found: Weighed = {}
    for column, equality in equalities(shuffler.table, effort):
        evidence = shuffler.evidence([*ranges, *shuffler.dependent.values()])
        is_given = bool(shuffler.table.given) and not evidence.count(equality.rejects(evidence.values))[1]
        if is_given or evidence.profit(equality) > MARGIN_BITS:
            shuffler = replace(shuffler, dependent={**shuffler.dependent, column: equality})
            found |= {} if is_given else {equality: evidence.saving(equality)}
    return shuffler, found


def _faces(shuffler: Shuffler, ranges: Mapping[int, Linear], effort: Effort) -> Weighed:
    """Sharp faces that cut much from the box of the ranges.

    Shuffling hides a face that leans mostly on one column, since that column's own values already thin out.
    It still has the last word on whether the faces together say more than that.
    """
    table = shuffler.table
    even = {column: rule for column, rule in ranges.items() if column in table.measurements}
    if len(even) < 2:
        return {}
    fixed: list[Constraint] = [*ranges.values(), *shuffler.dependent.values()]
    search = FaceSearch(table, effort, tuple(even))
    faces = _chosen([[search]], fixed, replace(shuffler, even=even), effort)
    evidence = shuffler.evidence(fixed)
    return faces if evidence.bits - evidence.after(faces).bits > 4 * MARGIN_BITS else {}


def _chosen(
    stages: Sequence[Sequence[Family]], fixed: list[Constraint], shuffler: Shuffler, effort: Effort
) -> Weighed:
    """Each stage's families are searched until they give no more."""
    chosen: Weighed = {}
    for number, families in enumerate(stages):
        for turn in range(_MOST_ROUNDS):
            effort.progress("Searching", 0.8 * (number + turn / (turn + 2)) / len(stages))
            if effort.expired or not (
                new := _round(shuffler.evidence([*fixed, *chosen]), Selection(families, effort))
            ):
                break
            chosen |= new
    if effort.expired or not chosen:
        return chosen
    selection = Selection([family for families in stages for family in families], effort)
    return _reviewed(regrouped(list(chosen)), fixed, shuffler, selection) or (
        chosen if effort.expired else {}
    )


def _round(evidence: Evidence, selection: Selection) -> dict[Constraint, float]:
    found = {}
    for constraint in selection.additions(evidence) if evidence.split else ():
        found[constraint] = evidence.saving(constraint)
        evidence = evidence.after([constraint])
    return found


def _reviewed(
    chosen: list[Constraint], fixed: list[Constraint], shuffler: Shuffler, selection: Selection
) -> dict[Constraint, float]:
    """Weigh and tune each rule given all the others, dearest first. Those that the others imply drop out."""
    width = len(shuffler.table.decisions)
    kept = dict.fromkeys(sorted(chosen, key=lambda constraint: -constraint.price(width)), 0.0)
    settled = shuffler.evidence([*fixed, *kept])
    for done, constraint in enumerate(list(kept)):
        selection.effort.progress("Weighing the rules", 0.8 + 0.2 * done / len(chosen))
        if selection.effort.expired:
            return {}
        del kept[constraint]
        rest = shuffler.without(constraint, [*fixed, *kept], settled)
        is_chart = isinstance(constraint, Clause) and all(isinstance(x, Among) for x in constraint.literals)
        tuned = constraint if is_chart else selection.tuned(constraint, rest)
        if rest.profit(tuned) > 0:
            kept[tuned] = rest.saving(tuned)
        if constraint not in kept and (rest.count(constraint.rejects(rest.values))[1] or tuned in kept):
            settled = shuffler.evidence([*fixed, *kept])
    return kept


def _constants(table: Table) -> Iterator[tuple[Constraint, float]]:
    """The columns with one value in all the valid rows: a bit a row, against a choice of two."""
    for column, decision in enumerate(table.decisions):
        cells = table.values[table.valid, column]
        cells = cells[~np.isnan(cells)]
        if len(cells) and np.ptp(cells) == 0:
            size = len(decision.categories) or 2
            is_number = decision.sort in (Sort.INTEGER, Sort.REAL)
            literal = (
                Bound(column, "=", float(cells[0]))
                if is_number
                else Among(column, frozenset([int(cells[0])]), size)
            )
            if (
                size > 1
                and not table.ruled_out(
                    _varied(table, column, [(cells[0] + 1) % size if not is_number else cells[0] + 1])
                ).all()
            ):
                yield Clause((literal,)), float(len(cells))


def _is_given(rule: Linear, table: Table) -> bool:
    step = 1 if table.decisions[rule.columns[0]].sort is Sort.INTEGER else 1e-3 * (rule.high - rule.low)
    return bool(table.ruled_out(_varied(table, rule.columns[0], [rule.low - step, rule.high + step])).all())


def _varied(table: Table, column: int, cells: Sequence[float]) -> Floats:
    """Rows in which only this column is known."""
    rows = np.full((len(cells), len(table.decisions)), math.nan)
    rows[:, column] = cells
    return rows
