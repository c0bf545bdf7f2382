"""The search on one sample, and the rounds that find a sample worth searching."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.evidence.candidate import Candidate, stated
from unwritten.evidence.sample import draw
from unwritten.evidence.weighing import Evidence
from unwritten.findings import Effort
from unwritten.grammar import prices
from unwritten.ground.rows import Ints, Mask
from unwritten.learning.hard.exchange import loosen, restate, simplify, uncover
from unwritten.learning.hard.screen import with_twins
from unwritten.learning.hard.selection import TENDENCY, Selection
from unwritten.learning.hard.slips import CLEAN_SHARE, FEWEST_CLEAN, convicts, slipped_on, unspoiled
from unwritten.learning.hard.study import Generator, Study, Tier
from unwritten.rules.syntax import Force, Rule, Status

# Of searches, each on a better sample than the last; and of tidying within one.
_ROUNDS = 3
# When the rounds are used up, a rule is dropped if this share of the examples outside the sample break it.
_REFUTING = 0.02
# A candidate that the first rules leave no evidence is kept only as a stand-in, if it costs this little.
_STAND_IN = 9.0
# Nor is one kept that is broken this often, beside what chance would give.
_AT_CHANCE = 0.7
# The diagonals and blocks of a board cost no more than this.
_BASIC = 6.5
# Candidates are taken in tiers of price. Or an odd form that covers two plain rules would beat both.
_TIERS = (7.0, 10.0, math.inf)
# What is broken this often, beside chance, is taken as if it cost so much more.
_PLAINLY_SOFT, _SHADOW = 0.15, 3.5


def search(
    examples: Sequence[Example], given: Sequence[Rule], effort: Effort, generate: Generator
) -> Selection:
    """Where there are plenty of examples, those that slips have spoiled are set aside."""
    pool, needed, is_noisy = np.arange(len(examples)), np.zeros(0, np.int64), False
    best: Selection | None = None
    for rounds_left in reversed(range(2 * _ROUNDS)):
        drawn = draw(examples, pool, needed, effort.seed)
        study = Study([examples[at] for at in drawn], effort.seed)
        if rounds_left and not (is_whole := unspoiled(study)).all():
            pool, is_noisy = drawn[is_whole], True
            continue
        one = _Search(study, given, effort, generate)
        for _ in one.stages(is_noisy):
            sure = [c for c in one.selection.hard if convicts(c, one.selection.accepted[c])]
            clean = pool[~_breaking(sure, examples, pool)]
            is_plenty = len(pool) > len(clean) >= max(FEWEST_CLEAN, CLEAN_SHARE * len(examples))
            if (sets_aside := is_plenty and not study.schema.is_history) and rounds_left:
                break
        if best and effort.expired and len(best.accepted) > len(one.selection.accepted):
            break
        best = one.selection
        # A bound that the sample keeps, and some other example does not, was read off too few.
        rest = np.setdiff1d(clean if sets_aside else pool, drawn)
        unbroken = [c for c in best.hard if not c.exceptions and not c.era]
        missed = rest[_breaking(unbroken, examples, rest)]
        if effort.expired or not (sets_aside or len(missed)):
            break
        needed = np.union1d(needed, missed[: len(drawn) // 4 + 1])
        pool, is_noisy = (clean, True) if sets_aside else (pool, is_noisy)
        for rule in unbroken if not rounds_left else ():
            if _breaking([rule], examples, missed).sum() > _REFUTING * len(rest):
                best.drop(rule, Evidence(0))
    assert best is not None
    return best


def _breaking(candidates: list[Candidate], examples: Sequence[Example], some: Ints) -> Mask:
    rules = [rule for candidate in candidates for rule in candidate.rules]
    if not rules:
        return np.zeros(len(some), bool)
    return np.asarray(amounts(rules, [examples[at] for at in some]).any(0))


class _Search:
    def __init__(self, study: Study, given: Sequence[Rule], effort: Effort, generate: Generator) -> None:
        self.study, self.effort, self.generate = study, effort, generate
        self.refused = [replace(rule, status=Status.ON) for rule in given if rule.status is Status.OFF]
        kept = [rule for rule in given if rule.status is Status.ON and rule.force is Force.MUST]
        self.selection = Selection(study, [stated(rule, study.neighbourhood.table) for rule in kept], effort)
        self.candidates: list[Candidate] = []

    def _wanted(self, candidates: list[Candidate]) -> list[Candidate]:
        """Not what a person has switched off, however it is spelt."""
        if not self.refused:
            return candidates
        others = (c for c in candidates if not any(rule in self.refused for rule in c.rules))
        return [c for c in others if self._meaning(c) not in self._refused_meanings]

    def _meaning(self, candidate: Candidate) -> bytes:
        return candidate.forbids(self.study.neighbourhood.allowed(()).trial).tobytes()

    @cached_property
    def _refused_meanings(self) -> set[bytes]:
        rules = (rule for rule in self.refused if rule.force is Force.MUST)
        return {self._meaning(stated(rule, self.study.neighbourhood.table)) for rule in rules}

    def stages(self, is_noisy: bool) -> Iterator[None]:
        """Pauses wherever it may be clear that the sample is spoiled.

        Data that keep no simple rule are not searched for elaborate ones.
        """
        selection = self.selection
        self._count(is_noisy)
        yield
        if is_noisy or not (selection.hard or selection.given):
            self._compose(Tier.SIMPLE, is_noisy)
            yield
        if selection.hard or selection.given:
            self._compose(Tier.ALL, is_noisy)
            yield

    def _count(self, is_noisy: bool) -> None:
        """Plain counts come first, since they say what a solution is at all.

        Each shift's cover comes before the day's, which it implies; and totals over the horizon come last.
        """
        self.effort.progress("Counting", 0.1)
        selection = self.selection
        self.candidates = self._wanted(
            [c for some in self.generate(self.study, Tier.PLAIN, self.effort) for c in some]
        )
        self.candidates = with_twins(self.candidates)
        first = [
            c for c in self.candidates if c.nature.is_plain or (c.nature.is_structural and c.price <= _BASIC)
        ]
        # A limit on a total that was read off the examples may stand for a limit on hours, which comes later.
        first = [c for c in first if not (c.nature.is_total and c.nature.is_fitted)]

        def turn(candidate: Candidate) -> tuple[bool, int]:
            nature = candidate.nature
            return nature.is_total, -nature.grain * (nature.is_plain and nature.grain > 1)

        for now in sorted(set(map(turn, first))):
            plain = [candidate for candidate in first if turn(candidate) == now]
            selection.look_at(plain, selection.alternatives())
            selection.grow([c for c in plain if self._tier(c) == c.price])
        self._judge(is_noisy, is_final=False)

    def _compose(self, tier: Tier, is_noisy: bool) -> None:
        selection, effort = self.selection, self.effort
        alternatives, sources = selection.alternatives(), len(self.study.sources[tier])
        known = {candidate.rules for candidate in self.candidates}
        for done, some in enumerate(self.generate(self.study, tier, effort)):
            some = [candidate for candidate in some if candidate.rules not in known]
            effort.progress("Composing candidates", 0.2 + 0.4 * done / sources)
            selection.glance_at(some := self._wanted(some))
            for candidate in some:
                seen = selection.last_seen.get(candidate, Evidence(0))
                is_idle = not seen.unbroken and candidate.price > _STAND_IN
                is_chance = seen.of_chance > _AT_CHANCE and candidate.price > prices.ODD
                if (is_idle or is_chance) and not candidate.nature.is_structural:
                    selection.last_seen.pop(candidate, None)
                else:
                    self.candidates.append(candidate)
        effort.progress("Choosing rules", 0.6)
        self.candidates = with_twins(self.candidates)
        selection.last_seen = {c: selection.last_seen[c] for c in self.candidates if c in selection.last_seen}
        selection.look_at([c for c in self.candidates if c not in selection.last_seen], alternatives)
        promising = [c for c, e in selection.last_seen.items() if e.bits >= c.price / 2 or c.nature.is_plain]
        for dearest in _TIERS:
            selection.grow([c for c in self.candidates if self._tier(c) <= dearest])
        effort.progress("Simplifying", 0.75)
        for _ in range(_ROUNDS):
            changed = selection.prune() | self._judge(is_noisy, is_final=True)
            if not (simplify(selection, self.candidates) or changed):
                break
            before = set(selection.accepted)
            selection.look_at(promising, selection.alternatives())
            selection.grow(self.candidates)
            if before == set(selection.accepted) and not changed:
                selection.prune()
                break
        else:
            selection.prune()
        self._judge(is_noisy, is_final=True)
        loosen(selection)
        uncover(selection)
        restate(selection, self.candidates)

    def _tier(self, candidate: Candidate) -> float:
        """A tendency waits, since it may be only the shadow of a dearer rule."""
        seen = self.selection.last_seen.get(candidate)
        if seen is not None and self.selection.is_beyond_slips(candidate, seen):
            return math.inf
        is_soft = seen is not None and seen.of_chance > _PLAINLY_SOFT
        # "Everyone but Ann" takes the turn of the rule that it narrows.
        naming = 0.0 if candidate.nature.stem else candidate.nature.naming
        tier = candidate.price - naming + _SHADOW * is_soft
        # In a history, the cleaner rules first show how often people slip.
        is_doubtful = seen is not None and seen.of_chance > TENDENCY and not candidate.nature.is_plain
        return max(tier, _TIERS[1]) if is_doubtful and self.study.schema.is_history else tier

    def _judge(self, is_noisy: bool, is_final: bool) -> bool:
        """Settle which of the rules with exceptions are hard. Returns whether that changed anything."""
        selection = self.selection
        hard = slipped_on(selection, is_noisy)
        soft = {c for c in selection.accepted if c.exceptions and c not in hard}
        if (
            not is_final and self.study.schema.is_history
        ):  # the rules that would bear these out are yet to come
            soft &= selection.soft
        # As a tendency, "exactly 3" would explain "at most 3" away, which may be a rule.
        ranges = [
            c for c in selection.accepted if c in soft and (c.demands[0].low == c.demands[0].high).all()
        ]
        changed, selection.soft = soft != selection.soft, soft
        for candidate in ranges if is_final else ():
            selection.drop(candidate, selection.accepted[candidate])
        return changed or bool(ranges and is_final)
