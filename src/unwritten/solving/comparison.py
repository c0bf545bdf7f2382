"""Whether one set of rules allows anything that another forbids."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from unwritten.data.examples import Example
from unwritten.rules.syntax import Rule
from unwritten.solving.distance import changes, drift
from unwritten.solving.implication import breaking
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.problem import Problem


def only_allowed_by(
    rules: Sequence[Rule], others: Sequence[Rule], example: Example, limit: Limit, seed: int
) -> Outcome:
    """Values that keep the hard `rules` and break one of the hard `others`, close to the example's.

    The others are tried one at a time, with more work every round, so a hard proof hides no easy difference.
    """
    doubted = [rule for rule in dict.fromkeys(others) if rule not in rules]
    if not doubted:
        return Impossible()
    base = Problem(example.instance, rules, watched=doubted)
    end: Outcome = Impossible()
    for turn in count():
        for rule in doubted.copy():
            if limit.passed:
                return Unknown()
            problem, found = breaking(base, rule, limit.at_most(2.0**turn), seed + turn)
            if isinstance(found, Found):
                return _closer(problem, found, example, limit, seed)
            if isinstance(found, Impossible) or found.cornered:
                doubted.remove(rule)
                end = found if isinstance(found, Unknown) else end
            else:
                limit = limit.less(2.0**turn)
        if not doubted:
            break
    return end


def _closer(problem: Problem, found: Found, example: Example, limit: Limit, seed: int) -> Found:
    """A real example with a few changes is easier to judge than one that is made up."""
    values = example.values.astype(float)
    costs, ties = [changes(problem, values)], drift(problem, np.nan_to_num(values))
    closer = problem.solve(limit.at_most(2.0), seed, costs=costs, ties=ties, near=found.values)
    return closer if isinstance(closer, Found) else found
