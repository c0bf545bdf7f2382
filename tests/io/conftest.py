from textwrap import dedent

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a text file below the test's folder, and gives its path."""

    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(dedent(text).lstrip("\n").encode(encoding))
        return path

    return write


@pytest.fixture
def folder(write):
    """Writes a folder of CSV files, in which a space ends a row."""

    def folder(name="data", **tables):
        paths = [
            write(f"{name}/{table}.csv", text.replace(" ", "\n") + "\n") for table, text in tables.items()
        ]
        return paths[0].parent

    return folder


@pytest.fixture
def workbook(tmp_path):
    """Writes sheets of rows. `merge` has the ranges to merge on each."""

    def workbook(sheets, name="book.xlsx", merge=()):
        from openpyxl import Workbook

        book = Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
            for cells in merge:
                sheet.merge_cells(cells)
        book.save(tmp_path / name)
        return tmp_path / name

    return workbook


@pytest.fixture
def content():
    """Everything that was read, in a form that can be compared."""

    def content(examples):
        return [(e.id, e.instance.sets, e.instance.relations, e.values.tobytes(), e.valid) for e in examples]

    return content
