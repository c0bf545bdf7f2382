"""What stays the same from one question to the next: the rules, the solver and the features."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.asking.preferences.answers import stacked
from unwritten.asking.preferences.guesses import Guesses, guesses_from
from unwritten.asking.preferences.solutions import Solutions
from unwritten.asking.preferences.space import Space
from unwritten.asking.questions import Picks
from unwritten.data.examples import Examples
from unwritten.findings import Effort
from unwritten.ground.rows import Floats
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Force, Model, Rule

_BLENDS, _BLENDED = 300, 3_000_000  # at most so many blends, with so many decisions in all
_TRIED = 100  # of the examples, for a valid one to start from


@dataclass(frozen=True, eq=False)
class Setting:
    solutions: Solutions
    assorted: Floats
    stated: tuple[Rule, ...]  # the preferences, given or added
    guesses: Guesses
    added: tuple[Rule, ...] = ()  # by critiques

    @staticmethod
    def of(examples: Examples, given: Model, critiques: bool, effort: Effort) -> "Setting":
        """Given preferences are the only features, unless a critique may be asked for what they miss."""
        instance = examples.items[0].instance
        solutions = Solutions(instance, [rule for rule in given.active if rule.force is Force.MUST], effort)
        known = [
            e.values for e in examples if examples.solved and e.instance is instance and e.valid is not False
        ]
        assorted = solutions.assorted(np.array(known[:_TRIED], float).reshape(-1, instance.width))
        stated = tuple({rule_id(r): r for r in given.active if r.force is not Force.MUST}.values())
        guesses = guesses_from(instance, assorted) if critiques or not stated else Guesses()
        return Setting(solutions, assorted, stated, guesses.without(given.rules))

    def criticised(self, rule: Rule, better: Picks) -> "Setting":
        """With the missing rule. A hard one that the better solution breaks is meant as a preference."""
        if rule.force is Force.MUST:
            stricter, start = self.solutions.keeping(rule), stacked(self.solutions.instance, [better])
            if stricter.allowed(start).all():
                return replace(
                    self, solutions=stricter, assorted=stricter.assorted(start), added=(*self.added, rule)
                )
            rule = replace(rule, force=Force.PREFER)
        stated = tuple({rule_id(one): one for one in (*self.stated, rule)}.values())
        return replace(self, stated=stated, guesses=self.guesses.without([rule]), added=(*self.added, rule))

    @cached_property
    def space(self) -> Space:
        return Space(self.solutions, self.assorted, self.blends, self.stated, self.guesses)

    @cached_property
    def blends(self) -> Floats:
        """Many mixtures of two solutions. Few are valid, but they differ in every direction."""
        random, width = np.random.default_rng(0), self.assorted.shape[1]
        count = min(_BLENDS, _BLENDED // width)
        first, second = (self.assorted[random.integers(len(self.assorted), size=count)] for _ in range(2))
        return np.where(random.random((count, width)) < 0.5, first, second)
