"""What columns hold: truths, numbers, dates, times or text. Columns that mean the same are read together."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import field as member
from datetime import date, datetime, time, timedelta
from typing import Any

import numpy as np

from unwritten.data.instance import Hours, Kind, Value
from unwritten.io.calendars import letters
from unwritten.io.cells import Cell, clean, spell
from unwritten.io.conventions import AmbiguityError, Conventions
from unwritten.io.dates import date_readings, from_serial, offset, parse_duration, parse_time
from unwritten.io.numbers import is_code, readings, split_unit
from unwritten.io.options import DataOptions
from unwritten.io.tables import UNKNOWN, Field
from unwritten.io.titles import (
    COUNTED,
    DAYS,
    DURATIONS,
    EVENTS,
    LABELS,
    MINUTES,
    SIZES,
    is_measure,
    is_moment,
)
from unwritten.rules.names import normal

# What spreadsheets write in their main languages, and what people type.
_TRUE = "true yes y wahr ja vrai oui verdadero sí si vero sim verdadeiro waar истина да はい 是"
_FALSE = "false no n falsch nein faux non falso não onwaar nee nej ложь нет いいえ 否"
TRUTHS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
TICKS = {"x", "✓", "✔"}
_PLAIN_NUMBERS = re.compile(r"(?:-?[0-9]{1,15}(?:\.[0-9]+)?(?:e-[0-9]{1,2})?\n|\n)*+")

# Where at least this share of cells are of one kind, the others are slips and the column is not text.
_MOSTLY = 0.75
# A short code in another letter case is a slip if it is used at most this often, relative to the usual one.
_RARE = 0.1
_THESE_YEARS = range(40_000, 50_000)  # 2009 to 2036, as a spreadsheet counts days
_LATEST = 36  # timetables run on past midnight, but a greater hour is a duration

Values = list[Value | None]


@dataclass(frozen=True)
class Typed:
    """For each field, the value of each of its distinct cells."""

    kind: Kind
    values: dict[Field, Values]


def fold(text: str) -> str:
    """Equal for texts that differ only in letter case, character width or the style of an apostrophe."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def truth(cell: Cell) -> bool | None:
    """A cell that must be true or false, which may then also be 1 or 0."""
    text = fold(spell(cell))
    return {"1": True, "1.0": True, "t": True, "0": False, "0.0": False, "f": False}.get(
        text, TRUTHS.get(text)
    )


@dataclass(frozen=True)
class Interpreter:
    """Reads columns under the user's options, and adds to `notes` whatever it takes the liberty of doing."""

    options: DataOptions
    notes: list[str]
    offsets: list[timedelta] = member(
        default_factory=list
    )  # from UTC, as first seen: all times are put in it

    def measures(self, fields: Sequence[Field]) -> Typed:
        """Attributes and variables, in which "n/a" and the like are unknown and a number may have a unit."""
        for field in fields:
            field.refuse_errors(allowed="#N/A")
        if self._is_text(fields):
            return self.texts(fields)
        if all(fold(spell(cell)) in UNKNOWN for field in fields for cell in field.cells):
            return self.texts(fields)
        if all(map(_lacks_colons, fields)):
            return self.times(fields)
        if plain := self._plain_numbers(fields) or self.ticks(fields):
            return self._serial_dates(plain) or plain
        nearest, share = None, 0.5  # the kind that most cells have
        for typed in self._readings(fields, measured=True):
            misfits = _misfits(typed, UNKNOWN)
            if not misfits:
                return typed
            if _share(typed, misfits) >= share:
                share = _share(typed, misfits)
                nearest = typed.kind, *misfits[0]
        if nearest and share >= _MOSTLY:
            raise _slip(*nearest)
        if nearest:
            kind, field, at = nearest
            self.notes.append(
                f'"{field.title}" is read as text, since "{field.cells[at]}" is no {kind.value}.'
            )
        return self.texts(fields)

    def by_name(self, tables: Iterable[Mapping[str, Field]]) -> dict[str, Typed]:
        """The measures of several tables, with columns of one name read together, in order of name."""
        columns: dict[str, dict[Field, None]] = defaultdict(dict)
        for table in tables:
            for name, column in table.items():
                columns[name][column] = None
        return {name: self.measures(list(columns[name])) for name in sorted(columns)}

    def ticks(self, fields: Sequence[Field]) -> Typed | None:
        """A column with an "x" for true and nothing for false."""
        marks = {fold(spell(cell)) for field in fields for cell in field.cells}
        if "" in marks and len(marks) == 2 and marks & TICKS:
            return _each(Kind.BOOLEAN, fields, lambda cell: cell != "")
        return None

    def objects(self, fields: Sequence[Field], listing: Sequence[Field], spellings: Collection[str]) -> Typed:
        """Names of objects. If some fields are a `listing`, these settle the kind and the spelling."""
        if self._is_text(fields) or are_codes(fields) or _are_ids(fields):
            return self.texts(fields, spellings)
        for typed in self._readings(fields, measured=False):
            typed = self._serial_dates(typed) or typed
            misfits = _misfits(typed, {""})
            if not any(field in listing for field, _ in misfits) and (listing or not misfits):
                for field, at in misfits:
                    raise field.error(
                        f'{field.title} "{field.cells[at]}" is not in {listing[0].table.place}', at
                    )
                return typed
            if not listing and _share(typed, misfits) >= _MOSTLY:
                field, at = misfits[0]
                if len(misfits) == 1 and field.counts[at] == 1:
                    raise _slip(typed.kind, field, at)
                self.notes.append(
                    f'{field.table.place}: "{field.title}" is read as names without an order, '
                    f'because "{field.cells[at]}" is not a {typed.kind.value}.'
                )
        return self.texts(fields, spellings)

    def texts(self, fields: Sequence[Field], spellings: Collection[str] = ()) -> Typed:
        """Text, with slips of letter case or of a full stop put right. `spellings` stand as they are."""
        uses = Counter(dict.fromkeys(spellings, 0))
        for field in fields:
            field.refuse_errors(allowed="#N/A")
            for cell, times in zip(field.cells, field.counts, strict=True):
                uses[spell(cell)] += times
        alike = defaultdict(list)
        for text in uses:
            alike[fold(text).removesuffix(".") or text].append(text)
        meant: dict[str, str | None] = {"": None}
        for group in (group for group in alike.values() if len(group) > 1):
            usual, *others = sorted(group, key=lambda text: (text not in spellings, -uses[text], text))
            for other in (other for other in others if other not in spellings):
                is_slip = (
                    usual in spellings
                    or len(other) > 2
                    or uses[other] <= max(1, _RARE * uses[usual]) < uses[usual]
                )
                if is_slip:
                    meant[other] = usual
                verdict = "is read as" if is_slip else "is kept apart from"
                self.notes.append(f'{fields[0].title} "{other}" {verdict} "{usual}".')
        self.notes.extend(f"{fields[0].title} {pair}" for pair in _look_alikes(uses.keys() - meant.keys()))
        meant |= _unpadded(fields)
        return Typed(
            Kind.TEXT,
            {field: [meant.get(text, text) for text in map(spell, field.cells)] for field in fields},
        )

    def numbers(self, fields: Sequence[Field], measured: bool = True) -> Typed:
        """None for each cell that is not a number. Among measures, 37:30 is 37.5."""
        for field in fields:
            field.refuse_errors(allowed="#N/A")
        if plain := self._plain_numbers(fields):
            return plain
        cells = {field: field.cells for field in fields}
        if measured:
            split = {c: split_unit(c) for field in fields for c in field.cells if isinstance(c, str)}
            has_lengths = any(not unit and _length(c) is not None for c, (_, unit) in split.items())
            units = {unit for _, unit in split.values() if unit}
            if units == {"%"}:
                self.notes.append(f'"{fields[0].title}" is in percent, so 50% is 50 and not 0.5.')
            if len(units) == 1 and not has_lengths:
                cells = {f: [split[c][0] if isinstance(c, str) else c for c in f.cells] for f in fields}
        return Typed(Kind.NUMBER, {field: self._numbers(field, cells[field], measured) for field in fields})

    def dates(self, fields: Sequence[Field]) -> Typed:
        """None for each cell that is not a date."""
        overall = Conventions({cell: None for field in fields for cell in field.cells}, self.options)
        values: dict[Field, Values] = {}
        for field in fields:
            cells = field.cells
            if are_serials(field):
                cells = [cell and (from_serial(int(float(spell(cell)))) or cell) for cell in cells]
            values[field] = _read(field, cells, Conventions(cells, self.options, None, overall).day)
            _refuse_swapped(field, values[field])
        if any(isinstance(value, datetime) for column in values.values() for value in column):
            for field, column in values.items():  # a date and a moment cannot be compared
                moments = (datetime.combine(v, time()) if type(v) is date else v for v in column)
                pairs = zip(moments, field.cells, strict=True)
                column[:] = [v + self._shift(field, cell) if isinstance(v, date) else v for v, cell in pairs]
        return Typed(Kind.DATE, values)

    def times(self, fields: Sequence[Field]) -> Typed:
        """None for each cell that is not a time. If one lies outside the day, all are `Hours`."""
        values: dict[Field, Values] = {}
        for field in fields:
            cells = field.cells
            if _lacks_colons(field):
                cells = [f"{text[:2]}:{text[-2:]}" for text in map(spell, cells)]
            clocks = ((_time(cell), self._shift(field, cell).total_seconds()) for cell in cells)
            values[field] = [
                Hours.of(Hours.at(clock) * 3600 + shift).clock if shift and clock is not None else clock
                for clock, shift in clocks
            ]
        if any(isinstance(value, Hours) for column in values.values() for value in column):
            for column in values.values():
                column[:] = [Hours.at(value) if isinstance(value, time) else value for value in column]
        return Typed(Kind.TIME, values)

    def _shift(self, field: Field, cell: Cell) -> timedelta:
        if (own := offset(cell)) is None:
            return timedelta()
        if own not in self.offsets:
            self.offsets.append(own)
            if len(self.offsets) == 2:
                zone = f"{self.offsets[0] / timedelta(hours=1):+g}"
                self.notes.append(
                    f"{field.table.place}: times have several offsets; all are put in UTC{zone}."
                )
        return self.offsets[0] - own

    def _serial_dates(self, typed: Typed) -> Typed | None:
        """Dates whose cells lost their format show as numbers, in a column that is still called a date."""
        dated = [field for field in typed.values if are_serials(field)]
        numbers = {value for values in typed.values.values() for value in values} - {None} if dated else ()
        if not (numbers and all(map(from_serial, numbers))):
            return None
        self.notes.append(f'"{dated[0].title}" has a spreadsheet\'s numbers for dates; read as dates.')
        return Typed(Kind.DATE, {f: list(map(from_serial, values)) for f, values in typed.values.items()})

    def _is_text(self, fields: Sequence[Field]) -> bool:
        titles = (*self.options.text, *(self.options.earlier("text") or "").split(","))
        return not {field.name for field in fields}.isdisjoint(map(normal, filter(None, titles)))

    def _readings(self, fields: Sequence[Field], measured: bool) -> Iterator[Typed]:
        """The fields as each kind of which they have enough cells for it to be worth trying."""
        truths = TRUTHS if measured else {"true": True, "false": False}  # "N" is more often a night
        sample = [cell for field in fields for cell in field.cells[:100]]
        if any(fold(spell(cell)) in truths for cell in sample):
            yield _each(Kind.BOOLEAN, fields, lambda cell: truths.get(fold(spell(cell))))
        has_clocks = any(_time(cell) is not None for cell in sample)
        if has_clocks and not (measured and _are_durations(fields)):
            yield self.times(fields)
        if any(_looks_numeric(cell) or (measured and _length(cell) is not None) for cell in sample):
            yield self.numbers(fields, measured)
        if any(date_readings(cell) for cell in sample):
            yield self.dates(fields)

    def _plain_numbers(self, fields: Sequence[Field]) -> Typed | None:
        """A quick way through the usual case: a column of reals has as many distinct cells as rows."""
        values: dict[Field, Values] = {}
        for field in fields:
            texts = list(map(str, field.cells))
            joined = "\n".join([*texts, ""])
            may_group = field.table.separator == ";" or self.options.decimal == "comma"
            if not _PLAIN_NUMBERS.fullmatch(joined) or (may_group and "." in joined):
                return None
            values[field] = [(int(n) if (n := float(t)).is_integer() else n) if t else None for t in texts]
        return Typed(Kind.NUMBER, values)

    def _numbers(self, field: Field, cells: list[Cell], measured: bool) -> Values:
        table = Conventions(field.table.cells, self.options)
        conventions = Conventions(cells, self.options, field.table.separator, table)

        def read(cell: Cell) -> Value | None:
            if measured and (hours := _length(cell)) is not None:
                return clean(round(hours * 60, 6) if field.name in MINUTES else float(hours))
            if isinstance(cell, str):
                return conventions.number(cell)
            return cell if type(cell) in (int, float) else None

        return _read(field, cells, read)


def are_serials(field: Field) -> bool:
    """Whether it is called a date, and holds numbers such as a spreadsheet stores for dates."""
    name = field.name
    is_called = name in DAYS and "per" not in name.split("_")  # `pay_per_day` is a number
    numbers = (re.fullmatch(r"(\d{5}|\d{8})(\.0)?", spell(cell)) for cell in field.cells if cell != "")
    years = range(30_000, 70_000) if is_called else _THESE_YEARS if is_moment(name) or name in EVENTS else ()
    return bool(years) and all(match and (len(match[1]) == 8 or int(match[1]) in years) for match in numbers)


def are_codes(fields: Sequence[Field]) -> bool:
    """Whether some would not come back as written if they were numbers: 007, 1e5, or 1.10 beside 1.2.

    Days and the like may be padded, and amounts may all have two decimals.
    """
    may_pad = COUNTED.among(field.name for field in fields)
    for field in fields:
        texts = [cell for cell in field.cells if isinstance(cell, str) and cell]
        if not all(re.fullmatch(r"[-+(]?\d[\d.eE]*[-)]?", text) and text.count(".") < 2 for text in texts):
            return False
        if any(re.search(r"[eE+(]|-$", text) or (is_code(text) and not may_pad) for text in texts):
            return True
        decimals = {text.partition(".")[2] for text in texts}
        if len(set(map(len, decimals))) > 1 and any(re.search("[1-9]0+$", part) for part in decimals):
            return True
    return False


def _are_ids(fields: Sequence[Field]) -> bool:
    """Whether they are names such as 1.10, 555 123 or 12-01-05, under a title that is no amount or date."""
    names = [field.name for field in fields]
    if COUNTED.among(names) or SIZES.among(names) or any(map(is_measure, names)):
        return False
    texts = {cell for field in fields for cell in field.cells if isinstance(cell, str) and cell}
    if texts and all(re.fullmatch(r"\d\d?([-.])\d\d?\1\d\d?", text) for text in texts):
        return LABELS.among(names)
    if any(re.fullmatch(r"\d+([ '’]\d{3})+|\d+\.", text) for text in texts):
        return True
    parts = [re.fullmatch(r"\d+(?:[.,](\d+))?", text) for text in texts]
    decimals = {match[1] for match in parts if match and match[1]}
    # 1.0 and 2.0 alone are whole numbers, as a data frame writes them.
    return all(parts) and any(map(int, decimals)) and any(part.endswith("0") for part in decimals)


def _look_alikes(texts: Iterable[str]) -> Iterator[str]:
    """Names that differ only in accents, hyphens or order ("Lee, Ann") may be one, or may be two."""
    first: dict[str, str] = {}
    for text in sorted(texts):
        if (
            len(key := letters(" ".join(text.split(",")[::-1]))) > 3
            and key.isalpha()
            and first.setdefault(key, text) != text
        ):
            yield f'"{text}" is kept apart from "{first[key]}".'


def _unpadded(fields: Sequence[Field]) -> dict[str, str]:
    """A spreadsheet turns 007 into 7. In a column without such codes, 7 stands for another's 007."""
    padded = [{text for text in map(spell, f.cells) if text.isdecimal() and is_code(text)} for f in fields]
    meant = {text.lstrip("0"): text for texts in padded for text in texts}
    beside = {spell(cell) for f, texts in zip(fields, padded, strict=True) if texts for cell in f.cells}
    is_clear = len(meant) == len(set().union(*padded)) and beside.isdisjoint(meant)
    return {text: code for text, code in meant.items() if text} if is_clear else {}


def _are_durations(fields: Sequence[Field]) -> bool:
    """Whether cells such as 7:30 are numbers of hours, and not times of day."""
    name = fields[0].name
    if is_moment(name):
        return False
    cells = [cell for field in fields for cell in field.cells if cell != ""]
    hours = [Hours.at(clock) for clock in map(_time, cells) if clock is not None]
    is_formatted = all(isinstance(cell, Hours) for cell in cells)  # a spreadsheet's [h]:mm
    return name in DURATIONS or name in MINUTES or is_formatted or max(hours) > _LATEST or min(hours) >= 24


def _lacks_colons(field: Field) -> bool:
    """Whether it is among a table's starts and ends, and these are times such as 06.30 or 0630."""
    moments = [column for column in field.table.titled if is_moment(column.name)] * is_moment(field.name)
    texts = [spell(cell) for column in moments for cell in column.cells if cell != ""]
    are_clocks = all(re.fullmatch(r"([01]\d|2[0-4])\.?[0-5]\d", text) for text in texts)
    return are_clocks and any(text.startswith("0") for text in texts)


def _refuse_swapped(field: Field, days: Values) -> None:
    """A spreadsheet of another country takes 11/03 for 3 November, and leaves 13/03 as text."""
    pairs = [(cell, day) for cell, day in zip(field.cells, days, strict=True) if isinstance(day, date)]
    typed = [day.toordinal() for cell, day in pairs if isinstance(cell, str)]
    stored = [day for cell, day in pairs if isinstance(cell, date)]
    if typed and stored and all((day.day > 12) == isinstance(cell, str) for cell, day in pairs):
        swapped = [day.replace(month=day.day, day=day.month) for day in stored]
        was, might = (np.ptp([*typed, *map(date.toordinal, dates)]) for dates in (stored, swapped))
        if 2 * might < was:
            day, meant = next(pair for pair in zip(stored, swapped, strict=True) if pair[0] != pair[1])
            raise field.error(
                f"{field.title} {day} seems to be {meant}, with day and month exchanged by the spreadsheet, "
                "since dates after the 12th are still text. Enter the dates again",
                days.index(day),
            )


def _length(cell: Cell) -> Hours | None:
    if (clock := _time(cell)) is not None:
        return Hours.at(clock)
    return parse_duration(cell) if isinstance(cell, str) else None


def _read(field: Field, cells: Sequence[Cell], read: Callable[[Any], Value | None]) -> Values:
    values: Values = []
    try:
        values.extend(map(read, cells))
    except AmbiguityError as error:
        raise field.error(f'{field.title} "{cells[len(values)]}" {error}', len(values)) from None
    return values


def _looks_numeric(cell: Cell) -> bool:
    if isinstance(cell, str):
        return readings(split_unit(cell)[0]) != (None, None)
    return type(cell) in (int, float)


def _time(cell: Cell) -> time | Hours | None:
    if isinstance(cell, date) and cell.isoformat()[:10] in ("1899-12-31", "1900-01-01"):
        # A spreadsheet's 24:10 in a cell that is formatted as a time of day.
        return Hours.of(86400 + round(Hours.at(cell.time()) * 3600 if isinstance(cell, datetime) else 0))
    return cell if isinstance(cell, time | Hours) else parse_time(cell) if isinstance(cell, str) else None


def _each(kind: Kind, fields: Sequence[Field], read: Callable[[Cell], Value | None]) -> Typed:
    return Typed(kind, {field: list(map(read, field.cells)) for field in fields})


def _misfits(typed: Typed, empty: Collection[str]) -> list[tuple[Field, int]]:
    return [
        (field, at)
        for field, values in typed.values.items()
        for at, value in enumerate(values)
        if value is None and fold(spell(field.cells[at])) not in empty
    ]


def _share(typed: Typed, misfits: list[tuple[Field, int]]) -> float:
    """The share of the filled cells that are of the kind."""
    fitting = sum(
        times
        for field, values in typed.values.items()
        for value, times in zip(values, field.counts, strict=True)
        if value is not None
    )
    return fitting / (fitting + sum(field.counts[at] for field, at in misfits))


def _slip(kind: Kind, field: Field, at: int) -> ValueError:
    what = "true or false" if kind is Kind.BOOLEAN else f"a {kind.value}"
    return field.error(
        f'{field.title} "{field.cells[at]}" is not {what}, as the rest of the column is. '
        f'Correct it, or pass --text "{field.title}" if the column holds names',
        at,
    )
