"""The declarations that go with the learned rules."""

from dataclasses import replace
from typing import Any

import numpy as np

from unwritten.findings import Finding, Findings
from unwritten.grammar.schema import Schema
from unwritten.learning.hard.tidy import chosen_value
from unwritten.rules import syntax as s
from unwritten.rules.walk import descendants, map_children


def declared(found: list[Finding], schema: Schema, rename: bool) -> Findings:
    """With `rename`, an integer decision takes the name of its last dimension: `value(row, col)`."""
    known = _known([finding.rule for finding in found], schema)
    old, value = schema.decision.name, chosen_value(found, schema)
    if not (rename and value):
        return Findings(tuple(found), known)
    if value.set in (
        *schema.stack.relations,
        *(n.name for f in found for n in descendants(f.rule) if isinstance(n, s.Call)),
    ):
        return Findings(tuple(found), known)

    def renamed(node: s.Node) -> Any:
        node = map_children(node, renamed)
        return replace(node, name=value.set) if isinstance(node, s.Call) and node.name == old else node

    found = [replace(finding, rule=renamed(finding.rule)) for finding in found]
    return Findings(tuple(found), known, (replace(schema.decision, name=value.set),))


def _known(rules: list[s.Rule], schema: Schema) -> tuple[s.Known, ...]:
    """The codes that a plan may use, where no table lists them: those that every example has.

    Next month's empty sheet shows no codes at all, so one that is left out here could not be planned.
    """
    named = {node for rule in rules for node in descendants(rule) if isinstance(node, s.Text)}
    lines = []
    for axis in schema.codes:
        if not any(instance.sets[axis.set].listed for instance in schema.stack.instances):
            labels = schema.constants(axis.objects.labels)
            uses = [np.sum(axis.labels == code) for code in schema.stack.constants(labels, axis.kind)]
            usual = tuple(label for label, n in zip(labels, uses, strict=True) if n == len(schema.stack))
            if len(schema.axes) > 2 or not named.isdisjoint(usual):
                lines.append(s.Known(axis.set, usual))
    return tuple(line for line in lines if line.objects)
