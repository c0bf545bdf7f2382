"""`solve` and `repair` on plans of times and amounts."""

import csv
import json
from pathlib import Path

import pytest

from unwritten.cli import run

OVENS = """unwritten 1
decide bakes(loaf, oven)
decide start(loaf): time
for x in loaf: count(bakes(x, _)) = 1
for x in loaf: x.ready <= start(x) and start(x) + x.minutes / 60 <= "{closing}"
for o in oven: no_overlap(interval(start(x), x.minutes / 60) for bakes(x, o))
minimise 1: max(start(x) + x.minutes / 60 for x in loaf)
"""
PAINT = """unwritten 1
decide has(pigment)
decide kg(pigment): real
for p in pigment: has(p) and kg(p) >= 0
sum(kg(p) for p in pigment) = 100
sum(p.cover * kg(p) for p in pigment) >= 400
minimise 1: sum(p.price * kg(p) for p in pigment)
"""
TOUR = """unwritten 1
decide sees(town)
decide turn(town): integer
decide start(town): integer
for t in town: sees(t)
gapless(turn(t) for t in town)
for t in town: 0 <= start(t) <= t.closes
for a in town, b in town if turn(b) = turn(a) + 1: start(b) >= start(a) + distance(a.x, a.y, b.x, b.y)
minimise 1: sum(distance(a.x, a.y, b.x, b.y) for a in town, b in town if turn(b) = turn(a) + 1)
  + sum(distance(a.x, a.y, b.x, b.y) for a in town, b in town if turn(a) = count(sees(_)) and turn(b) = 1)
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("day").mkdir()

    def go(line, rules, **tables):
        Path("a.rules").write_text(rules)
        for name, text in tables.items():
            Path(f"day/{name}.csv").write_text(text.replace(" ", "\n") + "\n")
        status = run([*line.split(), "a.rules", "day", "-o", "out.csv"])
        return status, *capsys.readouterr()

    return go


BAKERY = {
    "loaf": "loaf,minutes,ready rye,50,05:00 bun,20,05:10 bap,30,05:00 cob,40,05:30",
    "oven": "oven A B",
}


def written(column):
    with Path("out.csv").open() as file:
        return [row[column] for row in csv.DictReader(file)]


def test_a_schedule_ends_as_early_as_it_can_and_is_written_in_clock_times(command):
    status, out, _ = command("solve --json", OVENS.format(closing="09:00"), **BAKERY)
    result = json.loads(out)
    assert (status, result["status"]) == (0, "optimal")
    assert result["solutions"][0]["cost"] == pytest.approx(6 + 10 / 60)
    assert sorted(written("start")) == ["05:00", "05:00", "05:30", "05:50"]


def test_a_repair_moves_one_start_no_further_than_it_must_and_says_so(command):
    plan = "example,loaf,oven,start 1,rye,A,05:00 1,bun,A,05:45 1,bap,B,05:00 1,cob,B,05:30"
    status, out, _ = command("repair", OVENS.format(closing="09:00"), solutions=plan, **BAKERY)
    assert status == 0
    assert "1 changed decision, the fewest possible" in out
    assert "bun changes from 05:45 to 05:50" in out


def test_a_day_that_is_too_short_names_its_conflict_and_gives_the_closest_plan(command):
    status, out, _ = command("solve --json", OVENS.format(closing="06:00"), **BAKERY)
    result = json.loads(out)
    assert (status, result["status"], len(result["closest"][0]["violations"])) == (1, "impossible", 1)
    assert "cob" in str(result["explanation"])


def test_a_mix_is_nearly_the_cheapest_and_more_time_is_not_advised(command):
    status, out, notes = command("solve", PAINT, pigment="pigment,cover,price chalk,1,1 zinc,8,5")
    assert status == 0
    assert float(written("kg")[1]) == pytest.approx(300 / 7, abs=0.1)
    assert "No solution costs less where kg is from 0" in notes
    assert "--time-limit" not in out


def test_a_round_trip_keeps_its_windows(command):
    towns = "town,x,y,closes A,0,0,99 B,3,4,99 C,3,0,3 D,0,4,0"
    assert command("solve --json", TOUR, town=towns.replace("3,0,3", "3,0,7"))[0] == 0
    assert written("turn")[2:] == ["3", "1"]
    status, out, _ = command("solve --json", TOUR, town=towns)
    assert (status, len(json.loads(out)["conflict"])) == (1, 3)
