"""Choose the rules with the most evidence, each given the others."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.evidence.breaches import TOLERANCE, Breaches
from unwritten.evidence.shifts import Plans, shifted
from unwritten.findings import Effort, Finding
from unwritten.grammar import values as grammar
from unwritten.grammar.values.study import Study
from unwritten.grammar.values.terms import Measure
from unwritten.ground.rows import Mask
from unwritten.ground.typecheck import typecheck
from unwritten.learning.values.bounds import Candidate, Reading
from unwritten.rules.syntax import Call, Force, Rule, Status
from unwritten.rules.walk import descendants

MARGIN = 8.0  # bits by which a rule must beat its price, as for rules on rows
_SPARE_MARGIN = 2.0
_CHANGES_A_VALUE, _FEWEST_CHANGES = 4, 16_000
_MOST_CELLS = 1_200_000  # in all the changed plans together: a measure on them takes some 10 ms
_TRIAL_CHANGES = 100
# Evidence is estimated from random changes. So where there is much, a dearer rule must have this share more
# for each bit of its price.
_NOISE = 0.02
_ANY_EVIDENCE = 0.01
_OFTEN = 0.25  # of the cases
_MOST_HUNCHES = 3
_MOST_BROKEN = 0.5  # of the examples, which may have exceptions to one rule


class Search:
    def __init__(
        self, study: Study, valid: Sequence[Example], stated: Sequence[Rule], effort: Effort
    ) -> None:
        self.study, self.valid, self.effort = study, valid, effort
        examples, values = len(study.examples), study.plans.values[0]
        wanted = max(_CHANGES_A_VALUE * len(values), _FEWEST_CHANGES) // examples
        widest = max(len(values), *(len(table.member) for table in study.tables))
        self.plans = shifted(values, study.movables, max(min(wanted, _MOST_CELLS // widest), 20), effort.seed)
        members = np.concatenate([movable.member for movable in study.movables])
        self.weights = np.tile(np.bincount(members, minlength=examples) / len(self.plans), len(self.plans))
        self.lines = frozenset(line.name for line in study.lines)
        self.positions = frozenset(x.line.name for table in study.tables for x in table.values if x.sequence)
        self._broken: dict[Rule, Mask] = {}  # per valid example
        self.accepted: list[Candidate] = []
        hopeful = self._hopeful()
        self.definitions = dict(self._definitions(hopeful))
        # A value that follows from others is not changed, but worked out again.
        if defined := {x.bound.syntax for x in self.definitions}:
            movables = [
                x
                for x, value in zip(study.movables, study.values, strict=True)
                if value.term.syntax not in defined
            ]
            self.plans = shifted(values, movables, len(self.plans), effort.seed)
            for one, value in product(self.definitions, study.values):
                if value.term.syntax == one.bound.syntax:
                    has = value.slots >= 0
                    self.plans.values[:, value.slots[has]] = one.measure.at(Plans(self.plans.values))[:, has]
        self.given = self._kept_by([x for x in stated if x.status is Status.ON and x.force is Force.MUST])
        self.known = {replace(x, status=Status.ON) for x in stated}  # not to be proposed again
        self.pool = dict(self._weighed([x for x in hopeful if x.rule not in self.known]))
        self.definitions = {x: bits for x, bits in self.definitions.items() if x.rule not in self.known}

    def _hopeful(self) -> list[Candidate]:
        """The candidates that the examples keep, cheapest first."""
        study, found = self.study, list[Candidate]()
        trial = shifted(
            study.plans.values[0], study.movables, max(4, _TRIAL_CHANGES // len(study.examples)), 0
        )
        composing = self.effort.part(0.6)
        for measure in grammar.measures(study):
            if composing.expired:
                break
            kept = Reading(measure, study.plans, trial).candidates()
            found += (x for x in kept if x.most / math.log(2) > x.price)
        return sorted(found, key=lambda x: x.price)

    def _definitions(self, hopeful: Sequence[Candidate]) -> Iterator[tuple[Candidate, float]]:
        """Values that follow from others, as an end or a stock does."""
        free = {x.term.syntax: x for x in self.study.values}
        for one in (x for x in hopeful if x.side == "=" and not x.excepted.any()):
            value = free.get(one.bound.syntax)
            if value and one.measure.member is value.table.member and not self.effort.expired:
                values, has = one.measure.at(self.plans), ~np.isnan(one.slack)
                breaches = one.breaches(values, self.plans, len(self.study.examples))
                bits = breaches.bits(np.ones(len(self.weights), bool), self.weights)
                if has.sum() == (value.slots >= 0).sum() and bits > one.price + MARGIN and self._is_kept(one):
                    free = {term: x for term, x in free.items() if x.line.name not in one.calls}
                    yield one, bits

    def _weighed(self, hopeful: Sequence[Candidate]) -> Iterator[tuple[Candidate, Breaches]]:
        """Those that might have enough evidence."""
        by_measure: dict[Measure, list[Candidate]] = defaultdict(list)
        for candidate in hopeful:
            by_measure[candidate.measure].append(candidate)
        for measure, candidates in by_measure.items():
            if self.effort.expired:
                return
            values = measure.at(self.plans)
            for x in candidates:
                breaches = x.breaches(values, self.plans, len(self.study.examples))
                if breaches.bits(self.given, self.weights) > min(x.price, self._threshold(x, has_kin=True)):
                    yield x, breaches

    def is_on_rows(self, rule: Rule) -> bool:
        """It asks nothing of the values."""
        return not any(isinstance(x, Call) and x.name in self.lines for x in descendants(rule))

    def _kept_by(self, rules: Sequence[Rule]) -> Mask:
        """Per change: the given rules allow it. These may have any form, so the grounder judges them."""
        rules = [rule for rule in rules if not self.is_on_rows(rule)]
        if not rules:
            return np.ones(len(self.weights), bool)
        usual = amounts(rules, self.study.examples)
        changed = [example for plan in self.plans.values for example in self.study.examples_with(plan)]
        return np.asarray((amounts(rules, changed) <= np.tile(usual, len(self.plans)) + TOLERANCE).all(0))

    def allowed(self, counts: Callable[[Candidate], bool] = lambda _: True) -> Mask:
        """Per change: it keeps those of the accepted rules that count."""
        allowed = self.given.copy()
        for candidate in filter(counts, self.accepted):
            allowed[self.pool[candidate].change] = False
        return allowed

    def _view(self, one: Candidate) -> tuple[bool, ...]:
        """For each accepted rule, whether the candidate is weighed given it.

        Not if it would forbid nearly every change for a reason of its own: times would follow a new order,
        later rows would give way to one that nears its deadline, the objective presses a plan against some
        limits, a fixed total hides an amount's sign and its cap, and rows that follow each other without a
        wait could only move together.
        """
        is_order = one.calls & self.lines <= self.positions
        is_deadline = one.side == "<=" and one.bound in one.measure.moments
        is_signed_amount = one.measure.is_sign and not one.measure.is_timed
        is_cap = one.is_titled and self._is_spare(one)
        return tuple(
            other is not one
            and not (is_cap and other.measure.is_total and other.side == "=")
            and not (one.measure.kin and other.side == "=" and other.measure.is_timed)
            and not (is_order and other.calls & self.lines - self.positions)
            and not (is_deadline and other.measure.member is not one.measure.member)
            and (one.is_pressed or not other.is_pressed)
            and not (is_signed_amount and other.measure.is_total)
            for other in self.accepted
        )

    def _bits(self, candidates: Sequence[Candidate]) -> dict[Candidate, float]:
        masks: dict[tuple[bool, ...], Mask] = {}
        found = {}
        for x in candidates:
            if (view := self._view(x)) not in masks:
                masks[view] = self._allowed_for(x)
            found[x] = self.pool[x].bits(masks[view], self.weights)
        return found

    def _allowed_for(self, candidate: Candidate) -> Mask:
        return self.allowed(dict(zip(self.accepted, self._view(candidate), strict=True)).__getitem__)

    def _is_spare(self, candidate: Candidate) -> bool:
        """No other rule uses the column that bounds it. A planner keeps a column for a reason."""
        others = (x.titles for x in self.accepted if x is not candidate)
        return bool(candidate.limit) and not any(candidate.limit in some for some in others)

    def _is_shadow(self, one: Candidate) -> bool:
        """Where a start is by a deadline without fail, most ends are too."""
        clean = (x for x in self.accepted if x.limit and not x.excepted.any())
        return one.is_blurred and any((x.limit, x.side) == (one.limit, one.side) for x in clean)

    def _threshold(self, candidate: Candidate, has_kin: bool = False) -> float:
        """Once rows are known to be intervals, that two of them cannot share something is no surprise."""
        measure = candidate.measure
        if measure.is_sign:
            return _ANY_EVIDENCE
        has_kin = has_kin or any(x.measure.kin == measure.kin and x is not candidate for x in self.accepted)
        if candidate.excepted.any():  # among so many candidates, some are nearly kept by chance
            return math.inf if self._is_shadow(candidate) else 2 * (candidate.price + MARGIN)
        if not (has_kin and measure.kin):
            if not self._is_spare(candidate):
                return candidate.price + MARGIN
            return _ANY_EVIDENCE if candidate.is_titled else candidate.price + _SPARE_MARGIN
        if candidate.is_fitted:  # a load of uneven amounts seldom reaches its limit, so little piles up
            return candidate.price + MARGIN / (1 + measure.is_weighted)
        return min(candidate.price + MARGIN, measure.own_price)

    def choose(self) -> None:
        """Greedily; then each in turn gives way if, given the others, a rival does better or is plainer."""
        self._fill()
        for candidate in list(self.accepted):
            if candidate in self.accepted and not self.effort.expired:
                self.accepted.remove(candidate)
                self._fill()
        self._fill()  # one may have lapsed with a rule of its kin that has since come back
        for at, candidate in enumerate(self.accepted):
            self.accepted[at] = self._plainest(candidate)
        self._prune()
        self._round_alike()

    def _round_alike(self) -> None:
        """A planner rounds all distances in one way: that of the rule which shows it best."""
        bits = self._bits([x for x in self.accepted if "distance" in x.calls and not x.is_fitted])
        if not bits:
            return
        usual = max(bits, key=bits.__getitem__).rounding
        for one in (x for x in bits if x.rounding != usual):
            twins = (x for x in self.pool if x.titles == one.titles and x.side == one.side and x not in bits)
            twins = (x for x in twins if x.rounding == usual and x.price <= one.price)
            if twin := next((x for x in twins if not x.excepted.any() and self._is_kept(x)), None):
                self.accepted[self.accepted.index(one)] = twin

    def _prune(self, but: Candidate | None = None) -> None:
        for other in sorted(self.accepted, key=lambda x: -x.price):
            if other is not but and self._bits([other])[other] < self._threshold(other):
                self.accepted.remove(other)

    def _fill(self, among: Callable[[Candidate], bool] = lambda _: True) -> None:
        tried = {*self.accepted, *(x for x in self.pool if not among(x))}
        while True:
            bits = self._bits([x for x in self.pool if x not in tried])
            gains = {
                x: n / (1 + _NOISE * x.price) - x.price for x, n in bits.items() if n > self._threshold(x)
            }
            if (best := max(gains, key=gains.__getitem__, default=None)) is None:
                return
            tried.add(best)
            if not self._is_kept(best):
                del self.pool[best]
                continue
            self.accepted.append(best)
            self._prune(but=best)

    def _plainest(self, candidate: Candidate) -> Candidate:
        allowed = self._allowed_for(candidate)

        def forbidden(one: Candidate) -> Mask:
            return allowed & (np.bincount(self.pool[one].change, minlength=len(allowed)) > 0)

        own = forbidden(candidate)
        # A fact that forbids all that a constant does says more, and will still be right when it changes.
        facts = [x for x in self.pool if x.measure is candidate.measure and x.limit and candidate.is_fitted]
        for other in (x for x in (*facts, *self.pool) if x not in self.accepted):
            if other.price >= candidate.price and other not in facts:
                continue
            theirs = forbidden(other)
            # That two rows do not overlap may forbid the same small changes as their order, but says less.
            is_weaker = other.measure.kin and not candidate.measure.kin
            # So does a fact whose lowest value the constant is, if no example needed the others.
            is_its_value = other in facts and np.mean(other.slack == candidate.slack) > _OFTEN
            is_alike = (
                own.any()
                and ((theirs >= own).all() or (is_its_value and other.side == candidate.side))
                and not (is_weaker or other.is_fitted > candidate.is_fitted)
            )
            if is_alike and other.excepted.sum() <= candidate.excepted.sum() and self._is_kept(other):
                return other
        return candidate

    def is_sound(self, rule: Rule) -> bool:
        """The grammar also composes what the language refuses, such as a date times a number."""
        try:
            typecheck([rule], [example.instance for example in self.study.examples])
        except InputError:
            return False
        return True

    def upheld(self, found: Iterable[Finding]) -> list[Finding]:
        """Those that all the examples keep."""
        return [x for x in found if self.is_sound(x.rule) and not amounts([x.rule], self.valid).any()]

    def _is_kept(self, candidate: Candidate) -> bool:
        """The grounder has the last word, on all the examples."""
        if candidate.rule not in self._broken:
            if not self.is_sound(candidate.rule):
                return False
            try:
                self._broken[candidate.rule] = amounts([candidate.rule], self.valid)[0] > 0
            except InputError:  # it is too large to ground
                return False
        broken = self._broken[candidate.rule]
        is_unseen = len(self.valid) > len(self.study.examples) and broken.mean() <= _MOST_BROKEN / 5
        return bool(
            not broken.any() or is_unseen or (candidate.excepted.any() and broken.mean() <= _MOST_BROKEN)
        )

    def withdraw(self, idle: Collection[Candidate]) -> None:
        """Drop these. If one hid a fact's limit, or kept a value from being negative, that is said."""
        self.accepted = [x for x in self.accepted if x not in idle]
        if idle:
            self._fill(among=lambda x: bool(x.limit) and x not in idle)
        signs = self._bits([x for x in self.pool if x.measure.is_sign and x not in self.accepted])
        self.accepted += (x for x, bits in signs.items() if bits > _ANY_EVIDENCE and self._is_kept(x))

    def reject(self, invalid: Sequence[Example]) -> list[Example]:
        """Adopt what it takes to reject these examples. Returns those that nothing rejects."""
        left = list(invalid)
        bits = self._bits(
            [x for x in self.pool if x not in self.accepted and not x.excepted.any()] if left else []
        )
        for x in (
            *self.definitions,
            *self.accepted,
            *sorted(bits, key=lambda x: x.price - bits[x])[: 10 * _MOST_HUNCHES],
        ):
            if left and self._is_kept(x) and (broken := amounts([x.rule], left)[0] > 0).any():
                self.accepted += [x] * (x in bits)
                left = [example for example, is_broken in zip(left, broken, strict=True) if not is_broken]
        return left

    def findings(self) -> list[Finding]:
        return [Finding(x.rule, bits) for x, bits in (self.definitions | self._bits(self.accepted)).items()]

    def hunches(self) -> list[Finding]:
        """Those that pay their price but not the margin. Each is weighed given the better ones."""
        rules, found = len(self.accepted), list[Finding]()
        untried = [x for x in self.pool if x not in self.accepted and not x.excepted.any()]
        while untried and len(found) < _MOST_HUNCHES and not self.effort.expired:
            bits = self._bits(untried)
            best = max(untried, key=lambda x: bits[x] - x.price)
            untried = [x for x in untried if x is not best and bits[x] > x.price]
            if bits[best] > best.price and self._is_kept(best):
                self.accepted.append(best)
                found.append(Finding(replace(best.rule, status=Status.HUNCH), bits[best]))
        del self.accepted[rules:]
        return found
