"""What a domain declares: types, constants, predicates, functions, and its actions' parameters."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from unwritten.rules import syntax as s

OBJECT = "object"  # the type of everything
VALUE = "value"  # in rules, a function is a relation with this one column of values
TOTAL_COST = "total-cost"  # what a plan has cost so far. PDDL keeps it out of conditions
NUMERIC = frozenset({":fluents", ":numeric-fluents"})  # the requirements that allow numeric conditions

Type = tuple[str, ...]  # several, for `either`


@dataclass(frozen=True)
class Parameter:
    """`name` is PDDL's, with its question mark; `word` is the variable in rules."""

    name: str
    word: str
    type: Type


@dataclass(frozen=True)
class Symbol:
    """A predicate, a function or an action. `name` is spelt as in the file; `word` stands for it in rules."""

    name: str
    word: str
    parameters: tuple[Parameter, ...]

    @property
    def key(self) -> str:
        """The name as traces are read: in lower case."""
        return self.name.lower()

    @property
    def variables(self) -> tuple[s.Name, ...]:
        return tuple(s.Name(parameter.word) for parameter in self.parameters)

    @property
    def scope(self) -> s.Scope:
        """`for move(d, a, b)`: each time that this action is taken."""
        return s.Scope((s.Call(self.word, self.variables),))


@dataclass(frozen=True)
class Signature:
    """Symbols are keyed by their names in lower case."""

    name: str
    requirements: tuple[str, ...]
    parents: Mapping[str, Type]  # of each type but `object`
    constants: Mapping[str, Type]
    predicates: Mapping[str, Symbol]
    functions: Mapping[str, Symbol]
    actions: Mapping[str, Symbol]

    @cached_property
    def by_word(self) -> Mapping[str, Symbol]:
        tables = self.predicates, self.functions, self.actions
        return {symbol.word: symbol for table in tables for symbol in table.values()}

    @cached_property
    def _descendants(self) -> Mapping[str, frozenset[str]]:
        below = {name: {name} for name in self.parents} | {OBJECT: {OBJECT, *self.parents}}
        for _ in self.parents:
            for name, parents in self.parents.items():
                for parent in parents:
                    below[parent] |= below[name]
        return {name: frozenset(types) for name, types in below.items()}

    def subtypes(self, type_: Type) -> frozenset[str]:
        """The types whose objects are of this type, itself included."""
        return frozenset[str]().union(*(self._descendants[name] for name in type_))

    def fits(self, given: Type, wanted: Type) -> bool:
        return self.subtypes(wanted).issuperset(given)

    @property
    def decisions(self) -> tuple[s.Decision, ...]:
        """Each action as a `decide` line."""
        return tuple(
            s.Decision(action.word, tuple(s.Dimension(p.word, set_name(p.type)) for p in action.parameters))
            for action in self.actions.values()
        )


def set_name(type_: Type) -> str:
    """The set of a type's objects, in rules."""
    return " or ".join(type_)


@dataclass(frozen=True)
class Domain:
    """A signature, with its actions' preconditions and effects as statements of the rule language."""

    signature: Signature
    rules: tuple[s.Rule, ...]


def action_word(rule: s.Rule) -> str:
    """The action that a precondition or an effect belongs to."""
    binder = rule.scope.binders[0]
    assert isinstance(binder, s.Call)
    return binder.name


def changed_by(rules: Iterable[s.Rule], signature: Signature) -> set[str]:
    """The keys of the predicates and functions that the effects among these rules change."""
    found = set()
    for rule in rules:
        match rule.effect and rule.body:
            case s.Call(word) | s.Not(s.Call(word)) | s.Compare((s.Attribute(s.Call(word)), _)):
                found.add(signature.by_word[word].key)
    return found


def has_only_costs(signature: Signature, rules: Iterable[s.Rule]) -> bool:
    """Whether numbers serve only to price steps. Planners for such domains read no numeric condition."""
    changed = changed_by(rules, signature) & signature.functions.keys()
    is_priced = TOTAL_COST in signature.functions or ":action-costs" in signature.requirements
    return is_priced and changed <= {TOTAL_COST} and NUMERIC.isdisjoint(signature.requirements)


def fluent(function: Symbol, arguments: tuple[s.Expression, ...]) -> s.Attribute:
    return s.Attribute(s.Call(function.word, arguments), VALUE)
