"""Groups that only arithmetic names: blocks, strides and diagonals. `nouns` has the members' variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from unwritten.rules import syntax as s
from unwritten.rules.english import terms
from unwritten.rules.english.clauses import Kind
from unwritten.rules.english.patterns import keyed
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import is_coordinate, joined, listing, plural, preposition, span_name
from unwritten.rules.walk import names, substitute

Nouns = Mapping[str, str]
_DIAGONALS = {"-": "diagonal", "+": "anti-diagonal"}


@dataclass(frozen=True)
class _Axis:
    """A coordinate. One that is worked out from a place in a list counts from 0, and has a `layout`."""

    noun: str
    layout: str = ""

    @property
    def first(self) -> int:
        return 0 if self.layout else 1


@dataclass(frozen=True)
class _Cut:
    """`(along - first) div width`, or the same with `mod`. The width is a number, or a set's square root."""

    axis: _Axis
    is_block: bool
    first: int
    width: int | str

    def spans(self, number: int) -> str:
        assert isinstance(self.width, int)
        first = self.first + 1 - self.axis.first
        if self.is_block:
            return f"{first + number * self.width} to {first + (number + 1) * self.width - 1}"
        return ", ".join(str(first + number + k * self.width) for k in range(3)) + " and so on"

    @property
    def origin(self) -> str:
        first = self.first + 1 - self.axis.first
        return "" if first == 1 else f"{self.axis.noun} {first}"


def _cut(voice: Voice, nouns: Nouns, key: s.Expression) -> _Cut | None:
    width: int | str
    match key:
        case s.Arithmetic("div" | "mod" as operator, along, s.Number(int(width))) if width > 1:
            pass
        case s.Arithmetic(
            "div" | "mod" as operator, along, s.Call("sqrt", (s.Call("size", (s.Name() as n,)),))
        ):
            width = voice.noun_of(n)
        case _:
            return None
    first = 0
    match along:
        case s.Arithmetic("-" | "+" as sign, along, s.Number(int(offset))):
            first = offset if sign == "-" else -offset
    axis = _axis(voice, nouns, along)
    return _Cut(axis, operator == "div", first, width) if axis else None


def _axis(voice: Voice, nouns: Nouns, along: s.Expression) -> _Axis | None:
    match along:
        case s.Name(variable) if variable in nouns:
            return _Axis(nouns[variable])
        case s.Attribute(s.Name(variable), name) if variable in nouns:
            return _Axis(name.replace("_", " "))
    if not (cut := _cut(voice, nouns, along)) or cut.axis.layout:
        return None
    if isinstance(cut.width, int):
        layout = f"with {cut.width} {plural(cut.axis.noun)} to a row"
    elif cut.width == cut.axis.noun:
        layout = f"with the {plural(cut.axis.noun)} laid out in a square"
    else:
        return None
    return _Axis("row" if cut.is_block else "column", joined(layout, cut.origin and f"from {cut.origin}"))


def _board(voice: Voice, nouns: Nouns, *along: s.Expression) -> tuple[_Axis, _Axis] | None:
    """Two coordinates of one board."""
    one, other = (_axis(voice, nouns, part) for part in along)
    if not (one and other) or one.layout != other.layout or one == other:
        return None
    return (one, other) if is_coordinate(one.noun) and is_coordinate(other.noun) else None


def _aside(*remarks: str) -> str:
    return f"({text})" if (text := ", ".join(filter(None, remarks))) else ""


def ranged(
    collections: Mapping[str, s.Expression | None], members: Mapping[str, str], tests: Sequence[s.Expression]
) -> dict[str, s.Compare]:
    """The variables that take every value of a formula of the members, with the test that picks its members.

    `members` has the variable of each set.
    """
    found = {}
    for test in tests:
        key, variable = keyed(test) or (None, "")
        match collections.get(variable):
            case s.Aggregate(s.Fold.SET, formula, s.Scope(binders, None)) if formula:
                own = {
                    b.variable: s.Name(members[b.collection.name])
                    for b in binders
                    if isinstance(b, s.Each) and isinstance(b.collection, s.Name)
                    if b.collection.name in members
                }
                if len(own) == len(binders) and substitute(formula, own) == key:
                    assert isinstance(test, s.Compare)
                    found[variable] = test
    return found


def grouping(voice: Voice, nouns: Nouns, keys: Sequence[s.Expression]) -> Kind:
    """The groups whose members agree in these formulas. What is `after` the noun only explains it."""
    match keys, [_cut(voice, nouns, key) for key in keys]:
        case [key], [_Cut(_Axis(noun, ""), is_block, _, width) as cut]:
            if isinstance(width, int) and is_block:
                spans = f"{cut.spans(0)}, {cut.spans(1)} and so on"
                if name := span_name(noun, width):
                    return Kind(name, after=f"({plural(noun)} {spans})")
                return Kind("block", within=f"of {width} {plural(noun)}", after=f"({spans})")
            if isinstance(width, int):
                return Kind("series", within=f"of {plural(noun)} {width} apart")
            if line := _axis(voice, nouns, key):
                return Kind(line.noun, after=_aside(line.layout))
        case _, [_Cut(is_block=True) as down, _Cut(is_block=True) as across] if (
            down.axis.layout == across.axis.layout
        ):
            origins = [cut.origin for cut in (down, across) if cut.origin]
            remarks = down.axis.layout, f"counting from {listing(origins)}" if origins else ""
            if isinstance(down.width, int) and isinstance(across.width, int):
                shape = " by ".join(f"{cut.width} {plural(cut.axis.noun)}" for cut in (down, across))
                return Kind("block", within=f"of {shape}", after=_aside(*remarks))
            if down.width == across.width:
                return Kind("square block", after=_aside(f"3 by 3 for 9 {plural(str(down.width))}", *remarks))
        case [s.Arithmetic("+" | "-" as sign, left, right)], _ if board := _board(voice, nouns, left, right):
            one, other = board
            return Kind(_DIAGONALS[sign], after=_aside(one.layout or f"equal {one.noun} {sign} {other.noun}"))
    return Kind("group", within=f"of equal {listing(terms.key_text(voice, nouns, key) for key in keys)}")


def located(voice: Voice, nouns: Nouns, tests: Sequence[s.Expression]) -> str | None:
    """The one group that the tests pick: `in rows 4 to 6 and cols 1 to 3`, `on the main diagonal`."""
    places = [place for test in tests if (place := _place(voice, nouns, test))]
    if len(places) < len(tests):
        return None
    phrases = [
        f"{link} {listing(words for _, words, _ in same)}" for link, same in groupby(places, lambda p: p[0])
    ]
    return joined(*phrases, _aside(*dict.fromkeys(layout for *_, layout in places)))


def _place(voice: Voice, nouns: Nouns, test: s.Expression) -> tuple[str, str, str] | None:
    """A preposition, the words after it, and the layout that they take for granted."""
    match test:
        case s.Compare((key, target), ("=",)) if names(key) & nouns.keys():
            pass
        case _:
            return None
    if board := _board(voice, nouns, key, target):
        return "on", "the main diagonal", board[0].layout
    if not isinstance(key, s.Arithmetic) or names(target) & nouns.keys():
        return None
    referent = voice.referent(target)
    label = target.value if isinstance(target, s.Number) else referent and referent.label
    cut = _cut(voice, nouns, key)
    if (
        cut
        and isinstance(label, int)
        and isinstance(cut.width, int)
        and (cut.is_block or 0 <= label < cut.width)
    ):
        link = "in" if cut.is_block else preposition(cut.axis.noun, "in")
        return link, f"{plural(cut.axis.noun)} {cut.spans(label)}", cut.axis.layout
    value = (referent and referent.symbol) or terms.term(voice, target)
    if key.operator in _DIAGONALS and (board := _board(voice, nouns, key.left, key.right)):
        one, other = board
        if key.operator == "+" and _is_corner(voice, nouns, key.left, one, target):
            return "on", "the main anti-diagonal", one.layout
        if isinstance(label, int) or not one.layout:
            value = str(label + 2) if isinstance(label, int) and one.layout and key.operator == "+" else value
            formula = f"{one.noun} {key.operator} {other.noun}"
            return "on", f"the {_DIAGONALS[key.operator]} where {formula} is {value}", one.layout
    return "where", f"{terms.key_text(voice, nouns, key)} is {value}", ""


def _is_corner(voice: Voice, nouns: Nouns, along: s.Expression, axis: _Axis, total: s.Expression) -> bool:
    """Whether the coordinates of a corner of the board add up to the total."""
    match total:
        case s.Arithmetic("+" | "-" as sign, s.Call("size"), s.Number(1)):
            return (sign == "+") == (axis.first == 1)
        case s.Number(value) if cut := _cut(voice, nouns, along):
            return cut.width == value + 1
    return False
