"""Formulas as definitions in the rule language. A table is a set, and its vectors are the attributes."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from unwritten.ground.rows import Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare, count, each, fold, number
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import COMPARISONS, LOOKUPS
from unwritten.sheets.tables import Table, Vector
from unwritten.sheets.terms import Call, Cell, Const, Formula, Line, Ref, Term, name_of

ROW, OTHER = s.Name("r"), s.Name("x")
BEFORE = s.Arithmetic("-", ROW, s.Number(1))
SECTION = "_section"  # an attribute of every record: 1 up to the first subtotal, then 2, and so on

_FOLDS = {"SUM": s.Fold.SUM, "AVERAGE": s.Fold.MEAN, "MIN": s.Fold.MIN, "MAX": s.Fold.MAX}
_FOLDS |= {"COUNT": s.Fold.COUNT, "COUNTA": s.Fold.COUNT, "PRODUCT": s.Fold.PRODUCT}
_SIGNS: dict[str, Any] = {sign: sign for sign in (*COMPARISONS, "=")} | {"<>": "!="}
_MOST_PIECES = 100  # rules for one formula, whose cells lie in different vectors


class _UnsayableError(Exception):
    """The language lacks a function, or the cells do not lie in the tables as a rule needs them to."""


def cell(row: s.Expression, vector: Vector) -> s.Attribute:
    return s.Attribute(row, vector.name)


def rows(table: Table, variable: s.Name = OTHER) -> s.Each:
    return each(variable.name, table.name)


@dataclass(frozen=True)
class Definitions:
    tables: Sequence[Sequence[Table]]  # of each sheet

    def holding(self, at: Cell) -> Iterator[tuple[Vector, int]]:
        """The vectors and records that have a cell, in the likelier readings first."""
        for table in sorted(self.tables[at[0]], key=lambda table: not table.is_main):
            line, position = at[:0:-1] if table.across else at[1:]
            record = int(np.searchsorted(table.lines, line))
            if line in table.lines[record : record + 1] and (vector := table.at(position)):
                yield vector, record

    def of(self, formula: Formula) -> list[tuple[Vector, s.Rule]]:
        """One rule if its cells lie in one vector, else one for each cell; none if it cannot be said."""
        extent = formula.extent
        found = self._whole(formula, extent)
        if not found and 1 < len(extent) <= _MOST_PIECES:
            found = self._whole(formula, extent[:-1]) + self._whole(formula, extent[-1:])
            found = (
                found
                if len(found) == 2
                else [x for k in range(len(extent)) for x in self._whole(formula, extent[k : k + 1])]
            )
        return found

    def _whole(self, formula: Formula, line: Line) -> list[tuple[Vector, s.Rule]]:
        for vector, record in self.holding(line.cell(0)):
            table, term = vector.table, formula.term
            if len(line) > 1 and (table.across != line.across or not np.isin(line.steps, table.lines).all()):
                continue
            records = np.searchsorted(table.lines, line.steps) if len(line) > 1 else np.array([record])
            term = term.arguments[0] if isinstance(term, Call) and term.name == "ROUND" else term
            with suppress(_UnsayableError):
                body = compare(cell(ROW, vector), "=", _Sayer(self, table, line, records).said(term))
                scope = s.Scope((rows(table, ROW),), _extent(vector, records))
                return [(vector, s.Rule(scope, body, precision=_precision(formula, vector)))]
        return []


def _precision(formula: Formula, target: Vector) -> float:
    if formula.precision:
        step = 10.0 ** (math.floor(math.log10(formula.precision)) - 1)
        # Next month's numbers may be larger, and their roundings add up to more.
        return number(math.ceil(formula.precision * (1 + formula.loose / 2) / step - 1e-9) * step).value
    size = float(np.nanmax(np.abs(target.values), initial=0))
    if target.content is not Content.NUMBER or (not np.nansum(target.values % 1) and size < 1e5):
        return 0
    return number(10.0 ** max(-6, math.ceil(math.log10(size + 1)) - 10)).value


def _extent(target: Vector, own: Ints) -> s.Expression | None:
    """Which records the formula is for, where that is not all of them."""
    table, others = target.table, np.setdiff1d(np.flatnonzero(target.filled), own)
    if len(own) == 1 < len(table):
        return (
            compare(ROW, "=", s.Number(1))
            if own[0] == 0 and len(table.vectors) > 2
            else _which(ROW, table, int(own[0]))
        )
    first = compare(ROW, ">", s.Number(int(own[0]))) if (others < own[0]).any() else None
    last = (
        compare(ROW, "<=", s.Number(int(own[-1]) + 1)) if (is_cut := (others > own[-1]).sum() > 2) else None
    )
    others = others[(others > own[0]) & ~(is_cut & (others > own[-1]))]
    return all_of([first, last, *(_which(ROW, table, record, "!=") for record in others.tolist())])


def _which(row: s.Name, table: Table, record: int, sign: s.Comparator = "=") -> s.Expression:
    """By its label if it has one, since next month it may be in another place."""
    for labels in table.holding(Content.TEXT)[:1]:
        if labels.is_key and labels.filled[record]:
            return compare(cell(row, labels), sign, s.Text(labels.place(record).value))
    return compare(row, sign, s.Number(record + 1))


@dataclass(frozen=True)
class _Sayer:
    definitions: Definitions
    table: Table
    line: Line
    records: Ints

    def said(self, term: Term) -> s.Expression:
        match term:
            case Const(value):
                return s.Text(value) if isinstance(value, str) else number(value)
            case Ref():
                return self._cell(term)
            case Call("+" | "-" | "*" | "/" as sign, (left, right)):
                return s.Arithmetic(sign, self.said(left), self.said(right))
            case Call(sign, (left, right)) if sign in _SIGNS:
                return compare(self.said(left), _SIGNS[sign], self.said(right))
            case Call("NEG", (only,)):
                return s.Negative(self.said(only))
            case Call("LITERALLY" | "IFERROR", (only, _)):  # a case with an error does not exist
                return self.said(only)
            case Call("IF", (condition, then, otherwise)):
                return s.Conditional(self.said(condition), self.said(then), self.said(otherwise))
            case Call("AND" | "OR" as name, some):
                return (s.And if name == "AND" else s.Or)(tuple(map(self.said, some)))
            case Call("ABS" | "INT" | "MIN" | "MAX" as name, some) if not any(
                isinstance(x, Ref) and x.size > 1 for x in some
            ):
                return call("floor" if name == "INT" else name.lower(), *map(self.said, some))
            case Call(name, some) if name in _FOLDS:
                return self._fold(_FOLDS[name], some)
            case Call("SUMPRODUCT", some):
                first, second = self._lists(*some)
                return fold(
                    s.Fold.SUM, s.Arithmetic("*", cell(OTHER, first), cell(OTHER, second)), rows(first.table)
                )
            case Call(name, some) if name.endswith("IFS"):
                return self._conditional(_FOLDS[name[:-3]], some)
            case Call(name, (key, *some)) if name in LOOKUPS:
                keys, values = self._lists(*some)
                where = compare(cell(OTHER, keys), "=" if name == "LOOKUP" else "<=", self.said(key))
                return _over(s.Fold.LAST if name == "BAND" else s.Fold.FIRST, values, where)
            case Call("RANK", (own, whole, *rising)):
                (vector,) = self._lists(whole)
                ahead = compare(cell(OTHER, vector), "<" if rising else ">", self.said(own))
                return s.Arithmetic("+", s.Number(1), count(rows(vector.table), where=ahead))
            case Call("PMT", (rate, periods, principal)):
                return s.Negative(_payment(self.said(rate), self.said(periods), self.said(principal)))
        raise _UnsayableError

    def _places(self, ref: Ref, index: int, *, last: bool = False) -> list[tuple[Vector, int]]:
        row, column = ref.at(*self.line.cell(index)[1:])
        return list(
            self.definitions.holding(
                (ref.sheet, row + last * (ref.height - 1), column + last * (ref.width - 1))
            )
        )

    def _cell(self, ref: Ref) -> s.Expression:
        places, first, final = self._places(ref, 0), int(self.records[0]), int(self.records[-1])
        for vector, record in places:
            if vector.table is self.table and (vector, record + final - first) in self._places(ref, -1):
                if record == first:
                    has_gaps = vector.content is Content.NUMBER and vector.empty.any()
                    return _across(s.Fold.SUM, [vector]) if has_gaps else cell(ROW, vector)
                if record == first - 1 and first < final:
                    return cell(BEFORE, vector)
        for vector, record in sorted(places, key=lambda place: len(place[0].table) > 1):
            table = vector.table
            if (vector, record) in self._places(ref, -1):
                if len(table) == 1:
                    return cell(call("first", s.Name(table.name)), vector)
                if record == len(table) - 1 and len(table.holding(Content.NUMBER)) > 2:
                    return _over(s.Fold.LAST, vector, None)  # a closing balance
                return _over(s.Fold.FIRST, vector, _which(OTHER, table, record))
            if record == first and (vector, final) in self._places(ref, -1):
                return _over(s.Fold.FIRST, vector, compare(OTHER, "=", ROW))
        raise _UnsayableError

    def _span(self, ref: Term) -> tuple[Vector, range]:
        """The records of one vector that a range covers. It may start among the titles."""
        if isinstance(ref, Ref) and self._places(ref, 0) == self._places(ref, -1):
            for vector, stop in self._places(ref, 0, last=True):
                if ref.size == (ref.width if vector.table.across else ref.height):
                    lines = vector.table.lines
                    return vector, range(int(np.searchsorted(lines, lines[stop] - ref.size + 1)), stop + 1)
        raise _UnsayableError

    def _lists(self, *some: Term) -> list[Vector]:
        spans = [self._span(ref) for ref in some]
        if any(
            vector.table is not spans[0][0].table or span.stop < len(vector.table) for vector, span in spans
        ):
            raise _UnsayableError
        return [vector for vector, _ in spans]

    def _fold(self, kind: s.Fold, some: tuple[Term, ...]) -> s.Expression:
        vectors = []
        for ref in (x for x in some if isinstance(x, Ref)):
            ends = [
                v.position
                for last in (False, True)
                for v, k in self._places(ref, 0, last=last)
                if (v.table, k) == (self.table, self.records[0])
            ]
            vectors.append(
                [
                    v
                    for v in self.table.holding(Content.NUMBER)
                    if len(ends) == 2 and ends[0] <= v.position <= ends[1]
                ]
            )
        if len(vectors) == len(some) and all(vectors):
            return _across(kind, [vector for run in vectors for vector in run])
        spans = [self._span(ref) for ref in some]
        vector, span = spans[0][0], range(spans[0][1].start, spans[-1][1].stop)
        table, section = vector.table, s.Attribute(OTHER, SECTION)
        stops = [each.stop for each in table.sections]
        if len(span) == len(table):
            return _over(kind, vector, None)
        if span in table.sections or (span.start == 0 and span.stop in stops):
            sign: s.Comparator = "=" if span in table.sections else "<="
            return _over(kind, vector, compare(section, sign, s.Number(stops.index(span.stop) + 1)))
        return _over(
            kind, vector, s.Compare((s.Number(span.start + 1), OTHER, s.Number(span.stop)), ("<=", "<="))
        )

    def _conditional(self, kind: s.Fold, some: tuple[Term, ...]) -> s.Expression:
        tests = some[kind is not s.Fold.COUNT :]
        values, *keys = self._lists(some[0], *tests[::2])
        where = all_of(
            compare(cell(OTHER, vector), _SIGNS[x.name], self.said(x.arguments[0]))
            if isinstance(x, Call) and name_of(x) in _SIGNS
            else compare(cell(OTHER, vector), "=", self.said(x))
            for vector, x in zip(keys, tests[1::2], strict=True)
        )
        return count(rows(values.table), where=where) if kind is s.Fold.COUNT else _over(kind, values, where)


def _across(kind: s.Fold, vectors: list[Vector]) -> s.Expression:
    cells = s.Each(OTHER.name, call("filled", *(cell(ROW, vector) for vector in vectors)))
    return count(cells) if kind is s.Fold.COUNT else fold(kind, OTHER, cells)


def _over(kind: s.Fold, vector: Vector, where: s.Expression | None) -> s.Expression:
    value = cell(OTHER, vector)
    if kind is s.Fold.COUNT:  # an empty cell equals nothing, not even itself
        return count(rows(vector.table), where=all_of([where, compare(value, "=", value)]))
    return fold(kind, value, rows(vector.table), where=where)


def _payment(rate: s.Expression, periods: s.Expression, principal: s.Expression) -> s.Expression:
    """The language has no powers, so (1 + rate) to the number of periods is a product."""
    one = s.Number(1)
    growth = fold(s.Fold.PRODUCT, s.Arithmetic("+", one, rate), s.Each("k", s.Range(one, periods)))
    interest = reduce(lambda a, b: s.Arithmetic("*", a, b), (rate, growth), principal)
    return s.Arithmetic("/", interest, s.Arithmetic("-", growth, one))
