"""Text as a number, a date or a time, under the conventions of the cells around it."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, time
from functools import cached_property

from unwritten.data.instance import Hours
from unwritten.io.calendars import months
from unwritten.io.cells import Cell
from unwritten.io.dates import ORDERS, date_readings, likely_orders, parse_time
from unwritten.io.numbers import Number, decimal_mark, is_code, readings, split_unit
from unwritten.io.options import DataOptions

_TIGHTER = 100  # dates that lie this many times closer together with the year first may well be meant so


class AmbiguityError(ValueError):
    """The text has two meanings. The message is the rest of a sentence that starts with the cell."""


@dataclass(frozen=True)
class Conventions:
    """What the options say, or else what `cells` show, then the `wider` cells, then the rules file."""

    cells: Collection[Cell]
    options: DataOptions
    separator: str | None = None
    wider: "Conventions | None" = None

    def value(self, text: str) -> Number | date | time | Hours | str:
        """What a spreadsheet would make of the text. An amount comes without its currency or percent sign."""
        digits, unit = split_unit(f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text)
        if unit in "%$€£¥₹" and not is_code(digits) and (number := self.number(digits)) is not None:
            return number
        clock = parse_time(text)
        return (self.day(text) or text) if clock is None else clock

    def number(self, text: str) -> Number | None:
        point, comma = readings(text)
        if point is None or comma is None or point == comma:
            return comma if point is None else point
        if self.mark is None and ("," in text or self.separator == ";"):
            raise AmbiguityError(
                f"may be {point} or {comma}. "
                "Pass --decimal point for the first, or --decimal comma for the second"
            )
        return comma if self.mark == "comma" else point

    def day(self, cell: Cell) -> date | None:
        found = self._dates[cell] if cell in self._dates else date_readings(cell, self._languages)
        orders = [order for order in self._orders if order in likely_orders(cell) or self._is_year_first]
        meanings = {found[order]: order for order in reversed(orders or self._orders) if order in found}
        if len(meanings) > 1:
            choices = ", or ".join(
                f"--date-order {order} for {day}" for day, order in reversed(meanings.items())
            )
            raise AmbiguityError(f"may be either of two dates. Pass {choices}")
        return next(iter(meanings), None)

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark, "point" or "comma", if it is known."""
        seen = decimal_mark(split_unit(cell)[0] for cell in self.cells if isinstance(cell, str))
        return (
            self.options.decimal
            or seen
            or (self.wider.mark if self.wider else self.options.earlier("decimal"))
        )

    @cached_property
    def _languages(self) -> Collection[str]:
        """Those that have all the months' names, where English does not."""
        named = (re.search(r"\d\W*([^\W\d]{3,})\W*\d", cell) for cell in self.cells if isinstance(cell, str))
        words = {match[1] for match in named if match}
        if len(words) > 24 or all(months(word, english=True) for word in words):
            return ()
        known = [{language for language, _ in months(word)} for word in words if months(word)]
        return set.intersection(*known) if known else ()

    @cached_property
    def _dates(self) -> dict[Cell, dict[str, date]]:
        return {cell: date_readings(cell, self._languages) for cell in self.cells}

    @cached_property
    def _orders(self) -> list[str]:
        """The orders of day, month and year that fit the most cells."""
        if self.options.date_order:
            return [self.options.date_order]
        fits = {order: sum(order in found for found in self._dates.values()) for order in ORDERS}
        best = [order for order in ORDERS if fits[order] == max(fits.values())]
        hints = self.wider._orders if self.wider else [self.options.earlier("date_order")]
        return [order for order in best if order in hints] or best

    @cached_property
    def _is_year_first(self) -> bool:
        """Whether that is likely, as for 25-03-03, 25-03-04 and 25-03-05."""
        days = ([x[order].toordinal() for x in self._dates.values() if order in x] for order in self._orders)
        spans = [max(one, default=0) - min(one, default=0) for one in days]
        return self._orders[-1] == "ymd" and _TIGHTER * spans[-1] < min(spans[:-1], default=0)
