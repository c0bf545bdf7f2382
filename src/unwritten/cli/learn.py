"""`unwritten learn`."""

import time
from pathlib import Path

from unwritten.cli.flags import AS_FOUND, DataFlags, Jobs, Json, Output, Scheduler, Seed, TimeLimit
from unwritten.cli.listing import show_rules
from unwritten.cli.terminal import progress_bar
from unwritten.io.files import ensure_writable


def learn(
    data: list[Path],
    /,
    *,
    output: Output = None,
    method: str = "auto",
    k: int = 3,
    dnf: bool = False,
    given: Path | None = None,
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Find the rules that past solutions keep.

    Args:
        data: Folders or files of past solutions.
        output: The rules file to write.
        method: auto or urpils. For a table: auto, find-s, k-cnf, version-space, sat, local-search or incalp.
        k: For a table, the most literals in a clause; with --dnf, the most alternatives.
        dnf: With --method sat, find one formula of the form "this or that or ...", not clauses.
        given: Rules to keep. Only what they leave unexplained is sought.
    """
    from unwritten.api.learning import learn

    started = time.monotonic()
    if output:
        ensure_writable(output, flags.inputs(*data))
    with progress_bar() as progress:
        rules = learn(
            data,
            method=method,
            k=k,
            dnf=dnf,
            given=given,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **flags.reading,
        )
    return show_rules(rules, output, as_json, time.monotonic() - started)
