"""The declarations that go with the learned rules."""

from dataclasses import replace
from typing import Any

import numpy as np

from unwritten.findings import Finding, Findings
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.tidy import one_value_each
from unwritten.rules import syntax as s
from unwritten.rules.walk import descendants, map_children


def declared(found: list[Finding], schema: Schema, rename: bool) -> Findings:
    """With `rename`, an integer decision takes the name of its last dimension: `value(row, col)`."""
    known = _known([finding.rule for finding in found], schema)
    old, value = schema.decision.name, schema.chosen_value
    if not (rename and value and one_value_each(schema) in [finding.rule for finding in found]):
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
    """The codes that rules name and every example has, where no table lists them."""
    named = {node for rule in rules for node in descendants(rule) if isinstance(node, s.Text)}
    lines = []
    for axis in schema.codes:
        if not any(instance.sets[axis.set].listed for instance in schema.stack.instances):
            uses = np.unique(axis.objects.labels.values[:-1], return_counts=True)[1]
            everywhere = [
                label for label, n in zip(schema.labels(axis), uses, strict=True) if n == len(schema.stack)
            ]
            lines.append(s.Known(axis.set, tuple(label for label in everywhere if label in named)))
    return tuple(line for line in lines if line.objects)
