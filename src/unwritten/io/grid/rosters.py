"""A sheet's grids as rosters: people, days, and who has which code when."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from unwritten.io.cells import Area, Cell, Sheet, spell
from unwritten.io.dates import WEEKDAYS
from unwritten.io.grid.blocks import HOW_TO_SETTLE, Block, find_blocks
from unwritten.io.grid.days import Form
from unwritten.io.grid.header import day_labels, main_month, week_facts
from unwritten.io.grid.view import View, view_of
from unwritten.io.kinds import TICKS, fold, truth
from unwritten.io.options import DataOptions

BETWEEN_CODES = re.compile(" ?[,;，、；] ?")
_PART_OF_A_ROSTER = 16  # days; blocks of a week or two continue one another, and longer ones stand alone
_ON = 1  # the code of a grid that has only 0 and 1, under one header row

Facts = dict[str, Cell]


@dataclass
class Roster:
    people: dict[Cell, Facts] = field(default_factory=dict)
    days: dict[Cell, Facts] = field(default_factory=dict)
    shifts: list[Cell] = field(default_factory=list)  # only if the header lists them
    decisions: list[tuple[int, Cell, Cell, Cell]] = field(default_factory=list)  # line, person, day, code
    lines: dict[Cell, int] = field(default_factory=dict)  # of each person
    notes: list[str] = field(default_factory=list)


def read_rosters(sheet: Sheet, options: DataOptions, person: str) -> list[Roster]:
    view = view_of(sheet, options.date_order)
    rosters: list[Roster] = []
    before = None
    for block in find_blocks(view, options, person):
        roster = _roster(block, sheet, view, options)
        if before and rosters[-1].decisions and not roster.decisions:
            rosters[-1].notes.append(f"The grid from {view.row(block.header.row)} has no codes; left out.")
            continue
        has_same_days = before and before.header.days.numbers == block.header.days.numbers
        if has_same_days and rosters[-1].people.keys().isdisjoint(roster.people):
            latest = list(rosters[-1].days)[-len(roster.days) :]
            _extend(rosters[-1], roster, dict(zip(roster.days, latest, strict=True)))
        elif before and _continues(before, block):
            _extend(rosters[-1], roster, _later_days(rosters[-1], roster, before, block))
        else:
            rosters.append(roster)
        before = block
    return rosters


def _roster(block: Block, sheet: Sheet, view: View, options: DataOptions) -> Roster:
    header, body, cells = block.header, block.body, view.cells
    kept = range(len(header.days)) if options.grid_range else main_month(header.days)
    labels = dict(zip(kept, day_labels(header, cells, kept), strict=True))
    week = week_facts(header, kept, [*view.titles, *block.titles, sheet.name or "", Path(sheet.file).stem])
    roster = Roster(
        days={labels[day]: {name: values[i] for name, values in week.items()} for i, day in enumerate(kept)},
        shifts=list(dict.fromkeys(header.shifts.values())),
    )
    _check_columns(block, view, 0 if options.grid_range else 1)
    slots = {column: labels[day] for column, day in header.slots.items() if day in kept}
    alone = {spell(cells[row][column]) for row in body.people for column in slots}
    is_binary = bool(header.shifts) or alone - {""} in ({"0", "1"}, {"true", "false"})
    rows: dict[Cell, int] = {}
    for at, row in enumerate(body.people):
        name = cells[row][body.name_column]
        own = "column" if view.is_turned else "row"
        if name == "":
            raise view.error(
                f"{view.row(row) if view.is_turned else 'the row'} has codes but no name in "
                f"{view.column(body.name_column)}. Add the name",
                row,
                body.name_column,
            )
        is_merged = any(
            a.top < row <= a.bottom and a.left <= body.name_column <= a.right for a in view.merged
        )
        if rows.setdefault(name, row) != row and not is_merged:
            raise view.error(
                f'"{name}" is also on {view.row(rows[name])}. Give each person a {own} of their own, '
                "or give the title of the names first in --columns",
                row,
                body.name_column,
            )
        roster.lines.setdefault(name, view.line(row, body.name_column))
        roster.people.setdefault(name, {title: values[at] for title, values in body.attributes.items()})
        for column, day in slots.items():
            if (cell := cells[row][column]) == "":
                continue
            line = view.line(row, column)
            if not is_binary:
                roster.decisions += ((line, name, day, code) for code in _codes(spell(cell), alone))
            elif _is_on(view, row, column, options):
                roster.decisions.append((line, name, day, header.shifts.get(column, _ON)))
    roster.notes += _account(block, kept, labels, week, view)
    return roster


def _check_columns(block: Block, view: View, reach: int) -> None:
    """Refuse a column of codes among the days, or `reach` beyond them, that would be lost unseen."""
    header, people, cells = block.header, block.body.people, view.cells
    days = cells[header.row]
    for column in range(min(header.slots) + 1, max(header.slots)) if view.is_turned else ():
        is_merged = all(cells[row][column] == cells[row][column - 1] for row in people)
        if column not in header.slots and days[column] == days[column - 1] != "" and not is_merged:
            raise view.error(
                f'"{days[column]}" has more than one row, but a grid has one for each day. '
                "If each row is one decision, use --layout list",
                header.row,
                column,
            )
    words = {cell for row in people for c in header.slots if isinstance(cell := cells[row][c], str)}
    words = {word for word in words if word and not re.fullmatch(r"[\d.,:]+", word)}
    for column in range(min(header.slots) - reach, min(max(header.slots) + 1 + reach, len(cells[0]))):
        filled = [row for row in people if cells[row][column] != ""]
        if column in header.slots or column == block.body.name_column or not filled:
            continue
        if all(cells[row][column] == cells[row][column - 1] for row in filled):
            continue  # cells that are merged across both columns
        is_inside = min(header.slots) < column < max(header.slots)
        title = cells[header.row][column]
        if sum(cells[row][column] in words for row in filled) > len(filled) / 2 and (
            is_inside or re.search(r"\d", spell(title))
        ):
            raise view.error(
                f'{view.column(column)} holds codes, but its title "{title}" is not the next day. '
                f"Give each day one {'row' if view.is_turned else 'column'} and its own title. "
                f"Or: {HOW_TO_SETTLE}",
                header.row,
                column,
            )


def _codes(text: str, alone: set[str]) -> list[str]:
    """ "E,L" is two codes, and so is "E+L" if each occurs alone. "A/L" and "7,5" are one."""
    parts = [part for part in BETWEEN_CODES.split(text) if part]
    if re.fullmatch(r"\d+,\d+", text) and not alone.issuperset(parts):
        return [text]
    added = [part.strip() for part in text.split("+")]
    return added if all(added) and alone.issuperset(added) and len(added) > 1 else parts or [text]


def _is_on(view: View, row: int, column: int, options: DataOptions) -> bool:
    cell = view.cells[row][column]
    text = fold(spell(cell))
    if text in ("-", *map(fold, options.off)):
        return False
    if (value := text in TICKS or truth(cell)) is None:
        own = view.row(row) if view.is_turned else view.column(column)
        advice = "If each row is one decision, use --layout list"
        if not view.is_turned:
            advice = "For codes in the cells, give each day one column"
        raise view.error(
            f'"{cell}" in {own} must be 0 or 1, since the header gives the shift. '
            f"{advice}; for a mark that means none, pass --off",
            row,
            column,
        )
    return value


def _account(
    block: Block,
    kept: range,
    labels: dict[int, Cell],
    week: dict[str, list[Cell]],
    view: View,
) -> Iterator[str]:
    """How the grid was understood."""
    header, body, cells = block.header, block.body, view.cells
    columns = [column for column, day in header.slots.items() if day in kept]
    area = Area(body.people[0], min(columns), body.people[-1], max(columns))
    people = len({cells[row][body.name_column] for row in body.people})
    start = f", from a {week['weekday'][0]}" if "weekend" in week else ""
    yield (
        f"{people} people ({view.column(body.name_column)}) by {len(kept)} days "
        f"({labels[kept[0]]} to {labels[kept[-1]]}{start}; {view.row(header.row)}), "
        f"with codes in {view.area(area)}."
    )
    if body.attributes:
        yield f"Attributes: {', '.join(body.attributes)}."
    idle = [row for row in body.people if all(cells[row][column] == "" for column in columns)]
    if 0 < len(idle) < len(body.people):
        yield f"Taken as people without any shift: {view.rows(idle)}."
    if "weekend" not in week:
        yield "The weekend is not known; dates in the header, or a table of days in --facts, would give it."
    for count, side in ((kept.start, "before"), (len(header.days) - kept.stop, "after")):
        if count:
            yield f"Left out {count} day{'s' * (count > 1)} of the month {side}."
    if body.left_out:
        yield f"Left out as totals, headings or remarks: {view.rows(body.left_out)}."
    beyond = range(max(header.slots) + 1, len(cells[0]))
    if any(cells[row][column] != "" for row in body.people for column in beyond):
        yield f"Left out what comes after {view.column(max(header.slots))}."


def _gap(before: Block, block: Block) -> int:
    """Days from the last of one block to the first of the next."""
    earlier, later = before.header.days, block.header.days
    if later.form is Form.WEEKDAY:
        return 7 - earlier.offsets[-1] % 7
    gap = later.numbers[0] - earlier.numbers[-1]
    return later.numbers[0] if later.form is not Form.DATE and gap < -24 else gap


def _continues(before: Block, block: Block) -> bool:
    return (
        max(len(before.header.days), len(block.header.days)) <= _PART_OF_A_ROSTER
        and 1 <= _gap(before, block) <= 4
    )


def _later_days(roster: Roster, more: Roster, before: Block, block: Block) -> dict[Cell, Cell]:
    """What the days of a further block are called in the roster that it continues."""
    if block.header.days.form is Form.DATE:
        return {day: day for day in more.days}
    if not all(isinstance(day, int) for day in roster.days):
        if roster.days.keys().isdisjoint(more.days):
            return {day: day for day in more.days}
        numbers: dict[Cell, Cell] = dict(zip(roster.days, before.header.days.numbers, strict=True))
        roster.days = {numbers[day]: facts for day, facts in roster.days.items()}
        roster.decisions = [(line, name, numbers[day], code) for line, name, day, code in roster.decisions]
    start = max(day for day in roster.days if isinstance(day, int)) + _gap(before, block)
    return {day: start + offset for day, offset in zip(more.days, block.header.days.offsets, strict=True)}


def _extend(roster: Roster, more: Roster, days: dict[Cell, Cell]) -> None:
    for day, facts in more.days.items():
        if days[day] not in roster.days:
            last = next(reversed(roster.days.values()))
            if isinstance(week := last.get("week"), int) and "weekday" in facts:
                facts["week"] = week + _starts_a_week(last["weekday"], facts["weekday"], roster)
            roster.days[days[day]] = facts
    roster.people |= {name: facts for name, facts in more.people.items() if name not in roster.people}
    roster.lines = more.lines | roster.lines
    roster.shifts = list(dict.fromkeys(roster.shifts + more.shifts))
    roster.decisions += ((line, name, days[day], code) for line, name, day, code in more.decisions)
    roster.notes += ["It goes on:", *more.notes]


def _starts_a_week(last: Cell, weekday: Cell, roster: Roster) -> bool:
    if last in WEEKDAYS and weekday in WEEKDAYS:
        return WEEKDAYS.index(str(weekday)) <= WEEKDAYS.index(str(last))
    return weekday == next(iter(roster.days.values())).get("weekday")
