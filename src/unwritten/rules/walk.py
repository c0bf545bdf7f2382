"""Visiting and rewriting syntax trees."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, count
from typing import Any, TypeVar

from unwritten.rules.syntax import Each, Expression, Name, Node, Scope

N = TypeVar("N", bound=Node)


def children(node: Node) -> Iterator[Node]:
    pending = list(vars(node).values())[::-1]
    while pending:
        part = pending.pop()
        if isinstance(part, Node):
            yield part
        elif isinstance(part, tuple):
            pending.extend(part[::-1])


def descendants(node: Node) -> Iterator[Node]:
    """The node and everything below it, parents first."""
    pending = [node]
    while pending:
        yield (found := pending.pop())
        pending.extend(reversed(list(children(found))))


def names(node: Node) -> set[str]:
    """Every bare name that occurs or is bound in the node."""
    return {
        part.name if isinstance(part, Name) else part.variable
        for part in descendants(node)
        if isinstance(part, Name | Each)
    }


def variables(scope: Scope) -> set[str]:
    """The names that the scope binds, unless a scope around it has."""
    found = {binder.variable for binder in scope.binders if isinstance(binder, Each)}
    calls = (binder for binder in scope.binders if not isinstance(binder, Each))
    return found | {a.name for call in calls for a in call.arguments if isinstance(a, Name)}


def map_children(node: N, change: Callable[[Any], Node]) -> N:
    def visit(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        return change(part) if isinstance(part, Node) else part

    return replace(node, **{key: visit(part) for key, part in vars(node).items()})


def substitute(node: N, terms: Mapping[str, Expression]) -> N:
    """Put terms in the place of variables. A variable is never bound twice, so none is captured."""

    def visit(part: Node) -> Any:
        return terms.get(part.name, part) if isinstance(part, Name) else map_children(part, visit)

    changed: N = visit(node)
    return changed


def fresh(stem: str, taken: set[str]) -> str:
    """A name like `stem` that is not in `taken`, to which it is added."""
    name = next(n for n in chain([stem], (f"{stem}{i}" for i in count(2))) if n not in taken)
    taken.add(name)
    return name
