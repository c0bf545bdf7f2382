"""Kinds of plan drawn at random: a shape, names and facts, and rules from the grammar by their prices."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from itertools import islice
from random import Random

import numpy as np

import unwritten
from bench.kinds.kind import Instance, Kind, Tables, links, pairs, things
from unwritten import grammar
from unwritten.api.data import read
from unwritten.evidence.sample import Sample
from unwritten.grammar.forms import Claim, Form, bounded_rule
from unwritten.grammar.schema import Schema
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.rules.build import number
from unwritten.rules.printer import rule_text

PLANTED, _DEAREST, _TRIES = 3, 10.0, 40
# A planted rule matters: a random plan breaks at least so many of its cases, and at most this share.
_BROKEN, _MOST_BROKEN = 2.5, 0.35


def _words(rng: Random) -> Iterator[str]:
    """Made-up words, each with another first letter."""
    for first in rng.sample("bcdfghjklmnprstvwz", 18):
        yield first + "".join(rng.choice(letters) for letters in ("aeiou", "klmnprt", "aeiou", "knp"))


def _attributes(rng: Random, words: Iterator[str], count: int) -> dict[str, Callable[[Random], object]]:
    columns: dict[str, Callable[[Random], object]] = {}
    for sort in rng.sample(("flag", "category", "amount"), count):
        name, values = next(words), [f"{rng.choice('xyq')}{k}" for k in "abcde"[: rng.randint(3, 5)]]
        columns[name] = {
            "flag": lambda r: r.random() < 0.4,
            "category": partial(Random.choice, seq=values),
            "amount": partial(Random.randint, a=1, b=rng.choice((9, 20))),
        }[sort]
    return columns


def _blank(name: str, rng: Random) -> Kind:
    """An assignment, a choice, or a plan through time, with only the rule that says which."""
    words, shape = _words(rng), rng.choice(("assignment", "assignment", "choice", "calendar", "calendar"))
    thing, place, step, relation = islice(words, 4)
    ours, theirs = _attributes(rng, words, 2), _attributes(rng, words, rng.randint(0, 2))
    many, few, is_dated = rng.randint(18, 28), rng.randint(4, 7), rng.random() < 0.5
    codes = [word.upper() for word in islice(words, rng.randint(2, 3))]

    def facts(r: Random) -> Tables:
        def table(stem: str, count: int, columns: dict[str, Callable[[Random], object]]) -> list[dict]:
            return things(stem, count, **{column: partial(draw, r) for column, draw in columns.items()})

        if shape != "calendar":
            rows = table(thing, many + r.randint(0, 4), ours)
            places = {place: table(place, few, theirs)} if shape == "assignment" else {}
            return {thing: rows, **places, relation: pairs(r, rows, 6)}
        first = date(2024, 1, 1) + timedelta(28 * r.randrange(300))
        rows = table(thing, few + 4, ours)
        days = [{step: first + timedelta(k) if is_dated else k + 1} for k in range(14)]
        return {
            thing: rows,
            step: days,
            place: [{place: c} for c in codes],
            relation: links(r, rows, days, 0.1),
        }

    dimensions = {"assignment": [thing, place], "choice": [thing], "calendar": [thing, step, place]}[shape]
    rng.shuffle(dimensions)
    atom = f"assigned({', '.join({thing: 'x', step: 't'}.get(d, '_') for d in dimensions)})"
    rules = {
        "assignment": {"one each": f"for x in {thing}: count({atom}) = 1"},
        "choice": {},
        "calendar": {"one at a time": f"for x in {thing}, t in {step}: count({atom}) <= 1"},
    }[shape]
    rows, examples = (1, 12) if shape == "assignment" else (0.5, 30 if shape == "choice" else 10)
    return Kind(name, f"assigned({', '.join(dimensions)})", rules, facts, f"{thing} {step}", rows, examples)


def _rule(form: Form, examples: int, rng: Random) -> str | None:
    """A quantity gets a bound that random plans often pass."""
    if isinstance(form, Claim):
        demand, rule = form.demand, form.rule
        broken = (demand.values if demand.is_ban else demand.broken).sum()
        cases = len(form.demand.signal.true) if demand.is_ban else len(demand.cases)
    elif form.has_constants and not form.premise:
        side, values = rng.choice(form.sides), form.signal.values
        limit = float(np.quantile(values, 0.5 + 0.35 * side, method="nearest"))
        rule = bounded_rule(form.scope, [], form.term, *(None, number(limit))[::side])
        broken, cases = np.sum(side * values > side * limit) * (limit > 0), len(values)
    else:
        return None
    return rule_text(rule) if _BROKEN * examples <= broken <= _MOST_BROKEN * cases else None


def _is_solvable(kind: Kind, rng: Random) -> bool:
    try:
        return all(Instance(kind, kind.facts(rng)).sample(rng, seconds=1.5) for _ in range(2))
    except unwritten.OutOfTime:
        return False


def drawn_kind(name: str, seed: int) -> Kind:
    rng = Random(f"{name} {seed}")
    kind = _blank(name, rng)
    instances = [Instance(kind, kind.facts(rng)) for _ in range(4)]
    examples = [read(one.data([one.scattered(rng)]), {}, None).items[0] for one in instances]
    sample = Sample(examples)
    table = sample.table(np.arange(sample.stack.width))
    forms = list(grammar.forms(Vocabulary(Schema(sample), table, sifts=False, most=_DEAREST)))
    # Each production is as likely as another, and within it each form as its price says.
    totals = Counter()
    for form in forms:
        totals[form.nature.production] += 2**-form.price
    forms.sort(key=lambda form: rng.expovariate(2**-form.price / totals[form.nature.production]))
    named = [
        f'"{row[d]}"' for d in kind.dimensions for row in instances[0].facts[d] if str(row[d]).startswith(d)
    ]
    rules = (rule for form in forms if (rule := _rule(form, len(examples), rng)))
    wanted = len(kind.rules) + PLANTED
    for rule in islice((rule for rule in rules if not any(label in rule for label in named)), _TRIES):
        more = replace(kind, rules=kind.rules | {f"planted {len(kind.rules)}": rule})
        if len(kind.rules) < wanted and rule not in kind.rules.values() and _is_solvable(more, rng):
            kind = more
    return kind
