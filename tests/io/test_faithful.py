"""Nothing is dropped in silence, and a name stays as it was written."""

import random
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from babel.dates import format_date

from unwritten.errors import InputError
from unwritten.io.cells import Area, read_sheets, spell
from unwritten.io.conventions import Conventions
from unwritten.io.options import DataOptions
from unwritten.io.read import read_decisions, read_examples
from unwritten.rules.parser import parse_model


def labels(cells, title="item", **options):
    rows = [{title: cell, "who": "Ann"} for cell in cells]
    return list(read_examples(rows, DataOptions(**options)).items[0].instance.sets[title].labels)


def attributes(**columns):
    items = [f"i{at}" for at in range(len(next(iter(columns.values()))))]
    examples = read_examples({"solutions": [{"item": "i0"}], "item": {"item": items, **columns}})
    return {name: list(x.values) for name, x in examples.items[0].instance.sets["item"].attributes.items()}


@pytest.mark.parametrize(
    "names",
    [
        ["003", "040", "500"],
        ["2.1", "2.2", "2.10"],
        ["1e3", "2e3"],
        ["+4411", "+4412"],
        ["1234567890123456780", "1234567890123456781"],
        ["07:00-12:00", "07:00-15:00", "21:00-07:00"],
        ["2025-05-01 07:00-12:00", "2025-05-01 21:00-07:00"],
        ["Gala 13/05/2025", "Match 13/05/2025"],
        ["26-27 Apr 2025", "3-4 May 2025"],
        ["23:50", "24:00", "25:10"],
    ],
)
def test_a_name_stays_as_it_was_written(names):
    assert list(map(spell, labels(names[::-1]))) == names


@pytest.mark.parametrize(
    "names",
    [
        ["30/12", "31/12", "1/1"],
        ["4/29", "4/30", "5/1"],
        ["29.4.", "30.4.", "1.5."],
        ["30 Apr", "1 May"],
        ["Mon", "Tue", "Wed", "Thu", "Fri"],
        ["Montag", "Dienstag", "Mittwoch"],
        ["Dec 2024", "Jan 2025"],
    ],
)
def test_days_that_are_only_names_are_in_calendar_order(names):
    assert labels(sorted(names), "day") == names


def test_padded_days_are_numbers_and_an_id_without_its_zeros_is_the_same_id(folder):
    examples = read_examples(folder(solutions="nurse,day 007,01 012,02", leave="nurse,day 7,2"))
    instance = examples.items[0].instance
    assert [x.labels for x in instance.sets.values()] == [("007", "012"), (1, 2)]
    assert instance.relations["leave"].rows == ((0, 1),)


@pytest.mark.parametrize("language", ["en", "de", "fr", "es", "it", "nl", "pl", "hr", "ru", "pt", "sv", "tr"])
def test_dates_are_read_with_months_in_any_language(language):
    days = sorted({date(2024, 1, 1) + timedelta(n) for n in random.Random(1).sample(range(700), 30)})
    for form in ("d MMMM y", "d MMM y", "EEEE, d MMMM y"):
        assert labels([format_date(day, form, language) for day in days]) == days


def test_a_short_year_may_come_first():
    cells = ["24-Jun-03", "24-Jun-04", "24-Jun-05"]
    assert labels(cells, date_order="ymd")[0] == date(2024, 6, 3)
    with pytest.raises(InputError, match="--date-order ymd for 2024-06-03"):
        labels(cells)


def test_clocks_know_about_durations_midnight_and_offsets():
    assert attributes(most=["38:30", "20:00"], hours=["7:30", "8"]) == {"hours": [7.5, 8], "most": [38.5, 20]}
    assert attributes(start=["21:00", "16:00"], end=["07:30", "24:00"])["end"] == [7.5, 24]
    assert attributes(start=[time(23), datetime(1900, 1, 1, 0, 30)])["start"] == [23, 24.5]
    early, late = attributes(at=["2025-03-30T00:00+01:00", "2025-03-30T07:00+02:00"])["at"]
    assert late - early == timedelta(hours=6)


def test_a_sheet_of_text_is_typed_under_its_own_conventions():
    texts = ["1.250", "2,5", "13/1/2025", "1/2/2025", "007", "8:30", "(4)", "8-9 May"]
    values = [1250, 2.5, date(2025, 1, 13), date(2025, 2, 1), "007", time(8, 30), -4, "8-9 May"]
    assert list(map(Conventions(texts, DataOptions()).value, texts)) == values


@pytest.mark.parametrize(("cell", "cause"), [("#REF!", "holds the error #REF!"), ("=B2", "no stored value")])
def test_a_cell_that_was_not_worked_out_is_refused_where_it_is_used(workbook, cell, cause):
    rows = [["nurse", "day", "note"], ["Ann", 1, cell], ["Bo", 2, "x"]]
    assert len(read_examples(workbook({"a": rows}), DataOptions(columns="nurse,day"))) == 1
    with pytest.raises(InputError, match=f"C2 .*{cause}"):
        read_examples(workbook({"a": rows}))
    with pytest.raises(InputError, match=f"C2 .*{cause}"):
        read_examples(workbook({"solutions": [["nurse"], ["Ann"]], "nurse": rows}))


def test_an_error_that_was_saved_as_text_is_refused(folder):
    with pytest.raises(InputError, match="line 3: nurse holds the error #N/A"):
        read_examples(folder(solutions="nurse,day Ann,1 #N/A,2"))


def test_an_open_document_has_merges_durations_and_hidden_rows(tmp_path):
    cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'.format
    spaces = " ".join(
        f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("office", "table", "text")
    )
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="a">'
            + "<table:table-row>"
            + cell('table:number-columns-spanned="2"', "E")
            + '<table:covered-table-cell/></table:table-row><table:table-row table:visibility="collapse">'
            + '<table:table-cell office:value-type="time" office:time-value="PT38H30M00S"/></table:table-row>'
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    (sheet,) = read_sheets(tmp_path / "a.ods")
    assert (sheet.merged, sheet.hidden_rows, sheet.cells()[1][1][0]) == ((Area(0, 0, 0, 1),), {1}, 38.5)


def test_a_row_of_units_is_no_example(write):
    examples = read_examples(write("a.csv", "mix,sand,water\n,kg,[l]\nA,3,4\nB,5,6\n"), DataOptions("table"))
    assert [e.values.tolist()[1:] for e in examples] == [[3, 4], [5, 6]]
    assert "line 2: units" in examples.notes[0]


def test_a_person_is_not_a_total(folder):
    examples = read_examples(folder(solutions="nurse Ann", nurse="nurse,hours Ann,30 Bo,20 Suma,35"))
    assert examples.items[0].instance.sets["nurse"].labels == ("Ann", "Bo", "Suma")


def test_a_decision_that_is_listed_twice_is_named(folder):
    assert "lines 2 and 4" in read_examples(folder(solutions="nurse,day Ann,1 Bo,1 Ann,1")).notes[0]


def test_an_id_in_two_letter_cases_is_one_example(folder):
    tables = {"solutions": "example,nurse may,Ann May,Bo", "nurse": "example,nurse MAY,Ann MAY,Bo"}
    assert [(e.id, e.values.sum()) for e in read_examples(folder(**tables))] == [("may", 2)]


def test_a_day_without_rows_is_a_day_unless_that_weekday_is_never_worked():
    days = [date(2025, 9, n) for n in (1, 2, 3, 4, 5, 8, 9, 10, 11, 12)]
    assert labels(days[:6] + days[7:], "day") == days
    assert labels([1, 2, 4, 5], "day") == [1, 2, 3, 4, 5]
    assert labels([1, 2, 4, 5], "room") == [1, 2, 4, 5]


WEEK = "nurse,day " + " ".join(f"Ann,2025-09-0{n}" for n in range(1, 6))


@pytest.mark.parametrize("titles", ["from,to", "start,end", "first_day,last_day", "von,bis", "z,a"])
@pytest.mark.parametrize("first", [date(2025, 9, 1), date(2025, 8, 20)])
def test_a_spell_is_two_dates_with_the_earlier_first(folder, titles, first):
    leave = read_examples(folder(solutions=WEEK, leave=f"nurse,{titles} Ann,{first},2025-09-02"))
    values = leave.items[0].instance.relations["leave"].values.values()
    assert [column.values for column in values] == [(first,), (date(2025, 9, 2),)]


def test_a_number_is_that_day_of_the_examples_own_month(folder, write):
    instance = read_examples(folder(solutions=WEEK, leave="nurse,day Ann,3")).items[0].instance
    assert instance.relations["leave"].rows == ((0, 2),)
    assert read_decisions(write("pin.csv", "nurse,day\nAnn,4\n"), instance).tolist() == [3]


@pytest.mark.parametrize(
    "leave",
    ["nurse,day Ann,2024-09-02", "nurse,day Smith,2025-09-02", "example,nurse,day Sep,Ann,2025-09-02"],
)
def test_facts_that_match_no_example_are_refused(folder, leave):
    roster, facts = folder(september=WEEK) / "september.csv", folder("facts", leave=leave)
    with pytest.raises(InputError, match="no row matches an example"):
        read_examples(roster, DataOptions(facts=facts))
    folder("facts", examples="example september")
    assert "left out" in read_examples(roster, DataOptions(facts=facts)).notes[-1]


def test_dates_in_facts_do_not_match_numbered_days(folder):
    with pytest.raises(InputError, match="has dates"):
        read_examples(folder(solutions="nurse,day Ann,1", leave="nurse,day Ann,2025-09-01"))


def test_the_rules_remember_options_for_what_new_data_leave_open(write):
    model = parse_model(
        'unwritten 1\ndecide a(day, who)\nread: columns = "day=On,who=By", date_order = "mdy"\n'
    )
    for cell, day in (("01/02/2025", date(2025, 1, 2)), ("13/02/2025", date(2025, 2, 13))):
        examples = read_examples(write("a.csv", f"By,Room,On\nAnn,x,{cell}\n"), model=model)
        assert examples.items[0].instance.sets["day"].labels == (day,)


@pytest.mark.parametrize("error", ["#¡VALOR!", "#NOM?", "#Н/Д", "#VERW!", "#ERROR!", "#DZIEL/0!"])
def test_an_error_is_known_in_any_language(error):
    with pytest.raises(InputError, match="holds the error"):
        labels(["mop", error])
    assert labels(["#12", "#red!"]) == ["#12", "#red!"]


@pytest.mark.parametrize(
    "cells",
    [
        ["7h 30min", "45 min", "40h"],
        ["7:30 h", "0:45 h", "40:00 h"],
        ["7 h 30", "0,75 h", "40 h"],
        ["PT7H30M", "PT0H45M", "PT40H"],
    ],
)
def test_a_length_of_time_is_a_number_of_hours(cells):
    assert attributes(paid=cells) == {"paid": [7.5, 0.75, 40]}


@pytest.mark.parametrize(
    ("starts", "ends"), [(["21.45", "13.00"], ["05.30", "21.45"]), (["2145", "1300"], ["0530", "2145"])]
)
def test_starts_and_ends_need_no_colon(starts, ends):
    assert attributes(begin=starts, finish=ends, price=starts) == {
        "begin": [time(21, 45), time(13)],
        "finish": [time(5, 30), time(21, 45)],
        "price": [*map(float, starts)],
    }


@pytest.mark.parametrize("names", [["2.10", "2.20", "3.15"], ["4.0", "4.1"], ["11-02-03", "11-02-04"]])
def test_a_room_is_no_number_and_no_date(names):
    assert labels(names, "room") == names


def test_a_size_is_a_number_and_so_is_a_data_frames_whole_id():
    assert labels(["0.50", "0.75"], "size") == [0.5, 0.75]
    assert labels(["1.0", "2.0"], "room") == [1, 2]


def test_days_in_other_spellings_are_in_calendar_order():
    assert labels(["1.5", "29.4", "30.4", "2.5"], "day") == ["29.4", "30.4", "1.5", "2.5"]
    assert labels(["20240501", "20240430"], "day") == [date(2024, 4, 30), date(2024, 5, 1)]


def test_a_weekday_that_no_row_has_is_named_and_does_not_turn_the_week():
    week = ["Mon", "Tue", "Thu", "Fri", "Sat", "Sun"]
    assert labels(week, "day") == week
    assert 'between "Tue" and "Thu"' in read_examples([{"day": day, "who": "Al"} for day in week]).notes[1]


def test_names_that_look_alike_are_one_or_are_named():
    assert labels(["D'Arcy", "D’Arcy", "D'Arcy"]) == ["D'Arcy"]
    examples = read_examples([{"who": name, "job": "mop"} for name in ("Zoë Lee", "Zoe Lee")])
    assert examples.notes == ('who "Zoë Lee" is kept apart from "Zoe Lee".',)


DATED = "who,day Al,2024-05-01 Al,2024-05-02 Bo,2024-05-03"


@pytest.mark.parametrize(
    ("solutions", "leave", "order"),
    [
        ("who,day Al,1 Al,2 Bo,3", "who,end,start Al,2,0", ["start", "end"]),
        ("who,day Al,1 Al,2 Bo,3", "who,bis,von Al,2,1", ["von", "bis"]),
        (DATED, "who,from,reason,to Al,2024-04-01,flu,2024-05-02", ["from", "to", "reason"]),
        (DATED, "who,a,b Al,2024-05-02T23:59,2024-04-01", ["b", "a"]),
    ],
)
def test_a_spell_comes_first_among_a_relations_values(folder, solutions, leave, order):
    examples = read_examples(folder(solutions=solutions, leave=leave))
    assert list(examples.items[0].instance.relations["leave"].values) == order


@pytest.mark.parametrize(
    ("last", "said"), [("", "lacks its start or its end"), ("2024-04-02", "ends before it starts")]
)
def test_a_spell_without_any_day_is_named(folder, last, said):
    leave = f"who,from,to Bo,2024-05-01,2024-05-02 Al,2024-05-01,{last}"
    assert any(f"line 3 {said}" in note for note in read_examples(folder(solutions=DATED, leave=leave)).notes)


def test_a_fact_at_some_time_of_a_day_is_about_that_day(folder):
    instance = read_examples(folder(solutions=DATED, dentist="who,day Bo,2024-05-02T09:30")).items[0].instance
    assert instance.relations["dentist"].rows == ((1, 1),)
    assert {*map(type, instance.sets["day"].labels)} == {date}


def test_a_last_row_called_mean_is_a_person_unless_it_is_the_mean(folder):
    for hours, names in ((20, ["Al", "Bo", "Mean"]), (35, ["Al", "Bo"])):
        examples = read_examples(folder(solutions=DATED, who=f"who,hours Al,30 Bo,40 Mean,{hours}"))
        assert list(examples.items[0].instance.sets["who"].labels) == names


def test_a_row_of_units_may_describe_its_columns_of_text(folder):
    examples = read_examples(folder(solutions=DATED, who="who,hours name,hh:mm Al,30:00 Bo,37:30"))
    assert examples.items[0].instance.sets["who"].attributes["hours"].values == (30, 37.5)


@pytest.mark.parametrize("layout", ["list", "table"])
def test_a_read_me_sheet_is_no_example(workbook, layout):
    book = workbook({"About": [["Made in May"], ["Ask the office"]], "Jobs": [["who", "job"], ["Al", "mop"]]})
    examples = read_examples(book, DataOptions(layout=layout))
    assert len(examples) == 1
    assert '"About": has only one column; left out' in examples.notes[0]


def test_a_column_of_remarks_is_no_dimension(folder):
    examples = read_examples(folder(solutions="bar,note,Comments 1,do,louder 2,sol,"))
    assert list(examples.columns) == ["bar", "note"]
    assert '"Comments" is free text; left out' in examples.notes[0]


def test_dates_that_lost_their_format_match_those_of_other_tables(folder, write):
    instance = read_examples(folder(solutions=DATED, leave="who,day Bo,45414")).items[0].instance
    assert instance.relations["leave"].rows == ((1, 1),)
    assert read_decisions(write("pin.csv", "who,day\nBo,45414\n"), instance).tolist() == [4]
