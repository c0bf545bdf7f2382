"""Answers from a program, or from a function. Both are given each question in its JSON form."""

import json
import os
import shlex
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

from unwritten.asking.forms import question_json, read_answer
from unwritten.asking.picks import brief
from unwritten.asking.session import Session
from unwritten.errors import InputError

Oracle = Callable[[dict[str, Any]], object]

_LONGEST_REPLY = 50_000_000  # bytes: many times the largest solution that is asked about
_FAREWELL = 2.0  # seconds that a program has to end by itself, once its input is closed


class _OutOfTime(Exception):
    """The session's time limit came while the program was thinking."""


def consult(session: Session, oracle: Oracle) -> None:
    """Until nothing is left to ask. A bad answer raises InputError; those before it are kept."""
    with suppress(_OutOfTime):
        while question := session.question:
            try:
                answer = read_answer(question, oracle(question_json(question, session.examples.titles)))
            except InputError as error:
                count = len(session.exchanges)
                kept = (
                    f" The answers so far are kept in {session.journal.path}."
                    if session.journal and count
                    else ""
                )
                raise InputError(
                    f"question {count + 1} to the oracle: {str(error).rstrip('.')}.{kept}"
                ) from None
            session.answer(answer)


def words_of(command: str) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"--oracle cannot be split into words: {str(error).lower()}") from None
    if not words:
        raise InputError("--oracle is empty. Name a program, such as: python oracle.py")
    return words


@contextmanager
def program(command: str, patience: float, seconds_left: Callable[[], float]) -> Iterator[Oracle]:
    """Run the command, without a shell. `patience` is the seconds that it has for each answer."""
    words = words_of(command)
    try:
        # In a group of its own, so that whatever it starts can be ended with it.
        process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0)
    except OSError as error:
        raise InputError(f'the oracle "{words[0]}" cannot be started: {error.strerror}') from None
    questions: SimpleQueue[bytes] = SimpleQueue()
    replies: SimpleQueue[bytes] = SimpleQueue()
    # Writing can block as well as reading, so both are left to a thread.
    threading.Thread(
        target=_relay, args=(process.stdin, process.stdout, questions, replies), daemon=True
    ).start()

    def oracle(question: dict[str, Any]) -> object:
        questions.put(json.dumps(question).encode() + b"\n")
        left = seconds_left()
        try:
            line = replies.get(timeout=min(patience, left, threading.TIMEOUT_MAX))
        except Empty:
            if left < patience:
                raise _OutOfTime from None
            raise InputError(
                f"it gave no reply in {patience:g} s. It must print one line per question, and flush it. "
                "If it needs longer, raise --oracle-timeout"
            ) from None
        if not line:
            _mourn(process)
        return _answer(line)

    try:
        yield oracle
    finally:
        questions.put(b"")
        _end(process)


def _relay(
    send: IO[bytes], receive: IO[bytes], questions: SimpleQueue[bytes], replies: SimpleQueue[bytes]
) -> None:
    with suppress(OSError), receive, send:
        while question := questions.get():
            send.write(question)
            send.flush()
            replies.put(receive.readline(_LONGEST_REPLY))
    replies.put(b"")


def _answer(line: bytes) -> object:
    with suppress(ValueError, RecursionError):
        if isinstance(reply := json.loads(line), dict) and "answer" in reply:
            return reply["answer"]
    said = brief(line[:200].decode(errors="replace").strip())
    raise InputError(f'it replied {said}, and not one line of JSON such as {{"answer": true}}')


def _mourn(process: subprocess.Popen[bytes]) -> None:
    try:
        status = process.wait(_FAREWELL)
    except subprocess.TimeoutExpired:
        raise InputError("it closed its input or output without replying") from None
    how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
    raise InputError(f"it {how} without replying")


def _end(process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(_FAREWELL)
    except subprocess.TimeoutExpired:
        if os.name == "posix":
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
