import numpy as np
import pytest

from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind, Objects
from unwritten.rules.parser import parse_model
from unwritten.solving.moves import changes_english

PEOPLE, DAYS = Objects(Kind.TEXT, ("Ann", "Bob", "Cyd")), Objects(Kind.NUMBER, (1, 2))
SETS = {"nurse": PEOPLE, "team": PEOPLE, "day": DAYS, "round": DAYS, "shift": Objects(Kind.TEXT, ("E", "L"))}
ROSTER, LEAGUE = "works(nurse, day, shift)", "plays(round, home: team, away: team)"


def example(decide, text):
    (decision,) = parse_model(f"unwritten 1\ndecide {decide}").decisions
    instance = Instance((decision,), SETS)
    labels = [list(map(str, SETS[dimension.set].labels)) for dimension in decision.dimensions]
    values = np.zeros(instance.shape(decision), bool)
    for row in filter(None, text.split(";")):
        values[tuple(map(list.index, labels, row.split()))] = True
    return Example("", instance, values.ravel())


@pytest.mark.parametrize(
    ("decide", "before", "after", "told"),
    [
        (ROSTER, "Ann 1 E", "Bob 1 E", "Bob takes over shift E on day 1 from Ann"),
        (ROSTER, "Ann 1 E", "Ann 1 L", "Ann changes from shift E to shift L on day 1"),
        (ROSTER, "Ann 1 E", "Ann 2 E", "Ann moves shift E from day 1 to day 2"),
        (ROSTER, "Ann 1 E", "", "Ann no longer works shift E on day 1"),
        (ROSTER, "", "Ann 1 E", "Ann now works shift E on day 1"),
        (
            ROSTER,
            "Ann 1 E; Bob 1 L",
            "Ann 1 L; Bob 1 E",
            "Ann and Bob swap on day 1: Ann takes shift L, and Bob takes shift E",
        ),
        (
            ROSTER,
            "Ann 1 E; Bob 2 L",
            "Bob 1 E; Ann 2 L",
            "Ann and Bob swap: Ann takes shift L on day 2, and Bob takes shift E on day 1",
        ),
        (LEAGUE, "1 Ann Bob", "1 Bob Ann", "Ann and Bob change places as home and away in round 1"),
        (LEAGUE, "1 Ann Bob", "2 Ann Bob", "Ann with Bob moves from round 1 to round 2"),
    ],
)
def test_changes_are_said_as_a_person_would(decide, before, after, told):
    assert changes_english(example(decide, before), example(decide, after)) == [told]
