"""Which decisions an expression is about: for each dimension, one object or a choice of them."""

from dataclasses import dataclass, replace
from functools import lru_cache

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts
from unwritten.rules.walk import descendants, fresh, names


@dataclass(frozen=True)
class Choice:
    """The objects that `variable` ranges over: those `among` a list or range that pass the filters."""

    variable: str
    among: s.Expression | None = None
    filters: tuple[s.Expression, ...] = ()


@dataclass(frozen=True)
class Pattern:
    decision: s.Decision
    places: tuple[s.Expression | Choice, ...]
    ties: tuple[s.Expression, ...] = ()  # conditions on several choices together, such as a diagonal

    @property
    def choices(self) -> dict[int, Choice]:
        return {i: place for i, place in enumerate(self.places) if isinstance(place, Choice)}

    @property
    def sets(self) -> dict[str, str]:
        """The set of each choice, by its variable."""
        return {choice.variable: self.decision.dimensions[i].set for i, choice in self.choices.items()}

    @property
    def scope(self) -> s.Scope:
        """Ranges over the true decisions that match, with a variable for every choice."""
        arguments = (s.Name(p.variable) if isinstance(p, Choice) else p for p in self.places)
        conditions: list[s.Expression] = []
        for choice in self.choices.values():
            conditions += [s.Member(s.Name(choice.variable), choice.among)] if choice.among else []
            conditions += choice.filters
        return s.Scope((s.Call(self.decision.name, tuple(arguments)),), all_of([*conditions, *self.ties]))

    def placed(self, index: int, place: s.Expression | Choice) -> "Pattern":
        return replace(self, places=(*self.places[:index], place, *self.places[index + 1 :]))


def is_choice(argument: s.Expression) -> bool:
    is_set = isinstance(argument, s.Aggregate) and argument.fold is s.Fold.SET
    return is_set or isinstance(argument, s.Wildcard | s.Listed | s.Range)


@lru_cache
def matched(scope: s.Scope, declared: tuple[s.Decision, ...], bound: frozenset[str]) -> Pattern | None:
    """The scope as a pattern, if it has one decision as its binder and each condition narrows its choices."""
    decisions = {decision.name: decision for decision in declared}
    match scope.binders:
        case (*ranging, s.Call(name, arguments)) if name in decisions:
            decision = decisions[name]
        case _:
            return None
    if decision.sort is not s.Sort.BOOLEAN or len(arguments) != len(decision.dimensions):
        return None
    new = [a.name for a in arguments if isinstance(a, s.Name) and a.name not in {*bound, *decisions}]
    implied = [
        s.Each(a.name, s.Name(dimension.set))
        for a, dimension in zip(arguments, decision.dimensions, strict=True)
        if isinstance(a, s.Name)
    ]
    entangled = any(names(a) & set(new) for a in arguments if not isinstance(a, s.Name))
    if entangled or len(set(new)) < len(new) or any(binder not in implied for binder in ranging):
        return None
    filters: dict[str, list[s.Expression]] = {variable: [] for variable in new}
    about = {test: names(test) & set(new) for test in conjuncts(scope.condition)}
    if not all(about.values()):
        return None
    # Formulas that place several choices describe one region, such as a block.
    placing = [test for test in about if keyed(test)]
    region = placing if len({v for test in placing for v in about[test]}) > 1 else []
    ties = tuple(test for test in about if len(about[test]) > 1 or test in region)
    for test in about:
        if test not in ties:
            filters[min(about[test])].append(test)
    taken = {*bound, *decisions, *names(scope)}

    def place(argument: s.Expression, dimension: s.Dimension) -> s.Expression | Choice:
        if isinstance(argument, s.Name) and argument.name in filters:
            return Choice(argument.name, None, tuple(filters[argument.name]))
        if is_choice(argument):
            return Choice(fresh(dimension.set[:1], taken), None if argument == s.Wildcard() else argument)
        return argument

    return Pattern(decision, tuple(map(place, arguments, decision.dimensions)), ties)


def shift(term: object) -> tuple[s.Expression, int] | None:
    """`d - 2` as d and -2."""
    match term:
        case s.Arithmetic("+" | "-" as operator, s.Name() as base, s.Number(int(steps))) if steps:
            return base, steps if operator == "+" else -steps
    return None


def keyed(test: s.Expression) -> tuple[s.Arithmetic, str] | None:
    """`r - c = k` as the formula and the variable."""
    match test:
        case s.Compare((s.Arithmetic() as key, s.Name(variable)), ("=",)):
            return key, variable
    return None


def spanning(member: str, test: s.Expression) -> tuple[str, str, str] | None:
    """`member.start <= other.start < member.end` as the other variable and the two attributes.

    The end may also be the start and a length.
    """
    match test:
        case s.Compare(
            (s.Attribute(s.Name(owner), start) as begins, s.Attribute(s.Name(other), now), ends), ("<=", "<")
        ):
            if isinstance(ends, s.Arithmetic) and (ends.operator, ends.left) == ("+", begins):
                ends = ends.right
            if isinstance(ends, s.Attribute) and ends.subject == begins.subject:
                return (other, start, ends.name) if owner == member != other and now == start else None
    return None


def uses(variable: str, node: s.Node) -> int:
    return sum(part == s.Name(variable) for part in descendants(node))


def placed(pattern: Pattern) -> dict[str, int]:
    """The variables that fill a place of the clause, as an argument or as the group of one."""
    found = {p.name: i for i, p in enumerate(pattern.places) if isinstance(p, s.Name)}
    for index, choice in pattern.choices.items():
        groups = (group(choice.variable, test) for test in choice.filters)
        found |= {variable: index for variable in groups if variable}
    return found


def group(member: str, test: s.Expression) -> str | None:
    """The variable whose group the member must be in: `w` in `d.week = w`, `q` in `part_of(c, q)`."""
    match test:
        case s.Compare((key, s.Name(variable)), ("=",)) if names(key) >= {member} and variable != member:
            return variable
        case s.Call(_, (s.Name(first), s.Name(second))) if (first == member) != (second == member):
            return second if first == member else first
    return None
