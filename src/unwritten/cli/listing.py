"""Save and print rules that have just been learned."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from unwritten.cli import terminal
from unwritten.cli.status import DONE, OUT_OF_TIME
from unwritten.cli.terminal import complain, counted, note, show, some

if TYPE_CHECKING:
    from unwritten.api.learned import Slip
    from unwritten.api.rules import Rule, Rules

# The rest are in the file and in the JSON.
_HUNCHES_SHOWN, _SLIPS_SHOWN = 10, 3


def show_rules(
    rules: "Rules", output: Path | None, as_json: bool, seconds: float, extra: Mapping[str, object] = {}
) -> int:
    """Returns the exit status. A search that ran out of time with nothing leaves `output` as it was.

    `extra` has further keys for the JSON.
    """
    for text in rules.notes:
        note(text)
    found, hunches = list(rules), rules.hunches
    slips: Mapping[str, Sequence[Slip]] = getattr(rules, "slips", {})
    answered = rules.complete or bool(found)
    if output and answered:
        rules.save(output)
    if as_json:
        listing = {
            "rules": [_entry(rule, slips.get(rule.id, ())) for rule in found],
            "hunches": list(map(_entry, hunches)),
        }
        show(terminal.as_json(listing | {"seconds": round(seconds, 2), "complete": rules.complete, **extra}))
    elif answered:
        _show_list(
            found, f"{counted(len(found), 'rule')}:" if found else "No rules: the data prove none.", slips
        )
        if hunches:
            advice = 'switched off. To confirm one, delete "hunch:" in the rules file'
            _show_list(
                hunches[:_HUNCHES_SHOWN], f"\n{counted(len(hunches), 'hunch', 'hunches')}, {advice}:", slips
            )
        more = f"{len(hunches) - _HUNCHES_SHOWN} more hunches are in the file. " * (
            len(hunches) > _HUNCHES_SHOWN
        )
        show(f"\n{more}Wrote {output}." if output else "\nNothing was saved. Name a rules file with -o.")
    if not answered:
        complain("the time limit ran out before any rule was found, and nothing was written")
    elif not rules.complete:
        note("the time limit cut the search short; these are the best rules so far")
    return DONE if answered else OUT_OF_TIME


def _entry(rule: "Rule", slips: "Sequence[Slip]" = ()) -> dict[str, object]:
    fields = ("id", "text", "english", "bits", "broken", "broken_in", "weight")
    entry = {name: getattr(rule, name) for name in fields if getattr(rule, name) is not None}
    return entry | {"exceptions": [vars(slip) for slip in slips]} if slips else entry


def _show_list(rules: "Sequence[Rule]", heading: str, slips: "Mapping[str, Sequence[Slip]]") -> None:
    show(heading)
    for number, rule in enumerate(rules, 1):
        facts = [f"{rule.bits:,.0f} bits"] if rule.bits else []
        if rule.broken:  # most examples may break a preference, so those are not named
            which = f": {some(rule.broken_in)}" if rule.weight is None else ""
            facts += [counted(rule.exceptions, "exception")] * bool(rule.exceptions)
            facts.append(f"broken in {counted(rule.broken, 'example')}{which}")
        show(f"\n{number:>2}. {rule.english}\n    {rule.text}\n    {'; '.join(facts)}".rstrip())
        for slip in (own := slips.get(rule.id, ()))[:_SLIPS_SHOWN]:
            show(f"    - {slip.example}: {slip.message}")
        if len(own) > _SLIPS_SHOWN:
            show("    - and more: `check` and `report` list them all")
