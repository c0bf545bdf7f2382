import random
from datetime import date, time

import numpy as np
import pytest

from unwritten.errors import InputError
from unwritten.io.options import DataOptions
from unwritten.io.read import read_decisions, read_examples, read_values
from unwritten.rules.parser import parse_model

TALKS = parse_model("unwritten 1\ndecide placed(talk, room)\ndecide start(talk): time\n")


def lines(examples):
    return [(x.name, *(d.name for d in x.dimensions), x.sort.value) for x in examples.decisions[1:]]


def plans(title, draw, **others):
    chance = random.Random(0)
    return [
        {"example": e, "item": f"i{i}", **{k: f(i) for k, f in others.items()}, title: draw(chance, i)}
        for e in range(8)
        for i in range(20)
    ]


@pytest.mark.parametrize(
    ("title", "draw", "sort"),
    [
        ("x", lambda r, i: round(r.uniform(0, 9), 1), "real"),
        ("x", lambda r, i: r.randrange(200), "integer"),
        ("x", lambda r, i: time(r.randrange(24), 30), "time"),
        ("dose", lambda r, i: r.randrange(4), "integer"),
        ("start_day", lambda r, i: r.randrange(9), "integer"),
        ("start", lambda r, i: date(2025, 1, r.randint(1, 28)), "date"),
        ("position", lambda r, i: i + 1, "integer"),
        ("x", lambda r, i: r.randint(1, 9), None),
        ("x", lambda r, i: r.choice([4711, 4802, 5133]), None),
        ("day", lambda r, i: r.randrange(200), None),
        ("date", lambda r, i: date(2025, 1, r.randint(1, 28)), None),
        ("start", lambda r, i: time(r.choice([7, 14, 21])), None),
    ],
)
def test_a_value_is_told_from_a_dimension(title, draw, sort):
    examples = read_examples(plans(title, draw, lane=lambda i: "ab"[i % 2]))
    assert lines(examples) == ([(title, "item", sort)] if sort else [])
    assert any("decided values" in note for note in examples.notes) == bool(sort)


def test_the_option_overrides_the_reading():
    rows = plans("x", lambda r, i: r.randint(1, 9), kg=lambda i: i / 2)
    assert lines(read_examples(rows, DataOptions(values="x,kg"))) == [
        ("kg", "item", "real"),
        ("x", "item", "integer"),
    ]
    assert lines(read_examples(rows, DataOptions(values=""))) == []
    with pytest.raises(InputError, match='no column "y"'):
        read_examples(rows, DataOptions(values="y"))


def test_a_number_that_the_others_do_not_determine_is_a_dimension(folder):
    assert lines(read_examples(folder(solutions="model,position a,1 b,2 a,3 b,4"))) == []


def test_rows_come_back_with_their_values_in_any_order_of_columns(folder):
    examples = read_examples(folder(solutions="Start,room,talk 9:30,A,t1 24:15,B,t2"), model=TALKS)
    assert [tuple(map(str, row)) for row in examples.items[0].rows()] == [
        ("t1", "A", "09:30:00"),
        ("t2", "B", "24:15"),
    ]
    assert examples.without_values().items[0].values.tolist() == [True, False, False, True]


def test_two_rows_for_one_key_are_kept_for_the_check(folder):
    data = folder(solutions="talk,room,start t1,A,9:00 t1,A,10:00", talk="talk t1 t2")
    (example,) = read_examples(data, model=TALKS)
    assert np.array_equal(example.values, [2, 0, 9, np.nan], equal_nan=True)
    assert example.clashes == (("start", ("t1",), (time(9), time(10))),)


@pytest.mark.parametrize(("cell", "cause"), [("", "is empty"), ("soon", "must be a time")])
def test_a_bad_value_is_refused_with_its_line(folder, cell, cause):
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_examples(folder(solutions=f"talk,room,start t1,A,9:00 t2,A,{cell}"), model=TALKS)


def test_a_pin_may_fix_a_value_and_leave_the_rest_open(folder, write):
    instance = read_examples(folder(solutions="talk,room,start t1,A,9:00 t2,B,9:00"), model=TALKS).instances[
        0
    ]
    pins = write("pins.csv", "talk,room,start\nt1,B,\nt2,,11:30\n")
    assert (read_decisions(pins, instance).tolist(), read_values(pins, instance)) == ([1], {5: 11.5})


def test_a_date_with_a_time_of_day_is_a_moment():
    def start(chance, _):
        return f"2025-03-{chance.randint(10, 20)} {chance.randint(10, 20)}:30"

    assert lines(read_examples(plans("start", start))) == [("start", "item", "datetime")]


def test_two_spellings_of_one_object_are_one_key():
    rows = plans("kg", lambda r, i: r.randrange(200), lane=lambda i: "ab"[i % 2])
    rows += [{**row, "item": row["item"].upper(), "kg": 1000} for row in rows if len(row["item"]) > 2]
    assert lines(read_examples(rows)) == []


def test_tables_that_name_no_dimension_are_facts_too(folder):
    data = folder(
        solutions="batch,start b1,0 b2,35",
        batch="batch,family b1,red b2,blue",
        setup="from,to,minutes red,blue,15 blue,red,20",
        limits="nutrient,least iron,3 salt,1",
    )
    instance = read_examples(data).items[0].instance
    assert list(instance.relations) == ["setup"]
    assert list(instance.sets["nutrient"].attributes) == ["least"]


@pytest.mark.parametrize(
    ("title", "draw"),
    [("nurses", lambda r, i: r.randint(1, 4)), ("y", lambda r, i: r.choice([0, r.randint(1, 12)]))],
)
def test_a_plural_and_a_number_that_is_often_nothing_are_amounts(title, draw):
    assert lines(read_examples(plans(title, draw))) == [(title, "item", "integer")]
