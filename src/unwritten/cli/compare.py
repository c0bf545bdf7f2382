"""`unwritten compare`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from unwritten.cli import terminal
from unwritten.cli.flags import AS_FOUND, DataFlags, Jobs, Json, Output, Seed, TimeLimit
from unwritten.cli.solutions import ensure_output, show_violations
from unwritten.cli.status import BROKEN, DONE, OUT_OF_TIME
from unwritten.cli.terminal import note, progress_bar, show

if TYPE_CHECKING:
    from unwritten.api.comparing import Compared

_EXITS = {"equivalent": DONE, "different": BROKEN, "unknown": OUT_OF_TIME}


def compare(
    first: Path,
    second: Path,
    data: list[Path],
    /,
    *,
    output: Output = None,
    example: str | None = None,
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    jobs: Jobs = 1,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Say whether two rules files allow the same solutions.

    Args:
        first: A rules file.
        second: Another.
        data: The objects and facts to compare them on.
        output: A .csv, .tsv or .xlsx file for the examples that only one of them allows.
        example: The example whose objects and facts to use, if the data have several.
    """
    from unwritten.api.comparing import compare
    from unwritten.api.rules import Rules

    ensure_output(output, [*flags.inputs(*data), first, second])
    loaded = Rules.load(first), Rules.load(second)
    with progress_bar() as progress:
        result = compare(
            *loaded,
            data,
            example=example,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            progress=progress,
            **flags.reading,
        )
    for text in result.notes:
        note(text)
    if output and result.differences:
        result.save(output)
    if as_json:
        differences = [asdict(difference) for difference in result.differences]
        print(
            terminal.as_json(
                {"status": result.status, "complete": result.complete, "differences": differences}
            )
        )
    else:
        _show(result, first, second)
    return _EXITS[result.status]


def _show(result: "Compared", first: Path, second: Path) -> None:
    from unwritten.cli.picture import picture

    if (examples := result._examples) is None:
        same = "The two files allow exactly the same solutions for these objects and facts."
        show(same if result.complete else "No difference was found, but it is not proven that there is none.")
        return
    files = {"first": (first, second), "second": (second, first)}
    for difference, example in zip(result.differences, examples, strict=True):
        show("{} allows this, and {} does not:".format(*files.pop(difference.allowed_by)))
        for line in picture(examples, example):
            show(line)
        show("It breaks:")
        show_violations(difference.violations)
        show()
    for stricter, other in files.values():
        if result.complete:
            show(f"Whatever {stricter} allows, {other} allows too.")
        else:
            show(f"It is still open whether {stricter} allows anything that {other} does not.")
