"""Rules that have just been learned, with each case in which the examples break them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from unwritten.api.data import example_names
from unwritten.api.rules import Rules, model_of
from unwritten.checking.message import messages
from unwritten.checking.verdict import verdicts
from unwritten.data.examples import Examples
from unwritten.data.instance import Value
from unwritten.findings import Effort, Findings
from unwritten.rules.printer import rule_id, support_of
from unwritten.rules.syntax import Force

# Of each rule. Sentences take a millisecond each, and `check` lists the rest.
_MOST_EXAMPLES, _MOST_SLIPS = 24, 100


@dataclass(frozen=True)
class Slip:
    """One exception to a rule."""

    example: str
    where: Mapping[str, Value]
    message: str


class Learned(Rules):
    """`slips` has the exceptions of each hard rule, by its id. What came before a rule changed is none."""

    def __init__(self, rules: Rules, findings: Findings, examples: Examples, effort: Effort) -> None:
        super().__init__(model_of(rules), None, rules.notes, rules.complete)
        valid = [example for example in examples if example.valid is not False]
        named = dict(zip(example_names(valid), valid, strict=True))
        if findings.decisions:
            named = dict(
                zip(named, replace(examples, items=tuple(valid)).redeclared(findings.decisions), strict=True)
            )
        former = {finding.rule: finding.former for finding in findings.found}
        self.slips: dict[str, tuple[Slip, ...]] = {}
        for rule in model_of(rules).active:
            if rule.force is not Force.MUST or not (support := support_of(rule)) or effort.expired:
                continue
            names = [name for name in support.broken_in if named[name].id not in former.get(rule, ())]
            broken = [named[name] for name in names[:_MOST_EXAMPLES]]
            slips: list[Slip] = []
            for name, example, verdict in zip(names, broken, verdicts([rule], broken), strict=False):
                wheres = verdict.broken.get(rule, [])[: _MOST_SLIPS - len(slips)]
                told = messages(rule, example, wheres)
                slips += (Slip(name, *found) for found in zip(wheres, told, strict=True))
            self.slips[rule_id(rule)] = tuple(slips)
