"""Random rules on tiny instances, against an interpreter that shares no code with the grounder."""

import random

import numpy as np
import pytest

from tests import reference
from tests.ground.random_rules import FAMILIES, random_rule, tiny_instance
from unwritten.api.solutions import explained
from unwritten.data.examples import Example
from unwritten.rules.syntax import Force
from unwritten.solving.comparison import only_allowed_by
from unwritten.solving.conflict import conflict
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible
from unwritten.solving.problem import Pin, Problem
from unwritten.solving.repair import nearest
from unwritten.solving.variety import varied

SEEDS = range(14)  # two of each family
FINITE = [family for family in FAMILIES if family != "reals"]


def case(seed, hard, soft=0):
    instance = tiny_instance(seed, FINITE[seed % len(FINITE)])
    forces = [Force.MUST] * hard + random.Random(seed).sample(list(Force)[1:], soft)
    return instance, [random_rule(10 * seed + k, instance, force) for k, force in enumerate(forces)]


def anything(seed, instance):
    return np.array(random.Random(seed).choice(list(reference.assignments(instance))), float)


def key(problem, values):
    """Two assignments are one plan if they differ only in values that have no row."""
    return tuple(np.nan_to_num(problem.as_written(np.array(values, float)), nan=-99))


@pytest.mark.parametrize("seed", SEEDS)
def test_solve_finds_exactly_the_solutions(seed):
    instance, rules = case(seed, hard=2)
    pins = list(enumerate(anything(seed, instance)))[: instance.width - 4]  # at most some dozens are left
    problem, solutions = Problem(instance, rules), reference.solutions(rules, instance)
    valid = {key(problem, values) for values in solutions if all(values[i] == v for i, v in pins)}
    *found, end = varied(problem, Limit(), 1000, seed, pins=pins)
    assert isinstance(end, Impossible)
    assert sorted(key(problem, one.values) for one in found) == sorted(valid)


@pytest.mark.parametrize("seed", SEEDS)
def test_solve_finds_the_lowest_cost(seed):
    instance, rules = case(seed, hard=1, soft=3)
    problem, solutions = Problem(instance, rules), reference.solutions(rules, instance)
    costs = {key(problem, values): reference.cost(rules, instance, values) for values in solutions}
    found = problem.solve(Limit(), seed)
    assert isinstance(found, Found if costs else Impossible)
    assert not costs or costs[key(problem, found.values)] == pytest.approx(min(costs.values()))


@pytest.mark.parametrize("seed", SEEDS)
def test_repair_takes_the_fewest_changes_and_then_the_lowest_cost(seed):
    instance, rules = case(seed, hard=1, soft=1)
    start = anything(seed, instance)
    ranks = {
        values: ((start != values).sum(), round(reference.cost(rules, instance, values), 6))
        for values in reference.solutions(rules, instance)
    }
    found = nearest(Problem(instance, rules), start, [], Limit(), seed)
    assert isinstance(found, Found if ranks else Impossible)
    assert not ranks or (found.optimal and ranks[tuple(found.values)] == min(ranks.values()))


@pytest.mark.parametrize("seed", SEEDS)
def test_compare_finds_a_difference_exactly_if_there_is_one(seed):
    instance, (one, other) = case(seed, hard=2)
    only = reference.solutions([one], instance) - reference.solutions([other], instance)
    found = only_allowed_by([one], [other], Example("", instance, anything(seed, instance)), Limit(), seed)
    assert tuple(found.values) in only if only else isinstance(found, Impossible)


def impossible_cases():
    for seed in SEEDS:
        instance, rules = case(seed, hard=3)
        rules = [rule for rule in rules if reference.solutions([rule], instance)]
        start = anything(seed, instance)
        if tuple(start) not in reference.solutions(rules, instance):
            yield Problem(instance, rules), [Pin(*pin) for pin in enumerate(start)] * bool(instance.sets)


def test_a_conflict_cannot_hold_but_can_without_any_one_of_its_parts():
    tried = 0
    for problem, pins in impossible_cases():
        if isinstance(problem.solve(Limit(), pins=pins), Found):
            continue
        found, tried = conflict(problem, pins, Limit()), tried + 1
        everything = np.array(list(reference.assignments(problem.instance)), float).T
        holds = [everything[place] == value for place, value in found.pins]
        for rule, number in found.cases:
            rows = problem.rows[rule]
            holds.append(~rows.excess(everything)[rows.case == number].any(axis=0))
        assert found.minimal
        assert not np.all(holds, axis=0).any()
        assert all(np.delete(holds, part, axis=0).all(axis=0).any() for part in range(len(holds)))
        if len(problem.instance.decisions) == 1 or not pins:
            assert all(reason.english for reason in explained(problem, pins, Limit(), "").reasons)
    assert tried
