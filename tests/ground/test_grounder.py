import random
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from tests.reference import amount, assignments, random_global, random_rule, tiny_instance
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.data.instance import Column, Objects
from unwritten.errors import InputError
from unwritten.ground.typecheck import typecheck
from unwritten.rules import syntax as s
from unwritten.rules.parser import parse_rule
from unwritten.rules.printer import rule_text
from unwritten.rules.walk import descendants, map_children

FORCES = (s.Force.MUST, s.Force.PREFER, s.Force.MINIMISE, s.Force.PREFER_NEAR)


def grounded(rule, pairs):
    """The amounts, which must be the same whether the decisions are columns or given facts."""
    examples = [Example("", i, np.array(values, float)) for i, values in pairs]
    found = []
    for given in (False, True):
        with patch("unwritten.ground.batch._is_better_given", return_value=given):
            found.append(amounts([rule], examples)[0].tolist())
    assert found[0] == pytest.approx(found[1]), rule_text(rule)
    return found[0]


def some(instance, seed, most):
    every = assignments(instance)
    return [(instance, values) for values in random.Random(seed).sample(every, min(most, len(every)))]


def assert_agrees(rule, pairs):
    typecheck([rule], [instance for instance, _ in pairs])
    assert grounded(rule, pairs) == pytest.approx([amount(rule, *pair) for pair in pairs]), rule_text(rule)


def without(instance, set_name):
    """The set has no objects, and so the relation has no rows."""
    old, away = instance.sets[set_name], instance.relations["away"]
    empty = Objects(old.kind, (), {name: Column(c.kind, ()) for name, c in old.attributes.items()})
    away = replace(away, rows=(), values={name: Column(c.kind, ()) for name, c in away.values.items()})
    return replace(instance, sets={**instance.sets, set_name: empty}, relations={"away": away})


def blank(instance):
    """Every cell of every attribute is empty."""

    def emptied(columns):
        return {name: Column(c.kind, (None,) * len(c.values)) for name, c in columns.items()}

    sets = {name: replace(o, attributes=emptied(o.attributes)) for name, o in instance.sets.items()}
    relations = {name: replace(r, values=emptied(r.values)) for name, r in instance.relations.items()}
    return replace(instance, sets=sets, relations=relations)


def test_the_grounder_agrees_with_the_interpreter_on_every_assignment():
    for seed in range(40):
        instance = tiny_instance(seed)
        assert_agrees(random_rule(seed, instance), some(instance, seed, 256))


def test_the_grounder_agrees_with_the_interpreter_on_many_rules():
    for seed in range(40, 340):
        instance = tiny_instance(seed)
        assert_agrees(random_rule(seed, instance, FORCES[seed // 8 % 4]), some(instance, seed, 8))


def test_the_global_constraints_agree_with_the_interpreter():
    for seed in range(250):
        instance = tiny_instance(seed, ("mixed", "numbers", "mixed", "times", "reals")[seed % 5])
        assert_agrees(random_global(seed, instance, FORCES[seed // 5 % 4]), some(instance, seed, 8))


def test_a_stack_of_instances_agrees_with_each_alone():
    for seed in range(120):
        family = ("numbers", "dates", "times", "mixed")[seed % 4]
        instances = [tiny_instance(seed + k, family) for k in range(3)]
        rule = random_rule(seed, instances[0], FORCES[seed // 4 % 4])
        pairs = [pair for k, instance in enumerate(instances) for pair in some(instance, seed, k + 1)]
        assert_agrees(rule, pairs)


@pytest.mark.parametrize("spoil", [blank, lambda i: without(i, "who"), lambda i: without(i, "day")])
def test_empty_sets_relations_and_columns_mean_what_the_language_says(spoil):
    for seed in range(90):
        instance = tiny_instance(seed, ("numbers", "dates", "names")[seed % 3])
        assert_agrees(random_rule(seed, instance), some(instance, seed, 1) + some(spoil(instance), seed, 2))


def crossed(seed, instance):
    """A random rule with one of its terms in the place of another, which is seldom well typed."""
    draw, rule = random.Random(seed), random_rule(seed, instance)
    terms = [part for part in descendants(rule) if isinstance(part, s.Expression)]
    old, new = draw.choice(terms), draw.choice(terms)

    def swap(node):
        return new if node is old else map_children(node, swap)

    return parse_rule(rule_text(swap(rule)))


def test_whatever_passes_the_type_check_can_be_grounded():
    passed = 0
    for seed in range(400):
        instance = tiny_instance(seed)
        try:
            rule = crossed(seed, instance)
            typecheck([rule], [instance])
        except InputError:
            continue
        passed += 1
        assert np.isfinite(grounded(rule, some(instance, seed, 2))).all(), rule_text(rule)
    assert passed > 100


@pytest.mark.parametrize(
    "text",
    [
        "prefer 1 per unit: for p in who: 1 <= count(x(p, _)) <= p.cap",
        "prefer 1 per unit: for d in day: count(x(_, d)) < d.load",
        "prefer 1 per unit: for p in who: x(p) = 3",
        "prefer 1 per unit: for x(p, d): count(x(p, _)) <= 1",
        "prefer 1 per unit: for x(p, d) if x(_, d + 1): 2 <= count(x(_, _)) - 2 = d.load",
        "prefer 1 per unit: for x(p, d): d.load > 4",
        "prefer 1 per unit: size(day) <= 1",
        *(
            f"for p in who: {run}_run(x(p, d) for d in day) {sign} {limit}"
            for run, signs in (("longest", ("<", "<=")), ("shortest", (">", ">=")))
            for sign in signs
            for limit in ("1.5", "p.cap + 0.5", "p.cap + 1")
        ),
    ],
)
def test_units_missed_and_limits_of_runs_are_exact(text):
    instance = tiny_instance(0, "numbers")
    assert_agrees(parse_rule(text), some(instance, 0, 64))


@pytest.mark.parametrize(
    ("family", "text"),
    [
        ("table", 'prefer 1 per unit: colour = "blue"'),
        ("table", "prefer 1 per unit: colour = shade"),
        ("names", 'prefer 1 per unit: for x(p, d): d = "sun"'),
        ("names", "prefer 1 per unit: for x(p, d): d <= first(day)"),
        ("dates", "prefer 1 per unit: for x(p, d): d <= first(day)"),
    ],
)
def test_texts_differ_by_one_unit_and_ordered_objects_by_their_steps(family, text):
    instance = tiny_instance(0, family)
    assert_agrees(parse_rule(text), some(instance, 0, 64))


@pytest.mark.parametrize("text", ["x(p) in day", "count(x(p, _)) not in day.load"])
def test_a_decided_number_can_be_sought_in_a_collection(text):
    instance = tiny_instance(0, "numbers")
    assert_agrees(parse_rule(f"for p in who: {text}"), some(instance, 0, 64))


@pytest.mark.parametrize("text", ["for a in 1..1000000000: a > 0", "count(a in 1..9000, b in 1..9000) > 0"])
def test_a_rule_with_too_many_cases_is_refused_with_its_line(text):
    with pytest.raises(InputError, match=r"line 1.*the limit is 50,000,000"):
        grounded(parse_rule(text), some(tiny_instance(0), 0, 1))
