"""A production says each thing twice: as syntax, and as a signal. The grounder must agree with the signal."""

from collections import defaultdict
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from bench.kinds import first, second
from bench.kinds.kind import Instance
from unwritten.api.data import read
from unwritten.checking.verdict import amounts
from unwritten.evidence.signals import Trial
from unwritten.findings import Effort
from unwritten.grammar import forms
from unwritten.grammar.forms import Claim
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.learning.hard.study import Study, Tier
from unwritten.rules.english import english
from unwritten.rules.parser import parse_model
from unwritten.rules.printer import decision_text, rule_text

KINDS = [first.beds, first.playlist, first.crops, first.portfolio, second.frequencies, second.training]


def study_of(kind, count=3):
    rng = Random(kind.name)
    instances = [Instance(kind, kind.facts(rng)) for _ in range(count)]
    return Study([read(one.data([one.scattered(rng)]), {}, None).items[0] for one in instances], 0)


def some_of_each(items, rng, each):
    """So many of each production's."""
    by_kind = defaultdict(list)
    for item in items:
        by_kind[item.nature.production].append(item)
    return [item for same in by_kind.values() for item in rng.sample(same, min(each, len(same)))]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_a_change_breaks_a_candidate_just_where_check_says_so(kind):
    study, rng = study_of(kind), Random(1)
    found = [
        candidate
        for tier in (Tier.PLAIN, Tier.ALL)
        for number in range(len(study.sources[tier]))
        for candidate in study.candidates(tier, number, Effort())
        if not candidate.exceptions and not candidate.era
    ]
    table, sample, changes = study.neighbourhood.table, study.sample, study.neighbourhood.changes
    assert len(found) > 10
    for candidate in some_of_each(found, rng, 3):
        forbidden = candidate.forbids(Trial(changes.delta))
        tried = [k for some in (forbidden, ~forbidden) for k in np.flatnonzero(some)[::97][:4]]
        changed = []
        for k in tried:
            rows, signs = changes.delta[:, [k]].tocoo().row, changes.delta[:, [k]].tocoo().data
            example = sample.examples[member := table.member[rows[0]]]
            values = example.values.astype(float)
            values[table.cells[rows] - sample.stack.starts[member]] += signs
            changed.append(replace(example, values=values > 0))
        # A step between two groups is measured only while each has one row.
        is_exact = candidate.nature.kind not in ("difference", "order")
        assert not amounts(candidate.rules, sample.examples).any() or not is_exact, rule_text(
            candidate.rules[0]
        )
        broken = amounts(candidate.rules, changed).any(0)
        assert list(broken) == list(forbidden[tried]) or not is_exact, rule_text(candidate.rules[0])


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_without_examples_each_rule_is_written_read_back_and_put_in_english(kind):
    study = study_of(kind, 1)
    vocabulary = Vocabulary(study.schema, study.sample.table(np.arange(study.sample.stack.width)), False, 9)
    claims = some_of_each([form for form in forms(vocabulary) if isinstance(form, Claim)], Random(2), 8)
    decision = study.sample.decision
    assert claims
    for claim in claims:
        (again,) = parse_model(f"unwritten 1\n{decision_text(decision)}\n{rule_text(claim.rule)}").rules
        assert rule_text(again) == rule_text(claim.rule)
        assert english(again, (decision,)).endswith(".")
