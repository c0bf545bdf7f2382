"""A grid that `solve` or `repair` wrote. Its cells of codes are marked, so nothing need be guessed."""

from itertools import accumulate, pairwise

from unwritten.io.cells import Cell, Sheet, spell
from unwritten.io.dates import WEEKDAYS
from unwritten.io.grid.roster import BETWEEN_CODES, Facts, Roster, Slot


def marked_roster(sheet: Sheet) -> Roster | None:
    """None if there is no mark, or if titles, totals or the like have been added since."""
    if (area := sheet.marked) is None or sheet.merged or sheet.unread:
        return None
    lines, cells = sheet.cells()
    if not (area.top and area.left and area.bottom == len(cells) - 1 and area.right == len(cells[0]) - 1):
        return None
    titles, days = cells[0][1 : area.left], cells[0][area.left :]
    names = [row[0] for row in cells[area.top :]]
    above = {spell(row[0]): row[area.left :] for row in cells[1 : area.top]}
    if not all(map(_are_labels, (titles, days, names))) or list(above) != ["", "weekend"][: area.top - 1]:
        return None
    if above and "" in above[""]:
        return None
    roster = Roster(sheet, days=dict(zip(days, _week_facts(above, len(days)), strict=True)))
    for at, name in enumerate(names, area.top):
        roster.names[name] = dict(zip(map(spell, titles), cells[at][1:], strict=False))
        for column, day in enumerate(days, area.left):
            codes = [code for code in BETWEEN_CODES.split(spell(cells[at][column])) if code]
            roster.slots.append(Slot(lines[at], at, column, name, day, cells[at][column], codes))
    return roster


def _are_labels(cells: list[Cell]) -> bool:
    return "" not in cells and len(set(cells)) == len(cells)


def _week_facts(above: dict[str, list[Cell]], days: int) -> list[Facts]:
    """From a row of weekdays, and a row for the weekend where that is not Saturday and Sunday."""
    if not (weekdays := above.get("")):
        return [{} for _ in range(days)]
    is_known = set(weekdays) <= set(WEEKDAYS)
    cycle = list(WEEKDAYS if is_known else dict.fromkeys(map(spell, weekdays)))
    places = [cycle.index(spell(day)) for day in weekdays]
    facts: dict[str, list[Cell]] = {
        "weekday": weekdays,
        "week": list(accumulate((later <= earlier for earlier, later in pairwise(places)), initial=1)),
    }
    if is_known:
        facts["weekend"] = above.get("weekend") or [place >= 5 for place in places]
    return [dict(zip(facts, values, strict=True)) for values in zip(*facts.values(), strict=True)]
