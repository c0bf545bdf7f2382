"""A minimal reason why there is no solution: first the fewest rules, then the fewest of their cases."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TypeVar

from unwritten.rules.syntax import Rule
from unwritten.solving.counting import Case, Shortage, shortage
from unwritten.solving.limit import PATIENCE, Limit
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
_MOST_CHECKED = 60  # the parts of a shortage, for a proof that each is needed


@dataclass(frozen=True)
class Conflict:
    """Cases and pins that cannot all hold. If `minimal`, it is proven that none can be left out."""

    cases: tuple[Case, ...]
    pins: tuple[Pin, ...]
    minimal: bool
    shortage: Shortage | None = None  # if counting shows it


def conflict(problem: Problem, pins: Sequence[Pin], limit: Limit) -> Conflict:
    """The problem must be known to have no solution with these pins."""
    tests = _Tests(problem, limit.at_most(_PATIENCE * PATIENCE))
    short = shortage(problem, pins, limit)
    if short and short.limits and len(short.needs) + len(short.limits) > 2:
        return _counted(problem, short, tests)
    pins = [*problem.history, *pins]

    def clash(some: list[Rule]) -> bool:
        return not tests.spent and tests.clash(_requiring(problem.only(some), pins))

    rules = _needed(problem.hard, clash)
    bare = _bare(problem, rules)
    cases = [Case(rule, case) for rule in rules for case in problem.cases(rule)]
    suspects = _core(bare, [*cases, *pins], tests.limit)
    needed = _needed(suspects, lambda some: not tests.spent and tests.clash(_requiring(bare, some)))
    return Conflict(
        tuple(item for item in needed if isinstance(item, Case)),
        tuple(item for item in needed if isinstance(item, Pin)),
        tests.all_settled,
    )


def _counted(problem: Problem, short: Shortage, tests: "_Tests") -> Conflict:
    """A shortage is told whole, since a part of it would understate what is lacking."""
    cases = tuple(dict.fromkeys((*short.needs, *short.limits, *short.backing)))
    items: list[Case | Pin] = [*cases, *short.pins]
    minimal = len(items) <= _MOST_CHECKED
    if minimal:
        bare = _bare(problem, list(dict.fromkeys(case.rule for case in cases)))
        parts = (items[:at] + items[at + 1 :] for at in range(len(items)))
        minimal = not any(tests.spent or tests.clash(_requiring(bare, part)) for part in parts)
    return Conflict(cases, short.pins, minimal and tests.all_settled, short)


def _bare(problem: Problem, rules: Sequence[Rule]) -> Problem:
    """The problem with nothing required, but ready for these rules' cases."""
    bare = problem.only(())
    for rule in rules:
        bare.require(rule, {})
    return bare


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
        limit = replace(self.limit, work=_WORK_PER_TEST)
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
        problem.require(rule, some)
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
