"""Preferences of a roster: how evenly the work is shared out, and who mostly does what."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import rel_entr

from unwritten.data.instance import Kind
from unwritten.findings import Finding
from unwritten.grammar import prices
from unwritten.grammar.features import relations
from unwritten.grammar.groups import Groups
from unwritten.grammar.schema import WEEK, Axis
from unwritten.grammar.tests import Test
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.rows import Floats, Mask
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, call, compare, count, fold, number, size
from unwritten.rules.walk import substitute

# A preference has this many bits of evidence.
_EVIDENT = 9.0
# Shares are even if they stray at most this much, beside what chance would give.
_EVEN = 0.58
# The tolerance is what this share of past cases kept to.
_USUALLY, _EXACTLY = 0.9, 0.1
# A habit: this share of a person's work, or this many times less than the others do.
_MOSTLY, _SELDOM = 0.5, 4.0
# People stay on a shift for days running, so this many days count as one.
_STREAK = 1.3
_MOST_HABITS, _MOST_SHARES = 3, 3
# As a share of what the same people would do of it otherwise.
_HARDLY = 0.15
# Beside a habit's weight of 1. Uneven totals are felt more.
_SHARE_WEIGHT = 2


def habits(vocabulary: Vocabulary, named: Container[s.Node]) -> list[Finding]:
    """A person who is `named` in a rule needs no habit as well."""
    schema = vocabulary.schema
    if len(schema.people) != 1 or not schema.is_history or len(schema.axes) < 3 - bool(schema.sample.dates):
        return []
    if max(time.size for time in schema.times) < 2 * WEEK:  # too short for shares to even out
        return []
    (axis,) = schema.people
    people = Groups(vocabulary, (vocabulary.key_of(axis.index),), 0)
    leanings = sorted(
        _leanings(people, axis) if axis in schema.regulars else (), key=lambda found: -found[0].bits
    )
    leanings = list({who: (f, who) for f, who in reversed(leanings)}.values())[::-1]
    shares = list(_shares(people, axis, [who for _, who in leanings]))
    own = [finding for finding, who in leanings if who not in named]
    return [*shares[:_MOST_SHARES], *own[:_MOST_HABITS]]


def _leanings(people: Groups, axis: Axis) -> Iterator[tuple[Finding, s.Constant]]:
    """Someone has far more, or far less, of a code than the others who ever have it, month after month."""
    who = np.unique(people.values(axis.variable), return_inverse=True)[1]
    all_work = people.tally().values
    for test in (test for test in people.tests if test.label):
        work = people.tally([test]).values
        own, total = np.bincount(who, work), np.bincount(who, all_work)
        # Those whom a fact keeps from it have a rule, whatever their slips.
        for flag in _flags(people, work, all_work)[:1]:
            own *= np.bincount(who, people.holds(flag)) > 0
        for k in np.flatnonzero((own > 0) & (own < total)):
            others = (own > 0) & (np.arange(len(own)) != k)
            share, usual = own[k] / total[k], own[others].sum() / max(total[others].sum(), 1)
            if not 0 < usual < 1 or not (share >= max(_MOSTLY, usual + 0.17) or share * _SELDOM <= usual):
                continue
            months = (work / np.maximum(all_work, 1))[(who == k) & (all_work > 0)]
            nats = total[k] / _STREAK * (rel_entr(share, usual) + rel_entr(1 - share, 1 - usual))
            if (
                nats / math.log(2) >= _EVIDENT + prices.choice(len(own) * 2)
                and len(months) > 1
                and np.mean((months > usual) == (share > usual)) >= 0.8
            ):
                name = people.schema.constants(people.facts(axis.variable).take(np.flatnonzero(who == k)))[0]
                level = (math.ceil if share > usual else math.floor)(20 * share) / 20
                part = s.Arithmetic("*", number(level), people.total())
                body = compare(people.total([test]), ">=" if share > usual else "<=", part)
                body = body if level else compare(people.total([test]), "<=", number(0))
                rule = s.Rule(s.Scope(), substitute(body, {axis.variable.name: name}), s.Force.PREFER_NEAR)
                yield Finding(rule, nats / math.log(2)), name


def _flags(people: Groups, work: Floats, all_work: Floats) -> list[s.Expression]:
    """The simple facts without which people hardly ever do this work."""
    return [
        test.condition
        for test in people.filters
        if test.price < prices.ODD and (without := ~people.holds(test.condition)).any()
        if work[without].sum() * all_work.sum() <= _HARDLY * all_work[without].sum() * work.sum()
    ]


def _shares(people: Groups, axis: Axis, apart: Sequence[s.Constant]) -> Iterator[Finding]:
    """Of all the work first, and then of each code and each kind of day, most even first."""
    whole = _share(people, axis, [], [])
    yield from [replace(whole, rule=replace(whole.rule, weight=_SHARE_WEIGHT))] if whole else []
    kinds = [
        t for t in people.tests if t.label or (isinstance(t.condition, s.Attribute) and axis not in t.axes)
    ]
    found = []
    for test in kinds:
        work = people.tally([test]).values
        # Those whom a fact keeps from it, and those with a habit of their own, do not share in it.
        flags = _flags(people, work, people.tally().values)
        others = [s.Not(s.Member(axis.variable, s.Listed(tuple(apart))))] * bool(apart and test.label)
        if 2 * work.sum() < people.tally().values.sum():
            found.append(_share(people, axis, [test], [*flags[:1], *others]))
    yield from sorted(filter(None, found), key=lambda finding: -finding.bits)


def _weights(people: Groups, axis: Axis) -> Iterator[s.Expression | None]:
    """What a fair share may be in proportion to: a contract, the days not away, or both."""
    schema, vocabulary = people.schema, people.vocabulary
    contracts = [
        f.term
        for f in people.limits
        if f.axes and f.kind is Kind.NUMBER and (people.values(f.term) > 0).all()
    ]
    free: list[s.Expression] = []
    for row, axes in relations(schema, schema.axes):
        days = [other for other in axes if other in schema.times]
        if (
            len(axes) == 2
            and axis in axes
            and days
            and not vocabulary.rows.holds(row)[vocabulary.table.true].any()
        ):
            away = call(row.name, *(a if a == axis.variable else ANY for a in row.arguments))
            free.append(s.Arithmetic("-", size(days[0].set), count(away)))
    yield from (None, *contracts, *free)
    yield from (s.Arithmetic("*", contract, days) for contract in contracts for days in free)


def _share(people: Groups, axis: Axis, tests: list[Test], conditions: list[s.Expression]) -> Finding | None:
    condition = all_of(conditions)
    meant: Mask = people.holds(condition) if condition else np.ones(len(people), bool)
    work, member = people.tally(tests).values[meant], people.member[meant]
    if len(work) < 6 or not work.any():
        return None

    def straying(weight: s.Expression | None) -> Floats:
        own = people.values(weight)[meant] if weight else np.ones(len(work))
        return np.asarray(
            work - own * (np.bincount(member, work) / np.bincount(member, own).clip(1e-9))[member]
        )

    # A weight must earn its place by a tenth.
    weight = min(
        _weights(people, axis),
        key=lambda w: straying(w).std() * (1 + 0.1 * (w is not None) + 0.05 * isinstance(w, s.Arithmetic)),
    )
    gaps = straying(weight)
    days = Groups(people.vocabulary, tuple(people.vocabulary.key_of(t.index) for t in people.schema.times), 0)
    chances = np.count_nonzero(days.tally(tests).values) / len(people.stack)
    by_chance = math.sqrt(max(work.mean() * (1 - work.mean() / max(chances, 1)), 1e-9))
    ratio = max(gaps.std(), 0.25) / by_chance
    bits = (len(work) - len(people.stack)) * (-math.log(ratio) - (1 - ratio**2) / 2) / math.log(2)
    is_fixed = np.mean(np.abs(gaps) < _EXACTLY) >= _USUALLY  # a rule says so already
    if ratio > _EVEN or bits < _EVIDENT or is_fixed or not np.ptp(work):
        return None
    other = people.schema.spare("m")

    def of_other(term: s.Expression) -> s.Expression:
        return substitute(s.Not(term), {axis.variable.name: other}).operand

    own, theirs = people.total(tests), condition and of_other(condition)
    every = substitute(own, {axis.variable.name: other if theirs else ANY})
    every = replace(every, scope=s.Scope(every.scope.binders, all_of([every.scope.condition, theirs])))
    binder = s.Each(other.name, axis.binder.collection)
    heads = count(binder, where=theirs) if theirs else size(axis.set)
    fair = s.Arithmetic("*", every, weight) if weight else every
    fair = s.Arithmetic(
        "/", fair, fold(s.Fold.SUM, of_other(weight), binder, where=theirs) if weight else heads
    )
    tolerance = number(max(math.ceil(np.quantile(np.abs(gaps), _USUALLY) * 2) / 2, 1))
    body = compare(call("abs", s.Arithmetic("-", own, fair)), "<=", tolerance)
    return Finding(s.Rule(s.Scope((axis.binder,), condition), body, s.Force.PREFER_NEAR), bits)
