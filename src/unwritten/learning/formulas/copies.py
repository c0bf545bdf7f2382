"""Cells that equal others. They may be links, or the same data pasted twice, and the values cannot tell."""

from dataclasses import replace

import numpy as np

from unwritten.ground.rows import Ints
from unwritten.learning.formulas.direction import is_paired
from unwritten.learning.formulas.layout import SUMMARIES
from unwritten.learning.formulas.selection import Selection
from unwritten.learning.formulas.target import Fit, Part, Target
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import LOOKUPS, evaluate
from unwritten.sheets.terms import Call, Line, Ref, Term, moved, name_of, refs
from unwritten.sheets.words import Hint, names_a_source, words

_PICKS = ("AVERAGE", "MEDIAN", "MIN", "MAX", "LARGE", "SMALL")  # these may well equal a cell that they read
_SHORT = 30  # cells of a range
_TWIN = 0.4  # the share of a table's fields that another must have, to be the same table again


def source(fit: Fit) -> Line | None:
    """The cells that it copies: directly, or by a lookup in a table with the same records."""
    term, line, grid = fit.formula.term, fit.formula.line, fit.target.grid
    if (
        isinstance(term, Ref)
        and (term.moves or len(line) == 1)
        and not (len(line) > 1 and fit.target.lags(term))
    ):
        rows, columns = np.broadcast_arrays(*term.at(*line.places), line.steps)[:2]
    elif (
        is_paired(term, fit.target)
        and isinstance(term, Call)
        and term.name != "CROSS"
        and isinstance(term := term.arguments[2], Ref)
    ):
        down, along = np.divmod(np.arange(term.size), term.width)
        top, left = term.at(*line.cell(0)[1:])
        rows, columns = top + down, left + along
    else:
        return None
    across = bool(np.ptp(columns))
    height, width = grid.values[term.sheet].shape
    steps = np.unique(columns.clip(0, width - 1) if across else rows.clip(0, height - 1))
    return Line(
        term.sheet,
        across,
        int(rows[0].clip(0, height - 1) if across else columns[0].clip(0, width - 1)),
        steps,
    )


def is_disguised(fit: Fit) -> bool:
    """Whether it only gives what it reads, as EVEN does of even numbers, and AVERAGE of equal ones."""
    term, line, target = fit.formula.term, fit.formula.line, fit.target
    if isinstance(term, Call) and term.name == "LOOKUP" and 1 < len(line) < len(target):
        key, keys = refs(term.arguments[0])[0], refs(term.arguments[1])[0]
        is_key = evaluate(key, target.grid, line[:_SHORT])[:, None] == target.grid.within(keys, line)
        return keys.sheet == line.sheet and np.ptp(is_key.argmax(1) - line.steps[:_SHORT]) == 0
    if not isinstance(term, Call) or term.name in (*LOOKUPS, "CHOOSE") or term.name.endswith("IFS"):
        return False
    cells = [
        replace(moved(x, *divmod(k, x.width)), height=1, width=1)
        for x in refs(term)
        for k in range(x.size if x.size <= _SHORT and x.moves else 0 if x.size > 1 else 1)
    ]
    wanted = target.grid.along(line)
    same = [np.array_equal(evaluate(x, target.grid, line), wanted) for x in cells]
    if term.name in _PICKS:
        is_named = target.hints & SUMMARIES
        return not is_named and bool(same) and (all(same) or (any(same) and len(line) > 1))
    return any(same) and not (term.name == "SUM" and len(line) == 1)


def namesakes(target: Target) -> list[Ref]:
    """The lines of the sheet's other blocks that have the target's title, and most of its values."""
    line, layout = target.line, target.layout
    first = line.cell(0)
    mark = target.grid.code(target.title) if target.title else complex(target.wanted[0])
    places = [x for x in layout.places(mark) if x[0] == line.sheet]
    own = [x for x in places if x[2 - line.across] == line.position and x <= first][-1:]
    table = target.view.fields(line)
    shifted = [
        moved(line.beside(line.position), row - start[1], column - start[2])
        for start in own
        for _, row, column in places
        if (row, column) != start[1:] and (row if line.across else column) not in table
    ]
    same = target.values([Part(x, 0) for x in shifted]) == target.wanted[target.sample]
    return [x for x, row in zip(shifted, same, strict=True) if row.mean() >= 0.6]


def reads_block_of(namesake: Ref, term: Term, target: Target) -> bool:
    """A second scenario repeats most of the first, so much arithmetic on the first would give its figures."""
    line = target.line
    own = np.array(line.cell(len(line) // 2)[1:])
    shift = namesake.at(*own) - own
    read = [x for x in refs(term) if x.sheet == line.sheet and (x.moves or x.size > 1)]
    for ref in read if not isinstance(term, Ref) else ():
        middle = np.add(ref.at(*own), (ref.height // 2, ref.width // 2))
        title, there, here = (_title(target, middle + k * shift) for k in (0, 1, -1))
        is_nearer = np.abs(middle - own - shift).sum() < np.abs(middle - own).sum()
        # A line of its own block stands again in the other one, and a line of the other in its own.
        is_told = title and (title == here) != (title == there)
        if (title == here) if is_told else is_nearer:
            return True
    return False


def _title(target: Target, at: Ints) -> str:
    """Of the line through a cell that runs the target's way."""
    sheet = target.line.sheet
    if (at < 0).any() or (at >= target.grid.values[sheet].shape).any():
        return ""
    return target.layout.labels((sheet, int(at[0]), int(at[1])))[not target.line.across]


def unlikeliness(fit: Fit, other: Line, selection: Selection) -> float:
    """Of two that are alike, the original is on a sheet of data, or else comes first."""
    pages, line = fit.target.grid.book.pages, fit.formula.line
    named = names_a_source(pages[line.sheet].name) - names_a_source(pages[other.sheet].name)
    named -= "summ" in pages[line.sheet].name.casefold()
    worked = selection.has_formulas(other.sheet) - selection.has_formulas(line.sheet)
    return fit.loss + 20 * named + 14 * worked + 10 * (other.cell(0) > line.cell(0))


def is_link(fit: Fit, other: Line, selection: Selection) -> bool:
    """Whether a copy of typed cells is likelier to be a formula than to have been pasted or typed again."""
    target, line = fit.target, fit.formula.line
    layout, grid = target.layout, target.grid
    is_lookup = name_of(fit.formula.term) == "LOOKUP"
    title = layout.view(other).title(int(other.steps[0]), other.position)
    is_source = names_a_source(grid.book.pages[other.sheet].name) and other.sheet != line.sheet
    if len(line) == 1 or not target.title:
        is_source &= other.sheet < line.sheet or not selection.has_formulas(other.sheet)
    if len(line) == 1 or len(target) == 1:
        label = words(layout.labels(other.cell(0))[0])
        return is_source and bool(label & words(target.title)) and target.content < Content.TEXT
    if (
        len(fit.formula.exceptions)
        or fit.unexplained > 1
        or ((np.diff(years := target.wanted.real) == 1).all() and 1900 < years[0] < 2100 and not is_source)
        or (target.content >= Content.TEXT and not is_lookup)
    ):
        return False
    fields = layout.view(line).fields(line)
    theirs = {
        np.sort(grid.along(replace(other, position=p))).tobytes() for p in layout.view(other).fields(other)
    }
    twins = sum(np.sort(grid.along(replace(line, position=p))).tobytes() in theirs for p in fields)
    if line.across and other.across and not is_lookup:  # rows that were pasted keep their order
        shift = other.position - line.position
        twins = sum(
            np.array_equal(
                grid.along(replace(line, position=p)), grid.read(other.sheet, p + shift, other.steps)
            )
            for p in fields
        )
    if (
        (other.sheet, other.across) == (line.sheet, line.across)
        and other.position in fields
        and other.steps[0] == line.steps[0]
    ):
        # Within one table, what stands after the formulas is one too.
        return other.position < line.position - 1 and bool(
            selection.is_computed(replace(line, position=line.position - 1)).all()
        )
    if is_lookup:
        is_in_order = np.array_equal(grid.along(line), grid.along(other))
        return (
            is_source
            or twins + 1 < len(theirs) * (0.5 if is_in_order else 0.8)
            or (twins <= 2 and not is_in_order)
        )
    if other.sheet == line.sheet and line.across and other.across:  # a schedule takes up a line of the model
        is_varied = len(set(target.wanted.tolist())) > 2
        return other.position < line.position and title != target.title and is_varied and not twins
    if other.sheet == line.sheet or (twins + 1 >= max(2, _TWIN * (len(fields) + 1)) and not is_source):
        return False
    return is_source or line.across or title != target.title or Hint.TOTAL in target.hints
