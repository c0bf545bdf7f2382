"""A sheet as strips: runs of like cells down a column or along a row, which one formula might fill."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np
from scipy import ndimage

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.formulas.evidence import literals, surprise
from unwritten.sheets.book import Content
from unwritten.sheets.grid import FALSE, Grid, Values, figures
from unwritten.sheets.spelling import spelt
from unwritten.sheets.terms import Cell, Line, Ref, Term
from unwritten.sheets.words import Hint, are_periods, hints, stated

LONG = 300  # records: in a longer list, no row has a formula of its own
SUMMARIES = frozenset({Hint.TOTAL, Hint.MEAN, Hint.MIN, Hint.MAX, Hint.COUNT, Hint.SPREAD})
_FOOT = 6  # lines of statistics under a list, at most
_LISTED = 20  # records with like figures in each field: so many are a list, not the lines of a model
ALIKE = 0.8  # the spread of figures of one kind, in powers of ten
_DAY_BITS = 11.0
_SHORT = 25  # lines in a list of settings, at most


@dataclass(frozen=True, eq=False)
class Strip:
    line: Line
    body: Line  # without totals, statistics, and figures that head it
    content: Content
    title: str
    spread: float  # of the logarithms of its numbers: small where they are of one kind


def _is_list(count: float, spread: float) -> bool:
    return (count >= _LISTED and spread < ALIKE) or (count >= _LISTED / 2.5 and spread < 0.7 * ALIKE)


def sheet_bit(sheet: int) -> int:
    return 1 << sheet % 62


def is_stamp(moments: Any) -> Any:
    return np.abs((moments * 86400 + 0.5) % 1 - 0.5) > 0.004


class View:
    """A sheet read down its columns or, if `across`, along its rows. Arrays are (steps, positions)."""

    def __init__(self, grid: Grid, sheet: int, across: bool, content: Any, inside: Mask) -> None:
        self.grid, self.sheet, self.across = grid, sheet, across
        self.content = content.T if across else content
        self.inside = inside.T if across else inside
        self.values = grid.values[sheet].T if across else grid.values[sheet]
        self.is_number = (self.content == Content.NUMBER) | (self.content == Content.DATE)
        self.is_text = self.content >= Content.TEXT
        self.strip_at = np.full(self.content.shape, -1, np.int32)
        self.summary = np.zeros(self.content.shape, bool)
        self.strips: list[Strip] = []
        is_label = self.is_text & (self.values.imag > FALSE.imag)
        steps, positions = np.ogrid[: len(is_label), : is_label.shape[1]]
        self._titles = np.maximum.accumulate(np.where(is_label, steps, -1), 0)
        self._labels = np.maximum.accumulate(np.where(is_label, positions, -1), 1)

    def line(self, position: int, steps: Any) -> Line:
        return Line(self.sheet, self.across, int(position), np.asarray(steps))

    def strip(self, step: int, position: int) -> Strip | None:
        index = self.strip_at[step, position]
        return self.strips[index] if index >= 0 else None

    def title(self, step: int, position: int) -> str:
        """The nearest text before the cell, along its line."""
        found = self._titles[step - 1, position] if step else -1
        return self._text(self.values[:step, position], self.inside[:step, position], found)

    def label(self, step: int, position: int) -> str:
        """The nearest text before the cell, in its record."""
        found = self._labels[step, position - 1] if position else -1
        return self._text(self.values[step, :position], self.inside[step, :position], found)

    def _text(self, values: Values, inside: Mask, found: int) -> str:
        """Not if it has figures of its own, and a wide gap follows them."""
        is_apart = not inside[-2:].any() and (values[found + 1 :].imag == 0).any()
        return "" if found < 0 or is_apart else self.grid.text(values[found])

    def fields(self, line: Line) -> list[int]:
        """The other positions of the line's table, nearest first, up to an empty one on each side."""
        used = np.append((self.content[line.steps[:50]] != Content.EMPTY).mean(0) > 0.2, [False, False])
        found = []
        for way in (1, -1):
            position = line.position + way
            while used[position]:
                found.append(position)
                position += way
        return found

    def leads(self, line: Line) -> bool:
        """Whether it is the first field of its table."""
        return (
            not line.position
            or (self.content[line.steps[:50], line.position - 1] != Content.EMPTY).mean() < 0.5
        )

    def cut(self, blocks: Sequence[tuple[slice, slice]], skipped: Mask) -> None:
        """Find the strips."""
        numeric = np.pad(self.is_number, ((1, 2), (1, 1)))
        is_stray = self.is_text & (numeric[1:-2, :-2] | numeric[1:-2, 2:]) & numeric[:-3, 1:-1]  # as "n/a" is
        heads = self.is_text & ~numeric[:-3, 1:-1] & (numeric[2:-1, 1:-1] | numeric[3:, 1:-1])
        self.is_title = is_title = np.zeros_like(heads)
        for block in (block[::-1] if self.across else block for block in blocks):
            amounts = (self.content[block] == Content.NUMBER).sum(1)
            is_title[block] |= (heads[block].sum(1) > amounts)[:, None] & self.is_text[block]
        outside = np.cumsum(~self.inside, 0)
        # Among digits that are stored as text, a number is one of them.
        digits = np.isin(self.values.imag, [k for k, word in enumerate(self.grid.words) if word.isdigit()])
        is_code = self.is_number & (ndimage.uniform_filter1d(digits * 1.0, 7, 0) > 0.3) & (not self.across)
        is_stray &= ~digits
        for kept, breaks, gap in (
            (self.is_number & ~is_code, self.is_text & ~is_stray, 1),
            (self.is_text & ~is_title & ~is_stray, self.is_number & ~is_code | is_title, 0),
        ):
            kept, broken = kept & ~skipped, np.cumsum(breaks, 0)
            for position in np.flatnonzero(kept.any(0)).tolist():
                steps = np.flatnonzero(kept[:, position])
                cuts = (np.diff(broken[steps, position]) > 0) | (np.diff(outside[steps, position]) > gap)
                cuts |= np.diff(self.content[steps, position]) != 0
                for run in np.split(steps, np.flatnonzero(cuts) + 1):
                    self._add(position, run[0] + np.flatnonzero(self.content[run[0] : run[-1] + 1, position]))

    def _add(self, position: int, steps: Ints) -> None:
        content = Content(self.content[steps[0], position])
        values = figures(self.values[steps, position])
        apart = self._apart(position, steps, np.nan_to_num(values), content)
        apart &= not apart.all()
        sizes = np.log10(np.abs(values[~apart & (np.abs(values) > 0)]))
        self.summary[steps, position] = apart
        apart[0] |= content < Content.TEXT and not apart[1:].all() and self._heads(position, steps)
        self.strip_at[steps, position] = len(self.strips)
        line, title = self.line(position, steps), self.title(int(steps[0]), position)
        self.strips.append(
            Strip(line, line[~apart], content, title, float(sizes.std()) if len(sizes) > 1 else 9)
        )

    def _apart(self, position: int, steps: Ints, values: Floats, content: Content) -> Mask:
        apart = np.zeros(len(steps), bool)
        if len(steps) < 3:
            return apart
        is_text = content >= Content.TEXT
        labels = (
            self.values[steps, position] if is_text else self.values[steps, self._labels[steps, position]]
        )
        known, which, counts = np.unique(labels.imag, return_inverse=True, return_counts=True)
        hinted = [hints(self.grid.text(label * 1j)) for label in known.tolist()]
        # A word that recurs, such as "No", is a record's class and no label of a statistic.
        hinted = [x if count == 1 else x & {Hint.TOTAL} for x, count in zip(hinted, counts, strict=True)]
        said = np.array([Hint.TOTAL in each for each in hinted])[which]
        apart |= said & (said.mean() <= 0.5)
        total, count = 0.0, 0
        for index, value in enumerate(values.tolist()):
            is_sum = count > 1 and abs(value) > 20 and abs(value - total) < 1e-9 * abs(value)
            if apart[index] or (
                is_sum and value - values[index - 1] != values[index - 1] - values[index - 2]
            ):
                apart[index], total, count = True, 0, 0
            else:
                total, count = total + value, count + (value != 0)
        end = len(steps)
        gaps = np.flatnonzero(
            [
                not self.inside[a:b, position].all()
                for a, b in zip(steps[-_FOOT - 1 : -1], steps[-_FOOT - 1 :][1:], strict=True)
            ]
        )
        feet = max(0, end - _FOOT - 1) + gaps + 1
        end = int(feet[feet > end / 2].min(initial=end))
        if (
            not self.across
            and not is_text
            and self._ends_list(position, steps, values, first := int(apart.argmax()))
        ):
            end = min(end, first)
        while (
            end > 2
            and hinted[which[end - 1]] & SUMMARIES
            and not (is_text and Hint.TOTAL not in hinted[which[end - 1]])
        ):
            end -= 1
        apart[end:] = True
        is_year = 1990 <= values[0] <= 2100 and values[0] % 1 == 0 and abs(values[1] - values[0]) > 30
        apart[0] |= not is_text and (bool(hinted[which[0]] & {Hint.SETTING, Hint.MAX}) or is_year)
        return apart

    def _ends_list(self, position: int, steps: Ints, values: Floats, total: int) -> bool:
        """Whether the few cells after a total are others, such as a rate and a charge, and not records."""
        if total < 2 or len(steps) - total > _FOOT:
            return False
        tail, labels = values[total + 1 :], self._labels[steps[total - 1 :], position]
        is_section = np.isclose(tail.cumsum()[1:-1], tail[2:]).any()
        return bool(not is_section and (labels[2:] != labels[0]).all())

    def _heads(self, position: int, steps: Ints) -> bool:
        """Whether the first cell stands in a line that lacks the records' first field."""
        if len(steps) < 4:
            return False
        first = position
        while first and self.content[steps[1:4], first - 1].all():
            first -= 1
        own, *others = self.content[steps[:4], first].tolist()
        return (
            first < position
            and len(set(others)) == 1
            and own != others[0]
            and own in (Content.EMPTY, Content.TEXT)
        )


class Layout:
    """All the sheets, each read both ways. `used` has, for each sheet, the cells that count."""

    def __init__(self, grid: Grid, used: Sequence[Mask]) -> None:
        self.grid = grid
        self.views: dict[tuple[int, bool], View] = {}
        self.bits: list[Floats] = []  # that it takes to write each cell down, given its neighbours
        self._labels: dict[Cell, tuple[str, str]] = {}
        self.explained = [
            np.zeros(mask.shape, bool) for mask in used
        ]  # by a plain formula, found in this round
        self.unread: set[Cell] = set()  # settings that no formula reads as yet, among others that one does
        self.today: float | None = None  # the day on which the values were worked out, once that is known
        for sheet, page in enumerate(grid.book.pages):
            content = page.content * used[sheet]
            blocks = ndimage.find_objects(ndimage.label(content, np.ones((3, 3)))[0])
            inside, listed = np.zeros((2, *content.shape), bool)
            for block in blocks:
                inside[block] = True
            self.bits.append(bits := np.full(content.shape, np.inf))
            for across in (False, True):
                view = self.views[sheet, across] = View(grid, sheet, across, content, inside)
                view.cut(blocks, listed.T if across else listed)
                for strip in view.strips:
                    listed[strip.body.places] |= len(strip.body) > LONG
                    bits[strip.line.places] = np.minimum(bits[strip.line.places], surprise(grid, strip.line))
            rest = np.isinf(bits)
            bits[rest] = np.where(view.is_number.T[rest], literals(grid.values[sheet].real[rest]), 2)
            # Dates in use lie within a few years of one another, whatever their serial numbers.
            is_day = (content == Content.DATE) & (grid.values[sheet].real % 1 == 0)
            bits[is_day] = np.minimum(bits[is_day], _DAY_BITS)
            self.today = self.today or self._stamp(sheet)

    def _stamp(self, sheet: int) -> float | None:
        """Nobody types a fraction of a second, so a lone time that has one is the time of saving."""
        view = self.views[sheet, False]
        moments = view.values.real[view.content == Content.DATE]
        stamps = moments[is_stamp(moments)]
        return float(np.floor(stamps.min())) if 0 < len(stamps) < 9 and np.ptp(stamps) < 1 else None

    def view(self, line: Line) -> View:
        return self.views[line.sheet, line.across]

    @cached_property
    def strips(self) -> list[Strip]:
        return [strip for view in self.views.values() for strip in view.strips]

    def through(self, cell: Cell) -> tuple[Strip | None, Strip | None]:
        """The cell's strip down its column, and along its row."""
        sheet, row, column = cell
        return self.views[sheet, False].strip(row, column), self.views[sheet, True].strip(column, row)

    def labels(self, cell: Cell) -> tuple[str, str]:
        """The nearest text to its left, and above it."""
        if cell not in self._labels:
            view = self.views[cell[0], False]
            self._labels[cell] = view.label(*cell[1:]), view.title(*cell[1:])
        return self._labels[cell]

    def worded(self, term: Term, line: Line) -> str:
        """The formula with titles in place of addresses."""

        def name(ref: Ref) -> str:
            row, column = ref.at(*line.cell(0)[1:])
            height, width = self.grid.values[ref.sheet].shape
            left, above = self.labels((ref.sheet, min(row, height - 1), min(column, width - 1)))
            is_row = line.across if ref.moves and len(line) > 1 else ref.height == 1
            return " ".join((left or above if is_row else above or left).split()) or "a cell"

        return f"{name(line.beside(line.position))} is {spelt(term, name)}."

    def oddness(self, strip: Strip) -> float:
        """The bits for reading it this way: none for a field, and many for one record of a long list."""
        is_record, crowd = self._readings[strip]
        return is_record * (3 + 2 * crowd) + crowd

    def is_record(self, strip: Strip) -> bool:
        """Whether its cells are of more kinds than those of the strips that cross it."""
        return self._readings[strip][0]

    @cached_property
    def _readings(self) -> dict[Strip, tuple[bool, float]]:
        return {strip: self._reading(strip) for strip in self.strips}

    def _reading(self, strip: Strip) -> tuple[bool, float]:
        """Whether it is a record, and the bits for its being one of many strips that lie side by side."""
        line = strip.body
        view, other = self.view(line), self.views[line.sheet, not line.across]
        steps = line.steps[:: 1 + len(line) // 5].tolist()
        crossing = [x for step in steps if (x := other.strip(line.position, step))]
        if strip.content >= Content.TEXT and line.across and other.is_title[line.position, steps].any():
            return True, 0
        if len(crossing) < len(steps) or other.summary[line.position, steps].mean() > 0.5:
            return False, 0
        count, spread = median(len(x.body) for x in crossing), median(x.spread for x in crossing)
        crowd = math.log2(max(1, count / len(line)))
        if strip.content >= Content.TEXT:
            near = view.is_number[steps, max(0, line.position - 1) : line.position + 2].any(1).mean()
            return bool(near < 0.5 and count > len(line)), crowd
        if not line.across and _is_list(len(line), strip.spread):
            return False, crowd
        is_listed = line.across and _is_list(count, spread)
        if is_listed and (count >= 3 * _LISTED or not are_periods(map(self._head, crossing))):
            return True, crowd
        if (
            min(count, len(line)) == 2 and max(spread, strip.spread) < ALIKE
        ):  # two cells say little of a spread
            return len(line) < count, crowd
        return strip.spread > 1.3 * spread + 0.02, crowd

    def _head(self, strip: Strip) -> str:
        step = int(strip.line.steps[0])
        return (
            strip.title
            if self.view(strip.line).is_text[max(0, step - 2) : step, strip.line.position].any()
            else ""
        )

    @cached_property
    def twins(self) -> list[Ints]:
        """For each cell, a bit for each other sheet on which one of its strips stands again."""
        alike = defaultdict(list)
        for strip in (x for x in self.strips if len(x.body) > 2 and self.distinct(x) > 2):
            alike[self.grid.along(strip.body).tobytes()].append(strip.body)
        found = [np.zeros(bits.shape, int) for bits in self.bits]
        for lines in alike.values():
            sheets = sum({sheet_bit(line.sheet) for line in lines})
            for line in lines:
                found[line.sheet][line.places] |= sheets - sheet_bit(line.sheet)
        return found

    @cached_property
    def stated(self) -> list[set[float]]:
        """For each sheet, the numbers in its notes and labels, as in "Orders over $50 ship free"."""
        found = []
        for values in self.grid.values:
            codes, counts = np.unique(values.imag, return_counts=True)
            texts = (self.grid.words[int(code)] for code in codes[counts < 3].tolist())
            notes = [x for text in texts if text.count(" ") > 2 or "%" in text for x in stated(text)]
            found.append(set(notes) if len(notes) < _SHORT else set())
        return found

    @cached_property
    def lists(self) -> list[Strip]:
        """The strips that other cells may look up in or sum up."""
        return [strip for strip in self.strips if len(strip.body) > 1 and self.oddness(strip) < 5]

    @cached_property
    def listing(self) -> dict[complex, list[Strip]]:
        """The lists that have each text, date or whole number."""
        found: dict[complex, list[Strip]] = defaultdict(list)
        for strip in self.lists:
            if not ((keys := self.grid.keys(self.grid.along(strip.body))).real % 1).any():
                for key in set(keys.tolist()):
                    found[key].append(strip)
        return found

    def distinct(self, strip: Strip) -> int:
        return len(np.unique(self.grid.keys(self.grid.along(strip.body))))

    @cached_property
    def bands(self) -> list[Strip]:
        """Short lists of thresholds, at the head of their tables or beside their names."""
        short = (x for x in self.lists if x.content < Content.TEXT and len(x.body) <= _SHORT)
        steps = (
            (x, np.diff(self.grid.along(x.body).real))
            for x in short
            if 0 < len(self.view(x.line).fields(x.body)) <= 4
        )
        return [strip for strip, each in steps if (each > 0).all() or (each < 0).all()][:12]

    def is_derived(self, cell: Cell) -> bool:
        """Whether it looks like a total, a statistic or a counter, which equals a constant only by chance."""
        sheet, row, column = cell
        down, along = self.views[sheet, False], self.views[sheet, True]
        is_foot = down.summary[row, column] and row and down.is_number[max(0, row - 3) : row, column].any()
        is_foot = is_foot and bool(hints(self.labels(cell)[0]) & SUMMARIES)
        near = (
            along.values[max(0, column - 1) : column + 2, row],
            down.values[max(0, row - 1) : row + 2, column],
        )
        return bool(is_foot) or any(
            (np.diff(x.real) == 1).any() and self.bits[sheet][row, column] < 1 for x in near
        )

    def places(self, value: complex) -> list[Cell]:
        """The first cells of each sheet that hold it."""
        found: list[Cell] = []
        for sheet, (values, order) in enumerate(self._in_order):
            start, stop = int(values.searchsorted(value, "left")), int(values.searchsorted(value, "right"))
            width = self.bits[sheet].shape[1]
            found += [(sheet, k // width, k % width) for k in order[start : min(stop, start + 99)].tolist()]
        return found

    @cached_property
    def _in_order(self) -> list[tuple[Values, Ints]]:
        flat = [values.ravel() for values in self.grid.values]
        return [(values[order], order) for values in flat for order in [np.argsort(values, kind="stable")]]

    @cached_property
    def settings(self) -> list[tuple[Cell, float]]:
        """The numbers that a whole strip might read, each with the bits for its being an unlikely one."""
        return list(dict(self._settings()).items())

    def _settings(self) -> Iterator[tuple[Cell, float]]:
        for (sheet, across), view in self.views.items():
            for strip in (each for each in view.strips if each.content < Content.TEXT and not across):
                line = strip.line
                ends = view.summary[line.steps, line.position]
                ends[0] = True
                for index in (
                    range(len(line)) if len(line) <= _SHORT else np.flatnonzero(ends)[-_SHORT:].tolist()
                ):
                    cell = line.cell(index)
                    row = self.views[sheet, True].strip(cell[2], cell[1])
                    is_alone = (
                        not row or view.is_number[cell[1], max(0, cell[2] - 1) : cell[2] + 2].sum() == 1
                    )
                    short, long = sorted([len(line), len(row.line) if row and not is_alone else 1])
                    if self.grid[cell] and ((short <= 3 and long <= _SHORT) or ends[index] or short == 1):
                        yield cell, 1.5 * float(np.log2(short)) + 3 * (len(line) > _SHORT and index == 0)
