"""Where a person answers the questions of `ask`. Standard output is kept for the result."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from unwritten.cli.terminal import _inert

if TYPE_CHECKING:
    from unwritten.asking.session import Session


def in_terminal(session: "Session") -> None:
    from unwritten.asking.terminal import Console, converse
    from unwritten.cli.picture import _aligned

    with _until_interrupted():
        converse(session, Console(_tell, _read, _aligned))


def on_page(session: "Session", port: int = 0) -> None:
    from unwritten.asking.page import serve

    with _until_interrupted():
        serve(session, lambda address: _tell(f"Answer at {address}\nStop there, or here with Ctrl-C."), port)


@contextmanager
def _until_interrupted() -> Iterator[None]:
    """Ctrl-C is a way to stop, and every answer is already saved."""
    try:
        yield
    except KeyboardInterrupt:
        _tell("")


def _tell(text: str, end: str = "\n") -> None:
    print(_inert(text), end=end, file=sys.stderr, flush=True)


def _read(prompt: str) -> str:
    _tell(prompt, end="")
    return input()
