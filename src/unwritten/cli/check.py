"""`unwritten check`."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING

from unwritten.cli import terminal
from unwritten.cli.flags import AS_FOUND, DataFlags, Json
from unwritten.cli.formulas import Tables
from unwritten.cli.status import BROKEN, DONE
from unwritten.cli.terminal import counted, note, show
from unwritten.errors import InputError
from unwritten.io.files import read_text

if TYPE_CHECKING:
    from unwritten.api.checking import Checked

# Of one rule in one example. The JSON has them all.
_VIOLATIONS_SHOWN = 20
_WARNINGS_SHOWN = 20  # different ones, of all the examples


def check(
    rules: Path,
    data: list[Path],
    /,
    *,
    as_json: Json = False,
    tables: Tables = (),
    flags: DataFlags = AS_FOUND,
) -> int:
    """Say which examples break which rules, and where.

    Args:
        rules: A rules file, or a PDDL domain.
        data: Folders or files of solutions; for a domain, of traces; for formulas, spreadsheets.
    """
    if _is_domain(rules):
        return _check_traces(rules, data, as_json, flags)
    from unwritten.api.checking import check_each
    from unwritten.api.rules import Rules

    loaded = Rules.load(rules)
    warned: set[str] = set()

    def name(result: "Checked") -> str:
        origin = f" of {result.source}" * (len(data) > 1)
        return (
            result.source
            if Path(result.source).stem == result.example
            else f"Example {result.example}{origin}"
        )

    def warn(result: "Checked") -> "Checked":
        for warning in result.warnings:
            if warning not in warned and len(warned) < _WARNINGS_SHOWN:
                warned.add(warning)
                note(f"{name(result)}: {warning}")
        return result

    results: Iterator[Checked] = map(warn, check_each(loaded, data, flags.reading, note, tables))
    # Take the first verdict before printing, so that bad input leaves standard output empty.
    results = chain(list(islice(results, 1)), results)
    if as_json:
        return _show_json(results)
    sentences = {rule.id: rule.english for rule in loaded}
    total = invalid = partly = 0
    for result in results:
        total, invalid, partly = total + 1, invalid + (not result.valid), partly + bool(result.warnings)
        _show_one(name(result), result, sentences)
    kept = "every rule that could be checked" if partly else "every rule"
    if total == 1:
        show("The example breaks the rules." if invalid else f"The example keeps {kept}.")
    else:
        show(
            f"{invalid:,} of {total:,} examples break a rule."
            if invalid
            else f"All {total:,} examples keep {kept}."
        )
    if partly:
        which = "It" if total == 1 else counted(partly, "example")
        show(f"{which} could not be checked in full. See the notes; --json has each example's warnings.")
    return BROKEN if invalid else DONE


def _is_domain(path: Path) -> bool:
    """No rules file starts with a bracket or a semicolon. A pipe can be read only once, so not here."""
    return path.suffix.lower() == ".pddl" or (
        path.is_file() and read_text(path).lstrip().startswith(("(", ";"))
    )


def _check_traces(domain: Path, traces: list[Path], as_json: bool, flags: DataFlags) -> int:
    from unwritten.api.actions import check_traces

    if flags != AS_FOUND:
        raise InputError("the options for reading tables do not apply to traces. Leave them out")
    results = check_traces(domain, traces)
    if as_json:
        return _show_json(iter(results))
    invalid = [result for result in results if not result.valid]
    for result in invalid:
        number = result.example.removeprefix(Path(result.source).stem)  # of one trace among several in a file
        show(f"{result.source}{number}: {counted(len(result.violations), 'violation')}")
        for violation in result.violations[:_VIOLATIONS_SHOWN]:
            show(f"  - {violation.message}")
        if len(result.violations) > _VIOLATIONS_SHOWN:
            show(f"  and {len(result.violations) - _VIOLATIONS_SHOWN:,} more; --json lists them all")
        show()
    if len(results) == 1:
        show("The trace breaks the domain." if invalid else "The trace follows the domain.")
    elif invalid:
        show(f"{len(invalid):,} of {len(results):,} traces break the domain.")
    else:
        show(f"All {len(results):,} traces follow the domain.")
    return BROKEN if invalid else DONE


def _show_one(name: str, result: "Checked", sentences: dict[str, str]) -> None:
    if result.valid and not result.costs:
        return
    state = "valid" if result.valid else counted(len(result.violations), "violation")
    show(f"{name}: {state}" + f", cost {result.cost:g}" * bool(result.costs))
    for _, group in groupby(result.violations, lambda violation: violation.rule):
        violations = list(group)
        show(f"  {violations[0].english}")
        for violation in violations[:_VIOLATIONS_SHOWN]:
            show(f"    - {violation.message}")
        if len(violations) > _VIOLATIONS_SHOWN:
            show(f"    and {len(violations) - _VIOLATIONS_SHOWN:,} more; --json lists them all")
    for rule, cost in result.costs.items():
        if cost:
            show(f"  {cost:>8g}  {sentences[rule]}")
    show()


def _show_json(results: Iterator["Checked"]) -> int:
    """One example a line, as they come."""
    status, separator = DONE, ""
    print('{"examples": [', end="")
    for result in results:
        entry = {"example": result.example, "valid": result.valid, "cost": result.cost} | asdict(result)
        print(f"{separator}\n{terminal.as_json(entry)}", end="")
        status, separator = status if result.valid else BROKEN, ","
    print("\n]}")
    return status
