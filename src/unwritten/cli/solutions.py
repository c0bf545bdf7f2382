"""What `solve`, `repair` and `compare` share: their flags, and how they show an outcome."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from unwritten.cli import terminal
from unwritten.cli.status import BROKEN, DONE, OUT_OF_TIME
from unwritten.cli.terminal import note, show
from unwritten.io.files import ensure_writable

if TYPE_CHECKING:
    from unwritten.api.checking import Violation
    from unwritten.api.conflicts import Conflict
    from unwritten.api.solutions import Solution, Solved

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


def deliver(result: "Solved", output: Path | None, as_json: bool) -> tuple[int, Path | None]:
    """Write any plans; print the notes, and the JSON or that there is no answer.

    Returns the exit status and the file. A plan that breaks rules does not take the place of another.
    """
    for text in result.notes:
        note(text)
    if not (result.solutions or result.closest):
        output = None
    elif output and result.closest and output.is_file():
        output = output.with_stem(f"{output.stem}-closest")
        note(f"the closest plan goes to {output}, so that it does not replace the one that is there")
    if output:
        result.save(output)
    if as_json:
        conflict = result.conflict
        answer = {
            "status": result.status,
            "conflict": conflict.rules if conflict else [],
            "explanation": asdict(conflict) if conflict else None,
            "solutions": list(map(_as_dict, result.solutions)),
            "closest": list(map(_as_dict, result.closest)),
        }
        print(terminal.as_json(answer))
    elif result.status == "unknown":
        show("No answer was found, but there may be one. If the time ran out, try a longer --time-limit.")
    return _EXITS[result.status], output


def _as_dict(solution: "Solution") -> dict[str, object]:
    return {**vars(solution), "violations": list(map(vars, solution.violations))}


def show_conflict(conflict: "Conflict") -> None:
    for reason in conflict.reasons:
        _show_cases(reason.english + f" [{reason.rule}]" * bool(reason.rule), reason.cases)
    if conflict.shortage:
        show(conflict.shortage)
    elif not conflict.minimal:
        show("Not all of these may be needed for the conflict: a longer --time-limit may narrow it down.")


def show_violations(violations: Iterable["Violation"]) -> None:
    for (rule, english), some in groupby(violations, lambda one: (one.rule, one.english)):
        _show_cases(f"{english} [{rule}]", [one.message for one in some])


def _show_cases(heading: str, cases: Sequence[str]) -> None:
    show(f"  {heading}")
    for case in cases[:_CASES_SHOWN]:
        show(f"    - {case}")
    if len(cases) > _CASES_SHOWN:
        show(f"    and {len(cases) - _CASES_SHOWN:,} more; --json lists them all")
