import random

import numpy as np
import pytest

from tests.reference import amount, assignments, random_global, random_rule, tiny_instance
from unwritten.data.examples import Example, Examples
from unwritten.reporting.entries import entries
from unwritten.reporting.marks import broken_cases
from unwritten.reporting.page import page
from unwritten.rules.syntax import Force, Model


def examples_of(instance, seed):
    chosen = random.Random(seed).sample(assignments(instance), 2)
    return Examples(tuple(Example(str(k), instance, np.array(one, float)) for k, one in enumerate(chosen)))


@pytest.mark.parametrize("seed", range(40))
def test_the_page_of_any_rule_names_the_examples_that_break_it(seed):
    instance = tiny_instance(seed, "mixed" if seed % 5 == 0 else None)
    rule = (random_rule if seed % 5 else random_global)(seed, instance, list(Force)[seed // 3 % 4])
    examples = examples_of(instance, seed)
    (entry,) = entries([rule], examples)
    broken = [
        e.id for e in examples if rule.force is not Force.MINIMISE and amount(rule, instance, e.values) > 0
    ]
    assert [some.name for some in entry.exceptions] == broken
    assert page(Model(instance.decisions, (rule,)), examples, [entry]).count("<article") == 1


@pytest.mark.parametrize("seed", range(60))
def test_a_breach_is_not_mended_by_changing_what_is_not_marked(seed):
    instance = tiny_instance(seed, ("numbers", "dates", "names")[seed % 3])
    rule = random_rule(seed, instance)
    for example in examples_of(instance, seed):
        is_marked = np.isin(np.arange(instance.width), broken_cases(rule, example).decisions)
        others = np.where(is_marked, example.values, 1 - example.values)
        assert amount(rule, instance, others) >= amount(rule, instance, example.values)
