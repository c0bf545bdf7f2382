"""`unwritten report`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unwritten.cli.flags import AS_FOUND, DataFlags, Seed
from unwritten.cli.status import DONE
from unwritten.cli.terminal import note, progress_bar, show
from unwritten.io.files import ensure_writable


def report(
    rules: Path,
    data: list[Path],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    seed: Seed = 0,
    time_limit: float | None = None,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Write one page for the person who knows the domain.

    Args:
        rules: A rules file.
        data: Folders or files of past solutions.
        output: The HTML file to write.
        time_limit: Write the page after this many seconds, with what is done by then.
    """
    from unwritten.api.reporting import report

    ensure_writable(output, flags.inputs(rules, *data))
    with progress_bar() as progress:
        page = report(rules, data, seed=seed, time_limit=time_limit, progress=progress, **flags.reading)
    for text in page.notes:
        note(text)
    page.save(output)
    show(f"Wrote {output}. Open it in a browser.")
    return DONE
