"""What a term is worked out to be here must be what a spreadsheet makes of its spelling."""

import os
import random
from datetime import date, timedelta

import numpy as np
import pytest
from openpyxl import Workbook

from bench.workbooks import office
from unwritten.io.options import DataOptions
from unwritten.sheets.book import read_book
from unwritten.sheets.evaluation import evaluate
from unwritten.sheets.functions import NUMERIC, TEXTUAL
from unwritten.sheets.grid import Grid
from unwritten.sheets.spelling import spellings
from unwritten.sheets.terms import Formula, Line, call

ROWS = 40
LINE = Line(0, False, 0, np.arange(ROWS))


def record(draw, row):
    """Many of the dates end a month, where the rules of the calendar differ."""
    first = date(draw.randint(1995, 2024), draw.randint(1, 12), 1) - timedelta(draw.choice([0, 1, 1, 2, 17]))
    second = date(2025, draw.randint(2, 12), 1) - timedelta(draw.choice([0, 1, 9]))
    words = f"{draw.choice(['ann', 'Bo', 'cy-d'])} {draw.choice(['Lee', ' van dyk'])}"
    figures = [draw.randint(1, 9), round(draw.uniform(100, 900), 3), draw.choice([0, 0.01, 0.045]), row * 3]
    return [first, second, *figures, words, draw.choice(["M6*20", "M6*120", "<18", "a"]), draw.random()]


def terms(line):
    start, end, k, x, rate, _, name, key, clock = map(line.beside, range(9))
    counts, amounts, steps, keys = map(line.whole, (2, 3, 5, 7))
    literal = call("LITERALLY", key, "*=")
    names = {
        (x, k): "+ - * / ^ MOD MROUND FLOOR CEILING > >= < <= = <>",
        (x,): "NEG ABS SQRT INT LN LOG10 EVEN ODD",
        (k,): "EXP",
        (24, -40, x): "RATE",
        (call("+", call("MOD", k, 2), 1), x, rate): "CHOOSE",
        (counts,): "COUNTBLANK",
        (x, k, k): "MODE",  # of a tie, Excel gives the first and LibreOffice the least
        (amounts, 3): "QUARTILE",
        (): "PI",
        (x, 1): "ROUND ROUNDUP ROUNDDOWN",
        (start,): "YEAR MONTH DAY QUARTER WEEKDAY WEEKNUM",
        (start, 2): "WEEKDAY WEEKNUM",
        (clock,): "HOUR MINUTE SECOND",
        (2020, k, k): "DATE",
        (k, k, k): "TIME",
        (start, k): "EDATE EOMONTH WORKDAY",
        (start, -13): "EDATE EOMONTH WORKDAY",
        (start, end): "YEARS MONTHS ODD_MONTHS DAYS360 YEARFRAC NETWORKDAYS",
        (call("DATE", 2001, k, k), end): "ODD_DAYS",
        (rate, 12, x): "PMT FV PV",
        (rate, k, 12, x): "IPMT PPMT",
        (0.01, -50, x): "NPER",
        (x, 40, 9): "SLN",
        (x, 40, 9, k): "SYD DDB",
        (name,): "TRIM CLEAN UPPER LOWER PROPER LEN",
        (name, k): "& LEFT RIGHT FROM",
        (name, 2): "BUT_LAST",
        (name, 2, k): "MID",
        (name, " "): "BEFORE AFTER AFTER_LAST",
        (name, " ", "_"): "SUBSTITUTE",
        (" ", name): "FIND",
        (x, "#,##0.00"): "TEXT",
        (start, "dddd"): "TEXT",
        (call("LEFT", x, 2),): "VALUE",
        (amounts,): "SUM AVERAGE MIN MAX COUNT COUNTA MEDIAN STDEV STDEVP VAR",
        (amounts, k): "LARGE SMALL",
        (x, amounts): "RANK",
        (rate, amounts): "NPV",
        (counts, amounts): "SUMPRODUCT",
        (amounts, keys, literal): "SUMIFS AVERAGEIFS MINIFS MAXIFS",
        (counts, call(">=", k), keys, literal): "COUNTIFS",
        (call("LITERALLY", key, "*"), keys, amounts): "LOOKUP",
        (k, steps, keys): "BAND",
    }
    return [call(name, *arguments) for arguments, some in names.items() for name in some.split()]


def test_every_function_is_tried():
    assert {*NUMERIC, *TEXTUAL} - {term.name for term in terms(LINE)} == {"TODAY", "NOW"}


@pytest.mark.skipif(
    not office.is_installed() and os.environ.get("CI") != "true", reason="LibreOffice is not installed"
)
def test_libreoffice_gives_the_same_values(tmp_path):
    book, draw = Workbook(), random.Random(0)
    for row in range(ROWS):
        book.active.append(record(draw, row))
    book.save(tmp_path / "a.xlsx")
    grid, placed = Grid(read_book(tmp_path / "a.xlsx", DataOptions())), []
    for index in range(len(terms(LINE))):
        line = Line(0, False, 10 + index, LINE.steps)
        placed.append((line, term := terms(line)[index]))
        for row, text in enumerate(spellings(Formula(line, term, line[:0]), line, grid), 1):
            book.active.cell(row, line.position + 1, text).number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    theirs = Grid(read_book(*office.recalculated([tmp_path / "a.xlsx"], tmp_path / "out"), DataOptions()))

    def shown(grid, values):
        return [grid.text(value) if value.imag else value.real for value in values.tolist()]

    differing = [
        term.name
        for line, term in placed
        if term.name not in (">", ">=", "<", "<=", "=", "<>")  # shown as numbers, in this format
        and shown(grid, evaluate(term, grid, line)) != pytest.approx(shown(theirs, theirs.along(line)))
    ]
    assert differing == []
