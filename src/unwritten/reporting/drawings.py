"""What is drawn above the table of a plan with decided values. templates/drawings.html draws it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.data.examples import Example
from unwritten.ground.rows import Ints
from unwritten.reporting.facts import facts_in
from unwritten.reporting.routes import Map, route_map
from unwritten.reporting.timeline import Timeline, timeline
from unwritten.rules.syntax import Rule, Status


@dataclass(frozen=True)
class Drawings:
    timeline: Timeline | None = None
    map: Map | None = None


def drawings(
    rules: Sequence[Rule],
    example: Example,
    about: Rule | None = None,
    marked: Ints | None = None,
    broken: bool = False,
) -> Drawings:
    """Those that fit the plan; for a rule, the one that shows what it is `about`."""
    if not example.instance.decided:
        return Drawings()
    marked = np.zeros(0, np.int64) if marked is None else marked
    rules = [*filter(None, [about]), *(rule for rule in rules if rule.status is Status.ON)]
    line = timeline(rules, example, marked, broken)
    if about and line and line.title in facts_in(about):
        return Drawings(line)
    found = route_map(rules, example, marked)
    return Drawings(None if about and found else line, found)
