"""The `unwritten` command. Each subcommand is a module, and loads the library only when it runs."""

import gc
import io
import logging
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from unwritten.api.effort import OutOfTime, bounded
from unwritten.cli.status import BAD_INPUT, INTERRUPTED, OUT_OF_TIME, PIPE_CLOSED
from unwritten.cli.terminal import as_json, complain, note
from unwritten.errors import InputError

# In the order of the help page. The module of that name has a function of that name.
_COMMANDS = (
    "app", "learn", "check", "solve", "repair", "export", "report", "compare",
    "prefer", "infer", "ask", "actions", "formulas",
)  # fmt: skip
_OBJECTS_PER_COLLECTION = 50_000


def _app() -> App:
    app = App(
        name="unwritten",
        help="Learn the rules behind past solutions, check new ones against them, and make more.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
    )
    for place, name in enumerate(_COMMANDS):
        app.command(getattr(import_module(f"unwritten.cli.{name}"), name), sort_key=place)
    return app


def run(arguments: Sequence[str], leave: Callable[[int], object] | None = None) -> int:
    """Run one command line, and return its exit status. `leave` ends a process that overruns its time."""
    options: Mapping[str, Any] = {}

    def give_up() -> None:
        if leave:
            leave(_out_of_time(arguments[0], options))

    try:
        command, bound, _ = _app().parse_args(list(arguments), exit_on_error=False, print_error=False)
        options = bound.arguments
        with bounded(options.get("time_limit"), give_up):
            status = command(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except OutOfTime:
        return _out_of_time(arguments[0], options)
    except CycloptsError as error:
        complain(f"{error}\nSee unwritten --help.")
        return BAD_INPUT
    except InputError as error:
        complain(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return int(status or 0)


class _Notes(logging.Handler):
    """What the library logs, such as that it kept a backup, is a note like any other."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def _out_of_time(command: str, options: Mapping[str, Any]) -> int:
    if options.get("as_json"):
        learned: dict[str, object] = {"rules": [], "hunches": [], "seconds": options["time_limit"]}
        answer = learned if command in ("learn", "prefer", "ask") else {"status": "unknown", "conflict": []}
        print(as_json(answer | {"complete": False}), flush=True)
    complain(str(OutOfTime()))
    return OUT_OF_TIME


def main() -> None:
    # The matrices are small, so further threads only spin. --jobs is the way to more cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Imports and candidates make many objects and hardly any cycles. Nor need the last ones be collected.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    logging.getLogger("unwritten").addHandler(_Notes())
    status = run(sys.argv[1:], os._exit)
    gc.freeze()
    sys.exit(status)
