"""The evidence for a candidate: how surprising it is, given the other rules, that the examples keep it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from unwritten.evidence.alternatives import Alternatives, Rates
from unwritten.evidence.candidate import Candidate, Demand
from unwritten.ground.rows import Floats, Ints

# The expected number of violations may be too high by this factor. That matters little where none are
# seen, but would pass for a tendency where many are.
_CAUTION = 1.25
# Bits for saying that a rule has exceptions at all, and how often.
HAS_EXCEPTIONS = 2.0
# A limit on runs causes a liking for short or long runs, so that liking explains only so much of it away.
_BEYOND_LIKINGS = 3.0
# Above this price, a rule must say more than that some people do more of one thing than others.
_ELABORATE = 7.5


@dataclass(frozen=True)
class Evidence:
    bits: float
    of_chance: float = 0  # the odds of an exception, as a share of those that chance would give
    unbroken: float = 0  # the bits that it would have without its exceptions


def weigh(candidate: Candidate, alternatives: Alternatives) -> Evidence:
    # A count of the people with some skill is the very reason for what they do more of.
    if candidate.price - candidate.nature.naming > _ELABORATE + 2 * (
        candidate.nature.kind == "some"
    ) and not (candidate.nature.is_plain or candidate.demands[0].is_ban):
        return _weighed(candidate, alternatives, alternatives.personal)
    tilted = _weighed(candidate, alternatives, alternatives.tilted)
    if not candidate.nature.is_run or alternatives.tilted is alternatives.plain:
        return tilted
    plain = _weighed(candidate, alternatives, alternatives.plain)
    return (
        plain if candidate.exceptions else replace(plain, bits=min(plain.bits, _BEYOND_LIKINGS * tilted.bits))
    )


def _weighed(candidate: Candidate, alternatives: Alternatives, rates: Rates) -> Evidence:
    nats, at_risk, undone = _surprise(candidate.demands, alternatives, rates)
    if not nats.any():
        return Evidence(0, float(candidate.exceptions > 0))
    totals = _scaled(nats, candidate, alternatives)
    kind = int(totals.argmax())  # the kind of change that sees most
    expected = min(float(totals[kind]), candidate.most)
    if not candidate.exceptions or expected <= 0:
        return Evidence(expected / math.log(2), float(candidate.exceptions > 0), expected / math.log(2))
    near = sum(math.inf if d.is_ban else int(np.sum(d.near & ~d.broken)) for d in candidate.demands)
    cases = min(max(at_risk[kind] * totals[kind] / nats[kind].sum(), near, 1), 1e9)
    if undone[kind]:  # the exceptions show how easily chance would mend one, which is otherwise a guess
        expected = min(expected, cases * math.log1p(candidate.exceptions / cases / undone[kind]))
    of_chance = candidate.exceptions / (cases * math.expm1(min(expected / cases, 30)))
    bits = bits_despite(candidate.exceptions, expected / _CAUTION, cases) - HAS_EXCEPTIONS
    return Evidence(max(bits, 0), min(of_chance, 1), expected / math.log(2))


def bits_despite(broken: float, nats: float, kept: float) -> float:
    """n KL(e || q): `kept` cases would all be kept with the surprise `nats`, but others are `broken`."""
    chance, share = -math.expm1(-nats / kept), broken / (kept + broken)
    if share >= chance:
        return 0.0
    return (nats + kept * math.log1p(-share) + broken * math.log(share / chance)) / math.log(2)


def _scaled(nats: Floats, candidate: Candidate, alternatives: Alternatives) -> Floats:
    """Per kind of change: the total over all examples.

    The examples that were not tried are taken to be like those that were, or less telling if they lie further
    from the bounds. What is scaled up leaves out the best example, since some example always reaches a bound
    that was read off them.
    """
    tried, studied = alternatives.changes.examples, alternatives.studied
    seen, best = nats.sum(1), nats.max(1)
    if tried.min() == alternatives.examples:
        return np.asarray(seen)
    near = np.sum([np.bincount(d.member, d.near, alternatives.examples) for d in candidate.demands], 0)
    scales = []
    for amounts in (np.ones(len(near)), near):
        within = np.cumsum(amounts[studied])[tried - 1]
        others = within - amounts[studied][nats.argmax(1)]
        scales.append((amounts.sum() - within).clip(0) / np.maximum(others, 1e-9))
    return np.asarray(seen + (seen - best) * np.minimum(*scales))


def _surprise(
    demands: tuple[Demand, ...], alternatives: Alternatives, rates: Rates
) -> tuple[Floats, Ints, Floats]:
    """The nats per kind of change and studied example; and per kind, the cases that it could break, and
    the flow that mends exceptions beside that which makes them. Left to chance, those two are equal.

    In a random walk that the other rules allow, a case is broken at the odds `flow out / flow back`. The flow
    back is by the changes that move the case inwards, or by another change at the site that broke it.
    """
    kind, example = alternatives.changes.kind, alternatives.changes.example
    kinds, studied = len(alternatives.changes.examples), len(alternatives.studied)
    changes, hit, inward, is_ban = [], [], [], []
    blocks: list[Ints] = []
    made, mended, exceptions = np.zeros((3, kinds))
    for demand in demands:
        found = demand.effects(
            alternatives.trial, demand.watched[alternatives.is_tried[demand.member[demand.watched]]]
        )
        breaking = np.flatnonzero(found.worsens > 0)
        if not len(breaking):
            continue
        made += np.bincount(kind[found.change[breaking]], rates.flow[found.change[breaking]], kinds)
        if (mends := found.worsens < 0).any():
            mending = found.change[mends]
            mended += np.bincount(kind[mending], rates.flow[mending], kinds)
            exceptions += np.bincount(
                np.unique(found.place[mends] * kinds + kind[mending]) % kinds, None, kinds
            )
        # A group is one case under one kind of change. Those that nothing breaks all get the number 0.
        key = found.place * kinds + kind[found.change]
        keys, group = np.unique(key[breaking], return_inverse=True)
        number = np.zeros(key.max() + 1, np.int32)
        number[keys] = np.arange(1, len(keys) + 1)
        flows = np.bincount(2 * number[key] + found.rises, rates.flow[found.change], 2 * len(keys) + 2)
        change = found.change[breaking]
        changes.append(change)
        inward.append(flows[2 * group + 2 + ~found.rises[breaking]] * (not demand.is_ban))
        hit.append(group + sum(map(len, blocks)))
        is_ban.append(np.full(len(keys), demand.is_ban))
        blocks.append(np.zeros(len(keys), np.int64))
        blocks[-1][group] = kind[change] * studied + example[change]
    if not changes:
        return np.zeros((kinds, studied)), np.zeros(kinds, np.int64), mended
    change, block = np.concatenate(changes), np.concatenate(blocks)
    hits = np.bincount(change)
    forbidden, site = np.flatnonzero(hits), alternatives.site[change]
    lost = np.bincount(alternatives.site[forbidden], rates.at_site[forbidden])[site]
    before = rates.site_total[site] + rates.back[change]
    # The logarithmic mean of a site's alternatives before and after: shares add up to log(before / after).
    at_site = lost / -np.log1p(-np.minimum(lost / before, 1 - 1e-12))
    ways_back = at_site + np.concatenate(inward)
    odds = np.bincount(np.concatenate(hit), rates.flow[change] / hits[change] / ways_back, len(block))
    # The decisions that a ban forbids could each be true on their own.
    nats = np.bincount(block, np.where(np.concatenate(is_ban), odds, np.log1p(odds)), kinds * studied)
    # A sample of the changes meets few exceptions, and each then stands for too many.
    undone = mended / made.clip(1e-12) * exceptions / (exceptions + 1)
    return nats.reshape(kinds, studied).astype(float), np.bincount(block // studied, minlength=kinds), undone
