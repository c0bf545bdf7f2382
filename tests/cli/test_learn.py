"""`learn` and `check`, as a user runs them."""

import csv
import json
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

import unwritten
from bench.problems.problem import names
from bench.problems.round_robin import League
from unwritten.cli import run


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def duties(path, days=40, header=("Day", "Who", "Post"), **dialect):
    """Each day, two different people take the two posts."""
    rng = Random(0)
    rows = [
        (day, who, post)
        for day in range(1, days + 1)
        for who, post in zip(rng.sample(names("P", 9), 2), ("desk", "gate"), strict=True)
    ]
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return rows


def test_learn_prints_english_and_check_names_the_fault(capsys):
    duties("past.csv")
    assert run(["learn", "past.csv", "-o", "a.rules"]) == 0
    assert "exactly one" in capsys.readouterr().out
    assert run(["check", "a.rules", "past.csv"]) == 0
    lines = Path("past.csv").read_text().splitlines()
    Path("next.csv").write_text("\n".join(lines[:5] + lines[6:]))
    capsys.readouterr()
    assert run(["check", "a.rules", "next.csv", "--json"]) == 1
    (example,) = json.loads(capsys.readouterr().out)["examples"]
    assert (example["example"], example["valid"], example["cost"]) == ("next", False, 0)
    assert {3, "desk"} in [set(violation["where"].values()) for violation in example["violations"]]


def test_the_json_has_the_promised_keys(capsys):
    duties("past.csv")
    assert run(["learn", "past.csv", "-o", "a.rules", "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert {"rules", "hunches", "seconds"} <= answer.keys()
    assert {"id", "text", "english", "bits", "broken"} <= answer["rules"][0].keys()
    assert [rule["id"] for rule in answer["rules"]] == [rule.id for rule in unwritten.Rules.load("a.rules")]


def test_semicolons_and_rows_in_memory_give_the_same_rules():
    rows = duties("plain.csv")
    duties("saved.csv", delimiter=";")
    records = [dict(zip(("Day", "Who", "Post"), row, strict=True)) for row in rows]
    assert len({str(unwritten.learn(source)) for source in ("plain.csv", "saved.csv", records)}) == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.csv"], 2, "missing.csv"),
        (["past.csv", "--columns", "Day,Whom"], 2, "Whom"),
        (["past.csv", "--method", "urpil"], 2, "urpils"),
        (["past.csv", "--time-limit", "0"], 3, "time limit"),
    ],
)
def test_a_failure_leaves_the_output_as_it_was(capsys, arguments, status, message):
    duties("past.csv")
    Path("a.rules").write_text("mine")
    assert run(["learn", *arguments, "-o", "a.rules"]) == status
    assert message in capsys.readouterr().err
    assert Path("a.rules").read_text() == "mine"


def test_an_interrupt_is_one_line_and_writes_nothing(capsys, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    duties("past.csv")
    monkeypatch.setattr("unwritten.learning.hard.learn", interrupt)
    assert run(["learn", "past.csv", "-o", "a.rules"]) == 130
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not Path("a.rules").exists()


def test_one_season_gives_the_league_and_finds_the_clubs_of_1965(shared, capsys):
    football = shared / "football"
    columns = "Matchday,Team 1,Team 2"
    assert (
        run(["learn", str(football / "bundesliga-1994.csv"), "--columns", columns, "-o", "league.rules"]) == 0
    )
    texts = [rule.text for rule in unwritten.Rules.load("league.rules")]
    assert len(League.rules) <= len(texts) <= 8
    assert "for t1 in team, t2 in team if t1 != t2: count(assigned(_, t1, t2)) = 1" in texts
    assert run(["check", "league.rules", str(football / "bundesliga-1991.csv")]) == 0
    assert run(["check", "league.rules", str(football / "bundesliga-1965.csv")]) == 1
    faults = [line for line in capsys.readouterr().out.splitlines() if line.endswith("17, 18 and 19")]
    assert sorted(line.split()[1] for line in faults) == ["Karlsruher", "VfB"]


def test_the_help_loads_no_numerical_library():
    script = "import sys; from unwritten.cli import run; run(['--help']); sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_every_public_name_exists():
    assert [name for name in unwritten.__all__ if not hasattr(unwritten, name)] == []
