"""Tell a rule that people slip on from a preference, and find the examples that are spoiled throughout.

Slips strike at random. So they break each rule far less often than chance would, and they do not spare one
rule while they break its neighbours again and again.
"""

import math
from collections.abc import Sequence

import numpy as np

from unwritten.evidence.candidate import Candidate
from unwritten.evidence.signals import Tally, Trial
from unwritten.evidence.weighing import Evidence
from unwritten.grammar import prices
from unwritten.grammar.groups import Groups
from unwritten.grammar.productions.bans import RECURRING
from unwritten.ground.rows import Mask
from unwritten.learning.hard.selection import MARGIN, Selection
from unwritten.learning.hard.study import Study

# No rule is broken more often than the first figure, beside what chance would give. One that is the only
# rule with exceptions stays below the second, and those that bear each other out below the third.
_MOST_OF_CHANCE, _ALONE, _TELLING = 0.35, 0.07, 0.2
# Rules that are taken as hard leave chance fewer ways to break each other, so that share rises. Without this
# allowance they would turn from hard to soft and back in each round.
_ONCE_HARD = 1.3
# Outside a roster's history, slips strike some examples only, and a rule stays below this.
_OFTEN = 0.3
# "Exactly one" and "at most one" are rules below this, even alone.
_PLAIN = 0.1
# Unless three rules bear each other out, a rule is broken in at most this share of its cases; or in the
# second, of one or two examples.
_SELDOM = 0.015, 0.005
# That every slip spared the rules which are never broken is a surprise of at most so many nats; and with one
# or two examples.
_SPARED = 3.0, 1.0
# Without other rules to show that people slip, "exactly" may fall short in only this share of its cases.
_SHORT = 0.06
# Among many narrow rules a few always come close to holding, so one with exceptions must pay so many times,
# unless it is simple and another of its kind does, or any three do.
_AMPLE = 1.5
_BEYOND_DOUBT = 8.0
# A slip changes this many decisions at most: two games exchange their home teams, say.
_SLIP, _SLIP_ENTRIES = 8, 6000
# Slips explain a rule's exceptions if this share of them spare the unbroken rules, or if luck would.
_SPARING, _LUCK = 0.6, 0.01
# So few exceptions need no explanation.
_STRAY = 2
# Examples are set aside only if this many, and this share, are left.
FEWEST_CLEAN, CLEAN_SHARE = 8, 0.25
# An example is spoiled throughout if less than this share of its groups have the count that others always do.
_GROSS = 0.75


def slipped_on(selection: Selection, is_noisy: bool) -> set[Candidate]:
    """The accepted rules with exceptions that are rules all the same. `is_noisy` if slips are known of."""
    suspects = _explained(selection, _suspects(selection))
    # Nobody would rather be in one place at a time; that is a rule or nothing.
    basic = {c for c, e in suspects.items() if _is_basic(c) and e.bits >= _BEYOND_DOUBT * (c.price + MARGIN)}
    plain = {
        c
        for c, e in suspects.items()
        if _is_basic(c) and _share_broken(c) <= _SHORT and e.of_chance <= _PLAIN
    }
    telling = [c for c, e in suspects.items() if _is_telling(c, e, selection) and not _falls_short(c, _SHORT)]
    telling = [c for c in telling if c.price <= prices.SIMPLE or c.era or c.nature.is_structural]
    seldom = [c for c in telling if _share_broken(c) <= _SELDOM[len(selection.study.sample) < RECURRING]]
    # One swap breaks two rules, which then do not bear each other out.
    is_borne_out = len(telling) + (len(seldom) > 1) > 2 and sum(c.exceptions for c in telling) > _STRAY
    if not (is_noisy or basic or is_borne_out or any(c.nature.is_excused for c in suspects)):
        return plain | {c for c in seldom if suspects[c].of_chance <= _ALONE and not _falls_short(c, 0)}
    if selection.study.schema.is_history:
        return {
            c
            for c, e in suspects.items()
            if not (selection.is_beyond_slips(c, e) or _falls_short(c, 2 * _SHORT))
        }
    return (
        basic
        | plain
        | {c for c, e in suspects.items() if e.of_chance <= (_ALONE if c.nature.is_fitted else _OFTEN)}
    )


def _is_telling(rule: Candidate, evidence: Evidence, selection: Selection) -> bool:
    return evidence.of_chance <= _TELLING * (1 if rule in selection.soft else _ONCE_HARD)


def _suspects(selection: Selection) -> dict[Candidate, Evidence]:
    found = {c: e for c, e in selection.accepted.items() if c.exceptions and e.of_chance <= _MOST_OF_CHANCE}
    # Someone who seldom does something has a habit. A rule of their own is all but never broken.
    found = {c: e for c, e in found.items() if c.nature.kind != ("ban", True) or c.exceptions <= _STRAY}
    ample = [c for c, e in found.items() if e.bits >= _AMPLE * (c.price + MARGIN)]
    simple = [c for c in ample if c.price <= prices.SIMPLE]
    kinds = {c.nature.kind for c in (found if len(simple) > _STRAY else simple)}
    return {
        c: e
        for c, e in found.items()
        if c in ample or (c.nature.kind in kinds and (c.price <= prices.SIMPLE or c.nature.is_plain))
        if c in ample or e.of_chance <= _TELLING or (c.price <= prices.ODD and not _is_usual_total(c))
    }


def _is_usual_total(rule: Candidate) -> bool:
    """Where work is shared fairly, people's totals pile up without any limit."""
    return rule.nature.is_total and rule.nature.is_fitted


def _explained(selection: Selection, suspects: dict[Candidate, Evidence]) -> dict[Candidate, Evidence]:
    """Those whose exceptions slips could have made, given that the other rules have none."""
    if not suspects:
        return {}
    spared = [c for c in selection.hard if not (c.exceptions or _is_firm(c) or c.nature.is_plain)]
    # The more rules have exceptions, the likelier it is that a few are simply held dearer.
    exposure = sum(selection.accepted[c].bits for c in spared) / max(len(suspects) / 2 - 1, 1)
    slips = sum(c.exceptions for c in suspects)
    surprise = slips * math.log1p(exposure / sum(e.unbroken for e in suspects.values()))
    shares = _sparing(selection, list(suspects))
    return {
        c: e
        for (c, e), share in zip(suspects.items(), shares, strict=True)
        if _is_basic(c) or c.nature.is_excused or surprise <= _SPARED[len(selection.study.sample) < RECURRING]
        if share >= _SPARING or share**c.exceptions >= _LUCK or c.exceptions <= _STRAY or c.nature.is_excused
    }


def _is_firm(rule: Candidate) -> bool:
    """Nobody slips into two places at once, or into a post that they may not hold."""
    return rule.nature.is_structural or rule.demands[0].is_ban


def _share_broken(rule: Candidate) -> float:
    rows = len(rule.demands[0].signal.true) if isinstance(rule.demands[0].signal, Tally) else 0
    return rule.exceptions / (
        rows if rule.demands[0].is_ban and rows else sum(len(d.cases) for d in rule.demands)
    )


def _is_basic(rule: Candidate) -> bool:
    """One, or at most one, for every object or pair of objects."""
    is_one = rule.nature.is_structural and bool((rule.demands[0].high == 1).all())
    return is_one and rule.price < prices.ODD - 1 and not _falls_short(rule, _SHORT)


def convicts(rule: Candidate, evidence: Evidence) -> bool:
    """The examples that break this rule may be set aside. To do so for a doubtful one would prove it."""
    is_sure = evidence.bits >= (_BEYOND_DOUBT if rule.nature.is_fitted else _AMPLE * 2) * (
        rule.price + MARGIN
    )
    return bool(rule.exceptions) and not rule.era and is_sure


def _falls_short(rule: Candidate, share: float) -> bool:
    """It says "exactly" and is missed on one side only, in more than this share of its cases: a range?"""
    demand = rule.demands[0]
    is_one_sided = (demand.values >= demand.low).all() or (demand.values <= demand.high).all()
    is_exact = bool((demand.low == demand.high).all()) and not rule.nature.is_excused
    return bool(is_exact and is_one_sided and demand.broken.mean() > share)


def _sparing(selection: Selection, suspects: Sequence[Candidate]) -> list[float]:
    """Per suspect: of the slips that break it, the share that break no limit which is never broken."""
    changes = selection.study.neighbourhood.changes
    is_slip = changes.per_kind(changes.sizes) <= _SLIP * changes.per_kind()
    slips = changes.thinned(_SLIP_ENTRIES, np.flatnonzero(is_slip[changes.kind]))
    trial, kind = Trial(slips.delta), 2 * slips.kind + (slips.delta.sum(0) > 0)  # on and off are two kinds
    impossible, unspared = np.zeros((2, len(slips)), bool)
    for rule in (*selection.given, *selection.hard):
        if not rule.exceptions:
            (impossible if _is_firm(rule) else unspared)[rule.forbids(trial)] = True
    shares = []
    for suspect in suspects:
        strikes = suspect.forbids(trial) & ~impossible
        shares.append(
            float(np.max(np.bincount(kind, strikes & ~unspared, 1) / (np.bincount(kind, strikes, 1) + 1)))
        )
    return shares


def unspoiled(study: Study) -> Mask:
    """Per example: it has the counts that many have in every group, or comes near them."""
    examples, kept = len(study.sample), np.ones(len(study.sample), bool)
    for keys, price in study.vocabulary.groupings if examples > FEWEST_CLEAN else ():
        if not all(key.axis for key in keys) or not 0 < len(keys) < len(study.schema.axes):
            continue
        groups = Groups(study.vocabulary, keys, price)
        values, sizes = groups.tally().values, np.bincount(groups.member, minlength=examples)
        above, below = (np.bincount(groups.member, some, examples) for some in (values > 1, values < 1))
        is_clean = (above + below == 0) & (sizes > 3)
        if is_clean.sum() >= max(FEWEST_CLEAN, CLEAN_SHARE * examples):
            is_gross = (above > 0) & (below > 0) & (above + below > (1 - _GROSS) * sizes)
            kept &= is_clean if is_gross.sum() >= 0.1 * examples else True
    return kept
