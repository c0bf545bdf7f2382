"""`unwritten export`."""

import sys
from pathlib import Path
from typing import Literal

from unwritten.cli.flags import AS_FOUND, DataFlags, Output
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
    flags: DataFlags = AS_FOUND,
) -> int:
    """Write the rules and the data as a model for another solver.

    Args:
        rules: A rules file.
        data: The objects and facts. Any decisions in it are ignored.
        to: The format, unless the output ends in .mzn, .py, .lp, .cnf or .wcnf.
        output: The file to write. Without it, the model is printed.
        example: The example whose objects and facts to use, if the data have several.
    """
    from unwritten.api.exporting import export

    implied = _BY_SUFFIX.get(output.suffix.lower()) if output else None
    if to is None or (to, implied) == ("dimacs", "wcnf"):
        to = implied
    if to is None:
        raise InputError("say which format to write: --to minizinc, cpmpy, lp, dimacs or wcnf")
    if output:
        ensure_writable(output, filter(None, [*flags.inputs(*data), rules, pin, forbid]))
    exported = export(rules, data, to=to, example=example, pin=pin, forbid=forbid, **flags.reading)
    for text in exported.notes:
        note(text)
    if output:
        exported.save(output)
        show(f"Wrote {output}.")
    else:
        sys.stdout.write(exported.text)
    return DONE
