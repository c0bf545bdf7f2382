"""What was optimised: a quantity that hardly any change improves, among those that the rules allow."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.errors import InputError
from unwritten.evidence.breaches import TOLERANCE, optimality
from unwritten.findings import Finding
from unwritten.grammar import values as grammar
from unwritten.grammar.values.table import Study
from unwritten.grammar.values.terms import Aim
from unwritten.learning.values.search import MARGIN, Search
from unwritten.rules import syntax as s
from unwritten.rules.walk import descendants
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found
from unwritten.solving.problem import Problem

# The share of changes that may improve a plan. People leave a few. Margins for rounding leave more, and so do
# routes, which are also judged on the changes that time windows forbid, since these allow hardly any.
_FEW_GAINS, _MOST_GAINS = 0.03, 0.15
_NEARLY_CHEAPEST = 0.01
_ROUNDING = 2e-3  # a gain of less than this share of the quantity is due to rounded amounts
_SOLVED, _WORK = 3, 0.5  # examples that the solver tries to beat, and its deterministic seconds for each
_SECONDARY = 0.01  # the weight of starting early, where the last end is as early as can be too


@dataclass(frozen=True)
class _Weighed:
    aim: Aim
    weight: float  # negative to maximise
    bits: float
    share: float  # of the changes, which improve it

    @property
    def rule(self) -> s.Rule:
        return s.Rule(s.Scope(), self.aim.term.syntax, s.Force.MINIMISE, self.weight)

    @property
    def gain(self) -> float:
        return self.bits - self.aim.term.price - MARGIN


def objectives(study: Study, search: Search, rules: Sequence[s.Rule]) -> list[Finding]:
    hard = [rule for rule in rules if rule.force is s.Force.MUST]
    parts = {part for rule in hard for part in descendants(rule)}
    limited = {
        x.term
        for rule in hard
        if not rule.scope.binders
        for x in descendants(rule)
        if isinstance(x, s.Aggregate)
    }
    kinds: dict[str, list[_Weighed]] = defaultdict(list)
    for aim in takewhile(lambda _: not search.effort.expired, grammar.aims(study)):
        # A total that a rule holds at its limit cannot improve, whatever was wanted.
        is_held = isinstance(aim.term.syntax, s.Aggregate) and aim.term.syntax.term in limited - {None}
        if not is_held and (aim.length is None or aim.length in parts):
            kinds[aim.kind] += (found for found in _weighed(aim, study, search) if found.gain > 0)
    for found in kinds.values():
        found.sort(key=lambda x: -x.gain)
    # A route's times are as early as they can be, which says nothing more.
    timely = kinds["route"][:1] or _timely(kinds["short"], kinds["early"], hard, search)
    costs = kinds["cost"][:_SOLVED]
    cheap = (
        x for x in costs if x.share <= _FEW_GAINS or not _is_beaten(x.rule, hard, search, _NEARLY_CHEAPEST)
    )
    chosen = [*islice(cheap, 1), *timely]
    return [Finding(x.rule, x.bits) for x in chosen]


def _timely(
    short: list[_Weighed], early: list[_Weighed], rules: Sequence[s.Rule], search: Search
) -> list[_Weighed]:
    """Where nothing can start sooner, small changes cannot tell these aims apart. The solver can."""
    plain = [x for x in early if not x.aim.term.price][:1]
    for found in dict.fromkeys([*short[:1], *plain, *early[:_SOLVED]]):
        if not _is_beaten(found.rule, rules, search):
            return [found, *(replace(x, weight=_SECONDARY) for x in plain if found in short)]
    return plain


def _is_beaten(aim: s.Rule, rules: Sequence[s.Rule], search: Search, by: float = 0) -> bool:
    """Whether the solver soon improves on one of the smallest examples, by more than this share."""
    for example in sorted(search.study.examples, key=lambda example: example.instance.width)[:_SOLVED]:
        try:
            problem = Problem(example.instance, [*rules, aim], cover=example.values)
            found = problem.solve(
                Limit(_WORK, search.effort.deadline), search.effort.seed, near=example.values
            )
        except InputError:  # too large for the solver, so nothing speaks against it
            return False
        if isinstance(found, Found):
            old, new = aim.weight * amounts([aim], [example, replace(example, values=found.values)])[0]
            if new < old - by * abs(old) - TOLERANCE:
                return True
    return False


def _weighed(aim: Aim, study: Study, search: Search) -> list[_Weighed]:
    usual = aim.term.at(study.plans)
    gains = usual - aim.term.at(search.plans)
    is_rounded = aim.kind == "cost" and any(line.sort is s.Sort.REAL for line in study.lines)
    noise = _ROUNDING * np.abs(usual) * is_rounded + TOLERANCE
    gains[np.abs(gains) <= noise] = 0
    allowed, given, weights = (
        x.reshape(gains.shape) for x in (search.allowed(), search.given, search.weights)
    )
    found = []
    for sign in (1, -1)[: 1 + aim.may_maximise]:
        weighed = [
            optimality(sign * gains, some, weights) for some in (allowed, given)[: 1 + (aim.kind == "route")]
        ]
        bits, share = max(weighed, key=lambda pair: pair[0] * (pair[1] <= _MOST_GAINS))
        if share <= (_MOST_GAINS if aim.kind in ("route", "cost") else _FEW_GAINS):
            found.append(_Weighed(aim, sign, bits, share))
    return found
