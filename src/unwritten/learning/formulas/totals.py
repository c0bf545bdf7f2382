"""Cells that sum up a whole vector: a totals row, or a block of figures about a table."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from unwritten.learning.codes import log_binomial
from unwritten.learning.formulas.candidates import FOLD_HINTS, FOLD_PRICES
from unwritten.learning.formulas.evidence import HINT, MARGIN, fit_cell
from unwritten.learning.formulas.operands import Surroundings
from unwritten.rules.syntax import Fold
from unwritten.sheets import terms as t
from unwritten.sheets.book import Content, Place
from unwritten.sheets.evaluation import evaluate, slack
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Table, Vector
from unwritten.sheets.words import Hint, hints

_SMALL = 30  # records: a longer table is no block of figures about another
_MOST_PARTS = 250  # Excel's functions take 255 arguments
_MULTIPLIED = 16  # the most vectors whose pairs are tried in SUMPRODUCT


def own_totals(aside: Table) -> Iterator[Formula]:
    """For a line that stands apart: folds of the vectors that its cells are in."""
    table = aside.parent
    assert table is not None
    stop = int(np.searchsorted(table.lines, aside.lines[0]))
    section = next((each for each in table.sections if each.stop == stop), range(len(table)))
    spans = (
        {section: 0.0, range(stop or len(table)): 0.0} if len(table.sections) <= _MOST_PARTS else {section: 0}
    )
    # A sum's section may start with lines of another kind.
    tails = {
        range(start, stop): 5.0 for start in range(section.start + 1, stop - 1) if len(section) <= _SMALL
    }
    hinted = hints(aside.label)
    for fold, price in FOLD_PRICES.items():
        for span, span_price in (tails | spans if fold is Fold.SUM else spans).items():
            terms = {
                target: t.Over(fold, source, span)
                for target in aside.holding(Content.NUMBER, Content.DATE)
                if (source := table.at(target.position)) and _can_fold(fold, source, target.content)
            }
            is_named = FOLD_HINTS.get(fold) in hinted
            fits = [fit_cell(target, 0, term, 0) for target, term in terms.items()]
            found = [formula for formula in fits if formula]
            is_most = 2 * len(found) >= len(fits)
            doubt = (MARGIN / 2 - HINT if is_named else MARGIN) if is_most else 2 * MARGIN + 2 * len(found)
            if is_named and fold is Fold.SUM and aside.is_main and len(fits) <= _SMALL:
                doubt = min(doubt, 0)  # its other cells may be ratios or weighted sums
            shared = price + span_price + doubt + log_binomial(len(fits), len(found))
            yield from _sharing_a_price([replace(f, price=f.price + shared) for f in found])


def _can_fold(fold: Fold, source: Vector, wanted: Content) -> bool:
    if fold is Fold.COUNT:
        return wanted is Content.NUMBER and source.content is not Content.TRUTH
    return source.content is wanted and (wanted is Content.NUMBER or fold in (Fold.MIN, Fold.MAX))


def _sharing_a_price(found: list[Formula]) -> Iterator[Formula]:
    """One formula that is filled along a line is paid for once, and its evidence is that of all its cells."""
    gain = sum(formula.gain + formula.price for formula in found) - max((f.price for f in found), default=0)
    if (gain := gain - 2 * (len(found) - 1)) > 0:
        yield from (replace(each, price=each.gain + each.price - gain) for each in found)


def broken_totals(aside: Table, chosen: dict[Place, Formula]) -> Iterator[Formula]:
    """The odd cell out, in a line whose other cells have the same fold of their vectors."""
    cells = {vector: chosen.get(vector.place(0)) for vector in aside.holding(Content.NUMBER)}
    terms = [formula.term for formula in cells.values() if formula]
    uses = Counter((term.fold, term.span) for term in terms if isinstance(term, t.Over))
    odd = [vector for vector, formula in cells.items() if formula is None]
    for (fold, span), count in uses.most_common(1):
        for target in odd if count > 1 and len(odd) <= max(1, count // 4) else ():
            if (
                aside.parent
                and (source := aside.parent.at(target.position))
                and source.content is Content.NUMBER
            ):
                expected = evaluate(term := t.Over(fold, source, span), 1)
                if 0.1 < abs(target.values[0] / expected[0]) < 10:  # or else it is another kind of figure
                    yield Formula(target, term, np.zeros(0, int), np.zeros(1, int), expected, np.zeros(1), 0)


def _figures(table: Table) -> Iterator[tuple[t.Term, Content]]:
    whole = range(len(table))
    numbers = [vector for vector in table.holding(Content.NUMBER) if vector.filled.sum() > 1]
    for vector in [*numbers, *table.holding(Content.DATE)]:
        for fold in FOLD_PRICES:
            if fold is not Fold.COUNT and _can_fold(fold, vector, vector.content):
                yield t.Over(fold, vector, whole), vector.content
    if not table.is_main:
        return
    yield from ((t.Over(Fold.COUNT, v, whole), Content.NUMBER) for v in table.vectors if v.filled.any())
    yield from ((t.Fixed(vector, len(table) - 1), Content.NUMBER) for vector in numbers)
    for first, second in combinations(numbers[:_MULTIPLIED], 2) if len(table.sections) == 1 else ():
        yield (product := t.SumProduct(first, second)), Content.NUMBER
        yield from ((product / t.Over(Fold.SUM, v, whole), Content.NUMBER) for v in (first, second))


def summaries(around: Surroundings) -> tuple[list[Formula], list[Formula]]:
    """For the cells of small tables, figures about any other table: those in runs, and those alone."""
    fits: list[Formula] = []
    sources = [each for each in around.tables if len(each) > 1 and len(each.sections) <= _MOST_PARTS]
    figures = [(table, *figure) for table in sources for figure in _figures(table)]
    values = np.array([evaluate(term, 1)[0] for _, term, _ in figures])
    rooms = np.array([slack(term, 1)[0] for _, term, _ in figures])
    choice = math.log2(1 + sum(len(table.holding(Content.NUMBER)) for table in sources if table.is_main))
    for table in (each for each in around.tables if len(each) <= _SMALL and (each.is_main or len(each) == 1)):
        is_footer = table.is_main and not table.across and len(table.holding(Content.NUMBER)) <= 2
        for target in table.holding(Content.NUMBER, Content.DATE):
            unit = 10.0 ** -(8 if target.decimals is None else target.decimals)
            for record in np.flatnonzero(target.filled & (target.values != 0)).tolist():
                near = np.flatnonzero(np.abs(values - target.values[record]) <= rooms + max(unit, 0.05) / 2)
                for source, term, content in (figures[k] for k in near[:40]):
                    is_apart = (source.page, source.area) != (table.page, table.area)
                    is_weighed = isinstance(next(t.leaves(term)), t.SumProduct)
                    is_below = table.parent is source and (is_footer or is_weighed)
                    if content is target.content and (is_apart or is_below):
                        price = choice + _price(target, record, source, term, around)
                        if price < math.inf and (fitted := fit_cell(target, record, term, price)):
                            fits.append(fitted)
    runs = [formula for run in _runs(fits, around) for formula in _sharing_a_price(run)]
    return runs, [formula for formula in fits if formula.gain > 0]


def _price(target: Vector, record: int, source: Table, term: t.Term, around: Surroundings) -> float:
    table = target.table
    labels = [str(vector.place(record).value) for vector in table.holding(Content.TEXT)[:1] if len(table) > 1]
    said = " ".join([target.title, table.label, *labels])
    vector = t.spans(term)[0][0]
    precedes = around.order(target.place(record)) < around.order(vector.place(0))
    cells = len(table) * len(table.vectors)
    price = MARGIN + (math.log2(cells) if len(table) > 1 or table.parent else 0)
    price -= 3 * bool(vector.title and vector.title.casefold() in said.casefold())
    if not isinstance(term, t.Over):
        return price + 5 + HINT * precedes - HINT / 2 * bool(hints(said))
    is_named = FOLD_HINTS.get(term.fold) in hints(said)
    if term.fold is Fold.COUNT:
        # A schedule has as many lines as the "number of periods" above it says, not the other way round.
        if not is_named or (precedes and source.vectors[0].step):
            return price + 5 * HINT
        return price - 2 * HINT + source.vectors.index(vector) / 100
    is_pick = term.fold in (Fold.MIN, Fold.MAX)  # equal to some cell, which any input may be
    if is_named:
        return price + FOLD_PRICES[term.fold] - 1.5 * HINT
    if is_pick and not source.is_main:
        return math.inf
    return (
        price + FOLD_PRICES[term.fold] + HINT * (precedes + is_pick) - HINT / 2 * (Hint.RESULT in hints(said))
    )


def _runs(fits: list[Formula], around: Surroundings) -> Iterator[list[Formula]]:
    """Three or more cells of a line that have the same fold of neighbouring vectors."""
    runs: dict[object, dict[Place, Formula]] = defaultdict(dict)
    for formula in fits:
        term, (place,) = formula.term, formula.places(formula.records)
        if not isinstance(term, t.Over) or term.fold is Fold.COUNT or term.vector.distinct == 1:
            continue
        source = term.vector
        is_below = around.order(place) > around.order(source.place(0))
        is_below |= place.page is not source.table.page and source.table.is_main
        if is_below or term.fold in (Fold.SUM, Fold.MEAN):
            line = term.fold, source.table, place.page
            runs[line, "row", place.row, source.position - place.column][place] = formula
            runs[line, "column", place.column, source.position - place.row][place] = formula
    return ([*run.values()] for run in runs.values() if len({place.code for place in run}) > 2)
