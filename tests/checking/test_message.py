from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rules.english.random_rules import HEADER, rules
from unwritten.api.checking import check
from unwritten.checking.message import messages
from unwritten.checking.verdict import verdicts
from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects, Relation
from unwritten.rules.parser import parse_model
from unwritten.rules.syntax import Dimension

KINDS = {bool: Kind.BOOLEAN, int: Kind.NUMBER, str: Kind.TEXT, date: Kind.DATE}


def objects(labels, **attributes):
    columns = {name: Column(KINDS[type(values[0])], tuple(values)) for name, values in attributes.items()}
    return Objects(KINDS[type(labels[0])], tuple(labels), columns, listed=True)


def ward(days=range(1, 9)):
    return {
        "nurse": objects(["Ann", "Bo", "Cy"], senior=[True, False, False], max_hours=[16, 2, 3]),
        "day": objects(
            days, weekend=[i in (5, 6) for i in range(len(days))], week=[1 + i // 7 for i in range(len(days))]
        ),
        "shift": objects("ELN", hours=[8, 8, 10], late=[False, True, True]),
    }


LEAVE = {"leave": Relation((Dimension("nurse", "nurse"), Dimension("day", "day")), ((0, 1), (1, 2)))}


def example_of(model, sets, true):
    instance = Instance(model.decisions, sets, LEAVE if "nurse" in sets else {})
    [decision] = model.decisions
    tensor = np.zeros(instance.shape(decision), bool)
    for labels in true:
        places = zip(decision.dimensions, labels, strict=True)
        tensor[tuple(sets[dimension.set].labels.index(label) for dimension, label in places)] = True
    return Example("1", instance, tensor.ravel())


def said(model, example):
    [rule] = model.rules
    return messages(rule, example, verdicts([rule], [example])[0].broken.get(rule, []))


def on_ward(rule, days=range(1, 9), **rosters):
    """A roster has a letter for each day: a shift, `.` for none, or `*` for both E and L."""
    model = parse_model(HEADER + rule)
    true = [
        (nurse, day, shift)
        for nurse, roster in rosters.items()
        for day, code in zip(days, roster, strict=False)
        for shift in {".": "", "*": "EL"}.get(code, code)
    ]
    return said(model, example_of(model, ward(days), true))


@pytest.mark.parametrize(
    ("rule", "roster", "message"),
    [
        (
            "for n in nurse, d in day: count(assigned(n, d, _)) <= 1",
            "E*",
            "Ann has 2 shifts on day 2 (E and L); the limit is 1",
        ),
        (
            'for d in day if d = 2: count(assigned(_, d, "E")) = 3',
            ".E",
            "day 2 has 1 nurse on shift E (Ann), not 3",
        ),
        (
            'for d in day: 1 <= count(assigned(n, d, "E") if n.senior) <= 2',
            "EEEEEEE",
            "day 8 has 0 senior nurses on shift E; the minimum is 1",
        ),
        (
            "for n in nurse: sum(s.hours for assigned(n, _, s)) <= n.max_hours",
            "EN",
            "Ann has 18 hours; Ann's max hours are 16",
        ),
        (
            'for n in nurse: count(assigned(n, _, "N")) <= {"Ann": 1, "Bo": 4}[n]',
            "N.N",
            "Ann has shift N on 2 days (1 and 3); the limit is 1",
        ),
        (
            'for n in nurse, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, {"E", "L"})',
            "...NE",
            "Ann has shift N on day 4 and shift E on day 5",
        ),
        (
            'for n in nurse, d in day: assigned(n, d, "L") -> assigned(n, d + 1, _)',
            "L",
            "Ann has shift L on day 1 but has no shift on day 2",
        ),
        (
            "for leave(n, d): not assigned(n, d, _)",
            "EN",
            "Ann has shift N on day 2, although Ann is on leave on day 2",
        ),
        (
            'for n in nurse if n.senior: not assigned(n, _, "N")',
            "N.N",
            "Ann has shift N on days 1 and 3, although Ann is a senior nurse",
        ),
        ('count(assigned("Ann", _, "N")) = 0', ".N", "Ann has shift N on day 2"),
        (
            "for n in nurse: count(s in shift if assigned(n, _, s)) <= 2",
            "ELN",
            "Ann has 3 different shifts (E, L and N); the limit is 2",
        ),
        (
            "for n in nurse, d in day: count(assigned(n, d..d + 6, _)) <= 1",
            "E.N",
            "Ann has 2 shifts from day 1 to day 7 (shift E on day 1 and shift N on day 3); the limit is 1",
        ),
        (
            "for n in nurse: longest_run(assigned(n, d, _) for d in day) <= 2",
            ".EELN.E",
            "Ann has a shift on days 2, 3, 4 and 5",
        ),
        (
            "for n in nurse: shortest_run(not assigned(n, d, _) for d in day) >= 2",
            "E.E",
            "Ann has no shift on day 2, a run of only 1; the minimum is 2",
        ),
        (
            'for n in nurse: all(not assigned(n, d, "N") for d in day if d.weekend)',
            "N....N",
            "Ann has shift N on day 6",
        ),
    ],
)
def test_a_violation_is_told_with_its_figures_and_objects(rule, roster, message):
    assert on_ward(rule, Ann=roster) == [message]


def test_a_run_ends_at_a_gap_in_the_days():
    rule = "for n in nurse: longest_run(assigned(n, d, _) for d in day) <= 2"
    assert on_ward(rule, [1, 2, 3, 7, 8], Ann="EEEEE") == ["Ann has a shift on days 1, 2 and 3"]


def test_a_long_run_is_given_by_its_ends():
    rule = "for n in nurse: longest_run(assigned(n, d, _) for d in day) <= n.max_hours"
    assert on_ward(rule, range(1, 21), Bo="E" * 15) == [
        "Bo has a shift on every day from 1 to 15, a run of 15; Bo's max hours are 2"
    ]


@pytest.mark.parametrize(
    ("days", "message"),
    [
        (
            [date(2025, 2, 28) + timedelta(i) for i in range(3)],
            "Ann has shift N on 2025-02-28 and shift E on 2025-03-01",
        ),
        (["Mon", "Tue", "Wed"], "Ann has shift N on Mon and shift E on Tue"),
    ],
)
def test_the_next_day_is_named_whatever_the_days_are(days, message):
    rule = 'for n in nurse, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, "E")'
    assert on_ward(rule, days, Ann="NE") == [message]


def test_subjects_that_do_the_same_are_told_together():
    rule = 'for d in day: not (assigned("Ann", d, "N") and assigned("Bo", d, "N"))'
    assert on_ward(rule, Ann="N", Bo="N") == ["Ann and Bo both have shift N on day 1"]


@pytest.mark.parametrize(
    ("columns", "rounds", "message"),
    [
        ("round, home: team, away: team", "round", "VfB Stuttgart is away in rounds 17, 18 and 19"),
        (
            "Matchday, `Team 1`: team, `Team 2`: team",
            "matchday",
            "VfB Stuttgart is Team 2 in Matchdays 17, 18 and 19",
        ),
    ],
)
def test_a_role_is_called_by_its_column(columns, rounds, message):
    model = parse_model(
        f"unwritten 1\ndecide assigned({columns})\n"
        f"for t in team: longest_run(assigned(r, _, t) for r in {rounds}) <= 2"
    )
    sets = {rounds: objects(range(16, 21)), "team": objects(["Köln", "VfB Stuttgart"])}
    assert said(model, example_of(model, sets, [(r, "Köln", "VfB Stuttgart") for r in (17, 18, 19)])) == [
        message
    ]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("alldifferent(value(i) for i in index)", "value 2 occurs twice (indices 1 and 3)"),
        ("alldifferent(value(i) + i for i in index)", "value + index is 3 for indices 1 and 2"),
        (
            "for i in index: value(i) < value(i + 1)",
            "the value at index 1 is 2 and the value at index 2 is 1",
        ),
        ("sum(value(i) for i in index) = size(index) * 2", "the values add up to 5, not 6"),
    ],
)
def test_chosen_numbers_are_shown(rule, message):
    model = parse_model(f"unwritten 1\ndecide value(index, value)\n{rule}")
    sets = {"index": objects([1, 2, 3]), "value": objects([1, 2, 3])}
    assert said(model, example_of(model, sets, [(1, 2), (2, 1), (3, 2)])) == [message]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('cpu = "AMD" -> not fast', "cpu is AMD and fast is true"),
        ('cpu = "Intel" or not fast', "cpu is AMD, not Intel; fast is true"),
        (
            "2 * cement + water <= 900",
            "2 × cement + water is 1000.5 (cement is 450 and water is 100.5); the limit is 900",
        ),
    ],
)
def test_a_row_of_a_table_is_told_by_its_columns(rule, message):
    model = parse_model(
        'unwritten 1\ndecide cpu: category in {"Intel", "AMD"}\ndecide fast: boolean\n'
        f"decide cement: real\ndecide water: real\n{rule}"
    )
    assert said(model, Example("1", Instance(model.decisions), np.array([1, 1, 450, 100.5]))) == [message]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(rules, st.integers(0, 100))
def test_any_broken_case_gets_the_same_message_alone_as_among_many(text, seed):
    model = parse_model(HEADER + text)
    instance = Instance(model.decisions, ward(), LEAVE)
    example = Example("1", instance, np.random.default_rng(seed).random(instance.width) < 0.3)
    [rule] = model.rules
    wheres = verdicts([rule], [example])[0].broken.get(rule, [])[:40]
    found = messages(rule, example, wheres)
    assert len(found) == len(wheres)
    assert all(message and "\n" not in message and "None" not in message for message in found)
    assert messages(rule, example, wheres[-1:]) == found[-1:]


@pytest.mark.parametrize(
    ("day", "rule", "words"),
    [
        (date.max, "for d in day: d + 1 <= d", "1 day after 9999-12-31"),
        (date.min, "for d in day: d - 2 >= d", "2 days before 0001-01-01"),
        (date.max, "for d in day, e in {f + 3 for f in day}: e - d < 2", "2025-03-01 is 2912751"),
    ],
)
def test_a_date_beyond_the_calendar_is_compared_and_named(day, rule, words):
    days = sorted([day, date(2025, 3, 1), date(2025, 3, 2)])
    assert words in on_ward(rule, days)[days.index(day)]


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (
            "for r in room: no_overlap(interval(start(t), t.minutes / 60) for assigned(t, r))",
            "among the talks in room A, talk 1 (09:00 to 10:00) overlaps talk 2 (09:30 to 10:00)",
        ),
        (
            "peak(interval(start(t), t.minutes / 60, 1) for t in talk) <= 1",
            "the number of talks at any one time (going by start and minutes) is 2; the limit is 1",
        ),
        (
            "for r in room: gapless(turn(t) for assigned(t, r))",
            "the turns of the talks in room A are 1, 2 and 4, not 1 to 3",
        ),
        (
            "for assigned(t, r): start(t) + t.minutes / 60 <= 10",
            "talk 3's start plus talk 3's minutes is 11:00; the limit is 10, although talk 3 is in room A",
        ),
        (
            "for r in room: distinct(t.track for assigned(t, r)) <= 1",
            "room A has talks of 2 different tracks (web and data); the limit is 1",
        ),
    ],
)
def test_decided_values_are_told_with_whose_they_are(rule, message, tmp_path):
    (tmp_path / "talk.csv").write_text("talk,minutes,track\n1,60,web\n2,30,web\n3,60,data\n")
    (tmp_path / "solutions.csv").write_text(
        "example,talk,room,start,turn\n1,1,A,09:00,1\n1,2,A,09:30,2\n1,3,A,10:00,4\n"
    )
    (rules := tmp_path / "talks.rules").write_text(
        "unwritten 1\ndecide assigned(talk, room)\ndecide start(talk): time\n"
        f"decide turn(talk): integer\n{rule}\n"
    )
    assert [violation.message for violation in check(rules, tmp_path)[0].violations] == [message]
