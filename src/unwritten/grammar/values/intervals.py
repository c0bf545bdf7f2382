"""Rows as intervals: no overlap, peak load, cover and the span of a day."""

from collections.abc import Iterator
from functools import partial
from itertools import permutations, product

import numpy as np
from scipy import sparse

from unwritten.data.instance import Kind
from unwritten.evidence.breaches import TOLERANCE
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import EVERY, ONE, ZERO, Aim, Goal, Measure, Term, Test, beyond, bounding
from unwritten.ground.arrays import join
from unwritten.ground.rows import Floats, Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import call, interval, plus
from unwritten.rules.walk import descendants

# Once rows are known to be intervals, a speaker or a machine that never has two at once is taken to be
# unable to: to book one twice is the worst that a plan can do, and so weak a rule seldom does harm.
_SHARED = 0.3
_MOST_MOMENTS = 50  # in a table of them, for each row
_MOST_WEIGHTS = 4


def measures(table: Table) -> Iterator[Measure]:
    for value in (value for value in table.values if value.is_moment):
        for groups in table.groupings:
            lengths = [length for length, _ in value.ends]
            if lengths or not groups.keys or len(table.values) == 1:
                yield from _exclusive(value, groups, lengths)
            if groups.is_plain:
                yield from (load for length in lengths for load in _loads(value, length, groups))
                yield from _spans(value, groups) if groups.keys and not table.joined else ()
        yield from _covers(value) if not table.joined else ()


def _spread(value: Value, groups: Groups, rows: Ints) -> Floats:
    """What to add to each row's times so that one sorting serves all groups, however a change moves them."""
    width = 8 * (np.nanmax(value.seen) - np.nanmin(value.seen) + 1)
    width += 4 * max((np.nanmax(x.at(value.table.study.plans)) for x, _ in value.ends), default=0)
    return np.asarray(groups.index[rows] * np.ceil(width) - np.floor(np.nanmin(value.seen)))


def _rows(value: Value, groups: Groups, test: Test, *terms: Term) -> Ints:
    """Those with a group, and with something of each term."""
    has = [term.at(value.table.study.plans).reshape(-1) > 0 for term in terms]
    return np.flatnonzero(
        np.all(np.broadcast_arrays(value.slots >= 0, groups.index >= 0, test.holds, *has), 0)
    )


def _exclusive(value: Value, groups: Groups, lengths: list[Term]) -> Iterator[Measure]:
    yield _gaps(value, ZERO, groups, EVERY)
    for length in lengths:
        measure = _gaps(value, length, groups, EVERY)
        yield measure
        if np.nanmin(measure.at(value.table.study.plans), initial=0) >= -TOLERANCE:
            # There may be cleaning or setting up between them.
            yield from (
                _gaps(value, length + other, groups, EVERY)
                for other in value.lengths
                if _fact(other) != _fact(length)
            )
        elif len(groups.keys) < 2:
            yield from (_gaps(value, length, groups, test) for test in value.table.tests[1:])


def _fact(length: Term) -> s.Expression:
    """Without the change of unit."""
    return length.syntax.left if isinstance(length.syntax, s.Arithmetic) else length.syntax


def _gaps(value: Value, length: Term, groups: Groups, test: Test) -> Measure:
    """From the latest end so far to each start. With a gap of at least 0 there is no overlap."""
    is_point = length is ZERO
    rows = _rows(value, groups, test, *([] if is_point else [length]))
    apart, group = _spread(value, groups, rows), np.sort(groups.index[rows])
    follows = np.flatnonzero(np.diff(group) == 0)

    def at(plans: Plans) -> Floats:
        starts = value.term.at(plans)[:, rows] + apart
        ends = (value.term + length).at(plans)[:, rows] + apart
        order = np.argsort(starts, 1, kind="stable")
        latest = np.maximum.accumulate(np.take_along_axis(ends, order, 1), 1)
        return (np.take_along_axis(starts, order, 1)[:, follows + 1] - latest[:, follows]).round(7)

    def write(_: s.Comparator, gap: s.Expression) -> s.Rule:
        term = interval(value.term.syntax, gap if is_point else plus(length.syntax, gap))
        if is_point and gap == s.Number(1) and value.grain == 1:
            return s.Rule(
                groups.scope(),
                s.Aggregate(s.Fold.ALLDIFFERENT, value.term.syntax, groups.rows(term, test=test)),
            )
        return s.Rule(groups.scope(), s.Aggregate(s.Fold.NO_OVERLAP, term, groups.rows(term, test=test)))

    price = groups.price + length.price + test.price + prices.PEAK * is_point
    is_resource = (
        test is EVERY
        and groups.is_plain
        and sum(key.price > 0 or key in value.table.joined for key in groups.keys) < 2
    )
    limits = [] if is_point else [ZERO]
    return Measure(
        at,
        groups.member[group[follows]],
        price,
        write,
        limits,
        (">=",),
        (">=",),
        kin=length.syntax,
        own_price=_SHARED if is_resource else price,
        is_timed=True,
        is_gap=True,
    )


def _loads(value: Value, length: Term, groups: Groups) -> Iterator[Measure]:
    one = Term.known(ONE.syntax, np.ones(len(value.slots)))
    plans = value.table.study.plans
    amounts = [
        x
        for x in groups.weights
        if np.nanmin(x.at(plans)) >= 0 and not {x.syntax} & {*descendants(length.syntax)}
    ]
    amounts += [other.term for other in value.table.values if other is not value and other.is_amount]
    for amount in (one, *amounts):
        yield _load(value, length, amount, groups, EVERY)
    for test in value.table.tests[1:] if not groups.keys else ():
        yield _load(value, length, one, groups, test)


def _load(value: Value, length: Term, amount: Term, groups: Groups, test: Test) -> Measure:
    """The load as each row starts."""
    rows = _rows(value, groups, test, length, amount)
    apart = _spread(value, groups, rows)

    def at(plans: Plans) -> Floats:
        start = value.term.at(plans)[:, rows] + apart
        # An end sorts before a start at the same moment.
        order = np.argsort(
            np.hstack([start + length.at(plans)[..., rows] - TOLERANCE, start]), 1, kind="stable"
        )
        size = np.broadcast_to(amount.at(plans)[..., rows], start.shape)
        loads = np.empty(order.shape)
        np.put_along_axis(loads, order, np.take_along_axis(np.hstack([-size, size]), order, 1).cumsum(1), 1)
        return loads[:, len(rows) :].round(7)

    term = interval(value.term.syntax, length.syntax, *[amount.syntax] * (amount.syntax != ONE.syntax))
    write = bounding(groups.scope, s.Aggregate(s.Fold.PEAK, term, groups.rows(term, test=test)))
    facts = (*value.table.limits_for(amount), *groups.shared(value.table.numbers))
    limits = [limit.mapped(lambda x: x[..., rows]) for limit in facts]
    price = groups.price + length.price + amount.price + test.price + prices.PEAK
    return Measure(
        at,
        value.table.member[rows],
        price,
        write,
        limits,
        ("<=",),
        ("<=",),
        kin=length.syntax,
        own_price=price + prices.MULTIPLE,
        is_count=True,
        is_timed=True,
        is_weighted=amount.syntax != ONE.syntax,
    )


def _spans(value: Value, groups: Groups) -> Iterator[Measure]:
    """From a group's first start to its last end."""
    first = groups.extreme(s.Fold.MIN, value.term)
    limits = [x for limit in groups.limits for x in value.in_units(limit)]
    for _, end in value.ends:
        span = groups.extreme(s.Fold.MAX, end) - first
        price = groups.price + end.price + prices.SPREAD
        write = bounding(groups.scope, span.syntax)
        yield Measure(span.at, groups.member, price, write, limits, ("<=",), ("<=",), is_timed=True)


def _covers(value: Value) -> Iterator[Measure]:
    """How many are under way at each moment that a table lists, against what it says of that moment."""
    table, kind = (
        value.table,
        {s.Sort.TIME: Kind.TIME}.get(value.line.sort, Kind.DATE if value.is_dated else Kind.NUMBER),
    )
    for binder, columns in table.schedules():
        listed = Cases.of(table.study.stack, binder)
        shared = [name for name in listed.own if name in table.cases.own]
        keys = ([cases.member, *(cases.own[x].values for x in shared)] for cases in (listed, table.cases))
        case, row = join(*keys)
        if not 0 < len(row) <= _MOST_MOMENTS * len(table.member):
            continue
        matrix = sparse.csr_array((np.ones(len(row)), (case, np.arange(len(row)))), (len(listed), len(row)))
        facts = {x: Term.known(x, listed.values(x)) for x in columns}
        numbers = [fact for x, fact in facts.items() if listed.facts(x).kind is Kind.NUMBER]
        for (_, end), when in product(value.ends, (facts[x] for x in facts if listed.facts(x).kind is kind)):
            during = s.Compare((value.term.syntax, when.syntax, end.syntax), ("<=", "<"))
            under_way = s.Aggregate(s.Fold.COUNT, None, table.scope([during], shared, during))
            at = partial(
                _under_way, value.term, end, matrix, row, listed.values(when.syntax)[case] + TOLERANCE
            )
            write = bounding(partial(_scope_of, binder), under_way)
            limits = [x for x in numbers if x is not when]
            yield Measure(
                at, listed.member, end.price + prices.PEAK + prices.RELATION, write, limits, fitted=()
            )


def _scope_of(binder: s.Each | s.Call, _: s.Expression) -> s.Scope:
    return s.Scope((binder,))


def _under_way(
    start: Term, end: Term, matrix: sparse.csr_array, rows: Ints, when: Floats, plans: Plans
) -> Floats:
    return np.asarray(matrix @ ((start.at(plans)[:, rows] < when) & (when < end.at(plans)[:, rows])).T).T


def aims(table: Table) -> Iterator[Aim]:
    """The last end; the starts, perhaps weighted; and being late, or off a target."""
    whole = table.groupings[0]
    for value in (value for value in table.values if value.is_moment and not table.joined):
        weights = [x.dearer(1) for x in whole.weights if x not in value.moments]
        is_end = any(value.term.syntax == end.syntax for x in table.values for end in x.decided_ends)
        origin = ZERO
        if value.is_dated and value.line.sort is not s.Sort.TIME:  # dates cannot be added up, but days can
            first = min(value.moments, key=lambda x: np.nanmin(x.at(table.study.plans)), default=value.term)
            origin = whole.extreme(s.Fold.MIN, first.mapped(np.atleast_2d)).dearer(-first.price)
        if not is_end and origin is ZERO:
            yield Aim(whole.total(value.term), Goal.EARLY)
            yield from (Aim(whole.total(x * value.term), Goal.EARLY, rate=x.syntax) for x in weights)
        elif not is_end and value.moments:
            yield Aim(whole.total(value.term - first.dearer(-first.price)), Goal.EARLY)
        for length, end in value.ends:
            is_decided = isinstance(end.syntax, s.Call)
            yield Aim(
                whole.extreme(s.Fold.MAX, end) - origin,
                Goal.SHORT,
                length=None if is_decided else length.syntax,
            )
        for end, due in product((value.term, *(end for _, end in value.ends)), value.moments):
            late, early = beyond(end, due), beyond(due, end)
            off = (end - due).mapped(np.abs, call("abs", (end - due).syntax))
            both = (
                a * early + b * late for a, b in permutations(weights[:_MOST_WEIGHTS], 2) if end is value.term
            )
            for term in (late, off, *(x * miss for x in weights for miss in (late, off)), *both):
                # Those who are never late have a deadline, and no aim.
                if (late.at(table.study.plans) > 0).any() and (early.at(table.study.plans) > 0).any():
                    yield Aim(whole.total(term).dearer(prices.DIFFERENCE), Goal.EARLY)
