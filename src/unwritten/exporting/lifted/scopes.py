"""Scopes -> loops, with a guard wherever a term might name nothing."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.data.constants import read_as
from unwritten.data.instance import Kind
from unwritten.exporting.lifted.code import (
    Code,
    Entry,
    Holds,
    Loop,
    Op,
    apply,
    is_decided,
)
from unwritten.exporting.lifted.routes import Routes
from unwritten.exporting.lifted.tables import Indices, Tables
from unwritten.ground.arrays import groups
from unwritten.ground.conditions import Conditions
from unwritten.ground.rows import TOLERANCE, Floats
from unwritten.ground.scopes import is_several
from unwritten.ground.stack import Facts
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts
from unwritten.rules.walk import fresh, names


@dataclass(frozen=True)
class Term:
    """What an expression comes to."""

    code: Code
    kind: Kind = Kind.NUMBER
    whole: bool = True  # the code is no float
    scale: int = 1  # the code is the value times this
    among: Indices | None = None  # the objects that it stands for
    is_index: bool = False  # the code is one of their indices, and not a value
    source: s.Expression | None = None


@dataclass
class _Level:
    """A loop that is still open. `binders` and `conditions` say the same in the rule language."""

    loop: Loop
    binders: tuple[s.Each | s.Call, ...] = ()
    conditions: list[s.Expression] = field(default_factory=list)
    present: list[Code] = field(default_factory=list)  # its scope's conditions on decisions


@dataclass
class Cases:
    """A scope. `loops` is filled in when it closes; `present` has its conditions on decisions."""

    present: list[Code] = field(default_factory=list)
    loops: tuple[Loop, ...] = ()


class Scopes(ABC):
    """One serves one rule. For a decision that is held as integers, `views` has the axis that they index."""

    def __init__(
        self, tables: Tables, views: Mapping[str, int], taken: set[str], routes: Routes | None, finest: int
    ) -> None:
        self.routes, self.finest = routes, finest  # the greatest scale that may make a fraction whole
        self.tables, self.views, self.stack = tables, views, tables.stack
        self.variables: dict[str, tuple[Term, int]] = {}  # with the level that binds each
        self._levels = [_Level(Loop("", 0))]  # the first is the rule itself
        self._taken = taken

    @abstractmethod
    def term(self, expression: s.Expression) -> Term: ...

    @abstractmethod
    def condition(self, expression: s.Expression) -> Code: ...

    @abstractmethod
    def collection(self, collection: s.Expression, variable: Entry) -> tuple[Code, Term]:
        """What to loop over, and the term that the loop's variable then stands for."""

    @property
    def guards(self) -> tuple[Code, ...]:
        """Without these, the rule has no cases at all."""
        return self._levels[0].loop.where

    def _depth(self, source: s.Expression | None) -> int:
        used = names(source) & self.variables.keys() if source else ()
        return max((self.variables[name][1] for name in used), default=0)

    def guard(self, condition: Code, source: s.Expression | None, least_depth: int = 0) -> _Level:
        """Put the condition in the innermost loop whose variable `source` uses."""
        level = self._levels[max(self._depth(source), least_depth)]
        if is_decided(condition):
            level.present.append(condition)
        elif condition not in level.loop.where:
            level.loop = replace(level.loop, where=(*level.loop.where, condition))
        return level

    def possible(self, fact: Term) -> Floats:
        """The values that a term without decisions takes."""
        if isinstance(fact.code, int | float):
            return np.array([fact.code], float)
        assert fact.source
        levels = self._levels[: self._depth(fact.source) + 1]
        binders = tuple(binder for level in levels for binder in level.binders)
        scope = s.Scope(binders, all_of(condition for level in levels for condition in level.conditions))
        evaluator = Conditions(self.stack)
        frame = evaluator.expand(scope, evaluator.root)
        values = evaluator.facts(fact.source, frame).values
        return np.unique(values[~(frame.void | evaluator.root.void[0])])

    def fixed(self, fact: Term) -> float | None:
        """The value of a term without decisions, if it has one and uses no variable."""
        return None if self._depth(fact.source) else next(iter(self.possible(fact).tolist()), None)

    def unused(self, stem: str) -> s.Name:
        return s.Name(fresh(stem[:1], self._taken | self.variables.keys()))

    def value(self, term: Term) -> Term:
        """The term as a value, where it is an index."""
        if not (term.is_index and term.among) or term.among.are_values:
            return term
        array = self.tables.values(term.among)
        return replace(
            term, code=Entry(array.name, (term.code,)), whole=array.type is not float, is_index=False
        )

    def integer(self, term: Term, source: s.Expression) -> Code:
        """The code of a fact, in the cases where it is whole."""
        if term.whole:
            return term.code
        nearest = apply(Op.ROUND, term.code)
        self.guard(apply(Op.AT_MOST, apply(Op.ABS, apply(Op.MINUS, term.code, nearest)), TOLERANCE), source)
        return nearest

    def locate(self, expression: s.Expression, among: Indices) -> Code:
        """The index of the object that an expression names."""
        if isinstance(expression, s.Constant):
            if (index := self.tables.index(among, read_as(expression, among.kind))) is None:
                self.guard(False, None)
            return among.range.start if index is None else index
        term = self.term(expression)
        if term.is_index and term.among is among:
            return term.code
        if among.are_values:
            index = self.integer(self.value(term), expression)
        else:
            index = apply(Op.INDEX_OF, Entry(self.tables.values(among).name), self.value(term).code)
        self.guard(apply(Op.IN, index, Entry(among.name)), expression)
        return index

    def moved(self, index: Code, among: Indices, source: s.Expression) -> Term:
        """The object with this index, in the cases where there is one."""
        self.guard(apply(Op.IN, index, Entry(among.name)), source)
        return Term(index, among.kind, among=among, is_index=True)

    def keys(self, name: str) -> tuple[Indices, ...]:
        """The sets of a decision's or a relation's arguments."""
        decision = self.stack.decisions.get(name)
        return tuple(
            self.tables.set(k.set)
            for k in (decision.dimensions if decision else self.stack.relations[name].keys)
        )

    def column(
        self, name: str, over: tuple[Indices, ...], facts: Facts, keys: tuple[Code, ...], source: s.Expression
    ) -> Term:
        """An entry of a table of facts, in the cases where it is not empty."""
        identity = name, over, facts.values.tobytes()
        array = self.tables.array(identity, name, over, facts.values, facts.kind)
        if not (known := np.isfinite(facts.values)).all():
            filled = self.tables.relation(identity, f"has {name}", over, np.argwhere(known).tolist())
            self.guard(Holds(filled.name, keys), source)
        among = self.tables.set(facts.set) if facts.set else None
        return Term(Entry(array.name, keys), facts.kind, array.type is not float, among=among, source=source)

    @contextmanager
    def cases(self, scope: s.Scope, chosen: s.Call | None = None) -> Iterator[Cases]:
        """Inside, the scope's variables are bound. There is always a loop, so that guards have a place.

        The binder `chosen` has no loop along its view: its variable there stands for the integer decision.
        """
        outer, start, cases = dict(self.variables), len(self._levels), Cases()
        conditions = [found for binder in scope.binders for found in self._bind(binder, chosen)]
        if len(self._levels) == start:
            self._open(self.unused("k").name, s.Range(s.Number(1), s.Number(1)))
        for level in self._levels[start:]:
            level.present = cases.present
        for condition in (*conditions, *conjuncts(scope.condition)):
            if is_decided(code := self.condition(condition)):
                cases.present.append(code)
            else:
                self.guard(code, condition, start).conditions.append(condition)
        yield cases
        cases.loops = tuple(level.loop for level in self._levels[start:])
        self.variables, self._levels = outer, self._levels[:start]

    def _identifier(self, variable: str) -> Entry:
        return Entry(self.tables.identifiers.of(("variable", variable), variable, "i"))

    def _push(self, variable: str, collection: Code, term: Term, binder: s.Each | s.Call | None) -> None:
        self.variables[variable] = term, len(self._levels)
        self._levels.append(
            _Level(Loop(self._identifier(variable).name, collection), (binder,) if binder else ())
        )

    def _open(self, variable: str, collection: s.Expression) -> None:
        self._push(
            variable, *self.collection(collection, self._identifier(variable)), s.Each(variable, collection)
        )

    def _bind(self, binder: s.Each | s.Call, chosen: s.Call | None) -> Iterator[s.Expression]:
        """Open the binder's loops. Yields what must then hold."""
        if isinstance(binder, s.Each):
            self._open(binder.variable, binder.collection)
        elif binder is chosen:
            self._choose(binder)
        elif len(binder.arguments) > len(self.keys(binder.name)):
            self._rows(binder)
        else:
            places = map(self._place, binder.arguments, self.keys(binder.name))
            yield replace(binder, arguments=tuple(places))

    def _choose(self, call: s.Call) -> None:
        places = list(zip(call.arguments, self.keys(call.name), strict=True))
        variable, _ = places.pop(self.views[call.name])
        keys = tuple(self.locate(self._place(argument, among), among) for argument, among in places)
        assert isinstance(variable, s.Name)
        self.variables[variable.name] = Term(Entry(self.tables.decision(call.name), keys, True)), 0

    def is_new(self, argument: s.Expression) -> bool:
        return isinstance(argument, s.Name) and argument.name not in self.variables

    def _place(self, argument: s.Expression, among: Indices) -> s.Expression:
        """One object for the argument: a loop's variable, where it stands for several."""
        if not (is_several(argument) or self.is_new(argument)):
            self.locate(argument, among)
            return argument
        variable = argument if isinstance(argument, s.Name) else self.unused(among.name.lower())
        term = Term(self._identifier(variable.name), among.kind, among=among, is_index=True)
        self._push(
            variable.name, self.objects(argument, among), term, s.Each(variable.name, s.Name(among.remark))
        )
        return variable

    def objects(self, several: s.Expression, among: Indices) -> Code:
        match several:
            case s.Range(low, high):
                return apply(Op.RANGE, self.locate(low, among), self.locate(high, among))
            case s.Listed(items):
                found = dict.fromkeys(self.tables.index(among, read_as(item, among.kind)) for item in items)
                return apply(Op.LISTED, *(index for index in found if index is not None))
        return Entry(among.name)

    def _rows(self, call: s.Call) -> None:
        """A binder with arguments for a relation's values is a loop over its rows."""
        relation, keys = self.stack.relations[call.name], self.keys(call.name)
        arguments = [
            self._place(a, keys[i]) if i < len(keys) and not isinstance(a, s.Wildcard | s.Name) else a
            for i, a in enumerate(call.arguments)
        ]
        columns = dict(list(relation.columns.items())[: len(arguments)])
        kept = groups([column.values for column in columns.values()])[0]
        numbers = range(1, len(kept) + 1)
        rows = self.tables.indices((call.name, len(arguments)), f"{call.name} row", numbers, Kind.NUMBER)
        row = self.unused("r")
        self._push(row.name, Entry(rows.name), Term(0), replace(call, arguments=tuple(arguments)))
        for argument, (name, column) in zip(arguments, columns.items(), strict=True):
            if isinstance(argument, s.Wildcard):
                continue
            cell = self.column(
                f"{call.name} {name}", (rows,), column.take(kept), (self._identifier(row.name),), row
            )
            if isinstance(argument, s.Name) and self.is_new(argument):
                self.variables[argument.name] = cell, len(self._levels) - 1
            else:
                self.guard(self.equal(cell, argument), row)

    @abstractmethod
    def equal(self, term: Term, other: s.Expression) -> Code: ...
