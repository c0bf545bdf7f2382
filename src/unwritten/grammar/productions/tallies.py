"""Counts and sums of a group's rows, of all or of those that pass one or two tests."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from unwritten.evidence.candidate import Nature
from unwritten.evidence.signals import Mix, Tally
from unwritten.grammar import prices
from unwritten.grammar.features import Feature
from unwritten.grammar.forms import Quantity
from unwritten.grammar.groups import Groups
from unwritten.grammar.tests import Test
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, narrowed


def counts(groups: Groups) -> Iterator[Quantity]:
    """Plain counts, also of the rows in which an object has either of two roles."""
    schema = groups.schema
    if not len(groups) or (not groups.keys and schema.is_roster and schema.is_history):  # months differ
        return
    yield _tally(groups, (), None, groups.price)
    table = groups.vocabulary.table
    for one, other in groups.schema.roles:
        if one not in groups.axes or groups.axes != {key.axis for key in groups.keys}:
            continue
        swap = {one: other, other: one}
        items = {key: table.objects[swap.get(key.axis, key.axis).index] for key in groups.keys if key.axis}
        swapped = Tally(len(groups), table.true, groups.locate(table.member, items))
        signal = Mix([(1, groups.tally(), None), (1, swapped, None)])
        atom = groups.schema.atom({swap.get(axis, axis): axis.variable for axis in groups.axes})
        term = s.Arithmetic("+", groups.total(), s.Aggregate(s.Fold.COUNT, None, s.Scope((atom,))))
        price, nature = groups.price + prices.BOTH_ROLES, Nature("roles", is_plain=True)
        if other not in groups.axes:
            yield Quantity(groups, term, signal, price, nature)
            continue
        differ = compare(one.variable, "!=", other.variable)
        at, scope = np.flatnonzero(groups.holds(differ)), narrowed(groups.scope, differ)
        yield Quantity(
            groups, term, Mix([(1, signal, at)]), price + 1, nature, at=at, own_scope=scope, has_filters=False
        )


def of_groups(groups: Groups) -> Iterator[Quantity]:
    room = groups.vocabulary.most - groups.price
    for weight, price in groups.weights:
        price += prices.ODD * groups.has_single_rows  # a ban says the same of a single row, and more plainly
        if price <= room:
            yield _tally(groups, (), weight, groups.price + price)
    if groups.is_geometric:
        return
    # Of single rows, a test says only "never", which is a ban, or "always", where it has some room.
    room -= 3 * groups.has_single_rows
    # To name one code is to filter finer groups, where it is cheaper to try.
    tests = [test for test in groups.tests if not (test.label and len(groups.keys) < 3)]
    pairs = [
        (a, b) for a, b in combinations(tests, 2) if a.subject != b.subject and a.price + b.price < room - 3
    ]
    for some in [*((test,) for test in tests), *pairs]:
        price = sum(prices.FILTER + test.price for test in some) + len(some) - 1
        if price <= room:
            yield _tally(groups, some, None, groups.price + price)
        for weight, extra in groups.weights if len(some) == 1 and not groups.has_single_rows else ():
            if price + extra <= room - 3 or (some[0].twin and price + extra <= room):
                yield _tally(groups, some, weight, groups.price + price + extra)


def _tally(groups: Groups, tests: Sequence[Test], weight: Feature | None, price: float) -> Quantity:
    term = weight.term if weight else None
    amounts = groups.vocabulary.weights(term) if term else np.ones(1)
    is_plain = not (tests or weight or groups.is_geometric) and (
        all(key.axis for key in groups.keys) or (len(groups.schema.axes) < 3 and price <= prices.ODD + 1)
    )
    twins = [key.twin for key in groups.keys if key.twin] + [test.twin for test in tests if test.twin]
    twin = (*twins, term, *(key for key in groups.keys if not key.twin), len(tests)) if twins else None
    kind = "sum" if weight else "some" if tests else ("count", groups.axes)
    wider = [[other for other in tests if other is not test] for test in tests]
    return Quantity(
        groups,
        groups.total(tests, term),
        groups.tally(tests, term),
        price,
        Nature(kind, twin=twin, is_plain=is_plain, is_total=groups.is_total),
        step=float(np.abs(amounts).max()),
        usual=float(np.abs(amounts).mean()) * bool(weight),
        least=0 if amounts.min() >= 0 else -np.inf,
        wider=tuple(groups.tally(some, term) for some in wider if amounts.min() >= 0),
        is_strict=bool(twins) or groups.is_geometric,
        # With equal weights a sum is a count, unless a fact gives its bound in the same unit.
        has_constants=not weight or (bool(np.ptp(amounts)) and not groups.has_single_rows),
    )
