"""Cells that equal others. They may be links, or the same data pasted twice, and the values cannot tell."""

from dataclasses import replace

import numpy as np

from unwritten.learning.formulas.direction import is_paired
from unwritten.learning.formulas.selection import Selection
from unwritten.learning.formulas.target import Fit
from unwritten.sheets.book import Content
from unwritten.sheets.terms import Call, Line, Ref, name_of
from unwritten.sheets.words import Hint, names_a_source, words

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
    if len(line) == 1 or len(target) == 1:
        label = words(layout.labels(other.cell(0))[0])
        return is_source and bool(label & words(target.title)) and target.content < Content.TEXT
    if (
        len(fit.formula.exceptions)
        or fit.unexplained > 1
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
    if other.sheet == line.sheet or (twins + 1 >= max(2, _TWIN * (len(fields) + 1)) and not is_source):
        return False
    return is_source or line.across or title != target.title or Hint.TOTAL in target.hints
