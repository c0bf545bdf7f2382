import io
from datetime import date, datetime
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH
from python_calamine import CalamineWorkbook

from unwritten.errors import InputError
from unwritten.io.patch import Edit, patched

SHEET = "xl/worksheets/sheet1.xml"


def saved(book, old="", new=""):
    plain, changed = io.BytesIO(), io.BytesIO()
    book.save(plain)
    with ZipFile(plain) as source, ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old.encode(), new.encode()))
    return changed.getvalue()


def opened(content, **how):
    return load_workbook(io.BytesIO(content), **how)


def test_cells_change_and_keep_their_style_and_all_else_stays():
    book = Workbook()
    book.active["B2"], book.active["C2"], book.active["B2"].font = 1, 2, Font(bold=True)
    unknown = '<extLst><ext uri="sparklines"/></extLst></worksheet>'
    source = saved(book, "</worksheet>", unknown)
    edits = {(1, 1): Edit("=x & <y>"), (1, 2): Edit(), (0, 0): Edit(True), (4, 3): Edit(3, "=1+2")}
    result = patched(source, {"Sheet": edits})
    assert ZipFile(io.BytesIO(result)).read(SHEET).decode().endswith(unknown)
    with pytest.warns(UserWarning, match="extension"):
        sheet = opened(result).active
    assert [sheet[cell].value for cell in ("A1", "B2", "C2", "D5")] == [True, "=x & <y>", None, "=1+2"]
    assert (sheet["B2"].font.bold, sheet["B2"].data_type) == (True, "s")


@pytest.mark.parametrize("text", ["_x0041_", "bell\x07", " spaced ", "007"])
def test_text_reads_back_as_it_was_written(text):
    result = patched(saved(Workbook()), {"Sheet": {(0, 0): Edit(text)}})
    assert CalamineWorkbook.from_filelike(io.BytesIO(result)).get_sheet_by_index(0).to_python() == [[text]]


def test_a_date_is_counted_from_the_workbooks_own_epoch():
    book = Workbook()
    book.epoch = MAC_EPOCH
    result = patched(saved(book), {"Sheet": {(0, 0): Edit(date(2025, 7, 1))}})
    assert opened(result).active["A1"].value == datetime(2025, 7, 1)


def test_only_the_formulas_that_depend_on_an_edit_lose_their_results():
    book = Workbook()
    book.create_sheet("Bob's")
    first = {(0, 0): Edit(1), (0, 1): Edit(1, "=SUM(A:A)"), (0, 2): Edit(2, "=1+1")}
    second = {(0, 0): Edit(1, "=Sheet!$B$1"), (1, 0): Edit(2, "=Sheet!C1"), (2, 0): Edit(1, "=A1")}
    source = patched(saved(book), {"Sheet": first, "Bob's": second}, recalculate=False)
    result = opened(patched(source, {"Sheet": {(5, 0): Edit(7)}}), data_only=True)
    assert [cell.value for cell in result["Sheet"][1]] == [1, None, 2]
    assert [cell.value for cell in result["Bob's"]["A"]] == [None, 2, None]


def test_a_shared_formula_outlives_its_first_cell():
    cells = '<row r="1"><c r="A1"><f t="shared" si="0" ref="A1:B1">A2+1</f></c>'
    cells += '<c r="B1"><f t="shared" si="0"/></c></row>'
    source = saved(Workbook(), "<sheetData>", f"<sheetData>{cells}")
    assert opened(patched(source, {"Sheet": {(0, 0): Edit(5)}})).active["B1"].value == "=B2+1"


@pytest.mark.parametrize("earlier", ["", "Mine"])
def test_a_mark_keeps_the_value_and_an_earlier_comment(earlier):
    book = Workbook()
    book.active["A1"], book.active["A1"].comment = 4, Comment(earlier, "Ann") if earlier else None
    mark = Edit(fill="FFC7CE", note="Odd", keep=True)
    sheet = opened(patched(saved(book), {"Sheet": {(0, 0): mark, (0, 1): mark}})).active
    assert (sheet["A1"].value, sheet["A1"].fill.fgColor.rgb) == (4, "FFFFC7CE")
    assert [cell.comment.text for cell in sheet[1]] == [f"{earlier}\n\nOdd".strip(), "Odd"]


def test_a_file_that_is_no_workbook_is_refused():
    with pytest.raises(InputError, match="cannot be copied"):
        patched(b"text", {})


def test_a_copy_of_a_sheet_is_edited_alone_and_its_merged_cells_are_split():
    book = Workbook()
    book.active["A1"] = "N"
    book.active.merge_cells("A1:B1")
    result = opened(patched(saved(book), {"R&D": {(0, 1): Edit("D")}}, copies={"R&D": "Sheet"}))
    assert [[cell.value for cell in sheet[1]] for sheet in result] == [["N", None], ["N", "D"]]
    assert [len(sheet.merged_cells.ranges) for sheet in result] == [1, 0]


def test_macros_can_be_left_out():
    kind = "openxmlformats-officedocument.spreadsheetml.sheet.main"
    source = io.BytesIO(saved(Workbook(), kind, "ms-excel.sheet.macroEnabled.main"))
    with ZipFile(source, "a") as file:
        file.writestr("xl/vbaProject.bin", "code")
    result = ZipFile(io.BytesIO(patched(source.getvalue(), {}, macros=False)))
    assert "xl/vbaProject.bin" not in result.namelist()
    assert kind in result.read("[Content_Types].xml").decode()
