"""The `unwritten` command. Each subcommand is a module, and loads the library only when it runs."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter

from unwritten.cli.status import BAD_INPUT, INTERRUPTED, PIPE_CLOSED
from unwritten.cli.terminal import complain
from unwritten.errors import InputError

# In the order of the help page. The module of that name has a function of that name.
_COMMANDS = (
    "learn", "check", "solve", "repair", "export", "report", "compare",
    "prefer", "infer", "ask", "actions", "formulas",
)  # fmt: skip
_OBJECTS_PER_COLLECTION = 50_000


def _app() -> App:
    app = App(
        name="unwritten",
        help="Learn the rules behind past solutions, check new ones against them, and make more.",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for place, name in enumerate(_COMMANDS):
        app.command(getattr(import_module(f"unwritten.cli.{name}"), name), sort_key=place)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit status."""
    try:
        status = _app()(list(arguments), exit_on_error=False, print_error=False)
        sys.stdout.flush()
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


def main() -> None:
    # The matrices are small, so further threads only spin. --jobs is the way to more cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Imports and candidates make many objects and hardly any cycles. Nor need the last ones be collected.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
