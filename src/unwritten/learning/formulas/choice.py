"""Which of the fitting formulas are taken, in which order, and which cells are left alone."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

from unwritten.findings import Effort
from unwritten.learning.formulas import copies, filling
from unwritten.learning.formulas.direction import Direction, direction, is_elsewhere, is_series
from unwritten.learning.formulas.evidence import HINT
from unwritten.learning.formulas.layout import SUMMARIES, Layout, sheet_bit
from unwritten.learning.formulas.selection import Selection
from unwritten.learning.formulas.target import Fit, Part, Target
from unwritten.sheets.book import Content
from unwritten.sheets.terms import Formula, Line, Ref, name_of, parts, rebuilt, refs

_DEARER = 8.0  # bits: about the price of one more operand and its operator
_TIE = 0.6  # bits: rivals that differ by less are about as likely


@dataclass(frozen=True)
class Undecided:
    """Cells that are left alone, though formulas fit them."""

    formulas: tuple[Formula, ...]
    reason: str


class Choice:
    def __init__(self, layout: Layout, selection: Selection, effort: Effort) -> None:
        self.layout, self.selection, self.effort = layout, selection, effort
        self.undecided: list[Undecided] = []
        self._fits: dict[Target, list[Fit]] = defaultdict(list)
        self._waiting: list[Fit] = []  # until the likelier formulas have had their turn

    def among(self, found: list[Fit], last: Direction) -> None:
        """Those that run a less likely way than `last` wait for the next call."""
        for fit in found:
            self._fits[fit.target].append(fit)
        self._choose([*self._waiting, *found], last)

    def formulas(self) -> list[Formula]:
        doubtful = self._ties()
        return [x for k, x in enumerate(self.selection.settled()) if k not in doubtful]

    def _choose(self, fits: list[Fit], last: Direction) -> None:
        selection, first = self.selection, len(self.selection.fits)
        copied = {fit: other for fit in fits if (other := copies.source(fit))}
        # Arithmetic on a table that has these very cells would only be a roundabout copy.
        twins = {
            (fit.target, other.sheet)
            for fit, other in copied.items()
            if len(fit.target) > 1 and fit.unexplained < 1
        }
        repeated = {
            x.cell(0) for fit, x in copied.items() if len(x) > 2 and x.cell(0) < fit.formula.line.cell(0)
        }
        ways: dict[Direction, list[Fit]] = {way: [] for way in Direction}
        series = []
        for fit in sorted(
            fits,
            key=lambda fit: (
                fit.loss - len(fit.formula.line) * (len(fit.target) == 1),
                -len(fit.formula.line),
            ),
        ):
            term, target = fit.formula.term, fit.target
            if is_series(term, target) and len(target) > 1:
                series.append(fit)
                continue
            is_whole = len(fit.formula.line) >= len(target) - 1 > 0 and not target.is_record
            is_roundabout = any(self._is_twin(target, ref, twins) for ref in refs(term))
            is_roundabout |= direction(fit) is Direction.BACKWARD and target.line.cell(0) in repeated
            if fit not in copied and not is_roundabout and (is_whole or not isinstance(term, Ref)):
                ways[direction(fit)].append(fit)
        usable = [fit for way, some in ways.items() if way <= last for fit in some]
        self._waiting = [fit for way, some in ways.items() if last < way < Direction.NEVER for fit in some]
        links = sorted(copied, key=lambda fit: fit.loss)
        # A formula that is far dearer than another for the same cells waits, though it run the likelier way.
        least = {
            x.target: x.loss
            for x in sorted(usable, key=lambda x: -x.loss)
            if direction(x) <= Direction.UNDOING
        }
        turns = [
            [x for x in some if x.loss < least.get(x.target, math.inf) + _DEARER]
            for way, some in ways.items()
            if way <= last
        ]
        for turn in [*turns[: Direction.UNDOING], usable]:
            for fit in turn:
                if not self._is_copy_first(fit, copied):
                    self._take(fit)
            self._link_results(links, copied)
        self._make_room(usable)
        self._improve(first, usable)
        for index in sorted(
            range(first, len(selection.fits)),
            key=lambda k: (
                not selection.fits[k].target.hints & SUMMARIES or not selection.fits[k].target.line.across
            ),
        ):
            for wider in filling.beyond(selection.fits[index], selection.is_free):
                selection.swap(index, wider)
        if last < Direction.BACKWARD:
            self._waiting += [*links, *series]
            return
        self._link(copied)
        self._link_results(links, copied)
        for fit in series:
            opening = filling.start(fit)
            if (
                opening
                and fit.target.content is Content.DATE
                and len(fit.formula.line) + 1 == len(fit.target)
                and selection.offer(opening)
            ):
                selection.offer(fit)
            elif selection.is_free(fit.formula.line).all():
                self._leave([fit], "a series is as often typed as worked out")
                selection.keep(fit.target.line)

    def _take(self, fit: Fit) -> None:
        """With the formula of its first cell, if that has no record before it to read."""
        if (
            fit.formula.line.steps[0] > fit.target.line.steps[0]
            and not self.selection.is_free(fit.formula.line).any()
        ):
            return
        if self.selection.offer(fit) and (opening := filling.start(fit)):
            self.selection.offer(opening)

    def _is_twin(self, target: Target, ref: Ref, twins: set[tuple[Target, int]]) -> bool:
        line = target.line
        if (
            ref.sheet != line.sheet
            and (self.layout.twins[line.sheet][line.places] & sheet_bit(ref.sheet)).all()
        ):
            return True
        return (target, ref.sheet) in twins and (is_elsewhere(ref, line) or ref.sheet != line.sheet)

    def _link_results(self, links: list[Fit], copied: dict[Fit, Line]) -> None:
        """Copies of cells that have formulas. Rows that agree only in part need many digits to show it."""
        for fit in links:
            target, count = fit.target, len(fit.formula.line)
            is_shown = count == len(target) or fit.evidence > 14 * count
            if (
                is_shown
                and self.selection.is_computed(copied[fit]).mean() > 0.5
                and (count > 1 or target.content < Content.TEXT)
            ):
                self._offer_link(fit, copied[fit])

    def _offer_link(self, fit: Fit, source: Line) -> bool:
        """If the formula of the cells that it repeats holds here too, it was copied along with its block."""
        line, owner = fit.formula.line, self.selection.owner(source.cell(-1))
        if owner >= 0 and self.selection.is_free(line).all():
            term = rebuilt(
                self.selection.fits[owner].formula.term,
                lambda ref: replace(ref, sheet=line.sheet) if ref.sheet == source.sheet else ref,
            )
            is_own = any(x.moves and x.sheet == line.sheet for x in refs(term)) and not isinstance(term, Ref)
            again = fit.target.fit(Part(term, 0), plain=True) if is_own else None
            if again and len(again.formula.line) >= len(line) and not copies.is_disguised(again):
                return self.selection.offer(replace(fit, formula=again.formula)) or self.selection.offer(fit)
        return self.selection.offer(fit)

    def _link(self, copied: dict[Fit, Line]) -> None:
        """Copies of typed cells."""
        selection = self.selection
        for fit in sorted(copied, key=lambda fit: copies.unlikeliness(fit, copied[fit], selection)):
            line, other = fit.formula.line, copied[fit]
            if not selection.is_free(line).all() or selection.is_computed(other).any():
                continue
            if copies.is_link(fit, other, selection):
                selection.offer(fit)
            elif len(line) > 2 and other.cell(0) < line.cell(0) and not fit.unexplained:
                self._leave([fit], "they may be links, or the same data typed or pasted again")

    def _is_copy_first(self, fit: Fit, copied: dict[Fit, Line]) -> bool:
        """A line that repeats a result is a link to it, unless its own table gives it as plainly."""
        line = fit.formula.line
        if not self.selection.is_free(line).any():
            return False
        is_local = not any(
            is_elsewhere(ref, line) or ref.sheet != line.sheet for ref in refs(fit.formula.term)
        )
        is_local &= direction(fit) is Direction.FORWARD and len(line) > 1
        return any(
            other.loss + HINT * is_local < fit.loss
            and self.selection.is_computed(source).all()
            and self._offer_link(other, source)
            for other in self._fits[fit.target]
            if (source := copied.get(other))
        )

    def _make_room(self, fits: list[Fit]) -> None:
        """A formula that would close a circle is taken if another of the circle has a second one."""
        selection = self.selection
        for fit in fits:
            if (
                fit.gain > 2 * HINT
                and direction(fit) <= Direction.ELSEWHERE
                and selection.is_free(fit.formula.line).all()
            ):
                any(self._gives_way(index, fit) for index in selection.read_by(fit))

    def _gives_way(self, index: int, fit: Fit) -> bool:
        selection, chosen = self.selection, self.selection.fits[index]
        for other in sorted(self._fits[chosen.target], key=lambda x: x.loss)[:15]:
            is_worth = other.loss - chosen.loss < fit.gain - HINT and not isinstance(other.formula.term, Ref)
            if is_worth and direction(other) <= Direction.ELSEWHERE and selection.swap(index, other):
                if selection.offer(fit):
                    return True
                selection.swap(index, chosen)
        return False

    def _improve(self, first: int, fits: list[Fit]) -> None:
        """Once the direction of each equation is settled, a cell may read later cells if that is simpler."""
        usable = set(fits)
        for index in range(first, len(self.selection.fits)):
            chosen = self.selection.fits[index]
            for fit in sorted(self._fits[chosen.target], key=lambda fit: fit.loss):
                if fit.loss < chosen.loss - _TIE and fit in usable and self.selection.swap(index, fit):
                    break

    def _leave(self, fits: list[Fit], reason: str) -> None:
        self.undecided.append(Undecided(tuple(fit.formula for fit in fits), reason))
        self.selection.keep(fits[0].formula.line)

    def _ties(self) -> set[int]:
        """The formulas that have a rival which is as likely, and which other inputs would tell from them."""
        found = set()
        for index, fit in enumerate(self.selection.fits):
            for rival in self._fits[fit.target] if not self.effort.expired else ():
                is_close = (
                    abs(rival.loss - fit.loss) * fit.siblings < _TIE
                    and rival.siblings >= fit.siblings
                    and rival.formula.term != fit.formula.term
                )
                is_close &= (len(fit.target) == 1 and fit.evidence < 20) or _shape(rival) == _shape(fit)
                is_close &= len(rival.formula.line) >= len(fit.formula.line)
                # Of two ranges that give the same, the longer one is meant.
                is_close &= sum(x.size for x in refs(rival.formula.term)) >= sum(
                    x.size for x in refs(fit.formula.term)
                )
                if not is_close or direction(rival) > direction(fit):
                    continue
                if self.selection.inputs(index, rival) not in (None, self.selection.inputs(index)):
                    self._leave([fit, rival], "both fit, and other inputs would tell them apart")
                    found.add(index)
                    break
        return found


def _shape(fit: Fit) -> list[str]:
    """Formulas of other shapes that agree in many cells are, as a rule, the same by algebra."""
    return sorted(
        str(x.moves) if isinstance(x, Ref) and len(fit.target) > 1 else name_of(x)
        for x in parts(fit.formula.term)
    )
