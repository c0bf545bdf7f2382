"""`solve` and `repair` on a rota as it is kept: with leave, filled-in cells and a past."""

import csv
import json
from datetime import date, timedelta
from pathlib import Path

import pytest

import unwritten
from unwritten.cli import run

RULES = """unwritten 1
decide works(person, day, shift)
objects shift: "D", "N"
away: "H"
for p in person, d in day: count(works(p, d, _)) <= 1
for d in day, s in shift: count(works(_, d, s)) = 1
for p in person, d in day: works(p, d, "N") -> not works(p, d + 1, "D")
"""
WEEK = {"Uli": "DDD....", "Wim": "NNN...D", "Yve": "...DDD.", "Zed": "...NNNN"}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.rules").write_text(RULES)


def grid(name, rows, first=date(2026, 6, 1)):
    days = [first + timedelta(at) for at in range(len(next(iter(rows.values()))))]
    lines = [["person", *days], *([who, *(cell.strip(".") for cell in row)] for who, row in rows.items())]
    Path(name).write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


def command(capsys, line):
    status = run([*line.split(), "--layout", "grid"])
    printed = capsys.readouterr().out
    return status, json.loads(printed) if "--json" in line else printed


def cells(decisions):
    return {(who, int(str(day)[-2:])): shift for who, day, shift in decisions}


def before(day, found):
    return {cell: shift for cell, shift in found.items() if cell[1] < day}


def as_cells(rows):
    return {(who, at): code for who, row in rows.items() for at, code in enumerate(row, 1) if code in "DN"}


def test_leave_and_filled_in_shifts_stay_and_afresh_frees_only_the_shifts(capsys):
    grid("june.csv", {"Uli": "HHH....", "Wim": "...ND..", "Yve": "D......", "Zed": "......."})
    status, answer = command(capsys, "solve a.rules june.csv --json")
    filled = answer["explanation"]["reasons"][-1]
    assert (status, "--afresh" in filled["english"]) == (1, True)
    assert "Wim works shift N on 2026-06-04" in filled["cases"]
    assert cells(answer["closest"][0]["decisions"]).items() >= {(("Wim", 4), "N"), (("Yve", 1), "D")}
    status, answer = command(capsys, "solve a.rules june.csv --afresh -n 4 --json")
    assert status == 0
    assert not any(("Uli", day) in cells(s["decisions"]) for s in answer["solutions"] for day in (1, 2, 3))


def test_forbid_overrules_a_filled_in_shift_but_no_pin_overrules_leave():
    grid("june.csv", {"Uli": "H......", "Wim": "D......", "Yve": ".......", "Zed": "......."})
    solved = unwritten.solve("a.rules", "june.csv", layout="grid", forbid=[("Wim", "2026-06-01", "D")])
    assert ("Wim", 1) not in cells(solved.solutions[0].decisions)
    solved = unwritten.solve("a.rules", "june.csv", layout="grid", pin=[("Uli", "2026-06-01", "D")])
    assert (solved.status, solved.closest) == ("impossible", ())
    assert solved.conflict.reasons[0].cases == ("Uli is away on 2026-06-01",)


def test_history_binds_the_first_day_and_its_slips_do_not(capsys):
    grid(
        "may.csv", {"Uli": "DDDDDND", "Wim": "NNNNN.N", "Yve": "......N", "Zed": "......N"}, date(2026, 5, 25)
    )
    grid("june.csv", {"Uli": "......H", "Wim": ".......", "Yve": ".......", "Zed": "......."})
    status, answer = command(capsys, "solve a.rules may.csv june.csv --example june -n 3 --json")
    assert status == 0
    assert [cells(one["decisions"])["Uli", 1] for one in answer["solutions"]] == ["D"] * 3


def test_a_shortage_is_counted_and_the_closest_plan_is_written_beside_an_old_one(capsys):
    Path("a.rules").write_text(RULES + 'for p in person: count(works(p, _, "N")) <= 4\n')
    grid(
        "june.csv",
        {"Zed": "H" * 20} | {who: "H".rjust(at, ".").ljust(20, ".") for at, who in enumerate("UWXY", 1)},
    )
    status, text = command(capsys, "solve a.rules june.csv -o out.csv")
    assert status == 1
    assert "Shift N is needed 20 times, but the 5 people can give only 16." in text
    assert "Zed is away on 2026-06-01 to 2026-06-20" in text
    assert "The closest plan has 4 breaches" in text
    written = Path("out.csv").read_text()
    assert (len(list(csv.DictReader(written.splitlines()))), "Zed" in written) == (36, False)
    Path("out.csv").write_text("mine")
    command(capsys, "solve a.rules june.csv -o out.csv")
    assert (Path("out.csv").read_text(), Path("out-closest.csv").read_text()) == ("mine", written)


@pytest.mark.parametrize(
    ("limit", "sentence"),
    [
        (
            "count(d in day if works(p, d, _)) <= 3",
            "14 shifts are needed, but the 4 people can give only 12.",
        ),
        ("sum(8 for works(p, _, _)) <= 30", "14 shifts are needed, but the 4 people can give only 12."),
        (
            'sum({"D": 8, "N": 12}[s] for works(p, _, s)) <= 30',
            "In all, 140 is needed, but the 4 people can give only 120.",
        ),
    ],
)
def test_days_and_hours_are_counted_too(limit, sentence):
    Path("a.rules").write_text(f"{RULES}for p in person: {limit}\n")
    grid("june.csv", WEEK)
    assert unwritten.solve("a.rules", "june.csv", layout="grid", afresh=True).conflict.shortage == sentence


def test_a_sick_call_changes_nothing_before_it_not_even_a_slip(capsys):
    rows = WEEK | {"Uli": "DNDD...", "Wim": "NDN...D", "Yve": "....DD."}
    grid("june.csv", rows)
    Path("sick.csv").write_text("person,day\nYve,2026-06-05\n")
    status, answer = command(capsys, "repair a.rules june.csv --forbid sick.csv --json")
    (repair,) = answer["solutions"]
    assert (status, answer["status"], repair["changed"], len(repair["violations"])) == (0, "optimal", 2, 2)
    assert before(5, cells(repair["decisions"])) == before(5, as_cells(rows))
    _, answer = command(capsys, "repair a.rules june.csv --forbid sick.csv --from 2026-06-03 --json")
    (repair,) = answer["solutions"]
    assert before(3, cells(repair["decisions"])) == before(3, as_cells(rows))
    assert len(repair["violations"]) == 1


def test_a_limit_that_the_past_has_used_up_allows_no_more():
    Path("a.rules").write_text(RULES + 'count(works("Uli", _, _)) <= 2\n')
    grid("june.csv", WEEK | {"Uli": "DDD..D.", "Yve": "...DD.."})
    (repair,) = unwritten.repair("a.rules", "june.csv", layout="grid", from_=date(2026, 6, 4)).solutions
    assert [day for who, day in cells(repair.decisions) if who == "Uli"] == [1, 2, 3]


def test_among_several_weeks_a_date_concerns_its_own_and_freezes_those_before():
    grid("may.csv", WEEK | {"Uli": "DD....."}, date(2026, 5, 25))
    grid("june.csv", WEEK)
    sick = [{"person": "Yve", "day": "2026-06-05"}]
    may, june = unwritten.repair("a.rules", ["may.csv", "june.csv"], layout="grid", forbid=sick).solutions
    assert (may.changed, len(may.violations), june.changed) == (0, 1, 2)


def test_a_repair_calls_nobody_in_from_leave(capsys):
    grid("june.csv", WEEK | {"Uli": "DDDHHHH", "Wim": "NNNHHHD"})
    Path("sick.csv").write_text("person,day\nYve,2026-06-05\n")
    status, answer = command(capsys, "repair a.rules june.csv --forbid sick.csv -o out.csv --json")
    (closest,) = answer["closest"]
    assert (status, answer["solutions"], closest["changed"], len(closest["violations"])) == (1, [], 1, 1)
    assert Path("out.csv").exists()


def test_a_day_that_the_data_lack_is_refused():
    grid("june.csv", WEEK)
    with pytest.raises(unwritten.InputError, match=r'--from "soon".*"2026-06-01" to "2026-06-07"'):
        unwritten.repair("a.rules", "june.csv", layout="grid", from_="soon")
