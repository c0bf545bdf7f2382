"""The changes that a set of rules allows, and how likely each is without any further rule."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from unwritten.ground.arrays import groups
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Rows
from unwritten.learning.candidates.candidate import Candidate
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.changes import Changes, small_changes
from unwritten.learning.default.effects import effects
from unwritten.rules.printer import rule_text

# Changed decisions, of each kind, that every candidate is scored on.
_ENTRIES = 16_000
# Changes are paired up once the rules allow fewer than this share of them singly.
_SCARCE = 0.05
# The odds against a violation of a soft rule are fitted among these.
_ODDS = np.geomspace(0.005, 1, 24)


@dataclass(frozen=True, eq=False)
class Rates:
    """Of a random walk over solutions that moves by the changes (Metropolis)."""

    forth: Floats  # per change
    back: Floats  # of undoing it
    flow: Floats  # `forth`, times the changes that it stands for
    at_site: Floats  # `forth`, times the alternatives that it stands for
    site_total: Floats  # per site


@dataclass(frozen=True, eq=False)
class Alternatives:
    """All kinds of change in one matrix. A *block* is one kind in one studied example."""

    delta: csr_array
    layer: Ints
    block: Ints
    site: Ints
    examples: Ints  # per kind: how many studied examples it was tried on
    plain: Rates  # given how common each code is
    tilted: Rates  # given the soft rules too


class Neighbourhood:
    """Remembers which changes each rule forbids, so that any set of rules is quick to apply."""

    def __init__(self, schema: Schema, seed: int) -> None:
        self.schema, self.sample = schema, schema.sample
        self.kinds = small_changes(schema, seed)
        self._rows: dict[Candidate, list[Rows]] = {}
        self._forbidden: dict[tuple[Candidate, Changes], NDArray[np.int8]] = {}  # -1: not yet known
        self._imbalances: dict[Candidate, list[NDArray[np.uint64]]] = {}
        self._pairs: dict[tuple[int, frozenset[Candidate]], Changes] = {}

    def allowed(self, hard: Sequence[Candidate], soft: Sequence[Candidate] = ()) -> Alternatives:
        equations = frozenset(c for c in hard if any(len(_equations(rows)) for rows in self.rows(c)))
        kinds = []
        for number, kind in enumerate(self.kinds):
            kinds.append(kept := self._kept(kind, hard))
            if equations and number and len(kept) < _SCARCE * len(kind):
                kinds.append(self._kept(self._paired(number, equations), hard))
        flips = kinds[0]
        kinds = [kind.thinned(_ENTRIES) for kind in kinds if len(kind)] or [flips]
        odds = [self._odds(kind, flips) for kind in kinds]
        tilts = [
            o + sum((self._tilt(c, kind, o) for c in soft), 0.0) for kind, o in zip(kinds, odds, strict=True)
        ]
        studied = len(self.sample.studied_layer)
        block = np.concatenate([k * studied + kind.example for k, kind in enumerate(kinds)])
        sites = np.concatenate([kind.site for kind in kinds])
        site = np.cumsum((np.diff(sites, prepend=-1) != 0) | (np.diff(block, prepend=-1) != 0)) - 1
        share, reach = (
            np.concatenate([kind.share for kind in kinds]),
            np.concatenate([kind.reach for kind in kinds]),
        )

        def rates(log_odds: list[Floats]) -> Rates:
            ratio = np.concatenate(log_odds).clip(-30, 30)
            forth, back = np.exp(np.minimum(ratio, 0)), np.exp(np.minimum(-ratio, 0))
            return Rates(
                forth, back, forth * share, forth * reach, np.bincount(site, forth * reach).astype(float)
            )

        delta = hstack([kind.delta for kind in kinds], "csc").tocsr()
        layer = self.sample.studied_layer[block % studied]
        return Alternatives(
            delta, layer, block, site, np.array([k.examples for k in kinds]), rates(odds), rates(tilts)
        )

    def rows(self, candidate: Candidate) -> list[Rows]:
        if candidate not in self._rows:
            self._rows[candidate] = [ground(rule, self.sample.stack) for rule in candidate.rules]
        return self._rows[candidate]

    def violations(self, candidate: Candidate, changes: Changes) -> tuple[Floats, Floats]:
        """Per change: how many of the candidate's rows it makes worse, and how many better."""
        worse, better = np.zeros((2, len(changes)))
        delta, layer = changes.delta.tocsr(), self.sample.studied_layer[changes.example]
        for rows in self.rows(candidate):
            found = effects(rows, self.sample.studied_values, delta, layer)
            worse += np.bincount(found.change[found.worsens > 0], minlength=len(changes))
            better += np.bincount(found.change[found.worsens < 0], minlength=len(changes))
        return worse, better

    def _kept(self, kind: Changes, hard: Sequence[Candidate]) -> Changes:
        alive = np.arange(len(kind))
        for candidate in hard:
            known = self._forbidden.setdefault((candidate, kind), np.full(len(kind), -1, np.int8))
            if len(unknown := alive[known[alive] < 0]):
                known[unknown] = self.violations(candidate, kind.take(unknown))[0] > 0
            alive = alive[known[alive] == 0]
        return kind.take(alive)

    def _paired(self, number: int, equations: frozenset[Candidate]) -> Changes:
        if (number, equations) not in self._pairs:
            imbalance = np.sum([self._imbalance(candidate)[number] for candidate in equations], 0, np.uint64)
            self._pairs[number, equations] = self.kinds[number].paired(imbalance)
        return self._pairs[number, equations]

    def _imbalance(self, candidate: Candidate) -> list[NDArray[np.uint64]]:
        """Per kind and change: a linear hash, modulo 2^64, of what it adds to the candidate's equations."""
        if candidate not in self._imbalances:
            random = np.random.default_rng([zlib.crc32(rule_text(rule).encode()) for rule in candidate.rules])
            per_decision = np.zeros(self.sample.stack.width, np.int64)
            for rows in self.rows(candidate):
                if len(equations := _equations(rows)):
                    weights = (rows.forms.matrix[equations] * 1000).rint().astype(np.int64)
                    per_decision += weights.T @ random.integers(2**63, size=len(equations))
            self._imbalances[candidate] = [
                (k.delta.T.astype(np.int64) @ per_decision).view(np.uint64) for k in self.kinds
            ]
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
        return np.log(np.bincount(group, self.sample.batch.values.sum(1)) + 0.5)[group]

    def _odds(self, kind: Changes, flips: Changes) -> Floats:
        """Per change: the log odds of the changed example against the real one."""
        if not len(kind) or np.diff(kind.delta.indptr).max() > 1:
            return np.asarray(kind.delta.T @ self._commonness)
        # The odds of a flip are those at which as many decisions are turned on as off.
        codes = self._code.max() + 1

        def group(changes: Changes) -> Ints:
            return self.sample.studied_member[changes.example] * codes + self._code[changes.delta.indices]

        size = len(self.sample.stack) * codes
        on, off = (np.bincount(group(flips), flips.delta.data == sign, size) + 0.5 for sign in (1, -1))
        return np.asarray(np.log(off / on)[group(kind)] * kind.delta.data)

    def _tilt(self, candidate: Candidate, kind: Changes, odds: Floats) -> Floats:
        """The log odds that a soft rule adds: those at which its violations are made as fast as they are mended."""
        worse, better = self.violations(candidate, kind)
        net = worse - better
        some = np.flatnonzero(net)
        rates = np.exp(np.minimum(odds[some] + np.log(_ODDS)[:, None] * net[some], 0))
        drift = rates @ (net * kind.share)[some] - 0.5
        return np.log(_ODDS[np.argmin(np.abs(drift))]) * net


def _equations(rows: Rows) -> Ints:
    return np.flatnonzero((rows.low == rows.high) & (not rows.gates))
