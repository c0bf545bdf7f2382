"""The rectangles of a sheet that each hold one table."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from unwritten.errors import InputError
from unwritten.ground.rows import Floats
from unwritten.io.cells import Area
from unwritten.io.markup import column_number
from unwritten.sheets.book import Book, Content, Page
from unwritten.sheets.words import Hint, hints

MAX_BLOCKS = 20_000  # of adjoining cells, on one sheet
_NEARBY = 50  # a block is compared with so many before it, so that joining takes linear time
_GAP = 2  # people leave up to this many empty rows or columns inside a table
_YEARS = range(1900, 2200)
_RANGE = re.compile(r"(?:(.+)!)?\$?([A-Z]{1,3})\$?([1-9]\d{0,6}):\$?([A-Z]{1,3})\$?([1-9]\d{0,6})", re.I)

Region = tuple[Page, Area]


def regions(book: Book, ranges: Sequence[str] = (), sheets: Sequence[str] = ()) -> list[Region]:
    """In reading order. The named `ranges` take the place of whatever is found on their sheets."""
    pages = list(dict.fromkeys(map(book.page, sheets))) or book.pages
    named = [_named(book, text, pages) for text in ranges]
    for i, (page, area) in enumerate(named):
        if any(other is page and _overlap(area, earlier) for other, earlier in named[:i]):
            raise InputError(f'the range "{ranges[i]}" overlaps another. Name each table once')
    return [
        (page, area)
        for page in pages
        for area in [area for other, area in named if other is page] or _found(page, book.file)
    ]


def _named(book: Book, text: str, pages: Sequence[Page]) -> Region:
    if not (match := _RANGE.fullmatch(text.strip())):
        raise InputError(f'"{text}" is not a range. Write it like A3:F40, or Orders!A3:F40')
    name = match[1]
    if not name and len(pages) > 1:
        raise InputError(f'say which sheet "{text}" is on, like "{pages[0].name}!{text}"', book.file)
    if name and name[0] == name[-1] == "'":
        name = name[1:-1].replace("''", "'")
    page = book.page(name) if name else pages[0]
    top, bottom = sorted((int(match[3]) - 1, int(match[5]) - 1))
    left, right = sorted((column_number(match[2]), column_number(match[4])))
    height, width = page.content.shape
    area = Area(top, left, min(bottom, height - 1), min(right, width - 1))
    if not page.content[window(area)].any():
        raise InputError(f'the range "{text}" is empty', book.file)
    return page, area


def window(area: Area) -> tuple[slice, slice]:
    return slice(area.top, area.bottom + 1), slice(area.left, area.right + 1)


def is_heading(content: NDArray[Any], codes: Floats) -> bool:
    """Whether a line could be titles: words, perhaps with dates, years or 1, 2, 3 among them."""
    numbers = codes[content == Content.NUMBER]
    if len(numbers) == 0:
        return True
    counts_up = bool((np.diff(numbers) == 1).all())
    return counts_up and (
        len(numbers) >= 2 if numbers[0] in _YEARS else len(numbers) >= 3 and numbers[0] <= 1
    )


def _found(page: Page, file: str) -> list[Area]:
    labels, count = ndimage.label(page.content != Content.EMPTY, np.ones((3, 3)))
    blocks = [Area(r.start, c.start, r.stop - 1, c.stop - 1) for r, c in ndimage.find_objects(labels)]
    if count > MAX_BLOCKS:
        cause = f'sheet "{page.name}" has {count:,} separate blocks of cells. Name its tables with --table'
        raise InputError(cause, file)
    blocks = _joined(blocks, _overlap)
    headed = [block for block in blocks if _has_header(page, block)]

    def belong(a: Area, b: Area) -> bool:
        """Not if the two would swallow a third table."""
        others = (c for c in headed if _overlap(c, _around(a, b)) and not (_overlap(c, a) or _overlap(c, b)))
        return _overlap(a, b) or (_continues(page, a, b) and not any(others))

    joined = _joined(blocks, belong)
    parts = [part for area in joined for part in _unstacked(page, area)]
    return sorted(parts, key=lambda area: (area.top, area.left))


def _joined(blocks: list[Area], belong: Callable[[Area, Area], bool]) -> list[Area]:
    joined: list[Area] = []
    for block in sorted(blocks, key=lambda area: (area.top, area.left)):
        while other := next((each for each in reversed(joined[-_NEARBY:]) if belong(each, block)), None):
            joined.remove(other)
            block = _around(other, block)
        joined.append(block)
    return joined


def _around(a: Area, b: Area) -> Area:
    return Area(min(a.top, b.top), min(a.left, b.left), max(a.bottom, b.bottom), max(a.right, b.right))


def _overlap(a: Area, b: Area) -> bool:
    return a.top <= b.bottom and b.top <= a.bottom and a.left <= b.right and b.left <= a.right


def _continues(page: Page, a: Area, b: Area) -> bool:
    upper, lower = (a, b) if a.top <= b.top else (b, a)
    if 0 < lower.top - upper.bottom <= _GAP + 1 and upper.left <= lower.left and lower.right <= upper.right:
        return upper.right > upper.left and not (_has_header(page, lower) or _is_narrower(page, upper, lower))
    left, right = (a, b) if a.left <= b.left else (b, a)
    if 0 < right.left - left.right <= _GAP + 1 and left.top <= right.top and left.bottom == right.bottom:
        # Figures beyond a spacer column have no labels of their own.
        first = page.content[right.top : right.bottom + 1, right.left]
        return bool((first == Content.NUMBER).any() and not (first[1:] == Content.TEXT).any())
    return False


def _is_narrower(page: Page, upper: Area, lower: Area) -> bool:
    """A table with its titles down the side, such as bands, that stops short of the figures above it."""
    beyond = slice(lower.right + 1, upper.right + 1)
    rows = range(lower.top, lower.bottom + 1)
    return (
        len(rows) > 1
        and lower.right - lower.left > 2
        and bool((page.content[upper.bottom, beyond] == Content.NUMBER).any())
        and not page.content[rows, beyond].any()
        and bool((page.content[rows, lower.left] == Content.TEXT).all())
        and not any(hints(page.text(row, lower.left)) & {Hint.TOTAL, Hint.MEAN} for row in rows)
    )


def _has_header(page: Page, area: Area) -> bool:
    content, codes = page.content[window(area)], page.codes[window(area)]
    wide = np.flatnonzero((content != Content.EMPTY).sum(1) > 1)
    return bool(len(wide)) and wide[0] < len(content) - 1 and is_heading(content[wide[0]], codes[wide[0]])


def _unstacked(page: Page, area: Area) -> Iterator[Area]:
    """Cut where a row of titles stands under other figures: a table right below its settings, say."""
    content = page.content[window(area)]
    filled, figures, texts = content != Content.EMPTY, content == Content.NUMBER, content == Content.TEXT
    over_figures = (texts[:-1] & figures[1:]).sum(1)
    is_titles = ~figures[:-1].any(1) & (texts[:-1].sum(1) > 1) & (2 * over_figures > figures[1:].sum(1))
    top = 0
    for row in np.flatnonzero(is_titles).tolist():
        titles = page.codes[window(area)][row, texts[row]]
        if not figures[top:row].any() or len(set(titles)) < len(titles):
            continue
        label = page.text(area.top + row - 1, area.left + int(filled[row - 1].argmax()))
        if (filled[row] & ~filled[row - 1]).any() or Hint.TOTAL in hints(label):
            yield _trimmed(page, replace(area, top=area.top + top, bottom=area.top + row - 1))
            top = row
    yield _trimmed(page, replace(area, top=area.top + top))


def _trimmed(page: Page, area: Area) -> Area:
    rows, columns = np.nonzero(page.content[window(area)])
    top, left, bottom, right = (int(end) for end in (rows.min(), columns.min(), rows.max(), columns.max()))
    return Area(area.top + top, area.left + left, area.top + bottom, area.left + right)
