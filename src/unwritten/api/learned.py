"""Rules that have just been learned, with each case in which the examples break them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from unwritten.api.data import example_names
from unwritten.api.rules import Rules, model_of
from unwritten.checking.message import messages
from unwritten.checking.verdict import verdicts
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Value
from unwritten.findings import Effort, Finding, Findings
from unwritten.rules.printer import rule_id, support_of
from unwritten.rules.syntax import Force, Rule

# Of each rule. Sentences take a millisecond each, and `check` lists the rest.
_MOST_EXAMPLES, _MOST_SLIPS = 24, 100
# A preference has exceptions if an example breaks it at most so many times, on average.
_FEW = 3


@dataclass(frozen=True)
class Slip:
    """One exception to a rule."""

    example: str
    where: Mapping[str, Value]
    message: str


class Learned(Rules):
    """`slips` has each rule's exceptions, by its id. Before a rule changed, they are the old one's."""

    def __init__(self, rules: Rules, findings: Findings, examples: Examples | None, effort: Effort) -> None:
        super().__init__(model_of(rules), None, rules.notes, rules.complete)
        self.slips: dict[str, tuple[Slip, ...]] = {}
        if examples is None:
            return
        valid = [example for example in examples if example.valid is not False]
        named = dict(zip(example_names(valid), valid, strict=True))
        if findings.decisions:
            named = dict(
                zip(named, replace(examples, items=tuple(valid)).redeclared(findings.decisions), strict=True)
            )
        found = {finding.rule: finding for finding in findings.found}
        for rule in model_of(rules).active:
            finding, support = found.get(rule, Finding(rule, 0)), support_of(rule)
            if not support or rule.force not in (Force.MUST, Force.PREFER) or effort.expired:
                continue
            earlier = {name: example for name, example in named.items() if example.id in finding.former}
            slips = _slips(finding.before, earlier) if finding.before else []
            slips += _slips(rule, {name: named[name] for name in support.broken_in if name not in earlier})
            # A given rule may have changed, which only its stored count of exceptions still shows.
            is_stale = not finding.former and len(slips) > 2 * support.exceptions > 0
            if not is_stale and (rule.force is Force.MUST or len(slips) <= _FEW * len(named)):
                self.slips[rule_id(rule)] = tuple(slips)


def _slips(rule: Rule, examples: Mapping[str, Example]) -> list[Slip]:
    rule, some = replace(rule, force=Force.MUST), list(examples.values())[:_MOST_EXAMPLES]
    slips: list[Slip] = []
    for name, example, verdict in zip(examples, some, verdicts([rule], some), strict=False):
        wheres = verdict.broken.get(rule, [])[: _MOST_SLIPS - len(slips)]
        slips += (Slip(name, *told) for told in zip(wheres, messages(rule, example, wheres), strict=True))
    return slips
