"""Catch a code that means "off" being taken for a shift. A rules file does not keep `--off`."""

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


def doubts(rosters: Sequence[Roster], off: Sequence[str], model: Model | None, place: str) -> Iterator[str]:
    """Notes on the codes. A common one that the rules' `objects` line lacks, in a full grid, is refused."""
    unused = {fold(code): code for code in off}
    uses = Counter(spell(code) for roster in rosters for *_, code in roster.decisions)
    yield from (f'--off "{code}" is in no cell.' for k, code in unused.items() if k not in map(fold, uses))
    uses = Counter({code: n for code, n in uses.most_common() if fold(code) not in unused})
    cells = sum(len(roster.people) * len(roster.days) for roster in rosters)
    is_full = uses.total() >= _FULL * cells and not any(roster.shifts for roster in rosters)
    name = model.decisions[0].dimensions[-1].set if model else "shift"
    lines = [line for line in (model.known if model else ()) if line.set == name]
    declared = {fold(spell(item.value)) for line in lines for item in line.objects}
    for code in (code for k, code in unused.items() if k in declared):
        raise InputError(f'the rules have "{code}" as a {name}. Leave it out of --off', place)
    nodes = (node for rule in (model.rules if model else ()) for node in descendants(rule))
    named = declared | {fold(spell(node.value)) for node in nodes if isinstance(node, Text | Number)}
    strangers = [code for code in uses if fold(code) not in named]
    if not strangers or not (is_full or declared):
        return
    if is_full and declared and uses[code := strangers[0]] >= _COMMON * cells:
        raise InputError(
            f'the rules have no {name} "{code}". If it means off, pass --off "{code}"; '
            f'if it is a {name}, add it to their line "objects {name}:"',
            place,
        )
    listed = ", ".join(f'"{code}"' for code in strangers[:8]) + ", ..." * (len(strangers) > 8)
    reason = "Hardly a cell is empty, and these" if is_full else "The rules do not name these codes, which"
    yield f"{reason} count as a {name}: {listed}. If one means off, pass it with --off."
