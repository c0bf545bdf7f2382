import itertools
from datetime import date, timedelta
from unittest.mock import patch

import numpy as np
import pytest

from unwritten.checking.message import messages
from unwritten.checking.verdict import amounts, verdicts
from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects
from unwritten.rules.days import counts_days
from unwritten.rules.parser import parse_model, parse_rule

HEAD = "unwritten 1\ndecide works(day, shift)\n"
MONDAY = date(2025, 6, 30)


def roster(text):
    """One person's shifts from a Monday. Those before the bar are history."""
    history, codes = text.index("|"), text.replace("|", "")
    days = tuple(MONDAY + timedelta(k) for k in range(len(codes)))
    weeks = {"week": Column(Kind.NUMBER, tuple(k // 7 + 1 for k in range(len(codes))))}
    sets = {"day": Objects(Kind.DATE, days, weeks, True, history), "shift": Objects(Kind.TEXT, ("E", "N"))}
    values = np.array([code == shift for code in codes for shift in "EN"])
    past = np.where(np.arange(len(values)) < 2 * history, values, np.nan)
    return Example(text, Instance(parse_model(HEAD).decisions, sets, past=past), values)


REST = 'for d in day: works(d, "N") -> not works(d + 1, "E")'
RUN = "longest_run(works(d, _) for d in day) <= 3"
WEEKLY = "for w in day.week: count(works(d, _) if d.week = w)"
CASES = [
    (REST, "N|E..", 1),
    (REST, "NE|E..", 0),
    (f"all({REST.split(': ')[1]} for d in day)", "NE|.NE", 1),
    (RUN, "EE|EE.", 1),
    (RUN, "EEEEE|.EEE", 0),
    (RUN, "EEEE|E...", 1),
    ("shortest_run(works(d, _) for d in day) >= 3", ".E|E...", 1),
    ("shortest_run(works(d, _) for d in day) >= 3", ".E.|....", 0),
    ("for d in day: count(works(d..d + 3, _)) <= 1", "EEE|...", 0),
    ("for d in day: count(works(d..d + 3, _)) <= 1", "EE.|E..", 2),
    ("for d in day: count(works(e, _) if d <= e and e < d + 3) <= 1", ".E|E..", 2),
    (f"{WEEKLY} <= 3", "EE..|EE.", 1),
    (f"{WEEKLY} <= 3", "EEEE|...", 0),
    (f"{WEEKLY} <= 3", "EEEE|E..", 1),
    (f"{WEEKLY} >= 3", "E....|E.", 1),
    (f"{WEEKLY} >= 3", ".....|..", 0),
    (f"{WEEKLY} = 3", "........|EEE...", 0),
    ("for w in day.week: count(d in day if d.week = w and not works(d, _)) >= 2", "EEEEEE|E", 1),
    ("for w in day.week: count(d in day if d.week = w and not works(d, _)) >= 2", "EEEEEE|.", 0),
    ("count(works(_, _)) = 2", "EEE|E.N", 0),
    ("count(w in day.week if any(works(d, _) if d.week = w)) = 1", "E......|E", 0),
    ("for d in day: count(works(e, _) if e <= d) <= position(d) / 2", "EEE|.E.E", 0),
    ('for works(d, "N"): not works(_, "E")', "N.|EE", 0),
    ("for d in day: works(d, _)", "..|E.", 1),
    ("size(day) = 2 and works(first(day), _)", "...|N.", 0),
    ('minimise 1: for d in day: works(d, "N") and works(d + 1, "N")', "NNN|NN", 2),
    ("prefer 1 per unit: for d in day: count(works(d..d + 3, _)) <= 1", "EEE|E", 1),
]


@pytest.mark.parametrize(("rule", "text", "amount"), CASES)
def test_history_binds_what_follows_and_is_not_judged_again(rule, text, amount):
    assert amounts([parse_rule(rule)], [roster(text)])[0, 0] == amount
    with patch("unwritten.ground.batch._is_better_given", return_value=False):
        assert amounts([parse_rule(rule)], [roster(text)])[0, 0] == amount


def test_no_past_makes_limits_on_work_impossible_to_keep():
    rules = [parse_rule(rule) for rule in (REST, RUN, f"{WEEKLY} <= 2", CASES[8][0])]
    rosters = [roster("".join(past) + "|....") for past in itertools.product("EN.", repeat=4)]
    assert not amounts(rules, rosters).any()


def test_a_message_counts_the_days_that_the_rule_counts():
    example = roster("EEE|EE")
    for text, figure in (("count(works(_, _)) <= 1", "2"), (f"{WEEKLY} <= 4", "5")):
        rule = parse_rule(text)
        (message,) = messages(rule, example, verdicts([rule], [example])[0].broken[rule])
        assert figure in message.replace("2025", "").split() or "twice" in message


@pytest.mark.parametrize(
    ("rule", "counts"),
    [
        ('works(1, "N")', True),
        ("for d in day if d <= 15: works(d, _)", True),
        ("for works(d, _): works(d mod size(day) + 1, _)", True),
        ("for k in 1..3: works(k, _)", True),
        (REST, False),
        ("for day in day: works(day, _)", False),
        ("for k in 1..3, k in k..4: works(k, _)", True),
        ("for works(a, _), works(b, _) if a < b: b - a >= 2", False),
        (f"{WEEKLY} <= 3", False),
    ],
)
def test_rules_that_take_days_for_numbers_are_told_apart(rule, counts):
    assert counts_days(parse_model(HEAD + rule), "day") is counts
