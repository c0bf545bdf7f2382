"""The guides' commands and edits, run as they stand in the docs."""

import re
import shlex
import shutil
from itertools import product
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


def shifts_in(path, sheet):
    """Each person's attributes, and a letter for each day: a shift, "a" for an absence, or a dot."""
    rows = list(load_workbook(path)[sheet].values)[4:]
    letters = {None: ".", "AL": "a", "S": "a"}
    return {
        name: (role, most, nights, "".join(letters.get(c, c) for c in codes))
        for name, role, most, nights, *codes in rows
    }


def breaches(path):
    """Of the rules in the example's SOURCE.md and the one that the guide adds, from the end of June on."""
    june, july, booked = (
        shifts_in(path, "Jun 2025"),
        shifts_in(path, "Jul 2025"),
        shifts_in("rota.xlsx", "Jul 2025"),
    )
    found = []
    for name, (_, most, nights, days) in july.items():
        assert [code == "a" for code in days] == [code == "a" for code in booked[name][3]]
        both = june[name][3] + days
        runs = re.finditer(r"(?=(N[EL]|LE|[ELN]{6}|N{4}))", both)
        found += [(name, run[1]) for run in runs if run.end(1) > 30]
        found += [(name, at) for at in range(29, 61, 7) if len(re.findall("[ELN]", both[at : at + 7])) > most]
        found += [(name, "N")] * ("N" in days and (nights == "no" or name == "Faye"))
        found += [(name, "Wed")] * (name == "Dora" and bool(re.search("[ELN]", days[1::7])))
    for day, (shift, heads) in product(range(31), {"E": 5, "L": 4, "N": 3}.items()):
        roles = [role for role, *_, days in july.values() if days[day] == shift]
        found += [(day, shift)] * (len(roles) != heads or "Senior" not in roles)
    return found


def test_the_workbook_guide_ends_in_a_roster_that_keeps_the_true_rules(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "care-home", tmp_path / "home"))
    follow("workbook.md", capsys)
    assert breaches("july.xlsx") == breaches("mended.xlsx") == []
    planned, mended = (shifts_in(path, "Jul 2025") for path in ("july.xlsx", "mended.xlsx"))
    assert planned["Ben"][3][13:16] != mended["Ben"][3][13:16] == "..."
    assert all(planned[name][3][:13] == mended[name][3][:13] for name in planned)
    assert "Faye" in Path("home.html").read_text()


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


def test_the_readmes_commands_run_and_give_the_rules_that_it_shows(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples" / "care-home", tmp_path / "examples" / "care-home")
    monkeypatch.chdir(tmp_path)
    follow("../README.md", capsys)
    shown = re.findall(r"^for .*", (ROOT / "README.md").read_text(), re.M)
    assert len(shown) == 2
    assert set(shown) <= set(Path("home.rules").read_text().splitlines())
