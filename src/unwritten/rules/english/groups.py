"""Groups that only arithmetic names: blocks, strides and diagonals. `nouns` has the members' variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import Kind
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import is_coordinate, listing, plural, preposition, spaced, span_name
from unwritten.rules.walk import map_children, names

Nouns = Mapping[str, str]
_DIAGONALS = {"-": "diagonal", "+": "anti-diagonal"}


@dataclass(frozen=True)
class _Cut:
    """`(along - first) div width`, or the same with `mod`."""

    noun: str
    is_block: bool
    first: int
    width: int

    def span(self, number: int) -> str:
        if self.is_block:
            return f"{self.first + number * self.width} to {self.first + (number + 1) * self.width - 1}"
        return ", ".join(str(self.first + number + k * self.width) for k in range(3)) + " and so on"


def _axis(nouns: Nouns, along: s.Expression) -> str:
    match along:
        case s.Name(variable) | s.Call("position", (s.Name(variable),)):
            return nouns.get(variable, "")
        case s.Attribute(s.Name(variable), name) if variable in nouns:
            return spaced(name)
    return ""


def _cut(nouns: Nouns, key: s.Expression) -> _Cut | None:
    match key:
        case s.Arithmetic("div" | "mod" as operator, along, s.Number(int(width))) if width > 1:
            first = 0
            match along:
                case s.Arithmetic("-" | "+" as sign, along, s.Number(int(step))):
                    first = step if sign == "-" else -step
            return _Cut(noun, operator == "div", first, width) if (noun := _axis(nouns, along)) else None
    return None


def _is_board(nouns: Nouns, *along: s.Expression) -> bool:
    return len({axis for part in along if is_coordinate(axis := _axis(nouns, part))}) == 2


def grouping(voice: Speaker, nouns: Nouns, keys: Sequence[s.Expression]) -> Kind:
    """The groups whose members agree in these formulas. What is `after` the noun only explains it."""
    match keys, [_cut(nouns, key) for key in keys]:
        case _, [_Cut(noun, False, _, 2)]:
            return Kind("half", within=f"of the {plural(noun)} (the odd ones, and the even ones)")
        case _, [_Cut(noun, False, _, width)]:
            return Kind("series", within=f"of {plural(noun)} {width} apart")
        case _, [_Cut(noun, True, _, width) as cut]:
            spans = f"({plural(noun)} {cut.span(0)}, {cut.span(1)} and so on)"
            name = span_name(noun, width)
            return Kind(name or "block", within="" if name else f"of {width}", after=spans)
        case _, [_Cut(down, True, 1, rows), _Cut(across, True, 1, columns)]:
            return Kind("block", within=f"of {rows} {plural(down)} by {columns} {plural(across)}")
        case [s.Arithmetic("div", _, s.Call("sqrt") as side), s.Arithmetic("div", _, same)], _ if (
            side == same
        ):
            return Kind("square block")
        case [s.Arithmetic("+" | "-" as sign, left, right) as key], _ if _is_board(nouns, left, right):
            return Kind(_DIAGONALS[sign], after=f"(equal {_key_text(voice, nouns, key)})")
    return Kind("group", within=f"of equal {listing(_key_text(voice, nouns, key) for key in keys)}")


def located(voice: Speaker, nouns: Nouns, test: s.Expression) -> str | None:
    """The one group that the test picks: `in rows 4 to 6`, `on the main diagonal`."""
    match test:
        case s.Compare((key, target), ("=",)) if _is_board(nouns, key, target):
            return "on the main diagonal"
        case s.Compare((s.Arithmetic() as key, target), ("=",)) if names(key) & nouns.keys():
            referent = voice.referent(target)
        case _:
            return None
    if names(target) & nouns.keys():
        return None
    label = target.value if isinstance(target, s.Number) else referent and referent.label
    if (cut := _cut(nouns, key)) and isinstance(label, int) and (cut.is_block or 0 <= label < cut.width):
        return f"{preposition(cut.noun, 'in')} {plural(cut.noun)} {cut.span(label)}"
    is_slanted = key.operator in _DIAGONALS and _is_board(nouns, key.left, key.right)
    where = f"where {_key_text(voice, nouns, key)} is {(referent and referent.symbol) or voice.term(target)}"
    return f"on the {_DIAGONALS[key.operator]} {where}" if is_slanted else where


def _key_text(voice: Speaker, nouns: Nouns, key: s.Expression) -> str:
    """A formula of some objects and their attributes, without their variables: `row - col`."""

    def bare(part: Any) -> Any:
        return s.Text(axis) if (axis := _axis(nouns, part)) else map_children(part, bare)

    return voice.term(bare(key))
