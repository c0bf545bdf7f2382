"""Which rows under a header are people, and which columns beside them are their names and attributes."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain

from unwritten.io.cells import Cell, column_letters, spell
from unwritten.io.grid.header import Cells, Header
from unwritten.io.grid.view import TALLY, UNREAD
from unwritten.io.kinds import fold
from unwritten.io.numbers import readings
from unwritten.io.tables import TOTAL
from unwritten.io.titles import REMARKS
from unwritten.rules.names import normal

_NAME_TITLE = re.compile(
    r"((full|staff|employee|nurse) )?name|staff|employee|person|nurse|doctor|nom|nombre|nome|naam|namn|navn|"
    r"mitarbeiter(in)?|фио|имя|氏名|名前|姓名|이름|성명|الاسم"
)
_REMARK = re.compile(
    rf"({'|'.join(REMARKS)}|events?|(public |bank )?holidays?|legende?|key|week|signed|signature|approved|"
    r"unterschrift|(grand |sub ?)?totals?|行事)\W*"
)
_LEGEND = re.compile(r".*[=:：].*|\W+")
_CHECKS = {"ok", "okay", "ng", "not ok"}
_FAMILIAR = 0.7  # the share of a row's cells that other people must have too, where its place is no guide
_DENSE = 0.98  # with this share of cells filled, a day off has a code, so an empty row is nobody's


@dataclass(frozen=True)
class Hints:
    """What the options, the rules and other sheets say of a grid that is yet to be found."""

    person: str  # may be the title over the names
    words: Set[str]  # codes and names, folded
    # Whether a row's label was a person on a fuller sheet. An empty one alone gives little to go by.
    labels: dict[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Body:
    name_column: int
    people: Sequence[int]  # rows
    attributes: Mapping[str, Sequence[Cell]]  # a cell per row of `people`
    columns: Sequence[int]  # of the attributes
    headings: Sequence[int]  # rows that give titles and sections
    corner: str  # the title over the names


def read_body(cells: Cells, header: Header, rows: range, hints: Hints, is_exact: bool) -> Body | None:
    """If `is_exact`, the user has said which rows are people."""
    codes = {row: [spell(cells[row][column]) for column in header.slots] for row in rows}
    texts = {text for row in rows for text in codes[row]}
    parts = {text: re.split(r"[ ,;+&/]+", text) for text in texts}
    for row in rows:  # "E + L" is as familiar as E
        codes[row] = [parts[text][0] if texts.issuperset(parts[text]) else text for text in codes[row]]
        beside = spell(cells[row][max(0, header.days.columns[0] - 1)])
        if len(beside) > 2 and codes[row][:2] == [beside] * 2:  # a heading, merged across the sheet
            codes[row] = []
    repeats = [[spell(cells[row][column]) for column in header.slots] for row in header.rows]
    repeats = [texts for texts in repeats if len(texts) > 7 or not all(map(_is_number, texts))]
    filled = [row for row in rows if any(codes[row]) and codes[row] not in repeats]
    coded = filled if is_exact else _without_totals(cells, header, filled, codes, hints)
    titles, headings = _titles(cells, header), []
    if rows and not any(codes[rows[0]]) and _holds_titles(cells, rows[0], titles, coded):
        titles = {column: spell(cells[rows[0]][column]) or title for column, title in titles.items()}
        headings, rows = [rows[0]], rows[1:]
    sample = [row for row in rows if any(cells[row])]
    sample = coded if 2 * len(coded) > len(sample) else sample
    name_column = _name_column(cells, titles, sample, hints.person)
    if name_column is None:
        return None
    names = {row: spell(cells[row][name_column]) for row in rows}
    sections: dict[int, str] = {}
    if is_exact:
        people = [row for row in rows if names[row] or row in coded]
    else:
        people = _with_familiar_codes(coded, names, codes, hints)
        empty = [row for row in rows if not any(codes[row])]
        idle, sections = _idle_and_sections(cells, header, empty, people, name_column, hints)
        people = _without_footer(cells, sorted(people + idle), titles, names, codes, hints)
    if not people:
        return None
    if 2 * len(coded) > len(people):
        hints.labels.update({fold(names[row]): False for row in rows if fold(names[row]) not in hints.labels})
        hints.labels.update({fold(names[row]): True for row in people})

    columns = _attributes(cells, titles, people, name_column)
    attributes = {title: [cells[row][column] for row in people] for title, column in columns.items()}
    if len(sections) > 1:
        headed = [max((row for row in sections if row < person), default=-1) for person in people]
        attributes.setdefault("section", [sections.get(row, "") for row in headed])
        headings += sections
    return Body(name_column, people, attributes, list(columns.values()), headings, titles[name_column])


def _titles(cells: Cells, header: Header) -> dict[int, str]:
    """Of each column before the days: the header's lowest cell there, or else the one above that."""
    first = header.days.columns[0]
    rows = list(reversed(header.rows))
    above = header.rows[0] - 1
    if above >= 0 and len({cell for cell in cells[above] if cell != ""}) > 1:
        rows.append(above)
    return {c: next((spell(cells[r][c]) for r in rows if cells[r][c] != ""), "") for c in range(first)}


def _holds_titles(cells: Cells, row: int, titles: Mapping[int, str], people: list[int]) -> bool:
    """Whether a row without codes has the titles of the names and attributes, and is not somebody."""
    words = {column: text for column in titles if (text := spell(cells[row][column]))}
    if any(_NAME_TITLE.fullmatch(fold(text)) for text in words.values()):
        return True
    are_new = all(
        not _is_number(text) and all(spell(cells[r][c]) != text for r in people) for c, text in words.items()
    )
    return are_new and len(set(words.values())) > 1 and not any(titles[column] for column in words)


def _is_number(text: str) -> bool:
    return readings(text.removesuffix("%")) != (None, None)


def _without_totals(
    cells: Cells, header: Header, rows: list[int], codes: Mapping[int, list[str]], hints: Hints
) -> list[int]:
    numbers = {text for text in {text for row in rows for text in codes[row]} if _is_number(text)}
    worded = [row for row in rows if not numbers.issuperset(filter(None, codes[row]))]
    in_worded = [text for row in worded for text in codes[row] if text]
    in_all = sum(bool(text) for row in rows for text in codes[row])
    codes_are_words = 5 * sum(text in numbers for text in in_worded) < len(in_worded) > in_all / 7
    codes_are_words &= len(worded) > 1 or worded == rows[:1] == rows[-2:-1]
    kept: list[int] = []
    last_total = None
    for row in rows:
        labels = [spell(cell) for cell in cells[row][: header.days.columns[0]]]
        # Where shifts are numbers, somebody may have no more than one or two of them so far.
        is_begun = 2 * codes[row].count("") > len(codes[row]) and (
            ({*filter(None, codes[row])} <= hints.words and _is_open_above(cells, row, codes))
            or sum(map(bool, labels)) > 1
            or any(hints.labels.get(fold(x)) for x in labels)
        )
        is_total = not (row in worded or is_begun) and (
            codes_are_words
            or ("" not in codes[row] and (last_total == row - 1 or _is_open_above(cells, row, codes)))
            or (any(map(TOTAL.match, labels)) and not _is_among(row, rows, labels, codes))
            or (len(kept) >= 3 and _adds_up(codes[row], [codes[above] for above in kept]))
        )
        if is_total:
            last_total = row if kept or _is_open_above(cells, row, codes) else None
        else:
            kept.append(row)
    return kept


def _is_open_above(cells: Cells, row: int, codes: Mapping[int, list[str]]) -> bool:
    """Whether the people above have hardly a code yet. A full row of numbers below them is their total."""
    above = [texts for at, texts in codes.items() if at < row and texts and any(cells[at])]
    return len(above) > 1 and 4 * sum(map(bool, chain(*above))) < sum(map(len, above))


def _is_among(row: int, rows: list[int], labels: list[str], codes: Mapping[int, list[str]]) -> bool:
    """Whether a row of numbers is like the others. Suma is a name, as well as a total in Polish."""
    others = {text for other in rows if other != row for text in codes[other]}
    has_days_off = not {"", "0"}.isdisjoint(codes[row])
    is_early = row in rows[:-1]
    return (
        (has_days_off or is_early) and others.issuperset(codes[row]) and "total" not in fold("".join(labels))
    )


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
        are_words = not all(map(_is_number, names))
        is_titled = bool(_NAME_TITLE.fullmatch(fold(titles[column])))
        return (
            bool(names) and normal(titles[column]) == normal(person),
            is_varied and (are_words or is_titled),
            is_varied and are_words and (is_titled or len(names) > _FAMILIAR * len(rows)),
            is_varied and is_titled,
            len(names),
        )

    best = max(titles, key=merit, default=None)
    return best if best is not None and merit(best)[-1] else None


def _with_familiar_codes(
    rows: list[int], names: Mapping[int, str], codes: Mapping[int, list[str]], hints: Hints
) -> list[int]:
    """Without legends and remarks, whose cells are not the codes that several people have."""
    users = Counter(text for row in rows if names[row] for text in set(codes[row]) if text)
    users.update([text for text in users if fold(text) in hints.words])
    users[UNREAD] = 0
    texts = {row: [text for text in codes[row] if text] for row in rows}
    familiar = {row: sum(users[t] > bool(names[row]) for t in texts[row]) / len(texts[row]) for row in rows}
    sure = [row for row in rows if names[row] and familiar[row] >= _FAMILIAR]
    headings = (row for row, name in names.items() if not any(codes[row]) and _REMARK.fullmatch(fold(name)))
    legend = next((row for row in headings if names.get(row - 1) == ""), math.inf)
    kept: list[int] = []
    for row in rows:
        name, cells = names[row], texts[row]
        repeats = len(set(cells)) < len(cells)
        is_next = not kept or all(names[above] for above in range(kept[-1], row))
        is_key = users[name] and len(cells) <= 2 and not is_next  # a legend's code, with its meaning
        if not name:  # kept only to be refused
            is_among = len(cells) > 2 or min(sure, default=row) < row < max(sure, default=row)
            is_person = familiar[row] >= _FAMILIAR and is_among and not all(map(_is_number, cells))
        elif hints.labels.get(fold(name)):
            is_person = True
        elif is_key or _is_about_the_day(cells, familiar[row], set(names.values()), users):
            is_person = False
        elif _REMARK.fullmatch(fold(name)):
            is_person = row in sure and len(cells) > 2
        elif row in sure or (is_next and repeats and 2 * len(cells) > len(codes[row])):
            is_person = True
        elif _LEGEND.fullmatch(name) or ((users[name] > 1 or row > legend) and not familiar[row]):
            is_person = False
        else:
            is_prose = not repeats and any(users[t] == 1 and re.search(r"[ =]", t) for t in cells)
            is_person = not sure or sure[0] < row < sure[-1] or (is_next and not is_prose)
        if is_person:
            kept.append(row)
    return kept


def _without_footer(
    cells: Cells,
    rows: list[int],
    titles: Mapping[int, str],
    names: Mapping[int, str],
    codes: Mapping[int, list[str]],
    hints: Hints,
) -> list[int]:
    """Without rows such as "Approved by", before or after the people, that have none of their codes."""
    users = Counter(text for row in rows for text in set(codes[row]) - {"", UNREAD})

    def is_stray(row: int) -> bool:
        own, others = [text for text in codes[row] if text], [other for other in rows if other != row]
        if any(users[text] > 1 for text in own) or not hints.words.isdisjoint(map(fold, [names[row], *own])):
            return False
        if fold(names[row]) in hints.labels:
            return not hints.labels[fold(names[row])]
        described = [column for column in titles if all(cells[other][column] != "" for other in others)]
        if len(described) > 1:
            return sum(cells[row][column] != "" for column in described) < 2
        if own and UNREAD not in own and 2 * len(own) > len(codes[row]) and len(set(own)) < 3:
            return False  # such as a month of maternity leave
        is_wordy = any(re.search(r"[^\W\d]{4}", text) for text in own)
        is_value = own == codes[row][:1] and len(own[0]) > 1 and own != [UNREAD]  # right beside its label
        if users.total() > len(rows) and (
            is_wordy or is_value or not {names[other] for other in others}.isdisjoint(own)
        ):
            return True
        return _is_phrase(names[row]) and not any(_is_phrase(names[other]) for other in others)

    for end in (-1, 0):
        while len(rows) > 2 and is_stray(rows[end]):
            rows.pop(end)
    return rows


def _is_phrase(name: str) -> bool:
    words = name.split()
    is_dated = len(words) > 2 and any(map(str.isdecimal, words))  # as "Printed 20 Feb" is
    return name.endswith(":") or len(words) > 3 or is_dated or (len(words) > 1 and words[-1].islower())


def _is_about_the_day(cells: list[str], familiar: float, names: set[str], users: Counter[str]) -> bool:
    """A row of checks, of who is on call, or of tallies such as "2/1/1" among codes that have no digits."""
    if _CHECKS.issuperset(map(fold, cells)):
        return True
    has_digits = any(re.search(r"\d", code) for code, n in users.items() if n > 1)
    are_tallies = not has_digits and all(re.fullmatch(r"\d[\d\W]*", text) for text in cells)
    return not familiar and (are_tallies or (names.issuperset(cells) and len(set(cells)) > 1))


def _idle_and_sections(
    cells: Cells, header: Header, rows: list[int], people: list[int], name_column: int, hints: Hints
) -> tuple[list[int], dict[int, str]]:
    """Among rows without codes, the people who have no shifts, and the headings over groups of people."""
    first = header.days.columns[0]
    filled = sum(cells[row][column] != "" for row in people for column in header.slots)
    is_dense = len(people) > len(rows) and filled >= _DENSE * len(people) * len(header.slots)
    named = [row for row in sorted(people + rows) if cells[row][name_column] != ""]
    typical = people if len(people) > len(rows) else named
    described = [
        column
        for column in range(first)
        if column != name_column
        and sum(cells[row][column] != "" for row in typical) > _FAMILIAR * len(typical)
        if all(cells[row][column] != "" for row in people)
    ]
    known = {spell(cells[row][column]) for row in people for column in header.slots}
    idle: list[int] = []
    sections = {}
    is_over = False
    for row in rows:
        name = spell(cells[row][name_column])
        label = name or next((spell(cell) for cell in cells[row][:first] if cell != ""), "")
        is_merged = any(cells[row][column] != "" for column in header.slots)
        if not label or (_NAME_TITLE.fullmatch(fold(name)) and not is_merged):
            continue
        is_last = row > max(people, default=-1)
        is_remark = _LEGEND.fullmatch(label) or _REMARK.fullmatch(fold(label)) or name in known
        is_described = all(cells[row][column] not in ("", name) for column in described)
        is_after_gap = row > min(named, default=row) and all(cell == "" for cell in cells[row - 1])
        # After the last codes, what follows a gap is a legend or a signature unless a group starts there.
        is_title = label.endswith(":") and not _REMARK.fullmatch(fold(label))
        starts_group = row + 1 in named and (
            hints.labels.get(fold(spell(cells[row + 1][name_column])))
            or (is_title and described and all(cells[row + 1][column] != "" for column in described))
            or not (is_remark or len(people) > len(rows))
        )
        is_over |= is_last and is_after_gap and not starts_group
        is_odd = is_merged or is_remark or (is_last and (is_over or len(name.split()) > 4))
        is_heading = not described and (
            is_dense or (is_after_gap and row + 1 in people and len(people) > len(rows))
        )
        if hints.labels.get(fold(name), name and is_described and not (is_odd or is_heading)):
            idle.append(row)
        elif row + 1 in named:
            sections[row] = label.rstrip(":")
    return idle, {row: label for row, label in sections.items() if row + 1 in people + idle}


def _attributes(
    cells: Cells, titles: Mapping[int, str], people: list[int], name_column: int
) -> dict[str, int]:
    """Their columns, by title."""
    columns: dict[str, int] = {}
    taken = {"example"}
    for column, title in titles.items():
        values = [cells[row][column] for row in people]
        is_counter = list(map(spell, values)) == [str(n + 1) for n in range(len(values))]
        is_name = values == [cells[row][name_column] for row in people]
        if not (is_name or is_counter or TOTAL.match(title) or set(values) <= {"", UNREAD, TALLY}):
            title = title if title and normal(title) not in taken else f"column {column_letters(column)}"
            taken.add(normal(title))
            columns[title] = column
    return columns
