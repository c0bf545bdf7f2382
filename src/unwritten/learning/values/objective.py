"""What was optimised: a quantity that hardly any allowed change improves, and the solver hardly either."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.evidence.breaches import TOLERANCE, optimality
from unwritten.evidence.shifts import Plans
from unwritten.findings import Effort, Finding
from unwritten.grammar import prices
from unwritten.grammar import values as grammar
from unwritten.grammar.values.features import title_of
from unwritten.grammar.values.terms import Aim, Goal, nameless
from unwritten.ground.rows import Floats
from unwritten.learning.values.bounds import ROUNDING, Candidate
from unwritten.learning.values.prices import with_fleet, with_prizes
from unwritten.learning.values.search import MARGIN, Search
from unwritten.rules import syntax as s
from unwritten.rules.walk import descendants
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found
from unwritten.solving.problem import Problem

# The share of changes that may improve a plan. People leave a few. Margins for rounding leave more, and so do
# routes, which are also judged on the changes that time windows forbid, since these allow hardly any.
_FEW_GAINS, _MOST_GAINS = 0.03, 0.15
# By how much the solver may beat the examples: if they are the best but for rounding, or a good heuristic's.
_BEST, _GOOD = 0.005, 0.06
_SOLVED, _WORK = 3, 0.25  # examples that the solver tries to beat, and its deterministic seconds for each
_MOST_WORK = 3.0  # of these in all
_MOST_ROWS = 600  # of an example for the solver; to post so many takes about one of those seconds
_RIVALS = 5  # aims of one goal that go to the solver
_MANY_CHANGES, _FEW_ROWS = 50, 10
_BEAM, _MOST_PARTS = 12, 4  # of a cost


@dataclass(frozen=True, eq=False)
class _Weighed:
    parts: tuple[tuple[int, Aim], ...]  # each with its sign; -1 maximises
    usual: Floats  # per example
    gains: Floats  # (plans, examples)
    bits: float
    share: float  # of the changes, which improve it

    @property
    def aim(self) -> Aim:
        """Its first part."""
        return self.parts[0][1]

    @property
    def rule(self) -> s.Rule:
        (sign, first), *rest = self.parts
        term = first.term.syntax
        for other, aim in rest:
            term = s.Arithmetic("+" if other == sign else "-", term, aim.term.syntax)
        return s.Rule(s.Scope(), term, s.Force.MINIMISE, sign)

    @property
    def price(self) -> float:
        return sum(aim.term.price + prices.SUM + prices.NEGATED * (sign < 0) for sign, aim in self.parts)

    @property
    def gain(self) -> float:
        return self.bits - self.price - MARGIN


class Objectives:
    """`rules` are the hard ones besides the search's own."""

    def __init__(self, search: Search, rules: Sequence[s.Rule], effort: Effort) -> None:
        self.search, self.study, self.others, self.effort = search, search.study, rules, effort
        self.idle: list[Candidate] = []  # bounds that the examples keep only because of the objective
        self._smallest = sorted(self.study.examples, key=lambda example: example.instance.width)[:_SOLVED]
        self._work = _MOST_WORK
        self._proven: set[_Weighed] = set()
        self._gaps: dict[_Weighed, float] = {}
        # Rounded amounts leave small gains. They are smaller beside the total, the more rows it has.
        rows = self.study.plans.values.size / len(self.study.examples)
        self._dust = (
            ROUNDING * min(1, _FEW_ROWS / rows) * any(x.sort is s.Sort.REAL for x in self.study.lines)
        )
        self._allowed = search.allowed()

    def found(self) -> list[Finding]:
        parts = {part for x in self._rules() for part in descendants(nameless(x))}
        goals: dict[Goal, list[_Weighed]] = defaultdict(list)
        for aim in takewhile(lambda _: not self.effort.expired, grammar.aims(self.study)):
            if (aim.length is None or nameless(aim.length) in parts) and self.search.is_sound(
                s.Rule(s.Scope(), aim.term.syntax, s.Force.MINIMISE)
            ):
                usual = aim.term.at(self.study.plans)
                gains = np.nan_to_num(usual - aim.term.at(self.search.plans))
                signs = (1, -1)[: 1 + aim.may_maximise]
                goals[aim.goal] += (self._weighed(((n, aim),), n * usual, n * gains) for n in signs)
        # A route's times are as early as they can be, which says nothing more.
        routes = _promising(goals[Goal.ROUTE], _MOST_GAINS)[:1]
        timely = routes or self._timely(goals[Goal.SHORT], goals[Goal.EARLY])
        # A value that may be a moment or an amount is not both.
        timed = {name for x in timely for name in x.aim.calls}
        chosen = [
            *timely,
            *self._cheapest([x for x in goals[Goal.COST] if self.search.lines & x.aim.calls - timed]),
        ]
        for near in (x for x in timely if x.aim.goal is Goal.EARLY and x.aim.calls & {"max", "abs"}):
            self.idle += (x for x in self.search.accepted if self._is_idle(x, near))
        found = [Finding(x.rule, x.bits) for x in chosen]
        found[: len(routes)] = [x for route in found[: len(routes)] for x in with_fleet(self.study, route)]
        return with_prizes(self.study, found, self._rules())

    def _rules(self) -> list[s.Rule]:
        return [
            *self.others,
            *(x.rule for x in (*self.search.definitions, *self.search.accepted) if x not in self.idle),
        ]

    def _weighed(self, parts: tuple[tuple[int, Aim], ...], usual: Floats, gains: Floats) -> _Weighed:
        search, goal = self.search, parts[0][1].goal
        clear = np.where(
            np.abs(gains) > self._dust * np.abs(usual) * (goal is Goal.COST) + TOLERANCE, gains, 0
        )
        masks = (self._allowed, search.given)[: 1 + (goal is Goal.ROUTE)]
        weighed = (optimality(clear, x.reshape(gains.shape), search.weights) for x in masks)
        bits, share = max(weighed, key=lambda pair: pair[0] * (pair[1] <= _MOST_GAINS))
        return _Weighed(parts, usual, gains, bits, share)

    def _timely(self, short: list[_Weighed], early: list[_Weighed]) -> list[_Weighed]:
        """Where nothing can start sooner, small changes cannot tell these aims apart. The solver can."""
        early = _promising(early, _FEW_GAINS)
        used = {part for rule in self._rules() for part in descendants(rule) if isinstance(part, s.Attribute)}
        early = [x for x in early if title_of(x.aim.rate) not in map(title_of, used)]
        plain = [x for x in early if not x.aim.term.price][:1]
        # A plan has only one last end, so the evidence for it is mostly the solver's.
        last = sorted((x for x in short if x.share <= _FEW_GAINS and x.bits > x.price), key=lambda x: -x.gain)
        last = last[: not self.search.positions]
        if found := self._nearest([*last, *plain, *early]):
            # That the solver cannot soon better a sum says little, unless it proves as much.
            is_short = last and self._gaps[last[0]] <= _GOOD and found[0] not in self._proven
            return last if is_short else found
        # Nothing waits, but the order could be better. That is still a preference for being early or short.
        return sorted([*last, *plain], key=lambda x: self._gaps.get(x, math.inf) + _GOOD * (x in plain))[
            : len(plain)
        ]

    def _cheapest(self, parts: list[_Weighed]) -> list[_Weighed]:
        parts = [x for x in parts if not self._is_held(x)]
        found = self._nearest(_promising(self._sums(parts), _MOST_GAINS))
        # At a corner of the rules no small change is allowed, and only the solver can tell.
        blind = [x for x in parts if x.gain <= 0 and x.share <= _MOST_GAINS and not found]
        for x in sorted(blind, key=lambda x: x.price - x.bits):
            opposite = replace(x, parts=((-x.parts[0][0], x.aim),))
            if self._gap(x, _BEST) <= _BEST and 4 * _BEST < self._gap(opposite, 4 * _BEST) < math.inf:
                found = [replace(x, bits=len(self._smallest) * math.log2(_GOOD / _BEST) + x.bits)]
                break
        for side in (x for x in self.search.accepted if x.is_pressed and found):
            is_band = any(
                x.measure is side.measure and x not in (side, *self.idle) for x in self.search.accepted
            )
            self.idle.append(side)
            if not is_band or self._gap(found[0], _BEST) > _BEST:
                self.idle.pop()
        self.idle += (x for x in self.search.accepted if found and self._is_idle(x, found[0]))
        return found

    def _is_idle(self, rule: Candidate, aim: _Weighed) -> bool:
        """Optimal plans pile up at a true limit because going beyond it would pay. Here it never would."""
        if not rule.is_fitted or rule.is_pressed:
            return False
        beyond = np.unique(self.search.pool[rule].change)
        gains = aim.gains.ravel()[beyond[self.search.allowed(lambda x: x is not rule)[beyond]]]
        return len(gains) >= _MANY_CHANGES and not (gains > TOLERANCE).any()

    def _is_held(self, part: _Weighed) -> bool:
        """A total that a rule holds at its limit cannot improve, whatever was wanted."""
        total = part.parts[0][1].term.syntax
        return any(total in descendants(rule) for rule in self._rules())

    def _sums(self, parts: list[_Weighed]) -> Iterator[_Weighed]:
        """A cost may have several parts, such as set-ups and stock. Each fact prices one of them."""

        def best(some: Iterable[_Weighed]) -> list[_Weighed]:
            return sorted(some, key=lambda x: (x.price - x.bits, x.share))[:_BEAM]

        level = parts
        for _ in range(_MOST_PARTS):
            yield from level
            sums: dict[frozenset[tuple[int, Aim]], _Weighed] = {}
            for one in best(x for x in level if x.aim.rate) if not self.effort.expired else ():
                for other in (x for x in parts if all(x.aim.goes_with(aim) for _, aim in one.parts)):
                    both = one.parts + other.parts
                    if frozenset(both) not in sums:
                        sums[frozenset(both)] = self._weighed(
                            both, one.usual + other.usual, one.gains + other.gains
                        )
            level = best(sums.values())

    def _nearest(self, rivals: Sequence[_Weighed]) -> list[_Weighed]:
        """The first that the solver cannot beat, or else the one that it beats least."""
        gaps, rivals = self._gaps, list(dict.fromkeys(rivals))[:_RIVALS]
        for rival in rivals:
            gaps[rival] = self._gap(rival, _GOOD, in_doubt=0)
            if gaps[rival] <= _BEST:
                break
        good = (x for x in rivals if gaps.get(x, math.inf) <= (_GOOD if x.share <= _FEW_GAINS else 2 * _BEST))
        return sorted(good, key=gaps.__getitem__)[:1]

    def _gap(self, weighed: _Weighed, enough: float, in_doubt: float = math.inf) -> float:
        """The mean share by which the solver soon betters the smallest examples, as far as `enough`."""
        gaps, aim = list[float](), weighed.rule
        for example in self._smallest:
            if (rows := example.tensor(self.study.decision).sum()) > _MOST_ROWS:
                break
            if self._work <= 0 or self.effort.expired:
                return float(np.mean(gaps)) if gaps else math.inf
            try:
                problem = Problem(example.instance, [*self._rules(), aim], cover=example.values)
                found = problem.solve(
                    Limit(_WORK, self.effort.deadline), self.effort.seed, near=example.values
                )
            except InputError:  # it is too large for the solver
                return in_doubt
            is_proven = isinstance(found, Found) and found.optimal
            self._proven |= {weighed} if is_proven else set()
            self._work -= (_WORK / 5 if is_proven else _WORK) + rows / _MOST_ROWS
            if isinstance(found, Found):
                old, new = aim.weight * amounts([aim], [example, replace(example, values=found.values)])[0]
                gaps.append(max(old - new, 0) / max(abs(old - self._floor(weighed.aim, example)), TOLERANCE))
            if sum(gaps) > enough * len(self._smallest) or rows > _MOST_ROWS / 3:
                break
        return float(np.mean(gaps)) if gaps else in_doubt

    def _floor(self, aim: Aim, example: Example) -> float:
        """What an aim on times would be if all began at once: a clock does not begin with the plan."""
        if aim.goal is Goal.COST or self.search.positions:
            return 0
        at, values = self.study.examples.index(example), self.study.plans.values.copy()
        for value in (value for value in self.study.values if value.is_moment):
            own = value.slots[(value.slots >= 0) & (value.table.member == at)]
            values[0, own] = values[0, own].min()
        floor, usual = (float(aim.term.at(plans)[0, at]) for plans in (Plans(values), self.study.plans))
        return floor if floor < usual else 0


def _promising(found: Iterable[_Weighed], most_gains: float) -> list[_Weighed]:
    return sorted((x for x in found if x.gain > 0 and x.share <= most_gains), key=lambda x: -x.gain)
