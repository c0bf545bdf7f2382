"""Terms as the formulas that Excel and LibreOffice read from a file."""

import re
from dataclasses import dataclass, field

import numpy as np

from unwritten.ground.rows import Ints
from unwritten.io.cells import column_letters
from unwritten.rules.syntax import Fold
from unwritten.sheets import terms as t
from unwritten.sheets.book import Content, Page, Place
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Table, Vector

_FOLDS = {Fold.SUM: "SUM", Fold.MEAN: "AVERAGE", Fold.MIN: "MIN", Fold.MAX: "MAX"}
_FOLDS |= {Fold.COUNT: "COUNT", Fold.PRODUCT: "PRODUCT"}
# In a file, functions newer than Excel 2007 carry this prefix. Excel does not show it.
NEWER = "_xlfn."


def spelt(formula: Formula, record: int) -> str:
    """The formula of one cell, as a file holds it."""
    return spellings(formula, np.array([record]))[0]


def spellings(formula: Formula, records: Ints) -> list[str]:
    # A formula for many cells pins the ranges that they share, so that it can be filled down.
    pinned = len(formula.records) + len(formula.exceptions) > 1
    speller = _Speller(formula.target.table, "$" * pinned)
    text = speller.term(formula.term)
    pattern = f"={text}" if formula.digits is None else f"=ROUND({text},{formula.digits})"
    addresses = [_addresses(vector, records - lag) for vector, lag in speller.moving]
    return [pattern.format(*cells) for _, *cells in zip(records, *addresses, strict=True)]


def _addresses(vector: Vector, records: Ints) -> list[str]:
    lines = vector.table.lines[records].tolist()
    if vector.table.across:
        return [f"{column_letters(line)}{vector.position + 1}" for line in lines]
    letters = column_letters(vector.position)
    return [f"{letters}{line + 1}" for line in lines]


def sheet_prefix(name: str) -> str:
    """Quoted, unless the name is a plain word that cannot be taken for a cell such as Q1 or RC."""
    is_plain = re.fullmatch("[A-Za-z]{4,}", name) and name.upper() not in ("TRUE", "FALSE")
    return f"{name}!" if is_plain else "'" + name.replace("'", "''") + "'!"


@dataclass(frozen=True)
class _Speller:
    """Writes a pattern for `str.format`, with a field for each cell that moves with the record."""

    table: Table
    pin: str
    moving: list[tuple[Vector, int]] = field(default_factory=list)  # each with how many records it lags

    def term(self, term: t.Term) -> str:
        match term:
            case t.Const(value):
                return f"{value:.15g}".upper()
            case t.Own(vector):
                return self._own(vector)
            case t.Previous(vector):
                return self._moving(vector, 1)
            case t.Fixed():
                return self._cells(term.place, pin=self.pin)
            case t.Op("min" | "max" as extreme, left, right):
                return f"{extreme.upper()}({self.term(left)},{self.term(right)})"
            case t.Op(operator, left, right):
                tight = operator in "*/"
                return self._side(left, "+-" * tight) + operator + self._side(right, "+-" + "*/" * tight)
            case t.Across(fold, vectors):
                return f"{_FOLDS[fold]}({self._moving(vectors[0])}:{self._moving(vectors[-1])})"
            case t.Over(fold, vector, span):
                name = "COUNTA" if vector.content >= Content.TEXT else _FOLDS[fold]
                parts = [
                    range(max(s.start, span.start), min(s.stop, span.stop)) for s in vector.table.sections
                ]
                return f"{name}({','.join(self._range(vector, part) for part in parts if part)})"
            case t.SumProduct(first, second):
                return f"SUMPRODUCT({self._range(first)},{self._range(second)})"
            case t.Grouped():
                return self._grouped(term)
            case t.Lookup():
                return self._lookup(term)
            case t.Rank(vector, ascending):
                return f"RANK({self._own(vector)},{self._range(vector)}{',1' * ascending})"
            case t.Payment(rate, periods, principal):
                return f"PMT({self.term(rate)},{self.term(periods)},-{self.term(principal)})"
        raise AssertionError(term)

    def _side(self, term: t.Term, bracketed: str) -> str:
        text = self.term(term)
        return f"({text})" if isinstance(term, t.Op) and term.operator in bracketed else text

    def _grouped(self, term: t.Grouped) -> str:
        test = f"{self._range(term.keys)},{self._own(term.key)}"
        if term.also:
            text = _escaped(term.also.text.replace('"', '""'))
            test += f',{self._range(term.also.vector)},"{text}"'
        if term.fold is Fold.COUNT:
            return f"COUNTIF{'S' * bool(term.also)}({test})"
        if (is_newer := term.fold in (Fold.MIN, Fold.MAX)) or term.also:
            return f"{NEWER * is_newer}{_FOLDS[term.fold]}IFS({self._range(term.values)},{test})"
        return f"{_FOLDS[term.fold]}IF({test},{self._range(term.values)})"

    def _lookup(self, term: t.Lookup) -> str:
        key, keys, values = self._own(term.key), self._range(term.keys), self._range(term.values)
        if not term.exact and term.descends:
            return f'INDEX({values},COUNTIF({keys},">"&{key})+1)'
        offset = term.values.position - term.keys.position
        if offset < 0:
            return f"INDEX({values},MATCH({key},{keys},{int(not term.exact)}))"
        block = self._cells(term.keys.place(0), term.values.place(-1), pin=self.pin)
        name = "HLOOKUP" if term.keys.table.across else "VLOOKUP"
        return f"{name}({key},{block},{offset + 1},{'FALSE' if term.exact else 'TRUE'})"

    def _own(self, vector: Vector) -> str:
        return self._prefix(vector.table.page) + self._moving(vector)

    def _moving(self, vector: Vector, lag: int = 0) -> str:
        self.moving.append((vector, lag))
        return f"{{{len(self.moving) - 1}}}"

    def _range(self, vector: Vector, span: range | None = None) -> str:
        first, last = (span[0], span[-1]) if span else (0, -1)
        return self._cells(vector.place(first), vector.place(last), pin=self.pin)

    def _cells(self, *corners: Place, pin: str = "") -> str:
        text = ":".join(f"{pin}{column_letters(corner.column)}{pin}{corner.row + 1}" for corner in corners)
        return self._prefix(corners[0].page) + text

    def _prefix(self, page: Page) -> str:
        return "" if page is self.table.page else _escaped(sheet_prefix(page.name))


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
