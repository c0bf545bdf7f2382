"""Formulas as definitions in the rule language. A table is a set, and its vectors are the attributes."""

import math
from functools import reduce

import numpy as np

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare, count, each, fold, number
from unwritten.sheets import terms as t
from unwritten.sheets.book import Content
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Table, Vector

ROW, OTHER = s.Name("r"), s.Name("x")
BEFORE = s.Arithmetic("-", ROW, s.Number(1))
SECTION = "_section"  # an attribute of every record: 1 up to the first subtotal, then 2, and so on


def cell(row: s.Expression, vector: Vector) -> s.Attribute:
    return s.Attribute(row, vector.name)


def rows(table: Table, variable: s.Name = OTHER) -> s.Each:
    return each(variable.name, table.name)


def definition(formula: Formula) -> s.Rule:
    target = formula.target
    body = compare(cell(ROW, target), "=", _said(formula.term, target.table))
    scope = s.Scope((rows(target.table, ROW),), _extent(formula))
    return s.Rule(scope, body, precision=_precision(formula))


def _precision(formula: Formula) -> float:
    target = formula.target
    if formula.precision:
        step = 10.0 ** (math.floor(math.log10(formula.precision)) - 1)
        # Next month's numbers may be larger, and their roundings add up to more.
        return number(math.ceil(formula.precision * (1 + formula.loose / 2) / step - 1e-9) * step).value
    size = float(np.nanmax(np.abs(target.values)))
    if target.content is not Content.NUMBER or (target.decimals == 0 and size < 1e5):
        return 0
    return number(10.0 ** max(-6, math.ceil(math.log10(size + 1)) - 10)).value


def _extent(formula: Formula) -> s.Expression | None:
    """Which records the formula is for, where that is not all of them."""
    target, own = formula.target, np.union1d(formula.records, formula.exceptions)
    if len(own) == 1 < len(target.table):
        is_start = own[0] == 0 and any(v.table is target.table for v in t.beside(formula.term))
        return compare(ROW, "=", s.Number(1)) if is_start else _which(ROW, target.table, int(own[0]))
    others = np.setdiff1d(
        np.flatnonzero(np.abs(formula.expected - target.values) > formula.precision + 1e-9), own
    )
    return all_of(_which(ROW, target.table, record, "!=") for record in others.tolist())


def _which(row: s.Name, table: Table, record: int, sign: s.Comparator = "=") -> s.Expression:
    """By its label if it has one, since next month it may be in another place."""
    for labels in table.holding(Content.TEXT)[:1]:
        if labels.is_key and labels.filled[record]:
            return compare(cell(row, labels), sign, s.Text(labels.place(record).value))
    return compare(row, sign, s.Number(record + 1))


def _said(term: t.Term, table: Table) -> s.Expression:
    match term:
        case t.Const(value):
            return number(value)
        case t.Own(vector) if vector.table is not table:
            return fold(s.Fold.FIRST, cell(OTHER, vector), rows(vector.table), where=compare(OTHER, "=", ROW))
        case t.Own(vector) if vector.content is Content.NUMBER and vector.empty.any():
            return _across(s.Fold.SUM, (vector,))
        case t.Own(vector):
            return cell(ROW, vector)
        case t.Previous(vector):
            return cell(BEFORE, vector)
        case t.Fixed(vector, record):
            if len(vector.table) == 1:
                return cell(call("first", s.Name(vector.table.name)), vector)
            if record == len(vector.table) - 1 and len(vector.table.holding(Content.NUMBER)) > 2:
                return fold(s.Fold.LAST, cell(OTHER, vector), rows(vector.table))  # a closing balance
            return fold(
                s.Fold.FIRST,
                cell(OTHER, vector),
                rows(vector.table),
                where=_which(OTHER, vector.table, record),
            )
        case t.Op(operator, left, right):
            sides = _said(left, table), _said(right, table)
            return (
                call(operator, *sides)
                if operator == "min" or operator == "max"
                else s.Arithmetic(operator, *sides)
            )
        case t.Across(kind, vectors):
            return _across(kind, vectors)
        case t.Over(kind, vector, span):
            return _over(kind, vector, _span(vector.table, span))
        case t.SumProduct(first, second):
            return fold(
                s.Fold.SUM, s.Arithmetic("*", cell(OTHER, first), cell(OTHER, second)), rows(first.table)
            )
        case t.Grouped(kind, key, keys, values, also):
            further = compare(cell(OTHER, also.vector), "=", s.Text(also.text.strip())) if also else None
            same = all_of([compare(cell(OTHER, keys), "=", cell(ROW, key)), further])
            return count(rows(keys.table), where=same) if kind is s.Fold.COUNT else _over(kind, values, same)
        case t.Lookup(key, keys, values, exact):
            kind = s.Fold.FIRST if exact or term.descends else s.Fold.LAST
            return _over(kind, values, compare(cell(OTHER, keys), "=" if exact else "<=", cell(ROW, key)))
        case t.Rank(vector, ascending):
            ahead = compare(cell(OTHER, vector), "<" if ascending else ">", cell(ROW, vector))
            return s.Arithmetic("+", s.Number(1), count(rows(table), where=ahead))
        case t.Payment(rate, periods, principal):
            return _payment(*(_said(part, table) for part in (rate, periods, principal)))
    raise AssertionError(term)


def _across(kind: s.Fold, vectors: tuple[Vector, ...]) -> s.Expression:
    cells = s.Each(OTHER.name, call("filled", *(cell(ROW, vector) for vector in vectors)))
    return count(cells) if kind is s.Fold.COUNT else fold(kind, OTHER, cells)


def _over(kind: s.Fold, vector: Vector, where: s.Expression | None) -> s.Expression:
    value = cell(OTHER, vector)
    if kind is s.Fold.COUNT:  # an empty cell equals nothing, not even itself
        return count(rows(vector.table), where=all_of([where, compare(value, "=", value)]))
    return fold(kind, value, rows(vector.table), where=where)


def _span(table: Table, span: range) -> s.Expression | None:
    section, stops = s.Attribute(OTHER, SECTION), [each.stop for each in table.sections]
    if len(span) == len(table):
        return None
    if span in table.sections or (span.start == 0 and span.stop in stops):
        return compare(section, "=" if span in table.sections else "<=", s.Number(stops.index(span.stop) + 1))
    return s.And((compare(OTHER, ">=", s.Number(span.start + 1)), compare(OTHER, "<=", s.Number(span.stop))))


def _payment(rate: s.Expression, periods: s.Expression, principal: s.Expression) -> s.Expression:
    """The language has no powers, so (1 + rate) to the number of periods is a product."""
    one = s.Number(1)
    growth = fold(s.Fold.PRODUCT, s.Arithmetic("+", one, rate), s.Each("k", s.Range(one, periods)))
    interest = reduce(lambda a, b: s.Arithmetic("*", a, b), (rate, growth), principal)
    return s.Arithmetic("/", interest, s.Arithmetic("-", growth, one))
