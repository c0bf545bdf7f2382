import os
import random
import shutil
import subprocess
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from openpyxl import load_workbook

import unwritten
from unwritten.cli.picture import picture
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples
from unwritten.io.write import write_examples
from unwritten.rules.parser import parse_model

PEOPLE = [["Ann", "Bo", "Total", "Notes", "=Cy"], [1, 2, 3, 4, 5, 6, 7], ["E", "L"], ["Ann"]]
DAYS = [
    list(range(1, 10)),
    [1],
    [1, 2, 3, 10, 20],
    ["early week", "late week"],
    [date(2025, 2, 27) + timedelta(n) for n in range(35)],  # a month, and days that look carried over
]
CODES = [["E", "L", "N"], [0, 1], [1, 2, 3, 4], ["E", "L", "E+L"], ["a, b", "c"], [-1, 0.5], ["OK"]]
ORDERS = ["nurse, day, shift", "day, shift, nurse", "shift, nurse, day"]


@pytest.mark.parametrize("seed", range(60))
def test_a_written_workbook_is_read_back_the_same_with_only_the_facts(tmp_path, seed):
    chance = random.Random(seed)
    model = parse_model(f"unwritten 1\ndecide works({chance.choice(ORDERS)})")
    (tmp_path / "facts").mkdir()
    for name, options in (("nurse", PEOPLE), ("day", DAYS), ("shift", CODES)):
        rows = "".join(f'may,"{label}",{i}\n' for i, label in enumerate(chance.choice(options)))
        (tmp_path / "facts" / f"{name}.csv").write_text(f"example,{name},rank\n{rows}")
    empty = read_examples(tmp_path / "facts", model=model)
    draws = np.random.default_rng(seed).random((chance.choice([1, 3]), len(empty.items[0].values)))
    made = [
        replace(empty.items[0], id=str(i), values=row < chance.choice([0, 0.05, 0.3, 1]))
        for i, row in enumerate(draws, 1)
    ]
    write_examples(tmp_path / "out.xlsx", replace(empty, items=tuple(made)))
    back = read_examples(tmp_path / "out.xlsx", DataOptions(facts=tmp_path / "facts"), model)
    assert [(e.instance.sets, e.values.tolist()) for e in back] == [
        (e.instance.sets, e.values.tolist()) for e in made
    ]


def test_a_fixture_list_is_read_back_with_its_rounds_across(tmp_path, write):
    model = parse_model("unwritten 1\ndecide plays(round, home: team, away: team)")
    games = read_examples(write("g.csv", "round,home,away\n1,A,B\n1,C,D\n2,B,C\n2,D,A\n"), model=model)
    write_examples(tmp_path / "out.xlsx", games)
    back = read_examples(tmp_path / "out.xlsx", model=model)
    assert back.items[0].true(model.decisions[0]) == games.items[0].true(model.decisions[0])


@pytest.fixture(
    params=["Fri Sat Sun Mon Tue Wed Thu Fri", "الجمعة السبت الأحد الاثنين الثلاثاء الأربعاء الخميس الجمعة"]
)
def copied(request, workbook, tmp_path):
    """A grid with facts in its margins, and the workbook that is written from it."""
    rows = [["Name", "Max hours", "Senior", *range(1, 9)], ["", "", "", *request.param.split()]]
    rows += [["Ann", 37.5, "yes", *"ELELNNEL"], ["Bo", 20, "no", "L", "", "L", "", "E", "E", "", "N"]]
    given = read_examples(workbook({"May": rows}), DataOptions(layout="grid"))
    write_examples(tmp_path / "out.xlsx", given)
    return given, tmp_path / "out.xlsx"


def test_facts_that_stood_on_a_grid_are_written_with_it(copied, content):
    given, path = copied
    assert content(read_examples(path, DataOptions(layout="grid")))[0][1:] == content(given)[0][1:]


@pytest.mark.parametrize("copied", ["Fri Sat Sun Mon Tue Wed Thu Fri"], indirect=True)
def test_totals_added_to_a_written_grid_are_left_out(copied, content):
    given, path = copied
    book = load_workbook(path)
    book.active.append(["Total", None, None, *[2] * 8])
    book.save(path)
    assert content(read_examples(path, DataOptions(layout="grid")))[0][1:] == content(given)[0][1:]


def test_a_written_grid_is_still_known_after_a_spreadsheet_has_saved_it(tmp_path, write, program):
    model = parse_model("unwritten 1\ndecide value(row, col, value)")
    square = read_examples(write("s.csv", "row,col,value\n1,1,1\n1,2,2\n2,1,2\n2,2,1\n"), model=model)
    write_examples(tmp_path / "out.xlsx", square)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
    subprocess.run([*command, "out.xlsx"], cwd=tmp_path, check=True, capture_output=True, timeout=300)
    back = read_examples(tmp_path / "saved" / "out.xlsx", model=model)
    assert back.items[0].values.tolist() == square.items[0].values.tolist()


@pytest.fixture
def program():
    def program(name):
        if (path := shutil.which(name)) is None:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not on the PATH")
        return path

    return program


def test_solutions_for_the_ward_are_checked_with_its_facts(ward, tmp_path):
    rules = unwritten.Rules.parse(
        "unwritten 1\ndecide works(nurse, day, shift)\n"
        "for d in day: count(works(n, d, _) if n.senior) = 1\nfor leave(n, d): not works(n, d, _)"
    )
    unwritten.solve(rules, ward / "next", n=2).save(tmp_path / "out.xlsx")
    assert [one.valid for one in unwritten.check(rules, tmp_path / "out.xlsx", facts=ward / "next")] == [
        True
    ] * 2


@pytest.mark.parametrize("name", ["a_x0042_c", "_x005F_", "no\ufffeend", "bell\x07", "1" * 17])
def test_names_and_dates_that_a_workbook_would_change_are_read_back(tmp_path, name):
    model = parse_model("unwritten 1\ndecide works(nurse, day, shift)")
    given = [(name, date(1899, 12, 30) + timedelta(n), "E") for n in range(3)]
    write_examples(tmp_path / "out.xlsx", examples := read_examples(given, model=model))
    back = read_examples(tmp_path / "out.xlsx", model=model)
    assert back.items[0].true(model.decisions[0]) == examples.items[0].true(model.decisions[0])


VALUES = {
    "start(job): time": ["09:05", "23:30", "24:10"],
    "start(job): date": ["2025-03-01", "1899-01-02", "2025-03-04"],
    "start(job, crew): real": ["1.234", "0.1", "-2"],
    "start(job): integer": ["3", "1", "1000"],
}


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("line", VALUES)
def test_decided_values_are_written_in_their_column(tmp_path, write, line, suffix):
    model = parse_model(f"unwritten 1\ndecide assigned(job, crew)\ndecide {line}")
    rows = "".join(f"{job},red,{value}\n" for job, value in zip("abc", VALUES[line], strict=True))
    given = read_examples(write("plan.csv", f"Job,Crew,Start\n{rows}"), DataOptions(decimal="point"), model)
    write_examples(tmp_path / f"out.{suffix}", given)
    back = read_examples(tmp_path / f"out.{suffix}", model=model)
    assert back.items[0].rows() == given.items[0].rows()
    assert next(picture(back, back.items[0])).split() == ["Job", "Crew", "Start"]
