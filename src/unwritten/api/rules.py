"""A set of rules, as users hold it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from unwritten.io.files import read_text, write_atomically
from unwritten.rules import syntax
from unwritten.rules.english import english
from unwritten.rules.printer import model_text, rule_id, rule_text, support_of


@dataclass(frozen=True)
class Rule:
    """One statement. Its evidence is known if it was learned, and has not been edited since."""

    id: str
    text: str
    english: str
    weight: float | None = None  # of a preference
    bits: float | None = None  # the evidence
    broken_in: tuple[str, ...] = ()  # the examples that break it
    exceptions: int = 0  # the cases that break it, in all of them
    unlisted: int = 0  # further examples that break it, which a rules file only counts

    @property
    def broken(self) -> int:
        return len(self.broken_in) + self.unlisted

    def _repr_html_(self) -> str:
        from unwritten.reporting.fragments import rule_html

        return rule_html(self)


# The bits, the examples that break the rule, and perhaps the number of cases that do.
Evidence = Mapping[syntax.Rule, tuple[float, tuple[str, ...]] | tuple[float, tuple[str, ...], int]]


class Rules:
    """The contents of a rules file. Iterating gives the rules that are switched on; `str` gives the file.

    Get one from `learn`, `Rules.load` or `Rules.parse`.
    """

    def __init__(
        self,
        model: syntax.Model,
        evidence: Evidence | None = None,
        notes: tuple[str, ...] = (),
        complete: bool = True,
    ) -> None:
        def supported(rule: syntax.Rule) -> syntax.Rule:
            if not evidence or rule not in evidence:
                return rule
            support = syntax.Support(rule_id(rule), *evidence[rule])
            return replace(rule, support=replace(support, bits=round(support.bits, 1)))

        self._model = replace(model, rules=tuple(map(supported, model.rules)))
        self.notes = notes  # how the data were understood, and what the learner chose
        self.complete = complete  # false if a time limit cut the search short

    @classmethod
    def parse(cls, text: str) -> Rules:
        from unwritten.rules.parser import parse_model  # lark takes a tenth of a second to load

        return cls(parse_model(text))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Rules:
        from unwritten.rules.parser import parse_model

        return cls(parse_model(read_text(path), os.fspath(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole, or not at all."""
        write_atomically(path, str(self))

    @property
    def hunches(self) -> tuple[Rule, ...]:
        """Statements that are switched off for want of evidence, likeliest first."""
        return tuple(self._described(r) for r in self._model.rules if r.status is syntax.Status.HUNCH)

    def __iter__(self) -> Iterator[Rule]:
        return map(self._described, self._model.active)

    def __len__(self) -> int:
        return len(self._model.active)

    def __str__(self) -> str:
        return model_text(self._model)

    def __repr__(self) -> str:
        return f"<Rules: {len(self)} on, {len(self.hunches)} hunches>"

    def _repr_html_(self) -> str:
        from unwritten.reporting.fragments import rules_html

        return rules_html(list(self), self.hunches, self.notes)

    def _described(self, rule: syntax.Rule) -> Rule:
        weight = None if rule.force is syntax.Force.MUST else rule.weight
        described = Rule(rule_id(rule), rule_text(rule), english(rule, self._model.decisions), weight)
        if found := support_of(rule):
            return replace(
                described,
                bits=found.bits,
                broken_in=found.broken_in,
                exceptions=found.exceptions,
                unlisted=found.unlisted,
            )
        return described


RulesSource = Rules | str | os.PathLike[str]


def model_of(rules: RulesSource) -> syntax.Model:
    return (rules if isinstance(rules, Rules) else Rules.load(rules))._model
