"""Learners for a table: a row per example, marked valid or not, or all valid."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module

from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.findings import Effort, Findings
from unwritten.learning.tables.ranges import with_search_bounds
from unwritten.learning.tables.table import Table
from unwritten.rules.syntax import Model, Status

Learner = Callable[[Table, int, Effort], Findings]

# Each method's module and function. Only the one that is asked for is loaded, with its solver.
_LEARNERS = {
    "auto": ("auto", "auto"),
    "local-search": ("auto", "local_search"),
    "find-s": ("boundaries", "find_s"),
    "k-cnf": ("boundaries", "k_cnf"),
    "version-space": ("boundaries", "version_space"),
    "sat": ("smallest", "smallest_cnf"),
    "dnf": ("smallest", "smallest_dnf"),
    "incalp": ("incalp", "incalp"),
}


def learn(
    examples: Examples, names: Sequence[str], given: Model | None, effort: Effort, method: str, k: int
) -> Findings:
    """`names` are what notes call the rows."""
    if method in ("sat", "dnf", "incalp") and all(example.valid is not False for example in examples):
        raise InputError(
            'this method needs invalid rows too, marked in a column called "valid". '
            "Use --method auto to learn from valid rows alone"
        )
    table = Table.of(examples, names, given)
    module, function = _LEARNERS[method]
    learner: Learner = getattr(import_module(f"{__name__}.{module}"), function)
    found = Findings((), complete=False) if effort.expired else learner(table, k, effort)
    off = {rule.body for rule in given.rules if rule.status is Status.OFF} if given else set()
    declared = {decision.name for decision in given.decisions} if given else set()
    return replace(
        found,
        found=tuple(finding for finding in found.found if finding.rule.body not in off),
        decisions=tuple(d if d.name in declared else with_search_bounds(d) for d in examples.decisions),
    )
