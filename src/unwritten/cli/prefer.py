"""`unwritten prefer`."""

import time
from dataclasses import asdict
from pathlib import Path

from unwritten.cli.flags import AS_FOUND, DataFlags, Jobs, Json, Output, Scheduler, Seed, TimeLimit
from unwritten.cli.listing import show_rules
from unwritten.cli.terminal import progress_bar, show
from unwritten.io.files import ensure_writable


def prefer(
    data: list[Path],
    /,
    *,
    output: Output = None,
    given: Path | None = None,
    hard: bool = False,
    method: str = "auto",
    as_json: Json = False,
    seed: Seed = 0,
    time_limit: TimeLimit = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    flags: DataFlags = AS_FOUND,
) -> int:
    """Find soft rules and their weights, from scores, from choices, or from good solutions alone.

    Args:
        data: Folders or files of solutions, perhaps with a score, or a group and which one was chosen.
        output: The rules file to write.
        given: Hard rules to keep, and preferences to find weights for.
        hard: Learn the hard rules too.
        method: auto, weights, l1, two-step, combined or markov.
    """
    from unwritten.api.preferring import prefer

    started = time.monotonic()
    if output:
        ensure_writable(output, flags.inputs(*data))
    with progress_bar() as progress:
        rules = prefer(
            data,
            given=given,
            hard=hard,
            method=method,
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **flags.reading,
        )
    extra = {"held_out": rules.held_out and asdict(rules.held_out)}
    status = show_rules(rules, output, as_json, time.monotonic() - started, extra)
    if rules.held_out and not as_json:
        show(str(rules.held_out))
    return status
