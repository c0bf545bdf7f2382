"""The guides' commands and edits, run as they stand in the docs."""

import csv
import re
import shlex
import shutil
from pathlib import Path

from openpyxl import load_workbook

from bench.problems.folders import read_rows
from bench.problems.synthesis import NEW_ROOM, pc_cost, pcs
from unwritten.cli import run

ROOT = Path(__file__).parent.parent


def follow(page, capsys):
    """An `sh` block is run, a `diff` block is applied, and an `output` block must have just been printed."""
    printed = ""
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```$", (ROOT / "docs" / page).read_text(), re.M | re.S):
        lines = block.splitlines()
        if kind == "sh":
            for line in lines:
                program, *arguments = shlex.split(line, comments=True)
                status = run(arguments)
                out, err = capsys.readouterr()
                printed = " ".join(f"{err} {out}".split())
                assert (program, status) == ("unwritten", line.endswith("# exit status 1")), printed
        elif kind == "diff":
            edit(Path(lines[0].removeprefix("--- ")), lines[1:])
        elif kind == "output":
            for passage in block.split("..."):
                assert " ".join(passage.split()) in printed


def edit(file, lines):
    old, new = ("".join(f"{line[1:]}\n" for line in lines if line[0] == sign) for sign in "-+")
    text = file.read_text() if file.exists() else ""
    assert old in text
    file.write_text(text.replace(old, new) if old else text + new)


def assert_keeps_the_wards_rules(path):
    """Those of examples/ward/SOURCE.md, and the one that the guide adds. Gives each nurse's shifts."""
    (_, _, _, _, *days), *rows = load_workbook(path).active.values
    leave = {tuple(row) for row in csv.reader(Path("facts/leave.csv").read_text().splitlines())}
    roster = {row[0]: "".join(code or "." for code in row[4:]) for row in rows}
    for name, max_hours, _, trainee, *_ in rows:
        shifts = roster[name]
        assert len(shifts) == len(days) == 28
        assert sum({"E": 8, "L": 8, "N": 10, ".": 0}[code] for code in shifts) <= max_hours
        assert not re.search(r"N[EL]|LE|\w{6}|\w\.\w", shifts)
        assert "N" not in shifts or (trainee == "no" and name != "Fay")
        assert all(
            code == "." for day, code in zip(days, shifts, strict=True) if (name, f"{day:%F}") in leave
        )
    for i, day in enumerate(days):
        codes = [shifts[i] for shifts in roster.values()]
        assert codes.count("E") == (2 if day.weekday() >= 5 else 3)
        assert codes.count("L") in (2, 3)
        assert codes.count("N") == 1
        assert any(row[2] == "yes" and row[4 + i] == "E" for row in rows)
    return roster


def test_the_workbook_guide_ends_in_a_roster_that_keeps_the_true_rules(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "workbook", tmp_path / "workbook"))
    follow("workbook.md", capsys)
    assert_keeps_the_wards_rules("january.xlsx")
    assert assert_keeps_the_wards_rules("mended.xlsx")["Ada"][:3] == "..."
    assert "Fay" in Path("ward.html").read_text()


def test_choices_lead_to_the_best_pc_and_the_best_room(tmp_path, monkeypatch, capsys):
    for name in ("pc", "room"):
        shutil.copytree(ROOT / "examples" / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    follow("preferences.md", capsys)
    (pc,) = read_rows(Path("best.csv"))
    assert int(pc["price"]) == min(map(pc_cost, pcs()))
    layout = {row["item"]: row["cell"] for row in read_rows(Path("layout.csv"))}
    assert NEW_ROOM.cost(layout) == NEW_ROOM.lowest_cost()


def test_the_smokers_are_weighed_and_queried(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "smokers", tmp_path / "smokers"))
    follow("markov.md", capsys)
    assert "prefer 1: for p in person: smokes(p) -> cancer(p)" not in Path("weighed.rules").read_text()
