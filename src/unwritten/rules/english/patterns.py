"""Which decisions an expression is about: for each dimension, one object or a choice of them."""

from dataclasses import dataclass, replace
from functools import lru_cache

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.walk import descendants, fresh, names, substitute


@dataclass(frozen=True)
class Choice:
    """The objects that `variable` ranges over: all of them, or those `among` a list or a range."""

    variable: str
    among: s.Expression | None = None


@dataclass(frozen=True)
class Pattern:
    decision: s.Decision
    places: tuple[s.Expression | Choice, ...]
    tests: tuple[s.Expression, ...] = ()  # each narrows some of the choices
    either: bool = False  # the two roles may be exchanged

    @property
    def choices(self) -> dict[int, Choice]:
        return {i: place for i, place in enumerate(self.places) if isinstance(place, Choice)}

    @property
    def scope(self) -> s.Scope:
        """Ranges over the true decisions that match, with a variable for every choice."""
        arguments = (s.Name(p.variable) if isinstance(p, Choice) else p for p in self.places)
        among = (s.Member(s.Name(c.variable), c.among) for c in self.choices.values() if c.among)
        return s.Scope((s.Call(self.decision.name, tuple(arguments)),), all_of([*among, *self.tests]))

    @property
    def exchanged(self) -> "Pattern":
        """With the two roles exchanged, if it has two."""
        if len(roles := frame_of(self.decision).roles) != 2:
            return self
        return self.placed(roles[0], self.places[roles[1]]).placed(roles[1], self.places[roles[0]])

    def placed(self, index: int, place: s.Expression | Choice) -> "Pattern":
        return replace(self, places=(*self.places[:index], place, *self.places[index + 1 :]))

    def is_like(self, other: "Pattern") -> bool:
        """Whether the two differ only in what they call their choices."""
        if self.choices.keys() != other.choices.keys():
            return False
        ours = {other.choices[i].variable: s.Name(c.variable) for i, c in self.choices.items()}
        return substitute(other.scope, ours) == self.scope


def is_choice(argument: s.Expression) -> bool:
    is_set = isinstance(argument, s.Aggregate) and argument.fold is s.Fold.SET
    return is_set or isinstance(argument, s.Wildcard | s.Listed | s.Range)


@lru_cache
def matched(scope: s.Scope, decision: s.Decision, bound: frozenset[str]) -> Pattern | None:
    """The scope as a pattern, if its last binder is the decision and each condition narrows its choices."""
    *ranging, call = scope.binders
    assert isinstance(call, s.Call)
    new = [a.name for a in call.arguments if isinstance(a, s.Name) and a.name not in bound]
    sets = dict(
        zip(call.arguments, (s.Name(dimension.set) for dimension in decision.dimensions), strict=True)
    )
    tests, taken = list(conjuncts(scope.condition)), {*bound, *names(scope)}
    if (
        len(set(new)) < len(new)
        or any(names(a) & set(new) for a in call.arguments if not isinstance(a, s.Name))
        or any(not (isinstance(b, s.Each) and sets.get(s.Name(b.variable)) == b.collection) for b in ranging)
        or not all(names(test) & set(new) for test in tests)
    ):
        return None

    def place(argument: s.Expression, dimension: s.Dimension) -> s.Expression | Choice:
        variable = argument.name if isinstance(argument, s.Name) and argument.name in new else ""
        own = [test for test in tests if variable in names(test)]
        if (
            variable
            and len(own) == 1
            and (picked := _picked(argument, own[0]))
            and not names(picked) & set(new)
        ):
            tests.remove(own[0])
            argument = picked
        elif variable:
            return Choice(variable)
        if is_choice(argument):
            return Choice(
                variable or fresh(dimension.set[:1], taken), None if argument == s.Wildcard() else argument
            )
        return argument

    pattern = Pattern(decision, tuple(map(place, call.arguments, decision.dimensions)), tuple(tests))
    return _in_either_role(pattern) or pattern


def _picked(variable: s.Expression, test: s.Expression) -> s.Expression | None:
    """What the test would be as an argument: `"N"` for `s = "N"`."""
    match test:
        case s.Compare((left, right), ("=",)) if variable in (left, right):
            return right if left == variable else left
        case s.Member(item, collection) if item == variable and is_choice(collection):
            return collection
        case s.Compare((low, item, high), ("<=", "<=")) if item == variable:
            return s.Range(low, high)
    return None


def _in_either_role(pattern: Pattern) -> Pattern | None:
    """`assigned(r, a, b) if a = t or b = t`."""
    roles = frame_of(pattern.decision).roles
    players = [s.Name(pattern.choices[i].variable) for i in roles if i in pattern.choices]
    about = [test for test in pattern.tests if any(player.name in names(test) for player in players)]
    match about:
        case [s.Or((one, other))] if len(players) == len(roles) == 2:
            for first, second in (one, other), (other, one):
                if (who := _picked(players[0], first)) and who == _picked(players[1], second):
                    rest = tuple(test for test in pattern.tests if test not in about)
                    return (
                        None
                        if is_choice(who)
                        else replace(pattern.placed(roles[0], who), tests=rest, either=True)
                    )
    return None


def shift(term: object) -> tuple[s.Expression, int] | None:
    """`d - 2` as d and -2."""
    match term:
        case s.Arithmetic("+" | "-" as operator, s.Name() as base, s.Number(int(steps))) if steps:
            return base, steps if operator == "+" else -steps
    return None


def offset(term: s.Expression) -> tuple[s.Expression, int]:
    return shift(term) or (term, 0)


def uses(variable: str, node: s.Node) -> int:
    return sum(part == s.Name(variable) for part in descendants(node))
