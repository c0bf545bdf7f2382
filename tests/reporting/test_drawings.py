import pytest

from unwritten import Rules
from unwritten.api.data import read
from unwritten.api.reporting import report
from unwritten.reporting.drawings import drawings
from unwritten.reporting.entries import entries
from unwritten.rules.parser import parse_model

PROGRAMME = """unwritten 1
decide held(talk, room)
decide start(talk): time
for r in room: no_overlap(interval(start(t), t.minutes / 60) for held(t, r))
"""
TOURS = """unwritten 1
decide serves(van, shop)
decide stop(shop): integer
for v in van: sum(s.load for serves(v, s)) <= 5
minimise 1: sum(distance(v.e, v.n, s.east, s.north) for serves(v, s) if stop(s) = 1)
"""


def table(header, *rows):
    return [dict(zip(header.split(), row, strict=True)) for row in rows]


TALKS = [
    ("Tea", "Hall", "09:00"),
    ("Ink", "Hall", "11:00"),
    ("Owls", "Hall", "11:30"),
    ("Maps", "Loft", "12:00"),
]
DAY = {
    "solutions": table("talk room start", *TALKS),
    "talk": table("talk minutes", ("Tea", 60), ("Ink", 60), ("Owls", 90), ("Maps", 30)),
}
ROUND = {
    "solutions": table("van shop stop", ("A", "p", 2), ("A", "q", 1), ("B", "r", 1)),
    "shop": table("shop east north load", ("p", 10, 10, 3), ("q", 10, 0, 3), ("r", 0, 10, 1)),
    "van": table("van e n", ("A", 0, 0), ("B", 0, 0)),
}


def breach(text, data):
    model = parse_model(text)
    return entries(model.rules, read(data, {}, model))[0].exceptions[0].figure


def test_a_timeline_has_each_interval_in_its_lane():
    model = parse_model(PROGRAMME)
    line = drawings(model.rules, read(DAY, {}, model).items[0]).timeline
    assert [(name, [(bar.name, bar.left, bar.width) for bar in bars]) for name, bars in line.lanes] == [
        ("Hall", [("Tea", 0, 25), ("Ink", 50, 25), ("Owls", 62.5, 37.5)]),
        ("Loft", [("Maps", 75, 12.5)]),
    ]
    assert line.ticks[1] == (25, "10:00")


def test_only_the_intervals_that_overlap_are_marked_and_neither_hides_the_other():
    figure = breach(PROGRAMME, DAY)
    ((_, bars),) = figure.drawings.timeline.lanes
    assert [(bar.marked, bar.level) for bar in bars] == [(False, 0), (True, 0), (True, 1)]
    counted = [code.text for cell in figure.picture.every_cell for code in cell.codes if code.counted]
    assert counted == ["Ink (11:00, minutes 60)", "Owls (11:30, minutes 90)"]


def test_a_map_joins_the_stops_in_their_order_with_north_up_and_marks_the_route_at_fault():
    first, second = breach(TOURS, ROUND).drawings.map.routes
    assert [(stop.name, stop.x, stop.y) for stop in first.stops] == [("q", 100, 100), ("p", 100, 0)]
    assert (first.depot, first.marked, second.marked) == ((0, 100), True, False)


@pytest.mark.parametrize(("text", "data", "part"), [(PROGRAMME, DAY, "uw-bar"), (TOURS, ROUND, "polyline")])
def test_the_report_draws_them_under_the_rule_and_over_the_whole_example(text, data, part):
    card, whole = report(Rules.parse(text), data).html.split("<main>")[1].split('id="example"')
    assert part in card
    assert part in whole
