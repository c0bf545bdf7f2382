"""Choose the rules with the most evidence, each given the others."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.evidence.breaches import Breaches
from unwritten.evidence.shifts import shifted
from unwritten.findings import Effort, Finding
from unwritten.grammar import values as grammar
from unwritten.grammar.values.table import Study
from unwritten.ground.rows import Mask
from unwritten.learning.values.bounds import Candidate, candidates
from unwritten.rules.syntax import Compare, Force, Rule, Status
from unwritten.rules.walk import descendants

MARGIN = 8.0  # bits by which a rule must beat its price
_CHANGES_A_VALUE, _FEWEST_CHANGES, _MOST_CELLS = 4, 16_000, 1_200_000
_TRIAL_CHANGES = 100
_ANY_EVIDENCE = 0.01
_MOST_HUNCHES = 5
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
        sizes = np.bincount(
            np.concatenate([movable.member for movable in study.movables]), minlength=examples
        )
        self.weights = np.tile(sizes / len(self.plans), len(self.plans))
        self.given = self._kept_by(
            [rule for rule in stated if rule.status is Status.ON and rule.force is Force.MUST]
        )
        self.pool = self._pool(
            {replace(rule, status=Status.ON) for rule in stated if rule.status is Status.OFF}
        )
        self.accepted: list[Candidate] = []
        self._broken: dict[Rule, Mask] = {}  # per valid example

    def _pool(self, unwanted: set[Rule]) -> dict[Candidate, Breaches]:
        """The candidates that the examples keep, and that might have enough evidence."""
        study, pool = self.study, {}
        trial = shifted(
            study.plans.values[0], study.movables, max(4, _TRIAL_CHANGES // len(study.examples)), 0
        )
        for measure in grammar.measures(study):
            if self.effort.expired:
                break
            found = candidates(measure, study.plans, trial)
            hopeful = [x for x in found if x.most * 1.44 > x.price and x.rule not in unwanted]
            values = measure.at(self.plans) if hopeful else np.zeros(0)
            for candidate in hopeful:
                breaches = candidate.breaches(values, self.plans, len(study.examples))
                if (
                    breaches.bits(self.given, self.weights)
                    > candidate.price - (measure.kin is not None) * MARGIN - measure.is_sign
                ):
                    pool[candidate] = breaches
        return pool

    def _kept_by(self, rules: Sequence[Rule]) -> Mask:
        """Per change: the given rules allow it. These may have any form, so the grounder judges them."""
        lines = {line.name for line in self.study.lines}
        rules = [rule for rule in rules if any(getattr(x, "name", None) in lines for x in descendants(rule))]
        if not rules:
            return np.ones(len(self.weights), bool)
        usual = np.tile(amounts(rules, self.study.examples), len(self.plans))
        changed = [example for plan in self.plans.values for example in self.study.examples_with(plan)]
        return np.asarray((amounts(rules, changed) <= usual).all(0))

    def allowed(self, without: Candidate | None = None) -> Mask:
        allowed = self.given.copy()
        for candidate in (candidate for candidate in self.accepted if candidate is not without):
            allowed[self.pool[candidate].change] = False
        return allowed

    def bits(self, candidate: Candidate) -> float:
        return self.pool[candidate].bits(self.allowed(candidate), self.weights)

    def _threshold(self, candidate: Candidate) -> float:
        """Once rows are known to be intervals, that two of them cannot share something is no surprise."""
        if candidate.measure.is_sign:
            return _ANY_EVIDENCE
        kin = candidate.measure.kin
        is_plain = np.isinf(candidate.most) and not candidate.excepted.any()
        has_kin = kin and any(x.measure.kin == kin and x is not candidate for x in self.accepted)
        return min(candidate.price + MARGIN, candidate.measure.own_price if has_kin and is_plain else np.inf)

    def rules(self) -> list[Finding]:
        """Greedily; then each in turn gives way if, given the others, a rival does better."""
        self._fill()
        for candidate in list(self.accepted):
            if candidate in self.accepted:
                self.accepted.remove(candidate)
                self._fill()
        return [Finding(*pair) for pair in _joined([(x.rule, self.bits(x)) for x in self.accepted])]

    def _fill(self) -> None:
        tried = set(self.accepted)
        while True:
            allowed = self.allowed()
            untried = (x for x in self.pool if x not in tried)
            gains = {x: self.pool[x].bits(allowed, self.weights) - self._threshold(x) for x in untried}
            best = max(gains, key=gains.__getitem__, default=None)
            if best is None or gains[best] <= 0:
                return
            tried.add(best)
            if not self._is_kept(best):
                del self.pool[best]
                continue
            self.accepted.append(best)
            for other in self.accepted[:-1]:
                if self.bits(other) < self._threshold(other):
                    self.accepted.remove(other)

    def _is_kept(self, candidate: Candidate) -> bool:
        """The grounder has the last word, on all the examples."""
        if candidate.rule not in self._broken:
            try:
                self._broken[candidate.rule] = amounts([candidate.rule], self.valid)[0] > 0
            except InputError:  # it is too large to ground, or compares what the language does not
                return False
        broken = self._broken[candidate.rule]
        is_excused = candidate.excepted.any() or (
            len(self.valid) > len(self.study.examples) and not np.isfinite(candidate.most)
        )
        return not broken.any() or (is_excused and broken.mean() <= _MOST_BROKEN)

    def hunches(self) -> list[Finding]:
        """Those that pay their price but not the margin. Each is weighed given the better ones."""
        allowed, found = self.allowed(), list[Finding]()
        while len(found) < _MOST_HUNCHES and not self.effort.expired:
            bits = {x: b.bits(allowed, self.weights) for x, b in self.pool.items() if not b.exceptions}
            best = max(bits, key=lambda x: bits[x] - x.price, default=None)
            if best is None or bits[best] <= best.price:
                break
            allowed[self.pool[best].change] = False
            if self._is_kept(best):
                found.append(Finding(replace(best.rule, status=Status.HUNCH), bits[best]))
        return found


def _joined(found: Sequence[tuple[Rule, float]]) -> list[tuple[Rule, float]]:
    """A lower and an upper bound on one term are one rule."""
    rules: dict[object, tuple[Rule, float]] = {}
    for rule, bits in found:
        key: object = rule
        if isinstance(rule.body, Compare) and rule.body.operators in (("<=",), (">=",)):
            key = rule.scope, rule.body.operands[0]
            other, more = rules.get(key, (rule, 0))
            if (
                isinstance(other.body, Compare)
                and len(other.body.operators) == 1
                and {*other.body.operators, *rule.body.operators} == {"<=", ">="}
            ):
                low, high = sorted((rule.body, other.body), key=lambda body: body.operators, reverse=True)
                rule, bits = (
                    Rule(rule.scope, Compare((low.operands[1], *high.operands), ("<=", "<="))),
                    bits + more,
                )
            elif key in rules:
                key = rule
        rules[key] = rule, bits
    return list(rules.values())
