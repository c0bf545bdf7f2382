"""`unwritten export`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from unwritten.cli.flags import AS_FOUND, DataFlags, Output, TimeLimit
from unwritten.cli.solutions import Forbidden, Pinned
from unwritten.cli.status import DONE
from unwritten.cli.terminal import note, show
from unwritten.errors import InputError
from unwritten.io.files import ensure_writable

Format = Literal["minizinc", "cpmpy", "lp", "dimacs", "wcnf"]

_BY_SUFFIX: dict[str, Format] = {
    ".mzn": "minizinc",
    ".py": "cpmpy",
    ".lp": "lp",
    ".cnf": "dimacs",
    ".wcnf": "wcnf",
}


def export(
    rules: Path,
    data: list[Path],
    /,
    *,
    to: Format | None = None,
    output: Output = None,
    example: str | None = None,
    pin: Pinned = None,
    forbid: Forbidden = None,
    afresh: Annotated[bool, Parameter(show_default=False)] = False,
    warm_start: Annotated[bool, Parameter(negative="--no-warm-start")] = True,
    time_limit: TimeLimit = None,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Write the rules and the data as a model for another solver.

    Args:
        rules: A rules file.
        data: The objects and facts. A grid's absences and filled-in shifts are kept.
        to: The format, unless the output ends in .mzn, .py, .lp, .cnf or .wcnf.
        output: The file to write. Without it, the model is printed.
        example: The example whose objects and facts to use, if the data have several.
        afresh: Do not keep the shifts that a grid already holds.
        warm_start: Put a solution in a MiniZinc or CPMpy model, for its search to start from.
    """
    from unwritten.api.exporting import export

    implied = _BY_SUFFIX.get(output.suffix.lower()) if output else None
    if to is None or (to, implied) == ("dimacs", "wcnf"):
        to = implied
    if to is None:
        raise InputError("say which format to write: --to minizinc, cpmpy, lp, dimacs or wcnf")
    if output:
        ensure_writable(output, filter(None, [*flags.inputs(*data), rules, pin, forbid]))
    exported = export(
        rules,
        data,
        to=to,
        example=example,
        pin=pin,
        forbid=forbid,
        afresh=afresh,
        warm_start=warm_start,
        time_limit=time_limit,
        **flags.reading,
    )
    for text in exported.notes:
        note(text)
    if output:
        exported.save(output)
        show(f"Wrote {output}.")
    else:
        sys.stdout.write(exported.text)
    return DONE
