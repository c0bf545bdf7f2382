"""The formulas that structure learning tries: a few connected atoms, in each way of being true together."""

import math
from collections.abc import Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from unwritten.data.constants import constant
from unwritten.data.instance import Instance, Kind, Value
from unwritten.rules import build
from unwritten.rules import syntax as s
from unwritten.rules.walk import fresh

_MOST_CODES = 6  # objects of a set, or values of an attribute, that formulas may name
_MOST_VARIABLES = 3  # of one set: enough for transitivity


class Term(NamedTuple):
    """A variable by its number within its set, perhaps plus one; or with number -1, a code by its place."""

    set: str
    number: int
    offset: int = 0


class Atom(NamedTuple):
    predicate: int  # its place in the vocabulary, where decisions come last
    terms: tuple[Term, ...]


Pattern = tuple[Atom, ...]


class _Predicate(NamedTuple):
    """A decision or a relation; or an attribute, which is to be true or else to have `value`."""

    name: str
    sets: tuple[str, ...]
    is_attribute: bool = False
    value: Value | None = None


class Vocabulary:
    def __init__(self, instances: Sequence[Instance]) -> None:
        first = instances[0]
        self.instances = instances
        facts = [*self._attributes(), *(_Predicate(n, _sets(r.keys)) for n, r in first.relations.items())]
        self.first_decision = len(facts)
        self.predicates = facts + [_Predicate(d.name, _sets(d.dimensions)) for d in first.decisions]
        self.ordered = {name for name, x in first.sets.items() if x.kind in (Kind.NUMBER, Kind.DATE)}
        # A code is something that an object has, such as a shift or a colour. People are never named.
        chosen = [sets[-1] for d in first.decisions if len(sets := _sets(d.dimensions)) > 1]
        subjects = {d.dimensions[0].set for d in first.decisions if d.dimensions}
        labels = {
            name: list(dict.fromkeys(label for one in instances for label in one.sets[name].labels))
            for name in chosen
            if name not in subjects
        }
        self.codes = {name: some for name, some in labels.items() if len(some) <= _MOST_CODES}

    def longer(self, pattern: Pattern) -> Iterator[Pattern]:
        """With one more atom, which shares a variable if both have any. The first atom is a decision."""
        variables = _variables(pattern)
        for number in range(0 if pattern else self.first_decision, len(self.predicates)):
            for terms in self._arguments(self.predicates[number].sets, variables):
                atom = Atom(number, terms)
                own = _variables((atom,))
                is_joined = not (own and variables) or (set(own) & set(variables))
                is_near = not pattern or len(set(own) - set(variables)) <= 1
                shifts = sum(term.offset for a in (*pattern, atom) for term in a.terms if term.number >= 0)
                if atom not in pattern and is_joined and is_near and shifts <= 1:
                    yield min(map(_renumbered, permutations((*pattern, atom))))

    def cases(self, pattern: Pattern) -> int:
        variables = _variables(pattern)
        return sum(math.prod(len(one.sets[v.set]) for v in variables) for one in self.instances)

    def decisions(self, pattern: Pattern) -> int:
        return sum(atom.predicate >= self.first_decision for atom in pattern)

    def formulas(self, pattern: Pattern) -> Iterator[s.Rule]:
        """Each forbids one way for the atoms to be true or false, all true first; or two, by `<->`."""
        taken = {*self.instances[0].sets, *(predicate.name for predicate in self.predicates)}
        names = {v: fresh(v.set[0] if v.set[0].isalpha() else "x", taken) for v in _variables(pattern)}
        binders = tuple(build.each(name, variable.set) for variable, name in names.items())
        atoms = [self._expression(atom, names) for atom in pattern]
        split = len(pattern) - self.decisions(pattern)
        for signs in product((True, False), repeat=len(atoms)):
            literals = [atom if sign else s.Not(atom) for atom, sign in zip(atoms, signs, strict=True)]
            scope, decided = s.Scope(binders, build.all_of(literals[:split])), literals[split:]
            yield s.Rule(scope, _never(decided), s.Force.PREFER)
            for i in range(len(decided) if len(decided) == 3 else len(decided) == 2):
                one, other, *premise = decided[i:] + decided[:i]
                if not isinstance(one, s.Not):
                    same = s.Iff(one, other)
                    yield s.Rule(scope, s.Implies(premise[0], same) if premise else same, s.Force.PREFER)

    def _arguments(self, sets: tuple[str, ...], variables: list[Term]) -> Iterator[tuple[Term, ...]]:
        if not sets:
            yield ()
            return
        name = sets[0]
        known = [variable for variable in variables if variable.set == name]
        terms = known + [Term(name, len(known))] * (len(known) < _MOST_VARIABLES)
        if name in self.codes:
            terms += [Term(name, -1, place) for place in range(len(self.codes[name]))]
        elif name in self.ordered:
            terms += [variable._replace(offset=1) for variable in known]
        for term in terms:
            bound = _variables((Atom(0, (*variables, term)),))
            yield from ((term, *rest) for rest in self._arguments(sets[1:], bound))

    def _expression(self, atom: Atom, names: dict[Term, str]) -> s.Expression:
        arguments = [
            constant(self.codes[term.set][term.offset])
            if term.number < 0
            else build.plus(s.Name(names[term._replace(offset=0)]), term.offset)
            for term in atom.terms
        ]
        name, _, is_attribute, value = self.predicates[atom.predicate]
        if not is_attribute:
            return build.call(name, *arguments) if arguments else s.Name(name)
        attribute = s.Attribute(arguments[0], name)
        return attribute if value is None else build.compare(attribute, "=", constant(value))

    def _attributes(self) -> Iterator[_Predicate]:
        for set_name, objects in self.instances[0].sets.items():
            for name, column in objects.attributes.items():
                seen = (v for one in self.instances for v in one.sets[set_name].attributes[name].values)
                values = [value for value in dict.fromkeys(seen) if value is not None]
                if column.kind is Kind.BOOLEAN:
                    yield _Predicate(name, (set_name,), True)
                elif column.kind is Kind.TEXT and 1 < len(values) <= _MOST_CODES:
                    yield from (_Predicate(name, (set_name,), True, value) for value in values)


def _sets(dimensions: Sequence[s.Dimension]) -> tuple[str, ...]:
    return tuple(dimension.set for dimension in dimensions)


def _variables(pattern: Pattern) -> list[Term]:
    return list(dict.fromkeys(t._replace(offset=0) for atom in pattern for t in atom.terms if t.number >= 0))


def _renumbered(pattern: Pattern) -> Pattern:
    """With the variables of each set numbered in the order of their first use."""
    variables = _variables(pattern)
    numbers = {v[:2]: sum(other.set == v.set for other in variables[:i]) for i, v in enumerate(variables)}
    return tuple(
        Atom(atom.predicate, tuple(t._replace(number=numbers.get(t[:2], -1)) for t in atom.terms))
        for atom in pattern
    )


def _never(literals: list[s.Expression]) -> s.Expression:
    """That they are not all true, as an implication with as few `not` as can be."""
    true = [literal for literal in literals if not isinstance(literal, s.Not)]
    false = [literal.operand for literal in literals if isinstance(literal, s.Not)]
    conclusion = build.any_of(*false) if false else s.Not(true.pop())
    premise = build.all_of(true)
    return conclusion if premise is None else s.Implies(premise, conclusion)
