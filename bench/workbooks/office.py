"""LibreOffice, as the judge of what a formula gives."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.worksheet.formula import ArrayFormula

Cells = dict[tuple[str, str], Any]  # by sheet and address


def is_installed() -> bool:
    return shutil.which("soffice") is not None


def recalculated(files: Sequence[Path], folder: Path) -> list[Path]:
    """Copies in `folder`, with results. The files must have none stored, as when openpyxl has saved them."""
    profile = f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder, *files]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return [folder / file.name for file in files]


def flatten(calculated: Path, flat: Path) -> Path:
    """The same workbook with values where its formulas were."""
    load_workbook(calculated, data_only=True).save(flat)
    return flat


def cells_of(file: Path, *, values: bool = False) -> Cells:
    book = load_workbook(file, data_only=values)
    return {
        # Text that starts like a formula is none.
        (sheet.title, cell.coordinate): f"'{cell.value}"
        if cell.data_type == "s" and is_formula(cell.value)
        else cell.value
        for sheet in book
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }


def is_formula(value: Any) -> bool:
    return isinstance(value, ArrayFormula) or (isinstance(value, str) and value.startswith("="))


def with_inputs(live: Path, inputs: Cells, changed: Path) -> Path:
    """A copy of `live` in which the cells that are no formulas in `inputs` have the values that it gives."""
    book = load_workbook(live)
    for (sheet, address), value in inputs.items():
        if not is_formula(value):
            book[sheet][address] = value
    book.save(changed)
    return changed


@dataclass(frozen=True)
class Score:
    computed: int
    inputs: int
    missed: list[tuple[str, str]]  # computed cells that have no formula, and so differ with other inputs
    wrong: list[tuple[str, str]]  # those that have one, and differ
    overwritten: list[tuple[str, str]]  # input cells that have become formulas

    @property
    def right(self) -> int:
        return self.computed - len(self.missed) - len(self.wrong)


def score(original: Cells, live: Cells, wanted: Cells, got: Cells) -> Score:
    computed = [cell for cell, value in original.items() if is_formula(value)]
    differing = [cell for cell in computed if not _same(wanted.get(cell), got.get(cell))]
    return Score(
        len(computed),
        len(original) - len(computed),
        [cell for cell in differing if not is_formula(live.get(cell))],
        [cell for cell in differing if is_formula(live.get(cell))],
        [cell for cell, value in live.items() if is_formula(value) and not is_formula(original.get(cell))],
    )


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return abs(a - b) <= 1e-6 * max(1, abs(a))
    if isinstance(a, datetime) and isinstance(b, datetime):
        return abs(a - b) < timedelta(minutes=1)  # NOW() moves on between two files
    return a == b or {a, b} == {"", None}
