"""What a plan is at all: a row for each key, positions without gaps, and the ranges of its values."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.findings import Finding
from unwritten.grammar.values.study import Study
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, compare, count, each, negate, plus
from unwritten.rules.walk import substitute

_MOST_BROKEN = 0.25  # of the examples


def structure(study: Study, valid: Sequence[Example], known: Sequence[s.Rule]) -> Iterator[Finding]:
    """Each row could have been missing or out of turn, which is a bit of evidence for each."""
    rows = float(sum(example.tensor(study.decision).sum() for example in valid))
    for rule in (*_keys(study), *_sequences(study)):
        is_kept = np.mean(amounts([rule], valid)[0] > 0) <= _MOST_BROKEN * (len(valid) > 4)
        if is_kept and rule not in known and not _is_said(rule, known, study.examples[0]):
            yield Finding(rule, rows)


def _keys(study: Study) -> Iterator[s.Rule]:
    for key in dict.fromkeys(line.dimensions for line in study.lines):
        home = study.home if len(key) == 1 else None
        visited = compare(study.variables[key[0]], "!=", home) if home else None
        scope = s.Scope(tuple(each(study.variables[x].name, x.set) for x in key), visited)
        row = call(study.decision.name, *(name if x in key else ANY for x, name in study.variables.items()))
        yield s.Rule(scope, compare(count(row), "=", s.Number(1)) if ANY in row.arguments else row)
        if home:
            yield s.Rule(s.Scope(), negate(substitute(row, {study.variables[key[0]].name: home})))


def _is_said(rule: s.Rule, known: Sequence[s.Rule], example: Example) -> bool:
    """Whether the known rules already miss each of a few rows, where this rule does."""
    places = np.flatnonzero(example.tensor(example.instance.decisions[0]))
    fewer = [replace(example, values=example.values.copy()) for _ in places[:: len(places) // 6 + 1]]
    for changed, place in zip(fewer, places[:: len(places) // 6 + 1], strict=True):
        changed.values[place] = 0
    is_row_rule = not isinstance(rule.body, s.Aggregate)
    return is_row_rule and any((broken[1:] > broken[0]).all() for broken in amounts(known, [example, *fewer]))


def _sequences(study: Study) -> Iterator[s.Rule]:
    for value in study.values:
        if groups := value.sequence:
            term = plus(value.term.syntax, 1 - value.least)
            yield s.Rule(groups.scope(), s.Aggregate(s.Fold.GAPLESS, term, groups.rows(term)))


def ranged(study: Study) -> list[s.Decision]:
    """A time of day gets the hours that the examples use. Other values grow with the instance."""
    lines = {line: line for line in study.lines}
    for value in (value for value in study.values if value.line.sort is s.Sort.TIME):
        lines[value.line] = replace(
            value.line, bounds=(math.floor(np.nanmin(value.seen)), math.floor(np.nanmax(value.seen)) + 1)
        )
    return list(lines.values())


def joined(found: Sequence[Finding]) -> list[Finding]:
    """A lower and an upper bound on one term are one rule."""
    rules: dict[object, Finding] = {}
    for one in found:
        key: object = one.rule
        if isinstance(body := one.rule.body, s.Compare) and body.operators in (("<=",), (">=",)):
            term, side = (one.rule.scope, body.operands[0]), body.operators[0]
            key = (term, side) if (term, side) not in rules else key
            other = rules.pop((term, "<=" if side == ">=" else ">="), None)
            if other and isinstance(other.rule.body, s.Compare):
                low, high = (x.operands[1] for x in (body, other.rule.body)[:: 1 if side == ">=" else -1])
                both = s.Compare((low, body.operands[0], high), ("<=", "<="))
                rule = s.Rule(one.rule.scope, compare(body.operands[0], "=", low) if low == high else both)
                key, one = rule, Finding(rule, one.bits + other.bits)
        rules[key] = one
    return list(rules.values())
