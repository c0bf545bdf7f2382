"""From a table learner's rules to statements of the language, and notes on the rows."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np

from unwritten.findings import Effort, Finding, Findings
from unwritten.learning.tables.clauses import Clause
from unwritten.learning.tables.evidence import Constraint, rejected
from unwritten.learning.tables.linear import Linear
from unwritten.learning.tables.table import Table
from unwritten.rules.syntax import Iff, Implies, Rule, Scope, Status


def findings(
    table: Table,
    effort: Effort,
    rules: Mapping[Constraint, float],
    notes: Iterable[str] = (),
    hunches: Mapping[Constraint, float] | None = None,
) -> Findings:
    """`rules` and `hunches` map each to its evidence in bits."""
    found = (*_stated(rules, table, Status.ON), *_stated(hunches or {}, table, Status.HUNCH))
    return Findings(found, notes=(*table.notes, *notes), complete=not effort.expired)


def _stated(weighed: Mapping[Constraint, float], table: Table, status: Status) -> Iterator[Finding]:
    """Best first, but ranges last. An implication and its converse become one equivalence."""
    pairs = {frozenset(c.literals): c for c in weighed if isinstance(c, Clause) and len(c.literals) == 2}
    stated: list[tuple[Constraint, Finding]] = []
    merged = set()
    for constraint, bits in weighed.items():
        if constraint in merged:
            continue
        body = constraint.expression(table.decisions)
        literals = constraint.literals if isinstance(constraint, Clause) else ()
        converse = pairs.get(frozenset(literal.opposite() for literal in literals))
        if converse and converse != constraint and isinstance(body, Implies):
            body, bits = Iff(body.premise, body.conclusion), bits + weighed[converse]
            merged |= {constraint, converse}
            stated = [finding for finding in stated if finding[0] != converse]
        stated.append((constraint, Finding(Rule(Scope(), body, status=status), bits)))
    stated.sort(key=lambda pair: (_is_range(pair[0]), -pair[1].bits))
    return (finding for _, finding in stated)


def _is_range(constraint: Constraint) -> bool:
    return isinstance(constraint, Linear) and len(constraint.terms) == 1


def misjudged(table: Table, rules: Collection[Constraint]) -> list[str]:
    """Notes on the rows whose labels the rules contradict."""
    if not rules:
        return []
    broken, vague = rejected(rules, table.values), np.isnan(table.values).any(1)
    missed = ~broken & ~table.valid
    doubted = (
        "Outliers, which break a rule"
        if table.valid.all()
        else "Suspect, as marked valid yet breaking a rule"
    )
    return [
        *table.naming(broken & table.valid, doubted),
        *table.naming(missed & ~vague, "Suspect, as marked invalid yet breaking no rule"),
        *table.naming(missed & vague, "Invalid, perhaps for what an empty cell would show"),
    ]
