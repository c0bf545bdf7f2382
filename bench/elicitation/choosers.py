"""The problems, each drawn from a seed."""

from collections.abc import Callable
from functools import partial
from itertools import product
from random import Random
from typing import Any

from bench.asking.truths import Limit, Truth
from bench.elicitation.chooser import Chooser, Liking
from bench.problems.problem import names

PACKING = """decide packs(item, sack)
for i in item: count(packs(i, _)) <= 1
for s in sack: sum(i.weight for packs(i, s)) <= s.capacity"""

WEEK = """decide works(person, day, shift)
for p in person, d in day: count(works(p, d, _)) <= 1
for d in day, s in shift: count(works(_, d, s)) = 1
for p in person: count(works(p, _, _)) <= 5"""


def knapsack(rng: Random, items: int, sacks: int = 1, traits: int = 0) -> Chooser:
    """An item's worth is a hidden blend of its listed traits or, without any, a hidden number of its own."""
    blend = {trait: rng.random() for trait in names("trait", traits)}
    rows: list[dict[str, Any]] = [
        {"item": item, "weight": rng.randint(2, 20), **{trait: rng.randint(0, 30) for trait in blend}}
        for item in names("I", items)
    ]
    worth = {
        r["item"]: sum(w * r[t] for t, w in blend.items()) if traits else rng.randint(1, 50) for r in rows
    }
    room = {
        s: round(sum(r["weight"] for r in rows) / sacks * rng.uniform(0.3, 0.6)) for s in names("K", sacks)
    }
    tables = {"item": rows, "sack": [{"sack": sack, "capacity": most} for sack, most in room.items()]}
    truth = Truth({"item": list(worth), "sack": list(room)}, tables).per(lambda item, _: item, 0, 1)
    truth.limits += [Limit({(r["item"], sack): r["weight"] for r in rows}, high=room[sack]) for sack in room]
    return Chooser(truth, PACKING, [Liking({(d,): worth[d[0]] for d in truth.decisions})])


def week(rng: Random, stated: bool = False) -> Chooser:
    """A roster with four wishes. If they are `stated`, only their weights are hidden."""
    people, days, shifts = names("P", 6), range(1, 8), ["early", "late", "night"]
    pay, juniors = {person: rng.randint(10, 20) for person in people}, rng.sample(people, 2)
    tables = {"person": [{"person": p, "pay": pay[p], "junior": p in juniors} for p in people]}
    truth = Truth({"person": people, "day": days, "shift": shifts}, tables)
    truth.per(lambda p, d, _: (p, d), 0, 1).per(lambda _, d, s: (d, s), 1, 1).per(lambda p, *_: p, 0, 5)
    wishes: dict[str, dict[Any, float]] = {
        "minimise 1: sum(p.pay for works(p, _, _))": {(d,): pay[d[0]] / 5 for d in truth.decisions},
        'minimise 1: count(works(p, _, "night") if p.junior)': {
            ((p, d, "night"),): 2 for p in juniors for d in days
        },
    }
    for first, then in (("late", "early"), ("night", "late")):
        text = f'prefer 1: for p in person, d in day: works(p, d, "{first}") -> not works(p, d + 1, "{then}")'
        wishes[text] = {((p, d, first), (p, d + 1, then)): 3 for p in people for d in days[:-1]}
    weights = {text: rng.uniform(0.2, 1) for text in wishes}
    likings = [Liking({g: -weights[text] * a for g, a in wishes[text].items()}, text) for text in wishes]
    return Chooser(truth, "\n".join([WEEK, *(wishes if stated else ())]), likings)


def configuration(rng: Random) -> Chooser:
    """A table of six parts with four options each. Each option has a hidden worth, and some pairs clash."""
    options = {part: [f"{part}{letter}" for letter in "abcd"] for part in names("part", 6)}
    truth = Truth({}, limits=[Limit({(p, o): 1 for o in some}, 1, 1) for p, some in options.items()])
    clashes = [[(p, rng.choice(options[p][1:])) for p in rng.sample(list(options), 2)] for _ in range(8)]
    truth.never(clashes)
    lines = [f"decide {p}: category in {{{', '.join(map(_quoted, some))}}}" for p, some in options.items()]
    lines += [f"{p} != {_quoted(a)} or {q} != {_quoted(b)}" for (p, a), (q, b) in clashes]
    worth = {((part, options[part][i]),): rng.random() for part, i in product(options, range(4))}
    return Chooser(truth, "\n".join(lines), [Liking(worth)], [{p: some[0] for p, some in options.items()}])


def computer(rng: Random) -> Chooser:
    """A table whose numbers are each worth most at some middle value, which is hidden."""
    options: dict[str, list[Any]] = {
        "memory": [8, 16, 32, 64],
        "screen": list(range(11, 19)),
        "make": ["A", "B", "C"],
        "quiet": [False, True],
    }
    truth = Truth({}, limits=[Limit({(p, o): 1 for o in some}, 1, 1) for p, some in options.items()])
    worth = {((part, option),): 0.4 * rng.random() for part in ("make", "quiet") for option in options[part]}
    for part, power in (("memory", 1), ("screen", 2)):
        best, weight = rng.randrange(1, len(options[part]) - 1), rng.uniform(0.5, 1)
        misses = [abs(at - best) ** power for at in range(len(options[part]))]
        worth |= {((part, o),): -weight * x / max(misses) for o, x in zip(options[part], misses, strict=True)}
    rules = (
        "decide memory: integer in 8..64\ndecide screen: integer in 11..18\n"
        'decide make: category in {"A", "B", "C"}\ndecide quiet: boolean\nmemory in {8, 16, 32, 64}'
    )
    return Chooser(truth, rules, [Liking(worth)], [{part: some[0] for part, some in options.items()}])


def _quoted(text: str) -> str:
    return f'"{text}"'


CHOOSERS: dict[str, Callable[[Random], Chooser]] = {
    "knapsack-traits": partial(knapsack, items=30, traits=5),
    "knapsack-items": partial(knapsack, items=20),
    "knapsacks": partial(knapsack, items=20, sacks=3),
    "week-weights": partial(week, stated=True),
    "week": week,
    "configuration": configuration,
    "computer": computer,
}
