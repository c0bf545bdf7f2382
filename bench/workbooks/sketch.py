"""A short way to write a workbook cell by cell, as a person would: type a block, then fill a formula."""

import random
import re
from collections.abc import Callable
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.formula.translate import Translator

_FIRST = "Ada Ben Cleo Dev Elsa Finn Gita Hugo Ines Jon Kai Lena Milo Nora Omar Pia Raj Sara Tom Uma"
_LAST = "Abbott Brandt Costa Dunn Evans Fox Gupta Hale Ito Jensen Khan Lopez Moss Novak Ortiz Park Reid"
FIRST, LAST = _FIRST.split(), _LAST.split()
MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"

Draw = Callable[[], Any]


class Sketch:
    """`w("A1", text)` types lines of cells with | between them. `w("C2:C9", what)` fills a range."""

    def __init__(self, seed: str) -> None:
        self.random, self.book = random.Random(seed), Workbook()
        self.book.remove(self.book.active)

    def sheet(self, name: str, text: str = "") -> None:
        self._sheet = self.book.create_sheet(name)
        self("A1", text)

    def __call__(self, where: str, *contents: str | Draw) -> None:
        """Each further content goes one column further right."""
        for shift, content in enumerate(contents):
            if ":" in where:
                cells = [cell.offset(0, shift) for row in self._sheet[where] for cell in row]
                for cell in cells:
                    cell.value = content() if callable(content) else _filled(content, cells[0], cell)
                continue
            for i, line in enumerate(str(content).split("\n")):
                for j, text in enumerate(line.strip().split("|")):
                    if text:
                        self._sheet[where].offset(i, j).value = _typed(text)

    def fill(self, **ends: str) -> None:
        """`B5="F5"` fills the formula of B5 as far as F5."""
        for first, last in ends.items():
            self(f"{first}:{last}", self._sheet[first].value)

    def fill_right(self, first: str, last: str) -> None:
        """Every formula of the column `first` with an empty cell to its right, up to the column `last`."""
        for cell in self._sheet[first]:
            if cell.data_type == "f" and cell.offset(0, 1).value is None:
                self(f"{cell.coordinate}:{last}{cell.row}", cell.value)

    def shown(self, where: str, shape: str = "yyyy-mm-dd") -> None:
        """A spreadsheet gives a formula the format of the dates that it reads, and openpyxl does not."""
        for row in self._sheet[where]:
            for cell in row:
                cell.number_format = shape

    def whole(self, low: int, high: int, step: int = 1, blank: float = 0) -> Draw:
        return lambda: None if self.random.random() < blank else self.random.randrange(low, high + 1, step)

    def money(self, low: float, high: float, digits: int = 2) -> Draw:
        return lambda: round(self.random.uniform(low, high), digits)

    def pick(self, options: str) -> Draw:
        return lambda: _typed(self.random.choice(options.split("|")))

    def each(self, options: str) -> Draw:
        return map(_typed, options.split("|")).__next__

    def count(self, first: int = 1, shape: str = "") -> Draw:
        return (shape.format(k) if shape else k for k in range(first, 10**9)).__next__

    def first(self) -> Draw:
        return lambda: self.random.choice(FIRST)

    def last(self) -> Draw:
        return lambda: self.random.choice(LAST)

    def people(self) -> Draw:
        return iter(self.random.sample([f"{a} {b}" for a in FIRST for b in LAST], 300)).__next__

    def day(self, year: int, days: int) -> Draw:
        return lambda: date(year, 1, 1) + timedelta(self.random.randrange(days))

    def days(self, year: int, gap: int) -> Draw:
        """In order, up to `gap` days apart."""
        last = [date(year, 1, 1)]

        def following() -> date:
            last[0] += timedelta(self.random.randint(0, gap))
            return last[0]

        return following


def _filled(text: str, first: Any, cell: Any) -> Any:
    if not text.startswith("="):
        return _typed(text) if text else None
    return Translator(text, first.coordinate).translate_formula(cell.coordinate)


def _typed(text: str) -> Any:
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if re.fullmatch(r"-?\d*\.?\d+%?", text):
        return round(float(text.rstrip("%")) / (100 if "%" in text else 1), 10)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return date.fromisoformat(text)
    return time.fromisoformat(text) if re.fullmatch(r"\d\d:\d\d", text) else text or None


def written(draw: Callable[[Sketch], None], folder: Path) -> Path:
    draw(sketch := Sketch(draw.__name__))
    sketch.book.save(path := folder / f"{draw.__name__}.xlsx")
    return path
