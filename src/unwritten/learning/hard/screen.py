"""From the grammar's forms to the candidates that the examples give a chance."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from unwritten.evidence.candidate import Candidate, Era
from unwritten.evidence.cliffs import MOST_BROKEN, shortfall
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, Form, Quantity, narrowed_rule
from unwritten.grammar.groups import Groups
from unwritten.grammar.productions.bans import RECURRING
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.rows import Floats, Mask
from unwritten.learning.hard.absences import is_excused
from unwritten.learning.hard.bounds import Bounds
from unwritten.learning.hard.eras import turning_point
from unwritten.learning.hard.filters import Filters
from unwritten.learning.hard.limits import Sizes
from unwritten.rules import syntax as s
from unwritten.rules.build import compare
from unwritten.rules.walk import names

# Quantities up to this price are also read off the latest cases alone.
_DATED = 7.0
# A filter explains a rule's exceptions if chance would leave it none of them at odds of 2 to this power.
_EXPLAINED = 7.0
# Only a claim up to this price is narrowed to be rid of its exceptions.
_NARROWED = 9.5
# A rule that is not simple has at most this many exceptions for each case that just keeps it.
_SELDOM = 0.12
# One case is at best worth so many nats: chance would have broken it nineteen times in twenty.
_SUREST = 3.0


class Screen:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.sizes = vocabulary, Sizes(vocabulary.schema)

    def candidates(self, forms: Iterable[Form]) -> Iterator[Candidate]:
        """Of quantities that have the same values, only the cheapest so far is tried."""
        filters: dict[Groups, Filters] = {}
        tried: dict[tuple[object, ...], float] = {}
        for form in forms:
            if isinstance(form, Claim):
                yield from self._finished(form)
                continue
            values = form.signal.values
            alike = form.groups, form.scope, form.has_constants, form.nature.twin, hash(values.tobytes())
            if tried.get(alike, math.inf) > form.price:
                tried[alike] = form.price
                if form.groups not in filters:
                    filters[form.groups] = Filters(form.groups, form.groups.narrowings)
                yield from self._bounded(form, filters[form.groups])

    def _bounded(self, quantity: Quantity, filters: Filters) -> Iterator[Candidate]:
        made = set()
        for claim in Bounds(quantity, filters, self.sizes).claims():
            made.add(claim.rule)
            yield from self._finished(claim, quantity, filters)
        for recent in quantity.groups.recent if quantity.price <= _DATED else ():
            for claim in Bounds(quantity, filters, self.sizes, recent[quantity.group]).claims():
                if claim.rule not in made and claim.demand.broken.any():
                    made.add(claim.rule)
                    yield from (c for c in self._finished(claim, quantity, filters) if c.era)

    def _finished(
        self, claim: Claim, quantity: Quantity | None = None, filters: Filters | None = None
    ) -> Iterator[Candidate]:
        """The claim as it stands, unless a date, a filter or one person accounts for its exceptions."""
        demand = claim.demand
        if not demand.broken.any():
            yield from self._at_risk(claim)
            return
        when = self._when(claim)
        if when is not None and claim.groups and claim.nature.grain:
            excused = is_excused(demand, claim.groups, self._group(claim))
            claim = replace(claim, nature=replace(claim.nature, is_excused=excused))
        if when is not None and (turn := turning_point(demand, when, self.vocabulary.table)):
            if turn.is_start:
                yield self._since(claim, when, turn.moment, quantity, filters)
            return
        if claim.groups and quantity and np.isneginf(demand.low).all():
            # Someone who plans month by month may well mind a weekly limit only in the weeks that are whole.
            for test in claim.groups.whole_periods[:1]:
                is_whole = claim.groups.holds(test.condition)[self._group(claim)]
                if demand.broken[~is_whole].any():
                    narrow = replace(
                        claim, rule=narrowed_rule(claim.rule, [test.condition]), demand=demand.where(is_whole)
                    )
                    yield from (replace(candidate, wish=claim.rule) for candidate in self._at_risk(narrow))
                    return
        if (
            claim.groups
            and claim.price <= _NARROWED
            and (narrower := self._without_exceptions(claim, claim.groups))
        ):
            yield from self._at_risk(narrower)
            if not narrower.nature.is_tentative:
                return
        yield from self._at_risk(claim)

    def _at_risk(self, claim: Claim) -> Iterator[Candidate]:
        """The claim, if enough cases come close to breaking it. Those that never could do not count."""
        demand = claim.demand
        if not demand.is_ban:
            close, broken = demand.near & ~demand.broken, int(demand.broken.sum())
            near = int(np.sum(close & demand.breakable if self.vocabulary.table.is_whole else close))
            is_simple = claim.price - claim.nature.naming <= prices.SIMPLE
            if near < 2 or broken > (MOST_BROKEN if is_simple else _SELDOM) * near:
                return
            claim = replace(claim, most=claim.most * (near / close.sum()))
            bits = shortfall(broken, min(claim.most, _SUREST * near))
            if (broken or not is_simple) and not self.vocabulary.is_hopeful(bits, claim.price):
                return
        yield _candidate(claim)

    def _group(self, claim: Claim) -> np.ndarray:
        return claim.demand.cases if claim.at is None else claim.at[claim.demand.cases]

    def _when(self, claim: Claim) -> Floats | None:
        """Per case, where the examples are a history."""
        schema = self.vocabulary.schema
        if not schema.is_history:
            return None
        return (
            claim.groups.when[self._group(claim)] if claim.groups else schema.sample.when[claim.demand.member]
        )

    def _since(
        self, claim: Claim, when: Floats, moment: float, quantity: Quantity | None, filters: Filters | None
    ) -> Candidate:
        era = Era(moment)
        if quantity and filters:  # what bounded the same cases before
            earlier = np.zeros(len(quantity.group), bool)
            earlier[claim.demand.cases[when < moment]] = True
            if old := Bounds(quantity, filters, self.sizes, earlier).like(claim):
                era = Era(moment, old.rule, old.demand.where(when < moment))
        now = replace(claim, demand=claim.demand.where(when >= moment), price=claim.price + prices.SINCE)
        return replace(_candidate(now), era=era)

    def _without_exceptions(self, claim: Claim, groups: Groups) -> Claim | None:
        demand, group = claim.demand, self._group(claim)
        examples = len(np.unique(demand.member[demand.broken]))
        # Exceptions come in bunches, so that many in one example count as few.
        exceptions = min(demand.broken.sum(), 3 * examples)

        def narrowed(test: s.Expression, kept: Mask, price: float, names_one: bool = False) -> Claim:
            is_tentative = names_one and (exceptions < RECURRING or examples < min(2, len(groups.stack)))
            nature = replace(claim.nature, twin=None, is_tentative=is_tentative, naming=price * names_one)
            if price >= prices.EXCEPTED + 2:
                nature = replace(nature, is_plain=False, is_structural=False)
            rule = narrowed_rule(claim.rule, [test])
            return replace(
                claim, rule=rule, demand=demand.where(kept), price=claim.price + price, nature=nature
            )

        for axis in self.vocabulary.schema.regulars:
            if axis in groups.axes and axis.binder in claim.rule.scope.binders and axis.size > 3:
                who = groups.facts(axis.variable).take(group)
                culprit = who.take(np.flatnonzero(demand.broken))
                if not np.ptp(culprit.values):
                    test_of_name = compare(axis.variable, "!=", groups.schema.constants(culprit)[0])
                    price = prices.EXCEPTED + prices.choice(axis.size)
                    return narrowed(test_of_name, who.values != culprit.values[0], price, True)
        broken, near = group[demand.broken], group[demand.near]
        for test in groups.filters if exceptions > 2 else ():
            holds = groups.holds(test.condition)
            if holds[broken].any() or not 0.4 <= (share := holds[near].mean()) < 1:
                continue
            is_bound = names(test.condition) & {*groups.own} <= names(claim.rule.scope)
            if is_bound and -exceptions * math.log2(1 - share) >= test.price + _EXPLAINED:
                return narrowed(test.condition, holds[group], test.price)
        return None


def _candidate(claim: Claim) -> Candidate:
    return Candidate((claim.rule,), (claim.demand,), claim.price, claim.nature, claim.most)


def with_twins(candidates: list[Candidate]) -> list[Candidate]:
    """Each rule once, at its lowest price; and twins, such as the two diagonals, also together."""
    cheapest = {c.rules: c for c in sorted(candidates, key=lambda c: -c.price)}
    found = [c for c in candidates if cheapest[c.rules] is c]
    twins = defaultdict(list)
    for candidate in found:
        twins[candidate.nature.twin].append(candidate)
    for twin, (one, *others) in twins.items():
        if twin and len(others) == 1 and not (one.era or (other := others[0]).era):
            rules, demands = one.rules + other.rules, one.demands + other.demands
            price = min(one.price, other.price) + prices.TWINS
            nature = replace(one.nature, is_whole=True, twin=None)
            found += [Candidate(rules, demands, price, nature, one.most + other.most)] * (
                rules not in cheapest
            )
    return found
