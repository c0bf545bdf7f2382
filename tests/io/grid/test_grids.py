import random
from datetime import date, timedelta

import pytest

from unwritten.errors import InputError
from unwritten.io.history import without_history
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples

STAFF = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
MARCH = [date(2025, 3, 1) + timedelta(n) for n in range(31)]  # from a Saturday
WEEK = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]


def read(source, **options):
    return read_examples(source, DataOptions(layout="grid", **options))


def roster(days=31, codes=("E", "L", "N", ""), seed=0):
    chance = random.Random(seed)
    return [[name, *chance.choices(codes, k=days)] for name in STAFF]


def shown(examples, at=0):
    """An example as the rows of a clean grid."""
    example = without_history(examples.items[at])
    people, _, shifts = (example.instance.sets[d.set].labels for d in examples.decisions[0].dimensions)
    return [
        [name, *(",".join(str(shifts[s]) for s in day.nonzero()[0]) for day in days)]
        for name, days in zip(people, example.tensor(examples.decisions[0]), strict=True)
    ]


def days_of(examples, at=0):
    days = examples.items[at].instance.sets["day"]
    return {"day": days.labels} | {name: column.values for name, column in days.attributes.items()}


def counts(rows, code):
    return [sum(row[day] == code for row in rows) for day in range(1, len(rows[0]))]


@pytest.mark.parametrize(
    ("name", "shape", "code", "daily"),
    [
        ("ward-2shift", (30, 30, 6), "★", {4}),
        ("ward-2shift-whole-sheet", (30, 30, 6), "長", {4}),
        ("ward-3shift", (25, 31, 7), "深", {3}),
        ("ward-34-staff", (34, 31, 15), "夜", {2}),
        ("care-home", (48, 28, 12), "深２", {5}),
        ("factory-4groups-3shifts", (100, 31, 6), "3", set(range(17, 26))),
        ("countor-example", (12, 7, 3), "S0", {1, 2, 3}),
    ],
)
def test_published_rosters_read_as_they_are(shared, name, shape, code, daily):
    examples = read(shared / "roster-grids" / f"{name}.csv", away="")
    assert without_history(examples.items[0]).instance.shape(examples.decisions[0])[:2] == shape[:2]
    assert set(counts(shown(examples), code)) <= daily


def test_a_workbook_with_a_sheet_per_month_and_everything_around_the_grid(workbook):
    def sheet(days, rows):
        return [
            ["Ward 7 rota"],
            [],
            ["No.", "Name", "Grade", *(f"Week {day.isocalendar().week}" for day in days), "Nights"],
            [None, None, None, *days],
            [None, None, None, *(WEEK[day.weekday()] for day in days)],
            *([n + 1, name, 5 + n % 2, *codes, codes.count("N")] for n, (name, *codes) in enumerate(rows)),
            [],
            [None, "Earlies", None, *counts(rows, "E")],
            [None, "N", None, *counts(rows, "N")],
            [],
            [None, "Legend"],
            [None, "E", None, "Early, 07:00 to 15:00"],
            [None, None, None, "L", "Late", None, "N", "Night"],
            [None, "Signed: the ward manager"],
        ]

    april = [day + timedelta(31) for day in MARCH[:30]]
    march_rows, april_rows = roster(), roster(30, "EL", seed=1)[:5]
    sheets = {"March": sheet(MARCH, march_rows), "April": sheet(april, april_rows), "Codes": [["E", "Early"]]}
    examples = read(workbook(sheets, merge=["A1:Z1", "A3:A5", "B3:B5", "C3:C5"]))
    assert [example.id for example in examples] == ["March", "April"]
    assert (shown(examples, 0), shown(examples, 1)) == (march_rows, april_rows)
    assert list(examples.items[0].instance.sets["person"].attributes) == ["grade"]
    assert examples.items[1].instance.sets["shift"].labels == ("E", "L", "N")
    assert days_of(examples)["weekend"][:3] == (True, True, False)
    assert any("6 people by 31 days" in note for note in examples.notes)
    assert any('"Codes"' in note for note in examples.notes)


@pytest.mark.parametrize(
    "spell",
    [
        "%Y-%m-%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%a %d %b %Y",
        "%a %d",
        "%d %a",
        "%a\n%d/%m",
        "%Y年%m月%d日",
    ],
)
def test_days_may_be_spelled_in_many_ways(spell):
    examples = read([["", *(day.strftime(spell) for day in MARCH)], *roster()])
    assert shown(examples) == roster()
    assert days_of(examples)["weekday"][:3] == ("Sat", "Sun", "Mon")


@pytest.mark.parametrize("spell", ["%d", "%d.%m.", "%m/%d", "%d-%b", "%b %d", "%d日"])
def test_days_without_a_year_are_dated_by_a_title(spell):
    examples = read([["Rota, March 2025"], ["Name", *(day.strftime(spell) for day in MARCH)], *roster()])
    assert days_of(examples)["day"] == tuple(MARCH)
    assert days_of(examples)["weekday"][0] == "Sat"


@pytest.mark.parametrize(
    "names",
    [
        "M T W T F S S",
        "Mo Di Mi Do Fr Sa So",
        "lun. mar. mer. jeu. ven. sam. dim.",
        "L M X J V S D",
        "Пн Вт Ср Чт Пт Сб Вс",
        "周一 周二 周三 周四 周五 周六 周日",
        "월 화 수 목 금 토 일",
        "Pzt Sal Çar Per Cum Cmt Paz",
        "Δευ Τρί Τετ Πέμ Παρ Σάβ Κυρ",
        "T2 T3 T4 T5 T6 T7 CN",
    ],
)
def test_a_row_of_weekdays_gives_the_weekend(names):
    examples = read([["", *(names.split()[day.weekday()] for day in MARCH)], ["", *range(1, 32)], *roster()])
    assert shown(examples) == roster()
    assert days_of(examples)["weekend"] == tuple(day.weekday() >= 5 for day in MARCH)
    assert days_of(examples)["week"][:3] == (1, 1, 2)


def test_weekdays_in_an_unknown_language_give_no_weekend():
    names = ["Elenya", "Anarya", "Isilya", "Alduya", "Menelya", "Valanya", "Tarion"]
    examples = read([["", *range(1, 15)], ["", *names * 2], *roster(14)])
    assert days_of(examples) == {
        "day": tuple(range(1, 15)),
        "weekday": tuple(names * 2),
        "week": (1,) * 7 + (2,) * 7,
    }


def test_weekdays_alone_are_enough():
    assert days_of(read([["", *WEEK], *roster(7)]))["day"] == tuple(WEEK)
    examples = read([["", "Week 1", *[""] * 4, "Week 2"], ["", *WEEK[:5] * 2], *roster(10, "123")])
    assert shown(examples) == roster(10, "123")
    assert days_of(examples)["day"] == (1, 2, 3, 4, 5, 8, 9, 10, 11, 12)


def test_days_of_other_months_are_no_part_of_it_unless_a_range_includes_them():
    rows = [["", 27, 28, *range(1, 32), 1], *roster(34)]
    assert shown(read(rows)) == [[row[0], *row[3:-1]] for row in roster(34)]
    assert (
        "Carried over, as history: columns B to C. Left out beside the codes: column AI."
        in read(rows).notes[0]
    )
    assert shown(read(rows, grid_range="B2:AI7")) == roster(34)


def test_a_period_across_two_months_is_kept_whole():
    examples = read([["", *range(16, 31), *range(1, 16)], *roster(30)])
    assert (shown(examples), days_of(examples)["day"]) == (roster(30), tuple(range(1, 31)))


def test_totals_between_the_weeks_are_no_days():
    rows = [[*row[:8], 5, *row[8:], 4] for row in roster(14)]
    assert shown(read([["", *range(1, 8), "Sum", *range(8, 15), "Sum"], *rows])) == roster(14)


def test_totals_are_told_from_codes_that_are_numbers():
    rows = roster(codes=("1", "2", "3", ""))
    totals = [[f"Schicht {code}", *counts(rows, code)] for code in "123"]
    assert shown(read([["", *range(1, 32)], *rows, *totals])) == rows


def test_a_person_without_shifts_or_with_a_code_of_their_own_is_a_person():
    rows = roster(14)
    rows[2][1:], rows[4][1:], rows[5][1:] = [""] * 14, [""] * 13 + ["Course"], ["Maternity leave"] * 14
    assert shown(read([["", *range(1, 15)], *rows], away="")) == rows


def test_headings_over_groups_become_an_attribute(workbook):
    rows = roster(14)
    sheet = [["", *range(1, 15)], ["Nurses"], *rows[:3], ["Aides"], *rows[3:]]
    examples = read(workbook({"s": sheet}, merge=["A2:O2", "A6:O6"]))
    assert shown(examples) == rows
    assert (
        examples.items[0].instance.sets["person"].attributes["section"].values
        == ("Nurses",) * 3 + ("Aides",) * 3
    )


def test_a_merged_code_covers_its_days(workbook):
    examples = read(
        workbook({"s": [["", 1, 2, 3, 4], ["Ann", "E", "AL"], ["Bo", "L", "E", "E", "L"]]}, merge=["C2:E2"]),
        away="",
    )
    assert shown(examples)[0] == ["Ann", "E", "AL", "AL", "AL"]


def test_cells_hold_several_codes_or_one_that_means_off():
    rows = [["", 1, 2, 3, 4], ["Ann", "E, L", "Off", "A/L", "E"], ["Bo", "E+L", "L", "-", "E"]]
    assert shown(read(rows, off=("off", "-"))) == [
        ["Ann", "E,L", "", "A/L", "E"],
        ["Bo", "E,L", "L", "", "E"],
    ]


@pytest.mark.parametrize("days", [MARCH[:5], WEEK[:5], range(1, 6)])
def test_ones_under_days_and_shifts_are_decisions(days):
    rows = roster(5, ("E", "L", ""))
    ones = [[name, *(int(code == shift) for code in codes for shift in "EL")] for name, *codes in rows]
    header = [["", *(cell for day in days for cell in (day, ""))], ["", *"EL" * 5, "Total"]]
    assert shown(read([*header, *ones, ["Cover", *counts(ones, 1)]])) == rows


@pytest.mark.parametrize("weeks", [(MARCH[2:9], MARCH[9:16]), (WEEK, WEEK), (range(1, 8), range(8, 15))])
def test_weeks_below_one_another_are_one_example(weeks):
    rows = roster(14)
    examples = read(
        [["", *weeks[0]], *(r[:8] for r in rows), [], ["", *weeks[1]], *([r[0], *r[8:]] for r in rows)]
    )
    assert (len(examples), shown(examples)) == (1, rows)
    assert days_of(examples).get("week") in (None, (1,) * 7 + (2,) * 7)


def test_months_below_one_another_are_separate_examples():
    examples = read(
        [["March"], ["", *range(1, 32)], *roster(), [], ["April"], ["", *range(1, 31)], *roster(30, seed=1)]
    )
    assert (shown(examples, 0), shown(examples, 1)) == (roster(), roster(30, seed=1))


def test_a_header_that_is_repeated_for_more_people_is_one_example():
    header, rows = ["Name", *range(1, 32)], roster()
    assert shown(read([header, *rows[:3], header, *rows[3:]])) == rows


def test_an_empty_grid_is_yet_to_be_solved(folder):
    examples = read([["Name", *MARCH], *([name] for name in STAFF)], facts=folder(shift="shift E L"))
    assert not examples.solved
    assert examples.items[0].instance.shape(examples.decisions[0]) == (6, 31, 2)


def test_facts_describe_the_people_of_each_sheet(workbook, folder):
    facts = folder(nurse="nurse,hours Bo,30 Ann,40 Cy,20", leave="example,nurse,day May,Ann,2")
    sheets = {"May": [["", 1, 2, 3], ["Ann", "E", "", "L"]], "June": [["", 1, 2, 3], ["Bo", "E", "E", "L"]]}
    may, june = read(workbook(sheets), facts=facts, columns=("nurse", "day", "shift")).instances
    assert (may.sets["nurse"].attributes["hours"].values, may.relations["leave"].rows) == ((40,), ((0, 1),))
    assert (june.sets["nurse"].labels, june.relations["leave"].rows) == (("Bo",), ())


def test_a_range_settles_a_grid_whose_days_follow_no_order():
    rows = [["", "Opening", "Gala", "Finale"], *roster(3)]
    with pytest.raises(InputError, match="--grid-range"):
        read(rows)
    assert shown(read(rows, grid_range="B2:D7")) == roster(3)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["", *range(1, 8)], *roster(7), roster(7)[0]], 'line 8: "Ann" in column A is also on line 2'),
        ([["", *range(1, 8)], *roster(7), ["", *"ELELELE"]], "line 8: the row has codes but no name"),
        ([["", 1, 2, 3, 4, "5x", 6, 7], *roster(7, "EL")], "column F holds codes"),
        ([["Date", "Who", "Code"], *([day, who, "E"] for day in MARCH for who in STAFF)], "--layout list"),
    ],
)
def test_a_grid_that_could_be_misread_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read(rows)


def test_codes_that_count_upwards_are_no_header():
    rows = [[name, *(str((at + day) % 7 + 1) for day in range(7))] for at, name in enumerate(STAFF)]
    assert shown(read([["", *range(1, 8)], *rows])) == rows
    assert shown(read([["", *WEEK], *rows])) == rows


def test_a_right_to_left_workplace_has_its_own_weekend():
    names = ["الأحد", "الاثنين", "الثلاثاء", "الأربعاء", "الخميس", "الجمعة", "السبت"]
    examples = read([["الاسم", *"١٢٣٤٥٦٧"], ["", *names], *roster(7, "صمل")])
    assert shown(examples) == roster(7, "صمل")
    assert days_of(examples)["weekend"] == (False,) * 5 + (True, True)


@pytest.mark.parametrize("seed", range(150))
def test_what_stands_around_a_grid_changes_nothing(seed):
    chance = random.Random(seed)
    codes = chance.choice(
        [("F", "S", "N", ""), "早遅夜明", ("1", "2", "3", "Z"), ("7-15", "15-23", ""), ("D", "", "", "")]
    )
    days = MARCH[: chance.choice([7, 14, 28, 31])]
    rows = roster(len(days), codes, seed)
    rows[-1][1] = codes[0]

    def perhaps(*lines):
        return list(lines) * chance.randrange(2)

    header = [
        [
            "Wer",
            "Stelle",
            *chance.choice([days, [day.day for day in days], [f"{day:%d.%m.}" for day in days]]),
            "Std",
        ],
        *perhaps(["", "", *(["Mo", "Di", "Mi", "Do", "Fr", "Sa", "So"][day.weekday()] for day in days)]),
    ]
    chance.shuffle(header)
    sheet = [
        *perhaps(["Dienstplan Station 3", "", "Stand: 20.02.2025"], []),
        *perhaps(["", "", *(f"KW {day.isocalendar().week}" for day in days)]),
        *header,
        *perhaps(["", "", "", "Feiertag"]),
        *([name, chance.choice(["50%", "100%"]), *cells, 150.5] for name, *cells in rows),
        *perhaps([]),
        *perhaps(*([f"Besetzung {code}", "", *counts(rows, code)] for code in codes[:2] if code)),
        *perhaps([], ["Legende"], [codes[0], "", "Frühdienst"], ["", "", f"{codes[0]} = früh", "U = Urlaub"]),
        *perhaps([], ["Erstellt von der Leitung"]),
    ]
    margin = perhaps("")
    assert shown(read([margin + row for row in sheet], away="")) == rows


def test_the_ward_reads_the_same_as_a_workbook_of_grids(ward, workbook, content):
    year = read_examples(ward / "year")
    sheets = {e.id: [["Nurse", *range(1, 29)], *shown(year, at)] for at, e in enumerate(year)}
    grids = read(workbook(sheets), facts=ward / "year", columns=("nurse", "day", "shift"))
    assert content(grids) == content(year)


@pytest.mark.parametrize("cells", [["OK"] * 7, [*STAFF, "Ann"], ["2/1/1", "3/1/0"] * 3, ["37:30"] * 7])
def test_a_row_about_the_days_is_no_person(cells):
    assert shown(read([["", *range(1, 8)], *roster(7), ["Other", *cells]])) == roster(7)


def test_titles_may_stand_below_the_days():
    examples = read(
        [["", "", *range(1, 8)], ["Wer", "Team"], *([name, "A", *codes] for name, *codes in roster(7))]
    )
    assert shown(examples) == roster(7)
    assert list(examples.items[0].instance.sets["person"].attributes) == ["team"]


def turned(rows):
    return [list(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize(
    "header",
    [
        [["Date", *MARCH]],
        [["Day", *range(1, 32)]],
        [["", *(day.strftime("%a %d") for day in MARCH)]],
        [["Date", *MARCH], ["", *(day.strftime("%a") for day in MARCH)]],
        [["Weekday", *(day.strftime("%A") for day in MARCH)], ["Date", *MARCH]],
    ],
)
def test_days_may_run_down_with_people_across(header):
    rows = roster()
    sheet = [["Ward 7"], [], *turned([*header, *rows, ["Total", *counts(rows, "E")]])]
    sheet.append(["Nights", *[""] * (len(header) - 1), *(row.count("N") for row in rows)])
    assert shown(read(sheet)) == rows


def test_rows_under_the_names_are_attributes_where_days_run_down():
    rows = [[name, 5 + i % 2, *codes] for i, (name, *codes) in enumerate(roster())]
    examples = read(turned([["Name", "Grade", *MARCH], *rows]))
    assert examples.items[0].instance.sets["person"].attributes["grade"].values == (5, 6) * 3
    assert "Names are in line 1, days in column A, codes in B3:G33" in examples.notes[0]


def test_a_range_names_the_sheets_own_cells_where_days_run_down():
    rows = roster()
    examples = read(turned([["Date", *MARCH], *rows]), grid_range="B2:C8")
    assert shown(examples) == [row[:8] for row in rows[:2]]


def test_numbered_people_are_not_taken_for_days():
    rows = [[number, *codes] for number, (_, *codes) in enumerate(roster() * 2, 1)]
    assert shown(read([["No", *range(1, 32)], *rows])) == rows


def test_sheets_that_are_read_alike_share_a_note(workbook):
    sheets = {
        name: [["", *range(1, days + 1)], *roster(days)] for name, days in (("A", 31), ("B", 28), ("C", 30))
    }
    sheets["C"].append(["Total", *counts(roster(30), "E")])
    first, alike, other = read(workbook(sheets)).notes
    assert "6 people by 31 days" in first
    assert alike.endswith('Read in the same way: "B" (6 by 28).')
    assert 'Left out: line 8 ("Total")' in other


def test_only_a_stranger_on_the_examples_own_days_earns_a_note(folder):
    facts = folder(leave="person,day Zoe,2025-01-05 Anne,2025-03-02 Bo,2025-03-03")
    notes = read([["", *MARCH], *roster()], facts=facts).notes
    assert notes[-1].endswith('no example has "Anne"; those rows are left out.')
