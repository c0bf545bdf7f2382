"""What the answers say about the weights: which features matter, and how much.

A solution's cost is linear in its features. Each *hypothesis* says which families of features matter and how
precise the answers are, and gives their weights a Gaussian prior. Expectation propagation (Minka 2001) fits
many hypotheses at once, and their evidence ranks them. Any answer may be wrong, so none is ever fatal.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr, softmax

from unwritten.ground.rows import Floats, Mask

_WRONG = 0.04  # the share of answers that have nothing to do with the weights
# How blurred the judgement is, where a feature that matters moves the cost by about 1; and how far all the
# other features move it.
_MANNERS = ((0.01, 0.0), (0.1, 0.0), (0.03, 0.3))
_FAINT = 0.5  # a rare family's part in that, beside a common one's
_WILD = 5.0  # the spread of a wrong score, in the same unit
_SWEEPS, _DAMPING = 4, 0.7  # passes over the answers, and the share of each later update that is taken
_NIL = 1e-12  # the precision of an answer that says nothing
_ANOTHER, _RARE = 0.4, 0.2  # the prior odds that one more family matters: a common one, or a rare one
_SHORTLIST, _MOST_STEPS = 10, 6  # of the search for the families that matter; they bound the wait


@dataclass(frozen=True, eq=False)
class Evidence:
    """`ranked @ weights + leeway` is positive, and `scored @ weights` is `targets`."""

    ranked: Floats  # (answers, features)
    leeway: Floats
    scored: Floats
    targets: Floats

    @property
    def rows(self) -> Floats:
        return np.vstack([self.ranked, self.scored])


@dataclass(frozen=True, eq=False)
class Prior:
    """The weights of the features that are `certain` to matter, and of the `families` that may."""

    mean: Floats
    variance: Floats
    certain: Mask
    families: Sequence[Mask]
    rare: frozenset[int] = frozenset()  # the families that seldom do
    # Sets of families that often matter together, each with its log odds.
    usual: Mapping[frozenset[int], float] = field(default_factory=dict)
    dependent: frozenset[int] = frozenset()  # the families that are tried only beside others


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """Each answer is summed up as a Gaussian *site*: a precision, and a precision times a mean."""

    families: frozenset[int]
    is_strict: bool  # no other family matters at all
    mean: Floats  # of the prior, per feature
    variance: Floats  # 0 for those that do not matter
    precision: Floats  # per answer
    shift: Floats
    foreseen: Floats  # per ranking: its probability, given all the other answers
    log_odds: float


class Belief:
    """The hypotheses that a greedy search meets, likeliest first."""

    def __init__(self, prior: Prior, evidence: Evidence) -> None:
        self._evidence = evidence
        self.hypotheses = sorted(_search(prior, evidence), key=lambda one: -one.log_odds)
        self._chances = softmax([one.log_odds for one in self.hypotheses])

    def samples(self, count: int, random: np.random.Generator) -> Floats:
        """(count, features), drawn from all the hypotheses."""
        drawn = []
        for hypothesis, many in zip(self.hypotheses, random.multinomial(count, self._chances), strict=True):
            if many:
                spread = np.sqrt(hypothesis.variance) * random.standard_normal((many, len(hypothesis.mean)))
                noise = random.standard_normal((many, len(hypothesis.shift)))
                drawn.append(self._updated(hypothesis, hypothesis.mean + spread, noise))
        return random.permutation(np.vstack(drawn))

    def _updated(self, hypothesis: Hypothesis, start: Floats, noise: Floats) -> Floats:
        """Matheron's rule, which turns draws from the prior into draws from the posterior."""
        root = np.sqrt(hypothesis.precision)
        rows = self._evidence.rows * root[:, None]
        gram = np.eye(len(rows)) + (rows * hypothesis.variance) @ rows.T
        missed = (hypothesis.shift / root + noise) - start @ rows.T
        found: Floats = start + np.linalg.solve(gram, missed.T).T @ rows * hypothesis.variance
        return found


def _search(prior: Prior, evidence: Evidence) -> list[Hypothesis]:
    """No family, each alone and the usual sets; then the best are added one by one."""
    singles = (frozenset({i}) for i in range(len(prior.families)) if i not in prior.dependent)
    opening = dict.fromkeys([frozenset[int](), *prior.usual, *singles])
    met = _fitted(prior, evidence, list(opening))
    alone = sorted((one for one in met if len(one.families) == 1), key=lambda one: -one.log_odds)
    ranked = list(dict.fromkeys(i for one in alone for i in one.families))
    chosen = frozenset(ranked[:1])
    if (leader := max(met, key=lambda one: one.log_odds).families) & prior.dependent:
        beside = sorted((one for one in met if one.families & prior.dependent), key=lambda one: -one.log_odds)
        ranked = list(dict.fromkeys([*(i for one in beside for i in one.families - leader), *ranked]))
        chosen, ranked = leader, [i for i in ranked if i not in leader]
    for step in range(_MOST_STEPS):
        # The best few stay on the list, and the others take turns.
        best, others = ranked[: _SHORTLIST // 2], ranked[_SHORTLIST // 2 :]
        shortlist = [*best, *np.roll(others, -step * (_SHORTLIST // 2))[: _SHORTLIST // 2].tolist()]
        seen = {one.families for one in met}
        if not (larger := [chosen | {i} for i in shortlist if chosen | {i} not in seen]):
            break
        found = sorted(_fitted(prior, evidence, larger), key=lambda one: -one.log_odds)
        met += found
        chosen = found[0].families
        promising = dict.fromkeys(i for one in found[: _SHORTLIST // 2] for i in sorted(one.families))
        ranked = [i for i in dict.fromkeys([*promising, *ranked]) if i not in chosen]
    return met


def _fitted(prior: Prior, evidence: Evidence, subsets: Sequence[frozenset[int]]) -> list[Hypothesis]:
    cases = [(subset, *manner) for subset in subsets for manner in _MANNERS]
    spreads = np.array([_spreads(prior, subset, rest) for subset, _, rest in cases])
    means, variances = prior.mean * spreads, prior.variance * spreads**2
    noises = np.array([noise for _, noise, _ in cases]) ** 2
    rows, split = evidence.rows, len(evidence.ranked)
    kernels, start = (rows * variances[:, None]) @ rows.T, means @ rows.T
    ranked, scored, missed = slice(split), slice(split, None), evidence.targets - start[:, split:]
    trust, fit = _regressed(kernels[:, scored, scored], missed, noises)
    # The rankings start from what the scores have taught.
    blurred = kernels[:, scored, scored] + np.eye(len(evidence.targets)) / trust[:, None]
    gain = np.linalg.solve(blurred, kernels[:, scored, ranked]).mT.astype(np.float64)
    left = kernels[:, ranked, ranked] - gain @ kernels[:, scored, ranked]
    expected = start[:, ranked] + _times(gain, missed) + evidence.leeway
    precision, shift, foreseen, more = _propagated(left, expected, noises)
    shift -= precision * evidence.leeway
    precision, shift = np.hstack([precision, trust]), np.hstack([shift, trust * evidence.targets])
    fit += more + [_odds(subset, prior) for subset, _, _ in cases]
    if prior.families:  # whoever answers cares about something, which the last feature, a constant, is not
        fit[~spreads[:, :-1].any(1)] = -np.inf
    return [
        Hypothesis(subset, not rest, means[k], variances[k], precision[k], shift[k], foreseen[k], fit[k])
        for k, (subset, _, rest) in enumerate(cases)
    ]


def _spreads(prior: Prior, subset: frozenset[int], rest: float) -> Floats:
    """Per feature, the share of its prior spread that it has."""
    spreads = np.full(len(prior.mean), rest)
    for i in prior.rare:
        spreads[prior.families[i]] *= _FAINT
    spreads[np.any([prior.certain, *(prior.families[i] for i in subset)], 0)] = 1
    return spreads


def _odds(subset: frozenset[int], prior: Prior) -> float:
    """Few families are likelier than many, unless they are a usual set."""
    if subset in prior.usual:
        return prior.usual[subset]
    size, total = len(subset - prior.rare), len(prior.families) - len(prior.rare)
    rare = (_RARE / max(len(prior.rare), 1)) ** len(subset & prior.rare)
    return math.log(rare * _ANOTHER**size / math.comb(total, size))


def _regressed(kernels: Floats, missed: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """The scores' precisions and log evidence. One that the others belie is left out, the worst first.

    Here and below, the first axis is the hypothesis.
    """
    covariance = kernels + noise[:, None, None] * np.eye(missed.shape[1])
    inverse, volume = np.linalg.inv(covariance), np.linalg.slogdet(covariance)[1]
    kept, every = np.ones(kernels.shape[:2], bool), np.arange(len(kernels))
    wild = math.log(_WRONG / _WILD)
    for _ in range(missed.shape[1] // 3):
        sharpness = np.where(kept, np.einsum("hii->hi", inverse), 1)  # of each score, given the others
        gain = np.where(
            kept,
            wild - 0.5 * (np.log(sharpness) - _times(inverse.astype(np.float64), missed) ** 2 / sharpness),
            0,
        )
        worst = gain.argmax(1)
        which, worst = every[gain[every, worst] > 0], worst[gain[every, worst] > 0]
        column = inverse[which, worst]
        inverse[which] -= column[:, :, None] * column[:, None] / sharpness[which, worst, None, None]
        volume[which] += np.log(sharpness[which, worst])
        kept[which, worst] = False
    trusted = missed * kept
    distance = np.einsum("hi,hij,hj->h", trusted, inverse, trusted)
    return np.where(kept, 1 / noise[:, None], _NIL), wild * (~kept).sum(1) - 0.5 * (volume + distance)


def _propagated(kernels: Floats, start: Floats, noise: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The rankings' precisions and shifts, how well each is foreseen, and their log evidence."""
    identity = np.eye(start.shape[1])
    kernels = kernels + 1e-8 * identity
    covariance, mean = kernels.copy(), np.zeros(start.shape)  # of the rows' values, less `start`
    precision, shift = np.zeros(start.shape), np.zeros(start.shape)
    for sweep in range(_SWEEPS):
        for i in range(start.shape[1]):
            column = covariance[:, i].copy()
            centre, variance = _without(mean[:, i], column[:, i], precision[:, i], shift[:, i])
            _, slope, bend = _ranked(centre + start[:, i], variance + noise)
            # A surprise would widen the belief, which one site cannot safely do.
            new_precision = np.maximum(bend / (1 - bend * variance), _NIL)
            new_shift = centre * new_precision + slope * (1 + new_precision * variance)
            damping = _DAMPING if sweep else 1.0
            more, moved = damping * (new_precision - precision[:, i]), damping * (new_shift - shift[:, i])
            scale = 1 + more * column[:, i]
            mean += column * ((moved - more * mean[:, i]) / scale)[:, None]
            covariance -= (column * (more / scale)[:, None])[:, :, None] * column[:, None]
            precision[:, i] += more
            shift[:, i] += moved
    own = np.einsum("hii->hi", covariance)
    centre, variance = _without(mean, own, precision, shift)
    foreseen, _, _ = _ranked(centre + start, variance + noise[:, None])
    each = np.log(variance / own) + centre**2 / variance - mean**2 / own + shift * mean
    volume = np.linalg.slogdet(identity + kernels * precision[:, None])[1]
    return precision, shift + precision * start, foreseen, (np.log(foreseen) + each / 2).sum(1) - volume / 2


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return (matrices @ vectors[:, :, None])[:, :, 0]


def _without(mean: Floats, variance: Floats, precision: Floats, shift: Floats) -> tuple[Floats, Floats]:
    """A row's mean and variance, had its own answer not been given."""
    wider = 1 / np.maximum(1 / variance - precision, _NIL)
    return wider * (mean / variance - shift), wider


def _ranked(centre: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
    """The answer's probability, and the slope and downward bend of its logarithm as `centre` moves."""
    chance = _WRONG + (1 - 2 * _WRONG) * ndtr(centre / np.sqrt(variance))
    density = np.exp(-0.5 * centre**2 / variance) / np.sqrt(2 * math.pi * variance)
    slope = (1 - 2 * _WRONG) * density / chance
    return chance, slope, slope * (slope + centre / variance)
