"""Put one candidate in the place of rules that say the same at greater length."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from unwritten.evidence.candidate import Candidate, Demand
from unwritten.evidence.changes import Changes, joined
from unwritten.evidence.signals import Trial
from unwritten.evidence.weighing import Evidence, weigh
from unwritten.learning.hard.selection import MARGIN, TENDENCY, Selection
from unwritten.rules.syntax import Comparator, Compare

# Changes that only one rule forbids, on which stand-ins for it are tried.
_WITNESSES = 60
# A stand-in forbids at least this share of them.
_COVERED = 0.6
# A rule gives way to a weaker one, up to so many bits dearer, if the difference has less evidence than this.
_LEEWAY, _UNPROVEN = 2.0, 7.0
# A rule without exceptions is preferred by so many bits to one with one, and again as they double.
_EXCEPTION = 8.0
# Half of an "exactly" needs this many bits of its own.
_HALF = 3.0
# Two rules say the same if they differ on less than this share of the changes that one forbids.
_UNLIKE = 0.15
# About so many decisions are tied together.
_BUNDLE = 2.5


def simplify(selection: Selection, candidates: Sequence[Candidate]) -> bool:
    """Make the exchanges that shorten the description. Returns whether there was one."""
    # That an "exactly" is only ever missed on one side does not make it an "at most".
    rules = [c for c in selection.hard if not (c.era or (c.exceptions and c.nature.grain))]
    witnesses = [_witnesses(rule, selection) for rule in rules]
    counts = np.array([len(some) for some in witnesses])
    if not counts.any():
        return False
    trial, owner = Trial(joined(witnesses).delta), np.repeat(np.arange(len(rules)), counts)
    cost = partial(_cost, is_slippery=selection.is_slippery)
    dearest, offers = max(map(cost, rules)) - MARGIN + _LEEWAY + 2, []
    stronger = []
    for candidate in candidates:
        is_spare = candidate not in selection.accepted and not (
            candidate.exceptions or candidate.nature.is_tentative
        )
        seen = selection.last_seen.get(candidate)
        # With evidence of its own it forbids more than the rules do, which must then be proven.
        proven = selection.gain(candidate, seen) + candidate.price if seen and seen.bits > 1 else 0
        if is_spare and seen and (candidate.price <= dearest if seen.bits <= 1 else proven > 0):
            hit = np.bincount(owner, candidate.forbids(trial, roughly=True), len(rules))
            is_covered = (hit >= _COVERED * counts) & (counts > 0)
            covered = [rule for rule, is_it in zip(rules, is_covered, strict=True) if is_it]
            covered = [
                rule for rule in covered if not rule.exceptions or rule.nature.kind == candidate.nature.kind
            ]
            if any(rule.nature.is_plain and candidate.nature.grain < rule.nature.grain for rule in covered):
                continue  # a total would say the same as one shift's cover only beside the others'
            saving = sum(map(cost, covered)) - candidate.price - MARGIN
            if seen.bits > 1:
                whole = [
                    rule
                    for rule, n, of in zip(rules, hit, counts, strict=True)
                    if rule in covered and n == of
                ]
                if whole and proven > candidate.price - sum(rule.price for rule in whole):
                    stronger.append((proven - candidate.price, candidate, whole))
                continue
            if covered and candidate.price > max(map(cost, covered)) - MARGIN + (
                _LEEWAY if len(covered) == 1 else 1
            ):
                continue
            is_weaker = (hit < counts)[is_covered].any() or any(_is_part(candidate, rule) for rule in covered)
            is_weaker &= candidate.demands[0].is_ban or not any(rule.demands[0].is_ban for rule in covered)
            if saving > 0 or (saving > -_LEEWAY and is_weaker):
                offers.append((saving, candidate, covered))
        if selection.effort.expired:
            return False
    changed = False
    for _, candidate, whole in sorted(stronger, key=lambda offer: -offer[0]):
        if all(rule in selection.accepted for rule in whole):
            changed |= _strengthened(selection, candidate, whole)
    for _, candidate, covered in sorted(offers, key=lambda offer: -offer[0]):
        if not selection.effort.expired and all(rule in selection.accepted for rule in covered):
            changed |= _exchanged(selection, candidate, covered)
    return changed


def loosen(selection: Selection) -> None:
    """Only one half of an "exactly" is a rule if chance would keep the other, or if most slips break it."""
    for rule in (c for c in selection.hard if not c.nature.is_excused):
        (whole, *_), (demand, *_) = rule.rules, rule.demands
        is_equation = isinstance(whole.body, Compare) and whole.body.operators == ("=",)
        if (
            not is_equation
            or rule.nature.is_structural
            or rule.nature.is_plain
            or len(rule.rules) > 1
            or selection.effort.expired
        ):
            continue
        assert isinstance(whole.body, Compare)
        others, far = selection.alternatives(without=rule), np.full(len(demand.cases), np.inf)
        signs: dict[Comparator, Demand] = {"<=": replace(demand, low=-far), ">=": replace(demand, high=far)}
        halves = [
            replace(
                rule, rules=(replace(whole, body=replace(whole.body, operators=(sign,))),), demands=(half,)
            )
            for sign, half in signs.items()
        ]
        seen = {half: weigh(half, others) for half in halves}
        less, more = sorted(halves, key=lambda half: seen[half].bits)
        is_half = seen[less].bits < _HALF < rule.price + MARGIN < seen[more].bits
        if not is_half and selection.is_slippery:
            more, less = sorted(halves, key=lambda half: seen[half].of_chance)
            is_half = seen[less].of_chance > TENDENCY and selection.gain(more, seen[more]) > 0
        if is_half:
            selection.accepted = {more if c is rule else c: e for c, e in selection.accepted.items()}


def uncover(selection: Selection) -> None:
    """Accept the bans that are hidden by rules which tie decisions together.

    Decisions that are tied can only move together, as no small change does. But each bundle could still
    have fallen under a ban, so the ban keeps a part of the evidence that it has without those rules.
    """
    loose = [c for c in (*selection.given, *selection.hard) if not c.nature.ties]
    bans = [c for c, e in selection.last_seen.items() if c.demands[0].is_ban and not (c.exceptions or c.era)]
    bans = [c for c in bans if c not in selection.accepted and not c.nature.is_tentative]
    while len(loose) < len(selection.given) + len(selection.hard) and bans and not selection.effort.expired:
        alternatives = selection.study.neighbourhood.allowed(tuple(loose))
        found = {c: Evidence(weigh(c, alternatives).bits / _BUNDLE) for c in bans}
        if not (bans := [c for c in bans if selection.gain(c, found[c]) > 0]):
            return
        bans.remove(best := max(bans, key=lambda c: selection.gain(c, found[c])))
        if selection.can_be_broken(best, selection.hard):
            selection.accept(best, found[best])
            loose.append(best)
            for tie in (c for c in selection.hard if c.nature.ties):  # it may have been the ban's shadow
                if not (evidence := selection.evidence_for(tie)).bits and not selection.can_be_broken(
                    tie, selection.hard
                ):
                    selection.drop(tie, evidence)


def _cost(rule: Candidate, is_slippery: bool) -> float:
    """Of stating the rule, and of naming its exceptions, unless most rules have some."""
    return rule.price + MARGIN + _EXCEPTION * math.log2(rule.exceptions + 1) * (not is_slippery)


def _is_part(candidate: Candidate, rule: Candidate) -> bool:
    """It limits the same count in at most half of the cases, such as for one shift."""
    is_same = rule.nature.is_plain and rule.nature.is_fitted and candidate.nature.stem == rule.nature.stem
    return is_same and 2 * len(candidate.demands[0].cases) <= len(rule.demands[0].cases)


def _witnesses(rule: Candidate, selection: Selection) -> Changes:
    others = selection.alternatives(without=rule, is_tilted=False)
    own = np.flatnonzero(rule.forbids(others.trial, roughly=True))
    return others.changes.take(own[np.linspace(0, len(own) - 1, min(len(own), _WITNESSES)).astype(int)])


def _strengthened(selection: Selection, candidate: Candidate, rules: Sequence[Candidate]) -> bool:
    """Put the candidate in the place of rules that it implies, if what it adds pays for the difference."""
    rules = [
        rule for rule in rules if not (rule.nature.is_plain or rule.nature.is_structural or rule.exceptions)
    ]
    added = selection.evidence_for(candidate)
    if not rules or selection.gain(candidate, added) + min(sum(r.price for r in rules), candidate.price) <= 0:
        return False
    for rule in rules:
        selection.drop(rule, Evidence(0))
    selection.accept(candidate, selection.evidence_for(candidate))
    return True


def _exchanged(selection: Selection, candidate: Candidate, rules: Sequence[Candidate]) -> bool:
    """Accept the candidate and drop those of the rules that it makes needless, if that saves bits."""
    before, needless = dict(selection.accepted), {}
    selection.accepted[candidate] = Evidence(max(before[rule].bits for rule in rules))
    saving = -candidate.price - MARGIN
    for rule in rules:
        evidence = selection.evidence_for(rule)
        if evidence.bits < rule.price + MARGIN and not selection.is_needed(rule, evidence):
            # What a rule forbids beyond its stand-in must be proven by itself, since a false rule is worse
            # than a missing one.
            is_unproven = (evidence.bits > 1 or _is_part(candidate, rule)) and evidence.bits < _UNPROVEN
            is_unproven &= not rule.nature.is_whole
            saving += _cost(rule, selection.is_slippery) + (_LEEWAY if is_unproven else -evidence.bits)
            needless[rule] = evidence
            del selection.accepted[rule]
    if saving <= 0:
        selection.accepted = before
        return False
    selection.last_seen |= needless
    # The candidate takes the place of the first rule that it replaces.
    order = [candidate if rule is next(iter(needless)) else rule for rule in before]
    selection.accepted = {rule: selection.accepted[rule] for rule in order if rule in selection.accepted}
    return True


def restate(selection: Selection, candidates: Sequence[Candidate]) -> None:
    """Say "at least one senior", not "at most two others", which a shift that is left short also keeps."""
    if not selection.is_slippery:
        return
    floors = [c for c in candidates if c.nature.kind == "some" and c.is_floor and not c.era]
    for rule in [c for c in selection.hard if c.nature.kind == "some" and c.is_ceiling and not c.era]:
        alternatives = selection.alternatives(without=rule)
        ours, cases = rule.forbids(alternatives.trial), len(rule.demands[0].cases)
        rivals = [c for c in floors if len(c.demands[0].cases) == cases]
        for rival in sorted(rivals, key=lambda c: c.price):
            theirs = rival.forbids(alternatives.trial)
            if rival.price > rule.price + _LEEWAY or np.sum(ours & ~theirs) >= _UNLIKE * ours.sum():
                continue
            is_same = np.sum(theirs & ~ours) < _UNLIKE * ours.sum()
            if is_same or weigh(rival, alternatives).bits > selection.accepted[rule].bits:
                selection.accepted = {rival if c is rule else c: e for c, e in selection.accepted.items()}
                break
