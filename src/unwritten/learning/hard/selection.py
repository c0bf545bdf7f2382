"""Choose candidates greedily while each pays for itself, then prune backwards."""

import heapq
from collections.abc import Iterable, Sequence
from itertools import dropwhile, takewhile

import numpy as np

from unwritten.evidence.alternatives import QUICK, THOROUGH, Alternatives
from unwritten.evidence.candidate import Candidate
from unwritten.evidence.cliffs import shortfall
from unwritten.evidence.signals import Trial
from unwritten.evidence.weighing import HAS_EXCEPTIONS, Evidence, weigh
from unwritten.findings import Effort
from unwritten.grammar import prices
from unwritten.grammar.productions.bans import RECURRING
from unwritten.learning.hard.study import Study
from unwritten.rules.syntax import Rule

# A rule must beat its price by this many bits: odds of 50 to 1, were the evidence exact.
MARGIN = 5.5
# A candidate is this much cheaper once a rule of its kind is accepted.
_KINSHIP = 2.0
# A second bound on a quantity is cheaper still, but only a plain count's falls below this.
_LEAST_PRICE = 4.0
# A column that limits one quantity seldom limits another too, though by chance it often seems to.
_REUSED = 5.0
# A table that has a quantity's most often has its least too.
_OTHER_END = 3.0
# A rule that is broken more often than this, beside what chance would give, starts out as a tendency.
TENDENCY = 0.1
# Slips may break one rule this many times as often as is usual. More takes so many bits to show, less
# the rule's price.
_UNEVEN, _EXCESS = 3.0, 7.0
# One slip breaks about so many windows.
_BUNCH = 2.5
# Each tendency slows the weighing, so past this many, only those that may yet prove rules are taken.
_MOST_TENDENCIES, _MERE_TENDENCY = 5, 0.2
# Within this factor of its price, a rule's evidence is measured again on more changes.
_CLOSE = 2.0
# Changed decisions, of each kind, on which a candidate is first weighed.
_GLANCE = QUICK // 5
# A candidate whose evidence falls this far short of its price is not weighed again, unless rules are dropped.
_HOPELESS = 4.0
# Each bit of price beyond a simple rule's takes so many more bits of evidence; and with one or two examples.
_DOUBT, _DOUBT_OF_FEW = 1.5, 4.0
# For one question of implication: the solver's deterministic seconds, and the most decisions.
_PROOF_WORK, _PROOF_WIDTH = 0.1, 30_000


class Selection:
    """The rules so far, in the order in which they were accepted. `given` ones are never dropped."""

    def __init__(self, study: Study, given: Sequence[Candidate], effort: Effort) -> None:
        self.study, self.effort, self.given = study, effort, list(given)
        self.accepted: dict[Candidate, Evidence] = {}
        # Accepted as tendencies: they make changes less likely, and forbid none.
        self.soft: set[Candidate] = set()
        self.last_seen: dict[Candidate, Evidence] = {}  # of the others, when each was last weighed
        self._dropped: set[Candidate] = set()
        self._evident: set[Candidate] = set()  # accepted on ample evidence

    @property
    def hard(self) -> list[Candidate]:
        return [candidate for candidate in self.accepted if candidate not in self.soft]

    @property
    def rules(self) -> list[Rule]:
        return [rule for candidate in (*self.given, *self.hard) for rule in candidate.rules]

    @property
    def is_slippery(self) -> bool:
        """The examples are a history in which several rules have exceptions."""
        return self.study.schema.is_history and sum(bool(c.exceptions) for c in self.hard) > 2

    def is_beyond_slips(self, candidate: Candidate, evidence: Evidence) -> bool:
        """Slips break all rules at much the same rate, beside chance, and this is broken far more often."""
        if not (evidence.of_chance > TENDENCY and self.study.schema.is_history):
            return False
        rates = [e.of_chance for c, e in self.accepted.items() if c.exceptions and c is not candidate]
        if len(rates := [rate for rate in rates if rate <= TENDENCY]) < 2:
            return False
        slips = candidate.exceptions / (_BUNCH if candidate.nature.production == "window" else 1)
        explained = slips * _UNEVEN * float(np.median(rates)) / evidence.of_chance
        return bool(shortfall(explained, slips) > max(_EXCESS - candidate.price, 1.5))

    def alternatives(
        self,
        without: Candidate | None = None,
        also: Sequence[Candidate] = (),
        entries: int = QUICK,
        is_tilted: bool = True,
    ) -> Alternatives:
        """Totals over the horizon do not explain a plain count away: next month may be longer."""
        is_local = without is not None and without.nature.is_plain and not without.nature.is_total
        others = [
            c
            for c in (*self.given, *self.accepted)
            if c is not without and not (is_local and c.nature.is_total)
        ]
        if without in self._evident and without not in self.soft and self.study.schema.is_history:
            # A tendency that was found given this rule may include it, and does not explain it.
            later = [*dropwhile(lambda c: c is not without, self.accepted)]
            others = [c for c in others if not (c in self.soft and c in later)]
        if without and without.nature.is_excused:  # nor is it an "at most" with a liking for more
            others = [c for c in others if c.nature.grain or c.nature.stem != without.nature.stem]
        hard = (*(c for c in others if c not in self.soft), *also)
        return self.study.neighbourhood.allowed(
            hard, tuple(c for c in others if c in self.soft and is_tilted), entries
        )

    def gain(self, candidate: Candidate, evidence: Evidence) -> float:
        others = [c for c in self.hard if c is not candidate]
        nature, kin = candidate.nature, [c.nature for c in others]
        rebate = _KINSHIP * any(other.kind == nature.kind for other in kin)
        same = [other for other in kin if nature.stem and other.stem == nature.stem]
        if same and not (
            nature.is_fitted and not any(other.is_fitted or other.is_structural for other in same)
        ):
            rebate = max(rebate, nature.stem_price)
        if not (nature.is_plain or nature.is_structural):
            rebate = min(rebate, max(candidate.price - _LEAST_PRICE, _KINSHIP))
        if candidate.limits and any(
            candidate.limits & c.limits and c.price < candidate.price and c.nature.stem != nature.stem
            for c in others
        ):
            rebate -= _REUSED
        elif _is_other_end(candidate, others):
            rebate += _OTHER_END
        if candidate.exceptions and sum(bool(c.exceptions) for c in others) > 2:
            rebate += HAS_EXCEPTIONS  # these are people who slip
        # Where one half of a plan repeats the other, each value at a bound is there twice.
        bits = evidence.bits / (1 + (nature.is_fitted and any(other.kind == "symmetry" for other in kin)))
        return bits - candidate.price + rebate - MARGIN - self._doubt(candidate)

    def _doubt(self, candidate: Candidate) -> float:
        """Chance is never quite as the walk has it, and among elaborate forms many would profit from that.

        What repeats from one example to the next is less open to doubt.
        """
        if (
            candidate.nature.kind in (("ban", True), ("named", True))
            or candidate.era
            or candidate.nature.is_structural
        ):
            return 0
        beyond = candidate.price - candidate.nature.naming - prices.SIMPLE
        if len(self.study.sample) < RECURRING:
            return _DOUBT_OF_FEW * max(beyond + 1, 0)
        # A ban has no bound to be read off, and its chance is easily counted.
        return _DOUBT * max(beyond + 0.5, 0) / (1.5 if candidate.demands[0].is_ban else 1)

    def look_at(self, candidates: Iterable[Candidate], alternatives: Alternatives) -> None:
        for candidate in candidates:
            if candidate not in self.accepted and not self.effort.expired:
                self.last_seen[candidate] = weigh(candidate, alternatives)

    def glance_at(self, candidates: Iterable[Candidate]) -> None:
        """Most candidates have next to no evidence, which a few changes are enough to show."""
        few, usual = self.alternatives(entries=_GLANCE), self.alternatives()
        for candidate in takewhile(lambda _: not self.effort.expired, candidates):
            is_simple = candidate.price <= prices.SIMPLE - 2 or len(few.changes) * 2 > len(usual.changes)
            evidence = weigh(candidate, usual if is_simple else few)
            if not is_simple and evidence.bits > candidate.price / 2:
                evidence = weigh(candidate, usual)
            self.last_seen[candidate] = evidence

    def accept(self, candidate: Candidate, evidence: Evidence) -> None:
        self.accepted[candidate] = evidence
        if evidence.bits >= 2 * (candidate.price + MARGIN):
            self._evident.add(candidate)
        self.soft |= {candidate} if evidence.of_chance > TENDENCY else set()

    def grow(self, candidates: Sequence[Candidate]) -> None:
        """Lazily: a candidate is weighed again when it comes to the top, and the hopeful when none is left.

        All have been looked at before. Evidence mostly falls as rules are accepted, but may rise a little.
        """
        while not self.effort.expired:
            waiting = [
                c
                for c in candidates
                if c in self.last_seen
                and not (c in self.accepted or c in self._dropped or c.nature.is_tentative)
            ]
            heap = [(-self.gain(c, self.last_seen[c]), i, -1, c) for i, c in enumerate(waiting)]
            heapq.heapify(heap)
            before = len(self.accepted)
            while heap and heap[0][0] < 0 and not self.effort.expired:
                _, i, weighed_at, candidate = heapq.heappop(heap)
                is_tendency = self.last_seen[candidate].of_chance > _MERE_TENDENCY
                if is_tendency and len(self.soft) >= _MOST_TENDENCIES:
                    continue
                if weighed_at == len(self.accepted):
                    self.accept(candidate, self.last_seen[candidate])
                else:
                    self.last_seen[candidate] = evidence = weigh(candidate, self.alternatives())
                    heapq.heappush(heap, (-self.gain(candidate, evidence), i, len(self.accepted), candidate))
            if len(self.accepted) == before:
                return
            hopeful = [
                c for c in waiting if c.nature.is_structural or self.last_seen[c].bits > c.price - _HOPELESS
            ]
            self.look_at(hopeful, self.alternatives())

    def evidence_for(self, rule: Candidate) -> Evidence:
        """Given all the other rules."""
        evidence = weigh(rule, self.alternatives(without=rule))
        if rule not in self.soft and 1 / _CLOSE < evidence.bits / (max(rule.price, 0) + MARGIN) < _CLOSE:
            return weigh(rule, self.alternatives(without=rule, entries=THOROUGH))
        return evidence

    def prune(self) -> bool:
        """Drop, weakest first, the rules that the others explain. Returns whether any was."""
        now = {c: self.evidence_for(c) for c in self.accepted if not self.effort.expired}
        dropped = False
        for rule in sorted(now, key=lambda c: (c.nature.is_structural, self.gain(c, now[c]))):
            evidence = now[rule]
            if self.gain(rule, evidence) <= 0 and dropped and not self.effort.expired:
                evidence = self.evidence_for(rule)
            if self.gain(rule, evidence) > 0:
                self.accepted[rule] = evidence
            elif not self.effort.expired and not self.is_needed(rule, evidence):
                self.drop(rule, evidence)
                dropped = True
        return dropped

    def drop(self, rule: Candidate, evidence: Evidence) -> None:
        """For good, though it may still be a hunch."""
        del self.accepted[rule]
        self.soft.discard(rule)
        self._dropped.add(rule)
        self.last_seen[rule] = evidence

    def is_needed(self, candidate: Candidate, evidence: Evidence) -> bool:
        """Where the rules leave hardly any small change, a rule can be needed though none shows it.

        That is asked of a rule of structure, and of one that was evident until later rules hid it altogether.
        """
        if candidate in self.soft:
            return False
        others = [
            c for c in self.hard if c is not candidate and c.nature.is_total <= candidate.nature.is_total
        ]
        if not candidate.nature.is_structural:
            is_hidden = not evidence.unbroken and candidate in self._evident and not candidate.exceptions
            return (
                is_hidden
                and not self._follows_from_one(candidate)
                and self.can_be_broken(candidate, self.hard)
            )
        # Limits on runs and successions may hide a basic rule of structure, but do not imply one.
        if candidate.price <= prices.SIMPLE - 2:
            others = [c for c in others if c.nature.is_structural or c.nature.stem]
        if (
            evidence.bits > 0
            or weigh(candidate, self.study.neighbourhood.allowed((*self.given, *others))).bits > 0
        ):
            return True
        return self.can_be_broken(candidate, others)

    def _follows_from_one(self, candidate: Candidate) -> bool:
        """Some one rule, with the rules of structure, forbids every change that this one does."""
        basics = tuple(
            c for c in self.hard if c.nature.is_structural and not c.nature.grain > 1 and c is not candidate
        )
        alternatives = self.study.neighbourhood.allowed(basics)
        trial = Trial(
            alternatives.changes.delta[:, np.flatnonzero(candidate.forbids(alternatives.trial, roughly=True))]
        )
        return any(rule.forbids(trial).all() for rule in (*self.given, *self.hard) if rule is not candidate)

    def can_be_broken(self, candidate: Candidate, others: Sequence[Candidate]) -> bool:
        """The solver finds a plan that breaks it and keeps the others."""
        example = min(self.study.sample.examples, key=lambda example: example.instance.width)
        if example.instance.width > _PROOF_WIDTH:
            return candidate.nature.is_structural
        from unwritten.solving.implication import Found, counterexample  # the solver is slow to load

        kept = [rule for c in (*self.given, *others) if c is not candidate for rule in c.rules]
        outcomes = (
            counterexample(kept, r, example.instance, near=example.values, work=_PROOF_WORK)
            for r in candidate.rules
        )
        return any(isinstance(outcome, Found) for outcome in outcomes)


def _is_other_end(candidate: Candidate, rules: Sequence[Candidate]) -> bool:
    """A column that no rule uses bounds a quantity that another column bounds from the other side."""
    if candidate.exceptions or not (candidate.nature.stem and candidate.limits):
        return False
    return not any(candidate.limits & c.limits for c in rules) and any(
        c.limits and c.nature.stem == candidate.nature.stem and c.is_floor != candidate.is_floor
        for c in rules
    )
