"""An oracle program that knows a rules file: `python -m bench.asking.expert RULES DATA LOG`.

It answers `valid`, `rule` and `equivalent` with the product's own solver bridge.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bench.asking.oracle import serve
from unwritten.api.data import read
from unwritten.api.rules import model_of
from unwritten.asking.picks import picks_json, picks_of, places_of, read_picks
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.ground.rows import Floats
from unwritten.rules.parser import parse_rule
from unwritten.rules.syntax import Call, Node, Rule
from unwritten.rules.walk import map_children
from unwritten.solving.implication import counterexample
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible
from unwritten.solving.problem import Problem

WORK = 2.0  # of the solver, for one counter-example. A rule that it cannot break is taken to be true


class Expert:
    """`data` are valid examples, among them those that the questions are about."""

    def __init__(self, truth: Path, data: Path) -> None:
        self.model = model_of(truth)
        self.examples = {example.id: example for example in read(data, {}, self.model)}

    def __call__(self, question: dict[str, Any]) -> Any:
        example = self.examples[question.get("example") or next(iter(self.examples))]
        match question:
            case {"ask": "valid", "true": true, "false": false}:
                return self._allows(example, true, false)
            case {"ask": "rule", "text": text}:
                rule, examples = self._parsed(text), list(self.examples.values())
                if amounts([rule], examples).any():
                    return False
                return all(_breaking(self.model.active, [rule], one) is None for one in examples[:3])
            case {"ask": "equivalent", "rules": texts}:
                return self._difference(example, [*map(self._parsed, texts)]) or True
        return None

    def _allows(self, example: Example, true: Any, false: Any) -> bool:
        """No one rule is broken already."""
        instance = example.instance
        pins = [
            (place, value)
            for value, picks in enumerate((false, true))
            for place in places_of(instance, read_picks(instance, picks))
        ]
        outcomes = (Problem(instance, [rule]).solve(Limit(WORK), pins=pins) for rule in self.model.active)
        return not any(isinstance(outcome, Impossible) for outcome in outcomes)

    def _difference(self, example: Example, rules: list[Rule]) -> dict[str, Any] | None:
        truth = self.model.active
        for kept, broken, valid in ((truth, rules, True), (rules, truth, False)):
            if (values := _breaking(kept, broken, example)) is not None:
                return {"true": picks_json(picks_of(example.instance, values)), "valid": valid}
        return None

    def _parsed(self, text: str) -> Rule:
        """Without a rules file, the product calls the decision `assigned`."""

        def renamed(node: Node) -> Any:
            node = map_children(node, renamed)
            is_decision = isinstance(node, Call) and node.name == "assigned"
            return replace(node, name=self.model.decisions[0].name) if is_decision else node

        return renamed(parse_rule(text))


def _breaking(kept: Any, broken: Any, example: Example) -> Floats | None:
    near = np.asarray(example.values, float)
    tries = (counterexample(kept, r, example.instance, near=near, work=WORK) for r in broken if r not in kept)
    return next((found.values for found in tries if isinstance(found, Found)), None)


if __name__ == "__main__":
    truth, data, log = map(Path, sys.argv[1:])
    serve(Expert(truth, data), log)
