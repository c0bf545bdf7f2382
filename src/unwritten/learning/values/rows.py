"""The rules on which rows there are, where the rows carry values.

The learner for rows moves a row and leaves its values behind. So it takes for a rule much that only follows
from the values and the objective: that neighbours share a van, or that dear shares are not held. It is
therefore shown fewer facts, and its odder rules need more evidence.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance, Kind
from unwritten.findings import Effort, Finding, Findings
from unwritten.grammar.values.study import Study
from unwritten.io.titles import PRIZES
from unwritten.learning import hard
from unwritten.learning.values.search import Search
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY
from unwritten.rules.walk import descendants

# What a rule needs if it names an object, or has both a filter and a constant. On the made-up plans of the
# benchmark, such rules have at most 30 bits where they are false.
_AMPLE = 40.0
_MOST_HUNCHES = 3


def row_rules(examples: Examples, known: Sequence[s.Rule], search: Search, effort: Effort) -> Findings:
    plain = examples.without_values()
    if all(example.values.all() for example in plain):
        left = ", ".join(example.id for example in plain if example.valid is False)
        return Findings(
            (), notes=(f"no rule was found that rejects the invalid examples {left}",) * bool(left)
        )
    hidden = _spent(search) - _titles(known)
    bare = {instance: _without(instance, hidden) for instance in examples.instances}
    items = tuple(replace(example, instance=bare[example.instance]) for example in examples)
    found = hard.learn(replace(examples, items=items), s.Model(examples.decisions, tuple(known)), effort)
    # Its count of the examples that would pass is about its own rules alone.
    return replace(found, notes=tuple(note for note in found.notes if not note.startswith("left out")))


def _titles(nodes: Iterable[s.Node]) -> set[str]:
    return {x.name for node in nodes for x in descendants(node) if isinstance(x, s.Attribute)}


def _spent(search: Search) -> set[str]:
    """The facts that say where or when: coordinates, and what the times are compared with. And prizes."""
    tables = search.study.tables
    moments = (x.syntax for table in tables for value in table.values for x in value.moments)
    places = (x for table in tables for place in table.places for x in place)
    is_route = any(value.sequence for value in search.study.values)
    prizes = {
        x for x in _titles(x.syntax for table in tables for x in table.numbers) if x in PRIZES and is_route
    }
    return _titles(places) | prizes | (_titles(moments) & _titles(x.rule for x in search.accepted))


def _without(instance: Instance, titles: Collection[str]) -> Instance:
    sets = {
        name: replace(objects, attributes={t: x for t, x in objects.attributes.items() if t not in titles})
        for name, objects in instance.sets.items()
    }
    return replace(instance, sets=sets)


def doubted(found: Sequence[Finding], study: Study, on_values: Sequence[s.Rule]) -> list[Finding]:
    """The rules that stand, and as hunches those that may only echo the rules `on_values`."""
    ids, kept = _ids(study), list[Finding]()
    objects = {
        x for one in study.decision.dimensions for x in study.examples[0].instance.sets[one.set].labels
    }
    limited = {_limit(x.rule) for x in found if x.rule.status is s.Status.ON} - {None}
    for finding in found:
        parts = list(descendants(finding.rule))
        if _steps_through(parts, ids):
            continue
        named: set[object] = {x.value for x in parts if isinstance(x, s.Text)}
        named |= {x.value for table in parts if isinstance(table, s.Lookup) for x, _ in table.entries}
        is_personal = any(not named.isdisjoint(labels) for labels in ids.values())
        if is_personal and finding.bits < _AMPLE:
            continue
        is_doubtful = (_is_odd(parts) or not named.isdisjoint(objects)) and finding.bits < _AMPLE
        is_doubtful |= finding.rule.scope.condition is not None and finding.bits < _AMPLE / 2
        is_doubtful |= _is_thrift(finding.rule, study) or (
            _has_threshold(parts) and finding.bits < 2 * _AMPLE
        )
        if finding.rule.force is s.Force.MUST and (is_doubtful or _echoes(finding.rule, study, on_values)):
            finding = replace(finding, rule=replace(finding.rule, status=s.Status.HUNCH))
        elif _limit(finding.rule) in limited and named.isdisjoint(objects):
            finding = replace(finding, rule=replace(finding.rule, status=s.Status.ON))
        kept.append(finding)
    hunches = [x for x in kept if x.rule.status is s.Status.HUNCH]
    return [x for x in kept if x not in hunches[_MOST_HUNCHES:]]


def _limit(rule: s.Rule) -> s.Expression | None:
    """The fact that caps a total. If it caps what a van delivers, that it caps what it collects is likely."""
    match rule.body:
        case s.Compare((s.Aggregate(s.Fold.SUM), s.Attribute() as fact), ("<=",)):
            return fact
    return None


def _is_thrift(rule: s.Rule, study: Study) -> bool:
    """That some vehicles are never used, or only so many, is what the plans' sizes and costs came to."""
    match rule.body:
        case s.Not(s.Call(_, arguments)) if not rule.scope.binders:
            return ANY in arguments and any(value.sequence for value in study.values)
        case s.Compare(operands) if not rule.scope.binders:
            return any(isinstance(x, s.Aggregate) and x.fold is s.Fold.DISTINCT for x in operands)
    return False


def _has_threshold(parts: Sequence[s.Node]) -> bool:
    """It picks rows by a fact's being above or below a number, of which very many are tried."""
    compared = (x.operands for x in parts if isinstance(x, s.Compare) and x.operators != ("=",))
    return any({*map(type, some)} == {s.Attribute, s.Number} and s.Number(0) not in some for some in compared)


def _ids(study: Study) -> dict[str, set[object]]:
    """The sets whose names stand for other things in each example, with those names."""
    found = {}
    for name in {dimension.set for dimension in study.decision.dimensions}:
        own = [example.instance.sets[name] for example in study.examples]
        things = {
            row for x in own for row in zip(x.labels, *(c.values for c in x.attributes.values()), strict=True)
        }
        labels: set[object] = {label for objects in own for label in objects.labels}
        is_stable = len(things) == len(labels) and np.mean([len(x) for x in own]) > 0.9 * len(labels)
        if own[0].kind is Kind.TEXT and not is_stable and not any(x.set == name for x in study.ordered):
            found[name] = labels
    return found


def _steps_through(parts: Sequence[s.Node], ids: Collection[str]) -> bool:
    """Whether it speaks of the next or the first of some ids."""
    sets = {s.Name(name) for name in ids}
    own = {s.Name(x.variable) for x in parts if isinstance(x, s.Each) and x.collection in sets}
    return any(
        (isinstance(x, s.Arithmetic) and x.left in own)
        or (isinstance(x, s.Call) and x.name in ("first", "last") and not sets.isdisjoint(x.arguments))
        for x in parts
    )


def _is_odd(parts: Sequence[s.Node]) -> bool:
    """It has a constant beside a filter, or a least count. Plans that are packed tight show many such."""
    compared = [x for x in parts if isinstance(x, s.Compare)]
    fitted = [
        x for x in compared if any(isinstance(n, s.Number) and n.value not in (0, 1) for n in x.operands)
    ]
    totals = (
        x
        for x in compared
        if s.Number(1) not in x.operands and any(isinstance(n, s.Aggregate) for n in x.operands)
    )
    is_least = any(x.operators in ((">=",), ("<=", "<=")) for x in totals)
    return is_least or (bool(fitted) and any(isinstance(x, s.Scope) and x.condition for x in parts))


def _echoes(rule: s.Rule, study: Study, on_values: Sequence[s.Rule]) -> bool:
    """Where a row only says that an amount is not 0, the amounts' own facts decide which rows there are."""
    is_sparse = all(x.is_amount and x.line.dimensions == study.decision.dimensions for x in study.values)
    numbers = _titles(x.syntax for table in study.tables for x in table.numbers)
    pairs = sum(isinstance(x, s.Call) and x.name == study.decision.name for x in descendants(rule)) > 1
    is_counted = any(isinstance(x, s.Aggregate) and x.scope.condition for x in descendants(rule))
    return is_sparse and (bool(_titles([rule]) & _titles(on_values) & numbers) or (pairs and is_counted))
