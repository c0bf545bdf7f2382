"""Rosters as people keep them: odd cells and rows, months, absences, history, and the plan written back."""

import random
from dataclasses import replace
from datetime import date, timedelta

import pytest
from openpyxl import load_workbook
from openpyxl.styles import PatternFill

import unwritten
from unwritten.errors import InputError
from unwritten.io.history import renewed
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples
from unwritten.io.write import decided, write_examples
from unwritten.io.write_grid import settled
from unwritten.rules.parser import parse_model

HEAD = "unwritten 1\ndecide works(person, day, shift)\n"
WEEK = [date(2024, 9, 2) + timedelta(n) for n in range(7)]
TEAM = {"Asha": "DDNN..D", "Bram": "NN..DD.", "Cleo": "..DDNNN"}


def read(source, rules=None, **options):
    return read_examples(source, DataOptions(layout="grid", **options), rules and parse_model(HEAD + rules))


def rows(team=TEAM, days=WEEK):
    return [
        ["Name", *days],
        *([name, *(c.strip(".") or None for c in codes)] for name, codes in team.items()),
    ]


def month(title, length, team=TEAM, before=()):
    repeated = {name: (codes * 6)[: length + len(before)] for name, codes in team.items()}
    return [[title], *rows(repeated, [*before, *range(1, length + 1)])]


def people(examples):
    return list(examples.items[0].instance.sets["person"].labels)


def days(example):
    return example.instance.sets["day"]


def changed(examples, *decisions, at=0):
    """With each of these decisions the other way."""
    example = examples.items[at]
    example = replace(example, values=example.values.copy())
    sets = [example.instance.sets[one.set].labels for one in examples.decisions[0].dimensions]
    for decision in decisions:
        example.tensor(examples.decisions[0])[*map(tuple.index, sets, decision)] ^= True
    return replace(examples, items=(example,))


@pytest.mark.parametrize(
    ("row", "column", "cell", "message"),
    [
        (2, 3, "#REF!", "D3 holds the error #REF!"),
        (1, 5, "=B2", "F2 holds the formula =B2"),
        (0, 7, "=G1+1", "H1 holds the formula"),
        (3, 0, "=Staff!A3", "A4 holds the formula"),
        (0, 7, None, "column H holds codes"),
    ],
)
def test_a_cell_without_a_value_is_refused_where_it_is_needed(workbook, row, column, cell, message):
    sheet = rows()
    sheet[row][column] = cell
    with pytest.raises(InputError, match=message):
        read(workbook({"s": sheet}))


def test_an_error_saved_as_text_is_refused():
    with pytest.raises(InputError, match="B5 holds the error #N/A"):
        read([*rows(), ["Dag", "#N/A"]])


def test_a_sheet_of_codes_whose_days_cannot_be_read_is_not_left_out(workbook):
    with pytest.raises(InputError, match='"b": B1 holds the formula'):
        read(workbook({"a": rows(), "b": rows(days=["=a!B1+7"] * 7)}))


def test_totals_that_are_not_worked_out_are_left_out_by_name(workbook):
    sheet = [[*row, total] for row, total in zip(rows(), ["Shifts", *["=COUNTA(B2:H2)"] * 3], strict=True)]
    examples = read(workbook({"s": [*sheet, ["Days", *['=COUNTIF(B2:B4,"D")'] * 7]]}))
    assert people(examples) == list(TEAM)
    assert 'Left out: line 5 ("Days"). Left out beside the codes: column I.' in examples.notes[0]


def test_a_hidden_row_is_read_if_it_has_codes_and_named_either_way(workbook):
    path = workbook({"s": rows({"Abel": "", **TEAM})})
    book = load_workbook(path)
    book.active.row_dimensions[2].hidden = book.active.row_dimensions[4].hidden = True
    book.save(path)
    assert people(examples := read(path)) == list(TEAM)
    assert 'Hidden, but read: line 4 ("Bram"). Left out: line 2 ("Abel")' in examples.notes[0]


@pytest.mark.parametrize("name", ["Summa", "Mean", "Sum Yi", "Holiday", "Key"])
@pytest.mark.parametrize("digits", [{}, {ord("D"): "1", ord("N"): "2"}])
def test_a_person_may_be_called_like_a_total(name, digits):
    team = {who: codes.translate(digits) for who, codes in (TEAM | {name: "D.N.DDN"}).items()}
    assert people(read(rows(team))) == list(team)


@pytest.mark.parametrize(
    ("last", "is_person"),
    [
        (["Checked by", "RB"], False),
        (["Prepared by:"], False),
        (["Anmerkung", "", "Fortbildung", "", "Fortbildung"], False),
        (["Opmerkingen", "", "ruil"], False),
        (["Dag", "", "AL"], True),
        (["Dag", "", "TR"], True),
        (["Visa", "RB"], False),
        (["Cover", "", "Asha"], False),
        (["Suma"], True),
    ],
)
def test_a_last_row_is_a_person_or_a_remark(last, is_person):
    assert people(read([*rows(), last])) == [*TEAM, *last[:is_person]]


def test_two_rows_of_one_person_add_up():
    examples = read([*rows(), ["ASHA", "N", "", "", "", "D"]])
    own = [(day.day, shift) for who, day, shift in decided(examples.items[0]) if who == "Asha"]
    assert own == [(2, "D"), (2, "N"), (3, "D"), (4, "N"), (5, "N"), (6, "D"), (8, "D")]


@pytest.mark.parametrize("turn", [list, lambda sheet: [list(row) for row in zip(*sheet, strict=True)]])
@pytest.mark.parametrize("columns", ["", "day,duty,person"])
def test_cells_may_hold_people(turn, columns, write, tmp_path):
    sundays = [date(2024, 9, 1) + timedelta(7 * n) for n in range(5)]
    crew = ["Asha", "Bram", "Cleo", "Dag", "Eve"]
    sheet = [
        ["", *sundays],
        *([duty, *crew[at:], *crew[:at]] for at, duty in enumerate(["Door", "Tea", "Music"])),
    ]
    path = write("rota.csv", "".join(",".join(map(str, row)) + "\n" for row in turn(sheet)))
    model = parse_model("unwritten 1\ndecide serves(day, duty, person)")
    examples = read_examples(path, DataOptions(columns=columns), model)
    assert (sundays[1], "Tea", "Cleo") in decided(examples.items[0])
    mended = changed(examples, (sundays[1], "Tea", "Cleo"), (sundays[1], "Tea", "Eve"))
    write_examples(tmp_path / "out.xlsx", mended)
    assert decided(read_examples(tmp_path / "out.xlsx", model=model).items[0]) == decided(mended.items[0])


@pytest.mark.parametrize(
    ("title", "length", "first"),
    [
        ("Dienstplan Oktober 2024", 31, date(2024, 10, 1)),
        ("Turnos de febrero de 2024", 29, date(2024, 2, 1)),
        ("График: ноябрь 2024", 30, date(2024, 11, 1)),
        ("listopad 2024", 30, date(2024, 11, 1)),
        ("2024年6月", 30, date(2024, 6, 1)),
        ("Ward 7 May 2024, printed 20 April 2024", 31, date(2024, 5, 1)),
        ("Oct-24", 31, date(2024, 10, 1)),
        (date(2024, 6, 1), 30, date(2024, 6, 1)),
        ("May 2024", 10, date(2024, 5, 1)),
        ("Four weeks from 6 February 2023", 28, 1),
        ("June 2024", 31, 1),
        ("May", 31, 1),
    ],
)
def test_day_numbers_under_a_month_are_dates(title, length, first):
    assert days(read(month(title, length)).items[0]).labels[0] == first


def test_a_period_is_dated_across_two_months():
    examples = read([["December 2024 / January 2025"], *rows(days=[28, 29, 30, 31, 1, 2, 3])])
    assert days(examples.items[0]).labels[::6] == (date(2024, 12, 28), date(2025, 1, 3))


def test_days_that_a_month_lacks_may_stand_empty():
    sheet = month("June 2024", 30)
    sheet[1].append(31)
    assert days(read(sheet).items[0]).labels[-1] == date(2024, 6, 30)


def test_rules_that_count_the_days_keep_their_numbers():
    assert days(read(month("May 2024", 31), 'not works("Asha", 3, "D")').items[0]).labels[0] == 1


FULL = {"Asha": "DDNNXXD", "Bram": "NNXXDDX", "Cleo": "XUDDNNN"}


@pytest.mark.parametrize(
    ("team", "rules", "options", "ignored", "away"),
    [
        (FULL, None, {"off": "X,U"}, ("X",), ("U",)),
        (FULL, None, {"off": "X,U", "away": "X"}, ("U",), ("X",)),
        (FULL, None, {"off": "X,U", "away": ""}, ("X", "U"), ()),
        (FULL, 'ignore: "X", "U"', {}, ("X",), ("U",)),
        (FULL, 'ignore: "U"\naway: "X"', {}, ("U",), ("X",)),
        (TEAM | {"Dag": "XX....."}, None, {"off": "X"}, (), ("X",)),
        (TEAM | {"Dag": ["Sick", "Off"]}, None, {}, ("Off",), ("Sick",)),
        ({"Asha": "T......", "Bram": ""}, 'objects shift: "D"', {}, (), ("T",)),
    ],
)
def test_a_code_that_is_no_shift_is_an_absence_unless_it_marks_days_off(team, rules, options, ignored, away):
    examples = read(rows(team), rules, **options)
    assert (examples.ignored, examples.away) == (ignored, away)
    relation = examples.items[0].instance.relations.get("away")
    cells = [(i, j) for i, codes in enumerate(team.values()) for j, code in enumerate(codes) if code in away]
    assert list(relation.rows if away else relation or ()) == cells


def test_the_care_homes_absences_and_its_open_month_need_no_option(ward):
    examples = read(ward.parent / "care-home" / "rota.xlsx")
    assert (examples.away, len(examples)) == (("AL", "S"), 6)
    assert examples.items[0].instance.sets["shift"].labels == ("E", "L", "N")
    assert [(one.id, days(one).history) for one in examples.unplanned] == [("Jul 2025", 14)]


@pytest.mark.parametrize("year", [" 2024", ""])
def test_a_month_is_the_history_of_the_next(workbook, year):
    june = month(f"June{year}", 30, {"Dag": "D.D.D.D", "Cleo": "DDDDD..", "Asha": "NN..NNN"})
    may, june = read(workbook({"a": month(f"May{year}", 31), "b": june}))
    assert (days(may).history, days(june).history, len(days(june))) == (0, 14, 44)
    last = june.tensor(june.instance.decisions[0])[:, 13].tolist()
    assert last == [[False, False], [True, False], [False, True]]  # Dag is new, Cleo had D and Asha N
    assert len(decided(june)) == 17 + 22 + 22
    if year:
        assert days(june).attributes["week"].values[8:17] == (0, 1, 1, 1, 1, 1, 1, 1, 2)


@pytest.mark.parametrize("title", ["June 2024", "Ward 3"])
def test_days_that_are_carried_over_are_history(title):
    (june,) = read(month(title, 30, before=[30, 31]))
    assert (days(june).history, days(june).labels[2]) == (2, date(2024, 6, 1) if "June" in title else 1)
    assert june.instance.past[:4].tolist() == [1, 0, 1, 0]


def test_a_sheet_that_is_not_asked_for_is_still_history(workbook):
    path = workbook({"May": month("May 2024", 31), "June": month("June 2024", 30)})
    assert [days(one).history for one in read(path, sheets="June")] == [14]


def weeks(folder, *starts):
    lines = (
        f"w{at},{name},{WEEK[0] + timedelta(start + n)},{code}"
        for at, start in enumerate(starts)
        for name, codes in TEAM.items()
        for n, code in enumerate(codes[at % 2 :] + codes[: at % 2])
        if code != "."
    )
    return folder(solutions=" ".join(["example,person,day,shift", *lines]))


def test_history_reaches_through_several_examples_in_any_order_as_far_as_the_rules_look(folder):
    path = weeks(folder, 21, 0, 14, 7, 35)
    assert [days(one).history for one in read_examples(path)] == [14, 0, 14, 7, 0]
    model = parse_model(HEAD + "for p in person, d in day: count(works(p, d..d + 19, _)) <= 15")
    assert days(read_examples(path, model=model).items[0]).history == 20


def test_of_two_drafts_neither_is_history(folder):
    examples = read_examples(weeks(folder, 0, 0, 7))
    assert (days(examples.items[2]).history, "neither is its history" in examples.notes[-1]) == (0, True)


def test_a_repair_of_one_example_reaches_the_history_of_the_next(folder):
    examples = read_examples(weeks(folder, 0, 7))
    first, second = examples
    (mended,) = changed(examples, ("Bram", WEEK[6], "N"))
    new = renewed(second, first, mended)
    assert set(new.true(examples.decisions[0])) - set(second.true(examples.decisions[0])) == {
        ("Bram", WEEK[6], "N")
    }


def test_a_plan_keeps_filled_cells_and_marked_days_off():
    examples = read(
        rows({"Asha": "D.X....", "Bram": "U......"}), 'objects shift: "D", "N"\nignore: "X"\naway: "U"'
    )
    assert settled(examples.items[0]) == [0, 1, 4, 5]


def test_a_plan_goes_into_a_copy_of_the_whole_workbook(workbook, tmp_path):
    sheet = [["Rota"], *rows(FULL), ["Days", *(f'=COUNTIF({c}3:{c}5,"D")' for c in "BCDEFGH")]]
    path = workbook({"Phones": [["Asha", 123]], "Week": sheet})
    book = load_workbook(path)
    book["Week"]["F3"].fill = PatternFill("solid", start_color="FFFFFF00")
    book.save(path)
    mended = changed(read(path, off="X,U"), ("Asha", WEEK[0], "D"), ("Asha", WEEK[4], "N"))
    write_examples(tmp_path / "out.xlsx", mended)
    book = load_workbook(tmp_path / "out.xlsx")
    sheet[2][1], sheet[2][5] = "X", "N"
    assert [list(row) for row in book["Week"].values][2:] == sheet[2:]
    assert (book["Phones"]["B1"].value, book["Week"]["F3"].fill.start_color.rgb) == (123, "FFFFFF00")


@pytest.mark.parametrize("layout", ["codes", "merged", "ones", "two rows"])
@pytest.mark.parametrize("plans", [1, 2])
def test_a_changed_grid_is_read_back_as_it_was_changed(workbook, tmp_path, layout, plans):
    sheet = rows() + [["Asha", *[None] * 4, "D"]] * (layout == "two rows")
    if layout == "ones":
        ones = (
            [name, *(int(code == shift) for code in codes for shift in "DN")] for name, codes in TEAM.items()
        )
        sheet = [["", *(cell for day in WEEK for cell in (day, None))], ["", *"DN" * 7], *ones]
    examples = read(workbook({"s": sheet}, merge=["B2:C2"] * (layout == "merged")))
    mended = changed(examples, ("Asha", WEEK[0], "D"), ("Asha", WEEK[4], "D"), ("Bram", WEEK[0], "D"))
    write_examples(tmp_path / "out.xlsx", replace(mended, items=(*mended, *examples)[:plans]))
    back = read(tmp_path / "out.xlsx")
    assert list(map(decided, back)) == list(map(decided, (*mended, *examples)))[:plans]


def test_a_grid_from_a_text_file_keeps_its_name_and_its_leave(write, tmp_path):
    path = write("may.csv", "May 2024\nName,1,2,3,4,5\nAsha,AL,,,,\nBram,,,,,\n")
    examples = read(path, 'objects shift: "D"\naway: "AL"')
    write_examples(tmp_path / "out.xlsx", changed(examples, ("Bram", date(2024, 5, 1), "D")))
    cells = load_workbook(tmp_path / "out.xlsx")["may"]
    assert [cells[at].value for at in ("A1", "B2", "B3", "B4")] == ["May 2024", 1, "AL", "D"]


def test_a_solved_plan_can_be_checked_and_turned_into_a_frame(workbook):
    rules = unwritten.Rules.parse(HEAD + 'objects shift: "D"\nfor d in day: count(works(_, d, _)) = 1')
    solved = unwritten.solve(
        rules,
        workbook(
            {"next": rows({"Asha": "", "Bram": ""}), "last": rows(days=[day - timedelta(7) for day in WEEK])}
        ),
    )
    assert [one.valid for one in unwritten.check(rules, solved)] == [True]
    frame = solved.to_frame()
    assert (list(frame.columns), sorted(frame["day"])) == (["example", "person", "day", "shift"], WEEK)


@pytest.mark.parametrize("seed", range(60))
def test_a_month_that_is_nearly_empty_has_all_its_people(workbook, seed):
    chance = random.Random(seed)
    staff = ["Asha", "Bram", "Cleo", "Dag", "Eve", "Finn", "Gil"]
    is_described, is_grouped, is_alone = (chance.random() < 0.5 for _ in range(3))

    def sheet(start, codes):
        body = [[name, *["Aide"] * is_described, *codes()] for name in staff]
        body[3:3] = [[], *[["Upstairs"]] * (is_described or not is_alone)] * is_grouped
        days = [day + timedelta(start) for day in WEEK]
        return [["Who", *["Grade"] * is_described, *days], *body, [], ["Key"], ["D", "Days"], [], ["Signed"]]

    booked = [[], [], [], [], ["H"] * 7, [None, "H"], ["T"]]
    sheets = {"next": sheet(7, lambda: chance.choice(booked[: 4 + seed % 4]))}
    sheets |= {} if is_alone else {"last": sheet(0, lambda: chance.choices("DDH", k=7))}
    assert people(read(workbook(sheets), 'objects shift: "D"', sheets=",".join(sheets), off="H")) == staff


@pytest.mark.parametrize("at", range(4))
def test_days_may_run_down_any_column(at):
    columns = rows()[1:]
    columns.insert(at, rows()[0])
    examples = read([list(row) for row in zip(*columns, strict=True)])
    assert decided(examples.items[0]) == decided(read(rows()).items[0])


@pytest.mark.parametrize("both", ["D/N", "D + N", "D\nN", "D & N"])
def test_two_codes_may_share_a_cell(both):
    assert [row[2] for row in decided(read([*rows(), ["Dag", both]]).items[0])[-2:]] == ["D", "N"]


@pytest.mark.parametrize("mark", ["x", "L"])
def test_in_a_full_grid_whoever_is_left_over_is_off(mark):
    chance = random.Random(0)
    columns = [
        chance.sample(["M", "M", "T", "T", mark, mark, chance.choice([mark, mark, "V"])], 7)
        for _ in range(28)
    ]
    team = dict(zip("abcdefg", zip(*columns, strict=True), strict=True))
    examples = read(rows(team, range(1, 29)))
    assert (examples.ignored, examples.away) == ((mark,), ("V",))


def test_names_with_a_slash_between_them_are_two_people():
    sheet = [["Shift", *WEEK[:3]], ["Day", "Dr Wu / Dr Lind", "Dr Wu", "Dr Ode"]]
    assert people(read(sheet)) == ["Dr Lind", "Dr Ode", "Dr Wu"]


def test_days_off_are_marked_as_on_the_other_sheets(workbook, tmp_path):
    later = [day + timedelta(7) for day in WEEK]
    examples = read(workbook({"a": rows(FULL), "b": rows(dict.fromkeys(FULL, ""), later)}), off="X,U")
    plan = changed(replace(examples, items=examples.unplanned), ("Asha", later[1], "N"))
    write_examples(tmp_path / "out.xlsx", plan)
    assert [cell.value for cell in load_workbook(tmp_path / "out.xlsx")["b"][2]] == ["Asha", *"XNXXXXX"]


def test_a_total_before_the_days_is_left_out_until_it_is_worked_out(workbook):
    sheet = [[name, "=COUNTA(C2:I2)" if name in TEAM else "Worked", *codes] for name, *codes in rows()]
    assert "Left out beside the codes: column B." in read(workbook({"s": sheet})).notes[0]


def test_examples_that_overlap_in_time_are_samples_without_history(folder):
    assert [days(one).history for one in read_examples(weeks(folder, 0, 7, 10))] == [0, 0, 0]


def test_one_row_of_words_does_not_make_numbered_shifts_totals():
    team = {name: codes.translate({ord("D"): "1", ord("N"): "2"}) for name, codes in TEAM.items()}
    assert people(read(rows(team | {"Dag": ["Course"] * 6}))) == [*team, "Dag"]
