"""`either` types in terms of plain ones, because many planners cannot read `either`."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from unwritten.planning.signature import OBJECT, Signature, Symbol, Type
from unwritten.rules.walk import fresh


def without_unions(signature: Signature) -> Signature:
    """The same actions over the same objects.

    An action's `either` becomes a new parent of its types, where they are siblings, and otherwise stays. A
    predicate or a function may as well take more than it did, so it gets the nearest type above them all.
    """
    parents = dict(signature.parents)
    plain: dict[frozenset[str], Type] = {}
    unions = (p.type for action in signature.actions.values() for p in action.parameters if len(p.type) > 1)
    for union in sorted(unions, key=len, reverse=True):
        above = {parents.get(name) for name in union}
        if frozenset(union) not in plain and len(above) == 1 and (parent := above.pop()):
            name = fresh("-or-".join(union), set(parents))
            parents |= {name: parent} | dict.fromkeys(union, (name,))
            plain[frozenset(union)] = (name,)
    widened = replace(signature, parents=parents)

    def nearest(type_: Type) -> Type:
        covering = [(name,) for name in (*parents, OBJECT) if widened.fits(type_, (name,))]
        return min(covering, key=lambda above: len(widened.subtypes(above)))

    return replace(
        widened,
        predicates=_retyped(signature.predicates, nearest),
        functions=_retyped(signature.functions, nearest),
        actions=_retyped(signature.actions, lambda type_: plain.get(frozenset(type_), type_)),
    )


def _retyped(symbols: Mapping[str, Symbol], change: Callable[[Type], Type]) -> dict[str, Symbol]:
    return {
        key: replace(symbol, parameters=tuple(replace(p, type=change(p.type)) for p in symbol.parameters))
        for key, symbol in symbols.items()
    }
