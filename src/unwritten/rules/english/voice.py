"""What is known part-way through a sentence: the decisions, and what each variable is called."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import Phrase, frame_of
from unwritten.rules.english.patterns import Pattern, is_choice, matched, shift
from unwritten.rules.english.words import Label, joined, named, spelt
from unwritten.rules.walk import children, descendants, names


@dataclass(frozen=True)
class Referent:
    """A variable in words (`that day`, `day d`, `day 12`), and in a formula (`d`, `12`)."""

    noun: str
    text: str
    symbol: str = ""
    label: Label | None = None


@dataclass(frozen=True)
class Voice:
    """`said` holds the words for arguments that the sentence introduces in place, or leaves out."""

    decisions: Mapping[str, s.Decision]
    nouns: Mapping[str, str]  # by variable
    columns: Mapping[str, str]  # for a variable that ranges over a relation's column, the relation
    lettered: frozenset[str]  # variables that stand in formulas, and so go by their letters
    referents: Mapping[str, Referent] = field(default_factory=dict)
    said: Mapping[s.Expression, Phrase] = field(default_factory=dict)

    @classmethod
    def of(cls, rule: s.Rule, decisions: tuple[s.Decision, ...]) -> "Voice":
        by_name = {decision.name: decision for decision in decisions}
        columns = {
            node.variable: node.collection.subject.name
            for node in descendants(rule)
            if isinstance(node, s.Each)
            and isinstance(node.collection, s.Attribute)
            and isinstance(node.collection.subject, s.Name)
        }
        return cls(by_name, _nouns(rule, by_name), columns, frozenset(_in_formulas(rule, by_name)))

    def noun_of(self, collection: s.Expression) -> str:
        return _noun_of(collection, self.decisions)

    def is_agent(self, noun: str) -> bool:
        """Whether such objects are subjects, whose names need no noun before them."""
        frames = [frame_of(decision) for decision in self.decisions.values() if decision.dimensions]
        return any(frame.noun(frame.subject) == noun for frame in frames)

    def calling(self, variable: str, referent: Referent) -> "Voice":
        return replace(self, referents={**self.referents, variable: referent})

    def saying(self, argument: s.Expression, text: str = "", *, bare: bool = False) -> "Voice":
        return replace(self, said={**self.said, argument: Phrase(text, bare=bare)})

    def binding(self, variable: str, noun: str = "", *, letter: bool = False) -> "Voice":
        noun = noun or self.nouns.get(variable, "")
        taken = any(r.noun == noun and r.label is None for v, r in self.referents.items() if v != variable)
        if letter or taken or not noun or variable in self.lettered:
            return self.calling(variable, Referent(noun, joined(noun, variable), variable))
        return self.calling(variable, Referent(noun, f"that {noun}"))

    def at(self, where: Mapping[str, Label]) -> "Voice":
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
        pattern = matched(scope, tuple(self.decisions.values()), frozenset(self.referents))
        if pattern is None or not pattern.places:
            return None
        alone = sum(bool(decision.dimensions) for decision in self.decisions.values()) == 1
        return pattern if alone or frame_of(pattern.decision).names_itself else None

    def asked(self, condition: s.Expression) -> Pattern | None:
        """The pattern of which the condition asks for at least one true decision."""
        match condition:
            case s.Call():
                return self.matching(s.Scope((condition,)))
            case s.Aggregate(s.Fold.ANY, _, scope):
                return self.matching(scope)
        return None

    def is_value(self, term: s.Expression) -> bool:
        """Whether the term is a number or category that a decision with dimensions chooses."""
        if not isinstance(term, s.Call) or term.name not in self.decisions:
            return False
        decision = self.decisions[term.name]
        return len(term.arguments) == len(decision.dimensions) - (decision.sort is s.Sort.BOOLEAN)


def _noun_of(collection: s.Expression, decisions: Mapping[str, s.Decision]) -> str:
    match collection:
        case s.Name(name):
            for decision in decisions.values():
                for index, dimension in enumerate(decision.dimensions):
                    if dimension.set == name:
                        return frame_of(decision).noun(index)
            return name.replace("_", " ")
        case s.Attribute(_, name):
            return name.replace("_", " ")
    return ""


def _nouns(rule: s.Rule, decisions: Mapping[str, s.Decision]) -> dict[str, str]:
    """Each variable's noun: that of its collection, or else of a dimension that it is an argument for."""
    nouns: dict[str, str] = {}
    for node in descendants(rule):
        if isinstance(node, s.Each) and (noun := _noun_of(node.collection, decisions)):
            nouns[node.variable] = noun
        elif isinstance(node, s.Call) and node.name in decisions:
            for argument, dimension in zip(node.arguments, decisions[node.name].dimensions, strict=False):
                base = step[0] if (step := shift(argument)) else argument
                if isinstance(base, s.Name):
                    nouns.setdefault(base.name, _noun_of(s.Name(dimension.set), decisions))
    return nouns


def _in_formulas(node: s.Node, decisions: Mapping[str, s.Decision]) -> set[str]:
    match node:
        case s.Call(name, arguments):
            parts = [e for a in arguments for e in ((a.low, a.high) if isinstance(a, s.Range) else (a,))]
            is_value = name in decisions and len(arguments) < len(decisions[name].dimensions)
            twice = {
                a.name for a in arguments if is_value and isinstance(a, s.Name) and arguments.count(a) > 1
            }
            return twice.union(*(_in_formulas(part, decisions) for part in parts if not shift(part)))
        case s.Attribute(subject) if shift(subject):
            return set()
        case s.Arithmetic() | s.Negative():
            operands = list(children(node))
            found = {operand.name for operand in operands if isinstance(operand, s.Name)}
            for operand in operands:
                if isinstance(operand, s.Call) and operand.name in decisions:
                    found |= set() if any(map(is_choice, operand.arguments)) else names(operand)
            return found.union(*(_in_formulas(operand, decisions) for operand in operands))
    return set().union(*(_in_formulas(child, decisions) for child in children(node)))
