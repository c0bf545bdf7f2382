"""The flags that several commands share."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from cyclopts import Group, Parameter

from unwritten.io.options import DateOrder, Decimal, Layout

if TYPE_CHECKING:
    from unwritten.api.data import Reading

Output = Annotated[Path | None, Parameter(name=["--output", "-o"])]
Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.", show_default=False)]
Seed = Annotated[int, Parameter(help="The same input and seed give the same result.")]
TimeLimit = Annotated[float | None, Parameter(help="Stop after this many seconds, with the best so far.")]
Jobs = Annotated[int, Parameter(help="How many cores to use; -1 for all.", allow_leading_hyphen=True)]
Scheduler = Annotated[str | None, Parameter(help="The address of a Dask scheduler to work on.")]


@Parameter(name="*", group=Group("Reading the data", sort_key=1), show_default=False)
@dataclass(frozen=True)
class DataFlags:
    layout: Layout | None = None
    "A file is a list unless this says otherwise."
    columns: str = ""
    'The dimensions, such as "round,home,away". "home=Team 1" renames a column.'
    values: str | None = None
    'The columns that hold decided times, amounts or positions, such as "start,kg"; "" for none.'
    facts: Path | None = None
    "A folder of attribute and relation tables, for lists and grids."
    off: Annotated[str, Parameter(allow_leading_hyphen=True)] = ""
    'Codes that mean "off", separated by commas.'
    away: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    'Codes that are absences, such as leave, which no plan overrides; "" for none.'
    sheets: str = ""
    "The sheets of a workbook to read, separated by commas."
    grid_range: str | None = None
    "A grid's cells of codes, such as C4:AG33."
    date_order: DateOrder | None = None
    "How to read dates such as 01/02/2025."
    decimal: Decimal | None = None
    "How to read numbers such as 1,234."
    text: str = ""
    "Columns that hold names, however much they look like numbers or dates."
    encoding: str = "utf-8"
    "The encoding of text files, if it is not UTF-8."

    @property
    def reading(self) -> "Reading":
        return cast("Reading", asdict(self))

    def inputs(self, *paths: Path) -> list[Path]:
        """All that is read as data, which no output may replace."""
        return [*paths, *filter(None, [self.facts])]


AS_FOUND = DataFlags()
