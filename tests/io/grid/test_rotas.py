"""Rotas of duties, dates at any intervals, marked codes, and months without a year."""

from datetime import date, timedelta

import pytest
from openpyxl import load_workbook

import unwritten
from tests.io.grid.test_rosters import HEAD, TEAM, WEEK, days, month, people, read, rows
from unwritten.errors import InputError
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples
from unwritten.io.write import decided
from unwritten.rules.parser import parse_model

DUTIES = "unwritten 1\ndecide does(day, duty, person)\nfor d in day, p in person: count(does(d, _, p)) <= 1\n"
CREW = ["Asha", "Bram", "Cleo", "Dirk"]
FIRST = date(2024, 11, 3)


def rota(write, dates, duties=("Tea", "Door", "Music")):
    """Cleo has two duties on the third date."""
    lines = [[str(day), *(CREW[(at + k) % 4] for k in range(len(duties)))] for at, day in enumerate(dates)]
    lines[2][-1] = "Cleo"
    return write("rota.csv", "".join(",".join(line) + "\n" for line in [["Date", *duties], *lines]))


@pytest.mark.parametrize(
    "dates",
    [
        [FIRST + timedelta(n) for n in (0, 3, 17, 21, 50)],
        [date(2024, n, 1) for n in range(1, 7)],
        [FIRST + timedelta(7 * n) for n in range(3)],
        ["15 Dec", "22 Dec", "29 Dec", "5 Jan", "12 Jan"],
        ["17/11", "24/11", "1/12", "8/12"],
        ["Mon", "Tue", "Wed", "Thu", "Fri"],
    ],
)
@pytest.mark.parametrize("duties", [("Tea", "Door"), ("Tea", "Door", "Music")])
def test_a_rota_needs_no_option_whatever_its_dates(write, dates, duties):
    (result,) = unwritten.check(unwritten.Rules.parse(DUTIES), rota(write, dates, duties))
    assert [list(violation.where.values()) for violation in result.violations] == [[dates[2], "Cleo"]]


def test_a_duty_may_have_two_columns_and_each_takes_one_person(write, tmp_path):
    source = rota(write, [FIRST + timedelta(7 * n) for n in range(4)], ("Door", "Door", "Tea"))
    heads = 'for d in day, x in duty: count(does(d, x, _)) = {"Door": 2, "Tea": 1}[x]\n'
    rules = unwritten.Rules.parse(f'{DUTIES}{heads}not does(_, "Door", {{"Asha", "Bram"}})\n')
    unwritten.solve(rules, source, afresh=True).save(tmp_path / "plan.xlsx")
    _, *planned = load_workbook(tmp_path / "plan.xlsx").active.values
    assert [sorted(row[1:3]) for row in planned] == [["Cleo", "Dirk"]] * 4


def test_neither_dates_of_hiring_nor_numbered_names_are_days():
    header, *body = month("Team", 30, {f"p{n}": "DN.DD.N"[n:] + "DN.DD.N"[:n] for n in range(6)})[1:]
    hired = [
        [name, date(2020, 1, 6) + timedelta(n * n + 20 * n), *codes] for n, (name, *codes) in enumerate(body)
    ]
    assert len(days(read([[header[0], "Hired", *header[1:]], *hired]).items[0])) == 30


@pytest.mark.parametrize(
    "title", [["Mrz 24"], ["March '24"], ["Plan 202403"], ["Month", 3, "Year", 2024], ["آذار 2024"]]
)
def test_more_titles_date_the_days(title):
    assert days(read([title, *month("", 31)[1:]]).items[0]).labels[0] == date(2024, 3, 1)


@pytest.mark.parametrize("corner", ["Tag", "Jour", None])
def test_a_months_numbers_may_run_down_under_any_title_for_days(corner):
    (_, *numbers), *body = month("", 30)[1:]
    turned = [list(column) for column in zip([corner, *numbers], *body, strict=True)]
    assert days(read([["Juni 2024"], *turned]).items[0]).labels[-1] == date(2024, 6, 30)


def test_a_mark_on_a_code_is_no_other_shift_unless_the_rules_name_it():
    grid = rows()
    grid[1][1], grid[2][1] = "D*", "N (swap)"
    examples = read(grid)
    assert examples.items[0].values.tolist() == read(rows()).items[0].values.tolist()
    assert '"D*" is read as "D"' in examples.notes[0]
    assert "D*" in read(grid, 'objects shift: "D", "D*", "N"').items[0].instance.sets["shift"].labels


def test_a_code_that_is_used_once_is_named():
    grid = month("Team", 30)
    grid[2][1] = "Ð"
    assert any("count as a shift: Ð" in note for note in read(grid).notes)


def test_a_shift_on_a_row_without_a_name_is_not_left_out():
    grid = rows()
    grid.insert(2, [None, None, None, None, None, "N"])
    with pytest.raises(InputError, match="line 3: the row has codes but no name"):
        read(grid)


def test_a_day_without_a_column_is_named():
    assert f"skips the day {WEEK[2]}" in read([row[:3] + row[4:] for row in rows()]).notes[0]


@pytest.mark.parametrize("remark", ["Issued 28 Aug", "Anmerkungen", "Uwagi", "-----"])
def test_a_remark_without_cells_is_nobody(remark):
    assert people(read([*rows(), [remark]])) == ["Asha", "Bram", "Cleo"]


@pytest.mark.parametrize("sheets", [(), ("January",)])
def test_months_without_a_year_follow_one_another_in_any_order(workbook, sheets):
    book = workbook({"January": month("", 31)[1:], "December": month("", 31)[1:]})
    assert [days(example).history for example in read(book, sheets=sheets)] == [14, 0][: 2 - len(sheets)]


def test_a_fortnight_may_be_carried_over():
    assert days(read(month("April 2024", 30, before=range(22, 32)), "").items[0]).history == 10


def test_a_folder_of_grids_needs_no_option(write):
    for name, length in (("June 2024", 30), ("July 2024", 31)):
        file = write(
            f"all/{name}.csv", "\n".join(",".join(str(c or "") for c in row) for row in month(name, length))
        )
    examples = read_examples(file.parent, DataOptions(), parse_model(HEAD))
    assert [(example.id, days(example).history) for example in examples] == [
        ("July 2024", 14),
        ("June 2024", 0),
    ]


@pytest.mark.parametrize("booked", ["", "AL", "D"])
@pytest.mark.parametrize("total", [0, '=COUNTIF(B3:B5,"D")'])
def test_the_totals_below_an_open_month_are_no_people(workbook, booked, total):
    plan = month("July 2024", 31, dict.fromkeys(TEAM, "......."))
    plan[2][5] = booked or None
    totals = [[], ["D", *[total] * 31], ["N", *[total] * 31]]
    assert people(read(workbook({"July": plan + totals}), 'objects shift: "D"')) == list(TEAM)
    examples = read(workbook({"June": month("June 2024", 30), "July": plan + totals}))
    assert [list(x.instance.sets["person"].labels) for x in examples.unplanned] == [list(TEAM)]


def test_numbered_shifts_that_count_upwards_do_not_unseat_the_day_numbers():
    title, header, *body = month("July 2024", 31, {"Asha": "0123000", "Bram": "0001230", "Cleo": "2300011"})
    weekdays = [None, *(f"{date(2024, 7, day):%a}" for day in header[1:])]
    assert people(read([title, weekdays, header, *body], off="0")) == list(TEAM)


def test_a_rare_code_that_learned_rules_do_not_know_is_an_absence():
    grid = month("July 2024", 31)
    grid[2][5] = grid[2][6] = "TR"
    assert read(grid, 'objects shift: "D", "N"\nread: layout = "grid"').away == ("TR",)
    assert read(grid, 'objects shift: "D", "N"').away == ()


@pytest.mark.parametrize("spell", [int, "{:02}/07".format, lambda day: f"{date(2024, 7, day):%a} {day}"])
def test_a_month_may_run_down_beside_people_with_ids(spell):
    team = {f"N{n:02}": "DN.DD.N"[n:] + "DN.DD.N"[:n] for n in range(1, 7)}
    title, (corner, *numbers), *body = month("July 2024", 31, team)
    turned = [list(column) for column in zip([corner, *map(spell, numbers)], *body, strict=True)]
    assert people(read([title, *turned])) == list(team)


@pytest.mark.parametrize("corner", ["Name", None])
def test_thirty_numbered_people_are_no_month(corner):
    grid = rows(dict.fromkeys(range(1, 31), "DN.DD.N"), range(1, 8))
    assert people(read([[corner, *grid[0][1:]], *grid[1:]])) == list(range(1, 31))


def test_a_numbered_shift_on_an_open_month_is_no_total(workbook):
    team = {"Asha": "1122..1", "Bram": "22..11.", "Cleo": "..11222"}
    plan = month("July 2024", 31, dict.fromkeys(team, "......."))
    plan[2][3:6], plan[3][3:6], plan[4][9] = ["AL"] * 3, ["AL"] * 3, 2
    (july,) = read(workbook({"June": month("June 2024", 30, team), "July": plan})).unplanned
    assert decided(july) == [("Cleo", date(2024, 7, 9), 2)]


def test_a_legend_whose_meaning_is_a_word_for_leave_is_nobody():
    grid = [*rows({**TEAM, "Dirk": "UU.DDN."}), [], ["U", "annual leave"]]
    assert people(read(grid)) == [*TEAM, "Dirk"]


def test_staff_numbers_under_the_title_name_are_the_names_and_roles_are_not():
    header, *body = rows()
    numbered = [[701 + 9 * at, ("RN", "HCA")[at % 2], *codes] for at, (_, *codes) in enumerate(body)]
    assert people(read([["Name", "Role", *header[1:]], *numbered])) == [701, 710, 719]


def test_a_group_without_any_leave_is_part_of_an_open_month():
    header = month("July 2024", 31)[1]
    nurses = [["Nurses:"], ["Asha", 6, "AL", "AL"], ["Bram", 5]]
    carers = [["Carers:"], ["Cleo", 2], ["Dirk", 3], ["Emma", 2], ["Finn", 2]]
    examples = read([["Name", "Band", *header[1:]], *nurses, [], *carers], 'objects shift: "D"')
    assert people(examples) == ["Asha", "Bram", "Cleo", "Dirk", "Emma", "Finn"]


@pytest.mark.parametrize(
    ("title", "is_reshuffled", "weeks", "linked"),
    [
        ("senior", False, (0, 1, 2, 3), 3),
        ("senior", True, (0, 1, 2, 3), 0),
        ("hours", True, (0, 1, 2, 3), 3),
        ("hours", True, (0, 1, 9, 20), 0),
    ],
)
def test_namesakes_with_other_facts_are_not_one_anothers_history(title, is_reshuffled, weeks, linked):
    values = (False, True) if title == "senior" else (20, 40)
    staff = [
        {"example": f"w{week}", "who": f"n{n}", title: values[n >> (at % 3 * is_reshuffled) & 1]}
        for at, week in enumerate(weeks)
        for n in range(8)
    ]
    shifts = [
        {"example": f"w{week}", "who": f"n{n}", "day": day + timedelta(7 * week)}
        for week in weeks
        for n, day in enumerate(WEEK)
    ]
    examples = read_examples({"solutions": shifts, "who": staff})
    assert sum(days(example).history > 0 for example in examples) == linked
