"""Sheets of small workplaces: closed days, sick days, and rules beside mere tendencies."""

from datetime import date, timedelta
from random import Random

import unwritten
from bench.problems.folders import write_table

CREW = ["Ari", "Bex", "Cho", "Dee", "Eko", "Fen", "Gio", "Hui", "Ira", "Jas", "Kai", "Lux"]
DAY = timedelta(1)


def month(path, number, cover, chance, sick):
    """`cover` gives a day's heads by shift, and `chance` weighs each choice."""
    rng, rows = Random(number), {}
    days = [date(2024, 1, 1) + DAY * (35 * number + k) for k in range(28)]
    for day in days:
        for shift in (shift for shift, heads in cover(day).items() for _ in range(heads)):
            free = [who for who in CREW if (who, day) not in rows]
            (who,) = rng.choices(free, [chance(rows, who, day, shift) + 1e-9 for who in free])
            rows[who, day] = shift
    rows |= dict.fromkeys(rng.sample(sorted(rows), sick), "S")
    write_table(path, [["Name", *days], *([who, *(rows.get((who, d), "") for d in days)] for who in CREW)])
    return path


def musts(folder, cover, chance=lambda *_: 1, sick=0):
    months = [month(folder / f"{k}.csv", k, cover, chance, sick) for k in range(6)]
    rules = unwritten.learn(months, layout="grid", away=["S"])
    return [rule.text for rule in rules if rule.weight is None]


def test_closed_days_and_days_with_more_staff_are_named(tmp_path):
    def cover(day):
        return {} if day.weekday() in (0, 6) else {"A": 3 if day.weekday() in (1, 4) else 2, "B": 1}

    texts = musts(tmp_path, cover, sick=2)
    assert 'for d in day if d.weekday in {"Mon", "Sun"}: not assigned(_, d, _)' in texts
    assert 'for d in day if d.weekday in {"Fri", "Tue"}: count(assigned(_, d, "A")) = 3' in texts
    assert 'for d in day if d.weekday not in {"Mon", "Sun"}: count(assigned(_, d, "B")) = 1' in texts
    assert not any("longest_run" in text for text in texts)


def test_a_shift_that_sickness_leaves_short_is_no_range(tmp_path):
    texts = musts(tmp_path, lambda day: {"A": 3, "B": 1}, sick=4)
    assert 'for d in day: count(assigned(_, d, "A")) = 3' in texts


def test_a_shift_that_is_short_on_other_days_is_a_range(tmp_path):
    texts = musts(tmp_path, lambda day: {"A": 3 - (Random(day.toordinal()).random() < 0.17), "B": 1}, sick=1)
    assert not any('"A")) = 3' in text for text in texts)


def test_nights_that_are_seldom_doubled_are_not_forbidden(tmp_path):
    def chance(rows, who, day, shift):
        before = rows.get((who, day - DAY))
        return {"N": 0.25 if shift == "N" else 0.03, "L": 0.03 if shift == "E" else 1}.get(before, 1)

    texts = musts(tmp_path, lambda day: {"E": 2, "L": 2, "N": 2}, chance, sick=2)
    assert any('"N") -> not assigned(p, d + 1, {"E", "L"})' in text for text in texts)
    assert not any('"N") -> not assigned(p, d + 1, _)' in text for text in texts)


def test_whole_weekends_are_found_despite_slips(tmp_path):
    def chance(rows, who, day, shift):
        return 0.008 if day.weekday() == 6 and (who, day - DAY) not in rows else 1

    texts = musts(tmp_path, lambda day: {"A": 3, "B": 2}, chance, sick=3)
    assert any("weekend: assigned(p, d, _) " in text and "> assigned(p, d + 1, _)" in text for text in texts)


def test_rest_rules_that_were_judged_hard_stay_so(tmp_path):
    def chance(rows, who, day, shift):
        return 0.17 if (rows.get((who, day - DAY)), shift) in (("L", "E"), ("N", "E"), ("N", "L")) else 1

    texts = musts(tmp_path, lambda day: {"E": 3, "L": 2, "N": 1}, chance)
    assert any('{"L", "N"}) -> not assigned(p, d + 1, "E")' in text for text in texts)
