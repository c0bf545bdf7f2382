"""The changes that a set of rules allows, and how likely each is without any further rule."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from unwritten.ground.arrays import groups
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Mask, Rows
from unwritten.learning.candidates.candidate import Candidate, Watched
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.changes import Changes, joined, small_changes
from unwritten.learning.default.effects import Trial, effects, forbids
from unwritten.learning.workers import Workers
from unwritten.rules.printer import rule_text

# Changed decisions, of each kind, that every candidate is scored on.
_ENTRIES = 16_000
# Changes are paired up once the rules allow fewer than this share of them singly.
_SCARCE = 0.05
# The odds against a violation of a soft rule are fitted among these.
_LOG_ODDS = np.log(np.geomspace(0.005, 1, 24))
# The most that the odds for one more true decision can be, where few are true.
_EAGERNESS = 6.0
# Sets of equations whose pairs are held, each in some 10 MB.
_REMEMBERED = 12
# Fewer changes than this are not worth a thread of their own.
_WORTH_SHARING = 10_000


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


class Neighbourhood:
    """Remembers which changes each rule forbids, so that any set of rules is quick to apply."""

    def __init__(self, schema: Schema, seed: int, workers: Workers | None = None) -> None:
        self.schema, self.sample, self.workers = schema, schema.sample, workers or Workers()
        self.changes = small_changes(schema, seed)
        self._scarcity = _SCARCE * self.changes.per_kind()
        self._rows: dict[Candidate, list[Watched]] = {}
        # Per change: it has not been tried against the rule, and it is not known to break it.
        self._verdicts: WeakKeyDictionary[Changes, dict[Candidate, tuple[Mask, Mask]]] = WeakKeyDictionary()
        self._imbalances: dict[Candidate, Ints] = {}
        self._paired = lru_cache(_REMEMBERED)(self._pair)
        self.allowed = lru_cache(2 * _REMEMBERED)(self._allowed)

    def _allowed(self, hard: tuple[Candidate, ...], soft: tuple[Candidate, ...]) -> Alternatives:
        kept = self._kept(self.changes, hard)
        changes = self.changes.thinned(_ENTRIES, kept)
        equations = frozenset(
            c for c in hard if any(len(_equations(watched.rows)) for watched in self.rows(c))
        )
        is_scarce = self.changes.per_kind(kept=kept) < self._scarcity
        if equations and is_scarce.any():
            pairs = self._paired(equations)
            kept = self._kept(pairs, hard, is_scarce[pairs.kind])
            changes = joined([changes, pairs.thinned(_ENTRIES, kept)])
        odds = self._odds(changes)
        block = changes.kind * len(self.sample.studied_layer) + changes.example
        site = np.cumsum((np.diff(changes.site, prepend=-1) != 0) | (np.diff(block, prepend=-1) != 0)) - 1

        def rates(log_odds: Floats) -> Rates:
            forth, back = (np.exp((sign * log_odds).clip(-30, 0)) for sign in (1, -1))
            at_site = forth * changes.reach
            return Rates(back, forth * changes.share, at_site, np.bincount(site, at_site).astype(float))

        plain = rates(odds)
        tilted = rates(sum((self._tilt(c, changes, odds) for c in soft), odds)) if soft else plain
        return Alternatives(changes, self.trial(changes), site, plain, tilted)

    def trial(self, changes: Changes, some: Ints | None = None) -> Trial:
        delta, example = changes.delta, changes.example
        if some is not None:
            delta, example = delta[:, some], example[some]
        return Trial.of(delta, self.sample.studied_layer[example], self.sample)

    def rows(self, candidate: Candidate) -> list[Watched]:
        """All its rows, not only those near a bound."""
        if candidate not in self._rows:
            self._rows[candidate] = [
                Watched(
                    rows,
                    np.arange(len(rows.low)),
                    rows.low,
                    rows.high,
                    self.sample.studied[rows.member[rows.case]],
                )
                for rows in (ground(rule, self.sample.stack) for rule in candidate.rules)
            ]
        return self._rows[candidate]

    def violations(self, candidate: Candidate, changes: Changes) -> tuple[Floats, Floats]:
        """Per change: how many of the candidate's rows it makes worse, and how many better."""
        worse, better = np.zeros((2, len(changes)))
        trial = self.trial(changes)
        for watched in self.rows(candidate):
            found = effects(watched, trial)
            worse += np.bincount(found.change[found.worsens > 0], minlength=len(changes))
            better += np.bincount(found.change[found.worsens < 0], minlength=len(changes))
        return worse, better

    def _kept(self, changes: Changes, hard: Sequence[Candidate], among: Mask | None = None) -> Ints:
        """The changes that break no rule. A rule is only tried on those that no other is known to forbid."""
        verdicts = self._verdicts.setdefault(changes, {})
        alive = np.ones(len(changes), bool) if among is None else among
        for candidate in hard:
            if candidate not in verdicts:
                verdicts[candidate] = np.ones(len(changes), bool), np.ones(len(changes), bool)
            alive &= verdicts[candidate][1]
        open_rules = [c for c in hard if (alive & verdicts[c][0]).any()]
        if open_rules:
            unsure = np.flatnonzero(alive & np.any([verdicts[c][0] for c in open_rules], 0))
            rules = [(self.rows(c), *verdicts[c]) for c in open_rules]
            shares = self.workers.shares(unsure, _WORTH_SHARING)
            self.workers.map(partial(self._try, changes, rules, alive), shares)
        return np.flatnonzero(alive)

    def _try(
        self, changes: Changes, rules: list[tuple[list[Watched], Mask, Mask]], alive: Mask, some: Ints
    ) -> None:
        """Fill in the verdicts on some changes. A trial is dear to set up, so one serves while it can."""
        tried, trial = some[:0], None
        for rows, untried, may_allow in rules:
            wanted = some[alive[some] & untried[some]]
            if not len(wanted):
                continue
            if trial is None or not len(wanted) == np.sum(alive[tried] & untried[tried]) > len(tried) / 2:
                tried, trial = wanted, self.trial(changes, wanted)
            forbidden = tried[forbids(rows, trial)]
            untried[tried] = may_allow[forbidden] = alive[forbidden] = False

    def _pair(self, equations: frozenset[Candidate]) -> Changes:
        imbalance = np.sum([self._imbalance(candidate) for candidate in equations], 0)
        return self.changes.paired(imbalance * (self.changes.kind > 0))  # two flips are a move

    def _imbalance(self, candidate: Candidate) -> Ints:
        """Per change: a linear hash, modulo 2^64, of what it adds to the candidate's equations."""
        if candidate not in self._imbalances:
            random = np.random.default_rng([zlib.crc32(rule_text(r).encode()) for r in candidate.rules])
            per_decision = np.zeros(self.sample.stack.width, np.int64)
            for rows in (watched.rows for watched in self.rows(candidate)):
                if len(equations := _equations(rows)):
                    weights = (rows.forms.matrix[equations] * 1000).rint().astype(np.int64)
                    per_decision += weights.T @ random.integers(2**63, size=len(equations))
            self._imbalances[candidate] = self.changes.delta.T.astype(np.int64) @ per_decision
        return self._imbalances[candidate]

    @cached_property
    def _code(self) -> Ints:
        """Per decision: its combination of codes, such as its shift."""
        cases = self.sample.cases(self.schema.scope(self.schema.axes))
        return groups(
            [0 * cases.member, *(cases.own[axis.variable.name].values for axis in self.schema.codes[-1:])]
        )[1]

    @cached_property
    def _commonness(self) -> Floats:
        """Per decision: the log of how often its code is chosen in its instance."""
        member = np.repeat(np.arange(len(self.sample.stack)), self.sample.stack.widths)
        group = groups([member, self._code])[1]
        totals: Floats = np.log(np.bincount(group, self.sample.batch.values.sum(1)) + 0.5)
        return totals[group]

    @cached_property
    def _density(self) -> float:
        return float(self.sample.batch.values.sum() / (self.sample.stack.widths @ self.sample.present.sum(1)))

    def _odds(self, changes: Changes) -> Floats:
        """Per change: the log odds of the changed example against the real one."""
        odds = np.asarray(changes.delta.T @ self._commonness)
        # The odds of a flip are those at which as many decisions are turned on as off.
        flips = np.searchsorted(changes.kind, 1)
        sign, code = changes.delta.data[:flips], self._code[changes.delta.indices[:flips]]
        group = self.sample.studied_member[changes.example[:flips]] * (self._code.max() + 1) + code
        on, off = (np.bincount(group, sign == k) + 0.5 for k in (1, -1))
        # Or "always the most that is allowed" would be put down to a boundless liking for more.
        most = _EAGERNESS / max(1 - self._density, 1 / self.sample.stack.width)
        odds[:flips] = np.log(np.minimum(off / on, most))[group] * sign
        return odds

    def _tilt(self, candidate: Candidate, changes: Changes, odds: Floats) -> Floats:
        """The log odds that a soft rule adds: those at which violations are made as fast as mended."""
        worse, better = self.violations(candidate, changes)
        net = worse - better
        some = np.flatnonzero(net)
        flows = (
            np.exp(np.minimum(odds[some] + _LOG_ODDS[:, None] * net[some], 0)) * (net * changes.share)[some]
        )
        drift = np.array([np.bincount(changes.kind[some], flow, len(changes.examples)) for flow in flows])
        return np.asarray(_LOG_ODDS[np.argmin(np.abs(drift - 0.5), 0)][changes.kind] * net)


def _equations(rows: Rows) -> Ints:
    return np.flatnonzero((rows.low == rows.high) & (not rows.gates))
