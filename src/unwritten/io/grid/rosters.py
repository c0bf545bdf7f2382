"""A sheet's grids as rosters: people, days, and who has which code when."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from unwritten.errors import some
from unwritten.io.cells import Area, Cell, spell
from unwritten.io.dates import WEEKDAYS
from unwritten.io.days import missing_days
from unwritten.io.grid.blocks import HOW_TO_SETTLE, Block, find_blocks
from unwritten.io.grid.body import Hints
from unwritten.io.grid.days import Form
from unwritten.io.grid.header import are_day_numbers, day_labels, main_month, week_facts
from unwritten.io.grid.roster import BETWEEN_CODES, Roster, Slot
from unwritten.io.grid.view import UNREAD, At, View
from unwritten.io.kinds import TICKS, fold, truth
from unwritten.io.options import DataOptions

_PART_OF_A_ROSTER = 16  # days; blocks of a week or two continue one another, and longer ones stand alone
_ON = 1  # the code of a grid that has only 0 and 1, under one header row
_DITTO = re.compile(r"[\"“”„〃]|''|[→⇒↓]+|[-–—=]+>|ditto|dito|dto\.?|idem|同")


def read_rosters(view: View, options: DataOptions, hints: Hints) -> list[Roster]:
    rosters: list[Roster] = []
    used: set[At] = set()
    before = None
    for block in find_blocks(view, options, hints):
        roster = _roster(block, view, options, hints, used)
        has_same_days = before and before.header.days.numbers == block.header.days.numbers
        if has_same_days and rosters[-1].names.keys().isdisjoint(roster.names):
            latest = list(rosters[-1].days)[-len(roster.days) :]
            roster.rename_days(dict(zip(reversed(roster.days), reversed(latest), strict=False)))
            _extend(rosters[-1], roster)
        elif before and _continues(before, block):
            roster.rename_days(_later_days(rosters[-1], roster, before, block))
            rosters[-1].numbers += roster.numbers
            _extend(rosters[-1], roster)
        else:
            rosters.append(roster)
        before = block
    if rosters:
        rosters[-1].notes += _left_out(view, used)
    return rosters


def _roster(block: Block, view: View, options: DataOptions, hints: Hints, used: set[At]) -> Roster:
    """Adds the cells that it reads to `used`."""
    header, body, cells = block.header, block.body, view.cells
    _check_columns(block, view, 0 if options.grid_range else 1)
    filled = [(row, column) for row in body.people for column in header.slots if cells[row][column] != ""]
    kept, first = _kept_days(block, view, {header.slots[column] for _, column in filled}, options)
    labels = dict(zip(kept, day_labels(header, cells, kept, first), strict=True))
    days = {column: labels[day] for column, day in header.slots.items() if day in kept}
    # A hidden row without codes is somebody who has left, and is not to be given shifts unseen.
    rows = sorted({row for row, _ in filled} | (set(body.people) - view.hidden_rows)) or list(body.people)
    read = [(row, column) for row in rows for column in (body.name_column, *body.columns, *days)]
    view.require(read)
    used.update(read, ((row, c) for row in (*header.rows, *body.headings) for c in range(max(days) + 1)))
    roster = Roster(
        view.sheet,
        days=dict(zip(labels.values(), week_facts(header, kept, first), strict=True)),
        history=first - kept.start,
        corner=body.corner,
        numbers=[header.days.numbers[i] for i in kept] if are_day_numbers(header, cells) else [],
        titles=[*view.titles, *block.titles],
    )
    if header.days.form is Form.WORDED:  # "3 March" names the month too
        roster.titles.append(cells[header.row][header.days.columns[first]])
    uses = Counter(spell(cells[row][column]) for row, column in filled)
    alone, unmarked = set(uses), _unmarked(uses, hints)
    roster.notes += (f'"{marked}" is read as "{code}".' for marked, code in unmarked.items())
    is_binary = bool(header.shifts) or alone in ({"0", "1"}, {"true", "false"})
    names = _names(block, view, rows, options, roster)
    for at, row in enumerate(body.people):
        if row not in names:
            continue
        facts = roster.names.setdefault(names[row], {})
        facts |= {
            title: values[at] for title, values in body.attributes.items() if facts.get(title, "") == ""
        }
        for column, day in days.items():
            cell, shift = cells[row][column], header.shifts.get(column, _ON) if is_binary else None
            if _DITTO.fullmatch(word := fold(spell(cell))) and word not in hints.words:
                cause = f"{cell} in {view.column(column)} seems to repeat another cell. Write the code itself"
                raise view.error(f"{cause}; or if it means off, pass it with --off", row, column)
            if cell == "" or shift is None:
                text = unmarked.get(spell(cell), spell(cell))
                codes: list[Cell] = [*_codes(text, alone, options)] if text else []
            else:
                codes = _ticked(view, row, column, shift, options)
            place = view.line(row, column), *view.at(row, column)
            roster.slots.append(Slot(*place, names[row], day, cell, codes, shift))
    roster.notes[:0] = _account(block, view, roster, rows, list(days))
    return roster


def _kept_days(block: Block, view: View, filled: set[int], options: DataOptions) -> tuple[range, int]:
    """The places of the days to read, and of the first that is not carried over from the month before."""
    days = block.header.days
    if options.grid_range:
        return range(len(days)), 0
    month = main_month(days)
    stop = month.stop
    while stop - 1 not in filled and stop > 28 and days.columns[stop - 1] in view.hidden_columns:
        stop -= 1  # as a template hides the days that a short month lacks
    return range(month.start if filled.isdisjoint(range(month.start)) else 0, stop), month.start


def _names(
    block: Block, view: View, rows: list[int], options: DataOptions, roster: Roster
) -> Mapping[int, Cell]:
    """Each row's person. Two rows may be one person's, but two full rows are more likely namesakes."""
    column, cells = block.body.name_column, view.cells
    empty = {"", *map(fold, options.off)}
    merged = [area for area in map(view.area, view.sheet.merged) if area.left <= column <= area.right]
    firsts: dict[str, int] = {}
    names = {}
    for row in rows:
        if (name := spell(cells[row][column])) == "":
            own = view.row(row) if view.is_turned else "the row"
            raise view.error(
                f"{own} has codes but no name in {view.column(column)}. Add the name", row, column
            )
        first = firsts.setdefault(fold(name) if len(name) > 2 else name, row)
        names[row] = cells[first][column]
        if first == row or any(area.top < row <= area.bottom for area in merged):
            continue
        one, other = (
            {c for c in block.header.slots if fold(spell(cells[r][c])) not in empty} for r in (first, row)
        )
        differs = any(cells[row][c] not in ("", cells[first][c]) for c in block.body.columns)
        if (len(one & other) > 1 and 3 * len(one & other) > len(one | other)) or (differs and one & other):
            roster.namesakes = roster.namesakes or view.error(
                f'"{name}" in {view.column(column)} is also on {view.row(first)}, with codes on the same '
                'days. If they are two, give them different names; if one, share a cell, as in "E,L"',
                row,
                column,
            )
        roster.notes.append(f'Read as one: "{name}" on {view.rows([first, row])}.')
    return names


def _check_columns(block: Block, view: View, reach: int) -> None:
    """Refuse a column of codes among the days, or `reach` beyond them, that would be lost unseen."""
    header, people, cells = block.header, block.body.people, view.cells
    days, first, last = cells[header.row], min(header.slots), max(header.slots)
    for column in range(first + 1, last) if view.is_turned else ():
        is_merged = all(cells[row][column] == cells[row][column - 1] for row in people)
        if column not in header.slots and days[column] == days[column - 1] != "" and not is_merged:
            raise view.error(
                f'"{days[column]}" has more than one row, but a grid has one for each day. '
                "If each row is one decision, use --layout list",
                header.row,
                column,
            )
    view.require((header.row, column) for column in range(first - reach, last + reach + 1))
    words = {cell for row in people for c in header.slots if isinstance(cell := cells[row][c], str)}
    words = {word for word in words if word not in ("", UNREAD) and not re.fullmatch(r"[\d.,:]+", word)}
    for column in range(first - reach, min(last + 1 + reach, len(days))):
        filled = [row for row in people if cells[row][column] != ""]
        if column in header.slots or column == block.body.name_column or not filled:
            continue
        is_untitled = days[column] == "" and column > last
        if not is_untitled and all(cells[row][column] == cells[row][column - 1] for row in filled):
            continue  # cells that are merged across both columns
        if sum(cells[row][column] in words for row in filled) > len(filled) / 2 and (
            first < column < last or is_untitled or re.search(r"\d", spell(days[column]))
        ):
            raise view.error(
                f'{view.column(column)} holds codes, but its title "{days[column]}" is not the next day. '
                f"Give each day one {'row' if view.is_turned else 'column'} and its own title. "
                f"Or: {HOW_TO_SETTLE}",
                header.row,
                column,
            )


def _unmarked(uses: Counter[str], hints: Hints) -> dict[str, str]:
    """The code in "E*" or "E (swap)", unless that is in regular use, or the rules name it."""
    plain = {text: re.sub(r" ?(\(.*\)|[*?!†]+)$", "", text) for text in uses if fold(text) not in hints.words}
    return {
        text: code
        for text, code in plain.items()
        if code != text and code in uses and uses[text] <= max(1, uses[code] / 4)
    }


def _codes(text: str, alone: set[str], options: DataOptions) -> list[str]:
    """ "E,L" is two codes, and so are "E+L" and "E L" if each occurs alone. "A/L" and "7,5" are one."""
    parts = [part for part in BETWEEN_CODES.split(text) if part]
    if re.fullmatch(r"\d+,\d+", text) and not alone.issuperset(parts):
        return [text]
    joined = re.split(" ?[+&/] ?" if re.search("[+&/]", text) else " ", text)
    are_names = " / " in text and min(map(len, joined)) > 2
    if (are_names or alone.issuperset(joined)) and fold(text) not in ("a/l", *map(fold, options.off)):
        parts = joined if len(joined) > 1 else parts
    return parts or [text]


def _ticked(view: View, row: int, column: int, shift: Cell, options: DataOptions) -> list[Cell]:
    cell = view.cells[row][column]
    text = fold(spell(cell))
    if text in map(fold, options.off):
        return [cell]
    if (is_on := text != "-" and (text in TICKS or truth(cell))) is None:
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
    return [shift] * is_on


def _account(block: Block, view: View, roster: Roster, rows: list[int], columns: list[int]) -> Iterator[str]:
    """Where the grid was found."""
    header, body, cells = block.header, block.body, view.cells
    corners = [view.at(row, column) for row in rows for column in (columns[0], columns[-1])]
    area = Area(*min(corners), *max(corners))
    yield f"Names are in {view.column(body.name_column)}, days in {view.row(header.row)}, codes in {area}."
    if body.attributes:
        yield f"Attributes: {', '.join(body.attributes)}."
    idle = [row for row in rows if all(cells[row][column] == "" for column in columns)]
    if 0 < len(idle) < len(rows) / 2:
        yield f"Taken as people without any shift: {view.rows(idle)}."
    if hidden := [row for row in rows if row in view.hidden_rows]:
        names = _some([cells[row][body.name_column] for row in hidden])
        yield f"Hidden, but read: {view.rows(hidden)} ({names})."
    if hidden := [column for column in columns if column in view.hidden_columns]:
        yield f"Hidden, but read: {view.columns(hidden)}."
    if header.days.form in (Form.DATE, Form.NUMBER) and (skipped := missing_days(list(roster.days))):
        yield f"It skips the day {some(map(spell, skipped))}, for which no rule is checked."
    if roster.history:
        yield f"Carried over, as history: {view.columns(columns[: roster.history])}."


def _left_out(view: View, used: set[At]) -> Iterator[str]:
    """Names every filled cell that is not among the `used`."""
    read, top = {row for row, _ in used}, min(used)[0]
    spare = [
        (row, column)
        for row, cells in enumerate(view.cells)
        for column, cell in enumerate(cells)
        if cell != "" and (row, column) not in used
    ]
    firsts = {row: view.cells[row][column] for row, column in reversed(spare) if row not in read}
    if titles := [row for row in firsts if row < top]:
        yield f"Titles: {view.rows(titles)}."
    if rows := sorted(row for row in firsts if row > top):
        yield f"Left out: {view.rows(rows)} ({_some([firsts[row] for row in rows])})."
    if columns := {column for row, column in spare if row in read}:
        yield f"Left out beside the codes: {view.columns(columns)}."


def _some(cells: list[Cell]) -> str:
    return some((f'"{spell(cell)[:30]}"' for cell in cells), 6)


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
        roster.rename_days(dict(zip(roster.days, before.header.days.numbers, strict=True)))
    start = max(day for day in roster.days if isinstance(day, int)) + _gap(before, block)
    return {day: start + offset for day, offset in zip(more.days, block.header.days.offsets, strict=True)}


def _extend(roster: Roster, more: Roster) -> None:
    for day, facts in more.days.items():
        if day not in roster.days:
            last = next(reversed(roster.days.values()))
            if isinstance(week := last.get("week"), int) and "weekday" in facts:
                facts["week"] = week + _starts_a_week(last["weekday"], facts["weekday"], roster)
            roster.days[day] = facts
    roster.names |= {name: facts for name, facts in more.names.items() if name not in roster.names}
    roster.slots += more.slots
    roster.namesakes = roster.namesakes or more.namesakes
    roster.notes += [
        f"It goes on in {more.notes[0].split()[-1]}",
        *(x for x in more.notes[1:] if x not in roster.notes),
    ]


def _starts_a_week(last: Cell, weekday: Cell, roster: Roster) -> bool:
    if last in WEEKDAYS and weekday in WEEKDAYS:
        return WEEKDAYS.index(str(weekday)) <= WEEKDAYS.index(str(last))
    return weekday == next(iter(roster.days.values())).get("weekday")
