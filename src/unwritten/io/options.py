"""How to read the data. Each field is also the command-line flag of the same name."""

import codecs
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from unwritten.errors import InputError

Layout = Literal["folder", "list", "grid", "table"]
DateOrder = Literal["dmy", "mdy", "ymd"]
Decimal = Literal["point", "comma"]


@dataclass(frozen=True)
class DataOptions:
    """Whatever is left at its default is told from the data, or asked for where the data are ambiguous."""

    layout: Layout | None = None
    columns: tuple[str, ...] = ()  # the dimensions, or a table's variables; "name=Title" renames
    values: tuple[str, ...] | None = None  # the columns of decided values; None to tell from the data
    facts: Path | None = None  # a folder of attribute and relation tables
    off: tuple[str, ...] = ()  # codes that give no decision
    away: tuple[str, ...] | None = None  # those of them that are absences; None to tell from the data
    sheets: tuple[str, ...] = ()  # the sheets of a workbook to read
    grid_range: str | None = None  # a grid's cells of codes, such as "C4:AG33"
    date_order: DateOrder | None = None
    decimal: Decimal | None = None
    text: tuple[str, ...] = ()  # columns that hold names, however much they look like numbers or dates
    encoding: str = "utf-8"
    remembered: tuple[tuple[str, str], ...] = ()  # a rules file's options, for what new data leave open

    def earlier(self, name: str) -> str | None:
        return dict(self.remembered).get(name)

    @property
    def memorable(self) -> tuple[tuple[str, str], ...]:
        """Those that are likely to hold for later files too, as they are typed."""
        given = {
            "layout": self.layout if self.layout == "grid" else None,
            "columns": ",".join(self.columns) if self.layout not in ("grid", "table") else None,
            "date_order": self.date_order,
            "decimal": self.decimal,
            "text": ",".join(self.text),
        }
        return tuple(
            (dict(self.remembered) | {name: value for name, value in given.items() if value}).items()
        )

    def __post_init__(self) -> None:
        for name, allowed in (("layout", Layout), ("date_order", DateOrder), ("decimal", Decimal)):
            if (value := getattr(self, name)) not in (None, *get_args(allowed)):
                choices = ", ".join(get_args(allowed))
                raise InputError(f'--{name.replace("_", "-")} cannot be "{value}". Use one of: {choices}')
        chosen = (name for name in ("away", "values") if getattr(self, name) is not None)
        for name in ("columns", "off", "sheets", "text", *chosen):
            given = getattr(self, name) or ()
            words = given.split(",") if isinstance(given, str) else given
            object.__setattr__(self, name, tuple(filter(None, (str(word).strip() for word in words))))
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise InputError(
                f'--encoding "{self.encoding}" is not known. Try utf-8, cp1252, utf-16 or shift_jis'
            ) from None
