"""Which rows under a header are people, and which columns beside them are their names and attributes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from unwritten.io.cells import Cell, column_letters, spell
from unwritten.io.grid.header import Cells, Header
from unwritten.io.kinds import fold
from unwritten.io.numbers import readings
from unwritten.io.tables import TOTAL
from unwritten.rules.names import normal

_NAME_TITLE = re.compile(
    r"((full|staff|employee|nurse) )?name|staff|employee|person|nurse|doctor|nom|nombre|nome|naam|namn|navn|"
    r"mitarbeiter(in)?|фио|имя|氏名|名前|姓名|이름|성명|الاسم"
)
_REMARK = re.compile(
    r"(notes?|remarks?|comments?|events?|(public |bank )?holidays?|legend|key|week|備考|行事)\W*"
)
_LEGEND = re.compile(r".*[=:：].*")
_FAMILIAR = 0.7  # the share of a row's cells that other people must have too, where its place is no guide
_DENSE = 0.98  # with this share of cells filled, a day off has a code, so an empty row is nobody's


@dataclass(frozen=True)
class Body:
    name_column: int
    people: Sequence[int]  # rows
    attributes: Mapping[str, Sequence[Cell]]  # a cell per row of `people`
    left_out: Sequence[int]  # rows that hold something else


def read_body(cells: Cells, header: Header, rows: range, person: str, is_exact: bool) -> Body | None:
    """`person` may be the title over the names. If `is_exact`, the user has said which rows are people."""
    codes = {row: [spell(cells[row][column]) for column in header.slots] for row in rows}
    repeats = [[spell(cells[row][column]) for column in header.slots] for row in header.rows]
    filled = [row for row in rows if any(codes[row]) and codes[row] not in repeats]
    coded = filled if is_exact else _without_totals(cells, header, filled, codes)
    titles = _titles(cells, header)
    sample = coded or [row for row in rows if any(cells[row])]
    name_column = _name_column(cells, titles, sample, person)
    if name_column is None:
        return None
    names = {row: spell(cells[row][name_column]) for row in rows}
    sections: dict[int, str] = {}
    if is_exact:
        people = [row for row in rows if names[row] or row in coded]
    else:
        people = _with_familiar_codes(coded, names, codes)
        idle, sections = _idle_and_sections(
            cells, header, [r for r in rows if r not in filled], people, name_column
        )
        people = sorted(people + idle)
    if not people:
        return None
    above = [row for row in rows if row < people[0] and _NAME_TITLE.fullmatch(fold(names[row]))]
    titles = {c: spell(cells[above[0]][c]) or title for c, title in titles.items()} if above else titles
    attributes = _attributes(cells, titles, people, name_column)
    if len(sections) > 1:
        headed = [max((row for row in sections if row < person), default=-1) for person in people]
        attributes.setdefault("section", [sections.get(row, "") for row in headed])
    others = set(rows).difference(people)
    return Body(name_column, people, attributes, sorted(r for r in others if any(c != "" for c in cells[r])))


def _titles(cells: Cells, header: Header) -> dict[int, str]:
    """Of each column before the days: the header's lowest cell there, or else the one just above the header."""
    first = header.days.columns[0]
    rows = list(reversed(header.rows))
    above = header.rows[0] - 1
    if above >= 0 and len({cell for cell in cells[above] if cell != ""}) > 1:
        rows.append(above)
    return {c: next((spell(cells[r][c]) for r in rows if cells[r][c] != ""), "") for c in range(first)}


def _is_number(text: str) -> bool:
    return readings(text.removesuffix("%")) != (None, None)


def _without_totals(
    cells: Cells, header: Header, rows: list[int], codes: Mapping[int, list[str]]
) -> list[int]:
    numbers = {text for text in {text for row in rows for text in codes[row]} if _is_number(text)}
    worded = [row for row in rows if not numbers.issuperset(filter(None, codes[row]))]
    in_worded = [text for row in worded for text in codes[row] if text]
    in_all = sum(bool(text) for row in rows for text in codes[row])
    codes_are_words = 5 * sum(text in numbers for text in in_worded) < len(in_worded) > in_all / 7
    kept: list[int] = []
    last_total = None
    for row in rows:
        labels = [spell(cell) for cell in cells[row][: header.days.columns[0]]]
        is_total = row not in worded and (
            codes_are_words
            or last_total == row - 1
            or any(map(TOTAL.match, labels))
            or (len(kept) >= 3 and _adds_up(codes[row], [codes[above] for above in kept]))
        )
        if is_total:
            last_total = row if kept else None
        elif not any(_REMARK.fullmatch(fold(label)) or TOTAL.fullmatch(label) for label in labels[:1]):
            kept.append(row)
    return kept


def _adds_up(row: list[str], above: list[list[str]]) -> bool:
    """Whether it counts, for each day, one of the codes above it or all of them, or sums them."""
    if not all(text.isdecimal() for text in row if text) or set(row) <= {"", "0"}:
        return False
    ways: set[str] | None = None
    for text, column in zip(row, zip(*above, strict=True), strict=True):
        counts = Counter(column)
        tallies = {
            " filled": len(column) - counts[""] - counts["0"],
            " sum": sum(int(code) * n for code, n in counts.items() if code.isdecimal()),
        }
        if ways is None:
            ways = {code for codes in above for code in codes} | tallies.keys()
        ways = {way for way in ways if tallies.get(way, counts[way]) == int(text or 0)}
        if not ways:
            return False
    return True


def _name_column(cells: Cells, titles: Mapping[int, str], rows: list[int], person: str) -> int | None:
    """The one so titled, or else the first of the most varied, with words before numbers."""

    def merit(column: int) -> tuple[object, ...]:
        names = {spell(cells[row][column]) for row in rows} - {""}
        is_varied = len(names) >= 0.45 * len(rows)  # a person may have two rows
        return (
            bool(names) and normal(titles[column]) == normal(person),
            is_varied and not all(map(_is_number, names)),
            is_varied and bool(_NAME_TITLE.fullmatch(fold(titles[column]))),
            len(names),
        )

    best = max(titles, key=merit, default=None)
    return best if best is not None and merit(best)[-1] else None


def _with_familiar_codes(
    rows: list[int], names: Mapping[int, str], codes: Mapping[int, list[str]]
) -> list[int]:
    """Without legends and remarks, whose cells are not the codes that several people have."""
    users = Counter(text for row in rows if names[row] for text in set(codes[row]))
    longest = max((len(text) for text, n in users.items() if n > 1), default=0)
    kept: list[int] = []
    for row in rows:
        texts = [text for text in codes[row] if text]
        familiar = sum(users[text] > bool(names[row]) for text in texts) / len(texts)
        is_full = 2 * len(texts) > len(codes[row])
        is_prose = any(users[t] <= 1 and (_LEGEND.fullmatch(t) or len(t) > 2 * longest + 2) for t in texts)
        explains_a_code = users[names[row]] > 1 and familiar == 0 and not is_full
        is_banner = set(texts) == {names[row]}  # merged across the sheet
        if is_banner or explains_a_code or (_LEGEND.fullmatch(names[row]) and familiar < _FAMILIAR):
            continue
        is_next = not kept or kept[-1] == row - 1
        if not names[row]:
            is_person = familiar >= _FAMILIAR and len(texts) > 2 and not all(map(_is_number, texts))
        else:
            is_person = (
                familiar >= _FAMILIAR
                or (is_full and len(set(texts)) < len(texts))
                or (is_next and not (is_prose and longest and len(set(texts)) == len(texts)))
            )
        if is_person:
            kept.append(row)
    return kept


def _idle_and_sections(
    cells: Cells, header: Header, rows: list[int], people: list[int], name_column: int
) -> tuple[list[int], dict[int, str]]:
    """Among rows without codes, the people who have no shifts, and the headings over groups of people."""
    first = header.days.columns[0]
    filled = sum(cells[row][column] != "" for row in people for column in header.slots)
    is_dense = bool(people) and filled >= _DENSE * len(people) * len(header.slots)
    described = [
        c for c in range(first) if c != name_column and people and all(cells[r][c] != "" for r in people)
    ]
    known = {spell(cells[row][column]) for row in people for column in header.slots}
    idle: list[int] = []
    sections = {}
    for row in rows:
        name = spell(cells[row][name_column])
        label = name or next((spell(cell) for cell in cells[row][:first] if cell != ""), "")
        if not label or any(cells[row][c] != "" for c in header.slots) or _NAME_TITLE.fullmatch(fold(name)):
            continue
        is_last = row > max(people + idle, default=row)
        is_remark = _LEGEND.fullmatch(label) or _REMARK.fullmatch(fold(label)) or TOTAL.match(label)
        is_described = all(cells[row][column] not in ("", name) for column in described)
        stands_apart = all(cell == "" for cell in cells[row - 1]) and row + 1 in people
        if is_last and (row - 1 not in people + idle or name in known or len(name.split()) > 4):
            continue
        if name and is_described and not is_remark and (described or not (is_dense or stands_apart)):
            idle.append(row)
        elif not is_last and row + 1 in people:
            sections[row] = label.rstrip(":")
    return idle, sections


def _attributes(
    cells: Cells, titles: Mapping[int, str], people: list[int], name_column: int
) -> dict[str, Sequence[Cell]]:
    attributes: dict[str, Sequence[Cell]] = {}
    taken = {"example"}
    for column, title in titles.items():
        values = [cells[row][column] for row in people]
        is_counter = list(map(spell, values)) == [str(n + 1) for n in range(len(values))]
        is_name = values == [cells[row][name_column] for row in people]
        if not (is_name or is_counter or TOTAL.match(title) or set(values) == {""}):
            title = title if title and normal(title) not in taken else f"column {column_letters(column)}"
            taken.add(normal(title))
            attributes[title] = values
    return attributes
