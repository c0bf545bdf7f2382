"""Results go to standard output; progress, notes and errors go to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _inert(text: str) -> str:
    """A name in the data must not be able to move the cursor."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def show(text: str = "") -> None:
    print(_inert(text))


def as_json(value: object) -> str:
    """Dates and times come out in ISO form."""
    return json.dumps(value, default=lambda moment: moment.isoformat())


def note(text: str) -> None:
    print(_inert(f"note: {text}"), file=sys.stderr)


def complain(text: str) -> None:
    print(_inert(f"unwritten: {text}"), file=sys.stderr)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None] | None]:
    """A function that moves a bar, where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)
