import json
import random

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

from unwritten.cli import run


def orders(seed=0, count=12):
    draw = random.Random(seed)
    lines = [(f"Item {k}", draw.randint(2, 90), draw.randint(100, 9999) / 100) for k in range(count)]
    rows = [[name, qty, price, round(qty * price, 2)] for name, qty, price in lines]
    return [["Item", "Qty", "Price", "Amount"], *rows, ["Total", "", "", round(sum(r[3] for r in rows), 2)]]


def as_csv(path, rows, separator=",", spell=str):
    path.write_text("\n".join(separator.join(map(spell, row)) for row in rows), encoding="utf-8")
    return str(path)


def answer(capsys, *arguments, status=0):
    assert run([*map(str, arguments), "--json"]) == status
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("separator", "spell"),
    [
        (",", str),
        (";", lambda cell: str(cell).replace(".", ",")),
        (",", lambda cell: f'"${cell:,.2f}"' if isinstance(cell, float) else str(cell)),
        ("\t", lambda cell: f"{cell:.2f} €".replace(".", ",") if isinstance(cell, float) else str(cell)),
    ],
)
def test_numbers_are_read_as_people_write_them(tmp_path, capsys, separator, spell):
    found = answer(
        capsys, "formulas", as_csv(tmp_path / "a.csv", [["Orders"], [], *orders()], separator, spell)
    )
    assert [(f["sheet"], f["range"], f["formula"], f["exceptions"]) for f in found["formulas"]] == [
        ("a", "D4:D15", "=B4*C4", []),
        ("a", "D16", "=SUM(D4:D15)", []),
    ]


def test_a_table_may_run_across(tmp_path, capsys):
    found = answer(capsys, "formulas", as_csv(tmp_path / "a.csv", zip(*orders(), strict=True)))
    assert {f["range"]: f["formula"] for f in found["formulas"]} == {"B4:M4": "=B2*B3", "N4": "=SUM(B4:M4)"}


def test_the_live_workbook_keeps_formats_and_text_and_marks_exceptions(tmp_path):
    book, rows = Workbook(), orders()[:-1]
    rows[5][3] = 77
    for row in rows:
        book.active.append(row)
    book.active["D2"].font, book.active["D2"].number_format = Font(bold=True), "0.00"
    book.active["A3"], book.active["A3"].data_type = "=1+1", "s"
    book.save(tmp_path / "flat.xlsx")
    assert run(["formulas", str(tmp_path / "flat.xlsx"), "-o", str(tmp_path / "live.xlsx")]) == 0
    live = load_workbook(tmp_path / "live.xlsx").active
    assert (live["D2"].value, live["D2"].font.bold, live["D2"].number_format) == ("=B2*C2", True, "0.00")
    assert (live["A3"].value, live["A3"].data_type) == ("=1+1", "s")
    assert (live["D6"].value, live["D6"].fill.fill_type) == (77, "solid")
    assert "=B6*C6" in live["D6"].comment.text
    assert load_workbook(tmp_path / "live.xlsx", data_only=True).active["D2"].value == rows[1][3]


def test_text_in_a_csv_file_never_becomes_a_formula(tmp_path):
    rows = orders()
    rows[1][0], rows[2][0] = "=A1", "007"
    assert run(["formulas", as_csv(tmp_path / "a.csv", rows), "-o", str(tmp_path / "live.xlsx")]) == 0
    live = load_workbook(tmp_path / "live.xlsx").active
    assert [(live[cell].value, live[cell].data_type) for cell in ("A2", "A3")] == [("=A1", "s"), ("007", "s")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "a.csv"], "is also an input"),
        (["--rules", "a.csv"], "is the name of a table"),
        (["-o", "b.csv"], "Name an .xlsx file"),
        (["--table", "nonsense"], "is not a range"),
        (["--table", "b!A1:D9"], 'no sheet "b"'),
    ],
)
def test_bad_options_are_refused(tmp_path, capsys, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert run(["formulas", as_csv(tmp_path / "a.csv", orders()), *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_a_named_range_replaces_what_is_found(tmp_path, capsys):
    found = answer(capsys, "formulas", as_csv(tmp_path / "a.csv", orders()), "--table", "A1:D7")
    assert [f["range"] for f in found["formulas"]] == ["D2:D7"]


def test_next_months_export_is_checked_against_the_rules(tmp_path, capsys):
    rules, april = tmp_path / "orders.rules", orders(seed=1, count=20)
    answer(capsys, "formulas", as_csv(tmp_path / "march.csv", orders()), "--rules", rules)
    assert answer(capsys, "check", rules, as_csv(tmp_path / "april.csv", april))["examples"][0]["valid"]
    right, april[4][3], april[9][0] = april[4][3], 5, "Item 0"
    (found,) = answer(capsys, "check", rules, as_csv(tmp_path / "april.csv", april), status=1)["examples"]
    assert [v["where"]["cell"] for v in found["violations"]] == ["D5", "D22", "A2", "A10"]
    assert found["violations"][0]["message"] == f"april!D5 is 5, but should be {right}"


def test_a_renamed_column_is_named(tmp_path, capsys):
    rules, april = tmp_path / "orders.rules", orders()
    answer(capsys, "formulas", as_csv(tmp_path / "march.csv", orders()), "--rules", rules)
    april[0][2] = "Prices"
    assert run(["check", str(rules), as_csv(tmp_path / "april.csv", april)]) == 2
    assert 'no column "price". Did you mean "prices"?' in capsys.readouterr().err
