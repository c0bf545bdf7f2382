"""Files that could pass for something else are read as they were meant, or refused."""

from datetime import date

import pytest

import unwritten
from unwritten.errors import InputError
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples

HEAD = "unwritten 1\ndecide works(nurse, day, shift)\n"
WEEK = [f"2025-05-{day:02}" for day in range(5, 12)]


@pytest.fixture
def check(write):
    def check(rule, text, **options):
        return unwritten.check(write("a.rules", HEAD + rule), write("a.csv", text), **options)[0]

    return check


def grid(*rows):
    return "\n".join([",".join(["Name", *WEEK]), *rows])


@pytest.mark.parametrize("word", ["OFF", "-", "Sick", "AL", "0"])
def test_a_word_for_no_work_is_no_shift_under_rules_written_by_hand(check, word):
    rule = "for n in nurse: count(works(n, _, _)) <= 5"
    codes = {"Ann": [*"EEEEE", word, word], "Bo": [word, word, *"LLLLL"]}
    assert check(rule, grid(*(",".join([name, *row]) for name, row in codes.items()))).valid
    rows = [f"{name},{day},{code}" for name in codes for day, code in zip(WEEK, codes[name], strict=True)]
    assert check(rule, "\n".join(["nurse,day,shift", *rows])).valid


def test_rules_that_give_everybody_a_code_keep_the_one_for_days_off(check):
    rule = "for n in nurse, d in day: count(works(n, d, _)) = 1"
    assert check(rule, grid("Ann,E,E,E,E,E,Off,Off", "Bo,Off,Off,L,L,L,L,L")).valid


@pytest.mark.parametrize("mark", ["〃", "→", "-->"])
def test_a_ditto_mark_is_no_shift_of_its_own(check, mark):
    with pytest.raises(InputError, match="column C seems to repeat"):
        check("count(works(_, _, _)) >= 1", grid(f"Ann,N,{mark},E,,,E,E", "Bo,E,E,N,N,,,"))


@pytest.mark.parametrize("both", ['"Ann, Bo"', "Ann & Bo"])
def test_two_names_in_a_cell_of_a_list_are_no_third_person(check, both):
    with pytest.raises(InputError, match=r"line 4.*names 2 at once"):
        check("count(works(_, _, _)) >= 1", f"nurse,day,shift\nAnn,1,E\nBo,1,L\n{both},2,E")


def test_columns_with_other_titles_are_matched_by_what_they_hold(check):
    rule = 'for n in nurse, d in day: works(n, d, "N") -> not works(n, d + 1, "E")'
    (found,) = check(rule, f"Dienst,Datum,Wer\nN,{WEEK[0]},Ann\nE,{WEEK[1]},Ann").violations
    assert found.where == {"n": "Ann", "d": date(2025, 5, 5)}


def test_a_date_in_the_wrong_year_is_named(check):
    rows = [f"Ann,{day},E" for day in [*WEEK[:6], "2052-05-11"]]
    result = check("for d in day: count(works(_, d, _)) = 1", "\n".join(["nurse,day,shift", *rows]))
    assert "2052-05-11 lies far" in result.warnings[0]


def test_dates_that_a_spreadsheet_turned_round_are_refused(workbook):
    days = [date(2025, 11, 5), date(2025, 12, 5), "13/05/2025", "14/05/2025"]
    with pytest.raises(InputError, match="2025-11-05 seems to be 2025-05-11"):
        read_examples(workbook({"May": [["who", "date"], *(["Ann", day] for day in days)]}))


@pytest.mark.parametrize("text", ["Ann,1", "Ann,1,E\nBo,1,E"])
def test_the_first_forbidden_decision_is_not_taken_for_a_header(write, text):
    rules, data = write("a.rules", HEAD), write("a.csv", "nurse,day,shift\nAnn,1,E\nBo,2,E")
    with pytest.raises(InputError, match='"Ann" looks like data'):
        unwritten.solve(rules, data, forbid=write("sick.csv", text))


def test_durations_under_the_title_minutes_are_minutes():
    shifts = {"shift": [*"ELN"], "minutes": ["450", "7h 45min", "8:00"]}
    (example,) = read_examples({"solutions": [{"shift": "E"}], "shift": shifts})
    assert example.instance.sets["shift"].attributes["minutes"].values == (450, 465, 480)


@pytest.mark.parametrize("names", [["1 000", "1000"], ["555 123", "555 124"], ["1.", "2."]])
def test_digits_with_spaces_or_a_full_stop_are_names(names):
    (example,) = read_examples([{"who": name, "job": "mop"} for name in names])
    assert sorted(example.instance.sets["who"].labels) == names


def test_duties_that_are_always_filled_are_not_taken_for_people(write):
    people = ["Ann", "Bob", "Cleo", "Dev", "Eli"]
    rows = [",".join([day, *(people[(at + n) % 5] for n in range(3))]) for at, day in enumerate(WEEK)]
    data = write("a.csv", "\n".join(["Date,Door,Reading,Tea", *rows]))
    (example,) = read_examples(data, DataOptions(layout="grid"))
    assert sorted(example.instance.sets["person"].labels) == people
