"""The variables and relations that a constraint may mention."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from unwritten.data.instance import Instance, Kind
from unwritten.rules.build import call, each
from unwritten.rules.names import normal
from unwritten.rules.syntax import Attribute, Decision, Each, Expression, Name
from unwritten.rules.walk import fresh


@dataclass(frozen=True)
class Variable:
    """The paper's x_i or y_i: one object of a decision."""

    name: str
    set: str

    @property
    def term(self) -> Name:
        return Name(self.name)

    @property
    def binder(self) -> Each:
        return each(self.name, self.set)


@dataclass(frozen=True)
class Measure:
    """A numeric relation over one set: an attribute or, without one, the object's own number or place."""

    set: str
    attribute: str | None
    kind: Kind
    values: tuple[float, ...]  # the different ones, ascending; empty unless they can be computed with

    def of(self, variable: Variable) -> Expression:
        if self.attribute is not None:
            return Attribute(variable.term, self.attribute)
        return variable.term if self.kind is Kind.NUMBER else call("position", variable.term)


@dataclass(frozen=True)
class Predicate:
    """A Boolean relation: a true/false attribute, or membership of a table."""

    name: str
    sets: tuple[str, ...]
    is_attribute: bool

    def over(self, variables: Sequence[Variable]) -> Iterator[Expression]:
        """Every way to fill its arguments with different variables."""
        for chosen in permutations(variables, len(self.sets)):
            if tuple(variable.set for variable in chosen) == self.sets:
                terms = [variable.term for variable in chosen]
                yield Attribute(terms[0], self.name) if self.is_attribute else call(self.name, *terms)


@dataclass(frozen=True)
class Vocabulary:
    """The paper's f_a, x, y, F_B and F_R."""

    decision: Decision
    x: tuple[Variable, ...]
    y: tuple[Variable, ...]
    predicates: tuple[Predicate, ...]
    measures: tuple[Measure, ...]


def vocabulary_of(instances: Sequence[Instance]) -> Vocabulary:
    """What all the instances have in common."""
    first = instances[0]
    (decision,) = first.decisions
    taken = {decision.name, *first.sets, *first.relations}
    x, y = (tuple(Variable(fresh(_initial(d.name), taken), d.set) for d in decision.dimensions) for _ in "xy")
    predicates = [
        Predicate(name, tuple(key.set for key in relation.keys), is_attribute=False)
        for name, relation in first.relations.items()
        if relation.keys and all(name in instance.relations for instance in instances)
    ]
    measures = []
    for name in dict.fromkeys(variable.set for variable in x):
        sets = [instance.sets[name] for instance in instances]
        if (kind := sets[0].kind) is Kind.NUMBER:
            measures.append(Measure(name, None, kind, _numbers([objects.labels for objects in sets])))
        elif kind in (Kind.DATE, Kind.TIME):
            measures.append(Measure(name, None, kind, tuple(range(1, max(map(len, sets)) + 1))))
        for attribute, column in sets[0].attributes.items():
            if not all(attribute in objects.attributes for objects in sets):
                continue
            if column.kind is Kind.BOOLEAN:
                predicates.append(Predicate(attribute, (name,), is_attribute=True))
            else:
                values = _numbers([objects.attributes[attribute].values for objects in sets])
                measures.append(Measure(name, attribute, column.kind, values))
    return Vocabulary(decision, x, y, tuple(predicates), tuple(measures))


def _initial(title: str) -> str:
    return next((letter for letter in normal(title) if letter.isalpha()), "x")


def _numbers(columns: Sequence[Sequence[object]]) -> tuple[float, ...]:
    return tuple(sorted({value for column in columns for value in column if isinstance(value, int | float)}))
