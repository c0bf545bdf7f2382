"""What is known part-way through a sentence: the decisions, and what each variable is called."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import reduce
from typing import Self

from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import bounded
from unwritten.rules.english.clauses import PLAIN, Tone, frame_of
from unwritten.rules.english.patterns import Pattern, matched, offset, shift
from unwritten.rules.english.words import Label, column_noun, is_time, joined, named, spaced, spelt
from unwritten.rules.walk import children, descendants

_MOMENTS = ("arrival", "arrives", "begins", "departure", "end", "ends", "finish", "start", "starts")
_ASKS_FOR_SOME = {(">=", 1): True, (">", 0): True, ("=", 0): False, ("<=", 0): False, ("<", 1): False}


@dataclass(frozen=True)
class Referent:
    """A variable in words (`that day`, `day d`, `day 12`), and in a formula (`d`, `12`)."""

    noun: str
    text: str
    symbol: str = ""
    label: Label | None = None
    is_sole: bool = False  # no other variable has its noun, so `the next day` can only mean the one after it


@dataclass(frozen=True)
class Speaker(ABC):
    """Terms, conditions and scopes contain one another. Their modules reach each other through this class."""

    decisions: Mapping[str, s.Decision]
    nouns: Mapping[str, str]  # by variable
    collections: Mapping[str, s.Expression]  # by variable
    lettered: frozenset[str]  # variables that stand in formulas, and so go by their letters
    referents: Mapping[str, Referent] = field(default_factory=dict)
    said: Mapping[s.Expression, str] = field(default_factory=dict)  # words that are settled already

    @abstractmethod
    def term(self, expression: s.Expression) -> str:
        """A noun phrase."""

    @abstractmethod
    def condition(self, expression: s.Expression, tone: Tone = PLAIN) -> str:
        """A clause."""

    def nested(self, expression: s.Expression, tone: Tone = PLAIN) -> str:
        """A clause within another: in brackets, unless it is plain where it ends."""
        core = expression
        while isinstance(core, s.Not):
            core = core.operand
        is_open = isinstance(core, s.Aggregate | s.And | s.Or | s.Implies | s.Iff | s.Conditional)
        text = self.condition(expression, tone)
        return f"({text})" if is_open and not self.asked(core) else text

    @classmethod
    def of(cls, rule: s.Rule, decisions: tuple[s.Decision, ...]) -> Self:
        collections = {n.variable: n.collection for n in descendants(rule) if isinstance(n, s.Each)}
        speaker = cls({decision.name: decision for decision in decisions}, {}, collections, frozenset())
        nouns = {variable: noun for variable, c in collections.items() if (noun := speaker.noun_of(c))}
        calls = [node for node in descendants(rule) if isinstance(node, s.Call)]
        for call in (call for call in calls if call.name in speaker.decisions):
            for argument, dimension in zip(
                call.arguments, speaker.decisions[call.name].dimensions, strict=False
            ):
                if isinstance(base := offset(argument)[0], s.Name):
                    nouns.setdefault(base.name, speaker.noun_of(s.Name(dimension.set)))
        return replace(speaker, nouns=nouns, lettered=frozenset(_in_formulas(rule)))

    def noun_of(self, collection: s.Expression) -> str:
        match collection:
            case s.Name(name):
                for decision in self.decisions.values():
                    for index, dimension in enumerate(decision.dimensions):
                        if dimension.set == name:
                            return frame_of(decision).noun(index)
                return spaced(name)
            case s.Attribute(_, name) | s.Aggregate(s.Fold.SET, s.Attribute(_, name), s.Scope(_, None)):
                return column_noun(name)
        return ""

    def is_agent(self, noun: str) -> bool:
        """Whether such objects are subjects, whose names need no noun before them."""
        frames = [frame_of(decision) for decision in self.decisions.values() if decision.dimensions]
        return any(frame.noun(frame.subject) == noun for frame in frames)

    def calling(self, variable: str, referent: Referent) -> Self:
        return replace(self, referents={**self.referents, variable: referent})

    def binding(self, variable: str, noun: str = "", *, letter: bool = False) -> Self:
        noun = noun or self.nouns.get(variable, "")
        taken = any(r.noun == noun and r.label is None for v, r in self.referents.items() if v != variable)
        if letter or taken or not noun or variable in self.lettered:
            return self.calling(variable, Referent(noun, joined(noun, variable), variable))
        return self.calling(variable, Referent(noun, f"that {noun}", is_sole=True))

    def among(self, variables: Iterable[str]) -> Self:
        return reduce(lambda speaker, variable: speaker.binding(variable), variables, self)

    def at(self, where: Mapping[str, Label]) -> Self:
        """With these variables standing for these objects."""
        objects = {v: self.object(self.nouns.get(v, ""), label) for v, label in where.items()}
        return replace(self, referents={**self.referents, **objects})

    def object(self, noun: str, label: Label) -> Referent:
        text = named(noun, [label], subject=self.is_agent(noun)) if noun else spelt(label)
        return Referent(noun, text, spelt(label), label)

    def referent(self, term: s.Expression) -> Referent | None:
        """Of a variable, or of a step from an object whose neighbours can be told without the data."""
        if isinstance(term, s.Name):
            return self.referents.get(term.name)
        if (step := shift(term)) and (base := self.referent(step[0])):
            if isinstance(base.label, int | float):
                return self.object(base.noun, base.label + step[1])
            if type(base.label) is date and 0 < base.label.toordinal() + step[1] <= date.max.toordinal():
                return self.object(base.noun, base.label + timedelta(step[1]))
        return None

    def settled(self, term: s.Expression) -> s.Expression:
        """The number that a table's entry or a sum comes to, once its variables stand for objects."""
        match term:
            case s.Lookup(entries, key) if (referent := self.referent(key)) and referent.label is not None:
                return next((number for k, number in entries if spelt(k.value) == referent.symbol), term)
            case s.Arithmetic("+" | "-" as operator, s.Name() as left, s.Name() as right):
                a, b = (referent and referent.label for referent in map(self.referent, (left, right)))
                if isinstance(a, int) and isinstance(b, int):
                    return s.Number(a + b if operator == "+" else a - b)
        return term

    def matching(self, scope: s.Scope) -> Pattern | None:
        call = scope.binders[-1] if scope.binders else None
        if not (isinstance(call, s.Call) and call.arguments) or call.name not in self.decisions:
            return None
        decision = self.decisions[call.name]
        rivals = [d for d in self.decisions.values() if d.dimensions and d.sort is s.Sort.BOOLEAN]
        if self.is_value(call) or not (rivals == [decision] or frame_of(decision).names_itself):
            return None
        return matched(scope, decision, frozenset({*self.referents, *self.decisions}))

    def counted(self, term: s.Expression) -> Pattern | None:
        """The pattern whose true decisions the term counts."""
        match term:
            case s.Aggregate(s.Fold.COUNT, _, scope) | s.Aggregate(s.Fold.SUM, s.Number(1), scope):
                return self.matching(scope)
            case s.Arithmetic("+", left, right):
                return _in_either_role(self.counted(left), self.counted(right))
        return None

    def asked(self, condition: s.Expression) -> Pattern | None:
        """The pattern of which the condition asks for at least one true decision."""
        match condition:
            case s.Call():
                return self.matching(s.Scope((condition,)))
            case s.Aggregate(s.Fold.ANY, _, scope):
                return self.matching(scope)
            case s.Or((left, right)):
                return _in_either_role(self.asked(left), self.asked(right))
        return None

    def literal(self, condition: s.Expression) -> tuple[Pattern, bool] | None:
        """A pattern, and whether the condition asks for some of its decisions or for none."""
        if isinstance(condition, s.Not):
            return (inner := self.literal(condition.operand)) and (inner[0], not inner[1])
        match bounded(condition):
            case quantity, ((sign, s.Number(int(limit))),) if (sign, limit) in _ASKS_FOR_SOME:
                pattern = self.counted(quantity)
                return (pattern, _ASKS_FOR_SOME[sign, limit]) if pattern else None
        return (asked, True) if (asked := self.asked(condition)) else None

    def is_value(self, term: s.Expression) -> bool:
        """Whether the term is a number or category that a decision with dimensions chooses."""
        if not isinstance(term, s.Call) or term.name not in self.decisions:
            return False
        decision = self.decisions[term.name]
        return len(term.arguments) == len(decision.dimensions) - (decision.sort is s.Sort.BOOLEAN)

    def depends_on_decisions(self, node: s.Node) -> bool:
        return any(isinstance(n, s.Call | s.Name) and n.name in self.decisions for n in descendants(node))

    def sort_of(self, term: s.Expression) -> s.Sort | None:
        """Of a decided value, or of that and something more."""
        if isinstance(term, s.Arithmetic):
            return self.sort_of(term.left) if term.operator == "+" else None
        return self.decisions[term.name].sort if isinstance(term, s.Call) and self.is_value(term) else None

    def is_moment(self, term: s.Expression) -> bool:
        """Whether the term is a point in time, which is early or late and not small or large."""
        match term:
            case s.Arithmetic("+", start, _) | s.Aggregate(s.Fold.MIN | s.Fold.MAX, start) if start:
                return self.is_moment(start)
        name = getattr(term, "name", "")
        if isinstance(term, s.Name) and (referent := self.referent(term)):
            return is_time(referent.noun)
        return self.sort_of(term) in (s.Sort.TIME, s.Sort.DATE) or name in _MOMENTS

    def value_noun(self, call: s.Call) -> str:
        frame = frame_of(self.decisions[call.name])
        is_chosen = frame.decision.sort is s.Sort.BOOLEAN and len(self.decisions) == 1
        return frame.noun(len(call.arguments)) if is_chosen else spaced(call.name)


def _in_either_role(one: Pattern | None, other: Pattern | None) -> Pattern | None:
    if one and other and not one.is_like(other) and one.exchanged.is_like(other):
        return replace(one, either=True)
    return None


def _in_formulas(rule: s.Rule) -> Iterator[str]:
    for node in descendants(rule):
        if isinstance(node, s.Arithmetic | s.Negative) and not shift(node):
            yield from (part.name for part in children(node) if isinstance(part, s.Name))
        elif isinstance(node, s.Call):
            yield from (
                a.name for a in node.arguments if isinstance(a, s.Name) and node.arguments.count(a) > 1
            )
