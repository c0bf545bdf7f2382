"""The cells for which a formula is sought, and how well a term fits them."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.formulas.evidence import HINT, MARGIN, UNROUNDED, decimals, literals, step_of
from unwritten.learning.formulas.layout import SUMMARIES, Layout
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import COMPARISONS, evaluate
from unwritten.sheets.functions import NUMERIC
from unwritten.sheets.grid import BLANK, Values, figures
from unwritten.sheets.terms import Call, Const, Formula, Line, Ref, Term, call, name_of, parts, refs
from unwritten.sheets.words import Hint, hints, stated

_SAMPLE = 40  # cells
_DUST = 2e-11  # relative. Files keep 15 digits, and a difference of large numbers loses some
_MILLISECOND = 2e-8  # of a day: times are read to no more than this
_FINEST = 5e-7  # nobody rounds to more than six decimals
_LARGE = 100  # whole numbers this large, in a text file, may be amounts shown without their cents
_FALLBACK = re.compile(r"^\W*$|\b(n/?a|not?|none|unknown|missing|error|invalid|check)\b", re.I)
_OPENING = re.compile(r"\b(open|begin|start|b/?f\b|brought)", re.I)
_NAMED = {"SUM": Hint.TOTAL, "+": Hint.TOTAL, "AVERAGE": Hint.MEAN, "MAX": Hint.MAX, "MIN": Hint.MIN}
_NAMED |= {"COUNT": Hint.COUNT, "COUNTA": Hint.COUNT, "RANK": Hint.RANK, "-": Hint.REMAINDER}
_NAMED |= {
    "*": Hint.PERCENTAGE,
    "/": Hint.RATIO,
    "SUMPRODUCT": Hint.TOTAL,
    "LARGE": Hint.MAX,
    "SMALL": Hint.MIN,
}
_NAMED |= dict.fromkeys(["MEDIAN", "STDEV", "STDEVP", "VAR"], Hint.SPREAD)
_CALLED = {
    "NETWORKDAYS": r"(work|business|week)\w* ?days",
    "YEARS": r"\bage\b",
    "*": "multipl",
    "/": r"divi(de|sion)\b",
    "-": "subtract|minus",
    "+": r"\b(add|addition|plus)\b",
    "^": "power|expon",
}


class Part(NamedTuple):
    """A term, and the bits that it takes to write."""

    term: Term
    price: float


def joined(name: str, price: float, *arguments: Part | Term | float | str) -> Part:
    total = price + sum(x.price for x in arguments if isinstance(x, Part))
    return Part(call(name, *(x.term if isinstance(x, Part) else x for x in arguments)), total)


def cheapest(some: Iterable[Part], count: int | None = None) -> list[Part]:
    found: dict[Term, Part] = {}
    for part in sorted(some, key=lambda part: part.price):
        found.setdefault(part.term, part)
    return list(found.values())[:count]


@dataclass(frozen=True, eq=False)
class Fit:
    formula: Formula
    target: "Target"
    price: float  # the bits that say the formula, its extent and its exceptions
    evidence: float  # the bits that it saves. Records that repeat one another count once
    unexplained: float  # the bits of the target's other cells
    backing: float = 0  # the bits that it saves in other cells, into which it is filled
    siblings: int = 1  # the strips that share its price

    @property
    def gain(self) -> float:
        # There are more long terms than their prices allow for, so each must save more than its price.
        length = self.price - self.target.vocabulary * (name_of(self.formula.term) == "IF")
        return self.evidence + self.backing - self.price - max(0, length - 12) / 4 - self.target.doubt

    @cached_property
    def loss(self) -> float:
        return self.price + self.unexplained + HINT * self._is_stand_in

    @property
    def _is_stand_in(self) -> bool:
        """Whether it may only stand for a formula on labelled cells, as 1.5 does for (1 - 40%) / 40%.

        So may a line's own growth, which every share of a growing line has too.
        """
        line, term = self.target.line, self.formula.term
        factors = [
            x
            for part in parts(term)
            if isinstance(part, Call) and part.name in ("*", "/")
            for x in part.arguments
        ]
        return any(
            (isinstance(x, Const) and x.value not in self.target.usual)
            or name_of(x) in ("COUNTIFS", "COUNT", "MIN", "MAX", "SUM")
            or x == line.beside(line.position, -1)
            for x in factors
        )


@dataclass(eq=False)
class Target:
    layout: Layout
    line: Line
    doubt: float = MARGIN  # the bits against its having a formula at all
    is_entry: bool = False  # one cell within a table, for which only the plainest formulas are credible
    is_led: bool = False  # the column before it is known to have a formula

    def __post_init__(self) -> None:
        self.grid, self.view = self.layout.grid, self.layout.view(self.line)
        self.wanted = self.grid.along(self.line)
        self.bits: Floats = self.layout.bits[self.line.sheet][self.line.places]
        kinds = np.bincount(self.view.content[self.line.steps, self.line.position], minlength=2)
        self.content = Content(
            int(kinds[1:].argmax()) + 1
            if self.wanted[0].imag
            else self.view.content[self.line.steps[0], self.line.position]
        )
        self.known: dict[Term, Values] = {}  # on the sample
        self.directions: dict[tuple[Term, int], int] = {}  # by a fit's term, and the number of its cells
        self.is_clock = bool(self.grid.clocks[self.line.sheet][self.line.places].any())

    def __len__(self) -> int:
        return len(self.line)

    @cached_property
    def is_record(self) -> bool:
        strip = self.view.strip(int(self.line.steps[0]), self.line.position)
        return len(self) > 1 and strip is not None and self.layout.is_record(strip)

    @property
    def follows_formula(self) -> bool:
        """People type a record's inputs first, so what comes after a formula is mostly one too."""
        line = self.line
        return self.is_led or (
            len(line) > 3
            and line.position > 0
            and bool(
                self.layout.explained[line.sheet][replace(line, position=line.position - 1).places].mean()
                > 0.7
            )
        )

    def part(self, which: Any) -> "Target":
        return replace(self, line=self.line[which])

    @cached_property
    def title(self) -> str:
        if len(self) == 1:
            return " ".join(self.layout.labels(self.line.cell(0)))
        return self.view.title(int(self.line.steps[0]), self.line.position)

    @cached_property
    def hints(self) -> frozenset[Hint]:
        left, above = self.layout.labels(self.line.cell(0))
        return hints(left) | hints(above) & SUMMARIES if len(self) == 1 and left else hints(self.title)

    @cached_property
    def is_percentage(self) -> bool:
        return bool(re.search("%|perc|pct|ratio|share|margin", self.title, re.I))

    @cached_property
    def usual(self) -> set[float]:
        """The factors that nobody would put in a cell: the calendar's, and those that the title states."""
        said = {round(x, 8) for k in stated(self.title) for x in (k, 1 + k, 1 - k)}
        return {1, 12, 24, 52, 360, 365, 365.25, *said, *[100] * (self.is_percentage or len(self) > 1)}

    @cached_property
    def budget(self) -> float:
        """No dearer formula can pay for itself."""
        return float(self.bits.sum()) - self.doubt + HINT

    @cached_property
    def vocabulary(self) -> float:
        """The bits of a few values that recur, which an IF has to spell out just as the cells do."""
        firsts = np.unique(self.wanted, return_index=True)[1]
        is_few = len(firsts) <= min(8, len(self) / 2) and (
            self.content is Content.TEXT or self.is_led or Hint.VERDICT in self.hints
        )
        return float(self.bits[firsts].sum()) * is_few

    @cached_property
    def step(self) -> float:
        values = figures(self.wanted)
        return step_of((values * 1440).round(4)) / 1440 if self.is_clock else step_of(values)

    @cached_property
    def dust(self) -> Floats:
        """Per cell: the error that arithmetic alone may leave."""
        sizes = np.abs(self.wanted.real)
        is_time = self.is_clock or self.content is Content.DATE
        return (
            np.full(len(sizes), _MILLISECOND)
            if is_time
            else _DUST * np.maximum(sizes, max(0.1, sizes.mean()))
        )

    @cached_property
    def sample(self) -> Ints:
        """Spread evenly over the cells, and over their different values."""
        if len(self) <= _SAMPLE:
            return np.arange(len(self))
        firsts = np.unique(self.wanted, return_index=True)[1]
        return np.union1d(spread(np.arange(len(self)), _SAMPLE // 2), spread(firsts, _SAMPLE // 2))

    def values(self, some: Iterable[Part], which: Any = None) -> Values:
        """(parts, cells of the sample)."""
        line, rows = self._sampled, []
        if which is not None and len(self) > _SAMPLE:
            if isinstance(which, slice) or not np.isin(which, self.sample).all():
                line = self.line[which]
                return np.array([evaluate(part[0], self.grid, line) for part in some]).reshape(-1, len(line))
            which = np.searchsorted(self.sample, which)
        for term, _ in some:
            if (row := self.known.get(term)) is None:
                row = self.known[term] = evaluate(term, self.grid, line)
            rows.append(row)
        return np.array(rows).reshape(-1, len(line))[:, slice(None) if which is None else which]

    @cached_property
    def _sampled(self) -> Line:
        return self.line[self.sample]

    @cached_property
    def _goal(self) -> tuple[Values, Floats, Mask]:
        """In the sample: the values, how near a term must come, and the cells that say more than 0 does."""
        wanted = self.wanted[self.sample]
        room = self.dust[self.sample] + (wanted.imag == 0) * (
            (self.step if len(self) > 1 or self.step < 1 or self._is_shown else 0) * 0.51
            + self._is_shown * 2e-3 * np.abs(wanted)
        )
        return wanted, room, wanted != 0 if wanted.any() else wanted == 0

    def is_near(self, values: Any) -> Any:
        """For a cell on its own."""
        return np.abs(values - self.wanted[0]) <= self._goal[1][0]

    def agrees(self, values: Any) -> Any:
        """(..., cells of the sample) -> (...): whether enough come near to be worth a full trial."""
        wanted, room, telling = self._goal
        near = np.abs(values - wanted) <= room
        return (near.sum(-1) >= 0.6 * len(wanted)) | ((near & telling).sum(-1) >= max(2, 0.4 * telling.sum()))

    def like(self, some: Iterable[Part]) -> list[Part]:
        some = [part for part in some if part.price < self.budget + HINT]
        return [some[index] for index in np.flatnonzero(self.agrees(self.values(some)))]

    @cached_property
    def _is_shown(self) -> bool:
        return self.layout.grid.is_shown and self.content is Content.NUMBER

    def fit(self, part: Part, *, plain: bool = False) -> Fit | None:
        """Exactly, after rounding, or as nearly as rounded inputs allow: whichever leaves least to send."""
        if not (refs(part.term) or name_of(part.term) in ("TODAY", "NOW")) or (
            len(self) > _SAMPLE and not self.agrees(self.values([part]))[0]
        ):
            return None
        is_past = self.is_past(part.term)
        is_apart = ~self._reads_itself(part.term) & ~is_past
        values = self.values([part], slice(None))[0]
        price = part.price - self._hinted(part.term) - self._lead + 8 * (len(self.lags(part.term)) > 1)
        price += 12 * any(self._is_own_total(ref) for ref in refs(part.term) if ref.size == 1)
        best = None
        for term, extra, results, room in self._finishes(part.term, values):
            holds = (np.abs(results - self.wanted) <= self.dust + room) & is_apart
            if holds.sum() >= min(2, len(self)) and (
                found := self._segment(term, price + extra, holds, results, room, is_past)
            ):
                best = found if best is None or found.loss < best.loss else best
            if plain or holds.all():
                break
        return best

    @cached_property
    def _lead(self) -> float:
        return HINT / 2 * (self.follows_formula and not self.line.across)

    def _is_own_total(self, ref: Ref) -> bool:
        """Whether it is a cell further along the target's own line, which is likelier to read the target."""
        line = self.line
        step, position = ref.at(*line.cell(0)[1:])[:: -1 if line.across else 1]
        return (
            len(line) > 2
            and (ref.sheet, position) == (line.sheet, line.position)
            and bool(step > line.steps[-1])
        )

    def is_past(self, term: Term) -> Mask:
        """The periods in which a forecast's equation runs the other way.

        In the past, figures are typed and endless ratios follow. In the future, round ratios are typed.
        """
        found = np.zeros(len(self), bool)
        if not (
            self.line.across and name_of(term) in (*"+-*/",) and {"*", "/"} & {*map(name_of, parts(term))}
        ):
            return found
        digits = decimals(self.wanted.real)
        for row in self.values([Part(x, 0) for x in refs(term) if x.moves and x.size == 1], slice(None)).real:
            found |= (decimals(row) == UNROUNDED) & (np.abs(row) < np.maximum(1, np.abs(self.wanted) / 10))
        past = np.logical_and.accumulate(np.append(found[:2].any(), found[1:]) & (digits <= 2))
        future = np.logical_and.accumulate(digits[::-1] <= 3)[::-1]
        is_ratio = future.sum() > 2 and (digits[~future] == UNROUNDED).all() and not future[0]
        return np.asarray(past | future & bool(is_ratio and np.abs(self.wanted).max() < 1))

    def _reads_itself(self, term: Term) -> Mask:
        (rows, columns), found = self.line.places, np.zeros(len(self), bool)
        for ref in (each for each in refs(term) if each.sheet == self.line.sheet):
            top, left = ref.at(rows, columns)
            found |= (
                (top <= rows) & (rows < top + ref.height) & (left <= columns) & (columns < left + ref.width)
            )
        return found

    def _hinted(self, term: Term) -> float:
        if (
            isinstance(term, Call)
            and term.name == "/"
            and name_of(term.arguments[0]) == "*"
            and Hint.RATIO not in self.hints
        ):
            term = term.arguments[0]  # a year's interest, by the month
        name = name_of(term).removesuffix("IFS")
        if isinstance(term, Call) and term.name in ("MIN", "MAX") and len(term.arguments) > 1:
            return 0
        if len(name) > 2 and name.casefold() in re.findall(r"\w+", self.title.casefold()):
            return HINT
        if isinstance(term, Ref) and self.lags(term) and term != self.line.beside(self.line.position, -1):
            return HINT * bool(_OPENING.search(self.title))
        if name in _CALLED and len(self) == 1 and re.search(_CALLED[name], self.title, re.I):
            return HINT
        if isinstance(term, Call) and term.name == "/" and term.arguments[1] == Const(100):
            return 0
        if (
            name == "/" and self.bits.max() < 9 and (len(self) == 1 or self.step >= 1)
        ):  # "Payments per year" is no quotient
            return 0
        if (name == "IF" and Hint.VERDICT in self.hints) or _NAMED.get(name) in self.hints:
            return HINT
        is_result = self.hints & {Hint.TOTAL, Hint.REMAINDER, Hint.RESULT, Hint.MEAN, Hint.RATIO}
        return HINT / 2 * bool(is_result and (name in NUMERIC or name == "SUM"))

    def _finishes(self, term: Term, values: Values) -> Iterator[tuple[Term, float, Any, Any]]:
        """The term as it is and in what may be wrapped around it: each with its price, values and room."""
        values = np.where(values == BLANK, 0, values) if name_of(term) != "IF" else values
        yield term, 0, values, 0
        errors, results = np.isnan(values), figures(values)
        if errors.any() and len(set(instead := self.wanted[errors].tolist())) == 1 and len(self) > 3:
            is_plain = instead[0] == 0 or bool(
                instead[0].imag and _FALLBACK.search(self.grid.text(instead[0]))
            )
            if is_plain and (errors[1:].any() or name_of(term) == "LOOKUP" or self._divides_by_zero(term)):
                fallback = self.grid.text(instead[0]) if instead[0].imag else 0
                yield call("IFERROR", term, fallback), 4, np.where(errors, instead[0], values), 0
        if self.content >= Content.TEXT:
            return
        if (results < 0).any() and len(self) > 1:
            yield call("MAX", term, 0), 3, np.maximum(results, 0), 0
            yield call("ABS", term), 6, np.abs(results), 0
            if self.is_clock:
                yield call("MOD", term, 1), 2, results % 1, 0
        for name, extreme in (
            (("MIN", np.nanmax), ("MAX", np.nanmin))
            if len(self) > 4 and not errors.all() and not self.is_record
            else ()
        ):
            limit = float(extreme(self.wanted.real))  # a cap or a floor, at which several cells stop
            held = np.minimum(results, limit) if name == "MIN" else np.maximum(results, limit)
            # That a column repeats another up to a limit is plain to see, whatever the limit.
            is_field = isinstance(term, Ref) and (held == results).sum() > 2
            if (
                limit
                and decimals(limit) <= 2
                and (held != results).sum() > 1
                and len(set(held.tolist())) > 2 - is_field
                and np.allclose(held, self.wanted, 0, self.step / 2 + 1e-7)
            ):
                capped, price = call(name, term, limit), 1 if is_field else 4 + float(literals(limit))
                yield capped, price, held, 0
                yield call("ROUND", capped, 2), price + 2, NUMERIC["ROUND"](held, 2), 0
        if (step := self.step) < _FINEST or np.mean(
            np.abs(results - self.wanted) <= 2 * step + 0.02 * np.abs(results)
        ) < 0.4:
            return
        digits = -math.floor(math.log10(step) + 1e-9)
        # A figure such as 12.5 is likelier to have been rounded to cents than to tenths.
        ways: list[tuple[float, str, tuple[float, ...]]] = [
            (2, "ROUND", (d,)) for d in {max(digits, 2), max(digits, 0), digits}
        ]
        if len(self) > 2 or digits == 0:
            ways += [
                (4, "ROUNDUP", (digits,)),
                (4, "INT", ()) if digits == 0 else (4, "ROUNDDOWN", (digits,)),
            ]
        if len(self) > 2 and step != 10.0**-digits:
            ways += [(5, name, (step,)) for name in ("MROUND", "CEILING", "FLOOR")]
        # To round to one of two values is to test a threshold, of which some will fit a flag by chance.
        is_flag = len(self) > 2 and len(np.unique(self.wanted)) == 2
        for price, name, arguments in sorted(ways):
            price += HINT * is_flag
            # Only a text file hides digits, so elsewhere one cell that comes near is mostly chance.
            price += 3 * (len(self) == 1 and not self._is_shown) + 8 * (
                name.startswith("ROUND") and arguments[0] < 0
            )
            if ((rounded := NUMERIC[name](results, *arguments)) != results).any():
                yield call(name, term, *arguments), price, rounded, 0
        if self._is_shown and (room := self._slack(term, results)).any():
            yield term, 4, results, 10.0 ** -max(digits, 0) / 2 + room

    def _divides_by_zero(self, term: Term) -> bool:
        first = self.line[:1]
        return name_of(term) == "/" and not any(
            np.isnan(evaluate(call("+", x, 0), self.grid, first)) for x in refs(term)
        )

    def _slack(self, term: Term, results: Floats) -> Floats:
        """How far off the results may be if the cells that it reads show fewer digits than they once had."""
        room = np.zeros(len(self))
        for ref in refs(term):
            read = figures(
                evaluate(ref, self.grid, self.line) if ref.size == 1 else self.grid.within(ref, self.line)
            )
            unit, size = min(1, step_of(read)), np.nanmax(np.abs(read), initial=0)
            unit = 10.0 ** math.floor(math.log10(unit) + 1e-9) if unit else 0
            # Rates are typed, and exact. Errors mostly cancel: twice the root of their number is ample.
            if size > (_LARGE if unit == 1 else 0 if ref.moves else 1) and (unit < 1 or self.grid.is_text):
                shift = unit / 2 * min(1, 2 / math.sqrt(ref.size))
                room += np.nan_to_num(
                    np.abs(evaluate(term, self.grid, self.line, {ref: shift}).real - results)
                )
        return room

    def _segment(
        self, term: Term, price: float, holds: Mask, results: Any, room: Any, is_past: Mask
    ) -> Fit | None:
        """The formula for all but a few of the cells, or for the run of them that it fits best."""
        count, loose = len(self), bool(np.any(room))
        bits = self.bits - np.minimum(self.bits, np.log2(np.maximum(1, 2 * room / (self.step or 1))))
        missed = ~holds & ~is_past & ((self.wanted.imag == 0) == (self.content < Content.TEXT))
        if missed[0] and count > 2:  # an opening figure, or one that heads the column
            read = [evaluate(ref, self.grid, self.line[:1])[0] for ref in refs(term) if ref.moves]
            is_title = (
                self.content is Content.TEXT
                and not self.view.content[: self.line.steps[0], self.line.position][-1:].any()
            )
            missed[0] = not (is_title or self.lags(term) or BLANK in read or np.isnan(results[0]))
        miss = 2 + math.log2(count)
        start, stop = 0, count
        # One total that is somewhat off, among others that are right, was typed over.
        is_slip = name_of(term) == "SUM" and Hint.TOTAL in self.hints and missed.sum() == 1 < holds.sum()
        is_slip = is_slip and bool((np.abs(results - self.wanted) <= np.abs(results) / 2)[missed].all())
        if not (is_slip or self._allows(term, missed, bits, holds)):
            sums = np.append(0, np.cumsum(np.where(holds, bits + 0.01, -3 * miss * missed)))
            stop = int(np.argmax(sums - np.minimum.accumulate(sums)))
            start = int(np.argmin(sums[: stop + 1]))
            # In a forecast, the past is typed and the future worked out. A list has one formula.
            price += miss * ((start > 0) + (stop < count)) + 10 * (not self.line.across)
            # Where it also holds in scattered cells beyond the run, it is one branch of an IF, or chance.
            price += (
                3
                * miss
                * min(4, (holds & (self.wanted != 0)).sum() - (holds & (self.wanted != 0))[start:stop].sum())
                * (not self.line.across)
            )
            if holds[start:stop].sum() < 2 or not self._allows(
                term, missed[start:stop], bits[start:stop], holds[start:stop]
            ):
                return None
        within = (np.arange(count) >= start) & (np.arange(count) < stop)
        holds, missed = holds & within, missed & within
        precision = float(np.max(room))
        if isinstance(term, Call) and term.name == "ROUND" and isinstance(digits := term.arguments[1], Const):
            precision = 0.5 * 10.0 ** -float(digits.value)
        formula = Formula(self.line[holds], term, self.line[missed], precision, loose)
        return Fit(
            formula,
            self,
            price + miss * missed.sum(),
            self._evidence(formula, bits[holds]),
            float(self.bits.sum() - bits[holds].sum()),
        )

    def _allows(self, term: Term, missed: Mask, bits: Floats, holds: Mask) -> bool:
        count, odd = len(missed), int(missed.sum())
        # Two columns often agree in most rows with no formula between them: ordered and delivered, say.
        most = min(count // 8, 1 + count // 50) if isinstance(term, Ref) else min(count // 4, 2 + count // 12)
        most = count // 5 if self.content is Content.TEXT and not isinstance(term, Ref) else most
        return odd <= most and bits[missed].sum() <= 0.6 * bits[holds].sum()

    def _evidence(self, formula: Formula, bits: Floats) -> float:
        if len(bits) == 1 or len(bits) > 2000:
            return float(bits.sum())
        moving = [x for x in parts(formula.term) if isinstance(x, Ref) and x.moves]
        read = [evaluate(x if x.size == 1 else call("SUM", x), self.grid, formula.line) for x in moving]
        if len(moving) > 1 and name_of(formula.term) in ("+", "-"):  # a = b + c - d holds of equal figures
            bits = bits * (np.array(read) != self.grid.along(formula.line)).any(0)
        mixed = sum(
            (values * math.sqrt(2 + k) for k, values in enumerate(read)), self.grid.along(formula.line)
        )
        firsts = np.unique(mixed, return_index=True)[1]
        # That a verdict follows from an amount at all says much, however few the amounts.
        is_verdict = self.content >= Content.TEXT and any(
            name_of(x) in COMPARISONS for x in parts(formula.term)
        )
        repeated = min(2.5 * HINT, (bits.sum() - bits[firsts].sum()) / 2) * (is_verdict and len(firsts) > 3)
        if self.is_led and name_of(formula.term) == "IF":
            repeated = min(4 * HINT, bits.sum() - bits[firsts].sum())
        return float(
            bits[firsts].sum() + max(repeated, min(HINT, 1.5 * math.log2(1 + len(bits) - len(firsts))))
        )

    def lags(self, term: Term) -> list[Ref]:
        """Its references to earlier records."""
        along = [(ref, ref.column if self.line.across else ref.row) for ref in refs(term)]
        return [
            ref
            for ref, axis in along
            if ref.sheet == self.line.sheet and axis.follows and -3 <= axis.offset < 0
        ]


def spread(some: Any, count: int) -> Any:
    return some[np.unique(np.linspace(0, len(some) - 1, min(len(some), count)).round().astype(int))]
