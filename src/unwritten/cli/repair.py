"""`unwritten repair`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from unwritten.cli.flags import AS_FOUND, DataFlags, Jobs, Json, Output, Seed, TimeLimit
from unwritten.cli.solutions import Forbidden, Pinned, deliver, ensure_output, show_conflict, show_violations
from unwritten.cli.terminal import counted, progress_bar, show

if TYPE_CHECKING:
    from unwritten.api.repairing import Repair


def repair(
    rules: Path,
    data: list[Path],
    /,
    *,
    output: Output = None,
    example: str | None = None,
    pin: Pinned = None,
    forbid: Forbidden = None,
    from_: Annotated[str | None, Parameter(name="--from")] = None,
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    jobs: Jobs = 1,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Make each example valid with the fewest changes.

    Args:
        rules: A rules file.
        data: Folders or files of solutions.
        output: The .csv, .tsv or .xlsx file to write.
        example: The one example to repair.
        from_: The first day that may change. By default, the first that --forbid names.
    """
    from unwritten.api.repairing import repair

    ensure_output(output, [*flags.inputs(*data), rules, pin, forbid])
    with progress_bar() as progress:
        result = repair(
            rules,
            data,
            example=example,
            pin=pin,
            forbid=forbid,
            from_=from_,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            progress=progress,
            **flags.reading,
        )
    status, output = deliver(result, output, as_json)
    if result.conflict and not as_json:
        show(f"Example {result.conflict.example} cannot be made valid, because these cannot all hold:")
        show_conflict(result.conflict)
        if result.closest:
            show("\nThis comes closest:")
            _show_repairs(result.closest, output, result.conflict.example)
    elif result.solutions and not as_json:
        _show_repairs(result.solutions, output)
    return status


def _show_repairs(repairs: Sequence["Repair"], output: Path | None, failed: str | None = None) -> None:
    """`failed` is the first example that could not be made valid."""
    mended = [one for one in repairs if one.changes or one.example == failed]
    for one in mended:
        proof = ", the fewest possible" if one.minimal else ", not proven to be the fewest" * (not failed)
        cost = f"; cost {one.cost:g}" * bool(one.cost)
        show(f"Example {one.example}: {counted(one.changed, 'changed decision')}{proof}{cost}")
        for change in one.changes:
            show(f"  - {change}")
        if one.violations and failed:
            show(f"It still has {counted(len(one.violations), 'breach', 'breaches')}:")
            show_violations(one.violations)
        show()
    total = counted(len(repairs), "example")
    summary = f"Repaired {len(mended):,} of {total}." if mended else "Nothing needs to change."
    if lines := [summary] * (not failed) + [f"Wrote {total} to {output}."] * bool(output):
        show(" ".join(lines))
