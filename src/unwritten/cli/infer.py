"""`unwritten infer`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from unwritten.cli import terminal
from unwritten.cli.flags import AS_FOUND, DataFlags, Json, Output, Seed, TimeLimit
from unwritten.cli.solutions import ensure_output, show_conflict
from unwritten.cli.status import BROKEN, DONE, OUT_OF_TIME
from unwritten.cli.terminal import counted, note, progress_bar, show

if TYPE_CHECKING:
    from unwritten.api.inferring import Inferred

_SHOWN = 40  # of each decide line. The JSON and a table have them all


def infer(
    rules: Path,
    evidence: list[Path],
    /,
    *,
    query: list[str] | None = None,
    output: Output = None,
    example: str | None = None,
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Say how probable each open decision is, and find the most probable world.

    Args:
        rules: A rules file. A world's probability falls as exp(-cost).
        evidence: What is known: a .db file, a table's row with empty cells, or a folder.
        query: The decide lines to ask about, separated by commas; by default, all.
        output: A .db file for the most probable world, or a .csv, .tsv or .xlsx file for the probabilities.
        example: The example to use, if the evidence has several.
    """
    from unwritten.api.inferring import infer

    ensure_output(output, [*flags.inputs(*evidence), rules])
    with progress_bar() as progress:
        result = infer(
            rules,
            evidence,
            query=query or (),
            example=example,
            seed=seed,
            time_limit=time_limit,
            progress=progress,
            **flags.reading,
        )
    for text in result.notes:
        note(text)
    if output and result.cost is not None:
        result.save(output)
    conflict = result.conflict
    if as_json:
        answer = {
            "status": result.status,
            "cost": result.cost,
            "beliefs": list(map(asdict, result.beliefs)),
            "conflict": conflict.rules if conflict else [],
            "explanation": asdict(conflict) if conflict else None,
        }
        show(terminal.as_json(answer))
    elif conflict:
        show("No world fits the evidence, whose atoms are pinned or forbidden. These cannot all hold:")
        show_conflict(conflict)
    elif result.status == "unknown":
        show("The time ran out before any world was found. There may be one: try a longer --time-limit.")
    else:
        _show_beliefs(result)
        if output:
            show(f"Wrote {output}.")
    return {"impossible": BROKEN, "unknown": OUT_OF_TIME}.get(result.status, DONE)


def _show_beliefs(result: "Inferred") -> None:
    from unwritten.io.cells import spell
    from unwritten.io.literals import atom_text

    for name in dict.fromkeys(belief.decision for belief in result.beliefs):
        beliefs = sorted((b for b in result.beliefs if b.decision == name), key=lambda b: -b.probability)
        for belief in beliefs[:_SHOWN]:
            atom = atom_text(name, list(map(spell, belief.objects)))
            show(f"{belief.probability:.3f} {'*' if belief.most_probable else ' '} {atom}")
        if len(beliefs) > _SHOWN:
            show(
                f"and {len(beliefs) - _SHOWN:,} that are no more probable; --json or -o FILE.csv has them all"
            )
        show()
    if not result.beliefs:
        show(f"The evidence leaves nothing open that was asked about. The world costs {result.cost:g}.")
        return
    best = "most probable world" if result.status == "optimal" else "most probable world that was found"
    show(f"* is true in the {best}, which costs {result.cost:g}.")
    if errors := [belief.error for belief in result.beliefs if belief.error is not None]:
        sampled = counted(len(errors), "probability is", "probabilities are")
        show(f"{sampled} sampled, with a standard error of up to {max(errors):.3f}.")
    else:
        show("The probabilities are exact.")
