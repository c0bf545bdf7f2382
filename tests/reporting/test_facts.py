from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import numpy as np

from unwritten.data.instance import Column, Kind, Objects, Relation
from unwritten.reporting.facts import facts_in
from unwritten.reporting.layout import layout_of
from unwritten.reporting.picture import picture_of, whole
from unwritten.reporting.templating import piece
from unwritten.rules.parser import parse_rule

FACTS = {"p": {"grade": [5, 7], "senior": [False, True]}, "s": {"hours": [8, 10]}}


def roster(example_of):
    example = example_of("x(p, d, s)", [("Ann", 1, "N")], FACTS, p=["Ann", "Bo"], d=[1, 2, 3], s="EN")
    person, day, shift = example.instance.decisions[0].dimensions
    relations = {
        "leave": Relation((person, day), ((1, 2),)),
        "away": Relation((person, day), ((0, 1),)),
        "demand": Relation((day, shift), ((0, 1), (2, 1)), {"heads": Column(Kind.NUMBER, (1, 4))}),
    }
    return replace(example, instance=replace(example.instance, relations=relations))


def test_each_fact_stands_by_what_it_is_about(example_of):
    picture = picture_of([roster(example_of)])
    assert picture.names == [("Ann", "grade 5"), ("Bo", "senior, grade 7")]
    assert [cell.note for cell in picture.every_cell] == ["", "away", "", "", "", "leave"]
    assert picture.footers == {"demand N": ["1", "", "4"]}
    assert picture.key == {"N": "hours 10"}


def test_a_rules_picture_has_the_facts_that_it_names_and_the_absences(example_of):
    example = roster(example_of)
    wanted = facts_in(parse_rule("for a in p if a.grade > 5: not x(a, _, _)"))
    picture = whole(layout_of(example.instance), example.values, facts=wanted)
    assert (picture.names[1], picture.footers, picture.key) == (("Bo", "grade 7"), {}, {})
    assert [cell.note for cell in picture.every_cell if cell.note] == ["away"]


def test_a_room_shows_its_door_and_names_the_squares_that_are_marked(example_of):
    rows, columns = zip(*product([1, 2], [1, 2]), strict=True)
    facts = {"c": {"y": rows, "x": columns, "door": [False, False, True, False]}}
    example = example_of("x(i, c)", [("bed", "B1")], facts, i=["bed", "desk"], c=["A1", "B1", "A2", "B2"])
    picture = whole(layout_of(example.instance), example.values, np.array([1]))
    assert [cell.note for cell in picture.every_cell] == ["", "B1", "door", ""]


def test_dates_read_as_on_a_calendar_and_history_is_set_apart(example_of, read_html):
    example = example_of("x(p, d, s)", p=["Ann", "Bo", "Cy"], d=range(4), s="EN")
    days = Objects(Kind.DATE, tuple(date(2025, 3, 30) + timedelta(k) for k in range(4)), history=2)
    example = replace(example, instance=replace(example.instance, sets={**example.instance.sets, "d": days}))
    picture = picture_of([example])
    assert picture.layout.across.labels[1:3] == (("Mar 2025", "Mon 31"), ("Apr 2025", "Tue 1"))
    drawn = piece("picture.html", "draw", picture, "")
    assert drawn.count('<td class="h"') == drawn.count('<td class="s h"') == 3
    assert "before this period" in read_html(drawn).text
