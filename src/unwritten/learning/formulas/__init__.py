"""Recover a spreadsheet's formulas from its values.

The task is that of TaCLe (Kolb, Paramonov, Guns and De Raedt, 2017). Here formulas are composed from parts,
and each must pay for itself in description length, which leaves out coincidences and lets it have exceptions.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Mask
from unwritten.learning.formulas import filling
from unwritten.learning.formulas.candidates import Search
from unwritten.learning.formulas.choice import Choice, Undecided
from unwritten.learning.formulas.copies import is_disguised
from unwritten.learning.formulas.direction import (
    Direction,
    direction,
)
from unwritten.learning.formulas.evidence import HINT, MARGIN, SURE
from unwritten.learning.formulas.layout import (
    ALIKE,
    Layout,
    Strip,
)
from unwritten.learning.formulas.selection import Selection
from unwritten.learning.formulas.singles import is_slight, singles, support
from unwritten.learning.formulas.summaries import Summaries
from unwritten.learning.formulas.target import Fit, Target
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import evaluate
from unwritten.sheets.grid import BLANK, Grid
from unwritten.sheets.terms import Call, Cell, Const, Formula, Line, Ref, parts, refs
from unwritten.sheets.terms import name_of as name_of
from unwritten.sheets.words import hints

_THOROUGH = 250  # targets. In a book with more, each gets less of a search
_MOST_CELLS = 400  # that are searched one by one
_MOST_MENDED = 8  # cells. More exceptions than this were not typed over
_ODDEST = 9.0  # bits: a record that is less likely than this to have a formula is not searched
_CROWDED = 5.5  # bits: nor is a short strip that has some hundred others beside it


@dataclass(frozen=True)
class Recovery:
    layout: Layout
    formulas: Sequence[Formula]
    undecided: Sequence[Undecided]
    stale: bool = False  # some formulas hold only of what the exceptions should have been
    complete: bool = True  # false if the time limit cut the search short


def recover(grid: Grid, used: Sequence[Mask], kept: Sequence[Mask], effort: Effort) -> Recovery:
    """For each sheet, `used` has the cells that count, and `kept` those that must stay as they are.

    A number typed into an export leaves the cells that read it as they were, so that all seem wrong. So the
    search runs again with the first wrong cells put right, and that stands unless it explains less.
    """
    with np.errstate(all="ignore"):  # a term that divides by zero simply does not fit
        began = effort.seconds_left
        found = _Learner(Layout(grid, used), kept, effort).run()
        wrong = dict(_culprits(found.formulas, grid))
        if not 0 < len(wrong) <= _MOST_MENDED or effort.seconds_left < began / 2:
            return found
        mended = _Learner(Layout(grid.with_values(wrong), used), kept, effort).run()
    formulas = [_with_exceptions(formula, wrong) for formula in mended.formulas]
    counts = [
        sum(len(formula.line) for formula in some) for some in (found.formulas, formulas, mended.formulas)
    ]
    is_other = {x.term for x in formulas} != {x.term for x in found.formulas} or counts[1] > counts[0]
    is_whole = counts[2] - counts[1] == len(wrong) and mended.complete
    return (
        replace(mended, formulas=formulas, stale=True)
        if is_other and is_whole and counts[1] >= counts[0]
        else found
    )


def _culprits(formulas: Sequence[Formula], grid: Grid) -> Iterator[tuple[Cell, complex]]:
    """The exceptions that read no other exception, each with the value that it should have."""
    wrong = [cell for formula in formulas for cell in formula.exceptions.cells]
    for formula in formulas if len(wrong) < 100 else ():
        for cell, value in zip(
            formula.exceptions.cells, evaluate(formula.term, grid, formula.exceptions), strict=True
        ):
            corners = [(ref, *ref.at(*cell[1:])) for ref in refs(formula.term)]
            is_misled = any(
                x.sheet == at[0] and 0 <= at[1] - row < x.height and 0 <= at[2] - column < x.width
                for x, row, column in corners
                for at in wrong
            )
            if not is_misled and not value.imag and value == value:
                yield cell, round(value.real, 2) if formula.loose else value


def _with_exceptions(formula: Formula, wrong: Iterable[Cell]) -> Formula:
    line = formula.line
    steps = [
        cell[1 + line.across]
        for cell in wrong
        if (cell[0], cell[2 - line.across]) == (line.sheet, line.position)
    ]
    is_odd = np.isin(line.steps, steps)
    odd = replace(line, steps=np.union1d(formula.exceptions.steps, line.steps[is_odd]))
    return replace(formula, line=line[~is_odd], exceptions=odd)


class _Learner:
    def __init__(self, layout: Layout, kept: Sequence[Mask], effort: Effort) -> None:
        self.layout, self.effort, self.selection = layout, effort, Selection(layout, kept)
        self._choice = Choice(layout, self.selection, effort)
        self._summaries = Summaries(layout)
        self._targets: dict[Strip, Target] = {}
        self._slight: list[Fit] = []  # plain formulas of single cells, whose digits are too few to prove them

    def run(self) -> Recovery:
        layout = self.layout
        strips = sorted(layout.strips, key=lambda x: (layout.oddness(x) > 1, x.content >= Content.TEXT))
        strips = [x for x in strips if len(x.body) > 1 and not self._is_wording(x)]
        self._round(
            [self._target(x) for x in strips if not layout.is_record(x) and layout.oddness(x) < _CROWDED],
            "Searching fields",
            Direction.UNDOING,
        )
        fields = [self._target(x) for x in strips if not x.line.across and not layout.is_record(x)]
        while led := [x for x in fields if self._is_led(x)]:
            fields = [x for x in fields if x not in led]
            again = [replace(x, doubt=x.doubt - MARGIN, is_led=True) for x in led]
            self._round(again, "Searching the fields that follow a formula", Direction.ELSEWHERE)
        records = [self._target(x) for x in strips if layout.is_record(x) and self._may_be_worked(x)]
        records = [
            target.part(self.selection.is_free(target.line))
            for target in records
            if self.selection.is_free(target.line).sum() > 1
        ]
        self._round(records, "Searching records")
        self._round(list(self._remainders()), "Searching what is left of them")
        self._round(cells := self._singles(), "Searching single cells")
        while supported := list(self._supported()):
            self._choice.among(supported, Direction.BACKWARD)
        self._round(self._again(cells), "Searching for what reads the unused inputs")
        formulas = _unrounded(self._choice.formulas())
        return Recovery(layout, formulas, self._choice.undecided, complete=not self.effort.expired)

    def _is_wording(self, strip: Strip) -> bool:
        """Titles, and a few labels, which are often some piece of other text."""
        line = strip.body
        is_label = len(line) < 4 and (line.across or self.layout.view(line).leads(line))
        return strip.content >= Content.TEXT and (self.layout.oddness(strip) >= 1 or is_label)

    def _is_led(self, target: Target) -> bool:
        """Whether it is a free column after a formula's. Only few cells or few values need that hint."""
        line, selection = target.line, self.selection
        return bool(
            len(line) > 5
            and line.position
            and selection.is_free(line).all()
            and selection.is_computed(replace(line, position=line.position - 1)).mean() > 0.7
            and 1 < len(np.unique(target.wanted)) < (20 if len(line) < 20 else 9)
        )

    def _may_be_worked(self, record: Strip) -> bool:
        """Of a list's records, only one with a label such as "Total" may have a formula of its own."""
        line, layout = record.body, self.layout
        crossing = [
            layout.views[line.sheet, not line.across].strip(line.position, step)
            for step in line.steps[:9].tolist()
        ]
        is_listed = line.across and 2 * sum(
            len(x.body) >= 8 and x.spread < ALIKE for x in crossing if x
        ) > len(crossing)
        is_twin = line.across and bool(layout.twins[line.sheet][line.places].all()) and len(line) > 5
        return layout.oddness(record) < _ODDEST and (not is_listed or is_twin or bool(hints(record.title)))

    def _supported(self) -> Iterator[Fit]:
        """The slight formulas for which those around them now speak. Each is offered once."""
        is_read = self.selection.is_read()
        for fit in [x for x in self._slight if self.selection.is_free(x.formula.line).all()]:
            if fit.gain + (bits := support(fit, self.selection, is_read)) > 0:
                self._slight.remove(fit)
                yield replace(fit, backing=fit.backing + bits)

    def _again(self, cells: list[Target]) -> list[Target]:
        """The cells that are still free, on sheets where an input stands unused among used ones."""
        layout, is_read = self.layout, self.selection.is_read()
        for (sheet, row, column), price in layout.settings:
            near = is_read[sheet][max(0, row - 3) : row + 4, column]
            if (
                not price
                and not is_read[sheet][row, column]
                and near.sum() > 1
                and layout.labels((sheet, row, column))[0]
            ):
                layout.unread.add((sheet, row, column))
        columns = {cell[::2] for cell in layout.unread}
        # Those inputs become so cheap that they would give any round figure.
        long = [x for x in cells if not x.is_entry and x.bits[0] > SURE / 2]
        return [x.part(slice(None)) for x in long if x.line.cell(0)[::2] in columns][: _MOST_CELLS // 8]

    def _target(self, strip: Strip) -> Target:
        if strip not in self._targets:
            line, view = strip.body, self.layout.view(strip.line)
            # A flag such as "Reorder" is empty in the records to which it does not apply.
            is_flag = strip.content is Content.TEXT and not line.across and self.layout.distinct(strip) <= 2
            other = view.strip(int(line.steps[0]), line.position - 1) if is_flag and line.position else None
            if other and set(line.steps) < set(other.body.steps):
                wider = replace(line, steps=other.body.steps)
                line = wider if (self.layout.grid.along(wider) != BLANK).sum() == len(line) else line
            self._targets[strip] = Target(self.layout, line, MARGIN + self.layout.oddness(strip))
        return self._targets[strip]

    def _target_at(self, line: Line) -> Target:
        """The strip that has these cells, or else just those of them that are filled."""
        strip = self.layout.view(line).strip(int(line.steps[len(line) // 2]), line.position)
        if strip and np.isin(strip.body.steps, line.steps).mean() > 0.5:
            return self._target(strip)
        return Target(self.layout, line[self.layout.grid.along(line) != BLANK])

    def _remainders(self) -> Iterator[Target]:
        """The runs that are left in strips of which a part has a formula."""
        for target in dict.fromkeys(fit.target for fit in self.selection.fits):
            free = np.flatnonzero(self.selection.is_free(target.line))
            runs = np.split(free, np.flatnonzero(np.diff(free) > 1) + 1)
            yield from (target.part(run) for run in [*runs, *[free] * (len(runs) > 1)][-6:] if len(run) > 1)

    def _singles(self) -> list[Target]:
        """Likeliest first."""
        found = sorted(
            (
                x
                for sheet in range(len(self.layout.bits))
                for x in singles(self.layout, self.selection, sheet)
            ),
            key=lambda x: x[0],
        )
        return [
            Target(self.layout, line, doubt, is_entry) for _, line, doubt, is_entry in found[:_MOST_CELLS]
        ]

    def _round(self, targets: list[Target], stage: str, last: Direction = Direction.BACKWARD) -> None:
        targets = [each for each in targets if each.budget > HINT - 2]
        found: list[Fit] = []
        for done, target in enumerate(targets):
            self.effort.progress(stage, done / len(targets))
            if self.effort.expired:
                break
            line = target.line
            is_open = self.selection.is_free(line) & ~self.layout.explained[line.sheet][line.places]
            if is_open[len(line) > 2 :].any():
                found += self._search(target, min(1, max(0.1, _THOROUGH / len(targets))))
        self._choice.among(found, last)
        for mask in self.layout.explained:
            mask[:] = False

    def _search(self, target: Target, effort: float) -> list[Fit]:
        fits = Search(target, self._summaries, effort).run()
        if target.is_led:  # its place speaks for a formula of its own record, and for nothing else
            fits = [x for x in fits if isinstance(term := x.formula.term, Call) and not target.lags(term)]
        best = [
            fit for fit in fits if direction(fit) < Direction.NEVER and fit.loss < fits[0].loss + 2 * HINT
        ]
        self._slight += [x for x in best[:1] if is_slight(x, best[1:])]
        for fit in [*best[:2], *[x for x in best[2:] if direction(x) is Direction.FORWARD][:1]]:
            if isinstance(fit.formula.term, Ref) and len(target) > 1:
                continue  # each copy has to show that it is one
            fits += (
                filling.beside(fit, self._target_at)
                if len(target) > 1
                else filling.beyond(fit, self.selection.is_free)
            )
        # In a grid of products, a weight of 1 gives a copy.
        fits = [x for x in fits if not (x.backing and not _is_plain_fill(x) and is_disguised(x))]
        for fit in fits:
            term, line = fit.formula.term, fit.formula.line
            if (
                fit.gain > 3 * HINT
                and fit.loss < 8
                and not isinstance(term, Ref)
                and direction(fit) is Direction.FORWARD
            ):
                self.layout.explained[line.sheet][line.places] = True
        for fit in fits[:1]:
            days = [
                x.arguments[0] for x in parts(fit.formula.term) if isinstance(x, Call) and x.name == "TODAY"
            ]
            if fit.gain > 0 and days and isinstance(days[0], Const) and not self.layout.today:
                self.layout.today = float(days[0].value)
        return [fit for fit in fits if fit.gain > 0]


def _is_plain_fill(fit: Fit) -> bool:
    return fit.siblings > 1 and name_of(fit.formula.term) in (*"+-*/", "SUM")


def _unrounded(formulas: list[Formula]) -> list[Formula]:
    """Cells only looked rounded if a formula that reads them needs their other digits."""
    read = [
        (ref, *ref.at(*x.line.cell(-1)[1:]))
        for x in formulas
        if x.loose and len(x.line)
        for ref in refs(x.term)
    ]

    def is_read(line: Line) -> bool:
        rows, columns = line.places
        return any(
            x.sheet == line.sheet
            and (
                (rows >= top) & (rows < top + x.height) & (columns >= left) & (columns < left + x.width)
            ).any()
            for x, top, left in read
        )

    return [
        replace(x, term=x.term.arguments[0])
        if isinstance(x.term, Call) and x.term.name == "ROUND" and is_read(x.line)
        else x
        for x in formulas
    ]
