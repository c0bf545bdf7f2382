"""The decisions that a case of a rule looks at, read off its text, so that nothing else is grounded."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from unwritten.checking.verdict import Where
from unwritten.data.constants import read_as
from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.ground.probe import Probe
from unwritten.ground.rows import Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts, each
from unwritten.rules.expand import expanded
from unwritten.rules.walk import children, descendants

# Where the cases look at more decisions than this, only the true ones are found. No picture has more cells.
_MANY = 20_000

_Cases = list[tuple[int, Where]]  # bindings, each with the number of the outermost case that it lies in


def looked_at(rule: s.Rule, example: Example, wheres: Sequence[Where]) -> list[Ints]:
    """For each case: positions in the example's values."""
    plain = expanded(rule, example.instance.decisions)
    found: list[list[Ints]] = [[np.zeros(0, np.int64)] for _ in wheres]
    reach = _Reach(example, plain.scope, list(enumerate(wheres)))
    for part in (*children(plain.scope), plain.body):
        for number, positions in reach.under(part):
            found[number].append(positions)
    return [np.unique(np.concatenate(some)) for some in found]


class _Reach:
    """The cases of a scope in one example."""

    def __init__(self, example: Example, scope: s.Scope, cases: _Cases) -> None:
        self.example, self.scope, self.cases = example, scope, cases
        self.decisions = {decision.name: decision for decision in example.instance.decisions}

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.example, self.scope if self.scope.binders else None)

    def under(self, node: s.Node) -> Iterator[tuple[int, Ints]]:
        if not self.cases or not self._is_decided(node):
            return
        match node:
            case s.Call(name, arguments) if name in self.decisions:
                yield from self._matching(self.decisions[name], arguments)
            case s.Name(name):
                yield from self._matching(self.decisions[name], ())
            case s.Aggregate(_, term, scope):
                loose = self._inner(self._loosened(scope))
                for part in children(scope):
                    yield from loose.under(part)
                if term and self._is_decided(term):
                    yield from self._inner(scope).under(term)
            case _:
                for child in children(node):
                    yield from self.under(child)

    def _is_decided(self, node: s.Node) -> bool:
        return any(
            part.name in self.decisions
            and (isinstance(part, s.Call) or not self.decisions[part.name].dimensions)
            for part in descendants(node)
            if isinstance(part, s.Call | s.Name)
        )

    def _loosened(self, scope: s.Scope) -> s.Scope:
        """The scope as it would be if every decision were true."""
        instance, known, size = self.example.instance, set(self.cases[0][1]), len(self.cases)
        binders: list[s.Each | s.Call] = []
        for binder in scope.binders:
            if isinstance(binder, s.Call) and binder.name in self.decisions:
                for argument, key in zip(
                    binder.arguments, self.decisions[binder.name].dimensions, strict=False
                ):
                    if isinstance(argument, s.Name) and argument.name not in known:
                        binders.append(each(argument.name, key.set))
                        known.add(argument.name)
                        size *= len(instance.sets[key.set])
            else:
                binders.append(binder)
                known |= {binder.variable} if isinstance(binder, s.Each) else _names(binder)
        facts = [test for test in conjuncts(scope.condition) if not self._is_decided(test)]
        # With a test on decided values, such as "the next stop", nearly every pair might count.
        is_linked = instance.decided and len(facts) < len(conjuncts(scope.condition))
        return scope if size > _MANY or is_linked else s.Scope(tuple(binders), all_of(facts))

    def _inner(self, scope: s.Scope) -> "_Reach":
        if not scope.binders:
            return self
        inner = self.probe.cases_of_each(scope, [where for _, where in self.cases])
        cases = [
            (k, {**where, **own}) for (k, where), some in zip(self.cases, inner, strict=True) for own in some
        ]
        return _Reach(self.example, s.Scope((*self.scope.binders, *scope.binders)), cases)

    def _matching(
        self, decision: s.Decision, arguments: Sequence[s.Expression]
    ) -> Iterator[tuple[int, Ints]]:
        instance = self.example.instance
        span, shape = instance.spans[decision.name], instance.shape(decision)
        axes = [self._objects(a, key.set) for a, key in zip(arguments, decision.dimensions, strict=True)]
        true = None
        for k, (number, _) in enumerate(self.cases):
            own = [axis[k] for axis in axes]
            if math.prod(map(len, own)) > _MANY:
                true = np.flatnonzero(self.example.values[span]) if true is None else true
                index = np.unravel_index(true, shape)
                yield number, span.start + true[np.all(list(map(np.isin, index, own)), axis=0)]
                continue
            positions = [0]
            for size, objects in zip(shape, own, strict=True):
                positions = [before * size + at for before in positions for at in objects]
            yield number, span.start + np.array(positions, np.int64)

    def _objects(self, argument: s.Expression, set_name: str) -> list[Sequence[int]]:
        """Per case: the positions of the objects that an argument names."""
        objects = self.example.instance.sets[set_name]
        place: dict[Value | None, int] = {label: at for at, label in enumerate(objects.labels)}
        wheres = [where for _, where in self.cases]

        def named(term: s.Expression) -> list[int | None]:
            if isinstance(term, s.Name) and term.name in wheres[0]:
                return [place.get(where[term.name]) for where in wheres]
            if isinstance(term, s.Constant):
                return [place.get(read_as(term, objects.kind))] * len(wheres)
            return [place.get(label) for label in self.probe.values(term, wheres)]

        match argument:
            case s.Wildcard():
                return [range(objects.history, len(objects))] * len(wheres)
            case s.Range(low, high):
                ends = zip(named(low), named(high), strict=True)
                return [() if a is None or b is None else range(a, b + 1) for a, b in ends]
        items = map(named, argument.items if isinstance(argument, s.Listed) else [argument])
        return [[at for at in some if at is not None] for some in zip(*items, strict=True)]


def _names(binder: s.Call) -> set[str]:
    return {argument.name for argument in binder.arguments if isinstance(argument, s.Name)}
