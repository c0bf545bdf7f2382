"""Why there is no solution, for `solve`, `repair` and `infer`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unwritten.rules.english import english
from unwritten.rules.printer import rule_id
from unwritten.solving import explanation as words
from unwritten.solving.conflict import conflict
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.problem import Problem
from unwritten.solving.settled import Pin, absences


@dataclass(frozen=True)
class Reason:
    """One rule's part in a conflict. `rule` is its id, or None for what is settled and for ranges."""

    rule: str | None
    english: str
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Conflict:
    """Demands that cannot all be met. If `minimal`, it is proven that none can be left out."""

    example: str
    reasons: tuple[Reason, ...]
    minimal: bool
    shortage: str | None = None  # where counting shows it: how much is needed, and how much there is

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(reason.rule for reason in self.reasons if reason.rule)


def explained(
    problem: Problem, pins: Sequence[Pin], limit: Limit, example: str, kept: Sequence[Pin] = ()
) -> Conflict:
    """Why the problem, which is known to have no solution, has none. Of the pins, `kept` are a grid's own."""
    found, instance = conflict(problem, pins, limit), problem.instance
    reasons = []
    for rule in dict.fromkeys(case.rule for case in found.cases):
        wheres = [problem.posted(rule).binding(case.number) for case in found.cases if case.rule == rule]
        cases = [t for t in words.cases_english(rule, instance, wheres) if wheres[0] or t.endswith(")")]
        reasons.append(Reason(rule_id(rule), english(rule, instance.decisions), tuple(cases)))
    routes = problem.routes
    if routes and any(routes.concern(case.rule) for case in found.cases):  # the solver takes it for granted
        reasons.append(Reason(rule_id(routes.order.rule), english(routes.order.rule, instance.decisions), ()))
    reasons += _settled(problem, found.pins, kept)
    if ranges := words.ranges_english(problem, [case.rule for case in found.cases]):
        reasons.append(Reason(None, "Values were sought only in these ranges.", tuple(ranges)))
    shortage = words.shortage_english(problem, found.shortage) if found.shortage else None
    return Conflict(example, tuple(reasons), found.minimal, shortage)


def _settled(problem: Problem, pins: Sequence[Pin], kept: Sequence[Pin]) -> Iterator[Reason]:
    instance, left = problem.instance, list(pins)
    for sentence, among, told in (
        ("What is past cannot change.", {*problem.history}, words.facts_english),
        ("Nobody is called in from an absence.", {*absences(instance)}, words.absences_english),
        ("What is filled in stays, unless --afresh is given.", {*kept}, words.facts_english),
        ("Some decisions are pinned.", {pin for pin in pins if pin.value}, words.pins_english),
        ("Some decisions are forbidden.", {*pins}, words.pins_english),
    ):
        if some := [pin for pin in left if pin in among]:
            left = [pin for pin in left if pin not in among]
            yield Reason(None, sentence, tuple(told(instance, some)))


def cornered(
    grounded: Grounded,
    claim: str = "There is no solution",
    other: str = "elsewhere: a decide line can give a range",
) -> str:
    """A note for a claim that is proven only where the solver can look, so that more time is of no use."""
    ranges = "; ".join(words.ranges_english(Problem.of(grounded), grounded.rules))
    where = f"where {ranges}" if ranges else "with the precision that the solver has"
    return f"{claim} {where}. There may be one {other}."
