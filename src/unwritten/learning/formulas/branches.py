"""IF: terms that each hold in some of the cells, and the conditions that tell those cells apart."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from unwritten.ground.rows import Floats, Mask
from unwritten.learning.formulas.arithmetic import Bank, tidied
from unwritten.learning.formulas.direction import reads_on
from unwritten.learning.formulas.evidence import decimals, literals
from unwritten.learning.formulas.operands import Operands
from unwritten.learning.formulas.special import days_in, moments
from unwritten.learning.formulas.target import Part, cheapest, joined, spread
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import COMPARISONS
from unwritten.sheets.functions import NUMERIC
from unwritten.sheets.grid import BLANK, FALSE, TRUE, numbers
from unwritten.sheets.terms import Call, Const, Ref, call, name_of, parts, refs
from unwritten.sheets.words import Hint, hints

_MOST_BRANCHES = 7
_MOST_NAMED = 2  # tests for one text. A longer list of them is a table that was typed
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">", "=": "<>", "<>": "=", "AND": "OR", "OR": "AND"}


Search = Callable[[Mask, Sequence[Part]], list[Part]]


class Case(NamedTuple):
    """A term with the cells in which it holds, or a condition with those in which it is true."""

    part: Part
    holds: Mask


def branched(
    operands: Operands, pool: Sequence[Part], known: Sequence[Part], search: Search
) -> Iterator[Part]:
    """`known` terms hold in some of the cells. `search` finds those that hold in others.

    Where records repeat, the record before explains much by chance, so it is read only as a last resort.
    """
    target = operands.target
    # A term that holds everywhere is no branch. Nor is one that undoes a later formula.
    known = [
        x for x in known if not reads_on(x.term, target.line) and not _cases(operands, [x])[0].holds.all()
    ]
    plain = [
        [x for x in some if not target.lags(x.term) and not reads_on(x.term, target.line)]
        for some in (pool, known)
    ]
    yield from (found := list(_branched(operands, plain[0], plain[1], search)))
    is_running = any(target.line.beside(target.line.position, -1) in refs(x.term) for x in known)
    if not found and (is_running or (target.content >= Content.TEXT and Hint.VERDICT in target.hints)):
        yield from _branched(operands, pool, known, search)


def _branched(
    operands: Operands, pool: Sequence[Part], known: Sequence[Part], search: Search
) -> Iterator[Part]:
    target = operands.target
    cases = _cases(operands, [*known, *_constants(operands), *_partial(operands, pool)])
    chosen, left = _cover(operands, cases)
    is_listed = target.vocabulary and not left.any()
    if target.content < Content.TEXT and chosen and chosen[0].holds.mean() > 0.15 and not is_listed:
        # One branch may be plain, such as 0, and the other too long to have been found among the rest.
        for count in (1, 2):
            rest = ~np.any([case.holds for case in chosen[:count]], 0)
            if rest.sum() > 1 and (left.any() or len(chosen) > count + 1):
                cases += [x for x in _cases(operands, search(rest, pool)) if not x.holds.all()]
                chosen, left = _cover(operands, cases)
    if 1 < len(chosen) <= len(target) / 2 and left.sum() <= len(target) // 12:
        conditions = Conditions(operands, pool, chosen)
        if found := conditions.decide(~left, None):
            yield found
            # The first amount that tells the cases apart need not be the one that was tested.
            tested = refs(found.term.arguments[0] if isinstance(found.term, Call) else found.term)
            used = next((x for x in conditions.amounts if x.term in tested), None)
            yield from filter(None, [conditions.decide(~left, used)] if used else [])


def _cases(operands: Operands, some: Sequence[Part]) -> list[Case]:
    target = operands.target
    values = target.values(some, slice(None))
    holds = np.abs(values - target.wanted) <= target.dust
    found = [Case(part, row) for part, row in zip(some, holds, strict=True)]
    if target.step == 0.01:
        rounded = np.abs(NUMERIC["ROUND"](numbers(values), 2) - target.wanted) <= target.dust
        found += [
            Case(joined("ROUND", 2, part, 2), row)
            for part, row, exact in zip(some, rounded, holds, strict=True)
            if row.sum() > exact.sum()
        ]
    return found


def _constants(operands: Operands) -> Iterator[Part]:
    target = operands.target
    values, first, counts = np.unique(target.wanted, return_index=True, return_counts=True)
    for k in np.argsort(-counts, kind="stable")[: _MOST_BRANCHES + 1]:
        value = complex(values[k])
        if value.imag:  # it costs about what it saves where it first stands
            price = 0 if value == BLANK else target.bits[first[k]] - (4 if value in (TRUE, FALSE) else 2)
            yield Part(Const(target.grid.text(value)), price)
        elif counts[k] > 1 or len(values) <= _MOST_BRANCHES:
            room = 1e-9 * abs(value.real)
            for part in operands.named(value.real - room, value.real + room, 1) if value else ():
                is_listed = target.vocabulary and isinstance(part.term, Const)
                yield Part(part.term, min(part.price, target.bits[first[k]])) if is_listed else part
            yield from [Part(Const(0), 1)] * (not value)


def _partial(operands: Operands, pool: Sequence[Part]) -> Iterator[Part]:
    """Short terms that hold in several cells: as they are, times a constant, or with one added."""
    target = operands.target
    cells = target.sample[(target.wanted[target.sample].imag == 0) & (target.wanted[target.sample] != 0)]
    cells = spread(cells, 24)
    if len(cells) < 3:
        return
    wanted = target.wanted[cells].real
    pool = cheapest(pool, 14)
    bank = Bank(pool, np.nan_to_num(numbers(target.values(pool, cells))), 20, 40)
    values = bank.values[some := bank.order[:1500]]
    hits = (np.abs(values - wanted) <= target.dust[cells] + 0.005 * (target.step == 0.01)) @ target.bits[
        cells
    ]
    yield from (
        bank.part(some[k]) for k in np.argsort(bank.prices[some] - hits, kind="stable")[:8] if hits[k]
    )
    values, found = values[:120], []
    for name, constants in (("*", wanted / values), ("+", wanted - values), ("-", wanted + values)):
        room = np.where(
            name == "*",
            (target.dust[cells] + 0.005 * (target.step == 0.01)) / np.abs(values),
            target.dust[cells],
        )
        alike = np.abs(constants[:, :, None] - constants[:, None]) <= room[:, :, None] + room[:, None]
        saved = (alike & (values[:, :, None] != values[:, None])) @ target.bits[cells] - bank.prices[
            some[:120], None
        ]
        saved[~np.isfinite(constants + room)] = 0
        for flat in np.argsort(-saved, axis=None, kind="stable")[:60]:
            k, cell = divmod(int(flat), len(cells))
            if saved[k, cell] > 0:
                best = np.argmin(np.where(alike[k, cell], room[k], np.inf))
                low, high = constants[k, best] - room[k, best], constants[k, best] + room[k, best]
                base = bank.part(some[k])
                found += [
                    joined(name, 2, *[base, x][:: -1 if name == "-" else 1])
                    for x in operands.named(low, high, 1)
                ]
                saved[k, alike[k, cell]] = 0
    yield from (Part(tidied(x.term), x.price) for x in cheapest(found, 30))


def _cover(operands: Operands, cases: list[Case]) -> tuple[list[Case], Mask]:
    worth, left, chosen = operands.target.bits + 3, np.ones(len(operands.target), bool), list[Case]()
    while cases and left.any() and len(chosen) < _MOST_BRANCHES:
        best = max(
            cases,
            key=lambda case: (
                worth[case.holds & left].sum() - case.part.price if (case.holds & left).any() else -math.inf
            ),
        )
        if not (best.holds & left).any() or worth[best.holds & left].sum() < best.part.price - 6:
            break
        chosen.append(best)
        left = left & ~best.holds
    return chosen, left


class Conditions:
    """Learns a decision list: each time, a condition under which one branch holds in all that is left."""

    def __init__(self, operands: Operands, pool: Sequence[Part], branches: list[Case]) -> None:
        self.operands, self.branches, target = operands, branches, operands.target
        self.is_verdict = target.content >= Content.TEXT
        varying = [x for x in pool if any(ref.moves for ref in refs(x.term)) and not target.lags(x.term)]
        self.amounts = cheapest([x for x in varying if name_of(x.term) not in ("+", "-", "/")], 20)
        self.values = numbers(target.values(self.amounts, slice(None)))
        results = numbers(target.values([x.part for x in branches], slice(None)))
        self._gaps = [] if self.is_verdict else [a - b for a, b in combinations(results, 2)]
        self.constants = {
            float(x.value)
            for case in branches
            for x in parts(case.part.term)
            if isinstance(x, Const) and refs(case.part.term) and not isinstance(x.value, str)
        }
        tests = [
            joined(sign, 2 + 2.5 * ("=" in sign) * (not self.is_verdict) + 0.2 * (sign in (">", "<=")), a, b)
            for pair in combinations(self.amounts[:7], 2)
            for a, b in [sorted(pair, key=lambda x: refs(x.term)[0].at(0, 0))]
            for sign in COMPARISONS
        ]
        # A column titled "Target" is there to be compared with.
        limits = {
            x.part.term
            for x in operands.fields[:16]
            if Hint.LIMIT in hints(target.view.title(int(x.line.steps[0]), x.line.position))
        }
        tests = [Part(x.term, x.price - 4 * (not limits.isdisjoint(refs(x.term)))) for x in tests]
        tests += [
            joined("=", 4, a, b)
            for some in (self.amounts[:5], operands.holding(Content.TEXT)[:4])
            for a, b in combinations(some, 2)
        ]
        tests += [
            joined(sign, 2 + ("=" in sign), a, b)
            for a in operands.holding(Content.DATE)[:3]
            for b in moments(operands)
            for sign in COMPARISONS
        ]
        is_plain = not any(refs(case.part.term) for case in branches)
        for field in operands.fields[:16]:
            keys, first = np.unique(
                operands.grid.keys(values := operands.grid.along(field.line)), return_index=True
            )
            if BLANK in keys:
                tests += [joined(sign, 3, field.part, "") for sign in ("=", "<>")]
            # Where each class of one typed column has its own class of another, neither need be a formula.
            if (
                field.content is Content.TEXT
                and len(keys) <= min(12, 0.7 * len(values))
                and not (
                    is_plain
                    and len(keys) <= len(branches)
                    and not (
                        target.hints & {Hint.PERCENTAGE, Hint.RESULT}
                        or (target.follows_formula and not self.is_verdict)
                        or target.is_led
                    )
                )
            ):
                for text in (operands.grid.text(x) for x in values[first] if x.imag > FALSE.imag):
                    price = 2 + math.log2(len(keys)) + 3 * is_plain
                    price = 0 if operands.related(text) else 1 if target.is_led else price
                    tests.append(joined("=", price, field.part, text))
                    if len(branches) == 2 < len(keys):  # to rule out all but one class, as AND does
                        tests.append(joined("<>", price + 0.5, field.part, text))
            elif field.content is Content.TRUTH:
                tests.append(field.part)
        self.tests = [
            Case(part, row == TRUE)
            for part, row in zip(tests, target.values(tests, slice(None)), strict=True)
        ]

    def decide(self, left: Mask, banned: Part | None) -> Part | None:
        steps: list[tuple[Part, Case]] = []
        while not (last := next((case for case in self.branches if case.holds[left].all()), None)):
            used = {ref for condition, _ in steps for ref in refs(condition.term)}
            options = [
                (
                    Part(
                        test.part.term,
                        test.part.price
                        - sum(
                            x.price for x in self.amounts if x.term in used and x.term in refs(test.part.term)
                        ),
                    ),
                    test.holds,
                    case,
                )
                for case in self.branches
                for test in (*self.tests, *self._thresholds(case, left))
                if (test.holds & left).any()
                and case.holds[test.holds & left].all()
                and not (banned and banned.term in refs(test.part.term))
            ]
            if not options or len(steps) > _MOST_BRANCHES:
                return None
            condition, holds, case = max(options, key=partial(self._worth, left))
            steps.append((condition, case))
            left = left & ~holds
        named = [x for x, _ in steps if name_of(x.term) == "=" and isinstance(x.term.arguments[1], Const)]  # type: ignore[union-attr]
        return (
            _nested(steps, last.part)
            if steps and len(named) <= _MOST_NAMED + any(refs(x.part.term) for x in self.branches)
            else None
        )

    def _worth(self, left: Mask, option: tuple[Part, Mask, Case]) -> float:
        """Best is a condition that ends the list, and next one that settles all of its branch's cells."""
        condition, holds, case = option
        rest = left & ~holds
        is_last = any(other.holds[rest].all() for other in self.branches)
        is_done = not (rest & self._only(case)).any()
        return 30 * is_last + (12 if is_done else 10 * float(holds[left].mean())) - condition.price

    def _only(self, case: Case) -> Mask:
        return np.asarray(case.holds & (np.sum([each.holds for each in self.branches], 0) == 1))

    def _thresholds(self, case: Case, left: Mask) -> Iterator[Case]:
        needed = self._only(case) & left
        for amount, values in zip(self.amounts, self.values, strict=True):
            for way in (1, -1) if np.isfinite(values[left]).all() else ():
                turned = way * values
                low = turned[left & ~case.holds].max()
                if not (beyond := turned[needed & (turned > low + 1e-9)]).size:
                    continue
                for limit, value in self._limits(
                    min(ends := (way * low, way * beyond.min())), max(ends), amount, values
                ):
                    # A mark that reaches the limit passes; an amount has to exceed it.
                    is_even = (
                        self.is_verdict == (way > 0) or abs(way * value - beyond.min()) < 1e-9
                    ) and abs(way * value - low) > 1e-9
                    sign = (">" if way > 0 else "<") + "=" * bool(is_even)
                    # In a list that is sorted by an amount, everything changes at some threshold of it.
                    price = 1 + 0.3 * (way < 0) + 6 * (np.diff(values) == 1).all()
                    price += 4 * (not refs(limit.term) and days_in(amount.term, self.operands.target) == 1)
                    yield Case(joined(sign, price, amount, limit), COMPARISONS[sign](values.round(10), value))

    def _crossings(self, values: Floats) -> Iterator[float]:
        """The amounts at which two branches meet, as those of a tax table do."""
        low, high = np.nanargmin(values), np.nanargmax(values)
        for gap in self._gaps:
            slope = (gap[high] - gap[low]) / (values[high] - values[low])
            root = round(float(values[low] - gap[low] / slope), 6)
            if np.isfinite(root) and decimals(root) <= 2 and np.allclose(gap, slope * (values - root)):
                yield root

    def _is_limit(self, setting: Part, value: float) -> bool:
        """Any figure may lie between two values by chance. A threshold is round, or has a telling label."""
        layout, (ref,) = self.operands.layout, refs(setting.term)
        cell = (ref.sheet, *ref.at(0, 0))
        label, line = " ".join(layout.labels(cell)), self.operands.line
        is_record = any(cell == replace(line, position=p).cell(0) for p in layout.view(line).fields(line))
        if layout.is_derived(cell) or decimals(value) > 3 or is_record:
            return False
        is_named = Hint.LIMIT in hints(label) or self.operands.related(label)
        return is_named or (
            ref.sheet == self.operands.line.sheet
            and cell < self.operands.line.cell(-1)
            and literals(value) < 11
            and (cell, 0) in layout.settings  # it stands alone, in no table
        )

    def _limits(self, low: float, high: float, amount: Part, values: Floats) -> Iterator[tuple[Part, float]]:
        """The values only bracket a threshold. It is a setting, a number that is used already, or round."""
        operands = self.operands
        low, high = round(low, 10), round(high, 10)
        found = [
            (x, value) for x in operands.settings()[:20] if low <= (value := operands.value_of(x)) <= high
        ]
        found = [(Part(x.term, min(x.price - 2, 3)), value) for x, value in found if self._is_limit(x, value)]
        used = self.constants if any(amount.term in parts(x.part.term) for x in self.branches) else ()
        found += [(Part(Const(x), 2), x) for x in (*used, *operands.stated, 0) if low <= x <= high]
        found += [(Part(Const(x), 1.5), x) for x in self._crossings(values) if low <= x <= high and not found]
        found += [
            (Part(Const(x), 3), x) for x in operands.layout.stated[operands.line.sheet] if low <= x <= high
        ]
        size = 10.0 ** math.ceil(math.log10(max(abs(low), abs(high))))
        for step in (size / 10**k / part for k in range(8) for part in (1, 2, 4)):
            if low <= (value := round(round((low + high) / 2 / step) * step, 10)) <= high and (
                step * 4 != 10.0 ** round(math.log10(step * 4)) or decimals(value) <= 0 or step == 0.25
            ):
                found.append(
                    (
                        Part(
                            Const(value),
                            3.5 + math.log2(1 + np.ptp(values[np.isfinite(values)]) / step) + 3 * bool(found),
                        ),
                        value,
                    )
                )
                break
        yield from sorted(found, key=lambda each: each[0].price)[:1]


def _nested(steps: list[tuple[Part, Case]], last: Part) -> Part:
    result = last
    while steps:
        condition, case = steps.pop()
        alike = [condition]
        while steps and steps[-1][1] is case:
            alike.insert(0, steps.pop()[0])
        condition = joined("OR", 1, *alike) if len(alike) > 1 else condition
        is_repeat = case.part.term in parts(result.term) and isinstance(case.part.term, Const)
        if {case.part.term, result.term} == {Const("TRUE"), Const("FALSE")}:
            term = condition.term if result.term == Const("FALSE") else _negated(condition.term)
            return Part(term, condition.price)
        if len(alike) > 1 and not steps and any(name_of(x.term) == "<>" for x in alike):
            return joined("IF", 1, Part(_negated(condition.term), condition.price), result, case.part)
        # What a branch shares with the others has been paid for.
        shared = (
            0.6 * len(set(refs(case.part.term)) & set(refs(result.term))) / max(1, len(refs(case.part.term)))
        )
        result = joined(
            "IF",
            1,
            condition,
            Part(case.part.term, case.part.price * (1 - shared / 2) * (not is_repeat)),
            result,
        )
    return result


def _negated(term: Ref | Const | Call) -> Call:
    if not isinstance(term, Call):
        return call("=", term, call("=", 0, 1))
    is_logic = term.name in ("AND", "OR")
    return Call(_OPPOSITE[term.name], tuple(map(_negated, term.arguments)) if is_logic else term.arguments)
