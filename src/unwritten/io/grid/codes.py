"""Catch a code that means "off" being taken for a shift."""

from collections import Counter
from collections.abc import Iterator, Sequence

from unwritten.errors import InputError
from unwritten.io.cells import spell
from unwritten.io.grid.rosters import Roster
from unwritten.io.kinds import fold
from unwritten.rules.syntax import Model, Number, Text
from unwritten.rules.walk import descendants

_FULL = 0.9  # of the cells. Nobody works nine days in ten, so in a fuller grid some code means off
_COMMON = 0.1  # of the cells: less than a day off a week


def doubts(
    rosters: Sequence[Roster], off: Sequence[str], model: Model | None, name: str, place: str
) -> Iterator[str]:
    """Notes on the codes, of the set `name`. A common one that the rules lack, in a full grid, is refused."""
    uses = Counter(spell(code) for roster in rosters for *_, code in roster.decisions)
    harmless = {*map(fold, uses), *map(fold, model.ignored if model else ())}
    yield from (f'--off "{code}" is in no cell.' for code in off if fold(code) not in harmless)
    if uses and {*map(fold, off)}.issuperset(map(fold, uses)):
        marks = ", ".join(f'"{code}"' for code in uses)
        yield f"{marks} counts as empty. To keep such days free, list them in --facts or in --forbid."
    uses = Counter({code: n for code, n in uses.most_common() if fold(code) not in map(fold, off)})
    cells = sum(len(roster.people) * len(roster.days) for roster in rosters)
    is_full = uses.total() >= _FULL * cells and not any(roster.shifts for roster in rosters)
    lines = [line for line in (model.known if model else ()) if line.set == name]
    declared = {fold(spell(item.value)) for line in lines for item in line.objects}
    nodes = (node for rule in (model.rules if model else ()) for node in descendants(rule))
    named = declared | {fold(spell(node.value)) for node in nodes if isinstance(node, Text | Number)}
    strangers = [code for code in uses if fold(code) not in named]
    if not strangers or not (is_full or declared):
        return
    if is_full and declared and uses[code := strangers[0]] >= _COMMON * cells:
        raise InputError(
            f'the rules have no {name} "{code}". If it means off, give them the line: ignore: "{code}". '
            f'If it is a {name}, add it to their line "objects {name}:"',
            place,
        )
    listed = ", ".join(f'"{code}"' for code in strangers[:8]) + ", ..." * (len(strangers) > 8)
    reason = "Hardly a cell is empty, and these" if is_full else "The rules do not name these codes, which"
    yield f"{reason} count as a {name}: {listed}. If one means off, pass it with --off."
