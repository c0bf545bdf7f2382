"""What `solve`, `repair` and `compare` share: their flags, and how they show an outcome."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from unwritten.cli import terminal
from unwritten.cli.status import BROKEN, DONE, OUT_OF_TIME
from unwritten.cli.terminal import note, show
from unwritten.io.files import ensure_writable

if TYPE_CHECKING:
    from unwritten.api.solutions import Conflict, Solved

Pinned = Annotated[Path | None, Parameter(help="A list of decisions that must be true.")]
Forbidden = Annotated[
    Path | None, Parameter(help="A list of decisions that must be false. A column left out means all.")
]

_EXITS = {"optimal": DONE, "feasible": DONE, "impossible": BROKEN, "unknown": OUT_OF_TIME}
_CASES_SHOWN = 12  # of one rule; the JSON has them all


def ensure_output(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, an output that could not be written."""
    from unwritten.io.write import ensure_known_format

    if output:
        ensure_writable(output, filter(None, inputs), is_table=True)
        ensure_known_format(output)


def deliver(result: "Solved", output: Path | None, as_json: bool) -> int:
    """Write any solutions; print the notes, and the JSON or why there are none. Returns the exit status."""
    for text in result.notes:
        note(text)
    if output and result.solutions:
        result.save(output)
    if as_json:
        conflict = result.conflict
        answer = {
            "status": result.status,
            "conflict": conflict.rules if conflict else [],
            "explanation": asdict(conflict) if conflict else None,
            "solutions": [vars(solution) for solution in result.solutions],
        }
        print(terminal.as_json(answer))
    elif result.status == "unknown":
        show("The time ran out before an answer was found. There may be one: try a longer --time-limit.")
    return _EXITS[result.status]


def show_conflict(conflict: "Conflict") -> None:
    for reason in conflict.reasons:
        show(f"  {reason.english}" + f" [{reason.rule}]" * bool(reason.rule))
        for case in reason.cases[:_CASES_SHOWN]:
            show(f"    - {case}")
        if len(reason.cases) > _CASES_SHOWN:
            show(f"    and {len(reason.cases) - _CASES_SHOWN:,} more; --json lists them all")
    if not conflict.minimal:
        show("Not all of these may be needed for the conflict: a longer --time-limit may narrow it down.")
