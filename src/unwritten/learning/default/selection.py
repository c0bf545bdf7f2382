"""Choose candidates greedily while each pays for itself, then prune backwards."""

import heapq
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from unwritten.learning.candidates.candidate import RECURRING, Candidate, Trait
from unwritten.learning.default.alternatives import Alternatives, Neighbourhood
from unwritten.learning.default.pool import Pool
from unwritten.learning.default.weighing import Evidence, weigh
from unwritten.rules.syntax import Aggregate, Compare, Number

# A rule must beat its price by this many bits: odds of 250 to 1, were the evidence exact.
MARGIN = 8.0
# A candidate is this much cheaper once a relative of it is a rule.
_KINSHIP = 2.0
# A hunch has at least this much evidence, and falls short of its price by no more than this.
_HUNCH_BITS, _HUNCH_SHORTFALL = 1.5, 10.0
# In one or two examples a plain count needs less: most workplaces bound cover, and each person's totals.
_PLAIN_HUNCH_BITS = 0.4
_MOST_HUNCHES = 40
# A rule gives way to a weaker one, up to so many bits dearer, if the difference has less evidence than this.
LEEWAY, _UNPROVEN = 2.0, 7.0
# A count is nearly kept if it is broken this often, beside what chance would give.
_NEARLY = 0.15
# The solver's deterministic seconds for one question of implication.
_PROOF_WORK = 0.1
_COUNTING = Trait.BASIC | Trait.STRUCTURAL | Trait.FITTED


class Selection:
    """The rules so far, in the order in which they were accepted. `given` ones are never dropped."""

    def __init__(self, pool: Pool, given: Sequence[Candidate]) -> None:
        self.pool, self.sample, self.effort = pool, pool.schema.sample, pool.effort
        self.neighbourhood = Neighbourhood(pool.schema, pool.effort.seed, pool.workers)
        self.given = list(given)
        self.accepted: dict[Candidate, Evidence] = {}
        self.last_seen: dict[Candidate, Evidence] = {}  # of the others, when each was last weighed
        self._dropped: set[Candidate] = set()

    def alternatives(self, without: Candidate | None = None, also: Sequence[Candidate] = ()) -> Alternatives:
        others = {c: e for c, e in self.accepted.items() if c is not without}
        hard = [
            *(c for c in self.given if c is not without),
            *(c for c in others if not others[c].is_tendency),
            *also,
        ]
        return self.neighbourhood.allowed(tuple(hard), tuple(c for c in others if others[c].is_tendency))

    def gain(self, candidate: Candidate, evidence: Evidence) -> float:
        others = [c for c in self.accepted if c is not candidate and not c.broken.any()]
        kind, _, branch = candidate.family.partition(":")
        rebate = _KINSHIP * any(c.family.partition(":")[0] == kind for c in others)
        rebate += bool(branch) and any(c.family == candidate.family for c in others)
        if candidate.stem and any(c.stem == candidate.stem for c in others):
            rebate = max(rebate, candidate.stem_price)
        return evidence.bits - candidate.price + rebate - MARGIN

    def grow(self, candidates: Sequence[Candidate]) -> None:
        """Lazily: a candidate is weighed again when it comes to the top, and all are when none is left."""
        while not self.effort.expired:
            alternatives = self.alternatives()
            waiting = [c for c in candidates if c not in self.accepted]
            self.last_seen |= self.pool.map(weigh, waiting, alternatives)
            if self.effort.expired:
                return
            eligible = [c for c in waiting if Trait.TENTATIVE not in c.traits and c not in self._dropped]
            heap = [
                (-self.gain(c, self.last_seen[c]), i, len(self.accepted), c)
                for i, c in enumerate(eligible)
                if self.last_seen[c].bits > 0
            ]
            heapq.heapify(heap)
            before = len(self.accepted)
            while heap and heap[0][0] < 0 and not self.effort.expired:
                _, i, weighed_at, candidate = heapq.heappop(heap)
                if weighed_at == len(self.accepted):
                    self.accepted[candidate] = self.last_seen[candidate]
                    alternatives = self.alternatives()
                else:
                    self.last_seen[candidate] = evidence = weigh(candidate, alternatives, self.sample)
                    heapq.heappush(heap, (-self.gain(candidate, evidence), i, len(self.accepted), candidate))
            if len(self.accepted) == before:
                return

    def prune(self) -> bool:
        """Drop, weakest first, the rules that the others explain. Returns whether any was."""
        dropped, needed = False, set()
        while not self.effort.expired:
            now = {
                c: weigh(c, self.alternatives(without=c), self.sample)
                for c in self.accepted
                if c not in needed
            }
            weak = sorted((c for c in now if self.gain(c, now[c]) <= 0), key=lambda c: self.gain(c, now[c]))
            for candidate in now:
                if candidate not in weak:
                    self.accepted[candidate] = replace(self.accepted[candidate], bits=now[candidate].bits)
            changed = False
            for candidate in weak:
                evidence = (
                    weigh(candidate, self.alternatives(without=candidate), self.sample)
                    if changed
                    else now[candidate]
                )
                if self.gain(candidate, evidence) > 0 or self._is_structure(candidate, evidence):
                    needed.add(candidate)
                else:
                    self.drop({candidate: evidence})
                    dropped = changed = True
            if not changed:
                break
        return dropped

    def drop(self, rules: Mapping[Candidate, Evidence]) -> None:
        """For good, though they may still be hunches."""
        for candidate, evidence in rules.items():
            del self.accepted[candidate]
            self._dropped.add(candidate)
            self.last_seen[candidate] = evidence

    def loosen(self, soft: Collection[Candidate]) -> dict[Candidate, Evidence]:
        """Let the bounds that every example keeps stand in for counts that nearly all keep. Returns those.

        While "exactly 8, with one exception" stands, it explains "at least 8" away.
        """
        nearly = {
            c: e
            for c, e in self.accepted.items()
            if c in soft and Trait.BASIC in c.traits and e.of_chance <= _NEARLY and _is_constant(c)
        }
        if nearly:
            self.drop(nearly)
            plain = {c.stem for c in self.last_seen if Trait.BASIC in c.traits and c.stem}
            self.grow(
                [c for c in self.last_seen if c.stem in plain and _is_constant(c) and not c.broken.any()]
            )
            self.prune()
        return nearly

    def exchange(self, candidate: Candidate, rules: Sequence[Candidate]) -> bool:
        """Accept the candidate and drop those of the rules that it makes needless, if that saves bits."""
        before = dict(self.accepted)
        self.accepted[candidate] = Evidence(max(before[rule].bits for rule in rules))
        saving = -candidate.price - MARGIN
        for rule in rules:
            evidence = weigh(rule, self.alternatives(without=rule), self.sample)
            if evidence.bits < rule.price + MARGIN and not self._is_structure(rule, evidence):
                # What a rule forbids beyond its stand-in must be proven by itself, since a false rule is
                # worse than a missing one.
                is_whole = Trait.WHOLE in rule.traits or len(rule.rules) > 1
                is_unproven = 1 < evidence.bits < _UNPROVEN and not is_whole
                saving += rule.price + MARGIN + (LEEWAY if is_unproven else -evidence.bits)
                del self.accepted[rule]
                self.last_seen[rule] = evidence
        if saving <= 0:
            self.accepted = before
            return False
        # The candidate takes the place of the first rule that it replaces.
        first = next(rule for rule in before if rule not in self.accepted)
        order = [candidate if rule is first else rule for rule in before]
        self.accepted = {rule: self.accepted[rule] for rule in order if rule in self.accepted}
        return True

    def _is_structure(self, candidate: Candidate, evidence: Evidence) -> bool:
        """Where the rules leave hardly any small change, a rule can be needed though none shows it."""
        if Trait.STRUCTURAL not in candidate.traits or self.accepted[candidate].is_tendency:
            return False
        # Limits on runs and successions may hide a rule of structure, but do not imply one.
        counts = [c for c, e in self.accepted.items() if c.traits & _COUNTING and not e.is_tendency]
        hard = (*self.given, *(c for c in counts if c is not candidate))
        if evidence.bits > 0 or weigh(candidate, self.neighbourhood.allowed(hard, ()), self.sample).bits > 0:
            return True
        from unwritten.solving.implication import Found, counterexample  # the solver is slow to load

        others = [rule for c in hard for rule in c.rules]
        example = min(self.sample.examples, key=lambda example: example.instance.width)
        return any(
            isinstance(
                counterexample(others, rule, example.instance, near=example.values, work=_PROOF_WORK), Found
            )
            for rule in candidate.rules
        )

    def hunches(self) -> dict[Candidate, Evidence]:
        """Unbroken candidates that fall a little short, best first, each judged given those before it.

        A plain count is judged given the plain counts alone: a more elaborate guess must not hide it.
        """

        def worth(candidate: Candidate, evidence: Evidence) -> bool:
            is_likely = Trait.BASIC in candidate.traits and len(self.sample) < RECURRING
            least = _PLAIN_HUNCH_BITS if is_likely else _HUNCH_BITS
            return evidence.bits >= least and self.gain(candidate, evidence) + MARGIN > -_HUNCH_SHORTFALL

        hopeful = [
            c
            for c, e in self.last_seen.items()
            if c not in self.accepted and not c.broken.any() and worth(c, e)
        ]
        heap = [(-self.gain(c, self.last_seen[c]), i, -1, c) for i, c in enumerate(hopeful)]
        heapq.heapify(heap)
        found: dict[Candidate, Evidence] = {}
        alternatives = for_plain = self.alternatives()
        while heap and len(found) < _MOST_HUNCHES and not self.effort.expired:
            _, i, weighed_at, candidate = heapq.heappop(heap)
            is_plain = Trait.BASIC in candidate.traits
            if weighed_at == len(found):
                found[candidate] = self.last_seen[candidate]
                alternatives = self.alternatives(also=list(found))
                if is_plain:
                    for_plain = self.alternatives(also=[c for c in found if Trait.BASIC in c.traits])
            else:
                evidence = weigh(candidate, for_plain if is_plain else alternatives, self.sample)
                self.last_seen[candidate] = evidence
                if worth(candidate, evidence):
                    heapq.heappush(heap, (-self.gain(candidate, evidence), i, len(found), candidate))
        return found


def _is_constant(candidate: Candidate) -> bool:
    """Its bounds are numbers."""
    body = candidate.rules[0].body
    return isinstance(body, Compare) and all(isinstance(side, Number | Aggregate) for side in body.operands)
