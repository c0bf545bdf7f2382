"""Lay out ../ward as a ward would keep it: `python examples/workbook/make.py`."""

import csv
from datetime import date, timedelta
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill

HERE = Path(__file__).parent
WARD = HERE.parent / "ward"
START = date(2025, 1, 6)  # a Monday
DAYS = 28
NAMES = "Ada Bea Cai Dev Eli Fay Gus Hal Ida Jo Kit Lev Mia Noor Omar Pia Raj Sol"
SHIFTS = {"E": ("Early", 8, "FFF2CC"), "L": ("Late", 8, "FCE4D6"), "N": ("Night", 10, "D9E1F2")}
# The workbooks, each with the folder of ../ward and the examples that become its sheets.
BOOKS = {"rosters": ("year", range(1, 13)), "draft": ("test", [19]), "next": ("next", [1])}


def rows(folder: str, table: str, example: int) -> list[dict[str, str]]:
    path = WARD / folder / f"{table}.csv"
    lines = path.read_text().splitlines() if path.exists() else []
    return [row for row in csv.DictReader(lines) if row["example"] == str(example)]


def name(row: dict[str, str]) -> str:
    return NAMES.split()[int(row["nurse"].removeprefix("nurse"))]


def add_month(book: Workbook, folder: str, example: int, days: list[date]) -> None:
    codes = {(name(row), int(row["day"])): "AL" for row in rows(folder, "leave", example)}
    worked = {(name(row), int(row["day"])): row["shift"] for row in rows(folder, "solutions", example)}
    sheet = book.create_sheet(f"{days[0].day} {days[0]:%b}")
    sheet.append([f"Ward 7: four weeks from {days[0].day} {days[0]:%B %Y}"])
    sheet.append([])
    sheet.append([None] * 4 + [f"{day:%a}" for day in days])
    sheet.append(["Nurse", "Max hours", "Senior", "Trainee", *days, "Hours"])
    roster = []
    for nurse in rows(folder, "nurse", example):
        own = [(codes | worked).get((name(nurse), d + 1), "Off" if worked else None) for d in range(DAYS)]
        flags = ["yes" if nurse[title] == "true" else "no" for title in ("senior", "trainee")]
        hours = sum(SHIFTS[code][1] for code in own if code in SHIFTS)
        sheet.append([name(nurse), int(nurse["max_hours"]), *flags, *own, hours])
        roster.append(own)
    sheet.append([])
    for code, (title, *_) in SHIFTS.items():
        sheet.append(
            [f"{title} total", None, None, None, *(day.count(code) for day in zip(*roster, strict=True))]
        )

    sheet.merge_cells("A1:L1")
    sheet.freeze_panes = "E5"
    for cell in (sheet["A1"], *sheet[4]):
        cell.font = Font(bold=True)
    sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = 11
    for column in sheet.iter_cols(min_col=5, max_col=4 + DAYS, min_row=3):
        column[1].number_format = "d"
        sheet.column_dimensions[column[0].column_letter].width = 4.5
        for cell in column:
            cell.alignment = Alignment(horizontal="center")
            if cell.value in SHIFTS:
                cell.fill = PatternFill("solid", fgColor=SHIFTS[cell.value][2])


def main() -> None:
    first, leave = START, []
    for stem, (folder, examples) in BOOKS.items():
        book = Workbook()
        book.remove(book.active)
        for example in examples:
            days = [first + timedelta(n) for n in range(DAYS)]
            add_month(book, folder, example, days)
            leave += [(days[int(row["day"]) - 1], name(row)) for row in rows(folder, "leave", example)]
            first += timedelta(DAYS)
        book.save(HERE / f"{stem}.xlsx")
    tables = {
        "shift": ["shift,hours", *(f"{code},{hours}" for code, (_, hours, _) in SHIFTS.items())],
        "leave": ["nurse,day", *(f"{nurse},{day}" for day, nurse in sorted(leave))],
    }
    (HERE / "facts").mkdir(exist_ok=True)
    for stem, lines in tables.items():
        (HERE / "facts" / f"{stem}.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
