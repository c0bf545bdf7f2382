"""The same rules, whatever the order or the names of columns, rows and objects."""

from dataclasses import replace
from functools import cache
from itertools import islice
from random import Random

import pytest

import unwritten
from bench.kinds import first

KINDS = [first.teams, first.portfolio, replace(first.crops, examples=6)]


@cache
def drawn(kind):
    """Some plans to learn from, and changes to one of them."""
    rng = Random(0)
    plans = list(islice(kind.draw(rng), kind.examples))
    instance, solution = plans[0]
    return plans, instance.data([solution, *(instance.change(solution, rng) for _ in range(150))])


def pooled(plans):
    tables = {}
    for number, (instance, solution) in enumerate(plans):
        for name, rows in instance.data([solution]).items():
            tables.setdefault(name, []).extend({**row, "example": f"e{number}"} for row in rows)
    return tables


def disguised(tables, seed):
    """Every name is spelt backwards and every column and row moves. Numbers keep their order."""
    rng = Random(seed)

    def name(word):
        if not isinstance(word, str) or word in ("example", "examples", "solutions"):
            return word
        stem = word.rstrip("12") if word.rstrip("12") in tables else word
        return (
            f"x{stem[::-1]}{word[len(stem) :]}" if stem in tables and word not in values else f"x{word[::-1]}"
        )

    values = {cell for rows in tables.values() for row in rows for cell in row.values()}
    found = {}
    for title, rows in tables.items():
        columns = Random(f"{seed} {title}").sample(sorted(rows[0]), len(rows[0]))
        columns = sorted(columns) if any(column.endswith("1") for column in columns) else columns
        is_counted = title == "examples" or isinstance(rows[0].get(title), int)
        moved = rows if is_counted else rng.sample(rows, len(rows))
        found[name(title)] = [
            {name(c): row[c] if c == "example" else name(row[c]) for c in columns} for row in moved
        ]
    return found


def verdicts(rules, data):
    return {
        checked.example: len({v.rule for v in checked.violations}) for checked in unwritten.check(rules, data)
    }


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_renaming_and_reordering_change_no_rule(kind, seed):
    plans, changed = drawn(kind)
    plain, other = unwritten.learn(pooled(plans)), unwritten.learn(disguised(pooled(plans), seed))
    assert len(plain) == len(other) >= 3
    assert verdicts(plain, changed) == verdicts(other, disguised(changed, seed))


def test_the_ward_has_the_same_rules_in_any_order_of_columns(ward):
    one, other = (
        unwritten.learn(ward / "year", columns=order) for order in (None, ["shift", "day", "nurse"])
    )
    assert sorted(rule.bits for rule in one) == sorted(rule.bits for rule in other)
    assert {c.example: c.valid for c in unwritten.check(one, ward / "test")} == {
        c.example: c.valid for c in unwritten.check(other, ward / "test")
    }
