"""`unwritten actions`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from unwritten.cli import terminal
from unwritten.cli.flags import Json, Output, Seed, TimeLimit
from unwritten.cli.status import DONE, OUT_OF_TIME
from unwritten.cli.terminal import complain, counted, note, progress_bar, show
from unwritten.io.files import ensure_writable

if TYPE_CHECKING:
    from unwritten.api.actions import ActionRule, Domain

_FIELDS = ("id", "text", "english", "bits", "broken", "broken_in", "action", "pddl", "effect", "kept")


def actions(
    signature: Path,
    traces: list[Path],
    /,
    *,
    output: Output = None,
    minimal: Annotated[bool, Parameter(show_default=False)] = False,
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
) -> int:
    """Learn planning actions' preconditions and effects from traces.

    Args:
        signature: A PDDL domain. Any preconditions and effects in it are ignored.
        traces: Files of states and actions in turn, or folders of them.
        output: The PDDL domain to write.
        minimal: Keep only the preconditions that the traces prove. Plans may then be invalid.
    """
    from unwritten.api.actions import actions
    from unwritten.planning.traces import trace_files

    started = time.monotonic()
    if output:
        ensure_writable(output, [signature, *trace_files(traces)])
    with progress_bar() as progress:
        domain = actions(
            signature, traces, minimal=minimal, seed=seed, time_limit=time_limit, progress=progress
        )
    for text in domain.notes:
        note(text)
    answered = domain.complete or bool(domain.rules)
    if output and answered:
        domain.save(output)
    if as_json:
        listing = {"rules": list(map(_entry, domain.rules)), "hunches": list(map(_entry, domain.hunches))}
        seconds = round(time.monotonic() - started, 2)
        show(
            terminal.as_json(
                listing | {"seconds": seconds, "unseen": domain.unseen, "complete": domain.complete}
            )
        )
    elif answered:
        _show_actions(domain)
        show(f"Wrote {output}." if output else "Nothing was saved. Name a PDDL file with -o.")
    if not answered:
        complain("the time limit ran out before any action was learned, and nothing was written")
    return DONE if answered else OUT_OF_TIME


def _entry(rule: "ActionRule") -> dict[str, object]:
    return {name: getattr(rule, name) for name in _FIELDS}


def _show_actions(domain: "Domain") -> None:
    kept = [*domain.rules, *(hunch for hunch in domain.hunches if hunch.kept)]
    for action in dict.fromkeys(rule.action for rule in kept):
        show(action)
        for rule in sorted((rule for rule in kept if rule.action == action), key=lambda rule: rule.effect):
            evidence = "hunch" if rule in domain.hunches else f"{rule.bits:,.0f} bits"
            show(
                f"  {evidence:>11}  {rule.english}"
                + f" (broken in {counted(rule.broken, 'step')})" * bool(rule.broken)
            )
        show()
    if unkept := sum(not hunch.kept for hunch in domain.hunches):
        show(f"{counted(unkept, 'more hunch is', 'more hunches are')} in the domain's comments.")
