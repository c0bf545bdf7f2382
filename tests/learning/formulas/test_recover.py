import os
import random

import pytest
from openpyxl import Workbook

from bench.workbooks import kinds, long, office, tutorial, unseen
from bench.workbooks.trial import trial
from unwritten.api.formulas import formulas


def recovered(folder, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "sheet.xlsx")
    return formulas(folder / "sheet.xlsx")


def texts(found):
    return {formula.range: formula.formula for formula in found.formulas}


def pairs(count=30):
    draw = random.Random(1)
    return [(draw.randint(10, 400), draw.randint(10, 400)) for _ in range(count)]


def orders():
    rows = [[f"Item {k}", a, b / 4, a * b / 4, a * b / 20, a * b * 0.3] for k, (a, b) in enumerate(pairs())]
    total = ["Total", None, None, *(sum(row[j] for row in rows) for j in (3, 4, 5))]
    return [["Item", "Qty", "Price", "Net", "Tax", "Gross"], *rows, total]


def test_the_tutorials_sheet_gives_the_intended_formulas_and_marys_row(tmp_path):
    found = formulas(tutorial.write(tmp_path / "sheet.xlsx"))
    assert texts(found) == tutorial.INTENDED
    assert [(cell.cell, cell.expected) for cell in found.exceptions] == [(tutorial.MARY, "Marc Desmet")]
    assert "In customer table, each contact is listed under id in sheet." in [
        r.english for r in found.constraints
    ]


@pytest.mark.parametrize("title", ["Total", "Xyz"])
def test_a_total_before_its_parts_is_still_their_sum(tmp_path, title):
    found = recovered(tmp_path, [[title, "A", "B"], *([a + b, a, b] for a, b in pairs())])
    assert texts(found) == {"A2:A31": "=SUM(B2:C2)"}


def test_a_profit_is_a_difference(tmp_path):
    found = recovered(tmp_path, [["Sales", "Cost", "Profit"], *([a + b, a, b] for a, b in pairs())])
    assert texts(found) == {"C2:C31": "=A2-B2"}


def test_a_product_before_its_factors_is_no_quotient(tmp_path):
    found = recovered(tmp_path, [["X", "Y", "Z"], *([a * b, a, b] for a, b in pairs())])
    assert texts(found) == {"A2:A31": "=B2*C2"}


@pytest.mark.parametrize("cell", ["D9", "E9", "F9", "E32"])
def test_a_cell_typed_over_in_an_export_is_the_only_one_blamed(tmp_path, cell):
    rows = orders()
    row, column = rows[int(cell[1:]) - 1], ord(cell[0]) - ord("A")
    expected, row[column] = row[column], round(row[column] * 1.3) + 17
    found = recovered(tmp_path, rows)
    assert [(wrong.cell, wrong.expected) for wrong in found.exceptions] == [(cell, pytest.approx(expected))]
    assert set(texts(found)) == {"D2:D31", "E2:E31", "F2:F31", "D32:F32"}


def test_a_rate_that_lies_close_to_another_table_is_read(tmp_path):
    book = Workbook()
    for row in [["Pay", "Pension"], *([a * 7.31, round(a * 7.31 * 0.077, 2)] for a, _ in pairs())]:
        book.active.append(row)
    rates = book.create_sheet("Rates")
    for row in (["Band", *"ABCD"], ["Hourly", 19.5, 15.25, 30.1, 35.6], [], [], ["Pension rate", 0.077]):
        rates.append(row)
    book.save(tmp_path / "sheet.xlsx")
    assert texts(formulas(tmp_path / "sheet.xlsx")) == {"B2:B31": "=ROUND(A2*Rates!$B$5,2)"}


def test_a_column_that_is_mostly_zero_has_its_formula(tmp_path):
    hours = [31, 46, 25, 38, 29, 33, 41, 52, 22, 37, 40, 26, 35, 41, 28, 30, 39, 24, 43, 34]
    found = recovered(tmp_path, [["Hours", "Overtime"], *([h, max(h - 40, 0)] for h in hours)])
    assert texts(found) == {"B2:B21": "=MAX(A2-40,0)"}


def test_subtotals_are_left_out_of_the_grand_total(tmp_path):
    rows, lines = [["Line", "Plan", "Spent"]], [[f"Line {k}", a, b] for k, (a, b) in enumerate(pairs(8))]
    for label, shown, summed in (
        ("Subtotal", lines[:4], lines[:4]),
        ("Subtotal", lines[4:], lines[4:]),
        ("Total", [], lines),
    ):
        rows += [*shown, [label, *(sum(line[j] for line in summed) for j in (1, 2))]]
    found = texts(recovered(tmp_path, rows))
    assert (found["B6:C6"], found["B11:C11"]) == ("=SUM(B2:B5)", "=SUM(B7:B10)")
    assert found["B12:C12"] in ("=B6+B11", "=SUM(B2:B5,B7:B10)")


@pytest.mark.parametrize("seed", range(6))
def test_random_numbers_give_no_formulas(tmp_path, seed):
    assert not formulas(long.random_numbers(tmp_path / "sheet.xlsx", seed)).formulas


@pytest.mark.skipif(
    not office.is_installed() and os.environ.get("CI") != "true", reason="LibreOffice is not installed"
)
def test_live_workbooks_recalculate_like_their_originals_and_keep_their_own_rules(tmp_path):
    from unwritten.api.checking import check

    def recover(flat, live):
        found = formulas(flat)
        found.save(live)
        assert check(found.rules, flat)[0].valid

    some = [kinds.orders_lookup, kinds.orders_hidden_price, kinds.marks_weighted, kinds.budget_across]
    for score in trial([*some, kinds.loan_schedule, unseen.bookings], recover, tmp_path, seed=0).values():
        assert (score.missed, score.wrong, score.overwritten) == ([], [], [])
