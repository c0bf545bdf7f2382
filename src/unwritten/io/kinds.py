"""What columns hold: truths, numbers, dates, times or text. Columns that mean the same are read together."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import chain

from unwritten.data.instance import Hours, Kind, Value
from unwritten.io.cells import Cell, clean, spell
from unwritten.io.dates import ORDERS, date_readings, from_serial, likely_orders, parse_time
from unwritten.io.numbers import decimal_mark, readings, split_unit
from unwritten.io.options import DataOptions
from unwritten.io.tables import Field
from unwritten.rules.names import normal

# What spreadsheets write in their main languages, and what people type.
_TRUE = "true yes y wahr ja vrai oui verdadero sí si vero sim verdadeiro waar истина да はい 是"
_FALSE = "false no n falsch nein faux non falso não onwaar nee nej ложь нет いいえ 否"
TRUTHS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
TICKS = {"x", "✓", "✔"}
_DATE_TITLES = {"date", "day", "datum", "fecha", "jour", "日付", "日期", "дата"}
UNKNOWN = {"", "-", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
_PLAIN_NUMBERS = re.compile(r"(?:-?[0-9]{1,15}(?:\.[0-9]+)?(?:e-[0-9]{1,2})?\n|\n)*+")

# Where at least this share of cells are of one kind, the others are slips and the column is not text.
_MOSTLY = 0.75
# A short code in another letter case is a slip if it is used at most this often, relative to the usual one.
_RARE = 0.1

Values = list[Value | None]


@dataclass(frozen=True)
class Typed:
    """For each field, the value of each of its distinct cells."""

    kind: Kind
    values: dict[Field, Values]


def fold(text: str) -> str:
    """Equal for texts that differ only in letter case or character width."""
    return unicodedata.normalize("NFKC", text).casefold()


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

    def measures(self, fields: Sequence[Field]) -> Typed:
        """Attributes and variables, in which "n/a" and the like are unknown and a number may have a unit."""
        if self._is_text(fields):
            return self.texts(fields)
        if all(fold(spell(cell)) in UNKNOWN for field in fields for cell in field.cells):
            return self.texts(fields)
        if plain := self._plain_numbers(fields) or self.ticks(fields):
            is_date = fields[0].name.split("_")[-1] == "date"  # but `pay_per_day` is a number
            return (is_date and self._serial_dates(plain)) or plain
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
        if self._is_text(fields):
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
        return Typed(
            Kind.TEXT,
            {field: [meant.get(text, text) for text in map(spell, field.cells)] for field in fields},
        )

    def numbers(self, fields: Sequence[Field], measured: bool = True) -> Typed:
        """None for each cell that is not a number."""
        if plain := self._plain_numbers(fields):
            return plain
        cells = {field: field.cells for field in fields}
        if measured:
            split = {c: split_unit(c) for field in fields for c in field.cells if isinstance(c, str)}
            if len({unit for _, unit in split.values() if unit}) == 1:
                cells = {f: [split[c][0] if isinstance(c, str) else c for c in f.cells] for f in fields}
        return Typed(Kind.NUMBER, {field: self._numbers(field, cells[field]) for field in fields})

    def dates(self, fields: Sequence[Field]) -> Typed:
        """None for each cell that is not a date."""
        found = {field: list(map(date_readings, field.cells)) for field in fields}
        overall = _fitting_orders(list(chain.from_iterable(found.values())))
        values: dict[Field, Values] = {}
        for field, options in found.items():
            orders = [self.options.date_order] if self.options.date_order else _fitting_orders(options)
            orders = [order for order in orders if order in overall] or orders
            values[field] = [_date(field, at, dates, orders) for at, dates in enumerate(options)]
        if any(isinstance(value, datetime) for column in values.values() for value in column):
            for column in values.values():  # a date and a moment cannot be compared
                column[:] = [datetime.combine(v, time()) if type(v) is date else v for v in column]
        return Typed(Kind.DATE, values)

    def _serial_dates(self, typed: Typed) -> Typed | None:
        """Dates whose cells lost their format show as numbers, in a column that is still called a date."""
        dated = [field for field in typed.values if _DATE_TITLES.intersection(field.name.split("_"))]
        numbers = {value for values in typed.values.values() for value in values} - {None}
        if not (dated and numbers and all(map(from_serial, numbers))):
            return None
        self.notes.append(f'"{dated[0].title}" has a spreadsheet\'s numbers for dates; read as dates.')
        return Typed(Kind.DATE, {f: list(map(from_serial, values)) for f, values in typed.values.items()})

    def _is_text(self, fields: Sequence[Field]) -> bool:
        return not {field.name for field in fields}.isdisjoint(map(normal, self.options.text))

    def _readings(self, fields: Sequence[Field], measured: bool) -> Iterator[Typed]:
        """The fields as each kind of which they have enough cells for it to be worth trying."""
        truths = TRUTHS if measured else {"true": True, "false": False}  # "N" is more often a night
        sample = [cell for field in fields for cell in field.cells[:100]]
        if any(fold(spell(cell)) in truths for cell in sample):
            yield _each(Kind.BOOLEAN, fields, lambda cell: truths.get(fold(spell(cell))))
        if any(_looks_numeric(cell) for cell in sample):
            yield self.numbers(fields, measured)
        if any(date_readings(cell) for cell in sample):
            yield self.dates(fields)
        if any(_time(cell) is not None for cell in sample):
            yield _each(Kind.TIME, fields, _time)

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

    def _numbers(self, field: Field, cells: list[Cell]) -> Values:
        mark: str | None = self.options.decimal
        values: Values = []
        for at, cell in enumerate(cells):
            if not isinstance(cell, str):
                values.append(
                    clean(float(cell)) if isinstance(cell, Hours) else cell if _looks_numeric(cell) else None
                )
                continue
            point, comma = readings(cell)
            if point is None or comma is None or point == comma:
                values.append(comma if point is None else point)
                continue
            mark = mark or decimal_mark(cells) or decimal_mark(chain(*(f.cells for f in field.table.fields)))
            if mark is None and ("," in cell or field.table.separator == ";"):
                raise field.error(
                    f'{field.title} "{cell}" may be {point} or {comma}. '
                    "Pass --decimal point for the first, or --decimal comma for the second",
                    at,
                )
            mark = mark or "point"
            values.append(comma if mark == "comma" else point)
        return values


def _looks_numeric(cell: Cell) -> bool:
    if isinstance(cell, str):
        return readings(split_unit(cell)[0]) != (None, None)
    return type(cell) in (int, float, Hours)


def _time(cell: Cell) -> time | None:
    return cell if isinstance(cell, time) else parse_time(cell) if isinstance(cell, str) else None


def _each(kind: Kind, fields: Sequence[Field], read: Callable[[Cell], Value | None]) -> Typed:
    return Typed(kind, {field: list(map(read, field.cells)) for field in fields})


def _fitting_orders(dates: list[dict[str, date]]) -> list[str]:
    fits = {order: sum(order in options for options in dates) for order in ORDERS}
    return [order for order in ORDERS if fits[order] == max(fits.values())]


def _date(field: Field, at: int, dates: dict[str, date], orders: Sequence[str]) -> date | None:
    orders = [order for order in orders if order in likely_orders(field.cells[at])] or orders
    meanings = {dates[order]: order for order in orders if order in dates}
    if len(meanings) > 1:
        choices = ", or ".join(f"--date-order {order} for {day}" for day, order in meanings.items())
        raise field.error(f'{field.title} "{field.cells[at]}" may be either of two dates. Pass {choices}', at)
    return next(iter(meanings), None)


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
