"""Find the grids on a sheet: usually one, but weeks, teams or months may stand one below another."""

from dataclasses import dataclass

from unwritten.errors import InputError
from unwritten.io.cells import Area, Cell, parse_area
from unwritten.io.grid.body import Body, Hints, read_body
from unwritten.io.grid.days import Days, Form, find_days, find_weekdays
from unwritten.io.grid.header import Cells, Header, read_header
from unwritten.io.grid.view import UNREAD, View
from unwritten.io.options import DataOptions

HOW_TO_SETTLE = "Name the cells that hold the codes with --grid-range, such as --grid-range C4:AG33"
_HEADER_WITHIN = 30  # rows from the top, for a header that has nothing but weekdays


@dataclass(frozen=True)
class Block:
    header: Header
    body: Body
    titles: list[Cell]  # whatever stands above its people


def find_blocks(view: View, options: DataOptions, hints: Hints) -> list[Block]:
    """None, if no row of days has people below it."""
    if options.grid_range:
        return [_within(view, view.area(_area(options.grid_range)), options, hints)]
    cells = view.cells
    day_rows = _day_rows(cells, options)
    if not day_rows:
        return []
    limits = [*list(day_rows)[1:], len(cells)]
    headers = [
        read_header(cells, *found, limit) for found, limit in zip(day_rows.items(), limits, strict=True)
    ]
    blocks, top = [], 0
    for header, end in zip(headers, [*(h.rows.start for h in headers[1:]), len(cells)], strict=True):
        if body := read_body(cells, header, range(header.rows.stop, end), hints, is_exact=False):
            blocks.append(Block(header, body, _titles(cells, top, header)))
            top = body.people[-1] + 1
    return blocks


def _titles(cells: Cells, top: int, header: Header) -> list[Cell]:
    above = [cell for row in cells[top : header.rows.start] for cell in row]
    beside = [cell for row in header.rows for cell in cells[row][: header.days.columns[0]]]
    return [cell for cell in dict.fromkeys(above + beside) if cell not in ("", UNREAD)]


def _day_rows(cells: Cells, options: DataOptions) -> dict[int, Days]:
    found = {at: days for at, row in enumerate(cells) if (days := find_days(row, options.date_order))}
    is_dated = any(days.form is Form.DATE for days in found.values())
    long = {at for at, days in found.items() if len(days) >= 4}
    rows_above = () if is_dated else cells[: min([_HEADER_WITHIN, *long])]
    top = next((at for at, row in enumerate(rows_above) if find_weekdays(row)), None)
    # Numbers that run on only well below a row of weekdays, or in row after row, are codes.
    echoed = {at for at in long if all(2 * len(found.get(at + n, ())) > len(found[at]) for n in (1, 2))}
    if top is not None and all(at > top + 2 or (at > top and at in echoed) for at in long):
        found = {at: days for at, row in enumerate(cells) if (days := find_weekdays(row))}
    if not found:
        return {}
    best = max(found, key=lambda at: found[at].merit)
    rows: dict[int, Days] = {}
    for at, days in found.items():
        if at == best or (
            at - 1 not in rows and at + 1 != best and _is_like(cells, at, days, best, found[best])
        ):
            rows[at] = days
    return rows


def _is_like(cells: Cells, at: int, days: Days, best_at: int, best: Days) -> bool:
    """Whether a row is a header as the best one is, and not somebody whose codes happen to count upwards."""
    if (
        days.form is not best.form
        or days.is_loose > best.is_loose
        or abs(days.columns[0] - best.columns[0]) > 7
    ):
        return False
    margin = min(days.columns[0], best.columns[0])
    has_same_margin = cells[at][:margin] == cells[best_at][:margin]
    is_adjacent = at > 0 and any(cells[at - 1][column] != "" for column in days.columns)
    if days.form in (Form.DATE, Form.WEEKDAY) or len(days) > 14:
        return True
    is_regular = list(days.columns) == list(range(days.columns[0], days.columns[-1] + 1))
    if len(days) >= 0.8 * len(best):
        return has_same_margin or (not is_adjacent and at - best_at not in (2, 3))
    return has_same_margin and is_regular and not is_adjacent  # the short last week of a month


def _area(text: str) -> Area:
    if (area := parse_area(text)) and area.left and area.top:
        return area
    raise InputError(
        f'--grid-range "{text}" must be the codes, below the days and beside the names, such as C4:AG33'
    )


def _within(view: View, area: Area, options: DataOptions, hints: Hints) -> Block:
    cells, place, given = view.cells, view.sheet.place, view.area(area)
    if area.top >= len(cells) or area.left >= len(cells[0]):
        raise InputError(f"--grid-range {given} lies outside the sheet's cells", place)
    margin: list[Cell] = [""] * area.left
    above = {at: [*margin, *cells[at][area.left : area.right + 1]] for at in range(area.top)}
    found = {
        at: days
        for at, row in above.items()
        if (days := find_days(row, options.date_order) or find_weekdays(row))
    }
    found = {at: days for at, days in found.items() if days.columns[0] == area.left}
    if found:
        row = max(found, key=lambda at: (found[at].merit, at))
        days = found[row]
    else:
        row = area.top - 1
        view.require((row, column) for column in range(area.left, area.right + 1))
        titles = above[row]
        columns = [c for c in range(area.left, len(titles)) if titles[c] not in ("", titles[c - 1])]
        if len(columns) < 2 or len({titles[column] for column in columns}) < len(columns):
            raise view.error(
                f"{view.row(row)} must give each day of {given} a title of its own", row, area.left
            )
        days = Days(Form.LABEL, columns, range(1, len(columns) + 1), range(len(columns)))
    cut = [line[: area.right + 1] for line in cells]
    header = read_header(cut, row, days, area.top)
    body = read_body(cut, header, range(area.top, min(area.bottom + 1, len(cells))), hints, is_exact=True)
    if body is None:
        raise InputError(
            f"there are no names {'above' if view.is_turned else 'to the left of'} {given}", place
        )
    return Block(header, body, _titles(cut, 0, header))
