from random import Random

import pytest

from bench.football import read_season
from bench.problems.folders import read_solutions
from bench.problems.grids import SHEETS, Grid
from bench.problems.recorded import ShiftInstance, Timetable
from bench.scoring import read_answers
from bench.ward import read_months


def test_the_ward_checker_agrees_with_the_published_answers(ward):
    found = {
        month.name: " + ".join(month.problem.broken(month.solution)) for month in read_months(ward / "test")
    }
    assert found == read_answers(ward / "test-answers.csv", "breaks")
    assert not any(month.problem.broken(month.solution) for month in read_months(ward / "year"))


@pytest.mark.parametrize("number", range(1, 20))
def test_each_benchmark_roster_is_valid_and_its_edits_break_one_rule_in_one_cell(shared, number):
    folder = shared / "shift-benchmark" / f"{number:02}"
    instance = ShiftInstance(folder)
    roster = read_solutions(folder / "solutions.csv", instance)["1"]
    assert not instance.broken(roster)
    for miss in instance.single_cell_misses(roster, 2, Random(0)):
        assert len(instance.broken(miss)) == len({decision[:2] for decision in miss ^ roster}) == 1


@pytest.mark.parametrize("name", ["comp01", "comp04"])
def test_each_timetable_is_valid(shared, name):
    problem = Timetable(folder := shared / "timetables" / name)
    assert not problem.broken(read_solutions(folder / "solutions.csv", problem)["1"])


def test_only_1965_breaks_a_league_rule(shared):
    seasons = {path.stem: read_season(path) for path in (shared / "football").glob("bundesliga-*.csv")}
    broken = {name: rules for name, (league, matches) in seasons.items() if (rules := league.broken(matches))}
    assert broken == {"bundesliga-1965": {"no three running"}}


@pytest.mark.parametrize("stem", SHEETS)
def test_a_grid_keeps_its_known_rules_and_an_edit_reads_back(shared, stem, tmp_path):
    grid = Grid(shared / "roster-grids" / f"{stem}.csv")
    assert not grid.broken(grid.original)
    miss = next(iter(grid.near_misses(grid.original, Random(0), 50).values()))
    grid.write(tmp_path / f"{stem}.csv", miss)
    assert Grid(tmp_path / f"{stem}.csv").original == miss
