"""Fair shares, whose rows have a term for every decision."""

import pytest

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind, Objects
from unwritten.rules.parser import parse_model
from unwritten.solving.limit import Limit
from unwritten.solving.portfolio import search
from unwritten.solving.problem import Problem

RULES = """unwritten 1
decide works(person, day)
for d in day: count(works(_, d)) {cover}
not works(1, _)
prefer 2 per unit: for p in person: abs(count(works(p, _)) - count(works(_, _)) * p / 78) <= 0.5
"""


@pytest.mark.parametrize("cover", ["= 3", ">= 2"])
def test_a_fair_share_is_posted_in_few_terms_and_costs_what_check_says(cover):
    model = parse_model(RULES.format(cover=cover))
    sets = {
        "person": Objects(Kind.NUMBER, tuple(range(1, 13))),
        "day": Objects(Kind.NUMBER, tuple(range(1, 21))),
    }
    problem = Problem(Instance(model.decisions, sets), model.rules)
    terms = sum(len(term.variables) for _, term, _, _ in problem.bridge(model.rules[-1]).bounded())
    assert terms < problem.rows[model.rules[-1]].forms.matrix.nnz / 8

    found = problem.only(model.rules[:-1]).solve(Limit())
    fixed = problem.formula.copy()
    fixed.settle(problem.in_units(found.values))
    fixed.minimise(problem.cost)
    cost = search(fixed, Limit(), 0).objective * fixed.objective.step + fixed.objective.offset
    assert cost == pytest.approx(
        2 * amounts(model.rules[-1:], [Example("", problem.instance, found.values)]).item()
    )
    assert cost > 0
