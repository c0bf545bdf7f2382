"""Terms as the formulas that Excel and LibreOffice read from a file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from unwritten.io.cells import column_letters
from unwritten.sheets.evaluation import COMPARISONS, LOOKUPS
from unwritten.sheets.grid import BLANK, Grid
from unwritten.sheets.terms import COLUMN, ROW, Call, Const, Formula, Line, Ref, Term, name_of, refs

# In a file, functions newer than Excel 2007 carry this prefix. Excel does not show it.
NEWER = "_xlfn."
_TIGHTNESS = dict.fromkeys([*COMPARISONS, "=", "<>"], 0) | {"&": 1, "+": 2, "-": 2, "*": 3, "/": 3, "^": 4}
_PATTERNS = {
    "TODAY": "TODAY()",
    "NOW": "NOW()",
    "QUARTER": "ROUNDUP(MONTH({0})/3,0)",
    "YEARS": 'DATEDIF({0},{1},"Y")',
    "MONTHS": 'DATEDIF({0},{1},"M")',
    "ODD_MONTHS": 'DATEDIF({0},{1},"YM")',
    "ODD_DAYS": 'DATEDIF({0},{1},"MD")',
    "FROM": "MID({0},{1},LEN({0}))",
    "BUT_LAST": "LEFT({0},LEN({0})-{1})",
    "BEFORE": "LEFT({0},FIND({1},{0})-1)",
    "AFTER_LAST": 'TRIM(RIGHT(SUBSTITUTE({0},{1},REPT(" ",99)),99))',
    "BAND_DOWN": 'INDEX({2},COUNTIF({1},">"&{0})+1)',
    "CROSS": "INDEX({2},MATCH({0},{1},0),MATCH({3},{4},0))",
}
_letters = cache(column_letters)


def spellings(formula: Formula, line: Line, grid: Grid) -> list[str]:
    """The formula of each of the line's cells, as a file holds it."""
    # A formula for one cell is not filled anywhere, and needs no $.
    pin, used = "$" * (len(formula.line) + len(formula.exceptions) > 1), list[Ref]()

    def marked(ref: Ref) -> str:
        used.append(ref)
        return f"\0{len(used) - 1}\0"

    pieces = f"={spelt(formula.term, marked)}".split("\0")
    pattern = "{}".join(piece.replace("{", "{{").replace("}", "}}") for piece in pieces[::2])
    columns = [_addresses(used[int(index)], line, grid, pin) for index in pieces[1::2]]
    return [pattern.format(*cells) for _, *cells in zip(line.steps, *columns, strict=True)]


def _addresses(ref: Ref, line: Line, grid: Grid, pin: str) -> list[str]:
    name = grid.book.pages[ref.sheet].name
    # Quoted, unless the name is a plain word that cannot be taken for a cell such as Q1 or RC.
    is_plain = re.fullmatch("[A-Za-z]{4,}", name) and name.upper() not in ("TRUE", "FALSE")
    prefix = (
        "" if ref.sheet == line.sheet else f"{name}!" if is_plain else "'" + name.replace("'", "''") + "'!"
    )
    left, top = pin * (not ref.column.follows), pin * (not ref.row.follows)
    corners = dict.fromkeys([(0, 0), (ref.height - 1, ref.width - 1)])
    rows, columns, _ = (each.tolist() for each in np.broadcast_arrays(*ref.at(*line.places), line.steps))
    return [
        prefix + ":".join([f"{left}{_letters(column + j)}{top}{row + i + 1}" for i, j in corners])
        for row, column in zip(rows, columns, strict=True)
    ]


def spelt(term: Term, address: Callable[[Ref], str]) -> str:
    def inner(part: Term, tightness: int = 0) -> str:
        text = spelt(part, address)
        return f"({text})" if _TIGHTNESS.get(name_of(part), 9) < tightness else text

    match term:
        case Const(str(text)):
            return '"' + text.replace('"', '""') + '"'
        case Const(number):
            return f"{number:.15g}".upper()
        case Ref():
            return address(term)
        case Call("NEG", (only,)):
            return f"-{inner(only, 5)}"
        case Call(sign, (only,)) if sign in (*COMPARISONS, "LIKE"):
            text = f'{inner(only, 2)}&"*"' if sign == "LIKE" else f'"{sign}"&{inner(only, 2)}'
            return re.sub(r'^"([<>=]+)"&(-?[\d.]+)$|^"(\w+)"&"(\*)"$', r'"\1\2\3\4"', text)
        case Call(sign, (first, *rest)) if sign in _TIGHTNESS:
            tightness = _TIGHTNESS[sign]
            return sign.join(
                [inner(first, tightness), *(inner(x, tightness + (sign not in "+*")) for x in rest)]
            )
        case Call("LITERALLY", (key, Const(str(signs)))):
            text = inner(key, 2)
            for sign in signs.replace("=", ""):
                text = f'SUBSTITUTE({text},"{sign}","~{sign}")'
            return f'"="&{text}' if "=" in signs else text
        case Call("AFTER", (whole, Const(str(mark)) as found)):
            return f"MID({inner(whole)},FIND({inner(found)},{inner(whole)})+{len(mark)},LEN({inner(whole)}))"
        case Call(name, (key, Ref() as keys, Ref() as values)) if name in LOOKUPS[:2]:
            rows, columns = values.row.offset - keys.row.offset, values.column.offset - keys.column.offset
            if min(rows, columns) < 0 or values.moves != keys.moves:
                return f"INDEX({address(values)},MATCH({inner(key)},{address(keys)},{int(name == 'BAND')}))"
            block = address(replace(keys, height=keys.height + rows, width=keys.width + columns))
            table = f"{block},{rows + columns + 1},{str(name == 'BAND').upper()}"
            return f"{'H' if rows else 'V'}LOOKUP({inner(key)},{table})"
    name, arguments = term.name, [inner(argument) for argument in term.arguments]
    if name in _PATTERNS:
        return _PATTERNS[name].format(*arguments)
    if name in ("SUMIFS", "AVERAGEIFS", "COUNTIFS") and len(arguments) <= 3:
        name, arguments = name[:-1], arguments[-2:] + arguments[:-2]
    return f"{NEWER * (name in ('MINIFS', 'MAXIFS'))}{name}({','.join(arguments)})"


def address_of(line: Line) -> str:
    ends = dict.fromkeys([line.cell(0), line.cell(-1)])
    return ":".join(f"{_letters(column)}{row + 1}" for _, row, column in ends)


def ranges(formula: Formula, grid: Grid) -> Iterator[Line]:
    """The runs of cells to fill with it. One that turns rows into columns cannot be filled."""
    extent = formula.extent
    is_turned = any(ref.row.follows == COLUMN or ref.column.follows == ROW for ref in refs(formula.term))
    between = replace(extent, steps=np.arange(extent.steps[0], extent.steps[-1] + 1))
    filled = np.cumsum(grid.along(between) != BLANK)[extent.steps - extent.steps[0]]
    is_own = grid.along(extent)[1:] != BLANK
    for steps in np.split(extent.steps, np.flatnonzero((np.diff(filled) > is_own) | is_turned) + 1):
        yield replace(extent, steps=steps)
