"""The first schedule."""

from random import Random

import unwritten
from unwritten.api.data import read
from unwritten.api.rules import model_of
from unwritten.solving import portfolio
from unwritten.solving.dispatch import dispatched
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible
from unwritten.solving.problem import Problem
from unwritten.solving.search import Assignment

RULES = """unwritten 1
decide held(talk, room)
decide start(talk): integer in 0..460
for t in talk: count(held(t, _)) = 1
for k in talk.track: distinct(r for held(t, r) if t.track = k) <= 1
for r in room: no_overlap(interval(start(t), t.minutes) for held(t, r))
"""


def test_rooms_are_chosen_before_times():
    random, model = Random(0), model_of(unwritten.Rules.parse(RULES))
    talks = [
        {"talk": f"t{i}", "track": f"k{i % 12}", "minutes": random.choice([15, 25, 30])} for i in range(96)
    ]
    (example,) = read({"talk": talks, "room": [{"room": x} for x in "abcdef"]}, {}, model)
    assert isinstance(Problem(example.instance, model.active).solve(Limit(work=0.3)), Found)


def test_rooms_are_evened_out_further_if_the_times_do_not_fit(monkeypatch):
    model = model_of(unwritten.Rules.parse(RULES))
    talks = [{"talk": f"t{i}", "track": f"k{i % 6}", "minutes": 10} for i in range(18)]
    (example,) = read({"talk": talks, "room": [{"room": x} for x in "abc"]}, {}, model)
    formula, tried = Problem(example.instance, model.active).formula, []

    def fails_once(fixed, *rest):
        tried.append(fixed)
        return dispatched(fixed, *rest) if tried[1:] else Impossible()

    monkeypatch.setattr(portfolio, "dispatched", fails_once)
    assert isinstance(portfolio.search(formula, Limit(), 0), Assignment)
    assert len(tried) == 2
    assert formula not in tried  # both times with the rooms settled
