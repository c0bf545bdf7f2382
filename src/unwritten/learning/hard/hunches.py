"""Candidates that fall a little short, and that a reasonable person might confirm."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import replace

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.evidence.candidate import Candidate
from unwritten.evidence.weighing import Evidence, weigh
from unwritten.findings import Finding
from unwritten.grammar import prices
from unwritten.grammar.schema import Schema
from unwritten.learning.hard.selection import MARGIN, Selection
from unwritten.rules.syntax import Attribute, Rule, Status
from unwritten.rules.walk import descendants

MOST_HUNCHES = 10
# A hunch's evidence exceeds its price by this many bits, so that chance alone seldom gives one. Where there
# are rules there are likely more, so each that is no plain count takes two off.
_MARGIN = 5.0
# What is not simple is a hunch only if it falls this little short of being a rule, and up to this price.
_NEARLY, _DEAREST = 2.0, 11.0
_FEWEST_BITS = 4.0
# The first rule to use a column may fall short of its price by so many bits.
_UNUSED = 4.0
# Most rosters limit how much each person works, so a few such limits are offered on less evidence.
_PLAIN_SHORTFALL, _PLAIN_BITS, _MOST_PLAIN = 5.0, 0.4, 3


def hunches(selection: Selection, valid: Sequence[Example]) -> list[Finding]:
    """The search may have seen only some examples. Any that keeps all the rules can refute a hunch."""
    rules = selection.rules
    found = {r: e.bits for c, e in _likeliest(selection).items() for r in c.rules if r not in rules}
    found |= dict.fromkeys(_exemptions(selection), 0.0)
    broken = amounts([*rules, *found], valid) > 0
    is_clean = ~broken[: len(rules)].any(0)
    return [
        Finding(replace(rule, status=Status.HUNCH), bits)
        for (rule, bits), own in zip(found.items(), broken[len(rules) :], strict=True)
        if not (own & is_clean).any()
    ][:MOST_HUNCHES]


def _exemptions(selection: Selection) -> list[Rule]:
    """If only one rule is ever broken, and only by one person, that person may be exempt from it."""
    slipped = [c.rules[0] for c in selection.hard if c.exceptions]
    narrowed = (c.rules[0] for c in selection.last_seen if c.nature.naming and c.nature.is_tentative)
    return [rule for rule in narrowed if len(slipped) == 1 and rule.body == slipped[0].body][:1]


def _likeliest(selection: Selection) -> dict[Candidate, Evidence]:
    """Best first, each judged given those before it.

    A plain count is judged given the plain counts alone: a more elaborate guess must not hide it.
    """

    schema = selection.study.schema
    used = set[str]().union(*map(_columns, (*selection.given, *selection.hard)))
    further = sum(not rule.nature.is_plain for rule in (*selection.given, *selection.hard))

    def lead(candidate: Candidate, evidence: Evidence) -> float:
        gain = selection.gain(candidate, evidence)
        if _is_simple(candidate) or candidate.nature.is_tentative:
            return gain + MARGIN - max(_MARGIN - 2 * further, 1)
        return gain + _NEARLY if candidate.price <= _DEAREST else -math.inf

    def is_hopeful(candidate: Candidate, evidence: Evidence) -> bool:
        if _is_workload(candidate, schema):
            return evidence.bits >= _PLAIN_BITS and lead(candidate, evidence) >= -_PLAIN_SHORTFALL
        # A column that no rule uses is there for a reason.
        if further > 1 and _is_simple(candidate) and _columns(candidate) - used:
            return evidence.bits >= _PLAIN_BITS * 2 and evidence.bits >= candidate.price - _UNUSED
        return evidence.bits >= _FEWEST_BITS and lead(candidate, evidence) >= 0

    heap = [
        (-lead(c, e), i, -1, c)
        for i, (c, e) in enumerate(selection.last_seen.items())
        if c not in selection.accepted and not c.exceptions and not c.era and is_hopeful(c, e)
    ]
    heapq.heapify(heap)
    found: dict[Candidate, Evidence] = {}
    latest: dict[Candidate, Evidence] = {}
    weak = 0
    while heap and len(found) < MOST_HUNCHES and not selection.effort.expired:
        behind, i, weighed_at, candidate = heapq.heappop(heap)
        is_weak = behind > 0 and not _columns(candidate) - used
        if is_weak and not (_is_workload(candidate, schema) and weak < min(_MOST_PLAIN, 1 + 2 * further)):
            continue
        if weighed_at == len(found):
            found[candidate] = latest[candidate]
            used |= _columns(candidate)
            weak += is_weak
            continue
        given = [c for c in found if c.nature.is_plain or not candidate.nature.is_plain]
        latest[candidate] = evidence = weigh(candidate, selection.alternatives(also=given))
        if is_hopeful(candidate, evidence):
            heapq.heappush(heap, (-lead(candidate, evidence), i, len(found), candidate))
    return found


def _columns(candidate: Candidate) -> set[str]:
    return {
        node.name for rule in candidate.rules for node in descendants(rule) if isinstance(node, Attribute)
    } - {"week", "weekday", "weekend", "month"}


def _is_simple(candidate: Candidate) -> bool:
    """It is cheap, and speaks of one column, or of a sum and its limit."""
    return candidate.price <= prices.SIMPLE and len(_columns(candidate)) <= 1 + (
        candidate.nature.kind == "sum"
    )


def _is_workload(limit: Candidate, schema: Schema) -> bool:
    """On how much every person of a roster works, in all or running."""
    scope = limit.rules[0].scope
    is_simple = limit.nature.is_plain or (limit.nature.is_run and limit.price <= prices.ODD)
    is_simple &= limit.is_ceiling
    return (
        schema.is_history
        and is_simple
        and not scope.condition
        and any(a.binder in scope.binders for a in schema.people)
    )
