"""`unwritten solve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from unwritten.cli.flags import AS_FOUND, DataFlags, Jobs, Json, Output, Seed, TimeLimit
from unwritten.cli.solutions import Forbidden, Pinned, deliver, ensure_output, show_conflict, show_violations
from unwritten.cli.terminal import counted, progress_bar, show

if TYPE_CHECKING:
    from unwritten.api.solutions import Solved


def solve(
    rules: Path,
    data: list[Path],
    /,
    *,
    output: Output = None,
    n: Annotated[int, Parameter(name="-n")] = 1,
    example: str | None = None,
    pin: Pinned = None,
    forbid: Forbidden = None,
    afresh: Annotated[bool, Parameter(show_default=False)] = False,
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    jobs: Jobs = 1,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Make new solutions, or say why there are none.

    Args:
        rules: A rules file.
        data: The objects and facts to solve for. A grid's absences and filled-in shifts are kept.
        output: The .csv, .tsv or .xlsx file to write.
        n: How many solutions to make.
        example: The example whose objects and facts to use, if the data have several.
        afresh: Plan a grid's filled-in shifts anew. Its absences and history are still kept.
    """
    from unwritten.api.rules import Rules
    from unwritten.api.solving import solve

    ensure_output(output, [*flags.inputs(*data), rules, pin, forbid])
    loaded = Rules.load(rules)
    with progress_bar() as progress:
        result = solve(
            loaded,
            data,
            n=n,
            example=example,
            pin=pin,
            forbid=forbid,
            afresh=afresh,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            progress=progress,
            **flags.reading,
        )
    status, output = deliver(result, output, as_json)
    if result.conflict and not as_json:
        show("There is no solution, because these cannot all hold:")
        show_conflict(result.conflict)
        _show_closest(result, output)
    elif not as_json:
        _show_solutions(result, output, has_costs=any(rule.weight is not None for rule in loaded))
    return status


def _show_closest(result: "Solved", output: Path | None) -> None:
    from unwritten.cli.picture import picture

    if examples := result._examples:
        violations = result.closest[0].violations
        show(f"\nThe closest plan has {counted(len(violations), 'breach', 'breaches')}:")
        show_violations(violations)
        for line in ("", *picture(examples, examples.items[0])):
            show(line)
        if output:
            show(f"\nWrote it to {output}.")


def _show_solutions(result: "Solved", output: Path | None, has_costs: bool) -> None:
    """All of them, or only the first if they are in a file."""
    from unwritten.cli.picture import picture

    if (examples := result._examples) is None:
        return
    for solution, example in zip(result.solutions[: 1 if output else None], examples, strict=False):
        show(f"Solution {solution.example}" + f", cost {solution.cost:g}" * has_costs)
        for line in picture(examples, example):
            show(line)
        show()
    made = counted(len(examples), "solution")
    show(f"Wrote {made} to {output}." if output else f"Made {made}.")
    if has_costs:
        costs = ", ".join(f"{solution.cost:g}" for solution in result.solutions)
        proven = "None can cost less than the first."
        advice = ": a longer --time-limit may find a better one" * (not result._is_final)
        doubt = f"It is not proven to be the lowest{advice}."
        show(f"Cost: {costs}. {proven if result.status == 'optimal' else doubt}")
