"""Days, weeks and hours that come round again are in the order in which they were worked."""

import pytest

import unwritten
from unwritten.errors import InputError

RULES = """unwritten 1
decide works(nurse, TIME, shift)
for n in nurse, d in TIME: works(n, d, "N") -> not works(n, d + 1, "E")
"""


def breaches(write, title, days, night, by_person=True):
    """Ann's night is followed by an early. Bo's early is on the first day, and his night on the last."""
    ann = [("Ann", day, {night: "N", night + 1: "E"}.get(at, "L")) for at, day in enumerate(days)]
    bo = [("Bo", day, {0: "E", len(days) - 1: "N"}.get(at, "L")) for at, day in enumerate(days)]
    rows = ann + bo if by_person else [row for pair in zip(ann, bo, strict=True) for row in pair]
    data = write("a.csv", f"nurse,{title},shift\n" + "".join(f"{n},{d},{s}\n" for n, d, s in rows))
    (result,) = unwritten.check(write("a.rules", RULES.replace("TIME", title)), data)
    return [(violation.where["n"], str(violation.where["d"])) for violation in result.violations]


@pytest.mark.parametrize("by_person", [True, False])
@pytest.mark.parametrize(
    ("title", "days", "night"),
    [
        ("day", [29, 30, 1, 2], 1),
        ("day", [*range(18, 32), *range(1, 15)], 13),
        ("day", [*range(21, 29), *range(1, 21)], 7),
        ("day", ["30th", "31st", "1st", "2nd"], 1),
        ("day", ["Thu 30", "Fri 31", "Sat 1", "Sun 2"], 1),
        ("day", ["27/2", "28/2", "1/3", "2/3"], 1),
        ("day", ["W1 Sat", "W1 Sun", "W2 Mon", "W2 Tue"], 1),
        ("day", ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"], 0),
        ("week", [50, 51, 52, 1, 2], 2),
        ("week", ["KW 51", "KW 52", "KW 53", "KW 1"], 2),
        ("month", ["Nov", "Dec", "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct"], 1),
    ],
)
def test_a_rule_holds_across_the_turn(write, title, days, night, by_person):
    assert breaches(write, title, days, night, by_person) == [("Ann", str(days[night]))]


def test_the_hour_after_eleven_is_midnight(write):
    assert breaches(write, "hour", ["22:00", "23:00", "00:00", "01:00"], 1) == [("Ann", "23:00:00")]


def test_a_time_of_day_does_not_hide_the_next_day(write):
    days = ["2025-05-01 14:00", "2025-05-02 22:00", "2025-05-03 06:00", "2025-05-04 14:00"]
    assert breaches(write, "day", days, 1) == [("Ann", "2025-05-02")]


def test_no_rule_steps_across_days_that_the_data_skip(write):
    with pytest.raises(InputError, match='no day between "2/5" and "5/5"'):
        breaches(write, "day", ["1/5", "2/5", "5/5", "6/5"], 1)
