"""Rosters: their cover, their weekends and leave, and those that people keep, with slips and changes."""

import shutil
from datetime import date, timedelta
from pathlib import Path
from random import Random

import pytest

import unwritten
from bench.problems.folders import read_rows, write_rows

CARE_HOME = Path(__file__).parents[3] / "examples" / "care-home"
CREW = ["Ari", "Bex", "Cho", "Dee", "Eko", "Fen", "Gio", "Hui", "Ira", "Jas", "Kai", "Lux"]


def rota(number, cover, may=lambda rows, who, day, post: True, days=28):
    """Four weeks that do not meet those of the next number. `may` is asked about each choice."""
    rng, first = Random(number), date(2024, 1, 1) + timedelta(35 * number)
    while True:
        rows = {}
        for day in (first + timedelta(k) for k in range(days)):
            for post in (post for post, heads in cover.items() for _ in range(heads)):
                free = [who for who in CREW if (who, day) not in rows and may(rows, who, day, post)]
                rows[rng.choice(free or [None]), day] = post
        if all(who for who, _ in rows):
            return [
                {"example": number, "crew": who, "day": day, "post": post}
                for (who, day), post in rows.items()
            ]


def data(*rotas, **facts):
    return {"solutions": [row for rows in rotas for row in rows], **facts}


def is_valid(rules, rows, **facts):
    return unwritten.check(rules, data(rows, **facts))[0].valid


def rested(rows, who, day, post):
    return not (post == "deck" and rows.get((who, day - timedelta(1))) == "watch")


def test_each_post_keeps_its_own_cover_and_not_the_days_total():
    rules = unwritten.learn(data(*(rota(k, {"deck": 2, "galley": 2, "watch": 1}) for k in range(4))))
    assert 'for d in day: count(assigned(_, d, "watch")) = 1' in [rule.text for rule in rules]
    assert len(rules) == 3


def test_heads_that_happen_to_equal_a_posts_hours_are_a_constant():
    def posts(hours):
        return [{"post": "deck", "hours": hours}, {"post": "watch", "hours": 10}]

    rules = unwritten.learn(data(*(rota(k, {"deck": 6, "watch": 1}) for k in range(4)), post=posts(6)))
    assert is_valid(rules, rota(9, {"deck": 6, "watch": 1}), post=posts(7))
    assert not is_valid(rules, rota(9, {"deck": 7, "watch": 1}), post=posts(7))


def test_whole_weekends_do_not_hide_that_nobody_works_two_running():
    def whole(rows, who, day, post):
        return day.weekday() != 6 or (who, day - timedelta(1)) in rows

    def alternate(rows, who, day, post):
        return whole(rows, who, day, post) and not (day.weekday() == 5 and (who, day - timedelta(7)) in rows)

    cover = {"deck": 3, "watch": 1}
    rules = unwritten.learn(data(*(rota(k, cover, alternate) for k in range(8))))
    assert is_valid(rules, rota(20, cover, alternate))
    assert not is_valid(rules, rota(20, cover, whole))


def test_leave_may_be_given_as_spells():
    def spells(number):
        rng, first = Random(number), date(2024, 1, 1) + timedelta(35 * number)
        starts = {who: first + timedelta(rng.randrange(20)) for who in rng.sample(CREW, 4)}
        return [{"example": number, "crew": w, "from": d, "to": d + timedelta(6)} for w, d in starts.items()]

    def aboard(number):
        return lambda rows, who, day, post: (
            not any(spell["crew"] == who and spell["from"] <= day <= spell["to"] for spell in spells(number))
        )

    cover = {"deck": 3, "watch": 2}
    past = data(
        *(rota(k, cover, aboard(k)) for k in range(4)), ashore=[s for k in range(4) for s in spells(k)]
    )
    rules = unwritten.learn(past)
    assert is_valid(rules, rota(9, cover, aboard(9)), ashore=spells(9))
    assert not is_valid(rules, rota(9, cover), ashore=spells(9))


def test_a_rule_that_every_month_slips_on_is_found_with_its_exceptions():
    def mostly(rows, who, day, post):
        return rested(rows, who, day, post) or Random(f"{who} {day}").random() < 0.04

    rotas = [rota(k, {"deck": 4, "watch": 3}, mostly) for k in range(6)]
    posts = {(row["crew"], row["day"]): row["post"] for rows in rotas for row in rows}
    slips = {
        (who, day - timedelta(1)) for (who, day), post in posts.items() if not rested(posts, who, day, post)
    }
    rules = unwritten.learn(data(*rotas))
    (rule,) = (rule for rule in rules if rule.weight is None and rule.broken and "->" in rule.text)
    assert {tuple(slip.where.values()) for slip in rules.slips[rule.id]} == slips
    assert rule.exceptions == len(slips) > 3


def test_cover_that_changed_is_told_with_its_date_and_the_newest_holds():
    before, after = {"deck": 2, "watch": 1}, {"deck": 3, "watch": 1}
    rules = unwritten.learn(past := data(*(rota(k, before if k < 4 else after) for k in range(6))))
    again = unwritten.learn(past, given=rules)
    assert [(r.bits, r.exceptions) for r in again if r.broken] == [
        (r.bits, r.exceptions) for r in rules if r.broken
    ]
    assert is_valid(rules, rota(9, after))
    assert not is_valid(rules, rota(9, before))
    assert any("changed" in note and "2024-05-20" in note and "exactly 2" in note for note in rules.notes)


@pytest.fixture(scope="module")
def home():
    return unwritten.learn(CARE_HOME / "rota.xlsx", layout="grid", off=["AL", "S"])


def test_the_care_homes_rules_are_few_and_accept_its_valid_julys(home):
    assert 12 <= len(home) <= 18
    assert all(c.valid for c in unwritten.check(home, sorted((CARE_HOME / "test").glob("*.xlsx"))))


@pytest.mark.parametrize(
    ("part", "is_hard"),
    [
        ('count(assigned(_, d, "E")) = 5', True),
        ('p.role = "Senior") >= 1', True),
        ('not assigned("Dora", d, _)', True),
        ("<= p.shifts_pw", True),
        ("longest_run(assigned(p, d, _) for d in day) <= 5", True),
        ('count(assigned("Anna", _, "N")) >=', False),
        ('count(assigned("Gus", _, "E")) >=', False),
        ("abs(count(assigned(p, _, _))", False),
    ],
)
def test_the_care_homes_rules_and_habits_are_told_apart(home, part, is_hard):
    assert any(part in rule.text and (rule.weight is None) == is_hard for rule in home)


def test_one_slip_in_a_clean_year_is_an_exception_and_no_reason_for_a_preference(tmp_path, ward):
    shutil.copytree(ward / "year", tmp_path, dirs_exist_ok=True)
    rows = read_rows(tmp_path / "solutions.csv")
    at = {(row["example"], row["nurse"], int(row["day"])): row for row in rows}
    early, late = next(
        (row, other)
        for (month, nurse, day), row in at.items()
        if row["shift"] == "L" and at.get((month, nurse, day - 1), {}).get("shift") == "L"
        for (theirs, _, when), other in at.items()
        if (theirs, when, other["shift"]) == (month, day, "E")
    )
    early["shift"], late["shift"] = "E", "L"
    write_rows(tmp_path / "solutions.csv", rows)
    (rule,) = (rule for rule in unwritten.learn(tmp_path) if '"L") -> not' in rule.text)
    assert (rule.weight, rule.broken_in) == (None, (early["example"],))
