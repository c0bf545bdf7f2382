"""Rows as intervals: no overlap, and peak load."""

from collections.abc import Iterator

import numpy as np

from unwritten.evidence.breaches import TOLERANCE
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import EVERY, ZERO, Aim, Measure, Term, Test, bounding
from unwritten.ground.rows import Floats, Ints
from unwritten.io.titles import ENDS
from unwritten.rules import syntax as s
from unwritten.rules.build import call, interval, plus
from unwritten.rules.walk import descendants

# Once rows are known to be intervals, a speaker or a machine that never has two at once is taken to be
# unable to: to book one twice is the worst that a plan can do, and so weak a rule seldom does harm.
_SHARED = 0.3


def measures(table: Table) -> Iterator[Measure]:
    for value in (value for value in table.values if value.is_moment):
        for groups in table.groupings:
            lengths = [length for length, _ in value.ends]
            if lengths or not groups.keys or len(table.values) == 1:
                yield from _exclusive(value, groups, lengths)
            if all(key.price < prices.ODD for key in groups.keys):
                yield from (load for length in lengths for load in _loads(value, length, groups))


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
                if other.syntax != length.syntax
            )
        elif len(groups.keys) < 2:
            yield from (_gaps(value, length, groups, test) for test in value.table.tests[1:])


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
        and all(key.price < prices.ODD for key in groups.keys)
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
    one = Term.known(s.Number(1), np.ones(len(value.slots)))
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

    term = interval(value.term.syntax, length.syntax, amount.syntax)
    write = bounding(groups.scope, s.Aggregate(s.Fold.PEAK, term, groups.rows(term, test=test)))
    limits = [limit.mapped(lambda x: x[..., rows]) for limit in groups.shared(value.table.numbers)]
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
        own_price=price,
    )


def aims(table: Table) -> Iterator[Aim]:
    """The last end; the starts, perhaps weighted; and lateness."""
    whole = table.groupings[0] if not table.joined else None
    for value in (value for value in table.values if value.is_moment and whole):
        assert whole
        if value.line.name not in ENDS:
            yield Aim(whole.total(value.term), "early")
            yield from (Aim(whole.total(weight.dearer(1) * value.term), "early") for weight in whole.weights)
        for length, end in value.ends:
            yield Aim(_last(end, whole), "short", length=length.syntax)
            for due in value.points:
                late = (end - due).mapped(
                    lambda x: np.maximum(x, 0), call("max", s.Number(0), (end - due).syntax)
                )
                yield from (
                    Aim(whole.total(term).dearer(2), "early", length=length.syntax)
                    for term in (late, *(x * late for x in whole.weights))
                )


def _last(end: Term, whole: Groups) -> Term:
    order = np.argsort(whole.index, kind="stable")
    starts = np.searchsorted(whole.index[order], np.arange(len(whole.member)))
    syntax = s.Aggregate(s.Fold.MAX, end.syntax, whole.rows(end.syntax))
    return end.mapped(lambda x: np.fmax.reduceat(x[:, order], starts, 1), syntax)
