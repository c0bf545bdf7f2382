"""`unwritten formulas`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from unwritten.cli import terminal
from unwritten.cli.flags import Json, Output, TimeLimit
from unwritten.cli.status import DONE, OUT_OF_TIME
from unwritten.cli.terminal import counted, note, show
from unwritten.errors import InputError
from unwritten.io.files import ensure_writable
from unwritten.io.options import DateOrder, Decimal

if TYPE_CHECKING:
    from unwritten.api.formulas import Recovered

Tables = Annotated[
    tuple[str, ...],
    Parameter(
        name="--table",
        help="A spreadsheet table's range with its titles, such as Orders!A3:F40. Repeat it for several.",
        show_default=False,
    ),
]

_EXCEPTIONS_SHOWN = 50  # the JSON has them all


def formulas(
    sheet: Path,
    /,
    *,
    output: Output = None,
    rules: Path | None = None,
    as_json: Json = False,
    tables: Tables = (),
    sheets: Annotated[str, Parameter(show_default=False)] = "",
    decimal: Decimal | None = None,
    date_order: DateOrder | None = None,
    encoding: str = "utf-8",
    time_limit: TimeLimit = None,
) -> int:
    """Recover a spreadsheet's formulas from its values, and find the cells that break them.

    Args:
        sheet: A workbook or a CSV file.
        output: The .xlsx file to write: the same workbook, with its formulas in place.
        rules: A rules file to write, for checking a later export with `unwritten check`.
        sheets: The sheets to read, separated by commas.
        decimal: How to read numbers such as 1,234 in a CSV file.
        date_order: How to read dates such as 01/02/2025 in a CSV file.
        encoding: The encoding of a CSV file.
    """
    from unwritten.api.formulas import ensure_workbook, formulas

    if output:
        ensure_workbook(output, sheet)
    if rules:
        ensure_writable(rules, [sheet])
        if output and rules.resolve() == output.resolve():
            raise InputError("is named for both the workbook and the rules. Choose two names", rules)
    with terminal.progress_bar() as progress:
        found = formulas(
            sheet,
            tables=tables,
            sheets=sheets,
            decimal=decimal,
            date_order=date_order,
            encoding=encoding,
            time_limit=time_limit,
            progress=progress,
        )
    if not (found.complete or found.formulas):
        note("The time limit passed before any formula was found.")
        return OUT_OF_TIME
    for text in (*found.notes, *(found.save(output) if output else ())):
        note(text)
    if rules and len(found.rules):
        found.rules.save(rules)
        for text in found.rules.notes:
            note(text)
    elif rules:
        note(f"There are no rules to save, so {rules} was not written.")
    if as_json:
        print(terminal.as_json(_as_json(found)))
    else:
        _show(found)
    return DONE


def _as_json(found: "Recovered") -> object:
    return {
        "formulas": [asdict(formula) for formula in found.formulas],
        "exceptions": [asdict(cell) for cell in found.exceptions],
        "undecided": [asdict(cells) for cells in found.undecided],
        "constraints": [{"id": r.id, "text": r.text, "english": r.english} for r in found.constraints],
    }


def _show(found: "Recovered") -> None:
    width = max((len(formula.range) for formula in found.formulas), default=0)
    for sheet in dict.fromkeys(formula.sheet for formula in found.formulas):
        show(sheet)
        for formula in (each for each in found.formulas if each.sheet == sheet):
            show(f"  {formula.range:<{width}}  {formula.formula}")
            show(f"  {'':<{width}}  {formula.english}")
        show()
    if found.constraints:
        show("Keys and orderings")
        for rule in found.constraints:
            show(f"  {rule.english}")
        show()
    if found.undecided:
        show("Left as they are")
        for cells in found.undecided:
            show(f"  {cells.sheet}!{cells.range} may be {' or '.join(cells.formulas)}: {cells.reason}.")
        show()
    if found.exceptions:
        show("Exceptions")
        for cell in found.exceptions[:_EXCEPTIONS_SHOWN]:
            expected = "an error" if cell.expected is None else cell.expected
            show(f"  {cell.sheet}!{cell.cell} is {cell.value}, but its formula gives {expected}")
        if len(found.exceptions) > _EXCEPTIONS_SHOWN:
            show(f"  and {len(found.exceptions) - _EXCEPTIONS_SHOWN:,} more; --json lists them all")
        show()
    if found.formulas:
        show(f"{counted(len(found.formulas), 'formula')}, {counted(len(found.exceptions), 'exception')}.")
    else:
        show("No formulas were found. If a table was missed, name its range with --table.")
