import csv
import random
from contextlib import suppress
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unwritten.data.instance import Kind
from unwritten.errors import InputError
from unwritten.io.options import DataOptions
from unwritten.io.read import read_decisions, read_examples, stream_examples
from unwritten.rules.syntax import Decision, Dimension, Known, Model, Text


def model(*names, known=()):
    return Model((Decision("works", tuple(Dimension(name, name) for name in names)),), known=known)


def true(examples, at=0):
    return examples.items[at].true(examples.decisions[0])


def labels(examples, name):
    return [example.instance.sets[name].labels for example in examples]


def rows_of(path):
    with path.open() as file:
        return list(csv.reader(file))


def test_the_ward_has_the_decisions_of_its_file(ward):
    examples = read_examples([ward / "year"])
    read = {(e.id, *map(str, objects)) for e in examples for objects in e.true(examples.decisions[0])}
    assert read == set(map(tuple, rows_of(ward / "year/solutions.csv")[1:]))
    nurses = examples.items[0].instance.sets["nurse"]
    assert nurses.listed
    assert nurses.attributes["senior"].values[:2] == (True, False)


def test_examples_with_equal_facts_share_an_instance(ward):
    examples = read_examples([ward / "test", ward / "test"])
    assert (len(examples), len(examples.instances)) == (56, 4)
    assert sum(example.valid for example in examples) == 8


def test_a_folder_without_solutions_takes_its_dimensions_from_the_rules(ward):
    rules = model("nurse", "day", "shift")
    examples = read_examples(ward / "next", model=rules)
    assert not examples.solved
    assert examples.decisions[0] is rules.decisions[0]
    assert examples.items[0].values.shape == (12 * 28 * 3,)
    with pytest.raises(InputError, match="--columns"):
        read_examples(ward / "next")


def test_a_workbook_and_frames_read_like_the_folder(ward, workbook, content):
    files = sorted((ward / "test").iterdir())
    expected = content(read_examples(ward / "test"))
    assert content(read_examples(workbook({f.stem.title(): rows_of(f) for f in files}))) == expected
    assert content(read_examples({f.stem: pd.read_csv(f) for f in files})) == expected
    assert content(read_examples({f.stem: pd.read_csv(f).to_dict("records") for f in files})) == expected


@pytest.mark.parametrize(
    ("source", "columns"),
    [
        ([{"who": "Ann", "day": 1}, {"day": 2, "who": "Bo"}], ()),
        ([("Ann", 1), ("Bo", 2)], ("who", "day")),
        ([[("Ann", 1), ("Bo", 2)]], ("who", "day")),
        (pd.DataFrame({"who": ["Ann", "Bo"], "day": [1.0, 2.0]}), ()),
        (pd.DataFrame({"who": ["Ann", "Bo"], "day": [1, 2]}).set_index("who"), ()),
        ({"who": ["Ann", "Bo"], "day": [1, 2]}, ()),
        ({"solutions": [("Ann", 1), ("Bo", 2)]}, ("who", "day")),
    ],
)
def test_rows_in_memory_are_a_list(source, columns):
    assert true(read_examples(source, DataOptions(columns=columns))) == [("Ann", 1), ("Bo", 2)]


@pytest.mark.parametrize(
    "source",
    [[], 7, [("Ann", 1)], [{"a": [1], "b": 2}], pd.DataFrame({"a": [pd.NA], "b": [pd.NaT]}), [None], {}],
)
def test_unusable_data_in_memory_are_refused(source):
    with pytest.raises(InputError):
        read_examples(source)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffNurse;DAY\r\nAnn;1\r\nBo;2\r\n",
        "Rota for March\n\nnurse\tday\n Ann \t1\n\n\t\nBo\t2.0\n",
        "Printed,2025-03-01\n\nnurse,day\nAnn,1\nnurse,day\nBo,2\n",
        'sep=|\nnurse|day\n"Ann"| "1"\nBo|2',
        ",,\n,nurse,day,\n,Ann,1,\n,Bo,2,\n,Total,3\n",
        "# a comment\nnurse,day\rAnn,1\r# another\rBo,2\rMade by the rota program\r",
        ",nurse,day\n0,Ann,1\n1,Bo,2\n",
    ],
)
def test_a_list_as_people_save_it_reads_like_a_clean_one(write, text):
    assert true(read_examples(write("march.csv", text))) == [("Ann", 1), ("Bo", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nurse,day\nAnn,1\nBo,\n", 'line 3: "day" is empty'),
        ("nurse,day\nAnn,1\nBo,2,5\nCy,3\n", 'line 3: "5" lies beyond'),
        ('nurse,day\n"A\nnn",1\n"Bo,2\nCy,3\n', "line 4: a quoted cell"),
        ("nurse,day\nA,1\nB,2\nC,3\nD,1O\nE,5\n", 'line 5: day "1O" is not a number'),
        ("Ann,1\nBo,2\n", "looks like data"),
        ("nurse,Nurse\nAnn,Bo\n", "both called"),
        ("nurse,day\n", "no rows"),
        ("", "nothing in it"),
        ("nurse,day\nAnn,01/02/2025\n", "--date-order dmy for 2025-02-01"),
        ("example,day\n1,1\n,2\n", "line 3: the example is empty"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(write, text, message):
    with pytest.raises(InputError, match=message):
        read_examples(write("march.csv", text))


def test_another_encoding_must_be_named(write):
    path = write("march.csv", "nurse,day\nZoë,1\n", "cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read_examples(path)
    assert true(read_examples(path, DataOptions(encoding="cp1252"))) == [("Zoë", 1)]


def test_an_unlisted_object_is_refused_with_a_suggestion(folder):
    data = folder(solutions="example,nurse,day 1,Anna,1 1,Ana,2", nurse="nurse Anna Bo")
    with pytest.raises(
        InputError, match=r'solutions.csv, line 3: nurse "Ana" is not in .*nurse.csv. Did you mean "Anna"'
    ):
        read_examples(data)


def test_a_listing_settles_order_and_spelling(folder):
    examples = read_examples(
        folder(solutions="nurse,day bo,2 Ann,1", nurses="nurse Cy Bo Ann", day="day 2 1")
    )
    assert (labels(examples, "nurse"), labels(examples, "day")) == ([("Cy", "Bo", "Ann")], [(1, 2)])


def test_an_object_listed_twice_with_other_attributes_is_refused(folder):
    with pytest.raises(InputError, match=r"line 3.*also on line 2"):
        read_examples(folder(solutions="nurse,day Ann,1", nurse="nurse,hours Ann,3 Ann,4"))


@pytest.mark.parametrize(
    ("header", "rows", "sets"),
    [
        ("Team1,Team2", "A,B B,C C,A", ["team", "team"]),
        ("home_team,away_team", "A,B B,C C,A", ["team", "team"]),
        ("home,away", "A,B B,C C,A", ["home_or_away", "home_or_away"]),
        ("row,col", "1,2 2,1", ["row", "col"]),
        ("node1,node2", "1,2 2,1", ["node", "node"]),
    ],
)
def test_columns_that_share_objects_share_a_set(folder, header, rows, sets):
    assert [
        d.set for d in read_examples(folder(solutions=f"{header} {rows}")).decisions[0].dimensions
    ] == sets


def test_a_listing_names_a_shared_set(folder):
    examples = read_examples(folder(solutions="home,away A,B", club="club,city A,x B,y C,y"))
    assert examples.items[0].instance.shape(examples.decisions[0]) == (3, 3)
    assert list(examples.items[0].instance.sets) == ["club"]


@pytest.mark.parametrize(
    ("nodes", "edges"),
    [
        ("1,r 2,g 3,r", "node1,node2 1,2"),
        ("1,r 2,g 3,r", "node2,node1 2,1"),
        ("1,r 2,g 3,r", "to,from 2,1"),
        ("1,r 2,g 3,r", "from_node,to_node 1,2"),
        ("a,r b,g c,r", "after,before b,a"),
    ],
)
def test_a_relation_has_its_keys_in_one_order(folder, nodes, edges):
    edge = (
        read_examples(folder(solutions=f"node,colour {nodes}", edge=edges))
        .items[0]
        .instance.relations["edge"]
    )
    assert ([key.set for key in edge.keys], edge.rows) == (["node", "node"], ((0, 1),))


def test_a_number_named_after_a_dimension_is_a_value(folder):
    data = folder(solutions="nurse,day Ann,1 Ann,2", cap="hours_per_day,nurse 2,Ann 1,Ann")
    cap = read_examples(data).items[0].instance.relations["cap"]
    assert (cap.rows, cap.values["hours_per_day"].values) == (((0,), (0,)), (1, 2))


def test_pooled_folders_get_the_same_facts_and_kinds(folder):
    one = folder("one", solutions="nurse,day Ann,1", nurse="nurse,grade Ann,3", leave="nurse,day Ann,2")
    two = folder("two", solutions="day,nurse 1,Bo", nurse="nurse,grade,age Bo,high,30")
    first, second = (example.instance for example in read_examples([one, two]))
    assert first.sets["nurse"].attributes["grade"].values == ("3",)
    assert first.sets["nurse"].attributes["age"].kind is Kind.NUMBER
    assert first.sets["nurse"].attributes["age"].values == (None,)
    assert second.relations["leave"].rows == ()
    with pytest.raises(InputError, match="same dimensions"):
        read_examples([one, folder("three", solutions="row,col 1,1")])


def test_a_rare_code_is_pooled_but_staff_who_come_and_go_are_not():
    rows = [
        {"example": month, "day": day, "shift": "EL"[day % 2], "nurse": nurse}
        for month, staff in enumerate(["PQRS", "PQRS", "PQRS", "PQRT"])
        for nurse in staff
        for day in range(1, 11)
    ]
    rows[0]["shift"] = "X"
    examples = read_examples(rows)
    assert set(labels(examples, "shift")) == {("E", "L", "X")}
    assert labels(examples, "nurse")[2:] == [tuple("PQRS"), tuple("PQRT")]


def test_boards_of_several_sizes_keep_their_size():
    rows = [{"example": e, "row": i, "col": n - 1 - i} for e, n in enumerate([5] * 9 + [4]) for i in range(n)]
    assert [example.values.size for example in read_examples(rows)] == [25] * 9 + [16]


def test_a_board_with_a_gap_keeps_its_row():
    rows = [{"example": e, "row": i, "col": 4 - i} for e in range(9) for i in range(5) if (e, i) != (3, 2)]
    assert len(read_examples(rows).instances) == 1


def test_an_example_without_decisions_is_an_example(folder):
    examples = read_examples(
        folder(solutions="example,item,bin 1,a,x 3,b,x", examples="example,valid 1,YES 2,0 3,")
    )
    assert [(e.id, e.valid, int(e.values.sum())) for e in examples] == [
        ("1", True, 1),
        ("2", False, 0),
        ("3", None, 1),
    ]


def test_columns_match_the_rules_by_name_and_the_rest_in_order(write):
    path = write("season.csv", "away,Round,home,score\nB,1,A,2-0\n")
    rules = model("matchday", "home", "away")
    assert true(read_examples(path, DataOptions(columns=("away", "round", "home")), rules)) == [(1, "A", "B")]
    assert true(read_examples(path, model=model("round", "home", "away"))) == [(1, "A", "B")]
    with pytest.raises(InputError, match="--columns"):
        read_examples(path, model=rules)


def test_columns_can_be_renamed(write):
    examples = read_examples(
        write("s.csv", "Matchday,Team 1\n1,A\n"), DataOptions(columns=("home=team 1", "Matchday"))
    )
    assert examples.decisions[0].dimensions == (Dimension("home", "home"), Dimension("Matchday", "matchday"))


def test_objects_that_the_rules_know_join_an_unlisted_set(folder):
    rules = model("day", "shift", known=(Known("shift", (Text("1"), Text("N"))),))
    assert labels(read_examples(folder(solutions="day,shift 1,1"), model=rules), "shift") == [("1", "N")]
    listed = folder("listed", solutions="day,shift 1,1", shift="shift 1")
    assert labels(read_examples(listed, model=rules), "shift") == [("1",)]


def test_dates_bring_their_calendar(write):
    days = (
        read_examples(write("m.csv", "day,who\n29.12.2024,A\n30.12.2024,A\n")).items[0].instance.sets["day"]
    )
    assert days.labels == (date(2024, 12, 29), date(2024, 12, 30))
    assert {name: column.values for name, column in days.attributes.items()} == {
        "weekday": ("Sun", "Mon"),
        "week": (1, 2),
        "weekend": (True, False),
    }


def test_facts_find_their_example_by_the_stem_of_its_file(write, folder):
    months = [write("March.csv", "nurse,day\nAnn,1\n"), write("April.csv", "nurse,day\nAnn,1\n")]
    facts = folder("facts", nurse="example,nurse,hours march,Ann,3 april,Ann,4 may,Ann,5")
    examples = read_examples(months, DataOptions(facts=facts))
    assert [e.instance.sets["nurse"].attributes["hours"].values for e in examples] == [(3,), (4,)]


def test_other_files_in_a_folder_are_ignored(folder, write):
    data = folder(solutions="nurse,day Ann,1")
    for name in ("README.md", "~$nurse.xlsx", ".~lock.nurse.csv#", "._solutions.csv"):
        write(f"data/{name}", "\0")
    assert true(read_examples(data)) == [("Ann", 1)]


def test_too_many_decisions_are_refused():
    with pytest.raises(InputError, match="over the limit of 20,000,000 decisions"):
        read_examples([dict.fromkeys("abcd", n) for n in range(1000)])


@pytest.mark.parametrize("scattered", [False, True])
def test_streaming_gives_the_same_examples(write, content, scattered):
    rows = [f"{e},{i},{(e + i) % 3}" for e in range(2100) for i in range(3)]
    if scattered:
        random.Random(0).shuffle(rows)
    path = write("solutions.csv", "\n".join(["example,row,col", *rows]))
    batches = list(stream_examples(path))
    assert len(batches) > 1
    assert content(e for batch in batches for e in batch) == content(read_examples(path))
    assert all((0, int(e.id) % 3) in e.true(batch.decisions[0]) for batch in batches for e in batch)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    rows=st.sets(
        st.tuples(st.sampled_from(["Ann", "O'Neil, B", 'C "c"', "李; x", "n10", "n2"]), st.integers(-3, 40)),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t|"),
    shuffler=st.randoms(use_true_random=False),
)
def test_separator_and_row_order_change_nothing(tmp_path_factory, rows, separator, shuffler):
    path = tmp_path_factory.mktemp("list") / "list.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows(
            [("who", "day"), *shuffler.sample(sorted(rows), len(rows))]
        )
    found = true(read_examples(path))
    assert set(found) == rows
    assert found == true(read_examples(sorted(rows), DataOptions(columns=("who", "day"))))


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(
    rows=st.lists(
        st.lists(
            st.sampled_from(
                [
                    "",
                    "1",
                    "2",
                    "3",
                    "1,5",
                    "a",
                    "b",
                    "example",
                    "Total",
                    "valid",
                    '"',
                    "# x",
                    "²",
                    "1.1.2025",
                    "7:30",
                    "true",
                ]
            ),
            max_size=5,
        ),
        max_size=6,
    ),
    layout=st.sampled_from(["list", "grid", "table"]),
)
def test_any_text_is_read_or_refused(tmp_path_factory, rows, layout):
    path = tmp_path_factory.mktemp("any") / "any.csv"
    path.write_text("\n".join(map(";".join, rows)), encoding="utf-8")
    with suppress(InputError):
        assert all(e.values.size == e.instance.width for e in read_examples(path, DataOptions(layout=layout)))


def test_a_pin_without_a_column_or_a_cell_means_all(folder, write):
    instance = read_examples(folder(solutions="nurse,day,shift Ann,1,E Bo,2,L")).items[0].instance
    assert read_decisions(write("pin.csv", "Day,nurse\n2,ann\n,Bo\n"), instance).tolist() == [
        2,
        3,
        4,
        5,
        6,
        7,
    ]
    assert read_decisions(write("pin.csv", "nurse,day,shift\n"), instance).tolist() == []
    with pytest.raises(InputError, match='line 2: the data have no day "3"'):
        read_decisions(write("pin.csv", "day\n3\n"), instance)
    with pytest.raises(InputError, match='Did you mean "shift"'):
        read_decisions(write("pin.csv", "nurse,shft\nAnn,E\n"), instance)


def test_data_that_spell_a_title_are_not_taken_for_the_header(folder):
    data = folder(solutions="day,kind 1,day 2,night", cannot_follow="kind1,kind2 night,day")
    examples = read_examples(data, model=model("date", "kind"))
    assert true(examples) == [(1, "day"), (2, "night")]
    examples = read_examples(data, model=model("day", "kind"))
    assert examples.items[0].instance.relations["cannot_follow"].rows == ((1, 0),)


def test_a_spreadsheets_numbers_for_dates_are_dates(folder):
    assert true(read_examples(folder(solutions="day,room 45728,45728"))) == [(date(2025, 3, 12), 45728)]


def test_facts_about_other_people_add_nobody(write, folder):
    facts = folder("facts", leave="day,nurse 1,Ann 1,Zed")
    examples = read_examples(write("m.csv", "day,nurse,remarks\n1,Ann,\n"), DataOptions(facts=facts))
    assert labels(examples, "nurse") == [("Ann",)]
    assert 'no example has "Zed"' in examples.notes[0]


def test_titles_keep_the_datas_own_spelling(write):
    examples = read_examples(write("s.csv", "Round,HOME\n1,A\n"), model=model("Matchday", "home"))
    assert examples.titles == {"matchday": "Round", "home": "HOME"}


def test_the_facts_of_one_example_hold_for_several_solutions(ward, write):
    path = write("out.csv", "example,nurse,day,shift\n1,nurse00,1,E\n2,nurse00,2,E\n")
    [instance] = read_examples(path, DataOptions(facts=ward / "next")).instances
    assert instance.relations["leave"].rows


def test_a_row_that_equals_the_header_is_data_among_rows_like_it(folder):
    examples = read_examples(
        [
            folder(
                solutions="example,node,colour\n1,node1,red\n1,node2,blue\n1,node3,red",
                edge="node1,node2\nnode2,node3\nnode1,node2",
            )
        ]
    )
    assert len(examples.items[0].instance.relations["edge"].rows) == 2


@pytest.mark.parametrize(("more", "name"), [({}, "home_or_away"), ({"team": "team\nA\nB\nC"}, "team")])
def test_dimensions_whose_tables_list_the_same_names_share_a_set(folder, more, name):
    tables = {"round": "round\n1\n2", "home": "home\nA\nB\nC", "away": "away\nC\nA\nB"} | more
    examples = read_examples([folder(**tables)], DataOptions(columns=("round", "home", "away")))
    assert [dimension.set for dimension in examples.decisions[0].dimensions] == ["round", name, name]
