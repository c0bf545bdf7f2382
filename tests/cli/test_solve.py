"""`solve`, `repair` and `compare`, as a user runs them."""

import csv
import itertools
import json
import signal
import threading
from pathlib import Path

import openpyxl
import pytest
from ortools.sat.python import cp_model_helper as sat

from unwritten.cli import run

HEAD = "unwritten 1\ndecide works(nurse, day, shift)\n"
RULES = f"""{HEAD}
for n in nurse, d in day: count(works(n, d, _)) <= 1
for d in day, s in shift: count(works(_, d, s)) = 1
for d in day: count(works(n, d, "E") if n.senior) >= 1
for leave(n, d): not works(n, d, _)
for n in nurse: longest_run(works(n, d, _) for d in day) <= 3
"""
LEAGUE = """unwritten 1
decide assigned(Matchday, `Team 1`: team, `Team 2`: team)
for m in matchday, t in team: count(assigned(m, t, _)) + count(assigned(m, _, t)) = 1
for t1 in team, t2 in team if t1 != t2: count(assigned(_, t1, t2)) = 1
for m in matchday, t1 in team, t2 in team: assigned(m, t1, t2) <-> assigned(m + size(matchday) / 2, t2, t1)
for t in team: longest_run(assigned(m, t, _) for m in matchday) <= 2
for t in team: longest_run(assigned(m, _, t) for m in matchday) <= 2
"""
MIX = """unwritten 1
decide water: real in 0..10
decide total: real
decide bags: integer in 1..9
decide kind: category in {"fast", "slow"}
3 * water + bags = total
kind = "fast" -> bags >= 4
"""


@pytest.fixture(autouse=True)
def _small_ward(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ward").mkdir()
    write("ward/nurse.csv", "nurse,senior\nAnn,true\nBob,true\nCyd,false\n=1+1,false\n")
    write("ward/day.csv", "day\n" + "".join(f"{day}\n" for day in range(1, 8)))
    write("ward/shift.csv", "shift\nE\nL\n")
    write("ward/leave.csv", "nurse,day\nAnn,2\n")
    write("a.rules", RULES)


@pytest.fixture
def unwritten(capsys):
    def call(line, *more):
        status = run([*line.split(), *map(str, more)])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in line else printed.out + printed.err

    return call


def write(path, text):
    Path(path).write_text(text, encoding="utf-8")


def rows(path):
    return list(csv.reader(Path(path).read_text(encoding="utf-8").splitlines()))


def solutions(path):
    return {
        key: {tuple(r[1:]) for r in some} for key, some in itertools.groupby(rows(path)[1:], lambda r: r[0])
    }


def test_solutions_really_differ_and_pass_the_check(unwritten):
    assert unwritten("solve a.rules ward -n 4 -o out.csv")[0] == 0
    assert rows("out.csv")[0] == ["example", "nurse", "day", "shift"]
    made = solutions("out.csv")
    assert list(made) == ["1", "2", "3", "4"]
    assert all(len(one - other) >= 3 for one, other in itertools.combinations(made.values(), 2))
    assert unwritten("check a.rules out.csv --facts ward")[0] == 0


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_seed_gives_the_same_file_whatever_the_workers(unwritten, suffix):
    write("a.rules", RULES + 'prefer 1: for n in nurse, d in day: works(n, d, "L") -> works(n, d + 1, "L")')
    for name, flags in (("one", "--seed 4"), ("two", "--seed 4 --jobs 3"), ("other", "--seed 5")):
        unwritten(f"solve a.rules ward -n 2 -o {name}.{suffix} {flags}")
    one, two, other = (Path(f"{name}.{suffix}").read_bytes() for name in ("one", "two", "other"))
    assert one == two != other


def test_a_workbook_is_a_grid_that_reads_back_and_holds_no_formula(unwritten):
    unwritten("solve a.rules ward -n 2 -o out.xlsx")
    sheet = openpyxl.load_workbook("out.xlsx")["2"]
    assert [cell.value for cell in sheet[1]] == ["nurse", *range(1, 8)]
    assert (sheet["A5"].value, sheet["A5"].data_type) == ("=1+1", "s")
    status, answer = unwritten("check a.rules out.xlsx --layout grid --facts ward --json")
    assert (status, len(answer["examples"])) == (0, 2)


def test_the_best_solution_comes_first(unwritten):
    write("a.rules", RULES + 'minimise 2: count(works("Ann", _, _))')
    _, answer = unwritten("solve a.rules ward -n 3 -o out.csv --json")
    costs = [solution["cost"] for solution in answer["solutions"]]
    assert (answer["status"], costs[0], costs) == ("optimal", 2, sorted(costs))
    assert [e["cost"] for e in unwritten("check a.rules out.csv --facts ward --json")[1]["examples"]] == costs


def test_asking_for_more_than_exist_gives_them_all_even_an_empty_one(unwritten):
    write("a.rules", HEAD + 'for works(n, d, s): n = "Ann" and d = 1')
    status, text = unwritten("solve a.rules ward -n 9 -o out.csv")
    assert (status, "only 4 solutions" in text) == (0, True)
    assert len(unwritten("check a.rules out.csv --facts ward --json")[1]["examples"]) == 4


def test_an_empty_solution_is_the_last_resort(unwritten):
    write("a.rules", HEAD + 'for works(n, d, s): n = "Ann" and d = 1')
    _, answer = unwritten("solve a.rules ward -n 4 --json")
    assert [bool(solution["decisions"]) for solution in answer["solutions"]] == [True, True, True, False]


def test_pinned_and_forbidden_decisions_are_kept(unwritten):
    write("pin.csv", "nurse,day,shift\nAnn,5,L\n")
    write("forbid.csv", "nurse\nCyd\n")
    unwritten("solve a.rules ward -n 2 -o out.csv --pin pin.csv --forbid forbid.csv")
    for solution in solutions("out.csv").values():
        assert ("Ann", "5", "L") in solution
        assert "Cyd" not in {nurse for nurse, _, _ in solution}


def test_a_conflict_names_only_its_own_cases_and_leaves_the_output_alone(unwritten):
    write("forbid.csv", "nurse,day\nBob,2\nCyd,6\n")
    write("out.csv", "precious")
    status, answer = unwritten("solve a.rules ward --forbid forbid.csv -o out.csv --json")
    assert (status, answer["status"], len(answer["conflict"])) == (1, "impossible", 2)
    (senior,), (leave,), (forbidden,) = (reason["cases"] for reason in answer["explanation"]["reasons"])
    assert all(words in senior for words in ("day 2", "Ann and Bob"))
    assert all(words in leave for words in ("Ann", "day 2", "leave"))
    assert forbidden == "Bob must not work shift E on day 2"
    assert Path("out.csv").read_text() == "precious"


def test_a_conflict_that_takes_counting_gathers_its_cases(unwritten):
    cover = "for d in day: count(works(_, d, _)) = 2\n"
    write("a.rules", HEAD + cover + "for n in nurse: count(works(n, _, _)) <= 3")
    status, text = unwritten("solve a.rules ward")
    assert (status, "for days 1 to 7" in text) == (1, True)


@pytest.mark.parametrize("command", ["solve", "repair"])
def test_running_out_of_time_is_not_impossible(unwritten, command):
    write("ward/solutions.csv", "example,nurse,day,shift\n1,Ann,1,E\n")
    status, answer = unwritten(f"{command} a.rules ward -o out.csv --time-limit 0 --json")
    assert (status, answer["status"], Path("out.csv").exists()) == (3, "unknown", False)


def test_ctrl_c_stops_the_search_and_writes_nothing(unwritten, monkeypatch):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    stopped = threading.Event()

    def endless(solver, model):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        stopped.wait(60)

    monkeypatch.setattr(sat.SolveWrapper, "solve", endless)
    monkeypatch.setattr(sat.SolveWrapper, "stop_search", lambda solver: stopped.set())
    assert unwritten("solve a.rules ward -o out.csv")[0] == 130
    assert (stopped.is_set(), Path("out.csv").exists()) == (True, False)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-n 0", "1 or more"),
        ("-o out.pdf", ".xlsx"),
        ("-o ward/day.csv", "also an input"),
        ("--example 9", 'no example "9"'),
    ],
)
def test_bad_usage_is_refused(unwritten, flags, cause):
    status, text = unwritten(f"solve a.rules ward {flags}")
    assert (status, cause in text) == (2, True)


def test_of_several_instances_one_must_be_chosen(unwritten, ward):
    status, text = unwritten("solve a.rules", ward / "year")
    assert (status, "--example" in text) == (2, True)
    write("a.rules", HEAD + "for leave(n, d): not works(n, d, _)")
    assert unwritten("solve a.rules --example 3", ward / "year")[0] == 0


def test_a_season_is_written_under_the_headers_of_its_data(unwritten, shared):
    write("a.rules", LEAGUE)
    assert unwritten("solve a.rules -o out.csv", shared / "football" / "england-2015.csv")[0] == 0
    assert rows("out.csv")[0] == ["example", "round", "home", "away"]
    assert unwritten("check a.rules out.csv")[0] == 0


def test_someone_takes_over_from_a_nurse_who_calls_in_sick(unwritten):
    write("pin.csv", "nurse,day,shift\nCyd,4,L\n")
    write("free.csv", "nurse\n=1+1\n")
    unwritten("solve a.rules ward --pin pin.csv --forbid free.csv -o plan.csv")
    write("sick.csv", "nurse,day\nCyd,4\n")
    status, answer = unwritten("repair a.rules plan.csv --facts ward --forbid sick.csv -o out.csv --json")
    (repair,) = answer["solutions"]
    assert (status, answer["status"], repair["changed"], repair["minimal"]) == (0, "optimal", 2, True)
    assert repair["changes"][0].endswith("takes over shift L on day 4 from Cyd")
    write("ward/leave.csv", "nurse,day\nAnn,2\nCyd,4\n")
    assert unwritten("check a.rules out.csv --facts ward")[0] == 0
    assert unwritten("repair a.rules plan.csv --facts ward --json")[1]["solutions"][0]["changed"] == 2


def test_repair_takes_the_cheapest_of_the_smallest_changes(unwritten):
    write("ward/solutions.csv", "example,nurse,day,shift\nmay,Ann,1,E\n")
    wishes = 'prefer 1: works("Cyd", 3, "L")\nprefer 9: not works("Ann", 1, "E")'
    write("a.rules", f"{HEAD}count(works(_, 3, _)) = 1\n{wishes}")
    unwritten("repair a.rules ward -o out.csv")
    assert solutions("out.csv") == {"may": {("Ann", "1", "E"), ("Cyd", "3", "L")}}


def test_a_table_is_repaired_cell_by_cell(unwritten):
    write("a.rules", MIX)
    table = "ok,1.125,4.375,1,slow\nsum,0.123456789012,5,4,fast\nkind,20,62,2,fast\ngap,1,,2,fast\n"
    write("mix.csv", "example,Water,Total,Bags,Kind\n" + table)
    _, answer = unwritten("repair a.rules mix.csv -o out.csv --json")
    assert [(one["example"], one["changed"]) for one in answer["solutions"]] == [
        ("ok", 0), ("sum", 1), ("kind", 1), ("gap", 1),
    ]  # fmt: skip
    assert answer["solutions"][2]["changes"] == ["kind changes from fast to slow"]
    assert rows("out.csv")[0] == ["example", "Water", "Total", "Bags", "Kind"]
    assert unwritten("check a.rules out.csv")[0] == 0


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_a_solved_table_passes_the_check(unwritten, suffix):
    write("a.rules", MIX + "total = 8")
    write("mix.csv", "water,total,bags,kind\n1,4,1,typo\n")
    _, answer = unwritten(f"solve a.rules mix.csv -n 5 -o out.{suffix} --json")
    assert {dict(one["decisions"])["kind"] for one in answer["solutions"]} <= {"fast", "slow"}
    assert unwritten(f"check a.rules out.{suffix}") == (0, "All 5 examples keep every rule.\n")


def test_rules_in_other_words_are_equivalent(unwritten):
    other = RULES.replace("works", "assigned") + "for d in day: count(assigned(_, d, _)) = 2"
    write("b.rules", other)
    assert unwritten("compare a.rules b.rules ward --json") == (
        0,
        {"status": "equivalent", "complete": True, "differences": []},
    )


def test_compare_shows_an_example_each_way(unwritten):
    write("b.rules", RULES.replace("<= 3", "<= 4") + 'not works("Cyd", 1, _)')
    status, text = unwritten("compare a.rules b.rules ward -o out.csv")
    assert (status, text.count("allows this")) == (1, 2)
    for rules, valid in (("a", [True, False]), ("b", [False, True])):
        _, answer = unwritten(f"check {rules}.rules out.csv --facts ward --json")
        assert [example["valid"] for example in answer["examples"]] == valid


def test_compare_refuses_files_that_decide_different_things(unwritten):
    write("b.rules", MIX)
    status, text = unwritten("compare a.rules b.rules ward")
    assert (status, "same decide line" in text) == (2, True)
