"""Suites. To add one, put a module here whose docstring is its title and whose `CASES` lists its cases."""

import importlib
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from bench.case import Case


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    cases: Sequence[Case]


def discover() -> list[Suite]:
    modules = {
        m.name: importlib.import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)
    }
    return [
        Suite(name, (module.__doc__ or name).splitlines()[0].rstrip("."), module.CASES)
        for name, module in modules.items()
    ]


def select(suites: Sequence[Suite], patterns: Sequence[str]) -> list[Suite]:
    """The cases whose name, or whose suite's name, matches any of the shell patterns."""

    def matches(pattern: str, suite: Suite, case: Case) -> bool:
        return fnmatchcase(suite.name, pattern) or fnmatchcase(case.name, pattern)

    for pattern in patterns:
        if not any(matches(pattern, suite, case) for suite in suites for case in suite.cases):
            raise LookupError(f"no suite or case matches {pattern!r}; --list names them")
    chosen = (
        replace(s, cases=[c for c in s.cases if any(matches(p, s, c) for p in patterns)]) for s in suites
    )
    return [suite for suite in chosen if suite.cases]
