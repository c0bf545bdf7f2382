"""The functions of numbers, dates and money. Each is tried on every choice of arguments of the right sort."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

import numpy as np

from unwritten.learning.formulas.layout import is_stamp
from unwritten.learning.formulas.operands import Operands
from unwritten.learning.formulas.target import Part, Target, cheapest, joined, spread
from unwritten.sheets.book import Content
from unwritten.sheets.functions import NUMERIC
from unwritten.sheets.grid import numbers
from unwritten.sheets.terms import Const, Ref, Term, call, name_of, refs
from unwritten.sheets.words import Hint, hints

_MOST_PERIODS = 1200  # of a loan
_SERIALS = 20_000, 60_000  # from 1954 to 2064: the dates that may stand in a sheet as plain numbers


def _applied(operands: Operands, name: str, price: float, *pools: Sequence[Part]) -> Iterator[Part]:
    """The choices with which the function, or its negative, gives the target."""
    target = operands.target
    if not all(pools):
        return
    cells = spread(target.sample[len(target) > 3 :], 3)
    grids = [
        numbers(target.values(pool, cells)).reshape(
            *(-1 if k == axis else 1 for k in range(len(pools))), len(cells)
        )
        for axis, pool in enumerate(pools)
    ]
    results = NUMERIC[name](*grids)
    for sign in (1, -1):
        near = np.abs(sign * results - target.wanted[cells].real) <= 0.51 * target.step + target.dust[cells]
        picks = np.argwhere(near.mean(-1) > 0.6)[:200].tolist()
        found = cheapest(
            (joined(name, price, *(pool[k] for pool, k in zip(pools, pick, strict=True))) for pick in picks),
            6,
        )
        yield from (part if sign > 0 else joined("NEG", 0.5, part) for part in found)


def _within(
    operands: Operands, some: Sequence[Part], low: float, high: float, *, whole: bool = False
) -> list[Part]:
    values = numbers(operands.target.values(some))
    fitting = ((values >= low) & (values <= high) & ((values % 1 == 0) | (not whole))).mean(1) > 0.7
    return [part for part, is_so, row in zip(some, fitting, values, strict=True) if is_so and row.any()]


def of_numbers(operands: Operands) -> list[Part]:
    """Roots, powers, logarithms and remainders."""
    is_single = len(operands.line) == 1
    some = [x.part for x in operands.fields if x.content is Content.NUMBER and not x.is_later][:6]
    found = [joined(name, 4, x) for x in some for name in ("SQRT", "LN", "LOG10", "EXP")]
    found += [joined("^", 3 + k + 3 * is_single, x, k) for x in some for k in (2, 3)]
    found += [joined("^", 5 + 3 * is_single, *pair) for pair in permutations(some[:4], 2)]
    if not is_single and operands.target.step >= 1:
        found += [joined(name, 6, x) for x in some for name in ("EVEN", "ODD")]
        divisors = [*some[:4], *operands.settings()[:3], *map(operands.constant, (2, 7, 12, 60))]
        for a, b in product(some[:4], divisors):
            dividends, sizes = numbers(operands.target.values([a, b]))
            if (dividends > sizes).mean() > 0.5:  # or it would mostly be a copy
                found.append(joined("MOD", 7, a, b))
    return found


def days_in(term: Term, target: Target) -> float:
    """How many dates it adds up: 1 for a date, 0 for an amount, and NaN if a date is multiplied."""
    if isinstance(term, Ref):
        row, column = term.at(*target.line.cell(-1)[1:])
        kinds = target.grid.book.pages[term.sheet].content[row : row + 1, column : column + 1]
        is_serial = (
            target.content is Content.DATE
            and _SERIALS[0] < target.grid[term.sheet, row, column].real < _SERIALS[1]
        )
        return float(is_serial or (kinds == Content.DATE).any())
    if isinstance(term, Const) or term.name not in ("+", "-", "*", "/", "MIN", "MAX"):
        return float(
            name_of(term) in ("TODAY", "NOW", "DATE", "EDATE", "EOMONTH", "WORKDAY")
            or (name_of(term) == "LOOKUP" and target.content is Content.DATE)
        )
    counts = [days_in(argument, target) for argument in term.arguments]
    if term.name in ("*", "/"):
        return np.nan if any(counts) else 0
    return counts[0] - counts[1] if term.name == "-" else sum(counts) if term.name == "+" else counts[0]


def dates(operands: Operands) -> list[Part]:
    plain = _within(operands, operands.numbers[:6], *_SERIALS, whole=True) if len(operands.line) > 1 else []
    return cheapest([*operands.holding(Content.DATE), *(Part(x.term, x.price + 3) for x in plain[:2])], 6)


def moments(operands: Operands) -> list[Part]:
    """The dates that others are measured from: a labelled one, or today."""
    found, today = operands.settings(Content.DATE)[:4], operands.layout.today
    # A date that another sheet shows is seldom read from there.
    found = [Part(x.term, x.price + 3 * (x.term.sheet != operands.line.sheet)) for x in found]  # type: ignore[union-attr]
    return [*found, *([Part(call("TODAY", today), 7)] if today else [])]


def _guessed_days(operands: Operands, own: Sequence[Part]) -> Iterator[Part]:
    """What today would have to be for the target to count the days, months or years to it or from it."""
    target = operands.target
    wanted = target.wanted.real
    for row in numbers(target.values(own[:3], slice(None))) if len(target) > 3 else ():
        for sign in (1, -1):
            days = [row + sign * wanted * length for length in (1, 365, 365.25)]
            guesses = [
                float(np.median(each)) for each in days if np.ptp(np.percentile(each, [20, 80])) < 1e-6
            ]
            for months in (12, 1) if target.step >= 1 else ():
                ends = [NUMERIC["EDATE"](row, sign * months * (wanted + k)) for k in (0, 1)][::sign]
                first, last = ends[0].max() + (sign < 0), ends[1].min() - (sign > 0)
                guesses += [(first + last) // 2] * bool(first <= last)
            yield from (Part(call("TODAY", round(day)), 14) for day in guesses if 36_000 < day < _SERIALS[1])


def of_dates(operands: Operands) -> Iterator[Part]:
    """Numbers that are made of dates. They may be the whole formula, or operands."""
    own, fixed = dates(operands), moments(operands)
    fixed += _guessed_days(operands, own)
    for part in cheapest(own + fixed, 4) if own else ():
        yield from (joined(name, 3, part) for name in ("YEAR", "MONTH", "DAY"))
        yield from (
            joined(name, 5 + 5 * (len(operands.line) == 1), part)
            for name in ("WEEKDAY", "WEEKNUM", "QUARTER", "HOUR", "MINUTE")
        )
        yield from (joined(name, 6, part, 2) for name in ("WEEKDAY", "WEEKNUM"))
    for part in (
        _within(operands, operands.numbers[:3], 0, 1) if len(operands.line) > 1 else _clocks(operands)[:3]
    ):
        yield from (joined(name, 6, part) for name in ("HOUR", "MINUTE", "SECOND"))
    pairs = [*permutations(own[:4], 2), *(pair for a in own[:3] for b in fixed for pair in ((a, b), (b, a)))]
    for a, b in pairs:
        if np.median(numbers(operands.target.values([joined("-", 0, b, a)]))) > 0:
            yield from (
                joined(name, 4, a, b) for name in ("YEARS", "MONTHS", "NETWORKDAYS", "YEARFRAC", "DAYS360")
            )
            yield joined("INT", 0.5, joined("YEARFRAC", 4, a, b))
            yield joined("-", 5, joined("YEAR", 0, b), joined("YEAR", 0, a))
        yield joined("-", 2, b, a)
        yield from (joined("/", 5, joined("-", 0, b, a), length) for length in (365, 365.25))


def _clocks(operands: Operands) -> list[Part]:
    """The nearest four times, in the order of the sheet."""
    fields = [
        x for x in operands.fields[:10] if operands.grid.clocks[x.line.sheet][x.line.places].mean() > 0.5
    ]
    return [x.part for x in sorted(fields[:4], key=lambda x: x.line.position)]


def of_clocks(operands: Operands) -> Iterator[Part]:
    """The time between two times, or between four with a break, in days and in hours."""
    times = _clocks(operands)
    spells = [joined("-", 0, b, a) for a, b in combinations(times, 2)]
    spells += [joined("MOD", 3, x, 1) for x in spells]
    if len(times) == 4:
        start, pause, resume, end = (x.term for x in times)
        spells.append(Part(call("-", call("-", end, start), call("-", resume, pause)), 6))
    yield from spells
    yield from (joined("*", 2, x, 24) for x in spells)


def to_dates(operands: Operands) -> Iterator[Part]:
    target = operands.target
    starts = [*dates(operands), *moments(operands), *operands.previous[:1]]
    some = [*operands.numbers[:10], *operands.settings()[:8], *operands.aligned]
    counts = cheapest(_within(operands, some, -_MOST_PERIODS, _MOST_PERIODS, whole=True), 12)
    steps = [*counts, *(joined("NEG", 2, x) for x in counts), *(joined("*", 3, x, 12) for x in counts)]
    steps += [joined("-", 3, x, 1) for x in counts[:3]]
    for row in numbers(target.values(starts)):
        months = (
            np.nanmedian(
                NUMERIC["YEAR"](target.wanted[target.sample].real) * 12
                + NUMERIC["MONTH"](target.wanted[target.sample].real)
                - NUMERIC["YEAR"](row) * 12
                - NUMERIC["MONTH"](row)
            )
            if np.isfinite(row).any()
            else np.nan
        )
        days = np.median(NUMERIC["NETWORKDAYS"](row + 1, target.wanted[target.sample].real))
        steps += [
            Part(Const(k), 2 if k in (0, 1) else operands.constant(k).price) for k in (months, days) if k == k
        ]
    for name in ("EDATE", "EOMONTH", "WORKDAY"):
        yield from _applied(operands, name, 4, starts, cheapest(steps))
    yield from (joined("+", 3, joined("EOMONTH", 4, x, k), 1) for x in starts[:3] for k in (0, -1))
    yield from (
        joined("+", 3, joined("-", 3, x, call("WEEKDAY", x.term, k)), 1) for x in starts[:2] for k in (1, 2)
    )
    years, months, days = (
        _within(operands, some, low, high, whole=True)[:12] for low, high in ((1900, 2200), (1, 12), (1, 31))
    )
    for part in _applied(operands, "DATE", 3, years, months, [*days, Part(Const(1), 2)]):
        yield Part(part.term, part.price * 0.6)  # the three stand together
    if len(target) == 1:
        value, today = target.wanted[0].real, operands.layout.today
        if today == np.floor(value) and (value == today or is_stamp(value)):
            yield Part(call("NOW" if value % 1 else "TODAY", value), 0)
        elif Hint.TODAY in hints(operands.layout.labels(target.line.cell(0))[0] or target.title):
            yield Part(call("NOW" if value % 1 else "TODAY", value), 4)


def of_money(operands: Operands) -> Iterator[Part]:
    target = operands.target
    first = target.line.cell(0)[1:]
    cells = cheapest([*operands.numbers[:10], *operands.settings()[:10]])[::-1]
    # A cell on its own has its neighbours among the settings too.
    some = cheapest(
        {
            (x.sheet, *x.at(*first)) if len(target) == 1 else part: part
            for part in cells
            for x in refs(part.term)
        }.values()
    )
    if target.bits.max() > 9 and (
        lives := _within(operands, operands.settings()[:10], 2, 50, whole=True)[:3]
    ):
        costs, years = (
            _within(operands, operands.settings()[:10], 100, np.inf)[:4],
            _within(operands, operands.numbers[:8], 1, 50, whole=True)[:2],
        )
        for name, *pools in (("SLN",), ("SYD", years), ("DDB", years)) if len(target) > 2 else ():
            yield from (
                Part(x.term, x.price / 2) for x in _applied(operands, name, 6, costs, costs, lives, *pools)
            )
    if target.step == 0 and 0 < target.wanted.real.min() <= target.wanted.real.max() < 0.5:
        paid, terms = cheapest([*some[:6], *(joined("NEG", 1, x) for x in some[:6])]), some[:6]
        terms += [joined("*", 2, x, 12) for x in terms]
        yield from _applied(operands, "RATE", 4, _within(operands, terms, 2, _MOST_PERIODS), paid, some[:6])
    if target.bits.max() < 12 or (
        not (rates := _within(operands, some, 0, 0.5)[:3]) and not _within(operands, some, 0, 30)
    ):
        return
    rates += [joined("/", 3, x, 100) for x in _within(operands, some, 0.5, 30)[:2] if not rates]
    counts = _within(operands, some, 0.5, _MOST_PERIODS)[:5]
    parts = [Part(Const(12), 1), Part(Const(4), 4), *_within(operands, counts, 2, 365, whole=True)]
    rates += [joined("/", 1, rate, x) for rate in rates for x in parts]
    periods = [
        *counts,
        *(joined("*", 0, count, Part(x.term, x.price / 2)) for count in counts for x in parts if x != count),
    ]
    sums = [x for x in some if x not in rates][:10]
    sums += [joined("-", 3, a, b) for a, b in permutations(_within(operands, sums, 100, np.inf)[:3], 2)]
    numbered = [x for x in counts if isinstance(x.term, Ref) and (x.term.moves or len(target) == 1)]
    for name in ("PMT", "FV", "PV"):
        yield from _applied(operands, name, 2 + (name != "PMT"), rates, periods, sums)
        yield from _applied(operands, name, 5, rates, periods, sums[:6], sums[:6])
    for name in ("IPMT", "PPMT"):
        yield from _applied(operands, name, 2, rates, numbered, periods, sums)
    yield from _applied(operands, "NPER", 4, rates, [*sums, *(joined("NEG", 1, x) for x in sums)], sums)
    grown = [joined("^", 4, joined("+", 0, 1, rate), count) for rate in rates for count in periods]
    for name in ("*", "/"):
        yield from _applied(operands, name, 1, [*sums, Part(Const(1), 2)], grown) if len(grown) < 800 else ()
    for a, b in permutations(sums[:4], 2):  # the yearly growth that leads from one to the other
        yield from (
            target.like(
                [
                    joined("-", 6, joined("^", 0, joined("/", 0, a, b), joined("/", 0, 1, x)), 1)
                    for x in counts
                ]
            )
            if abs(target.wanted).max() < 2
            else ()
        )
