"""Scopes -> frames: binding variables to objects, rows of relations and decisions."""

from abc import ABC, abstractmethod
from dataclasses import replace

import numpy as np

from unwritten.data.instance import Kind
from unwritten.ground.arrays import groups, join, spread
from unwritten.ground.frame import Frame, Lack, Term
from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask
from unwritten.ground.stack import Facts, RelationArrays, Stack
from unwritten.ground.sums import Sums
from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.walk import children

Keys = Ints | Floats

_KINDS = {s.Number: Kind.NUMBER, s.Text: Kind.TEXT, s.Truth: Kind.BOOLEAN}


def kind_of(constant: s.Constant) -> Kind:
    return _KINDS[type(constant)]


def is_several(argument: s.Expression) -> bool:
    """The argument stands for any number of objects."""
    return isinstance(argument, s.Wildcard | s.Range | s.Listed)


class Scopes(ABC):
    """Scopes contain expressions and expressions contain scopes. This is the scopes' half of the grounder."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack
        self.root = Frame(np.arange(len(stack)))
        self.lacks: list[Lack] = []
        self._uses: dict[int, tuple[s.Node, frozenset[str], bool]] = {}

    @abstractmethod
    def term(self, expression: s.Expression, frame: Frame) -> Term: ...

    def facts(self, expression: s.Expression, frame: Frame, kind: Kind | None = None) -> Facts:
        """The value of an expression without decisions. A constant is read as `kind`."""
        if kind and isinstance(expression, s.Constant):
            return Facts(np.repeat(self.stack.constants([expression], kind), len(frame)), kind)
        facts = self.term(expression, frame)
        assert isinstance(facts, Facts)
        return facts

    def uses(self, node: s.Node) -> tuple[frozenset[str], bool]:
        """The bare names in a node, and whether it depends on decisions."""
        if id(node) not in self._uses:
            parts = [self.uses(child) for child in children(node)]
            names = frozenset[str]().union(*(part[0] for part in parts))
            decided = any(part[1] for part in parts)
            if isinstance(node, s.Name | s.Call) and (decision := self.stack.decisions.get(node.name)):
                decided |= isinstance(node, s.Call) == bool(decision.dimensions)
            # The node is kept, so that its id is not used again.
            self._uses[id(node)] = node, names | {node.name} if isinstance(node, s.Name) else names, decided
        return self._uses[id(node)][1:]

    def is_open(self, node: s.Node) -> bool:
        """The node depends on decisions that are not given."""
        return self.stack.given is None and self.uses(node)[1]

    def table(self, name: str) -> RelationArrays | None:
        """A relation, or the true decisions where they are given."""
        return (
            None
            if self.stack.given is None and name in self.stack.decisions
            else self.stack.relations.get(name)
        )

    def note_lack(
        self, term: s.Expression, table: str, frame: Frame, lacking: Mask, keys: list[Facts]
    ) -> None:
        rows = np.flatnonzero(lacking & ~frame.void)
        for key in keys:
            rows = rows[np.isfinite(key.values[rows])]
        if len(rows):
            self.lacks.append(Lack(term, table, frame.member[rows], [key.take(rows) for key in keys]))

    def belongs_outside(self, node: s.Node, frame: Frame) -> bool:
        """A term without this scope's variables is evaluated, and may void cases, in the scope around it."""
        return frame.outer is not None and self.uses(node)[0].isdisjoint(frame.own)

    def locate(self, expression: s.Expression, set_name: str, frame: Frame) -> Ints:
        """The object that an expression names in each case. Cases where it names none become void."""
        if frame.outer is not None and self.belongs_outside(expression, frame):
            return self.locate(expression, set_name, frame.outer)[frame.origin]
        arrays = self.stack.sets[set_name]
        facts = self.facts(expression, frame, arrays.labels.kind)
        if facts.set == set_name and facts.objects is not None:
            return facts.objects
        objects = arrays.find(frame.member, facts.values)
        if isinstance(expression, s.Constant):
            self.note_lack(expression, set_name, frame, objects < 0, [])
        frame.void |= objects < 0
        return objects

    def expand(self, scope: s.Scope, outer: Frame) -> Frame:
        """The cases of a scope. Each condition is applied as soon as its variables are bound."""
        frame = outer.enter()
        pending = list(conjuncts(scope.condition))
        unbound = {name for binder in scope.binders for name in self._new_names(binder, outer)}
        for binder in scope.binders:
            if isinstance(binder, s.Each):
                frame = self._bind(binder.variable, binder.collection, frame, pending, unbound)
            elif self.table(binder.name):
                frame = self._match_relation(binder, frame, pending, unbound)
            else:
                frame = self._match_decision(binder, frame, pending, unbound)
            frame = self._filter(frame, pending, unbound)
        frame = self._filter(frame, pending, unbound)
        for condition in pending:
            guard = self.term(condition, frame)
            assert isinstance(guard, Sums)
            frame.guards += (guard,)
        return frame

    def _new_names(self, binder: s.Each | s.Call, frame: Frame) -> list[str]:
        if isinstance(binder, s.Each):
            return [binder.variable]
        return [a.name for a in binder.arguments if isinstance(a, s.Name) and not frame.binds(a.name)]

    def _filter(self, frame: Frame, pending: list[s.Expression], unbound: set[str]) -> Frame:
        unbound.difference_update(frame.own)
        for condition in list(pending):
            if not self.is_open(condition) and self.uses(condition)[0].isdisjoint(unbound):
                pending.remove(condition)
                frame = frame.take(np.flatnonzero(self.facts(condition, frame).values == 1))
        return frame

    def _bind(
        self,
        variable: str,
        collection: s.Expression,
        frame: Frame,
        pending: list[s.Expression],
        unbound: set[str],
    ) -> Frame:
        if isinstance(collection, s.Name):
            rows, values = self._objects(variable, collection.name, frame, pending, unbound)
        else:
            rows, values = self.members(collection, frame)
        return frame.take(rows, {variable: values})

    def _objects(
        self, variable: str, set_name: str, frame: Frame, pending: list[s.Expression], unbound: set[str]
    ) -> tuple[Ints, Facts]:
        """A set's objects for each case. An equation such as `c.row = r` picks them without trying all."""
        arrays = self.stack.sets[set_name]
        for condition in pending:
            if not (isinstance(condition, s.Compare) and condition.operators == ("=",)):
                continue
            for key, wanted in (condition.operands, condition.operands[::-1]):
                alone = {n for n in self.uses(key)[0] if n in unbound or frame.binds(n)} == {variable}
                if alone and self.uses(wanted)[0].isdisjoint(unbound) and not self.is_open(condition):
                    every = Frame(arrays.member, self.root, arrays.member)
                    every.own[variable] = arrays.facts(np.arange(len(every)))
                    keys = self.facts(key, every)
                    values = self.facts(wanted, frame, keys.kind).values
                    rows, objects = join(
                        [frame.member, values.round(9)], [every.member, keys.values.round(9)]
                    )
                    return rows, arrays.facts(objects)
        for condition in pending:
            if isinstance(condition, s.Call) and (
                related := self._related(variable, set_name, condition, frame)
            ):
                return related
        return self.members(s.Name(set_name), frame)

    def _related(self, variable: str, set_name: str, call: s.Call, frame: Frame) -> tuple[Ints, Facts] | None:
        """The objects that a condition such as `edge(a, b)` leaves for `b`, given `a`."""
        if not (relation := self.table(call.name)):
            return None
        left: list[Keys] = [frame.member]
        right: list[Keys] = [relation.member]
        own = None
        for argument, column in zip(call.arguments, relation.columns.values(), strict=False):
            if argument == s.Name(variable) and column.set == set_name:
                own = column
            elif (
                isinstance(argument, s.Name)
                and frame.binds(argument.name)
                and column.set
                and column.objects is not None
            ):
                left.append(self.locate(argument, column.set, frame))
                right.append(column.objects)
        if own is None or own.objects is None:
            return None
        some = groups([*right, own.objects])[0]
        rows, found = join(left, [key[some] for key in right])
        return rows, own.take(some[found])

    def members(
        self, collection: s.Expression, frame: Frame, within: str | None = None
    ) -> tuple[Ints, Facts]:
        """Every pair of a case and an item of the collection. `within` asks for the objects of that set."""
        match collection:
            case s.Name(name):
                arrays = self.stack.sets[name]
                rows, objects = spread(arrays.starts[frame.member], arrays.sizes[frame.member])
                return rows, arrays.facts(objects)
            case s.Range(low, high):
                return self._range(low, high, frame, within)
            case s.Listed(items):
                kind = self.stack.sets[within].labels.kind if within else kind_of(items[0])
                listed = self.stack.constants(dict.fromkeys(items), kind)
                rows, place = spread(np.zeros(len(frame), np.int64), np.full(len(frame), len(listed)))
                if within is None:
                    return rows, Facts(listed[place], kind)
                objects = self.stack.sets[within].find(frame.member[rows], listed[place])
                return rows[objects >= 0], self.stack.sets[within].facts(objects[objects >= 0])
            case s.Attribute(s.Name(name), column):
                table = self.stack.sets.get(name) or self.stack.relations[name]
                values = table.column(column)
                return _different(values, table.member, np.isfinite(values.values), frame.member)
            case s.Aggregate(s.Fold.SET, term, scope) if term:
                # Collect in the outermost scope that will do: once for each instance, as a rule.
                source, key = frame, np.arange(len(frame))
                while source.outer is not None and self.belongs_outside(collection, source):
                    source, key = source.outer, source.origin[key]
                inner = self.expand(scope, source)
                return _different(self.facts(term, inner), inner.origin, ~inner.void, key)
            case s.Call("filled", terms):
                cells = np.stack([self._perhaps(term, frame) for term in terms], 1)
                return np.nonzero(np.isfinite(cells))[0], Facts(cells[np.isfinite(cells)], Kind.NUMBER)
        raise AssertionError(f"not a collection: {collection}")

    def _perhaps(self, term: s.Expression, frame: Frame) -> Floats:
        """The term's values, with NaN where it has none. No case becomes void for that."""
        frames = [frame]
        while (outer := frames[-1].outer) is not None:
            frames.append(outer)
        before, lacks = [each.void for each in frames], len(self.lacks)
        for each in frames:
            each.void = np.zeros(len(each), bool)
        values, rows = self.facts(term, frame).values, np.arange(len(frame))
        for each, void in zip(frames, before, strict=True):
            values = np.where(each.void[rows], np.nan, values)
            rows, each.void = rows if each.outer is None else each.origin[rows], void
        del self.lacks[lacks:]
        return values

    def _range(
        self, low: s.Expression, high: s.Expression, frame: Frame, within: str | None
    ) -> tuple[Ints, Facts]:
        if within is None:
            first, last = self.facts(low, frame), self.facts(high, frame)
            if first.set is None or first.set != last.set:
                start = np.ceil(np.nan_to_num(first.values) - TOLERANCE)
                counts = np.floor(np.nan_to_num(last.values) + TOLERANCE) - start + 1
                rows, values = spread(start, np.maximum(counts, 0))
                return rows, Facts(values.astype(float), Kind.NUMBER)
            within = first.set
        begin, end = self.locate(low, within, frame), self.locate(high, within, frame)
        rows, objects = spread(begin, np.where(begin < 0, 0, np.maximum(end - begin + 1, 0)))
        return rows, self.stack.sets[within].facts(objects)

    def _match_decision(
        self, call: s.Call, frame: Frame, pending: list[s.Expression], unbound: set[str]
    ) -> Frame:
        decision = self.stack.decisions[call.name]
        places = []
        # Single objects are looked up first: where one is missing, the case must go even if others are empty.
        for argument, dimension in zip(call.arguments, decision.dimensions, strict=True):
            if not is_several(argument) and self.uses(argument)[0].isdisjoint(unbound):
                self.locate(argument, dimension.set, frame)
        for argument, dimension in zip(call.arguments, decision.dimensions, strict=True):
            if isinstance(argument, s.Name) and not frame.binds(argument.name):
                frame = self._bind(argument.name, s.Name(dimension.set), frame, pending, unbound)
                frame = self._filter(frame, pending, unbound)
            elif is_several(argument):
                frame, argument = self._one_of(argument, dimension.set, frame)
            places.append(argument)
        column = self.decision_column(decision, places, frame)
        frame.guards += (Sums.of_columns(column),)
        return frame

    def _one_of(self, several: s.Expression, set_name: str, frame: Frame) -> tuple[Frame, s.Name]:
        """Bind a variable that no rule can name to the objects of an argument."""
        hidden = f"\0{len(frame.own)} {id(frame)}"
        rows, objects = self.members(
            s.Name(set_name) if isinstance(several, s.Wildcard) else several, frame, set_name
        )
        return frame.take(rows, {hidden: objects}), s.Name(hidden)

    def decision_column(self, decision: s.Decision, arguments: list[s.Expression], frame: Frame) -> Ints:
        """The decision that the arguments name in each case, or -1."""
        objects = [self.locate(a, d.set, frame) for a, d in zip(arguments, decision.dimensions, strict=True)]
        column = self.stack.column(decision, frame.member, objects)
        for numbers in objects:
            column[numbers < 0] = -1
        return column

    def _match_relation(
        self, call: s.Call, frame: Frame, pending: list[s.Expression], unbound: set[str]
    ) -> Frame:
        relation = self.stack.relations[call.name]
        columns = list(relation.columns.values())
        arguments = list(call.arguments)
        # In `edge(a, a + 1)`, `a` must be bound before the rows can be matched.
        needed = {name for a in arguments if not isinstance(a, s.Name) for name in self.uses(a)[0]}
        for argument, key in zip(arguments, relation.keys, strict=False):
            if isinstance(argument, s.Name) and argument.name in needed and not frame.binds(argument.name):
                frame = self._bind(argument.name, s.Name(key.set), frame, pending, unbound)
        for i, argument in enumerate(arguments):
            if isinstance(argument, s.Range | s.Listed):
                frame, arguments[i] = self._one_of(argument, relation.keys[i].set, frame)
        # A key that recurs with other values is still one case, unless those values are asked for.
        asked = [relation.member, *(column.values for column in columns[: len(arguments)])]
        usable = np.arange(len(relation.member)) if relation.repeats else groups(asked)[0]
        new: dict[str, Facts] = {}
        for i, (argument, column) in enumerate(zip(arguments, columns, strict=False)):
            if isinstance(argument, s.Name) and not frame.binds(argument.name):
                usable = usable[new.setdefault(argument.name, column).values[usable] == column.values[usable]]
                arguments[i] = s.Wildcard()
        left, right = self.relation_keys(replace(call, arguments=tuple(arguments)), frame)
        rows, found = join(left, [key[usable] for key in right])
        return frame.take(rows, {name: column.take(usable[found]) for name, column in new.items()})

    def relation_keys(self, call: s.Call, frame: Frame) -> tuple[list[Keys], list[Keys]]:
        """What must be equal in a case and in a row of the relation for the row to match the call."""
        relation = self.stack.relations[call.name]
        left: list[Keys] = [frame.member]
        right: list[Keys] = [relation.member]
        for argument, column in zip(call.arguments, relation.columns.values(), strict=False):
            if isinstance(argument, s.Wildcard):
                continue
            if column.set and column.objects is not None:
                left.append(self.locate(argument, column.set, frame))
                right.append(column.objects)
            else:
                left.append(self.facts(argument, frame, column.kind).values)
                right.append(column.values)
        return left, right


def _different(values: Facts, owner: Ints, usable: Mask, wanted: Ints) -> tuple[Ints, Facts]:
    """For each case, the different values that belong to the owner that it wants."""
    rows = np.flatnonzero(usable)
    rows = rows[groups([owner[rows], values.values[rows].round(9)])[0]]
    cases, found = join([wanted], [owner[rows]])
    return cases, values.take(rows[found])
