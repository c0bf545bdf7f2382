"""What an objective pays for which rows there are. No change to values shows that, so titles must."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.findings import Finding
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.features import title_of
from unwritten.grammar.values.study import Study
from unwritten.grammar.values.sums import BY_THE_BATCH
from unwritten.grammar.values.terms import swapped
from unwritten.io.titles import MONEY, PRIZES
from unwritten.learning.values.search import MARGIN
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, count, each
from unwritten.rules.walk import descendants, map_children, names

_CLEAR = 3.0  # standard errors, by which the chosen must have more of a fact that has no such title


def with_prizes(study: Study, aims: Sequence[Finding], rules: Sequence[s.Rule]) -> list[Finding]:
    """Where objects may be left out, the cheapest plan is the empty one. So something is gained by each."""
    value = study.values[0]
    key, said = value.line.dimensions, {part for rule in rules for part in descendants(rule)}
    if not aims or len(key) > 1 or value.is_amount or study.home:
        return list(aims)
    one = study.variables[key[0]]
    listed = Cases.of(study.stack, each(one.name, key[0].set))
    is_taken = study.slots(value.line, listed) >= 0
    if len(np.unique(listed.member[~is_taken])) <= len(study.examples) / 2:
        return list(aims)

    def lead(title: str) -> float:
        taken, left = (listed.values(s.Attribute(one, title))[x] for x in (is_taken, ~is_taken))
        error = np.sqrt(taken.var() / len(taken) + left.var() / len(left))
        return float(np.nan_to_num((taken.mean() - left.mean()) / error)) + _CLEAR * (title in PRIZES)

    spare = {title_of(x.syntax) for x in value.table.numbers if names(x.syntax) == {one.name}}
    best = max(sorted(spare - {x.name for x in said if isinstance(x, s.Attribute)}), key=lead, default="")
    row = swapped(study.atom, {x: ANY for x in study.variables.values() if x != one})
    gain = count(swapped(row, {one: ANY}))
    if is_priced := bool(best) and lead(best) > _CLEAR:
        gain = s.Aggregate(s.Fold.SUM, s.Attribute(one, best), s.Scope((row,)))
    else:
        empty = replace(study.examples[0], values=np.full(len(study.examples[0].values), np.nan))
        empty.tensor(study.decision)[...] = 0
        if amounts(rules, [empty]).any():  # the rules say which objects are needed
            return list(aims)
    prize = Finding(s.Rule(s.Scope(), gain, s.Force.MINIMISE, -1), MARGIN)
    # The prizes are weighed against a cost that they outweigh, unless a rule gives that a budget.
    won, *costs = amounts([prize.rule, *(x.rule for x in aims)], study.examples)
    summed = {x.term for x in said if isinstance(x, s.Aggregate) and x.fold is s.Fold.SUM}
    is_budgeted = any(part in summed for aim in aims for part in descendants(aim.rule))
    return [*aims, prize] if is_priced and not is_budgeted and won.sum() >= np.sum(costs) else [prize]


def with_fleet(study: Study, route: Finding) -> Iterator[Finding]:
    """A vehicle may have a cost for being used at all, and one for each unit of distance."""
    groups = next((x.sequence for x in study.values if x.sequence), None)
    rule, fixed = route.rule, list[s.Rule]()
    vehicle = groups.keys[0] if groups and len(groups.keys) == 1 else None
    if groups and vehicle and isinstance(name := vehicle.syntax, s.Name):
        costs = [
            x.syntax for x in groups.limits if title_of(x.syntax) in MONEY and name.name in names(x.syntax)
        ]
        is_used = swapped(study.atom, {x: ANY for x in study.variables.values() if x != name})
        for cost in (x for x in costs if title_of(x) in BY_THE_BATCH):
            total = s.Aggregate(s.Fold.SUM, cost, s.Scope((vehicle.binder,), is_used))
            fixed.append(s.Rule(s.Scope(), total, s.Force.MINIMISE))
        if len(rates := [x for x in costs if title_of(x) not in BY_THE_BATCH]) == 1:
            rule = replace(rule, body=_at_rate(rule.body, rates[0]))
    yield replace(route, rule=rule)
    yield from (Finding(x, MARGIN) for x in fixed)


def _at_rate(term: s.Expression, rate: s.Expression) -> s.Expression:
    if isinstance(term, s.Aggregate):
        is_own = term.term and names(rate) <= names(term.scope)
        return replace(term, term=s.Arithmetic("*", rate, term.term)) if term.term and is_own else term
    changed: s.Expression = map_children(term, lambda child: _at_rate(child, rate))
    return changed
