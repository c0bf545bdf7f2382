"""People write a formula once and fill it. So each is tried beside, beyond and before its cells."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from unwritten.ground.rows import Ints, Mask
from unwritten.learning.formulas.operands import Operands
from unwritten.learning.formulas.target import Fit, Part, Target
from unwritten.sheets.evaluation import evaluate
from unwritten.sheets.grid import BLANK
from unwritten.sheets.terms import COLUMN, ROW, Axis, Const, Line, Ref, Term, name_of, rebuilt, refs

_MOST_PINS = 4  # references whose $ are tried both ways


def _variants(term: Term, line: Line, follows: int) -> Iterator[Term]:
    """The term with each choice of $ for filling it along rows, or along columns."""
    own = line.cell(0)[follows]

    def toggled(ref: Ref) -> Ref:
        axis = ref.row if follows == ROW else ref.column
        if axis.follows == follows:
            axis = Axis(axis.offset + own)
        elif not axis.follows:
            axis = Axis(axis.offset - own, follows)
        return replace(ref, row=axis) if follows == ROW else replace(ref, column=axis)

    read = refs(term)
    choices = (
        product((False, True), repeat=len(read))
        if len(read) <= _MOST_PINS
        else [[k == j for j in range(len(read))] for k in range(-1, min(8, len(read)))]
    )
    for choice in sorted(choices, key=sum):
        changed = {ref: toggled(ref) for ref, is_so in zip(read, choice, strict=True) if is_so}
        yield rebuilt(term, lambda ref: changed.get(ref, ref))  # noqa: B023


def _holds(term: Term, fit: Fit, line: Line) -> Mask:
    wanted = fit.target.grid.along(line)
    room = 1e-9 * np.abs(wanted) + 1e-9 + 2 * fit.formula.precision * fit.formula.loose
    values = evaluate(term, fit.target.grid, line)
    return np.asarray((np.abs(values - wanted) <= room) & (wanted != BLANK))


def _reached(worths: dict[int, float], others: Ints, own: Sequence[int]) -> tuple[list[int], float]:
    """Which of the steps in which a formula holds it was filled into, and the bits that they save.

    To pass over `others`, in which it does not hold, leaves more room for chance, and costs bits.
    """
    found, total = list[int](), 0.0
    for way, end in ((1, own[0]), (-1, own[0])):
        for step in sorted(worths)[::way]:
            if way * (step - end) > 0:
                passed = abs(int(np.searchsorted(others, step) - np.searchsorted(others, end))) - 1
                toll = 3 + 3 * math.log2(passed) if passed > 0 else 0
                if step in own or worths[step] >= toll:
                    found += [step] * (step not in own)
                    end, total = step, total + (worths[step] - toll) * (step not in own)
    return sorted(found), total


def beside(fit: Fit, targets: Callable[[Line], Target]) -> list[Fit]:
    """The same formula in parallel strips. They share its price, and the evidence of all counts for each."""
    line, best = fit.formula.line, list[Fit]()
    if len(line) < 2 or fit.price > fit.evidence + 10 or len(fit.target.lags(fit.formula.term)) > 1:
        return []
    if [x for x in refs(fit.formula.term) if x.moves] == [line.beside(line.position, -1)] and not line.across:
        return []  # all the columns of a schedule grow at one rate, since they follow from one another
    step = int(
        line.steps[np.argmax(fit.target.layout.bits[line.sheet][line.places] * (np.arange(len(line)) > 0))]
    )
    crossing = Line(line.sheet, not line.across, step, np.flatnonzero(fit.target.view.content[step]))
    saved, figures = 0.0, crossing.steps[fit.target.view.is_number[step, crossing.steps]]
    for rank, term in enumerate(_variants(fit.formula.term, line, ROW if line.across else COLUMN)):
        if not any((x.row if line.across else x.column).follows for x in refs(term)):
            continue  # it would give the same values again
        matching = crossing.steps[_holds(term, fit, crossing)].tolist()
        if len(matching) <= max(1, len(best)):
            continue
        fits = {}
        for position in matching:
            target = fit.target if position == line.position else targets(replace(line, position=position))
            if (
                len(target) > 1
                and (found := target.fit(Part(term, 0), plain=not fit.formula.loose))
                and 2 * len(found.formula.line) > len(line)
                and all(
                    (evaluate(x, target.grid, target.line) != BLANK).any() for x in refs(term) if x.size == 1
                )
            ):
                fits[position] = found
        worths = {position: x.evidence - max(0, x.price) for position, x in fits.items()}
        kept, worth = _reached(worths, figures, [line.position])
        if kept and line.position in fits and len(kept) + 1 > len(best):
            best, saved = (
                [fits[position] for position in [line.position, *kept]],
                worth - 1 - math.log2(1 + rank),
            )
    if not best:
        return []
    price, gain = (fit.price - best[0].price + 1) * (1 + 2 / len(best)) / 3, fit.gain + saved
    # Of two formulas for a grid, such as a times table, the one that does not build on itself is meant.
    price += len(best) > 3 and line.beside(line.position - 1) in refs(best[0].formula.term)
    return [
        replace(x, price=x.price + price, siblings=len(best), backing=gain - (x.gain - price)) for x in best
    ]


def beyond(fit: Fit, is_free: Callable[[Line], Mask]) -> Iterator[Fit]:
    """The same formula in other cells of its line: in a totals row, or in another block."""
    target = fit.target
    for line in Operands(target).readings if len(target) == 1 else [fit.formula.line]:
        view = target.layout.view(line)
        others = replace(
            line,
            steps=np.flatnonzero(
                view.is_text[:, line.position] if target.wanted[0].imag else view.is_number[:, line.position]
            ),
        )
        ends = line.steps[:: max(1, len(line) - 1)]
        others = others[is_free(others) | np.isin(others.steps, ends)]
        bits, best = target.layout.bits[line.sheet][others.places] + 2 * (len(target) > 1), None
        variants = (
            _variants(fit.formula.term, line, COLUMN if line.across else ROW)
            if len(target) == 1
            else [fit.formula.term]
        )
        for term in variants if 1 < len(others) < 5000 else ():
            holds = _holds(term, fit, others) & (
                np.any if name_of(term) in ("+", "-", "SUM", "IF") or len(target) > 1 else np.all
            )(
                [evaluate(ref, target.grid, others) != BLANK for ref in refs(term) if ref.moves]
                or [others.steps < 0],
                0,
            )
            if len(target) > 1 and line.across:
                holds &= ~Target(target.layout, others).is_past(term)
            steps, worth = _reached(
                dict(zip(others.steps[holds].tolist(), bits[holds].tolist(), strict=True)),
                others.steps,
                ends.tolist(),
            )
            steps = [step for step in steps if step not in line.steps]
            if steps and (best is None or len(steps) > len(best[1])):
                best = term, steps, worth - len(steps) - 2 - len(refs(term))
        if best:
            term, steps, worth = best
            wider = replace(line, steps=np.union1d(line.steps, steps))
            formula = replace(
                fit.formula,
                line=wider,
                term=term,
                exceptions=replace(wider, steps=fit.formula.exceptions.steps),
            )
            yield replace(fit, formula=formula, backing=fit.backing + worth * (len(target) == 1))


def start(fit: Fit, operands: Operands | None = None) -> Fit | None:
    """The first record has no previous one. It starts from nothing, or from an opening balance."""
    target, term = fit.target, fit.formula.term
    first = target.line[:1] if target.line.steps[0] < fit.formula.line.steps[0] else None
    if first is None or not 0 < len(lags := target.lags(term)) <= 2:
        return None
    cell = Target(target.layout, first, 0)
    settings = [
        x for x in (operands or Operands(target)).settings(target.content)[:16] if x.term != first.whole()
    ]
    starts = [Part(Const(0), 0), *settings]
    starts = starts[: 17 if len(lags) == 1 else 7]

    def started(pick: tuple[Part, ...]) -> Part:
        instead = {ref: part.term for ref, part in zip(lags, pick, strict=True)}
        return Part(rebuilt(term, lambda ref: instead.get(ref, ref)), sum(x.price for x in pick) / 4)

    made = list(map(started, product(starts, repeat=len(lags))))
    made += [Part(x.term, x.price / 4 + 0.1) for x in settings]
    fits = [cell.fit(part, plain=not fit.formula.loose) for part in cell.like(made)]
    found = min(filter(None, fits), key=lambda each: each.price, default=None)
    return found and replace(found, backing=found.price + 1)
