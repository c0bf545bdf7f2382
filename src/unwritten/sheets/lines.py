"""Which lines of a region are titles, which are records, and which stand apart, as totals do."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.io.cells import Area
from unwritten.sheets.book import Content, Page
from unwritten.sheets.regions import is_heading, window
from unwritten.sheets.words import Hint, hints

_MOST_HEADER_LINES = 3
_LISTED = 4  # rows to a column of figures
_MOST_FOOT_LINES = 6  # that are tried as statistics whatever their labels say
_STATISTICS: dict[Hint, Any] = {Hint.MEAN: np.nanmean, Hint.MIN: np.nanmin, Hint.MAX: np.nanmax}


@dataclass(frozen=True, eq=False)
class Lines:
    """A region read one way. A line is a row, or if `across` a column."""

    page: Page
    across: bool
    first_line: int
    first_position: int
    content: NDArray[Any]  # (lines, positions)
    codes: Floats

    @staticmethod
    def of(page: Page, area: Area, *, across: bool) -> "Lines":
        content, codes = page.content[window(area)], page.codes[window(area)]
        if across:
            return Lines(page, True, area.left, area.top, content.T, codes.T)
        return Lines(page, False, area.top, area.left, content, codes)

    @cached_property
    def numbers(self) -> Floats:
        return np.where(self.content == Content.NUMBER, self.codes, np.nan)

    @cached_property
    def header_lines(self) -> int:
        if len(self.content) < 2 or not self._could_be_titles(0):
            return 0
        count = 1
        while count < min(_MOST_HEADER_LINES, len(self.content) - 1) and self._heads_figures(count):
            count += 1
        return count

    def _could_be_titles(self, line: int) -> bool:
        content, codes = self.content[line], self.codes[line]
        if self.across and line == 0 and content[0] != Content.NUMBER and len(content) > 2:
            return bool((content[1:] == Content.NUMBER).mean() < 0.5) or is_heading(content, codes)
        if (content == self.content[line + 1]).all() and (content != Content.TEXT).any():
            # Years over amounts are titles. A record such as Ann, 1, 2, 3 is not.
            return is_heading(content, codes) and np.nanmax(self.numbers[line], initial=0) > len(content)
        return is_heading(content, codes)

    def _heads_figures(self, line: int) -> bool:
        """A second line of titles: words where the figures will be, or no more than labels."""
        content = self.content[line]
        figures = (self.content[line + 1 :] == Content.NUMBER).any(0)
        if self.across:
            return bool(figures.any()) and not (content == Content.NUMBER).any()
        return bool(figures.any() and (content[figures] != Content.EMPTY).mean() > 0.5) and (
            self._could_be_titles(line)
        )

    @cached_property
    def titles(self) -> list[str]:
        """By position: that of the last line of titles that has one. Across, that of the first."""
        order = range(self.header_lines)[:: 1 if self.across else -1]
        return [
            next(filter(None, (self._text(line, position) for line in order)), "")
            for position in range(self.content.shape[1])
        ]

    def _text(self, line: int, position: int) -> str:
        line, position = line + self.first_line, position + self.first_position
        return self.page.text(position, line) if self.across else self.page.text(line, position)

    def _label(self, line: int) -> str:
        texts = np.flatnonzero(self.content[line] == Content.TEXT)
        return self._text(line, int(texts[0])) if len(texts) else ""

    @cached_property
    def records(self) -> Ints:
        kept = self._body.copy()
        kept[[line - self.first_line for line in self.asides]] = False
        return np.flatnonzero(kept) + self.first_line

    @cached_property
    def _body(self) -> Mask:
        """Not the titles, empty lines or the headings of sections."""
        filled = (self.content != Content.EMPTY).sum(1)
        body: Mask = (filled > min(1, self.content.shape[1] - 1)) | (self.content == Content.NUMBER).any(1)
        body[: self.header_lines] = False
        return body

    @cached_property
    def asides(self) -> dict[int, str]:
        """The label of each line that stands apart."""
        body = np.flatnonzero(self._body)
        if len(body) < 3:
            return {}
        filled = self.content[body] != Content.EMPTY
        usual = filled.mean(0) > 0.5
        lacking = (usual & ~filled).sum(1)
        words = self.codes[body, (self.content[body] == Content.TEXT).argmax(1)]
        is_text = (self.content[body] == Content.TEXT).any(1)
        hinted = [code for code in set(words[is_text].tolist()) if hints(self.page.texts[int(code)])]
        ends_run = np.diff(body, append=-1) != 1
        suspect = (is_text & np.isin(words, hinted)) | (lacking > 0) | ends_run
        suspect[-_MOST_FOOT_LINES:] = True
        found: dict[int, str] = {}
        start = 0  # of the section, in `body`
        for k in np.flatnonzero(suspect).tolist():
            line = int(body[k])
            follows = k > 0 and (start == k or (ends_run[k - 1] and k > len(body) / 2))
            is_sparse = lacking[k] >= max(1, usual.sum() / 2 - 0.5)
            is_apart = self._stands_apart(
                line, body[start:k], follows=bool(follows), is_sparse=bool(is_sparse)
            )
            if not is_apart and k >= len(body) - _MOST_FOOT_LINES:
                above = np.setdiff1d(body[:k], np.array([*found], int) - self.first_line)
                is_apart = self._is_statistic(line, above, is_odd=bool(follows or lacking[k]))
            if is_apart:
                found[line + self.first_line] = self._label(line)
                start = k + 1
        return found if len(found) < len(body) else {}

    def _stands_apart(self, line: int, section: Ints, *, follows: bool, is_sparse: bool) -> bool:
        """`follows`: it comes after a gap or a total. `is_sparse`: it lacks half of what records have."""
        hinted = hints(self._label(line))
        has = ~np.isnan(self.numbers[line])
        if not has.any():
            return False
        if follows and (is_sparse or hinted & {Hint.TOTAL, Hint.COUNT, *_STATISTICS}):
            return True
        if len(section) < 2:
            return Hint.SETTING in hinted or (Hint.TOTAL in hinted and len(section) == 1)
        is_last = not self._body[line + 1 :].any()
        if Hint.SETTING in hinted or (hinted and is_sparse) or (Hint.TOTAL in hinted and is_last):
            return True
        if not (hinted or is_last or is_sparse) and len(section) > 200:
            return False  # a record with an empty cell. Adding up the section for each would be quadratic
        return self._sums_up(self.numbers[line, has], self.numbers[section][:, has], hinted)

    def _is_statistic(self, line: int, records: Ints, *, is_odd: bool) -> bool:
        """Whatever its label. A record may be the best in everything, so extremes need an odd line."""
        usable = ~np.isnan(self.numbers[line]) & ~np.isnan(self.numbers[records]).all(0)
        figures, above = self.numbers[line, usable], self.numbers[records][:, usable]
        if len(figures) < 2 or len(records) < 4:
            return False
        least, most = np.nanmin(above, 0), np.nanmax(above, 0)
        near = [np.abs(figures - np.nanmean(above, 0)) <= np.minimum(0.051, (most - least) / 200)]
        near += [figures == each for each in (least, most, (~np.isnan(above)).sum(0))] * is_odd
        return any((some & (least < most)).sum() >= max(2, 0.7 * len(figures)) for some in near)

    def _sums_up(self, figures: Floats, above: Floats, hinted: frozenset[Hint]) -> bool:
        usable = (np.nan_to_num(above) != 0).sum(0) > 1
        figures, above = figures[usable], above[:, usable]
        if not usable.any():
            return False
        sums = int(np.isclose(figures, np.nansum(above, 0), rtol=2e-4).sum())
        if Hint.TOTAL in hinted:
            # Lines of other kinds, such as a rate or a net figure, may stand at the top of its section.
            tails = np.nancumsum(above[::-1], 0)[1:]
            return bool(np.isclose(figures, tails, rtol=2e-4).any())
        agreeing = (np.isclose(figures, _STATISTICS[h](above, 0), rtol=0.01) for h in hinted & {*_STATISTICS})
        is_plain = sums >= 2 or (sums == len(figures) == 1 and len(above) > 2 and abs(figures[0]) >= 100)
        return (is_plain and 2 * sums >= len(figures)) or any(some.mean() > 0.6 for some in agreeing)


def runs_across(down: Lines, across: Lines) -> bool:
    """Whether the region's rows, more than its columns, each hold one kind of thing."""
    rows, columns = down.records - down.first_line, across.records - across.first_line
    if min(len(rows), len(columns)) < 2:
        return len(columns) == 1 and down.header_lines == 0 < across.header_lines
    content = down.content[np.ix_(rows, columns)]
    # The cells that differ from most of their column, and of their row. A stray "n/a" counts in both.
    odd = [
        np.minimum((content == Content.NUMBER).sum(axis), (content > Content.NUMBER).sum(axis)).sum()
        for axis in (0, 1)
    ]
    if max(odd) > 2 * min(odd):
        return bool(odd[1] < odd[0])
    titles = down.content[: down.header_lines, columns]
    if across.header_lines and np.isin(titles, (Content.NUMBER, Content.DATE)).all(1).any():
        return True  # years or dates along the top
    sizes = np.ma.log10(np.ma.masked_invalid(np.abs(down.numbers[np.ix_(rows, columns)])))
    if not across.header_lines or (sizes.count(1) > 1).mean() < 0.6:
        return False  # one figure to a row, as in debit and credit, has no spread
    if len(rows) > _LISTED * len(columns) and down.header_lines and across.header_lines > 1:
        return False  # many rows, with several labels each
    # Labels down the side and titles along the top are the usual form of a list, so that has the benefit.
    return bool(sizes.std(1).mean() < sizes.std(0).mean() * (0.6 if down.header_lines else 1))
