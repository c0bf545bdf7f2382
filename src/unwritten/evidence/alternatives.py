"""The changes that a set of rules allows, and how likely each is without any further rule."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import diags_array

from unwritten.evidence.candidate import Candidate
from unwritten.evidence.changes import Changes, joined
from unwritten.evidence.moves import ENTRIES, small_changes
from unwritten.evidence.sample import Sample
from unwritten.evidence.signals import Trial
from unwritten.ground.arrays import groups
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules.printer import rule_text

# Changed decisions, of each kind, on which all candidates are weighed; and on which a close call is.
QUICK, THOROUGH = 8_000, 60_000
# Changed decisions that are tried against the rules at once. More would take memory, and no less time.
_BATCH = 250_000
# Changes are paired up once the rules allow fewer than this share of them singly.
_SCARCE = 0.05
# The odds against a violation of a soft rule are fitted among these.
_LOG_ODDS = np.log(np.geomspace(0.005, 1, 24))
# The most that the odds for one more true decision can be, where few are true.
_EAGERNESS = 6.0
# In a history they are at least the share of true decisions, divided by this.
_RELUCTANCE = 4.0
# A person is taken to be like the others until their own decisions outweigh so many.
_LIKE_ALL = 0.5
# Sets of equations whose pairs are held, each in some 10 MB.
_REMEMBERED = 8


@dataclass(frozen=True, eq=False)
class Rates:
    """Of a random walk over solutions that moves by the changes (Metropolis)."""

    back: Floats  # per change: the rate of undoing it
    flow: Floats  # its own rate, times the changes that it stands for
    at_site: Floats  # its own rate, times the alternatives that it stands for
    site_total: Floats  # per site


@dataclass(frozen=True, eq=False)
class Alternatives:
    """A sample of the allowed changes, small enough to weigh every candidate on."""

    changes: Changes
    trial: Trial
    site: Ints  # per change, numbered across kinds and examples
    plain: Rates  # given how common each code is
    tilted: Rates  # given the soft rules too
    personal: Rates  # given, too, how common each code is with each person
    studied: Ints  # the examples that were changed
    examples: int  # in the whole sample

    @cached_property
    def is_tried(self) -> Mask:
        """Per example of the sample: some change is to it."""
        return np.bincount(self.studied[self.changes.example], minlength=self.examples) > 0


class Neighbourhood:
    """Remembers which changes each rule forbids, so that any set of rules is quick to apply.

    `codes` are the dimensions, such as the shifts, of which some objects are simply commoner than others.
    """

    def __init__(
        self,
        sample: Sample,
        codes: Sequence[int],
        boards: Mapping[int, Ints],
        seed: int,
        times: Sequence[int] = (),
        people: Sequence[int] = (),
    ) -> None:
        self.sample, self._codes, self._people = sample, codes, people
        self.table, self.changes, self.studied = small_changes(sample, boards, times, seed)
        self._scarcity = _SCARCE * self.changes.per_kind()
        # Per change: it has not been tried against the rule, and it is not known to break it.
        self._verdicts: WeakKeyDictionary[Changes, dict[Candidate, tuple[Mask, Mask]]] = WeakKeyDictionary()
        self._imbalances: dict[Candidate, Ints] = {}
        self._paired = lru_cache(_REMEMBERED)(self._pair)
        self.allowed = lru_cache(3)(self._allowed)

    def _allowed(
        self, hard: tuple[Candidate, ...], soft: tuple[Candidate, ...] = (), entries: int = QUICK
    ) -> Alternatives:
        kept = self._kept(self.changes, hard)
        changes = self.changes.thinned(entries, kept)
        equations = frozenset(c for c in hard if any((d.low == d.high).any() for d in c.in_force))
        is_scarce = self.changes.per_kind(kept=kept) < self._scarcity
        # An equation other than a count ties decisions together, and those it ties can only move in pairs.
        is_scarce |= not all(c.nature.is_plain or c.nature.is_structural for c in equations)
        if equations and is_scarce.any():
            pairs = self._paired(equations)
            changes = joined(
                [changes, pairs.thinned(entries, self._kept(pairs, hard, is_scarce[pairs.kind]))]
            )
        trial, odds = Trial(changes.delta), self._odds(changes)
        block = changes.kind * len(self.studied) + changes.example
        site = np.cumsum((np.diff(changes.site, prepend=-1) != 0) | (np.diff(block, prepend=-1) != 0)) - 1

        def rates(log_odds: Floats) -> Rates:
            forth, back = (np.exp((sign * log_odds).clip(-30, 0)) for sign in (1, -1))
            at_site = forth * changes.reach
            return Rates(back, forth * changes.share, at_site, np.bincount(site, at_site).astype(float))

        plain = rates(odds)
        odds = sum((_tilt(c, changes, trial, odds) for c in soft), odds)
        tilted = rates(odds) if soft else plain
        personal = rates(odds + changes.delta.T @ self._leanings) if self._people and self._codes else tilted
        return Alternatives(changes, trial, site, plain, tilted, personal, self.studied, len(self.sample))

    def _kept(self, changes: Changes, hard: Sequence[Candidate], among: Mask | None = None) -> Ints:
        """The changes that break no rule. A rule is only tried on those that no other is known to forbid."""
        verdicts = self._verdicts.setdefault(changes, {})
        alive = np.ones(len(changes), bool) if among is None else among
        for candidate in hard:
            if candidate not in verdicts:
                verdicts[candidate] = np.ones(len(changes), bool), np.ones(len(changes), bool)
            alive &= verdicts[candidate][1]
        cheapest_first = sorted(hard, key=lambda c: sum(len(d.cases) for d in c.in_force))
        batch = np.cumsum(changes.sizes * alive) // _BATCH
        for number in range(batch.max(initial=0) + 1):
            within, tried, trial = batch == number, np.zeros(0, np.int64), None
            for candidate in cheapest_first:
                untried, may_allow = verdicts[candidate]
                if not len(wanted := np.flatnonzero(alive & untried & within)):
                    continue
                # A trial is dear to set up, so one serves while it has all that is wanted, and little else.
                if trial is None or not len(wanted) == np.sum(alive[tried] & untried[tried]) > len(tried) / 2:
                    tried, trial = wanted, Trial(changes.delta[:, wanted])
                forbidden = tried[candidate.forbids(trial)]
                untried[tried] = may_allow[forbidden] = alive[forbidden] = False
        return np.flatnonzero(alive)

    def _pair(self, equations: frozenset[Candidate]) -> Changes:
        imbalance = np.sum([self._imbalance(candidate) for candidate in equations], 0)
        return self.changes.paired(imbalance * (self.changes.kind > 0), ENTRIES // 2)  # two flips are a move

    def _imbalance(self, candidate: Candidate) -> Ints:
        """Per change: a linear hash, modulo 2^64, of what it adds to the candidate's equations."""
        if candidate not in self._imbalances:
            random = np.random.default_rng([zlib.crc32(rule_text(r).encode()) for r in candidate.rules])
            per_row = np.zeros(len(self.table), np.int64)
            for demand in candidate.in_force:
                weights = np.zeros(len(demand.signal.values), np.int64)
                equations = demand.cases[demand.low == demand.high]
                weights[equations] = random.integers(2**63, size=len(equations))
                # What each row adds by itself. That is exact where the signal is linear.
                steps = (self._single_rows.steps(demand.signal) * 1000).rint().astype(np.int64)
                per_row += steps.T @ weights
            per_row[self.table.true] *= -1
            self._imbalances[candidate] = self.changes.delta.T.astype(np.int64) @ per_row
        return self._imbalances[candidate]

    @cached_property
    def _single_rows(self) -> Trial:
        """Each row of the table is flipped."""
        signs = np.ones(len(self.table))
        signs[self.table.true] = -1
        return Trial(diags_array(signs, format="csc"))

    @cached_property
    def _code(self) -> Ints:
        """Per row: its example and its codes, as one number."""
        return groups([self.table.member, *(self.table.objects[k] for k in self._codes)])[1]

    @cached_property
    def _commonness(self) -> Floats:
        """Per row: the log of how often its codes are chosen in its example."""
        total = np.zeros(len(self.table))
        for objects in (self.table.objects[k] for k in self._codes):
            total += np.log(np.bincount(objects[self.table.true], minlength=objects.max() + 1) + 0.5)[objects]
        return total

    @cached_property
    def _leanings(self) -> Floats:
        """Per row: the log of how much commoner its codes are with its person than with all."""
        table, true = self.table, self.table.true
        person = groups([table.objects[k] for k in self._people])[1]
        both = groups([person, self._code])[1]
        own, of_person, of_code, of_all = (
            np.bincount(some[true], minlength=some.max() + 1)[some]
            for some in (both, person, self._code, table.member)
        )
        expected = of_person * of_code / np.maximum(of_all, 1)
        return np.asarray(np.log((own + _LIKE_ALL) / (expected + _LIKE_ALL)))

    def _odds(self, changes: Changes) -> Floats:
        """Per change: the log odds of the changed example against the real one."""
        odds = np.asarray(changes.delta.T @ self._commonness)
        # The odds of a flip are those at which as many decisions are turned on as off.
        flips = np.searchsorted(changes.kind, 1)
        sign, group = changes.delta.data[:flips], self._code[changes.delta.indices[:flips]]
        on, off = (np.bincount(group, (sign == k) * changes.share[:flips]) + 0.5 for k in (1, -1))
        # Without a ceiling, "always the most that is allowed" would be put down to a liking for more.
        width = max(self.sample.widths.sum(), 1)
        most = _EAGERNESS / max(1 - len(self.sample.true) / width, 1 / width)
        # Without a floor, closed days would be put down to a liking for fewer, where all cover is exact.
        least = len(self.sample.true) / width / _RELUCTANCE * bool(self._people)
        odds[:flips] = np.log(np.clip(off / on, least, most))[group] * sign
        return odds


def _tilt(candidate: Candidate, changes: Changes, trial: Trial, odds: Floats) -> Floats:
    """The log odds that a soft rule adds: those at which violations are made as fast as mended."""
    worse, better = candidate.violations(trial)
    net = worse - better
    some = np.flatnonzero(net)
    flows = np.exp(np.minimum(odds[some] + _LOG_ODDS[:, None] * net[some], 0)) * (net * changes.share)[some]
    drift = np.array([np.bincount(changes.kind[some], flow, len(changes.examples)) for flow in flows])
    return np.asarray(_LOG_ODDS[np.argmin(np.abs(drift - 0.5), 0)][changes.kind] * net)
