"""Expressions -> their value in each case of a frame."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from unwritten.data.constants import read_as
from unwritten.data.instance import Kind
from unwritten.errors import InputError
from unwritten.ground import aggregates, operators
from unwritten.ground.aggregates import Items
from unwritten.ground.arrays import join
from unwritten.ground.frame import Frame, Term
from unwritten.ground.rows import TOLERANCE, Mask
from unwritten.ground.scopes import Scopes, is_several, kind_of
from unwritten.ground.stack import Facts, Stack
from unwritten.ground.sums import Circuit, Sums
from unwritten.rules import syntax as s
from unwritten.rules.build import count
from unwritten.rules.printer import expression_text

TESTS = (s.Fold.ANY, s.Fold.ALL, s.Fold.ALLDIFFERENT, s.Fold.GAPLESS, s.Fold.NO_OVERLAP)  # true or false


class Terms(Scopes):
    """Numbers, objects and atoms. Compound conditions are left to `condition`."""

    def __init__(self, stack: Stack) -> None:
        super().__init__(stack)
        self.circuit = Circuit(stack.width)
        self._views: dict[s.Call, tuple[Frame, Sums]] = {}

    @abstractmethod
    def condition(self, expression: s.Expression, frame: Frame) -> Term: ...

    def term(self, expression: s.Expression, frame: Frame) -> Term:
        if frame.outer is not None and self.belongs_outside(expression, frame):
            return self.term(expression, frame.outer).take(frame.origin)
        with np.errstate(all="ignore"):  # a division by zero voids its case
            value = self._value(expression, frame)
        return frame.require(value) if isinstance(value, Facts) else value

    def _value(self, expression: s.Expression, frame: Frame) -> Term:
        match expression:
            case s.Number() | s.Text() | s.Truth():
                return self.facts(expression, frame, kind_of(expression))
            case s.Name(name):
                return frame.own[name] if name in frame.own else self._decision(s.Call(name, ()), frame)
            case s.Attribute(s.Call(name) as row, column) if name in self.stack.relations:
                return self._relation_value(row, column, frame)
            case s.Attribute(subject, name):
                set_name = self.facts(subject, frame).set or self._owner(name)
                arrays, objects = self.stack.sets[set_name], self.locate(subject, set_name, frame)
                facts = arrays.attributes[name].take(objects)
                if (empty := np.isnan(facts.values)).any():
                    self.note_lack(expression, set_name, frame, empty, [arrays.facts(objects)])
                return facts
            case s.Call(name) if name in self.stack.decisions:
                return self._decision(expression, frame)
            case s.Call(name) if name in self.stack.relations:
                return self._is_row(expression, frame)
            case s.Call():
                return self._function(expression, frame)
            case s.Negative(operand):
                return operators.negative(self.term(operand, frame))
            case s.Arithmetic():
                return self._arithmetic(expression, frame)
            case s.Conditional(condition, then, otherwise):
                first, second = self.pair(then, otherwise, frame)
                return operators.choose(self.term(condition, frame), first, second, self.circuit)
            case s.Lookup(entries, key):
                keys = self.facts(key, frame)
                rows, found = join([keys.values], [self.stack.constants([k for k, _ in entries], keys.kind)])
                values = np.full(len(frame), np.nan)
                values[rows] = np.array([value.value for _, value in entries])[found]
                self.note_lack(expression, "", frame, np.isnan(values), [keys])
                return Facts(values, Kind.NUMBER)
            case s.Aggregate(fold) if fold not in TESTS:
                return self._aggregate(expression, frame)
        return self.condition(expression, frame)

    def pair(self, left: s.Expression, right: s.Expression, frame: Frame) -> tuple[Term, Term]:
        """Two terms that are to be compared. A constant takes the other's kind."""
        if isinstance(left, s.Constant) and not isinstance(right, s.Constant):
            second, first = self.pair(right, left, frame)
            return first, second
        first = self.term(left, frame)
        if isinstance(right, s.Constant) and isinstance(first, Facts):
            return first, self.facts(right, frame, first.kind)
        if isinstance(right, s.Constant) and isinstance(first, Sums) and first.categories:
            return first, self.facts(right, frame, Kind.TEXT)
        if isinstance(right, s.Text) and isinstance(first, Sums):
            kind = next((k for k in (Kind.TIME, Kind.NUMBER, Kind.DATE) if _spells(right, k)), Kind.NUMBER)
            return first, self.facts(right, frame, kind)
        return first, self.term(right, frame)

    def guards(self, frame: Frame) -> tuple[Sums, ...]:
        """What must be 1 for a case to exist. Ask after its terms are evaluated, since they may add to it."""
        return *frame.guards, *(guard.take(frame.member) for guard in self.root.guards)

    def present(self, frame: Frame) -> Sums | None:
        """1 where all the frame's guards are; None if it has none."""
        if len(guards := self.guards(frame)) < 2:
            return next(iter(guards), None)
        return self.circuit.at_least(reduce(Sums.__add__, guards), len(guards))

    def items(self, scope: s.Scope, terms: Sequence[s.Expression | None], frame: Frame) -> Items:
        """The cases of an aggregate's scope that exist, with the values of these terms."""
        inner = self.expand(scope, frame)
        values = [self.term(term, inner) for term in terms if term]
        items = Items(values, self.present(inner), inner.origin, len(frame))
        return items.take(np.flatnonzero(~inner.void)) if inner.void.any() else items

    def intervals(self, aggregate: s.Aggregate, frame: Frame) -> Items:
        assert isinstance(aggregate.term, s.Call)
        return aggregates.intervals(
            self.items(aggregate.scope, aggregate.term.arguments, frame), self.circuit
        )

    def _owner(self, attribute: str) -> str:
        return next(name for name, arrays in self.stack.sets.items() if attribute in arrays.attributes)

    def _decision(self, call: s.Call, frame: Frame) -> Term:
        decision = self.stack.decisions[call.name]
        if self.stack.given is not None and any(map(is_several, call.arguments)):
            return self._is_row(call, frame)
        if any(isinstance(argument, s.Range) for argument in call.arguments):
            return self.circuit.at_least(operators.as_sums(self.term(count(call), frame)), 1)
        if any(map(is_several, call.arguments)):
            return self._view(call, frame)
        column = self.decision_column(decision, list(call.arguments), frame)
        if self.stack.given is not None:
            return self.stack.decided(decision, column)
        return replace(Sums.of_columns(column, not decision.sort.fractional), categories=decision.categories)

    def _is_row(self, call: s.Call, frame: Frame) -> Term:
        if any(isinstance(argument, s.Range | s.Listed) for argument in call.arguments):
            return self.condition(s.Aggregate(s.Fold.ANY, None, s.Scope((call,))), frame)
        wanted, held = self.relation_keys(call, frame)
        return truths(self.stack.relations[call.name].index(held).find(wanted)[1] > 0)

    def _view(self, call: s.Call, frame: Frame) -> Sums:
        """`works(n, d, _)`. Its gates are made once, and serve `works(n, d + 1, _)` as well."""
        sets = [dimension.set for dimension in self.stack.decisions[call.name].dimensions]
        free = {
            i: f"\0{i}"
            for i, a in enumerate(call.arguments)
            if not (is_several(a) or isinstance(a, s.Constant))
        }
        pattern = s.Call(
            call.name, tuple(s.Name(free[i]) if i in free else a for i, a in enumerate(call.arguments))
        )
        if pattern not in self._views:
            every = self.expand(s.Scope(tuple(s.Each(free[i], s.Name(sets[i])) for i in free)), self.root)
            counts = operators.as_sums(self.term(count(pattern), every))
            self._views[pattern] = every, self.circuit.at_least(counts, 1)
        every, view = self._views[pattern]
        place = np.zeros(len(frame), np.int64)
        named = np.ones(len(frame), bool)
        for i in free:
            arrays, objects = self.stack.sets[sets[i]], self.locate(call.arguments[i], sets[i], frame)
            place = place * arrays.sizes[frame.member] + objects - arrays.starts[frame.member]
            named &= objects >= 0
        rows = np.flatnonzero(named)
        return view.take((np.searchsorted(every.member, frame.member) + place)[rows]).totals(rows, len(frame))

    def _relation_value(self, row: s.Call, name: str, frame: Frame) -> Facts:
        column = self.stack.relations[row.name].columns[name]
        wanted, keys = self.relation_keys(row, frame)
        cases, found = self.stack.relations[row.name].index(keys).join(wanted)
        values = np.full(len(frame), np.nan)
        values[cases] = column.values[found]
        if not np.array_equal(values[cases], column.values[found], equal_nan=True):
            cause = f"{expression_text(row)} has several values of {name}. Bind each as a further argument."
            raise InputError(cause, None, *(row.at or ()))
        if (lacking := np.isnan(values)).any():
            # A table with rows for few of the keys, such as one of requests, means to leave the rest out.
            if 2 * len(cases) < np.count_nonzero(~frame.void):
                lacking &= np.bincount(cases, minlength=len(frame)) > 0
            asked = [self.facts(a, frame) for a in row.arguments if not isinstance(a, s.Wildcard)]
            self.note_lack(s.Attribute(row, name), row.name, frame, lacking, asked)
        return Facts(values, column.kind, column.set)

    def _function(self, call: s.Call, frame: Frame) -> Term:
        match call:
            case s.Call("size" | "first" | "last" as name, (s.Name(set_name),)):
                arrays = self.stack.sets[set_name]
                start = arrays.firsts[frame.member]
                size = (arrays.starts + arrays.sizes)[frame.member] - start
                if name == "size":
                    return Facts(size.astype(float), Kind.NUMBER)
                return arrays.facts(np.where(size == 0, -1, start if name == "first" else start + size - 1))
            case s.Call("position", (subject,)):
                arrays = self.stack.sets[str(self.facts(subject, frame).set)]
                return Facts(
                    self.locate(subject, arrays.name, frame) - arrays.firsts[frame.member] + 1.0, Kind.NUMBER
                )
        return operators.function(call.name, [self.term(a, frame) for a in call.arguments], self.circuit)

    def _arithmetic(self, expression: s.Arithmetic, frame: Frame) -> Term:
        left, right = self.term(expression.left, frame), self.term(expression.right, frame)
        if isinstance(right, Facts) and expression.operator in ("/", "div", "mod"):
            frame.void |= right.values == 0
        if isinstance(left, Facts) and isinstance(right, Facts) and left.kind is Kind.TEXT and left.set:
            arrays = self.stack.sets[left.set]
            steps = right.values if expression.operator == "+" else -right.values
            start = arrays.starts[frame.member]
            target = self.locate(expression.left, left.set, frame) + steps
            exists = (target >= start) & (target < start + arrays.sizes[frame.member]) & (steps % 1 == 0)
            return arrays.facts(np.where(exists, target, -1).astype(np.int64))
        return operators.arithmetic(expression.operator, left, right, self.circuit)

    def _rank(self, aggregate: s.Aggregate, frame: Frame) -> Facts | None:
        """`count(x in t if x.a > r.a)` by sorting: a long table has too many pairs of rows to list."""
        match aggregate.fold, aggregate.scope:
            case s.Fold.COUNT, s.Scope(
                (s.Each(variable, s.Name(set_name)),),
                s.Compare((s.Attribute(s.Name(owner), name), limit), ("<" | ">" as sign,)),
            ) if owner == variable and len(self.stack) == 1:
                column = self.stack.sets[set_name].column(name)
                if column.kind is Kind.NUMBER and not (
                    self.is_open(limit) or variable in self.uses(limit)[0]
                ):
                    up = 1 if sign == "<" else -1
                    limits = up * self.facts(limit, frame, Kind.NUMBER).values - TOLERANCE
                    counts = np.searchsorted(np.sort(up * column.values), np.nan_to_num(limits, nan=-np.inf))
                    return Facts(counts.astype(float), Kind.NUMBER)
        return None

    def _aggregate(self, aggregate: s.Aggregate, frame: Frame) -> Term:
        if (rank := self._rank(aggregate, frame)) is not None:
            return rank
        fold, circuit = aggregate.fold, self.circuit
        if fold is s.Fold.PEAK:
            return aggregates.peak(self.intervals(aggregate, frame), circuit)
        items = self.items(aggregate.scope, [aggregate.term], frame)
        if fold is s.Fold.DISTINCT:
            return aggregates.distinct(items, circuit)
        terms, case = items.terms[0] if items.terms else items.counted, items.case
        if fold in (s.Fold.COUNT, s.Fold.SUM):
            if items.terms and items.present is not None:
                terms = operators.arithmetic("*", items.present, terms, circuit)
            return aggregates.total(terms, case, len(frame))
        if fold is not s.Fold.PRODUCT:
            frame.void |= np.bincount(case, minlength=len(frame)) == 0
        if items.present is not None:
            # An item that does not count is given a value that cannot change the result.
            neutral: Term = operators.number(np.ones(len(case)))
            if fold is not s.Fold.PRODUCT:
                opposite = s.Fold.MIN if fold is s.Fold.MAX else s.Fold.MAX
                neutral = operators.reduce(opposite, terms, case, len(frame), circuit).take(case)
                frame.guards += (circuit.at_least(items.present.totals(case, len(frame)), 1),)
            terms = operators.choose(items.present, terms, neutral, circuit)
        return operators.reduce(fold, terms, case, len(frame), circuit)


def _spells(text: s.Text, kind: Kind) -> bool:
    return (kind is not Kind.TIME or ":" in text.value) and read_as(text, kind) is not None


def truths(mask: Mask) -> Facts:
    return Facts(mask.astype(float), Kind.BOOLEAN)
