"""The terms that might be a target's formula, from the cheap kinds to the dear ones."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations

import numpy as np

from unwritten.ground.rows import Ints, Mask
from unwritten.learning.formulas import special, totals
from unwritten.learning.formulas.arithmetic import Bank, composed, signed_sums, weighted_sums
from unwritten.learning.formulas.branches import branched
from unwritten.learning.formulas.copies import is_disguised, namesakes, reads_block_of
from unwritten.learning.formulas.direction import Direction, direction, is_paired, is_series, reads_on
from unwritten.learning.formulas.evidence import HINT, SURE
from unwritten.learning.formulas.filling import start
from unwritten.learning.formulas.lookups import Links, scenarios
from unwritten.learning.formulas.operands import Operands, as_factors
from unwritten.learning.formulas.ratios import ratios
from unwritten.learning.formulas.summaries import Summaries
from unwritten.learning.formulas.target import Fit, Part, Target, cheapest, joined, spread
from unwritten.learning.formulas.texts import joins
from unwritten.sheets.book import Content
from unwritten.sheets.grid import BLANK, numbers
from unwritten.sheets.terms import Call, Const, Ref, Term, name_of, parts, pinned, refs
from unwritten.sheets.words import Hint, names_a_source

_EFFORT = 400  # the 20 cheapest operands are paired with one another, and the cheapest with 400
_PLAIN = 14.0  # bits: nothing that the dearer searches find could beat a formula at this price


class Search:
    def __init__(self, target: Target, summaries: Summaries, effort: float = 1) -> None:
        self.summaries = summaries
        self.target, self.operands, self.effort = target, Operands(target), int(_EFFORT * effort)
        self.fits: list[Fit] = []
        self._tried: dict[Term, float] = {}
        self._namesakes = namesakes(target) if len(target) > 1 else []

    def run(self) -> list[Fit]:
        """Best first."""
        target, operands = self.target, self.operands
        if target.is_entry:
            self._try(
                x for side in totals.sides(operands) if not side.price for x in totals.across(operands, side)
            )
            return self._best(3)
        links = Links(operands)
        fetched = list(links.fetched())
        fetched = [x for x in fetched if not (target.line.across and self._is_in_step(x.term))]
        self._try(target.like([*fetched, *(field.part for field in operands.fields), *self._copies()]))
        fetched = [x for x in fetched if not self._is_in_step(x.term)]
        if target.content is Content.TEXT:
            self._try(joins(operands))
        if target.content >= Content.TEXT:
            pool = [
                *operands.numbers,
                *operands.holding(Content.DATE),
                *self._blocks(totals.sides(operands)),
                *fetched[:4],
            ]
        else:
            pool = self._numeric(links, fetched)
        # A cell of a totals row that is no sum, such as a ratio, has its column's formula.
        is_totals = (
            target.line.across
            and Hint.TOTAL in target.hints
            and any(name_of(x.formula.term) == "SUM" for x in self.fits)
        )
        if len(target) > 3 and not is_totals and not self._is_settled(2 * _PLAIN):
            known = [
                Part(fit.formula.term, fit.price)
                for fit in self._best(6)
                if not isinstance(fit.formula.term, Ref)
            ] + operands.holding(Content.TEXT)[:3] * (target.content is Content.TEXT)
            self._try(branched(operands, pool, known, self._within))
        target.known.clear()
        return self._best(12)

    def _best(self, count: int) -> list[Fit]:
        """Some that read only earlier cells are kept too, since the others may turn out circular."""
        ranked = sorted(self.fits, key=lambda fit: fit.loss)
        return [
            *ranked[:count],
            *islice((fit for fit in ranked[count : 5 * count] if direction(fit) is Direction.FORWARD), 3),
        ]

    def _try(self, some: Iterable[Part]) -> None:
        for part in cheapest(some, 60):
            if part.price < self._tried.get(part.term, self.target.budget + 10):
                self._tried[part.term] = part.price
                fit = self._is_sound(part.term) and self.target.fit(self.operands.labelled(part))
                if fit and name_of(fit.formula.term) != name_of(part.term):  # a cap may be a setting too
                    capped = self.operands.labelled(Part(fit.formula.term, 0)).term
                    fit = replace(fit, formula=replace(fit.formula, term=capped))
                if fit and not is_disguised(fit):
                    self.fits.append(self._with_its_start(fit))

    def _is_in_step(self, term: Term) -> bool:
        """Whether a lookup only fetches the same record of a table with the same order."""
        target = self.target
        if not isinstance(term, Call) or len(target) == 1:
            return False
        first = 3 * (term.name == "CROSS" and target.line.across)
        key, keys = refs(term.arguments[first])[0], refs(term.arguments[first + 1])[0]
        if (term.name == "CROSS" and keys.sheet != target.line.sheet) or not (
            target.line.across or is_paired(term, target)
        ):
            return False
        own = target.values([Part(key, 0)], slice(None))[0]
        return own.tobytes() in target.grid.within(keys, target.line).tobytes()

    def _is_sound(self, term: Term) -> bool:
        """Dates are not multiplied or added together, and a total is not patched to fit its odd cells."""
        target = self.target
        if any(reads_block_of(x, term, target) for x in self._namesakes):
            return False
        if target.content is Content.TEXT and len(target) > 1 and not isinstance(term, Ref):
            return any(ref.moves for ref in refs(term))
        if name_of(term) not in ("+", "-", "*", "/"):
            return True
        is_rate = (
            len(target) == 1 and abs(target.wanted[0]) < 1 and target.bits[0] < 12 and not target.is_clock
        )
        if is_rate and not target.hints & {Hint.TOTAL, Hint.REMAINDER, Hint.RATIO}:
            return False
        sums = target.values([Part(x, 0) for x in parts(term) if name_of(x) == "SUM" and len(target) < 9])
        if (np.isclose(sums, target.wanted[target.sample], 1e-6).mean(1) >= 0.5).any():
            return False  # a plain total, patched to fit its odd cells too
        days = special.days_in(term, target)
        return days == 1 or (days == 0 and target.content is not Content.DATE)

    def _with_its_start(self, fit: Fit) -> Fit:
        """A first cell that was typed, or has its own formula, is not held against that of the others."""
        target, line = self.target, fit.formula.line
        is_calendar = (
            target.content is Content.DATE
            and len(line) + 1 == len(target) > 3
            and is_series(fit.formula.term, target)
        )
        if (
            is_calendar and (opening := start(fit, self.operands)) and isinstance(opening.formula.term, Ref)
        ):  # days that count on from a labelled one
            return replace(fit, backing=3 * HINT)
        if (
            len(line) == len(target)
            or line.steps[0] != target.line.steps[1]
            or not target.lags(fit.formula.term)
            or fit.gain < -HINT
        ):
            return fit
        first = target.bits[0]
        left = (
            1 if len(self.fits) < 30 and start(fit, self.operands) else first if first > 30 else min(first, 5)
        )
        return replace(fit, unexplained=fit.unexplained - first + left)

    def _is_settled(self, price: float = _PLAIN) -> bool:
        return any(
            fit.loss < price
            and not (len(fit.formula.exceptions) or fit.formula.loose or isinstance(fit.formula.term, Ref))
            and fit.gain > 0
            and direction(fit) is Direction.FORWARD
            for fit in self.fits
        )

    def _copies(self) -> Iterator[Part]:
        """Wherever in the book its most telling value stands."""
        target, operands, line = self.target, self.operands, self.target.line
        index = int(np.argmax(target.bits * (np.arange(len(line)) >= len(line) // 2)))
        found = target.layout.places(complex(target.wanted[index]))
        for cell in (each for each in found[: 30 if len(line) > 1 else 6] if each != line.cell(index)):
            label = " ".join([*target.layout.labels(cell), target.grid.book.pages[cell[0]].name])
            price = 9 - 4 * operands.related(label) + np.log2(len(found))
            if len(line) == 1:
                is_input = cell[0] != line.sheet and names_a_source(target.grid.book.pages[cell[0]].name)
                if is_input and target.layout.labels(cell)[0] == target.layout.labels(line.cell(0))[0] != "":
                    price = -1  # the same figure under the same label
                yield Part(
                    pinned(*cell),
                    price
                    + 3
                    * all(
                        x and len(x.body) > 3 and cell in x.body.cells[:-1]
                        for x in target.layout.through(cell)
                        if x and len(x.body) < 50
                    ),
                )
            for across in (False, True) if len(line) > 1 else ():
                step, position = cell[:0:-1] if across else cell[1:]
                other = replace(
                    line,
                    sheet=cell[0],
                    across=across,
                    position=position,
                    steps=line.steps - line.steps[index] + step,
                )
                strip = target.layout.view(other).strip(step, position)
                if other.steps[0] < 0 or (not across and strip and len(strip.body) > 2 * len(line) + 8):
                    continue  # a few records of a long list
                if (other.sheet, across, position) != (line.sheet, line.across, line.position) or abs(
                    step - line.steps[index]
                ) >= len(line):
                    yield Part(line.paired(other), price + (across != line.across))

    def _blocks(self, sides: list[totals.Side]) -> list[Part]:
        blocks = [block for side in sides if not side.price for block in side.blocks()]
        return [
            joined(name, 1 + totals.PRICES[name] - (name != "SUM"), block)
            for block in blocks
            for name in ("SUM", "AVERAGE", "MIN", "MAX")
        ]

    def _numeric(self, links: Links, fetched: list[Part]) -> list[Part]:
        """Returns the operands."""
        target, operands = self.target, self.operands
        sides, folds, is_single = totals.sides(operands), list(links.folds()), len(target) == 1
        dated = [*special.of_dates(operands), *special.of_clocks(operands)]
        whole = [*dated, *totals.of_own_list(operands), *totals.marks(operands), *(part for part, _ in folds)]
        far = self._far(operands.aligned if not is_single else operands.settings())
        self._try(part for side in sides for part in totals.across(operands, side))
        self._try(
            target.like([*whole, *far, *operands.previous[1:], *operands.settings(target.content)[:20]])
        )
        self._try(target.like([*scenarios(operands), *totals.carried(operands)]))
        self._try(target.like(special.of_numbers(operands)))
        if (target.wanted.real <= 0).all():  # an outflow is shown as a negative amount
            self._try(
                target.like(
                    [
                        joined("NEG", 1, x)
                        for x in (*operands.numbers[:30], *operands.aligned, *operands.settings()[:8])
                    ]
                )
            )
        if is_single:
            self._try(self.summaries.of(operands))
        if target.content is Content.DATE:
            self._try(special.to_dates(operands))
        settings = operands.settings()[:24] + special.moments(operands)
        own = [*operands.numbers, *operands.holding(Content.DATE)]
        if is_single:
            beside = {x.term.at(*target.line.cell(0)[1:]) for x in own if isinstance(x.term, Ref)}
            settings = [
                x
                for x in settings
                if not (
                    isinstance(ref := x.term, Ref)
                    and ref.sheet == target.line.sheet
                    and ref.at(0, 0) in beside
                )
            ]
        inner = [
            Part(x.term, x.price + 2)
            for x in (*cheapest(fetched, 24), *cheapest(whole, 40), *self._blocks(sides), *far[:3])
        ]
        pool = [*own, *operands.previous, *operands.aligned, *settings, *inner, Part(Const(1), 4)]
        pool += [
            joined("*", 3, x, 12) for x in (*operands.numbers[:8], *settings[:8]) if operands.is_in_years(x)
        ]
        plain = [*own[:8], *settings[:8], *cheapest(fetched, 4), *operands.aligned[:4]]
        for part, row in zip(plain, numbers(target.values(plain)), strict=True):
            pool += [made for made, _ in as_factors(part, float(np.nan_to_num(np.abs(row)).max()))]
        texts = [x.part for x in operands.fields if x.content is Content.TEXT and not x.is_later]
        self._try(target.like([joined("LEN", 5, x) for x in texts[:8]]))
        pool = [part for part in cheapest(pool) if part.price < target.budget - 3]
        if pool and not self._is_settled(4):
            self._arithmetic(pool)
        if target.content is Content.NUMBER and not self._is_settled(_PLAIN / 2):
            self._try(special.of_money(operands))
        if target.content is Content.NUMBER and not self._is_settled():
            for line in operands.readings:
                run = [
                    x.part
                    for x in operands.fields
                    if x.content is Content.NUMBER and not x.is_later and x.line.across == line.across
                ]
                self._try(signed_sums(operands, run := sorted(run, key=lambda x: -sum(x.term.at(0, 0)))))  # type: ignore[union-attr]
            if len(target) > 3 and not self._is_settled():
                means = [x for x in inner if name_of(x.term) == "AVERAGE" and x.term.arguments[0].moves][:2]  # type: ignore[union-attr]
                self._try(
                    weighted_sums(operands, [*operands.numbers[:7], *operands.previous[:1], *means], run[:12])
                )
            if len(target) > 5 and not self._is_settled(2 * _PLAIN):  # as in hours*rate + overtime*rate*1.5
                near = [x.part for x in operands.fields if x.content is Content.NUMBER and not x.is_later][:4]
                products = [joined("*", 1, *pair) for pair in combinations(near, 2)]
                self._try(weighted_sums(operands, [*products, *near], []))
            if not self._is_settled():
                self._try(ratios(operands))
            if not self._is_settled(2.5 * _PLAIN) and (target.bits > SURE).any() and len(target) < 16:
                self._deeply(
                    [
                        *own,
                        *operands.previous,
                        *operands.aligned,
                        *settings[:12],
                        *(operands.around() if is_single else ()),
                    ]
                )
            codes = target.values(operands.holding(Content.TEXT)[:10], target.sample[-1:])[:, 0]
            if (
                len(target) > 2
                and target.step >= 1
                and not self._is_settled()
                and any(f"{target.wanted[-1].real:.0f}" in target.grid.text(x) for x in codes)
            ):
                self._try(
                    part
                    for part in joins(operands)
                    if "&" not in map(name_of, parts(part.term))
                    and any(target.values([Part(x, 0)])[0, 0].imag for x in refs(part.term))
                )
        return pool

    def _far(self, aligned: list[Part]) -> list[Part]:
        line = self.target.line
        same = [
            Part(replace(line.beside(line.position), sheet=k), 0)
            for k, values in enumerate(self.target.grid.values)
            if k != line.sheet and self.target.grid[k, *line.cell(0)[1:]].imag == 0
        ]
        return [
            *totals.consolidated(same),
            *totals.consolidated([x for x in aligned if refs(x.term)[0].sheet != line.sheet]),
        ]

    def _probes(self, cells: Ints) -> list[Ints]:
        """Sets of cells: some may have been typed over, and a formula may hold at one end only."""
        wanted = self.target.wanted[cells]
        cells = cells[(wanted.imag == 0) & ((wanted != 0) | ((wanted != 0).sum() < 2))]
        every = cells if len(cells) == 3 else cells[:0]  # two of them would fit too many terms
        cells = cells[(len(cells) > 2) * (cells[:1] == 0).sum() :]  # the first has no record before it
        firsts = cells[np.sort(np.unique(self.target.wanted[cells], return_index=True)[1])]
        some = firsts if len(firsts) > 2 else cells
        found = [
            spread(some, 4),
            spread(some[1:-1], 3 + (len(some) > 12)),
            cells[-3:],
            cells[:3],
            cells[-2:] if len(cells) < 7 else cells[:0],
        ]
        found.insert(0, found.pop(2) if self.target.line.across and len(cells) < 12 else cells[:0])
        found.insert(0, every)
        endless = cells[self.target.bits[cells] > SURE]  # the past of a forecast may be typed, or its future
        found.insert(2, endless[-3:] if 2 * len(endless) < len(cells) else cells[:0])
        return [
            np.array(each)
            for each in dict.fromkeys(tuple(x.tolist()) for x in found)
            if len(each) >= min(2, len(cells)) > 0
        ]

    def _composed(self, pool: Sequence[Part], cells: Ints, effort: int) -> Iterator[list[Part]]:
        """Exactly, and then allowing for rounding."""
        target = self.target
        bank = Bank(pool, numbers(target.values(pool, cells)), min(target.budget, 70), effort)
        wanted, dust = target.wanted[cells].real, target.dust[cells]
        yield composed(self.operands, bank, wanted, dust, effort)
        if target.step and target.content is Content.NUMBER:
            unit = min(target.step, 0.01) if len(target) == 1 and target.step < 1 else target.step
            if len(target) > 2 or unit < 1:
                yield composed(self.operands, bank, wanted, dust + unit / 2, 1 + effort // 3)
            if (len(target) > 2 and effort > self.effort // 4) or (target.grid.is_shown and unit < 1):
                yield composed(
                    self.operands,
                    bank,
                    wanted,
                    unit + target.grid.is_shown * 3e-4 * np.abs(wanted),
                    1 + effort // 8,
                )

    def _arithmetic(self, pool: list[Part]) -> None:
        earlier = [part for part in pool if not reads_on(part.term, self.target.line)]
        effort = self.effort // (1 if len(self.target) > 1 else 2)
        effort = min(
            effort, 4 + int(2 ** min(20, self.target.budget / 3))
        )  # few terms are within a small budget
        for k, cells in enumerate(self._probes(self.target.sample)):
            for some in [earlier, pool] if k == 0 and len(earlier) < len(pool) else [pool]:
                for found in self._composed(some, cells, effort if k == 0 else 2 + effort // 6):
                    self._try(found)
                    if self._is_settled(2 * _PLAIN):
                        break
                if self._is_settled(8):
                    return
            if self._is_settled(2 * _PLAIN):
                return

    def _deeply(self, cells: list[Part]) -> None:
        """A number with endless digits was surely worked out, so its operands are sought further afield."""
        target = self.target
        rates = [
            x
            for x, row in zip(cells, numbers(target.values(cells)), strict=True)
            if 0 < np.abs(row).max() < 1
        ]
        pool = cheapest(
            [
                *cells,
                Part(Const(1), 4),
                *(joined(sign, 1, 1, x) for x in cheapest(rates, 6) for sign in "+-"),
                *(joined("-", -3, *pair) for pair in permutations(cheapest(rates, 4), 2)),
            ],
            150,
        )
        probes = np.flatnonzero(target.bits > SURE)[-3:]
        self._try(next(self._composed(pool, probes, 4 * self.effort)))

    def _within(self, cells: Mask, pool: Sequence[Part]) -> list[Part]:
        """Terms that hold in some of the cells, for one branch of an IF."""
        found = [
            x
            for probes in self._probes(np.flatnonzero(cells))[:3]
            for x in next(self._composed(pool, probes, self.effort // 3))[:5]
        ]
        rest = self.target.part(cells & (self.target.wanted != BLANK))
        if len(rest) > 3:
            found += weighted_sums(
                Operands(rest),
                [
                    *self.operands.numbers[:4],
                    *(
                        joined("*", 2, *self.operands.numbers[k : k + 2])
                        for k in range(min(3, len(self.operands.numbers) - 1))
                    ),
                ],
                [],
            )
        return cheapest(found)
