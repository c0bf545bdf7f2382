"""A rule that the examples keep, or nearly keep, before its evidence is known."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.evidence.sample import Table
from unwritten.evidence.signals import Signal, Trial, grounded
from unwritten.ground.grounder import ground
from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask, excess
from unwritten.rules.syntax import Aggregate, Attribute, Compare, Rule
from unwritten.rules.walk import descendants


@dataclass(frozen=True)
class Effects:
    """An entry for each case and each change that alters it."""

    place: Ints  # among the demand's cases
    change: Ints
    rises: Mask
    worsens: Floats  # by how much further the case is broken; negative where it is mended


@dataclass(frozen=True, eq=False)
class Demand:
    """`low <= signal <= high` in some of the signal's cases."""

    signal: Signal
    cases: Ints
    member: Ints  # per case: its example
    low: Floats  # per case
    high: Floats
    step: float = 1  # about the most that one decision adds
    reach: float = 0  # the most that one decision adds by making a premise true
    is_ban: bool = False  # each case stands for many decisions, each of which is an exception if true

    @staticmethod
    def of(
        signal: Signal,
        cases: Ints,
        member: Ints,
        low: Floats | float,
        high: Floats | float,
        step: float = 1,
        reach: float = 0,
    ) -> "Demand":
        lows, highs = (np.broadcast_to(np.asarray(bound, float), len(cases)) for bound in (low, high))
        return Demand(signal, cases, member, lows, highs, step, reach)

    @cached_property
    def values(self) -> Floats:
        return self.signal.values[self.cases]

    @property
    def slack(self) -> Floats:
        return np.minimum(self.values - self.low, self.high - self.values)

    @cached_property
    def broken(self) -> Mask:
        return self.slack < -TOLERANCE

    @cached_property
    def near(self) -> Mask:
        """Per case: it is broken, or within one step of being so."""
        return self.slack < self.step - TOLERANCE

    @property
    def breakable(self) -> Mask:
        """Per case: some choice of the table's rows would break it."""
        least, most = (end[self.cases] for end in self.signal.extremes)
        return (least < self.low - TOLERANCE) | (most > self.high + TOLERANCE)

    def where(self, kept: Mask) -> "Demand":
        parts = {name: getattr(self, name)[kept] for name in ("cases", "member", "low", "high")}
        return replace(self, **parts)

    @cached_property
    def watched(self) -> Ints:
        """The cases that one decision could break."""
        return np.flatnonzero(self.slack < max(self.step, self.reach) - TOLERANCE)

    def effects(self, trial: Trial, some: Ints | None = None) -> Effects:
        """On some of the cases, or on all."""
        if some is None:
            some = np.arange(len(self.cases))
            which, change, step = Signal.entries(self.signal, trial, self.cases)
        else:
            which, change, step = self.signal.entries(trial, self.cases[some])
        values, low, high = self.values[some], self.low[some], self.high[some]
        worsens = excess(values[which] + step, low[which], high[which])
        if self.broken.any():
            worsens -= excess(values, low, high)[which]
            worsens[np.abs(worsens) <= TOLERANCE] = 0
        return Effects(some[which], change, step > 0, worsens)


@dataclass(frozen=True)
class Nature:
    """What a rule's derivation says about it, beside its price."""

    kind: Hashable = None  # its production. Once one of a kind is a rule, others are likelier
    stem: Hashable = None  # the quantity that it bounds; a second bound need not pay for that again
    stem_price: float = 0
    twin: Hashable = None  # shared by two rules that are likelier both than either alone
    naming: float = 0  # the part of its price that names people, and makes it no more elaborate
    is_plain: bool = False  # a count of decisions and no more; these are chosen first
    is_structural: bool = False  # "exactly" or "at most one": part of what a solution is
    is_total: bool = False  # it adds up the whole horizon, so what it implies depends on the horizon's length
    grain: int = 0  # of an exact bound: the keys of its groups. Finer groups say more than their total
    is_run: bool = False  # a liking for short or long runs explains it away only in part
    ties: bool = False  # one decision calls for others, so that few can change alone
    is_fitted: bool = False  # its bound was read off the examples
    is_whole: bool = False  # people state it as one rule, though not each part of it is proven
    is_excused: bool = False  # it falls short where someone is briefly away
    is_tentative: bool = False  # it can only be a hunch

    @property
    def production(self) -> Hashable:
        """Its kind, without the details that some productions add to it."""
        return self.kind[0] if isinstance(self.kind, tuple) else self.kind


@dataclass(frozen=True)
class Era:
    """A rule has held since this date, or since the example with this number."""

    since: float
    before: Rule | None = None  # what held until then, if anything
    demand: Demand | None = None  # of that rule


@dataclass(frozen=True, eq=False)
class Candidate:
    """Rules that stand or fall together, such as the two diagonals; most often one."""

    rules: tuple[Rule, ...]
    demands: tuple[Demand, ...]
    price: float  # bits to single it out among all that are tried
    nature: Nature = Nature()
    most: float = math.inf  # the violations that the pile-up at its bound lets one expect
    era: Era | None = None
    wish: Rule | None = None  # the same for more cases, in which it is only a preference

    @cached_property
    def exceptions(self) -> int:
        return sum(int((d.values if d.is_ban else d.broken).sum()) for d in self.demands)

    @cached_property
    def is_floor(self) -> bool:
        """It has no upper bound."""
        return bool(np.isinf(self.demands[0].high).all())

    @cached_property
    def is_ceiling(self) -> bool:
        """It has no lower bound."""
        return bool(np.isinf(self.demands[0].low).all())

    @cached_property
    def limits(self) -> set[str]:
        """The columns that bound its quantity."""
        body = self.rules[0].body
        sides = body.operands[1:] if isinstance(body, Compare) else ()
        facts = (side for side in sides if not any(isinstance(n, Aggregate) for n in descendants(side)))
        return {node.name for side in facts for node in descendants(side) if isinstance(node, Attribute)}

    def exceptions_in(self, examples: int) -> Floats:
        counts = [np.bincount(d.member, d.values if d.is_ban else d.broken, examples) for d in self.demands]
        return np.asarray(np.sum(counts, 0), float)

    @property
    def in_force(self) -> tuple[Demand, ...]:
        """Its demands, and those of the rule that it took the place of."""
        return (*self.demands, self.era.demand) if self.era and self.era.demand else self.demands

    def violations(self, trial: Trial) -> tuple[Floats, Floats]:
        """Per change: how many cases it makes worse, and how many better."""
        worse, better = np.zeros((2, trial.size))
        for found in (demand.effects(trial, demand.watched) for demand in self.in_force):
            worse += np.bincount(found.change[found.worsens > 0], minlength=trial.size)
            better += np.bincount(found.change[found.worsens < 0], minlength=trial.size)
        return worse, better

    def forbids(self, trial: Trial, roughly: bool = False) -> Mask:
        """Per change: it breaks a case, or breaks it further. `roughly` looks only at cases near a bound."""
        forbidden = np.zeros(trial.size, bool)
        for found in (d.effects(trial, d.watched if roughly else None) for d in self.in_force):
            forbidden[found.change[found.worsens > 0]] = True
        return forbidden


def demand_of(rule: Rule, table: Table) -> Demand:
    """Any rule, through the grounder."""
    rows = ground(rule, table.sample.stack)
    step = float(np.abs(rows.forms.matrix.data).max(initial=1))
    cases = np.arange(len(rows.low))
    demand = Demand(grounded(rows, table), cases, rows.member[rows.case], rows.low, rows.high, step)
    allows_none = not rows.gates and bool(((rows.high == 0) & (rows.low < 0)).all())
    return replace(demand, is_ban=allows_none and bool((rows.forms.matrix.data == 1).all()))


def stated(rule: Rule, table: Table) -> Candidate:
    """A rule that a person wrote, however the examples stand to it."""
    return Candidate((rule,), (demand_of(rule, table),), 0, Nature(is_run=True))
