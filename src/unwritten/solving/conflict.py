"""A minimal reason why there is no solution: first the fewest rules, then the fewest of their cases."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from unwritten.rules.syntax import Force, Rule
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Impossible, Unknown
from unwritten.solving.portfolio import BORDERLINE, CLAUSES, search
from unwritten.solving.problem import Pin, Problem
from unwritten.solving.search import results

Item = TypeVar("Item")

_WORK_PER_TEST = 8.0
# CP-SAT does not count the loading of a model as work, so a test is charged for its size.
_WORK_PER_VARIABLE = 3e-6
_LEAST_CHARGE = 0.02
_PATIENCE = 2  # times the usual: a conflict that is not narrowed down is of little use
_CORE_WORK = 1.0


class Case(NamedTuple):
    rule: Rule
    number: int  # among the cases of the rule's rows


@dataclass(frozen=True)
class Conflict:
    """Cases and pins that cannot all hold. If `minimal`, it is proven that none can be left out."""

    cases: tuple[Case, ...]
    pins: tuple[Pin, ...]
    minimal: bool


def conflict(problem: Problem, pins: Sequence[Pin], limit: Limit) -> Conflict:
    """The problem must be known to have no solution with these pins."""
    tests = _Tests(problem, limit.at_most(_PATIENCE * limit.patience))
    hard = [rule for rule in dict.fromkeys(problem.rules) if rule.force is Force.MUST]
    rules = _needed(hard, lambda some: not tests.spent and tests.clash(_requiring(problem.only(some), pins)))
    bare = problem.only((), rules)
    cases = [Case(rule, case) for rule in rules for case in np.unique(problem.rows[rule].case).tolist()]
    suspects = _core(bare, [*cases, *pins], tests.limit)
    needed = _needed(suspects, lambda some: not tests.spent and tests.clash(_requiring(bare, some)))
    return Conflict(
        tuple(item for item in needed if isinstance(item, Case)),
        tuple(item for item in needed if isinstance(item, Pin)),
        tests.all_settled,
    )


class _Tests:
    """Whether problems have no solution, within one limit for them all. An open question counts as no."""

    def __init__(self, problem: Problem, limit: Limit) -> None:
        self.limit, self.all_settled = limit, True
        self._charge = max(_LEAST_CHARGE, _WORK_PER_VARIABLE * len(problem.formula.lows))

    @property
    def spent(self) -> bool:
        self.all_settled &= not self.limit.passed
        return self.limit.passed

    def clash(self, problem: Problem) -> bool:
        limit = Limit(_WORK_PER_TEST, self.limit.deadline, jobs=self.limit.jobs)
        found = search(problem.formula, limit, 0, BORDERLINE)
        is_open = isinstance(found, Unknown)
        self.all_settled &= not is_open
        self.limit = self.limit.less(_WORK_PER_TEST if is_open else self._charge)
        return isinstance(found, Impossible)


def _needed(items: Sequence[Item], clash: Callable[[list[Item]], bool]) -> list[Item]:
    """A minimal subset that still clashes, by Junker's QuickXplain (AAAI 2004)."""

    def among(kept: list[Item], open_: list[Item], *, grown: bool) -> list[Item]:
        if grown and clash(kept):
            return []
        if len(open_) <= 1:
            return open_
        first, second = open_[: len(open_) // 2], open_[len(open_) // 2 :]
        of_second = among(kept + first, second, grown=True)
        return among(kept + of_second, first, grown=bool(of_second)) + of_second

    return among([], list(items), grown=True)


def _requiring(bare: Problem, items: Sequence[Case | Pin], switches: Sequence[int] = ()) -> Problem:
    """The problem with these cases and pins added; with `switches`, each only if its literal is true."""
    problem = bare.copy()
    cases: dict[Rule, dict[int, list[int]]] = {}
    for at, item in enumerate(items):
        when = list(switches[at : at + 1])
        if isinstance(item, Pin):
            problem.fix([item], when)
        else:
            cases.setdefault(item.rule, {})[item.number] = when
    for rule, some in cases.items():
        problem.bridge(rule).require(some)
    return problem


def _core(bare: Problem, items: list[Case | Pin], limit: Limit) -> list[Case | Pin]:
    """The items that the solver's own proof uses, if it finds one quickly. That saves most of the tests."""
    bare = bare.copy()
    switches = [bare.formula.variable() for _ in items]
    formula = _requiring(bare, items, switches).formula
    formula.proto.assumptions.extend(switches)
    with closing(results(formula, [CLAUSES], limit.at_most(_CORE_WORK))) as found:
        result = Unknown() if limit.passed else next(found)
    if not isinstance(result, Impossible) or not (core := set(result.core)):
        return items
    return [item for item, switch in zip(items, switches, strict=True) if switch in core]
