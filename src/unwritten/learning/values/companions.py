"""Rules that go with others, or with a table's titles. Small changes to values show little of them.

Each is so likely, once its cause is there, that it is enough that all the examples keep it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unwritten.findings import Finding
from unwritten.grammar.values.links import Roles, related
from unwritten.grammar.values.rows import distances
from unwritten.grammar.values.study import Study
from unwritten.grammar.values.terms import nameless, swapped
from unwritten.learning.values.search import MARGIN, Search
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, each, negate
from unwritten.rules.walk import descendants

_NEAR = 0.8  # of its limit, which a total must reach somewhere


def of_values(search: Search) -> list[Finding]:
    study = search.study
    return search.upheld([*_listed(search), *_together(study), *_budgets(search), *_setting_out(search)])


def of_rows(search: Search, found: Sequence[Finding]) -> list[Finding]:
    """The rules on rows, where a cap on the total of one category is one on the total of each."""
    kept = []
    for one in found:
        wider = search.upheld(_for_each(one, search.study)) if one.rule.status is s.Status.ON else []
        kept.append(wider[0] if wider else one)
    return list({x.rule: x for x in reversed(kept)}.values())[::-1]


def _listed(search: Search) -> Iterator[Finding]:
    """A rule asks nothing of a row that its table lacks, such as an arc with no capacity. So none may be."""
    study = search.study
    used = {part for x in search.accepted for part in descendants(nameless(x.rule))}
    every = [each(name.name, dimension.set) for dimension, name in study.variables.items()]
    for row in dict.fromkeys(row for x in study.tables for row, is_single in x.tabled() if is_single):
        if nameless(row) in used and len(row.arguments) == len(every) > 1:
            share = np.mean(
                [
                    len(x.instance.relations[row.name].rows) / x.tensor(study.decision).size
                    for x in study.examples
                ]
            )
            bits = -math.log2(share) * float(sum(x.tensor(study.decision).sum() for x in study.examples))
            if bits > MARGIN:
                yield Finding(s.Rule(s.Scope(tuple(every), negate(row)), negate(study.atom)), bits)


def _together(study: Study) -> Iterator[Finding]:
    """Two rows that the facts link, such as a pick-up and its delivery, are on one route."""
    for value in study.values:
        table, groups = value.table, value.sequence
        if not groups or len(table.key) > 1 or len(groups.keys) != 1:
            continue
        key, seen = groups.keys[0].syntax, set[frozenset[frozenset[int]]]()
        for link in related(roles := Roles(table.groupings[0])):
            second = link.second(study.plans)
            pairs = frozenset(map(frozenset, zip(link.first.tolist(), second.tolist(), strict=True)))
            bits = len(pairs) * math.log2(len(groups.member) / len(study.examples))
            if isinstance(key, s.Name) and bits > link.price + MARGIN and pairs not in seen:
                seen.add(pairs)
                rows = (roles.of(side, study.atom) for side in (0, 1))
                body = s.Iff(*(swapped(row, {side[key.name]: key for side in roles.names}) for row in rows))
                scope = link.scope(s.Truth(True))
                if len(table.dimensions) == 2 and (groups.index[link.first] == groups.index[second]).all():
                    yield Finding(
                        s.Rule(replace(scope, binders=(*scope.binders, groups.keys[0].binder)), body), bits
                    )


def _budgets(search: Search) -> Iterator[Finding]:
    """A column that a table of limits names, and that no rule on values caps, is capped in total."""
    study = search.study
    used = {part for x in search.accepted for part in descendants(x.rule)}
    for table in (x for x in study.tables if not x.joined and len(x.dimensions) > len(x.key)):
        whole = table.groupings[0]
        for fact in table.numbers:
            total = whole.total(fact)
            for limit in whole.per_group(x for x in table.limits_for(fact) if x.syntax not in used):
                if np.nanmax(total.at(study.plans) / limit.at(study.plans)) > _NEAR:
                    rule = s.Rule(s.Scope(), compare(total.syntax, "<=", limit.syntax))
                    yield Finding(rule, float(len(study.examples)))


def _setting_out(search: Search) -> Iterator[Finding]:
    """If it takes time to get from stop to stop, it takes as long to get from the depot."""
    for value in (x for x in search.study.values if x.is_moment and not x.is_dated):
        ways = [
            (x.bound.syntax, part)
            for x in search.accepted
            if value.line.name in x.calls and x.side != "<="
            for part in descendants(x.bound.syntax)
            if isinstance(part, s.Call) and part.name == "distance"
        ]
        for home in distances(value.table) if len(ways) == 1 else ():
            if (way := ways[0])[1] != home.syntax:
                body = compare(value.term.syntax, ">=", swapped(way[0], {way[1]: home.syntax}))
                yield Finding(s.Rule(value.table.scope([body]), body), MARGIN)


def _for_each(found: Finding, study: Study) -> Iterator[Finding]:
    match found.rule.body:
        case s.Compare((s.Aggregate(s.Fold.SUM, _, scope) as total, s.Attribute() as limit), ("<=",)):
            test = scope.condition
        case _:
            return
    match test:
        case s.Compare((s.Attribute(_, title) as feature, s.Text()), ("=",)):
            owners = [name for name, objects in study.stack.sets.items() if title in objects.attributes]
        case _:
            return
    for owner in owners:
        one = study.variable(title)
        each = replace(total, scope=replace(scope, condition=compare(feature, "=", one)))
        binders = (*found.rule.scope.binders, s.Each(one.name, s.Attribute(s.Name(owner), title)))
        rule = s.Rule(replace(found.rule.scope, binders=binders), compare(each, "<=", limit))
        yield Finding(rule, found.bits)
