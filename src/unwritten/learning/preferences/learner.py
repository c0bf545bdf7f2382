"""Select preferences, weigh them, and say how well they predict (Teso, "Constraint Learning", 2019)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.findings import Effort, Finding, Findings
from unwritten.ground.rows import Floats
from unwritten.learning.preferences.alternatives import changed_cells, small_changes
from unwritten.learning.preferences.evidence import Evidence, Unrivalled
from unwritten.learning.preferences.likelihood import Choices, Likelihood
from unwritten.learning.preferences.pool import Pool
from unwritten.learning.preferences.ratings import Group, chosen_among, scored
from unwritten.learning.preferences.search import maximum_likelihood
from unwritten.learning.preferences.sources import Source
from unwritten.learning.preferences.stages import share_of
from unwritten.learning.preferences.study import Study, Told
from unwritten.learning.preferences.validation import HeldOut, held_out
from unwritten.learning.preferences.weights import fitted, rounded
from unwritten.learning.sample import Sample, draw, is_learnable
from unwritten.rules.build import number
from unwritten.rules.syntax import Force, Model, Rule, Status

# Examples are taken to be optimal if at most this share of the small changes that matter would better them.
_BEATEN = 0.02
# With fewer small changes than this for each example, the solver supplies other solutions.
_FEWEST_CHANGES = 5
_RESELECTIONS = 2


@dataclass(frozen=True)
class Preferred:
    """`findings` has the preferences with their weights, given ones among them."""

    findings: Findings
    held_out: HeldOut | None


def learn(
    examples: Examples,
    given: Model | None,
    effort: Effort,
    method: str = "auto",
    hunches: Sequence[Rule] = (),
) -> Preferred:
    """The given hard rules say what else would have been allowed. `hunches` are tried as preferences."""
    statements = given.rules if given else ()
    hard = [rule for rule in statements if rule.status is Status.ON and rule.force is Force.MUST]
    stated = [rule for rule in statements if rule.status is Status.ON and rule.force is not Force.MUST]
    refused = frozenset(
        rule for rule in statements if rule.status is Status.OFF and rule.force is not Force.MUST
    )
    source, study = replace(Source.of(method, stated), hunches=hunches), Study.of(examples, hard)
    groups = study.affordable(effort.seed)
    good = study.favourites(groups)
    good = [good[at] for at in draw(good, np.arange(len(good)), np.zeros(0, np.int64), effort.seed)]
    effort.progress("Generating preferences", 0.3)
    evidence = _evidence(study.told, groups if study.told is not Told.GOOD else [good], hard, effort)
    stages = [share_of(effort, 0.5)]
    families = source.families(evidence.sample, good, stages[0])

    def selected(evidence: Evidence, effort: Effort) -> tuple[Pool, list[Rule]]:
        gathering = share_of(effort, 0.5)
        pool = Pool(evidence, gathering, refused).extended(families, ("Measuring preferences", 0.35, 0.6))
        stages.append(replace(gathering, deadline=0 if gathering.expired else math.inf))
        pool.effort = effort
        effort.progress("Choosing preferences", 0.6)
        return pool, source.selector(pool, np.ones(len(evidence.likelihood), bool), effort)

    stages = [replace(stages[0], deadline=0 if stages[0].expired else math.inf)]
    pool, rules = selected(evidence, effort)
    optimal = isinstance(evidence, Unrivalled) and _look_optimal(rules, evidence)
    if isinstance(evidence, Unrivalled) and optimal:
        from unwritten.learning.preferences.cutting_planes import Rivals  # the solver is slow to load

        rivals = Rivals(evidence, hard, effort)
        for left in reversed(range(_RESELECTIONS + 1)):
            effort.progress("Looking for better solutions", 0.7)
            if rivals.settle(rules) or not left or rivals.work <= 0 or source.method == "weights":
                break
            again = selected(rivals.evidence, effort)
            if effort.expired:
                break
            pool, rules = again
        evidence = rivals.evidence
    elif study.told is not Told.GOOD and len(groups) < len(study.groups):
        evidence = _evidence(study.told, study.groups, hard, effort)
    found = _weighed(rules, evidence, optimal, effort.seed)
    complete = not any(stage.expired for stage in (*stages, effort))
    effort.progress("Testing on examples held out", 0.85)
    tested = held_out(pool, source.selector, optimal, effort)
    notes = (*study.notes, _verdict(tested, study.told))
    return Preferred(Findings(found, notes=notes, complete=complete), tested)


def _evidence(told: Told, groups: Sequence[Group], hard: Sequence[Rule], effort: Effort) -> Evidence:
    if told is not Told.GOOD:
        return scored(groups) if told is Told.SCORES else chosen_among(groups)
    examples = groups[0]
    evidence: Evidence | None
    if is_learnable(examples[0].instance.decisions):
        evidence = small_changes(Sample(examples), hard, effort.seed)
        if evidence.observations < _FEWEST_CHANGES * len(examples):
            from unwritten.learning.preferences.cutting_planes import Rivals

            rivals = Rivals(evidence, hard, share_of(effort, 0.3))
            rivals.scatter(_FEWEST_CHANGES)
            evidence = rivals.evidence
    else:
        evidence = changed_cells(examples, hard, effort.seed)
    if evidence is None or not evidence.observations:
        raise InputError(
            "no other solution was found that keeps the hard rules, so nothing shows what is preferred. "
            'Give fewer hard rules, or add "score", or "group" and "chosen", to the data'
        )
    return evidence


def _odds(amounts: Floats, likelihood: Likelihood) -> tuple[Floats, float]:
    """Each row's cost under the likeliest weights, and the nats that are left."""
    sizes = np.sqrt((amounts**2).sum(1) / np.maximum(np.count_nonzero(amounts, 1), 1))
    scaled = amounts / np.maximum(sizes, 1e-12)[:, None]
    weights, nats = maximum_likelihood(scaled, likelihood, np.zeros(len(amounts)))
    return weights @ scaled, nats


def _look_optimal(rules: Sequence[Rule], evidence: Unrivalled) -> bool:
    likelihood: Choices = evidence.likelihood
    return bool(rules) and likelihood.beaten(_odds(evidence.amounts(rules), likelihood)[0]) <= _BEATEN


def _weighed(rules: Sequence[Rule], evidence: Evidence, optimal: bool, seed: int) -> tuple[Finding, ...]:
    """Best evidence first. A rule's bits are what the others alone would leave unexplained."""
    amounts, likelihood = evidence.amounts(rules), evidence.likelihood
    weights = fitted(amounts, likelihood, seed, optimal)
    # A quantity is tried both ways, and only the difference between the two weights means anything.
    for at, rule in enumerate(rules):
        if rule.weight < 0 and (opposite := replace(rule, weight=1)) in rules:
            both = [at, rules.index(opposite)]
            weights[both] -= weights[both].min()
    weights = rounded(weights, amounts, likelihood, optimal)
    kept = np.flatnonzero(weights)
    nats = _odds(amounts[kept], likelihood)[1]
    found = [
        Finding(
            replace(rules[at], weight=number(weights[at] * rules[at].weight).value),
            max(_odds(amounts[kept[kept != at]], likelihood)[1] - nats, 0) / math.log(2),
        )
        for at in kept.tolist()
    ]
    return tuple(sorted(found, key=lambda finding: -finding.bits))


def _verdict(tested: HeldOut | None, told: Told) -> str:
    if tested is None:
        return "there is no held-out accuracy: it takes several examples, and time"
    if told is Told.SCORES:
        return f"held-out accuracy: the preferences explain {max(tested.value, 0):.1%} of the variance in unseen scores"
    if told is Told.CHOICES:
        return f"held-out accuracy: {tested.value:.1%} of unseen choices are predicted; chance is {tested.chance:.1%}"
    return (
        f"held-out accuracy: an unseen example costs less than {tested.value:.1%} of the allowed changes to it, "
        "with ties counted as half"
    )
