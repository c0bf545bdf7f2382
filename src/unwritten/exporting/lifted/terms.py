"""Expressions of the rule language -> code."""

import math
from dataclasses import replace

import numpy as np

from unwritten.data.constants import read_as
from unwritten.data.instance import Kind
from unwritten.exporting.lifted.arithmetic import Arithmetic, as_float
from unwritten.exporting.lifted.code import (
    Code,
    Entry,
    Holds,
    Op,
    apply,
    is_decided,
    joined,
    negated,
)
from unwritten.exporting.lifted.routes import FIRST, LAST, NEXT, Routes
from unwritten.exporting.lifted.scopes import Term
from unwritten.exporting.task import Inexpressible
from unwritten.ground.scopes import is_several, kind_of
from unwritten.ground.stack import KINDS, Facts
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of, compare
from unwritten.rules.printer import expression_text


def truth(code: Code) -> Term:
    return Term(code, Kind.BOOLEAN)


class Terms(Arithmetic):
    """Objects, facts, decisions and comparisons. Collections and aggregates are left to a subclass."""

    def term(self, expression: s.Expression) -> Term:
        return replace(self.translate(expression), source=expression)

    def condition(self, expression: s.Expression) -> Code:
        term = self.number(expression)
        return term.code if term.kind is Kind.BOOLEAN else apply(Op.UNEQUAL, term.code, 0)

    def translate(self, expression: s.Expression) -> Term:
        match expression:
            case s.Number() | s.Text() | s.Truth():
                return self.constant(expression, kind_of(expression))
            case s.Name(name):
                return self.variables[name][0] if name in self.variables else self._decision(s.Call(name, ()))
            case s.Attribute():
                return self._attribute(expression)
            case s.Call():
                return self._call(expression)
            case s.Lookup():
                return self._lookup(expression)
            case s.Negative(operand):
                return self.combined(Op.NEGATIVE, self.number(operand))
            case s.Arithmetic():
                return self.arithmetic(expression)
            case s.Conditional():
                return self._conditional(expression)
        return truth(self._logic(expression))

    def _logic(self, expression: s.Expression) -> Code:
        match expression:
            case s.Not(operand):
                return negated(self.condition(operand))
            case s.And(operands):
                return joined(Op.AND, map(self.condition, operands))
            case s.Or(operands):
                return joined(Op.OR, map(self.condition, operands))
            case s.Implies(premise, conclusion):
                return apply(Op.IMPLIES, self.condition(premise), self.condition(conclusion))
            case s.Iff(left, right):
                return apply(Op.IFF, self.condition(left), self.condition(right))
            case s.Compare(operands, operators):
                return joined(Op.AND, map(self._comparison, operands, operators, operands[1:]))
            case s.Member(item, s.Range(low, high)):
                return self.condition(s.Compare((low, item, high), ("<=", "<=")))
            case s.Member(item, s.Listed(items)):
                return self.condition(any_of(*(compare(item, "=", listed) for listed in items)))
            case s.Member(item, collection):
                other = self.unused("k")
                scope = s.Scope((s.Each(other.name, collection),), compare(other, "=", item))
                return self.condition(s.Aggregate(s.Fold.ANY, None, scope))
        raise Inexpressible(expression_text(expression))

    def constant(self, constant: s.Constant, kind: Kind) -> Term:
        """A number stays one beside a condition, which is then 0 or 1."""
        if (value := read_as(constant, kind)) is None or (
            kind is Kind.BOOLEAN and not isinstance(value, bool)
        ):
            value, kind = constant.value, kind_of(constant)
        code = self.stack.encode(value)
        return Term(self.tables.value(code, kind), kind, code % 1 == 0, source=s.Number(code))

    def beside(self, term: Term, expression: s.Expression) -> Term:
        """A constant takes the kind of the term that it is compared with."""
        if isinstance(expression, s.Constant):
            return self.constant(expression, term.kind)
        return self.term(expression)

    def pair(self, left: s.Expression, right: s.Expression) -> tuple[Term, Term]:
        if isinstance(left, s.Constant) and not isinstance(right, s.Constant):
            return self.beside(second := self.term(right), left), second
        return (first := self.term(left)), self.beside(first, right)

    def _comparison(self, left: s.Expression, operator: s.Comparator, right: s.Expression) -> Code:
        if isinstance(left, s.Constant) and isinstance(right, s.Name | s.Call) and operator in ("=", "!="):
            left, right = right, left
        if operator == "=":
            return (
                self.equal(self.term(left), right)
                if not isinstance(left, s.Constant)
                else self._same(*self.pair(left, right))
            )
        if operator == "!=":
            return negated(self._comparison(left, "=", right))
        first, second = self.pair(left, right)
        if first.kind is Kind.TEXT and (among := first.among or second.among):
            return apply(Op(operator), self.locate(left, among), self.locate(right, among))
        if (
            is_decided(second.code)
            and not second.whole
            and isinstance(right, s.Arithmetic)
            and right.operator == "+"
        ):
            # In `start(b) >= start(a) + distance(...)`, the distance needs no scale once it stands alone.
            gap = self.combined(Op.MINUS, self.value(first), self.number(right.left))
            if gap.whole and not is_decided((rest := self.number(right.right)).code):
                first, second = gap, rest
        return self._related(first, operator, second)

    def equal(self, term: Term, other: s.Expression) -> Code:
        if isinstance(other, s.Constant) and term.is_index and term.among and not term.among.are_values:
            index = self.tables.index(term.among, read_as(other, term.kind))
            return False if index is None else apply(Op.EQUAL, term.code, index)
        return self._same(term, self.beside(term, other))

    def _same(self, first: Term, second: Term) -> Code:
        if not is_decided(first.code) and second.kind is Kind.TEXT:
            first, second = second, first
        if (
            not (first.kind is Kind.TEXT and first.among and is_decided(first.code))
            or first.among is second.among
        ):
            return self._related(first, "=", second)
        if not (second.among and is_decided(second.code)):
            categories = Entry(self.tables.values(first.among).name)
            return apply(Op.EQUAL, first.code, apply(Op.INDEX_OF, categories, self.value(second).code))
        shared = [s.Text(str(label)) for label in first.among.labels if label in second.among.labels]
        return joined(Op.OR, (joined(Op.AND, [self.equal(first, c), self.equal(second, c)]) for c in shared))

    def _related(self, first: Term, operator: s.Comparator, second: Term) -> Code:
        if first.is_index and second.is_index and first.among is second.among:
            return apply(Op(operator), first.code, second.code)
        if (first.kind is Kind.TEXT) != (second.kind is Kind.TEXT):
            return False
        return self.compared(self.value(first), operator, self.value(second))

    def _conditional(self, choice: s.Conditional) -> Term:
        test, (first, second) = self.condition(choice.condition), self.pair(choice.then, choice.otherwise)
        first, second = self.value(first), self.value(second)
        if first.kind is second.kind is Kind.BOOLEAN:
            branches = apply(Op.IMPLIES, test, first.code), apply(Op.IMPLIES, negated(test), second.code)
            return truth(joined(Op.AND, branches))
        chosen = self.combined(Op.IF, first, second, first=(test,))
        if is_decided(chosen.code) or first.kind is not second.kind:
            return chosen
        return replace(chosen, kind=first.kind, among=first.among if first.among is second.among else None)

    def _attribute(self, attribute: s.Attribute) -> Term:
        subject, name = attribute.subject, attribute.name
        if isinstance(subject, s.Call) and subject.name in self.stack.relations:
            return self._relation_value(subject, attribute)
        owners = (owner for owner, arrays in self.stack.sets.items() if name in arrays.attributes)
        among = self.term(subject).among or self.tables.set(next(owners))
        facts = self.stack.sets[among.remark].column(name)
        return self.column(name, (among,), facts, (self.locate(subject, among),), attribute)

    def _relation_value(self, row: s.Call, attribute: s.Attribute) -> Term:
        relation, keys = self.stack.relations[row.name], self.keys(row.name)
        named = [i for i, argument in enumerate(row.arguments) if not isinstance(argument, s.Wildcard)]
        if not named or named[-1] >= len(keys):
            raise Inexpressible(f"a value that is not looked up by its keys, {expression_text(attribute)}")
        column, over = relation.column(attribute.name), tuple(keys[i] for i in named)
        values = np.full([len(among.range) for among in over], np.nan)
        objects = [key.objects for key in relation.columns.values()]
        values[tuple(objects[i] for i in named)] = column.values
        indices = tuple(self.locate(row.arguments[i], keys[i]) for i in named)
        facts = Facts(values, column.kind, column.set)
        return self.column(f"{row.name} {attribute.name}", over, facts, indices, attribute)

    def _lookup(self, lookup: s.Lookup) -> Term:
        key = self.term(lookup.key)
        numbers = {read_as(label, key.kind): number.value for label, number in lookup.entries}
        labels = [label for label in numbers if label is not None]
        among = (
            key.among if key.is_index and key.among else self.tables.indices(lookup, "key", labels, key.kind)
        )
        facts = Facts(np.array([numbers.get(label, np.nan) for label in among.labels], float), Kind.NUMBER)
        return self.column(f"by {among.remark}", (among,), facts, (self.locate(lookup.key, among),), lookup)

    def _call(self, call: s.Call) -> Term:
        if self.routes and call.name in (NEXT, FIRST, LAST):
            return truth(self._link(call, self.routes))
        if call.name not in self.stack.decisions and call.name not in self.stack.relations:
            return self._function(call)
        over = self.keys(call.name)
        if any(map(is_several, call.arguments)) or len(call.arguments) > len(over):
            return self.term(s.Aggregate(s.Fold.ANY, None, s.Scope((call,))))
        if call.name in self.stack.decisions:
            return self._decision(call)
        rows = self.tables.relation(
            call.name, call.name, over, self.tables.instance.relations[call.name].rows
        )
        return truth(Holds(rows.name, tuple(map(self.locate, call.arguments, over))))

    def _decision(self, call: s.Call) -> Term:
        decision, name = self.stack.decisions[call.name], self.tables.decision(call.name)
        keys = list(map(self.locate, call.arguments, self.keys(call.name)))
        if call.name in self.views and len(keys) == len(decision.dimensions):
            chosen = keys.pop(self.views[call.name])
            return truth(apply(Op.EQUAL, Entry(name, tuple(keys), True), chosen))
        entry = Entry(name, tuple(keys), True)
        if decision.sort is s.Sort.CATEGORY:
            return Term(entry, Kind.TEXT, among=self.tables.categories(decision), is_index=True)
        if decision.sort is s.Sort.BOOLEAN and call.name not in self.views:
            return truth(entry)
        kind = Kind.NUMBER if decision.sort is s.Sort.BOOLEAN else KINDS[decision.sort]
        return Term(entry, kind, call.name in self.tables.scales, self.tables.scales.get(call.name, 1))

    def _link(self, call: s.Call, routes: Routes) -> Code:
        """Two stops follow each other, or a stop follows or leads to a depot."""
        stops, name = self.tables.set(routes.stops), self.tables.identifiers.of(Routes, "successor", "x")
        stop = self.locate(call.arguments[1], stops)
        if call.name == NEXT:
            return apply(Op.EQUAL, Entry(name, (self.locate(call.arguments[0], stops),), True), stop)
        depot: Code = stops.range.stop
        if routes.vehicles:
            vehicles = self.tables.set(routes.vehicles)
            vehicle = apply(Op.MINUS, self.locate(call.arguments[0], vehicles), vehicles.range.start)
            following = apply(Op.MOD, apply(Op.PLUS, vehicle, 1), len(vehicles.range))
            depot = apply(Op.PLUS, depot, vehicle if call.name == FIRST else following)
        source, target = (depot, stop) if call.name == FIRST else (stop, depot)
        return apply(Op.EQUAL, Entry(name, (source,), True), target)

    def _root(self, square: Term, call: s.Call) -> Term:
        """A whole root, such as the side of a Sudoku's block, is data."""
        if (value := self.fixed(square)) and value > 0 and math.sqrt(value).is_integer():
            return Term(self.tables.named(expression_text(call), int(math.sqrt(value))))
        self.guard(apply(Op.AT_LEAST, square.code, 0), call)
        return Term(apply(Op.SQRT, square.code), whole=False)

    def _beyond_history(self, op: Op, code: Code, set_name: str) -> Code:
        history = self.tables.instance.sets[set_name].history
        return apply(op, code, self.tables.named("history days", history)) if history else code

    def _function(self, call: s.Call) -> Term:
        match call:
            case s.Call("size", (s.Name(name),)):
                return Term(
                    self._beyond_history(Op.MINUS, apply(Op.SIZE, Entry(self.tables.set(name).name)), name)
                )
            case s.Call("first" | "last" as end, (s.Name(name),)):
                among = self.tables.set(name)
                if not among.range:
                    return self.moved(0, among, call)
                index = apply(Op.MIN if end == "first" else Op.MAX, Entry(among.name))
                index = self._beyond_history(Op.PLUS, index, name) if end == "first" else index
                return Term(index, among.kind, among=among, is_index=True)
            case s.Call("position", (subject,)) if owner := self.term(subject).among:
                index, start = (
                    self.locate(subject, owner),
                    owner.range.start + self.tables.instance.sets[owner.remark].history,
                )
                return Term(index if start == 1 else apply(Op.PLUS, index, 1 - start))
            case s.Call("sqrt", (operand,)):
                return self._root(self.number(operand), call)
            case s.Call("distance", (x1, y1, x2, y2)):
                sides = (
                    self.combined(Op.MINUS, self.number(a), self.number(b)) for a, b in ((x1, x2), (y1, y2))
                )
                return Term(apply(Op.HYPOT, *(as_float(side).code for side in sides)), whole=False)
            case s.Call("floor", (operand,)):
                return self.floor(self.number(operand))
            case s.Call("ceil", (operand,)):
                return self.ceil(operand)
            case s.Call("round", (operand,)):
                return self.floor(self.term(s.Arithmetic("+", operand, s.Number(0.5))))
        return self.combined(Op(call.name), *map(self.number, call.arguments))
