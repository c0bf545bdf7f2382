"""Candidates of the form: in every group, a count or a weighted sum of the decisions lies within bounds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from unwritten.data.instance import Kind
from unwritten.learning.candidates.bounds import Bounds, Filter
from unwritten.learning.candidates.candidate import MOST_BROKEN, RECURRING, Candidate, Trait, choice
from unwritten.learning.candidates.schema import ODD, Axis, Key, Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare, count, fold, number
from unwritten.rules.walk import names


def subsets(axes: Sequence[Axis]) -> list[tuple[Axis, ...]]:
    """Largest first."""
    return [chosen for n in range(len(axes), -1, -1) for chosen in combinations(axes, n)]


def tally(
    schema: Schema, kept: Sequence[Axis], test: s.Expression | None = None, weight: s.Expression | None = None
) -> s.Expression:
    """The count, or the weighted sum, of the decisions about the kept axes' variables that pass the test."""
    used = {name for part in (test, weight) if part for name in names(part)}
    atom = schema.atom(named=[axis for axis in schema.axes if axis in kept or axis.variable.name in used])
    return count(atom, where=test) if weight is None else fold(s.Fold.SUM, weight, atom, where=test)


def filters(schema: Schema, kept: Sequence[Axis], bans: bool = False) -> list[Filter]:
    """The conditions on the kept axes. With `bans`, also those that are only tried with "never"."""
    found = []
    for axis in kept:
        only = frozenset({axis.index})
        tests = schema.tests(axis)
        found += [Filter(test, only, _price_of(test, tests)) for test in tests]
        if axis in schema.codes or (bans and axis in schema.people and len(kept) < len(schema.axes)):
            labels = schema.labels(axis)
            is_person = axis not in schema.codes
            traits = (
                Trait.TENTATIVE
                if (is_person or len(schema.axes) < 3) and len(schema.sample) < RECURRING
                else Trait.NONE
            )
            price = (
                choice(len(labels))
                + 3 * is_person
                + ODD * (axis.is_numeric and (len(schema.axes) != 3 or axis.index != 2))
            )
            if len(labels) <= 60:
                found += [
                    Filter(compare(axis.variable, "=", label), only, price, is_person, traits)
                    for label in labels
                ]
    for row, used in schema.relations(kept):
        if len(used) > 1:
            axes = frozenset(axis.index for axis in used)
            found += [
                Filter(test, axes, 1 + choice(len(schema.stack.relations)), True)
                for test in (row, s.Not(row))
                if bans
            ]
            found += [Filter(row, axes, 2 + choice(len(schema.stack.relations)))] * (
                len(used) == len(kept) and bans
            )
    for one, other in combinations(kept, 2):
        pair = frozenset({one.index, other.index})
        if one.set == other.set:
            found += [Filter(compare(other.variable, "=", one.variable), pair, 1, True)]
            # A shade cheaper than no filter, so that "each pair meets once" beats "at most once".
            found += [Filter(compare(one.variable, "!=", other.variable), pair, -0.25)]
        if bans and len(kept) == 2:
            tests = list(_comparisons(schema, one, other))
            found += [Filter(test, pair, 2 + choice(len(tests)), True) for test in tests]
    return found


def _terms(schema: Schema, axis: Axis, kind: Kind) -> list[s.Expression]:
    own = [axis.variable] * (axis.objects.labels.kind is kind and not axis.shared)
    return [*schema.attributes(axis, kind), *own]


def _comparisons(schema: Schema, one: Axis, other: Axis) -> Iterator[s.Expression]:
    for kind in (Kind.NUMBER, Kind.DATE, Kind.TIME, Kind.TEXT):
        for a in _terms(schema, one, kind):
            for b in _terms(schema, other, kind):
                if kind is not Kind.TEXT:
                    yield from (compare(a, sign, b) for sign in (">", "<", "="))
                elif np.isin(schema.facts(one, a).values, schema.facts(other, b).values).any():
                    yield from (compare(a, sign, b) for sign in ("!=", "="))
    # A need that one object has, and what the other offers: a flag each, or a category and a table.
    for needy, giver in permutations((one, other)):
        for need in schema.attributes(needy, Kind.TEXT):
            for row, used in schema.relations([giver]):
                offers = list(schema.stack.relations[row.name].values.values())[: len(used)]
                if offers and offers[0].kind is Kind.TEXT:
                    yield s.Not(call(row.name, giver.variable, need))


def _grouping_price(schema: Schema, kept: Sequence[Axis], keyed: bool = False) -> float:
    """A total over the whole solution, or over all of one code, rarely holds for another horizon."""
    is_total = not keyed and all(axis in schema.codes and len(schema.axes) > 2 for axis in kept)
    return len(schema.axes) - 1 + ODD * is_total


def _price_of(test: s.Expression, tests: Sequence[s.Expression]) -> float:
    """A test of a number's exact value is seldom part of a rule, and does not make the others dearer."""

    def is_odd(test: s.Expression) -> bool:
        return (
            isinstance(test, s.Compare)
            and test.operands[1] not in (number(0), number(1))
            and isinstance(test.operands[1], s.Number)
        )

    return 0.5 + ODD * is_odd(test) + choice(sum(is_odd(other) == is_odd(test) for other in tests))


def plain_counts(schema: Schema, kept: tuple[Axis, ...]) -> Iterator[Candidate]:
    measure = schema.sample.measure(schema.scope(kept), tally(schema, kept))
    # No rule is commoner than the one on how many codes a cell may hold.
    is_cell = len(kept) > 1 and schema.others(*kept) == schema.codes[-1:]
    price = 0.5 if is_cell else _grouping_price(schema, kept)
    bounds = Bounds(schema, measure, price, f"count {[a.index for a in kept]}", basic=True)
    yield from bounds.candidates(filters(schema, kept, bans=True), schema.numbers(kept))


def _weights(schema: Schema, kept: Sequence[Axis]) -> list[s.Expression]:
    """The numbers that differ between the decisions of a group."""
    fixed = schema.numbers(kept)
    weights = [weight for weight in schema.numbers(schema.axes) if weight not in fixed]
    return weights + [axis.variable for axis in schema.others(*kept) if axis is schema.chosen_value]


def _weight_price(schema: Schema, kept: Sequence[Axis], weight: s.Expression, weights: int) -> float:
    """In a roster, shifts and days have lengths to add up per person. People's numbers are mostly limits."""
    people = schema.people if len(schema.axes) > 2 else []
    is_odd = any(axis.variable.name in names(weight) for axis in people) or (
        people and {*people}.isdisjoint(kept)
    )
    return 1 + choice(weights) + ODD * bool(is_odd)


def weighted_sums(schema: Schema, kept: tuple[Axis, ...]) -> Iterator[Candidate]:
    weights = _weights(schema, kept)
    for weight in weights:
        measure = schema.sample.measure(schema.scope(kept), tally(schema, kept, weight=weight))
        price = _grouping_price(schema, kept) + _weight_price(schema, kept, weight, len(weights))
        # With equal weights this is a plain count, unless a fact gives its bound in the same unit.
        varied = len(np.unique(measure.rows.forms.matrix.data)) > 1
        for candidate in Bounds(schema, measure, price, "sum").candidates(
            filters(schema, kept), schema.numbers(kept)
        ):
            if varied or any(
                isinstance(side, s.Attribute) for side in getattr(candidate.rules[0].body, "operands", ())
            ):
                yield candidate


def filtered_counts(schema: Schema, kept: tuple[Axis, ...]) -> Iterator[Candidate]:
    """Counts of some of a group's decisions: the seniors on a shift, a person's weekend days."""
    summed = schema.others(*kept)
    tests = [test for axis in summed for test in schema.tests(axis)]
    tests += [
        row
        for row, used in schema.relations(schema.axes)
        if len(used) > 1 and used & {*summed} and used & {*kept}
    ]
    if not kept or not tests:
        return
    totals = schema.sample.measure(schema.scope(kept), tally(schema, kept)).values
    for test in tests:
        measure = schema.sample.measure(schema.scope(kept), tally(schema, kept, test))
        price = _grouping_price(schema, kept) + 0.5 + _price_of(test, tests)
        for candidate in Bounds(schema, measure, price, "some").candidates(
            filters(schema, kept), schema.numbers(kept)
        ):
            # A ban is proposed in its plainer form, on the objects themselves. So is a limit on those who
            # alone ever do it: "one on nights" and "no trainees on nights", not "one non-trainee on nights".
            (rows,) = candidate.tight
            are_all = totals.shape == measure.values.shape and (totals == measure.values)[rows.row].all()
            if not ((rows.high == 0).all() or (are_all and np.isfinite(rows.high).all())):
                yield candidate


def keyed_counts(schema: Schema, kept: tuple[Axis, ...]) -> Iterator[Candidate]:
    """Counts and sums for each value of an attribute: per row, per teacher, per week."""
    keys = [key for axis in schema.others(*kept) for key in schema.keys(axis)]
    for key in keys:
        rivals = sum(other.price <= key.price for other in keys)  # odd keys make no plain one dearer
        price = _grouping_price(schema, kept, keyed=True) + 0.5 + choice(rivals) + key.price
        yield from per_key(schema, kept, key, price)
    for one, other in combinations(keys, 2):
        if len(schema.axes) == 2 and len(keys) <= 12 and one.binders[0].variable != other.binders[0].variable:
            both = Key(
                one.axes | other.axes,
                one.binders + other.binders,
                s.And((one.test, other.test)),
                geometric=True,
            )
            yield from per_key(
                schema, kept, both, _grouping_price(schema, kept, keyed=True) + 2 + 2 * choice(len(keys))
            )


def per_key(schema: Schema, kept: tuple[Axis, ...], key: Key, price: float) -> Iterator[Candidate]:
    scope = schema.scope(kept, *key.binders)
    limits = [*schema.numbers(kept), *_tabled_limits(schema, kept, key)]
    conditions = [] if key.geometric else filters(schema, kept)
    weights = [w for w in _weights(schema, kept) if _is_along_another_axis(schema, w, key)]
    for weight in [None, *weights]:
        measure = schema.sample.measure(scope, tally(schema, kept, key.test, weight))
        if weight is None or len(np.unique(measure.rows.forms.matrix.data)) > 1 or limits:
            extra = 0 if weight is None else _weight_price(schema, kept, weight, len(weights))
            basic = weight is None and not key.geometric
            bounds = Bounds(
                schema,
                measure,
                price + extra,
                f"key: {[axis.index for axis in kept]}",
                basic=basic and len(schema.axes) == 2,
                strict=key.geometric,
            )
            yield from bounds.candidates(conditions, limits)


def _is_along_another_axis(schema: Schema, weight: s.Expression, key: Key) -> bool:
    """Hours per week make sense, and hours of the slots on one day; hours per value of hours do not."""
    return weight not in getattr(key.test, "operands", ()) and (
        len(schema.axes) == 2
        or not all(a.index in key.axes for a in schema.axes if a.variable.name in names(weight))
    )


def _tabled_limits(schema: Schema, kept: Sequence[Axis], key: Key) -> Iterator[s.Expression]:
    """`demand(d, s, k).heads`, where the table's first further column holds the key's values."""
    collection = key.binders[0].collection
    if len(key.binders) == 1 and isinstance(collection, s.Attribute):
        table = (
            schema.stack.sets.get(getattr(collection.subject, "name", ""))
            or schema.stack.relations[getattr(collection.subject, "name", "")]
        )
        groups = table.column(collection.name)
        for row, _ in schema.relations(kept):
            values = schema.stack.relations[row.name].values
            for place, (name, facts) in enumerate(values.items()):
                if (
                    facts.kind is groups.kind
                    and (name == collection.name or facts.kind is Kind.TEXT)
                    and np.isin(facts.values, groups.values).any()
                ):
                    entry = call(
                        row.name, *row.arguments, *[s.Wildcard()] * place, s.Name(key.binders[0].variable)
                    )
                    yield from (
                        s.Attribute(entry, n)
                        for n, f in values.items()
                        if f.kind is Kind.NUMBER and n != name
                    )


def groups_used(schema: Schema, kept: tuple[Axis, ...]) -> Iterator[Candidate]:
    """How many different groups have a decision at all: weekends worked, rooms used."""
    summed = schema.others(*kept)
    quantities = []
    for axis in summed if len(kept) < 2 else ():
        if len(summed) > 1 or not kept:
            quantities.append((count(axis.binder, where=schema.atom(named=[*kept, axis])), 0.0))
        for key in schema.keys(axis):
            for flag in [None, *schema.flags(axis)] if kept else ():
                used = s.Aggregate(
                    s.Fold.ANY, None, s.Scope((schema.atom(named=[*kept, axis]),), all_of([key.test, flag]))
                )
                quantities.append(
                    (
                        count(*key.binders, where=used),
                        key.price + ODD * bool(flag and axis not in schema.times),
                    )
                )
    for quantity, extra in quantities:
        price = _grouping_price(schema, kept) + 2 + choice(len(quantities))
        measure = schema.sample.measure(schema.scope(kept), quantity)
        bounds = Bounds(schema, measure, price + extra, "used")
        for candidate in bounds.candidates((), schema.numbers(kept)):
            # A group is easily emptied and seldom refilled in one change, so a least number looks too sure.
            (rows,) = candidate.tight
            if not (rows.low >= bounds.ceiling[rows.row]).all():  # "all groups" is a plain count of each
                is_least = (
                    Trait.FITTED in candidate.traits and ((rows.low > 0) & (rows.low < rows.high)).any()
                )
                yield replace(candidate, traits=candidate.traits | Trait.TENTATIVE) if is_least else candidate


def overlaps(schema: Schema, kept: tuple[Axis, ...]) -> Iterator[Candidate]:
    """How many of a group's intervals are under way when each one starts."""
    for axis in schema.others(*kept):
        intervals, other = list(schema.intervals(axis)), schema.spare(f"{axis.variable.name}2")
        for start, end, is_length in intervals if axis.size <= 1000 and len(kept) == 1 else ():
            if _often_overlap(schema, axis, kept[0], start, end, is_length):
                continue
            begins: s.Expression = s.Attribute(other, start)
            ends = (
                s.Arithmetic("+", begins, s.Attribute(other, end)) if is_length else s.Attribute(other, end)
            )
            during = s.Compare((begins, s.Attribute(axis.variable, start), ends), ("<=", "<"))
            quantity = count(schema.atom({axis: other}, kept), where=during)
            price = _grouping_price(schema, kept) + 2 + choice(len(intervals)) + is_length
            measure = schema.sample.measure(schema.scope([*kept, axis]), quantity)
            yield from Bounds(schema, measure, price, "overlap", strict=True).candidates()


def _often_overlap(schema: Schema, axis: Axis, group: Axis, start: str, end: str, is_length: bool) -> bool:
    """A look at the first examples, which spares grounding the rule on every pair of objects."""
    sample = schema.sample
    facts = [schema.facts(axis, s.Attribute(axis.variable, name)).values for name in (start, end)]
    for member, layer in zip(sample.studied_member, sample.studied_layer, strict=True):
        starts, ends = (values[axis.objects.member == member] for values in facts)
        during = (starts[:, None] <= starts) & (starts < (ends + is_length * starts)[:, None])
        tensor = sample.examples[sample.batch.example[member, layer]].tensor(schema.decision)
        chosen = np.einsum(tensor.astype(float), range(tensor.ndim), [group.index, axis.index])
        under_way = chosen @ during
        if (
            not under_way.size
            or np.sum(under_way > 1) <= MOST_BROKEN * np.sum(under_way == 1)
            or not np.ptp(under_way)
        ):
            return False
    return True
