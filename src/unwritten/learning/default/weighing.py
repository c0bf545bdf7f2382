"""The evidence for a candidate: how surprising it is, given the other rules, that the examples keep it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.candidates.candidate import Candidate, Trait, Watched
from unwritten.learning.codes import log_binomial
from unwritten.learning.default.alternatives import Alternatives, Rates
from unwritten.learning.default.effects import effects
from unwritten.learning.sample import Sample

# A rule that is broken at least this often, beside what chance would give, is only a tendency.
_TENDENCY = 0.05
# The expected number of violations may be too high by this factor. That matters little where none are
# seen, but would pass for a tendency where many are. The second is for a bound that was not read off the
# examples, and is broken less than once in each.
_CAUTION, _LESS_CAUTION = 2.0, 1.5
# A limit on runs causes a liking for short or long runs, so that liking explains only so much of it away.
_BEYOND_LIKINGS = 3.0


@dataclass(frozen=True)
class Evidence:
    bits: float  # net of the cost of naming its violations
    of_chance: float = 0  # its violations, as a share of those that chance would give

    @property
    def is_tendency(self) -> bool:
        return self.of_chance > _TENDENCY


def weigh(candidate: Candidate, alternatives: Alternatives, sample: Sample) -> Evidence:
    tilted = _weighed(candidate, alternatives, alternatives.tilted, sample)
    if Trait.RUN not in candidate.traits or alternatives.tilted is alternatives.plain:
        return tilted
    plain = _weighed(candidate, alternatives, alternatives.plain, sample)
    return (
        replace(plain, bits=min(plain.bits, _BEYOND_LIKINGS * tilted.bits))
        if not candidate.broken.any()
        else plain
    )


def _weighed(candidate: Candidate, alternatives: Alternatives, rates: Rates, sample: Sample) -> Evidence:
    studied = len(sample.studied_layer)
    nats = _surprise(candidate.tight, alternatives, rates, sample).reshape(-1, studied)  # (kinds, examples)
    everywhere = _scaled(nats, np.ones(len(sample), bool), candidate, alternatives, sample)
    if not candidate.broken.any():
        return Evidence(everywhere / math.log(2))
    # Either violations fall anywhere, at a lower rate than chance; or some examples are spoiled throughout.
    broken = candidate.broken.sum()
    caution = _CAUTION if Trait.FITTED in candidate.traits or broken > len(sample) else _LESS_CAUTION
    expected = everywhere / caution
    scattered = expected - broken * (1 + math.log(expected / broken)) if expected > broken else 0
    naming = log_binomial(len(sample), int(np.count_nonzero(candidate.broken))) * math.log(2)
    gathered = _scaled(nats, candidate.broken == 0, candidate, alternatives, sample) / caution - naming
    bits = max(scattered, gathered) / math.log(2) - 2  # two for saying that it is broken, and how
    return Evidence(max(bits, 0), 0 if gathered > scattered else broken / max(everywhere, broken))


def _scaled(
    nats: Floats, counted: Mask, candidate: Candidate, alternatives: Alternatives, sample: Sample
) -> float:
    """The total over the `counted` examples, by the kind of change that sees most.

    The examples that were not tried are taken to be like those that were, or less telling if they lie further
    from the bounds. What is scaled up leaves out the best example, since some example always reaches a fitted
    bound. Where sizes vary, so does a fitted bound's total.
    """
    studied = sample.batch.example[sample.studied_member, sample.studied_layer]
    nats, tried = nats * counted[studied], alternatives.changes.examples
    seen, best = nats.sum(1), nats.max(1)
    scales = []
    for amounts in (counted.astype(float), counted * candidate.exposure):
        within = np.cumsum(amounts[studied])[tried - 1]
        others = within - amounts[studied][nats.argmax(1)]
        scales.append((amounts.sum() - within).clip(0) / np.maximum(others, 1e-9))
    is_cautious = sample.sizes_vary and Trait.FITTED in candidate.traits
    return float((seen + (seen - best) * np.minimum(*scales) - best * (is_cautious & (tried > 2))).max())


def _surprise(parts: tuple[Watched, ...], alternatives: Alternatives, rates: Rates, sample: Sample) -> Floats:
    """Per kind of change and studied example, in nats.

    In a random walk that the other rules allow, a row is broken at the odds `flow out / flow back`. The flow
    back is by the changes that move the row inwards, or by another change at the site that broke it.
    """
    kinds, studied = len(alternatives.changes.examples), len(sample.studied_layer)
    changes, rows_hit, inward, is_ban = [], [], [], []
    block_of: list[Ints] = []
    for watched in parts:
        found = effects(watched, alternatives.trial)
        breaking = np.flatnonzero(found.worsens > 0)
        if not len(breaking):
            continue
        # A group is one row in one example, under one kind of change.
        key = found.place * kinds + alternatives.changes.kind[found.change]
        number = np.zeros(len(found.is_ban) * kinds, np.int32)
        number[key[breaking]] = 1
        keys = np.flatnonzero(number)
        number[keys] = np.arange(1, len(keys) + 1)
        group = number[key]  # 0 where the row is not broken
        flows = np.bincount(2 * group + found.rises, rates.flow[found.change], 2 * len(keys) + 2)
        group, change = group[breaking], found.change[breaking]
        changes.append(change)
        inward.append(flows[2 * group + ~found.rises[breaking]])
        rows_hit.append(group - 1 + sum(len(earlier) for earlier in block_of))
        is_ban.append(found.is_ban[keys // kinds])
        block_of.append(np.zeros(len(keys), np.int64))
        block_of[-1][group - 1] = (
            alternatives.changes.kind[change] * studied + alternatives.changes.example[change]
        )
    blocks = kinds * studied
    if not changes:
        return np.zeros(blocks)
    change = np.concatenate(changes)
    hits = np.bincount(change)
    forbidden, site = np.flatnonzero(hits), alternatives.site[change]
    lost = np.bincount(alternatives.site[forbidden], rates.at_site[forbidden])[site]
    before = rates.site_total[site] + rates.back[change]
    # The logarithmic mean of a site's alternatives before and after: shares add up to log(before / after).
    alternatives_at_site = lost / -np.log1p(-np.minimum(lost / before, 1 - 1e-12))
    odds = np.bincount(
        np.concatenate(rows_hit),
        rates.flow[change] / hits[change] / (alternatives_at_site + np.concatenate(inward)),
        sum(len(earlier) for earlier in block_of),
    )
    # The decisions of a row that allows none could each be true on their own.
    return np.bincount(
        np.concatenate(block_of), np.where(np.concatenate(is_ban), odds, np.log1p(odds)), blocks
    ).astype(float)
