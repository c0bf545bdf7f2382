"""Numeric conditions that an action might have."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, compress, islice, product

import numpy as np

from unwritten.ground.rows import TOLERANCE, Floats, Mask
from unwritten.learning.actions.candidates import table
from unwritten.learning.actions.choices import Choices
from unwritten.learning.actions.habits import idle, repeating
from unwritten.learning.actions.selection import Condition
from unwritten.learning.actions.sums import ONE, Weighted, total
from unwritten.planning.history import Bindings, History
from unwritten.rules import syntax as s
from unwritten.rules.build import compare
from unwritten.rules.walk import descendants, names

_MOST_TERMS = 3  # a load, what is added to it, and its limit
_MOST_SUMS = 3000  # every sum of three among 13 terms
_CONSTANT_BITS = 3  # a constant is read off the steps, in one of a few ways, so its digits are free
_WITNESSES = 3  # steps that must come near a constant bound


def matches(fluents: Sequence[s.Attribute], steps: Bindings, history: History) -> list[s.Expression]:
    """Equations between values of different objects, such as two positions, that hold at several values."""
    pairs = combinations(zip(fluents, map(names, fluents), table(history, fluents, steps), strict=True), 2)
    return [
        compare(one, "=", other)
        for (one, ours, left), (other, theirs, right) in pairs
        if ours and theirs and ours != theirs and len(set(left[left == right].tolist())) >= _WITNESSES
    ]


def safeguards(
    effects: Sequence[s.Rule], fluents: Sequence[s.Attribute], all_effects: Sequence[s.Rule], history: History
) -> list[list[s.Expression]]:
    """Conditions that stop an effect from taking a value where no state has it, in groups of rivals.

    A value that is never negative must not become so. One that never passes a limit must not pass it, where a
    limit is a function of the same objects, or of none, that no effect changes, adds or subtracts. Many
    functions are small, so a lower limit must also be reached, in several traces or by several objects.
    """
    busy = _changed(all_effects) | _functions(filter(None, map(_amount, all_effects)))
    found: list[list[s.Expression]] = []
    for rule in effects:
        match rule.body:
            case s.Compare(
                (s.Attribute(s.Call() as call) as target, s.Arithmetic(sign, old, amount) as new)
            ) if old == target and target in fluents:
                gaps = {
                    other: _gaps(call, limit, history)
                    for other in fluents
                    if isinstance(limit := other.subject, s.Call)
                    and limit.name not in busy
                    and limit.arguments in ((), call.arguments)
                }
                if sign == "+":
                    ceilings = (f for f, gap in gaps.items() if _is_ceiling(f, gap, all_effects, history))
                    found.append([compare(new, "<=", ceiling) for ceiling in ceilings])
                elif sign == "-":
                    floors: list[s.Expression] = [
                        compare(new, ">=", f) for f, gap in gaps.items() if _is_floor(gap)
                    ]
                    never_negative = not (_gaps(call, None, history) < 0).any()
                    found.append([compare(target, ">=", amount)] * never_negative + floors)
    return found


def _is_floor(gaps: Floats) -> bool:
    return bool(not (gaps < 0).any() and (gaps == 0).sum() >= _WITNESSES and (gaps > 0).any())


def _is_ceiling(limit: s.Attribute, gaps: Floats, effects: Sequence[s.Rule], history: History) -> bool:
    """Whether a limit is never passed. One without objects belongs to the function that comes nearest."""
    highest = np.nanmax(gaps, initial=-math.inf)
    if isinstance(call := limit.subject, s.Call) and not call.arguments:
        for rival in (_gaps(s.Call(name, ()), call, history) for name in _changed(effects)):
            is_nearer = highest < np.nanmax(rival, initial=-math.inf) <= 0
            if is_nearer or (highest < 0 and _is_floor(rival)):
                return False
    return bool(highest <= 0)


def _gaps(call: s.Call, limit: s.Call | None, history: History) -> Floats:
    """The amounts by which a function exceeds a limit, or else 0: each once for a trace and its objects."""
    name = history.signature.by_word[call.name].key
    key, arity = (history.signature.by_word[limit.name].key, len(limit.arguments)) if limit else ("", 0)
    gaps = {
        (trace, atom, value - (state.values.get((key, *atom[1 : 1 + arity]), math.nan) if limit else 0))
        for trace, state in zip(history.trace.tolist(), history.states, strict=True)
        for atom, value in state.values.items()
        if atom[0] == name
    }
    return np.array([gap for _, _, gap in gaps])


def is_a_stock(bound: s.Expression) -> bool:
    """Whether it only asks for enough of one thing."""
    match bound:
        case s.Compare((s.Attribute(), s.Number()), (">" | ">=",)):
            return True
    return False


class Bounds:
    """Bounds on sums and differences of functions, and of the amounts by which the effects change them."""

    def __init__(
        self,
        effects: Sequence[s.Rule],
        fluents: Sequence[s.Attribute],
        all_effects: Sequence[s.Rule],
        choices: Choices,
        history: History,
    ) -> None:
        self.own, self.moved = _changed(effects), _changed(all_effects)
        amounts = [a for a in map(_amount, effects) if fluents and isinstance(a, s.Arithmetic)]
        self.terms: list[s.Expression] = list(dict.fromkeys([*amounts, *fluents]))
        self.values, self.choices = table(history, self.terms, choices.cases), choices
        # Nobody takes a step that would change nothing, so its absence is no evidence. Nor is a number needed
        # to say that two objects differ.
        self.excused = idle(effects, choices.cases, history) | (repeating(choices.cases) & ~choices.taken)

    def paying(self, allowed: Mask, tolerated: int, doubt: float) -> dict[Condition, list[Condition]]:
        """The bounds that pay beside what is allowed so far, each with the edges that it marks.

        Steps that meet a bound exactly, and never pass it, mark an edge even where another bound explains as
        much. If other actions move the sum and this one does not, it is a position, and the action's region
        may have a far edge too, which a planner would overshoot.
        """
        paying = {}
        for signs, rows in islice(self._sums(), _MOST_SUMS):
            price = doubt + len(rows) * (2 + math.log2(len(self.terms)))
            for floor, strict, is_met, allows in self._bounds(signs, rows, tolerated):
                cost = price + (_CONSTANT_BITS if floor else strict)
                if self.choices.saved(allows, allowed) <= cost:
                    continue
                bound = Condition(self._at_least(signs, rows, floor, strict), allows, cost)
                paying[bound] = [bound, *self._far_edge(-signs, rows)] if is_met and not floor else []
        return paying

    def _far_edge(self, signs: Floats, rows: list[int]) -> Iterator[Condition]:
        functions = _functions(self.terms[row] for row in rows)
        if len(rows) > 1 and functions & self.moved and not functions & self.own:
            for floor, strict, is_met, allows in self._bounds(signs, rows, 0):
                if is_met:
                    yield Condition(self._at_least(signs, rows, floor, strict), allows, 0)

    def _bounds(
        self, signs: Floats, rows: list[int], tolerated: int
    ) -> Iterator[tuple[float, bool, bool, Mask]]:
        """Each lower bound on one sum, whether it is strict, whether steps meet it, and what it allows."""
        sums = signs @ self.values[rows]
        levels = np.sort(sums[self.choices.taken]).round(9)
        levels = levels[~np.isnan(levels)].tolist()
        for floor, strict in _floors(levels, tolerated):
            allows = self.excused | ~(sums < floor + (TOLERANCE if strict else -TOLERANCE))
            yield floor, strict, levels[0] == levels[1] == floor < levels[-1], allows

    def _at_least(self, signs: Floats, rows: list[int], floor: float, strict: bool) -> s.Expression:
        """`sum >= floor`, with each term on the side where it is added."""
        high: list[Weighted] = [(1, self.terms[row]) for row in compress(rows, signs > 0)]
        low: list[Weighted] = [(1, self.terms[row]) for row in compress(rows, signs < 0)]
        if len(low) > len(high):
            return compare(total(low), "<" if strict else "<=", total([*high, (-floor, ONE)]))
        return compare(total(high), ">" if strict else ">=", total([*low, (floor, ONE)]))

    def _sums(self) -> Iterator[tuple[Floats, list[int]]]:
        """Signs and terms. A term must have a value in most steps; of terms that agree, one will do."""
        first: dict[bytes, int] = {}
        for i in np.flatnonzero(np.isnan(self.values[:, self.choices.taken]).mean(1) < 0.5).tolist():
            first.setdefault(self.values[i].tobytes(), i)
        for size in range(1, _MOST_TERMS + 1):
            for rows, signs in product(combinations(first.values(), size), product((1, -1), repeat=size)):
                yield np.array(signs, float), list(rows)


def _functions(expressions: Iterable[s.Expression]) -> set[str]:
    return {node.name for whole in expressions for node in descendants(whole) if isinstance(node, s.Call)}


def _changed(effects: Sequence[s.Rule]) -> set[str]:
    return _functions(rule.body.operands[0] for rule in effects if isinstance(rule.body, s.Compare))


def _amount(effect: s.Rule) -> s.Expression | None:
    match effect.body:
        case s.Compare((target, s.Arithmetic("+" | "-", old, amount))) if old == target:
            return amount
    return None


def _floors(levels: list[float], tolerated: int) -> Iterator[tuple[float, bool]]:
    """Lower bounds that all but a few of these ascending levels keep, and whether each is strict."""
    if len(levels) < tolerated + _WITNESSES:
        return
    if levels[tolerated] >= 0:
        yield 0, False
    if levels[tolerated] > 0 and 0 not in levels:
        yield 0, True
    # The next step may go as far beyond the lowest level as that is from its neighbours.
    lowest = {0, min(tolerated, 1), tolerated}
    floors = {_roundest(2 * levels[i] - levels[i + _WITNESSES - 1], levels[i]) for i in lowest}
    yield from ((floor, False) for floor in sorted(floors) if floor)


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits between the two."""
    if low <= 0 <= high or low == high:
        return 0 if low < high else high
    coarsest = -math.ceil(math.log10(high - low))
    options = (
        math.floor(high * 10.0**places + TOLERANCE) / 10.0**places for places in (coarsest, coarsest + 1)
    )
    return next((round(option, 9) for option in options if option >= low), high)
