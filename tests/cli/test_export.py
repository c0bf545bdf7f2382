import csv
import io
import json
import subprocess
import sys

import pytest

import unwritten
from tests.exporting import tools
from unwritten.api.exporting import _WRITERS, export
from unwritten.cli import run
from unwritten.data.instance import Instance, Kind, Objects
from unwritten.exporting.task import Task
from unwritten.rules.parser import parse_model

NAMES = ["夜勤", 'O"Neil, Jr', "a\\(b)", "% x */ #", "int", "Zoë", "Zoe", "=1+1"]
ROSTER = """unwritten 1
decide output(model, var)
for `in` in model: count(output(`in`, _)) <= 1
for v in var: count(output(_, v)) = v.sum
"""
SUDOKU = """unwritten 1
decide digit(row, col, value)
for r in row, c in col: count(digit(r, c, _)) = 1
for r in row, v in value: count(digit(r, _, v)) = 1
for c in col, v in value: count(digit(_, c, v)) = 1
for i in 0..1, j in 0..1, v in value: count(digit(r, c, v) if (r - 1) div 2 = i and (c - 1) div 2 = j) = 1
"""
TABLE = """unwritten 1
decide cores: integer in 1..64
decide price: real in 0..100
price >= 2.5 * cores + 0.25
cores >= 3
minimise 1: price
"""


def rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def printed(to, text, folder):
    if to == "minizinc":
        return tools.minizinc(text, folder)[-1]
    (folder / "model.py").write_text(text, encoding="utf-8")
    return subprocess.run(
        [sys.executable, folder / "model.py"], capture_output=True, check=True
    ).stdout.decode()


@pytest.fixture
def roster():
    rules = ROSTER + "".join(f'output({json.dumps(name)}, "solve")\n' for name in NAMES)
    data = {
        "model": [{"model": name} for name in NAMES],
        "var": [{"var": "solve", "sum": 8}, {"var": "if", "sum": 0}],
    }
    return unwritten.Rules.parse(rules), data


@pytest.fixture
def sudoku(tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("row", "col", "value"):
        (tmp_path / "data" / f"{name}.csv").write_text(f"{name}\n1\n2\n3\n4\n")
    (tmp_path / "s.rules").write_text(SUDOKU)
    return [str(tmp_path / "s.rules"), str(tmp_path / "data")]


@pytest.mark.parametrize("to", ["minizinc", "cpmpy"])
def test_any_name_stays_text_and_is_printed_as_the_data_spell_it(to, roster, tmp_path):
    found = rows(printed(to, export(*roster, to=to).text, tmp_path))
    cells = [*NAMES[:-1], "'=1+1"]  # as `solve` writes it, so that a spreadsheet does not run it
    assert found == [["example", "model", "var"], *(["1", cell, "solve"] for cell in cells)]


def test_a_line_break_in_a_name_ends_no_comment_and_no_string(tmp_path):

    names = ("a\nconstraint false;", "b\r1 0\u2028")
    model = parse_model(
        "unwritten 1\ndecide x(who)\n" + "\n".join(f"x({json.dumps(name)})" for name in names)
    )
    instance = Instance(model.decisions, {"who": Objects(Kind.TEXT, names)})
    texts = {to: write(Task(instance, model.rules)) for to, write in _WRITERS.items()}
    assert tools.dimacs_solutions(texts["dimacs"], instance) == [(1, 1)]
    assert list(tools.lp_costs(texts["lp"], instance, tmp_path, [(0, 1), (1, 1)])) == [(1, 1)]
    assert tools.cpmpy_solutions(texts["cpmpy"], instance) == {(1, 1)}
    assert tools.from_csv(tools.minizinc(texts["minizinc"], tmp_path)[0], instance) == (1, 1)


def test_a_sudoku_is_integers_and_alldifferent_and_keeps_its_pins(sudoku, tmp_path):
    (tmp_path / "pin.csv").write_text("row,col,value\n1,1,3\n2,3,3\n")
    (tmp_path / "forbid.csv").write_text("row,col,value\n1,2,1\n")
    flags = ["--pin", str(tmp_path / "pin.csv"), "--forbid", str(tmp_path / "forbid.csv")]
    assert run(["export", *sudoku, *flags, "-o", str(tmp_path / "s.mzn")]) == 0
    text = (tmp_path / "s.mzn").read_text()
    assert "array[ROW, COL] of var VALUE: digit;" in text
    assert text.count("alldifferent([digit[r, c] |") == 3
    found = tools.minizinc(text, tmp_path, "--all-solutions")
    assert len(found) == 288 // 4 // 2 * 2 // 3  # the 3 has 4 places, then 2; a third have 1 beside it
    (tmp_path / "found.csv").write_text(found[0])
    assert run(["check", sudoku[0], str(tmp_path / "found.csv")]) == 0


def test_preferences_are_left_out_of_cnf_with_a_note_and_kept_in_wcnf(sudoku, tmp_path, capsys):
    (tmp_path / "s.rules").write_text(SUDOKU + "prefer 2: digit(1, 1, 1)\n")
    assert run(["export", *sudoku, "--to", "dimacs"]) == 0
    out, err = capsys.readouterr()
    assert "c Left out" in out
    assert "preferences are left out" in err
    assert run(["export", *sudoku, "--to", "dimacs", "-o", str(tmp_path / "s.wcnf")]) == 0
    assert "\np wcnf " in (tmp_path / "s.wcnf").read_text()


def test_the_rules_file_is_never_overwritten_and_a_format_is_needed(sudoku, capsys):
    assert run(["export", *sudoku, "--to", "lp", "-o", sudoku[0]]) == 2
    assert run(["export", *sudoku]) == 2
    assert "say which format" in capsys.readouterr().err


def table(text, to):
    return export(unwritten.Rules.parse(text), [{"cores": 4, "price": 20.5}], to=to, layout="table").text


def test_a_table_keeps_its_reals(tmp_path):
    solver = tools.highs(table(TABLE, "lp"), tmp_path)
    solver.run()
    assert solver.getObjectiveValue() == pytest.approx(7.75)
    header, (_, cores, price) = rows(
        tools.minizinc(table(TABLE.replace("minimise 1: price", "price <= 8"), "minizinc"), tmp_path)[-1]
    )
    assert (header, cores) == (["example", "cores", "price"], "3")
    assert 7.75 <= round(float(price), 6) <= 8


@pytest.mark.parametrize(
    ("to", "rule", "message"),
    [
        ("cpmpy", "", 'CPMpy has no real variables, and "price" is one'),
        ("dimacs", "", 'DIMACS has no real variables, and "price" is one'),
        ("lp", "price * price <= 90", r"line 7.*rule r\w+ cannot be written as LP.*product of two reals"),
        ("minizinc", "floor(price) = 8", r"line 7.*rule r\w+ cannot be written as MiniZinc.*floor\(price\)"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_by_name(to, rule, message):
    with pytest.raises(unwritten.InputError, match=message):
        table(TABLE + rule, to)
