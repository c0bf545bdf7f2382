"""Evidence, against cases in which the chance of keeping a rule can be worked out."""

import math
from random import Random

import numpy as np
import pytest

import unwritten
from unwritten.api.data import read
from unwritten.api.rules import model_of
from unwritten.evidence.alternatives import Neighbourhood
from unwritten.evidence.candidate import stated
from unwritten.evidence.cliffs import cliff
from unwritten.evidence.sample import Sample
from unwritten.evidence.weighing import bits_despite, weigh

ONE_EACH = "for g in guest: count(assigned(g, _)) = 1"
APART = "for feud(a, b), t in table: assigned(a, t) -> not assigned(b, t)"
TABLES, FEUDS, EXAMPLES = 4, 10, 12


def seatings(together):
    """Each feud shares a table with this chance."""
    rng, rows = Random(0), []
    for example in range(EXAMPLES):
        for k in range(FEUDS):
            one, other = rng.sample(range(TABLES), 2)
            for guest, table in ((f"a{k}", one), (f"b{k}", one if rng.random() < together else other)):
                rows.append({"example": example, "guest": guest, "table": f"t{table}"})
    feuds = [{"guest1": f"a{k}", "guest2": f"b{k}"} for k in range(FEUDS)]
    return {"solutions": rows, "feud": feuds, "table": [{"table": f"t{k}"} for k in range(TABLES)]}


def evidence(data, rule, *given):
    head = "unwritten 1\ndecide assigned(guest, table)\n"
    rules = model_of(unwritten.Rules.parse(head + "\n".join([rule, *given]))).rules
    neighbourhood = Neighbourhood(Sample(read(data, {}, None).items), [], {}, 0)
    wanted, *others = (stated(one, neighbourhood.table) for one in rules)
    return weigh(wanted, neighbourhood.allowed(tuple(others)))


def test_the_bits_are_near_those_of_the_exact_chance():
    exact = -EXAMPLES * FEUDS * math.log2(1 - 1 / TABLES)
    assert evidence(seatings(0), APART, ONE_EACH).bits == pytest.approx(exact, rel=0.35)


def test_a_rule_that_the_others_imply_has_no_evidence():
    assert evidence(seatings(0), "for g in guest: count(assigned(g, _)) <= 2", ONE_EACH).bits == 0


def test_a_few_exceptions_lower_the_evidence_and_chance_leaves_none():
    clean, slipped, chance = (evidence(seatings(share), APART, ONE_EACH) for share in (0, 0.02, 1 / TABLES))
    assert clean.bits > slipped.bits > 10
    assert slipped.of_chance < 0.2
    assert chance.bits < 1


def test_without_exceptions_the_measure_is_the_surprise():
    assert bits_despite(1e-9, 7 * math.log(2), 100) == pytest.approx(7, abs=0.01)


def test_a_pile_up_is_a_limit_and_an_observed_extreme_is_not():
    values = np.random.default_rng(0).normal(50, 10, 400).round()
    assert cliff(values, 3)[1] < 3
    limit, expected = cliff(values[values <= 55], 3)
    assert (limit, expected > 20) == (55, True)


@pytest.mark.parametrize("scale", [1e-4, 0.01, 1, 1e4])
def test_a_limit_is_rounded_alike_at_any_scale(scale):
    values = scale * np.random.default_rng(0).uniform(0.2, 0.5, 200)
    assert cliff(values, scale)[0] == pytest.approx(0.5 * scale)
