"""Select preferences, weigh them, and say how well they predict (Teso, "Constraint Learning", 2019)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.checking.implied import absence_rules
from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.evidence.sample import is_learnable
from unwritten.findings import Effort, Finding, Findings
from unwritten.ground.rows import Floats
from unwritten.io.history import without_history
from unwritten.learning.preferences.alternatives import changed_cells, small_changes
from unwritten.learning.preferences.cutting_planes import Rivals
from unwritten.learning.preferences.evidence import Evidence, Unrivalled
from unwritten.learning.preferences.likelihood import Choices, Likelihood
from unwritten.learning.preferences.pool import Pool
from unwritten.learning.preferences.ratings import Group, chosen_among, scored
from unwritten.learning.preferences.search import maximum_likelihood
from unwritten.learning.preferences.sources import Source
from unwritten.learning.preferences.stages import Stages
from unwritten.learning.preferences.study import Study, Told
from unwritten.learning.preferences.validation import HeldOut, held_out
from unwritten.learning.preferences.weights import fitted, rounded
from unwritten.rules.build import number
from unwritten.rules.syntax import Force, Model, Rule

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
    hard = [rule for rule in given.active if rule.force is Force.MUST] if given else []
    hard += absence_rules(examples)
    examples = replace(examples, items=tuple(map(without_history, examples)))
    source, study, stages = Source.of(method, given, hunches), Study.of(examples, hard), Stages(effort)
    groups = study.affordable(effort.seed)
    good = study.favourites(groups, effort.seed)
    effort.progress("Generating preferences", 0.3)
    with stages.share(0.3) as stage:
        evidence = _evidence(study.told, [good] if study.told is Told.GOOD else groups, hard, stage)

    def selected(evidence: Evidence, source: Source) -> tuple[Pool, list[Rule]]:
        effort.progress("Measuring preferences", 0.35)
        with stages.share(0.6) as stage:
            pool = Pool(evidence, source.refused).extended(source.families(evidence, good, stage), stage)
        effort.progress("Choosing preferences", 0.6)
        with stages.share(0.7) as stage:
            return pool, source.selector(pool, np.ones(len(evidence.likelihood), bool), stage)

    pool, rules = selected(evidence, source)
    optimal = False
    if isinstance(evidence, Unrivalled) and (optimal := _look_optimal(rules, evidence)):
        rivals = Rivals(evidence, hard, effort.seed)
        for left in reversed(range(_RESELECTIONS + 1)):
            effort.progress("Looking for better solutions", 0.7)
            with stages.share(0.5) as stage:
                is_settled = rivals.settle(rules, stage)
            if is_settled or not left or stages.cut_short or source.method == "weights":
                break
            again = selected(rivals.evidence, source.narrowed(rules))
            pool, rules = (pool, rules) if stages.cut_short else again
        evidence = rivals.evidence
    elif study.told is not Told.GOOD and len(groups) < len(study.groups):
        evidence = _evidence(study.told, study.groups, hard, effort)
    findings = Findings(_weighed(rules, evidence, optimal, effort.seed), notes=tuple(study.notes))
    effort.progress("Testing on examples held out", 0.85)
    tested = held_out(pool, source.selector, study.told, optimal, effort)
    return Preferred(replace(findings, complete=not stages.cut_short), tested)


def _evidence(told: Told, groups: Sequence[Group], hard: Sequence[Rule], effort: Effort) -> Evidence:
    if told is not Told.GOOD:
        return scored(groups) if told is Told.SCORES else chosen_among(groups)
    examples = groups[0]
    evidence: Evidence | None
    if examples[0].instance.decided:
        raise InputError(
            'with decided values, preferences need "score", or "group" and "chosen", in the data'
        )
    if is_learnable(examples[0].instance.decisions):
        evidence = small_changes(examples, hard, effort.seed)
        if evidence.observations < _FEWEST_CHANGES * len(examples):
            rivals = Rivals(evidence, hard, effort.seed)
            rivals.scatter(_FEWEST_CHANGES, effort)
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
