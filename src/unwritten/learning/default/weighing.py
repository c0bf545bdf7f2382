"""The evidence for a candidate: how surprising it is, given the other rules, that the examples keep it."""

import math
from dataclasses import dataclass

import numpy as np

from unwritten.ground.rows import Floats, Rows
from unwritten.learning.candidates.candidate import Candidate, Trait
from unwritten.learning.codes import log_binomial
from unwritten.learning.default.alternatives import Alternatives, Rates
from unwritten.learning.default.effects import effects
from unwritten.learning.sample import Sample

# A rule that is broken at least this often, beside what chance would give, is only a tendency.
_TENDENCY = 0.05


@dataclass(frozen=True)
class Evidence:
    bits: float  # net of the cost of naming its violations
    is_tendency: bool = False


def weigh(candidate: Candidate, alternatives: Alternatives, sample: Sample) -> Evidence:
    rates = alternatives.plain if Trait.RUN in candidate.traits else alternatives.tilted
    studied = len(sample.studied_layer)
    nats = _surprise(candidate.tight, alternatives, rates, sample).reshape(-1, studied)  # (kinds, examples)
    cautious = sample.sizes_vary and Trait.FITTED in candidate.traits
    everywhere = _scaled(nats, alternatives, sample, cautious)
    if not candidate.broken.any():
        return Evidence(everywhere / math.log(2))
    # Either violations fall anywhere, at a lower rate than chance; or some examples are spoiled throughout.
    scale = sample.total / len(sample)
    broken = candidate.broken.sum() * scale
    scattered = everywhere - broken * (1 + math.log(everywhere / broken)) if everywhere > broken else 0
    clean = candidate.broken[sample.batch.example[sample.studied_member, sample.studied_layer]] == 0
    spoiled = int(np.count_nonzero(candidate.broken))
    naming = log_binomial(len(sample), spoiled) * math.log(2) * scale
    gathered = _scaled(nats * clean, alternatives, sample, cautious) - 2 * naming
    is_tendency = broken > _TENDENCY * everywhere and scattered >= gathered
    return Evidence(max(max(scattered, gathered) / math.log(2) - 2, 0), is_tendency)


def _scaled(nats: Floats, alternatives: Alternatives, sample: Sample, cautious: bool) -> float:
    """The total over all examples, by the kind of change that sees most.

    What is scaled up leaves out the best example, since some example always reaches a fitted bound. So does a
    `cautious` total.
    """
    tried, seen, best = alternatives.examples, nats.sum(1), nats.max(1)
    unseen = (seen - best) * (sample.total - tried) / np.maximum(tried - 1, 1)
    return float((seen + unseen - best * (cautious & (tried > 2))).max())


def _surprise(parts: tuple[Rows, ...], alternatives: Alternatives, rates: Rates, sample: Sample) -> Floats:
    """Per block, in nats.

    In a random walk that the other rules allow, a row is broken at the odds `flow out / flow back`. The flow
    back is by the changes that move the row inwards, or by another change at the site that broke it.
    """
    blocks = len(alternatives.examples) * len(sample.studied_layer)
    changes, rows_hit, inward, is_ban, block_of = [], [], [], [], []
    for rows in parts:
        found = effects(rows, sample.studied_values, alternatives.delta, alternatives.layer)
        breaking = np.flatnonzero(found.worsens > 0)
        if not len(breaking):
            continue
        block = alternatives.block[found.change]
        first = np.diff(found.row * blocks + block, prepend=-1) != 0
        group = np.cumsum(first) - 1  # one row in one block
        flows = np.bincount(2 * group + found.rises, rates.flow[found.change], 2 * group[-1] + 2)
        changes.append(found.change[breaking])
        inward.append(flows[2 * group[breaking] + ~found.rises[breaking]])
        rows_hit.append(group[breaking] + sum(map(len, block_of)))
        is_ban.append(((rows.high == 0) & (rows.low < 0))[found.row[first]])
        block_of.append(block[first])
    if not changes:
        return np.zeros(blocks)
    change = np.concatenate(changes)
    hits = np.bincount(change)
    forbidden, site = np.flatnonzero(hits), alternatives.site[change]
    lost = np.bincount(alternatives.site[forbidden], rates.at_site[forbidden])[site]
    before = rates.site_total[site] + rates.back[change]
    # The logarithmic mean of a site's alternatives before and after, so that they add up to log(before / after).
    alternatives_at_site = lost / -np.log1p(-np.minimum(lost / before, 1 - 1e-12))
    odds = np.bincount(
        np.concatenate(rows_hit),
        rates.flow[change] / hits[change] / (alternatives_at_site + np.concatenate(inward)),
        sum(map(len, block_of)),
    )
    # The decisions of a row that allows none could each be true on their own.
    return np.bincount(
        np.concatenate(block_of), np.where(np.concatenate(is_ban), odds, np.log1p(odds)), blocks
    ).astype(float)
