"""`unwritten ask`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from unwritten.cli.flags import AS_FOUND, DataFlags, Json, Seed, TimeLimit
from unwritten.cli.listing import show_rules
from unwritten.cli.terminal import counted, note, progress_bar
from unwritten.errors import InputError
from unwritten.io.files import ensure_writable

if TYPE_CHECKING:
    from unwritten.asking.session import Session


def ask(
    data: list[Path],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    given: Path | None = None,
    questions: str = "valid,rule,equivalent",
    oracle: str | None = None,
    oracle_timeout: float = 30,
    terminal: bool = False,
    port: int = 0,
    pool: bool = False,
    k: int = 3,
    max_questions: int | None = None,
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Learn rules or preferences by asking a person, or a program.

    Args:
        data: Objects and facts, with or without past solutions.
        output: The rules file to write. The answers are kept beside it, and a rerun goes on from them.
        given: Rules to keep. Their hunches are asked about first.
        questions: The kinds to ask. For preferences: score, compare, improve, critique.
        oracle: A program that answers, in one line of JSON for each question.
        oracle_timeout: The seconds that the program has for each answer.
        terminal: Ask in the terminal, not on a page.
        port: The page's port. By default, any that is free.
        pool: Show only the examples that are not marked valid or invalid, and take none of them on trust.
        k: For a table, the most literals in a clause.
        max_questions: Stop once there are this many answers.
    """
    from unwritten.api.asking import open_session, rules_of
    from unwritten.api.effort import effort_of
    from unwritten.asking.oracle import consult, program, words_of

    started = time.monotonic()
    ensure_writable(output, flags.inputs(*data))
    if oracle is not None:
        words_of(oracle)
        if terminal:
            raise InputError("--oracle and --terminal both say who answers. Choose one")
    if not oracle_timeout > 0:
        raise InputError(f"--oracle-timeout is a number of seconds above 0, not {oracle_timeout:g}")
    with progress_bar() as progress:
        effort = effort_of(seed, time_limit, progress=progress)
        session = open_session(data, flags.reading, output, given, questions, pool, k, max_questions, effort)
    _note_earlier_answers(session)
    if oracle is not None:
        with program(oracle, oracle_timeout, lambda: effort.seconds_left) as answering:
            consult(session, answering)
    else:
        from unwritten.cli import dialogue

        dialogue.in_terminal(session) if terminal else dialogue.on_page(session, port=port)
    note(f"{counted(len(session.exchanges), 'answer')} in all")
    return show_rules(rules_of(session), output, as_json, time.monotonic() - started)


def _note_earlier_answers(session: "Session") -> None:
    assert session.journal
    path, unused = session.journal.path, len(session.journal.unused)
    if session.exchanges:
        note(f"going on from {counted(len(session.exchanges), 'answer')} in {path}. Delete it to start again")
    if unused:
        note(f"not using {counted(unused, 'answer')} in {path}, about other objects or facts")
